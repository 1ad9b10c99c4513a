"""A small process that runs one command at a time under limits: a JSON line in, one out.

It is a process of its own because a child's peak memory starts at its parent's size, and so
that it can adopt every orphan. It runs as a script, and imports nothing of the package.
"""

import ctypes
import json
import os
import resource
import select
import signal
import sys
import time
from collections import defaultdict
from contextlib import suppress
from typing import Any, NoReturn

_PR_SET_CHILD_SUBREAPER = 36
_ADDR_NO_RANDOMIZE = 0x0040000
_POLL_SECONDS = 0.025
_MOST_PROCESSES = 64
_BUSY_STATES = b"R", b"D"


def become(job: dict[str, Any]) -> NoReturn:
    try:
        os.setsid()
        os.chdir(job["cwd"])
        for number, path in enumerate(job["streams"]):
            os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY), number)
        # Memory is judged by what is used, so what is only reserved has no limit.
        with suppress(OSError), open("/proc/self/oom_score_adj", "wb", 0) as first_to_go:
            first_to_go.write(b"1000")
        for limit, most in (
            (resource.RLIMIT_CPU, int(job["cpu"]) + 2),
            # Under the memory limit, so that endless recursion is a crash and is explained as one.
            (resource.RLIMIT_STACK, max(64 << 20, job["memory"] // 8 * 7)),
            (resource.RLIMIT_FSIZE, job["file"] + 1),
            (resource.RLIMIT_CORE, 0),
        ):
            with suppress(ValueError):  # the system's own limit is lower
                resource.setrlimit(limit, (most, most))
        for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
            signal.signal(ignored_by_python, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        os.execvpe(job["command"][0], job["command"], job["env"])
    except OSError as error:
        os.write(2, f"cannot start {job['command'][0]}: {error}\n".encode(errors="replace"))
    finally:
        os._exit(127)


def processes() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}


def stat_of(task: object) -> list[bytes]:
    """The fields of /proc/TASK/stat after the name."""
    with open(f"/proc/{task}/stat", "rb", 0) as file:
        return file.read(4096).rpartition(b")")[2].split()


def descendants(strangers: set[int]) -> dict[int, list[bytes]]:
    """Each one's `stat_of`. Strangers, which ran before the job, need not be read."""
    running, children = processes(), defaultdict(list)
    strangers &= running
    for process in running - strangers:
        with suppress(OSError, IndexError):
            fields = stat_of(process)
            children[int(fields[1])].append((process, fields))
    found = children.pop(os.getpid(), [])
    for process, _ in found:
        found += children.pop(process, [])
    return dict(found)


def is_busy(stats: dict[int, list[bytes]]) -> bool:
    """Whether any thread runs, or waits for a core or the disk."""
    if any(fields[0] in _BUSY_STATES for fields in stats.values()):
        return True
    for process in (process for process, fields in stats.items() if int(fields[17]) > 1):
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{process}/task"):
                if stat_of(f"{process}/task/{thread}")[0] in _BUSY_STATES:
                    return True
    return False


class Watch:
    """Charges a program for the time it computes or sleeps, never for waiting for a core."""

    def __init__(self, job: dict[str, Any]) -> None:
        self.job, self.strangers, self.asleep = job, processes(), 0.0
        self.started = self.polled = time.monotonic()

    def exceeded(self) -> str | None:
        """The limit that the running processes have passed between them, if any."""
        stats, now = descendants(self.strangers), time.monotonic()
        if len(stats) > _MOST_PROCESSES:
            return "processes"
        # After a long gap this process was starved itself, and knows little of the interval.
        self.asleep += 0 if is_busy(stats) else min(now - self.polled, 4 * _POLL_SECONDS)
        self.polled = now
        if now - self.started > 60 + 100 * self.job["wall"]:
            return "starved"
        ticks = sum(int(spent) for fields in stats.values() for spent in fields[11:15])
        pages = sum(int(fields[21]) for fields in stats.values())
        return self.judged(ticks / os.sysconf("SC_CLK_TCK"), pages * resource.getpagesize())

    def judged(self, cpu: float, memory: int) -> str | None:
        with suppress(OSError):
            if max(map(os.path.getsize, self.job["streams"][1:])) > self.job["output"]:
                return "output"
        is_late = cpu > self.job["cpu"] or cpu + self.asleep > self.job["wall"]
        return "memory" if memory > self.job["memory"] else "time" if is_late else None


def has_ended(child: int) -> bool:
    """Any child, for -1."""
    kind = os.P_ALL if child < 0 else os.P_PID
    return os.waitid(kind, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def run(job: dict[str, Any]) -> list[Any]:
    """The exit status, the limit passed, and the seconds of computing and of sleep."""
    watch, limit = Watch(job), None
    if not (child := os.fork()):
        become(job)
    try:
        while not (limit or has_ended(child)):
            # Standard input turns readable only when the grader has gone or wants no answer.
            if select.select([0], [], [], 0)[0]:
                sys.exit()
            if not signal.sigtimedwait([signal.SIGCHLD], _POLL_SECONDS) or not has_ended(child):
                limit = watch.exceeded()
    finally:
        status, cpu, memory = end_everything(child, watch.strangers)
    return [status, limit or watch.judged(cpu, memory), cpu, watch.asleep]


def end_everything(child: int, strangers: set[int]) -> tuple[int, float, int]:
    """Returns the child's exit status, and the CPU time and peak memory of all."""
    status, cpu, memory = 0, 0.0, 0
    with suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            # Looking through /proc is slow, and needless while a child has already ended.
            for process in () if has_ended(-1) else descendants(strangers):
                with suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)
            process, code, usage = os.wait4(-1, 0)
            cpu, memory = cpu + usage.ru_utime + usage.ru_stime, max(memory, usage.ru_maxrss << 10)
            status = os.waitstatus_to_exitcode(code) if process == child else status
    return status, cpu, memory


if __name__ == "__main__":
    system = ctypes.CDLL(None)
    system.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # A program that reads stray memory then does the same on every run.
    system.personality(_ADDR_NO_RANDOMIZE)
    # Blocked so that it can be waited for. A pidfd would be simpler, but conda's Python has none.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    with suppress(BrokenPipeError):
        for line in sys.stdin.buffer:
            os.write(1, json.dumps(run(json.loads(line))).encode() + b"\n")
