"""A program of any kind as one thing, and the two kinds that need no compiler."""

import shutil
import threading
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from suavez._core import decode_lossy
from suavez.grading._errors import MachineFault
from suavez.grading._running._inside.alarm import Alarm
from suavez.grading._running.building.variables import Variable
from suavez.grading._running.languages import Language
from suavez.grading._running.process import Limits, Outcome
from suavez.grading._running.runner import Runner

_SHORTEST_WAIT = 0.01


class Program(ABC):
    """Something to run on an input, under limits. Only one with a source can be built again."""

    language: Language | None = None
    files: Mapping[str, bytes] = {}
    """Its sources in UTF-8, by the names that its compiler and its errors use."""
    warnings = b""
    is_for_windows = False
    """Whether it compiled only with stand-ins for Windows' headers and calls."""
    is_steady = False
    """Whether it was built with its language's `steady` options, and so is not optimised."""

    @abstractmethod
    def run(self, input: bytes, limits: Limits) -> Outcome: ...

    def with_probe(self, name: str) -> "Program | None":
        """The program with the named probe, or None if that does not apply or compile."""
        return None

    def optimised(self) -> "Program":
        return self

    def refilled(self, *, has_zeros: bool, but: Variable | None = None) -> "Program | None":
        """The program with zeros, or garbage, in its variables, and the other in `but`.

        It is None if its variables do not start with garbage.
        """
        return None

    def without_values(self) -> Sequence[Variable]:
        """The variables that start with garbage, as far as its text tells."""
        return []


class Command(Program):
    """The caller's own command. It runs in the caller's folder and environment, not isolated."""

    def __init__(self, runner: Runner, words: list[str]) -> None:
        if not shutil.which(words[0]):
            raise MachineFault(f"{words[0]} is not installed")
        self._runner = runner
        self._words = words

    def run(self, input: bytes, limits: Limits) -> Outcome:
        return self._runner.run_limited(self._words, input=input, limits=limits)


class Function(Program):
    """The caller's own function. It runs in this process, where its memory cannot be limited."""

    def __init__(self, solve: Callable[[str], str], python: Language) -> None:
        self.language = python
        self._solve = solve

    def run(self, input: bytes, limits: Limits) -> Outcome:
        started = time.process_time()
        try:
            with _deadline(limits.wall):
                output = self._solve(decode_lossy(input))
            if not isinstance(output, str):
                raise TypeError(f"the function returned {type(output).__name__}, not str")
        except _Late:
            return Outcome(b"", limit="time", cpu=limits.cpu)
        except (Exception, SystemExit):
            last_frame = traceback.format_exc(limit=-1)
            return Outcome(b"", stderr=last_frame.encode(errors="replace"), status=1)
        cpu = time.process_time() - started
        limit = None
        if len(output) > limits.output:
            limit = "output"
        elif cpu > limits.cpu:
            limit = "time"
        printed = output[: limits.output].encode(errors="backslashreplace")
        return Outcome(printed, limit=limit, cpu=cpu)


class _Late(BaseException):
    """The time is up. It is not an Exception, which the code under the limit might catch."""


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """Raises _Late inside the block after `seconds`, not counting any wait for a core.

    It needs a signal, so it does nothing outside the main thread.
    """
    if threading.current_thread() != threading.main_thread():
        yield
        return
    end = _own_seconds() + seconds

    def ring(_frame: object) -> None:
        left = end - _own_seconds()
        if left < _SHORTEST_WAIT:
            raise _Late
        alarm.set(left)

    alarm = Alarm(ring, counts_sleep=True)
    try:
        alarm.set(seconds)
        yield
    finally:
        alarm.close()


def _own_seconds() -> float:
    """A clock that stands still while this thread waits for a core, where Linux tells that."""
    with suppress(OSError):
        waited_nanoseconds = int(Path("/proc/thread-self/schedstat").read_text().split()[1])
        return time.monotonic() - waited_nanoseconds / 1e9
    return time.monotonic()
