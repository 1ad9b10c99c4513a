"""Starting a program on macOS or another Unix, and finding and ending all that it starts."""

import os
import resource
import signal
import subprocess
from contextlib import suppress

import psutil

from ..jobs import Job


class Family:
    """A program and what it has started. One that leaves its group is known if it was seen."""

    def __init__(self) -> None:
        self._seen: set[psutil.Process] = set()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def start(self, job: Job, streams: list[int]) -> subprocess.Popen[bytes]:
        self._seen = set()
        _pass_on(resource.RLIMIT_STACK, job.stack)
        _pass_on(resource.RLIMIT_FSIZE, job.file + 1)
        stdin, stdout, stderr, _periods = streams
        return subprocess.Popen(
            job.command,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=job.cwd,
            env=job.env,
            start_new_session=True,
        )

    def members(self, child: subprocess.Popen[bytes]) -> list[psutil.Process]:
        with suppress(psutil.Error):
            first = psutil.Process(child.pid)
            self._seen |= {first, *first.children(recursive=True)}
        self._seen = {process for process in self._seen if process.is_running()}
        return list(self._seen)

    def end(self, child: subprocess.Popen[bytes]) -> int:
        """Gives the program's exit status."""
        with suppress(OSError):  # the group is empty
            os.killpg(child.pid, signal.SIGKILL)
        for process in self._seen:
            with suppress(psutil.Error):
                process.kill()
        return child.wait()


def _pass_on(limit: int, wanted: int) -> None:
    """Sets the launcher's own limit as near to that as it may, for its children to inherit."""
    _, most = resource.getrlimit(limit)
    if most != resource.RLIM_INFINITY:
        wanted = min(wanted, most)
    with suppress(ValueError):  # macOS refuses some stacks, and the linker has set C's anyway
        resource.setrlimit(limit, (wanted, most))
