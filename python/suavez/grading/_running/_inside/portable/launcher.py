"""A small process that runs one job at a time under limits. launchers/portable.py gives them.

It is a process of its own so that it can end its job even when the grader has been killed.
"""

import json
import os
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from queue import SimpleQueue

from ..jobs import Job, Reply, StreamFiles
from ..meter import POLL_SECONDS
from .watching import Watch

if sys.platform == "win32":
    from .windows import Family
else:
    from .posix import Family


def main() -> None:
    family = Family()
    jobs: SimpleQueue[Job | None] = SimpleQueue()
    threading.Thread(target=_receive, args=[jobs], daemon=True).start()
    while job := jobs.get():
        reply = _run(job, family, jobs)
        _send(json.dumps(reply._asdict()))
    os._exit(0)


def _receive(jobs: SimpleQueue[Job | None]) -> None:
    """None follows the last job, once the grader has gone."""
    try:
        for line in sys.stdin.buffer:
            jobs.put(Job(**json.loads(line)))
    finally:
        jobs.put(None)


def _send(line: str) -> None:
    with suppress(OSError):  # the grader has gone, as `_receive` will find
        os.write(1, f"{line}\n".encode())


def _run(job: Job, family: Family, jobs: SimpleQueue[Job | None]) -> Reply:
    files = StreamFiles.inside(os.getcwd())
    if job.periods > 1:
        job.env["SUAVEZ_PERIODS"] = files.periods
    with ExitStack() as stack:
        streams = [stack.enter_context(open(files.stdin, "rb")).fileno()]
        streams += [stack.enter_context(open(file, "w+b")).fileno() for file in files[1:]]
        watch = Watch(job, streams)
        try:
            return _watched(family.start(job, streams), watch, family, jobs)
        except OSError as error:
            os.write(watch.stderr, str(error.strerror).encode(errors="replace"))
            return Reply(1, limit="unstarted", cpu=0, asleep=0, memory=0, is_clean=False)


def _watched(
    child: subprocess.Popen[bytes], watch: Watch, family: Family, jobs: SimpleQueue[Job | None]
) -> Reply:
    limit = None
    try:
        # Anything in `jobs` now is the None that says the grader has gone, or wants no answer.
        while not limit and jobs.empty() and not _ends_soon(child):
            _send("")
            limit = watch.poll(family.members(child))
    finally:
        status = family.end(child)
    if not jobs.empty():
        os._exit(0)
    limit = limit or watch.finish()
    return Reply(status, limit, watch.cpu, watch.asleep, watch.memory, is_clean=True)


def _ends_soon(child: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        child.wait(POLL_SECONDS)
    return child.returncode is not None
