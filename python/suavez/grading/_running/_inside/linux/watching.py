"""Holding a running program, and all that it starts, to its limits."""

import json
import os
import resource
import select
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from ..jobs import SCRATCH_BYTES, Job
from ..meter import POLL_SECONDS, Meter

_BLOCK_BYTES = 512


class Ending(NamedTuple):
    """The command's exit status, with the CPU time and the peak memory of all that it started."""

    status: int
    cpu: float
    memory: int


class Stat(NamedTuple):
    """What /proc tells of a process or a thread."""

    is_busy: bool
    """Whether it is running, or waiting for a core or the disk."""
    parent: int
    ticks: int
    """Its CPU time, with that of the children that it has waited for."""
    threads: int
    resident_pages: int


def all_processes() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}


@lru_cache(maxsize=1)
def _processes_at(second: int) -> set[int]:
    """Listing them takes as long as a small program runs, and no id comes round within a second."""
    return all_processes()


def read_stat(folder: str) -> Stat | None:
    """Returns None if the process or thread with that folder in /proc has gone."""
    try:
        with open(f"{folder}/stat", "rb", buffering=0) as file:
            # The fields of proc(5) from the third on. The name before them may hold anything.
            fields = file.read(4096).rpartition(b")")[2].split()
        return Stat(
            is_busy=fields[0] in (b"R", b"D"),
            parent=int(fields[1]),
            ticks=sum(map(int, fields[11:15])),
            threads=int(fields[17]),
            resident_pages=int(fields[21]),
        )
    except (OSError, IndexError):
        return None


def descendants(older: set[int]) -> dict[int, Stat]:
    """Every process below this one. Those in `older` ran before the job, and need not be read."""
    running = all_processes()
    older.intersection_update(running)  # the id of one that has ended may be used again
    stats = {}
    children = defaultdict(list)
    for process in running - older:
        if stat := read_stat(f"/proc/{process}"):
            stats[process] = stat
            children[stat.parent].append(process)
    found = {}
    parents = [os.getpid()]
    while parents:
        for child in children.pop(parents.pop(0), []):
            found[child] = stats[child]
            parents.append(child)
    return found


def is_any_busy(stats: dict[int, Stat]) -> bool:
    if any(stat.is_busy for stat in stats.values()):
        return True
    # A process's own state is only that of its first thread.
    return any(has_busy_thread(process) for process, stat in stats.items() if stat.threads > 1)


def has_busy_thread(process: int) -> bool:
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{process}/task"):
            stat = read_stat(f"/proc/{process}/task/{thread}")
            if stat and stat.is_busy:
                return True
    return False


def shared_memory(stats: dict[int, Stat]) -> int:
    """The processes' resident bytes, with a page that several share counted once. It is slow."""
    total = 0
    for process, stat in stats.items():
        try:
            with open(f"/proc/{process}/smaps_rollup", "rb") as file:
                total += 1024 * int(file.read().partition(b"\nPss:")[2].split()[0])
        except (OSError, IndexError):
            total += stat.resident_pages * resource.getpagesize()
    return total


class Watch(Meter):
    def __init__(self, job: Job, streams: list[int]) -> None:
        super().__init__(job, streams)
        self._stopped_period: int | None = None
        self.older_processes = _processes_at(int(time.monotonic()))
        self.polled = time.monotonic()

    def poll(self) -> str | None:
        """The limit that the running processes have gone over between them, if any."""
        stats = descendants(self.older_processes)
        now = time.monotonic()
        if reason := self.reason_to_stop(len(stats)):
            return reason
        if self.has_filled_the_disk():
            return "disk"
        if not is_any_busy(stats):
            # After a long gap this process was starved itself, and knows little of the interval.
            self.asleep += min(now - self.polled, 4 * POLL_SECONDS)
        self.polled = now
        cpu = sum(stat.ticks for stat in stats.values()) / os.sysconf("SC_CLK_TCK")
        memory = sum(stat.resident_pages for stat in stats.values()) * resource.getpagesize()
        if memory > self.job.memory:
            memory = shared_memory(stats)
        return self.limit_exceeded(cpu, memory)

    def has_filled_the_disk(self) -> bool:
        return any(_bytes_in(folder) > SCRATCH_BYTES for folder in self.job.own_folders)

    def stop_workers(self, child: int, limit: str) -> bool:
        """Ends all but the job's first process, with a line in its output. False if it may not."""
        if not self.job.has_workers or limit not in ("time", "memory"):
            return False
        workers = descendants(self.older_processes).keys() - {child}
        if not workers or self._stopped_period == self.period:
            return False  # the first process itself is at fault
        self._stopped_period = self.period
        os.write(self.stdout, json.dumps(["WorkersStopped", limit]).encode() + b"\n")
        kill_all(workers)
        return True


def _bytes_in(folder: str) -> int:
    total = 0
    unread = [folder]
    while unread:
        with suppress(OSError), os.scandir(unread.pop()) as items:  # the job may be deleting them
            for item in items:
                total += _BLOCK_BYTES * item.stat(follow_symlinks=False).st_blocks
                # A toolchain that is installed under /tmp is mounted there.
                if item.is_dir(follow_symlinks=False) and not os.path.ismount(item.path):
                    unread.append(item.path)
    return total


def kill_all(processes: Iterable[int]) -> None:
    for process in processes:
        with suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)


def has_ended(child: int) -> bool:
    return os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def has_any_child_ended() -> bool:
    """Raises ChildProcessError if no child is left."""
    return os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def wait_for(child: int, watch: Watch, channel: int) -> str | None:
    """Waits until the child ends, or until it goes over a limit, which is then returned."""
    while not has_ended(child):
        # The channel turns readable only when the grader has gone or wants no answer.
        readable, _, _ = select.select([channel], [], [], 0)
        if readable:
            sys.exit()
        was_signalled = signal.sigtimedwait([signal.SIGCHLD], POLL_SECONDS)
        if was_signalled and has_ended(child):
            break
        limit = watch.poll()
        if limit and not watch.stop_workers(child, limit):
            return limit
    return None


def end_everything(child: int, older_processes: set[int]) -> Ending:
    """Kills the child and all that it started, and waits for each of them."""
    status, cpu, memory = 0, 0.0, 0
    with suppress(ProcessLookupError):
        # As process 1 of a sandbox it signals all the others at once, and misses none that forks.
        os.kill(-1 if os.getpid() == 1 else -child, signal.SIGKILL)
    with suppress(ChildProcessError):  # no child is left
        while True:
            # Looking through /proc is slow, and needless while a child has already ended.
            if not has_any_child_ended():
                kill_all(descendants(older_processes))
            process, wait_status, usage = os.wait4(-1, 0)
            cpu += usage.ru_utime + usage.ru_stime
            memory = max(memory, usage.ru_maxrss * 1024)
            if process == child:
                status = os.waitstatus_to_exitcode(wait_status)
    return Ending(status, cpu, memory)
