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
_POLL_SECONDS = 0.01
_MOST_PROCESSES = 64
_STACK_BYTES = 64 << 20
# Memory is judged by what is used. This only stops a burst between two polls, and it leaves
# room for what runtimes reserve. RLIMIT_AS would keep the JVM from starting.
_RESERVE_BYTES = 2 << 30


def become(job: dict[str, Any]) -> NoReturn:
    try:
        os.setsid()
        os.chdir(job["cwd"])
        for number, path in enumerate(job["streams"]):
            os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY), number)
        for limit, most in (
            (resource.RLIMIT_CPU, int(job["cpu"]) + 2),
            (resource.RLIMIT_DATA, job["memory"] + _RESERVE_BYTES),
            (resource.RLIMIT_STACK, _STACK_BYTES),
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


def descendants(strangers: set[int]) -> dict[int, list[bytes]]:
    """The fields of /proc/PID/stat after the name, by process. Strangers need not be read."""
    running, children = processes(), defaultdict(list)
    strangers &= running
    for process in running - strangers:
        with suppress(OSError, IndexError), open(f"/proc/{process}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
            children[int(fields[1])].append((process, fields))
    found = children.pop(os.getpid(), [])
    for process, _ in found:
        found += children.pop(process, [])
    return dict(found)


def exceeded(job: dict[str, Any], started: float, strangers: set[int]) -> str | None:
    """The limit that the running processes have passed between them, if any."""
    stats = descendants(strangers).values()
    if len(stats) > _MOST_PROCESSES:
        return "processes"
    if time.monotonic() - started > job["wall"]:
        return "time"
    ticks = sum(int(spent) for fields in stats for spent in fields[11:15])
    pages = sum(int(fields[21]) for fields in stats)
    return judged(job, ticks / os.sysconf("SC_CLK_TCK"), pages * resource.getpagesize())


def judged(job: dict[str, Any], cpu: float, memory: int) -> str | None:
    with suppress(OSError):
        if max(map(os.path.getsize, job["streams"][1:])) > job["output"]:
            return "output"
    return "memory" if memory > job["memory"] else "time" if cpu > job["cpu"] else None


def has_ended(child: int) -> bool:
    return os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def run(job: dict[str, Any]) -> dict[str, Any]:
    started, strangers, limit = time.monotonic(), processes(), None
    if not (child := os.fork()):
        become(job)
    try:
        # Standard input turns readable only when the grader has gone.
        while not (limit or has_ended(child) or select.select([0], [], [], 0)[0]):
            if not signal.sigtimedwait([signal.SIGCHLD], _POLL_SECONDS) or not has_ended(child):
                limit = exceeded(job, started, strangers)
    finally:
        status, cpu, memory = end_everything(child, strangers)
    return {"status": status, "limit": limit or judged(job, cpu, memory)}


def end_everything(child: int, strangers: set[int]) -> tuple[int, float, int]:
    """Returns the child's exit status, and the CPU time and peak memory of all."""
    status, cpu, memory = 0, 0.0, 0
    with suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            for process in descendants(strangers):
                with suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)
            process, code, usage = os.wait4(-1, 0)
            cpu, memory = cpu + usage.ru_utime + usage.ru_stime, max(memory, usage.ru_maxrss << 10)
            status = os.waitstatus_to_exitcode(code) if process == child else status
    return status, cpu, memory


if __name__ == "__main__":
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # Blocked so that it can be waited for. A pidfd would be simpler, but conda's Python has none.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    with suppress(BrokenPipeError):
        for line in sys.stdin.buffer:
            os.write(1, json.dumps(run(json.loads(line))).encode() + b"\n")
