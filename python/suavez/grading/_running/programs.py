"""A program of any kind as one thing: something to run on an input, under limits."""

import os
import shutil
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, Self

from suavez._core import decode_lossy
from suavez.grading._errors import MachineFault
from suavez.grading._running.languages import Language
from suavez.grading._running.process import Limits, Outcome
from suavez.grading._running.runner import Runner


class _Run(Protocol):
    def __call__(
        self, input: bytes, limits: Limits, arguments: Sequence[str] = (), case: Path | None = None
    ) -> Outcome:
        """`case` is a folder that it may write to, which an argument names as `{case}`."""


@dataclass(frozen=True)
class Program:
    """A context manager; leaving it removes what was built."""

    run: _Run
    language: Language | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Its sources in UTF-8, by the names that its compiler and its errors use."""
    warnings: bytes = b""
    is_for_windows: bool = False
    """Whether it compiled only with stand-ins for Windows' headers and calls."""
    probed: Callable[[str], "Program | None"] = lambda name: None
    """The same source with one of its language's probes, where that applies and compiles."""
    folder: Path | None = None
    unloadable_bytes: int = 0
    """The size of its static arrays, if they are larger than this machine's memory."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)


def command(runner: Runner, words: list[str]) -> Program:
    """The caller's own command, in the caller's folder and environment: limits only."""
    if not shutil.which(words[0]):
        raise MachineFault(f"{words[0]} is not installed")

    def run(input: bytes, limits: Limits, arguments: object = (), case: object = None) -> Outcome:
        return runner.launch(words, input, limits, Path.cwd(), os.environ)

    return Program(run)


def function(solve: Callable[[str], str], python: Language) -> Program:
    """Runs in this process, where only time can be limited."""

    def run(input: bytes, limits: Limits, arguments: object = (), case: object = None) -> Outcome:
        started = time.process_time()
        try:
            with _deadline(limits.wall):
                output = solve(decode_lossy(input))
            if not isinstance(output, str):
                raise TypeError(f"the function returned {type(output).__name__}, not str")
        except _Late:
            return Outcome(b"", limit="time", cpu=limits.cpu)
        except (Exception, SystemExit):
            return Outcome(b"", traceback.format_exc(limit=-1).encode(errors="replace"), status=1)
        cpu = time.process_time() - started
        limit = "output" if len(output) > limits.output else "time" if cpu > limits.cpu else None
        printed = output[: limits.output].encode(errors="backslashreplace")
        return Outcome(printed, limit=limit, cpu=cpu)

    return Program(run, python)


class _Late(BaseException):
    """Not an Exception, which the function might catch."""


def _own_seconds() -> float:
    """A clock that stands still while this thread waits for a core."""
    with suppress(OSError):
        waited = int(Path("/proc/thread-self/schedstat").read_text().split()[1])
        return time.monotonic() - waited / 1e9
    return time.monotonic()


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return
    end = _own_seconds() + seconds

    def ring(*_: object) -> None:
        if (left := end - _own_seconds()) < 0.01:
            raise _Late
        signal.setitimer(signal.ITIMER_REAL, left)

    handler, timer = (
        signal.signal(signal.SIGALRM, ring),
        signal.setitimer(signal.ITIMER_REAL, seconds),
    )
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
