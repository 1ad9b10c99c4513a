"""A launcher is a small process that runs one command at a time under limits.

These modules are the grader's side of it, and `_inside/` has the other. Linux has its own, which
can work in a sandbox. Every other system has the portable one.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from suavez.grading._errors import MachineFault
from suavez.grading._running._inside.jobs import TEMPORARY_VARIABLES, Job, Reply
from suavez.grading._running.languages import Language
from suavez.grading._running.machine import check_free_space
from suavez.grading._running.process import OUTPUT_BYTES, Limits, Outcome

INSIDE = Path(__file__).parents[1] / "_inside"

ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "TZ": "UTC0",
    "ONLINE_JUDGE": "true",
    "MPLBACKEND": "Agg",
    # Idle threads would be charged as computing, and a copy of the launcher has none of them.
    "OPENBLAS_NUM_THREADS": "1",
    # Python's sets come in the same order on every run.
    "PYTHONHASHSEED": "0",
    # It prints a number of any length, as it did before 3.11.
    "PYTHONINTMAXSTRDIGITS": "0",
    "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:handle_sigfpe=1",
}
"""Every student's program has these variables. So has a launcher, as some run in its copies."""

_SIGNALLED = 128
"""Death by signal n has the exit status `_SIGNALLED + n`, as a shell reports it."""
_SIGKILL = 9  # Windows has no name for it
_FULL_DISK_BYTES = 256 << 10
"""With less free space than this after a run, the program's output may have been cut short."""


class Needs(NamedTuple):
    """Runs with equal needs take turns in one room, and share its launcher."""

    language: Language | None = None
    """None is for the caller's own commands, whose environment is left alone."""
    fixed: tuple[tuple[str, Path], ...] = ()
    """The folders that are the same for every run, each with its name."""
    writable: tuple[str, ...] = ()
    stack: int | None = None
    """If it is given, Python programs run in copies of the launcher, on a system that can."""
    packages: tuple[Path, ...] = ()
    """All that Python can import, beyond the standard library."""
    preload: tuple[str, ...] = ()


def own_variables(temporary: Path, inside: Path, packages: Iterable[Path]) -> dict[str, str]:
    """The variables that give a job its own temporary folder, and Python only those packages."""
    return dict.fromkeys(TEMPORARY_VARIABLES, str(temporary)) | {
        # Python imports from the project's top folder too, as it does under an IDE.
        "PYTHONPATH": os.pathsep.join([str(inside / "site"), "."]),
        "SUAVEZ_PACKAGES": os.pathsep.join(map(str, [inside, *packages])),
    }


class Launcher(ABC):
    """It keeps the streams of its commands in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.is_clean = True
        """Whether nothing is left of its last job. If something is, it must run no other."""
        self._folder = folder
        self._errors = folder / "launcher-errors"

    @abstractmethod
    def close(self) -> None:
        """Ends whatever is still running. Any thread may call it."""

    @abstractmethod
    def _do(self, job: Job, input: bytes) -> tuple[Reply, bytes, bytes]:
        """Gives the launcher's reply, with the job's output and its errors."""

    def run(
        self,
        command: Sequence[str],
        *,
        input: bytes,
        limits: Limits,
        cwd: Path,
        env: Mapping[str, str],
    ) -> Outcome:
        job = Job(
            command=list(command),
            cwd=str(cwd),
            env=dict(env),
            cpu=limits.cpu,
            memory=limits.memory,
            output=limits.output,
            file=max(limits.file, limits.output),
            stack=limits.stack,
            periods=limits.periods,
            has_workers=limits.has_workers,
        )
        check_free_space(self._folder, len(input) + OUTPUT_BYTES)
        reply, stdout, stderr = self._do(job, input)
        self.is_clean = reply.is_clean
        if reply.limit == "starved":
            raise MachineFault("this machine is too busy to time a program")
        if reply.limit == "disk":
            raise MachineFault("the program was stopped for filling the disk")
        if reply.signal == _SIGKILL and not reply.limit:
            raise MachineFault("the program was killed from outside, perhaps for lack of memory")
        check_free_space(self._folder, _FULL_DISK_BYTES)
        return Outcome(
            stdout=stdout,
            stderr=stderr,
            status=_SIGNALLED + reply.signal if reply.signal else reply.status,
            limit=reply.limit,
            cpu=reply.cpu,
            asleep=reply.asleep,
            memory=reply.memory,
            signal=reply.signal,
        )

    def _death(self, status: int) -> MachineFault:
        ending = Outcome(b"", self._errors.read_bytes(), status=status)
        return MachineFault(f"the launcher ended unexpectedly: it {ending.complaint}")
