"""A program of any kind as one thing: something to run on an input, under limits.

building.py makes one from a source. Here are those made from a command or a function.
"""

import os
import shutil
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, Self

from suavez._core import decode_lossy
from suavez.grading._errors import MachineFault
from suavez.grading._running.deadline import Late, deadline
from suavez.grading._running.languages import Language
from suavez.grading._running.process import Limits, Outcome
from suavez.grading._running.runner import Runner
from suavez.grading._running.variables import Variable


class _Run(Protocol):
    def __call__(
        self, input: bytes, limits: Limits, arguments: Sequence[str] = (), case: Path | None = None
    ) -> Outcome:
        """`case` is a folder that the program may write to. An argument names it as `{case}`."""


class _Refill(Protocol):
    def __call__(self, *, has_zeros: bool, but: Variable | None = None) -> "Program | None":
        """The program with zeros, or garbage, in its variables, and the other in `but`.

        It is None if its variables do not start with garbage. The first program owns it.
        """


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
    with_probe: Callable[[str], "Program | None"] = lambda name: None
    """Builds it again with the named probe. Gives None if that does not apply or compile."""
    optimised: Callable[[], "Program"] | None = None
    """Gives it as built without its language's steady options, if it has any. This one owns it."""
    refilled: _Refill = lambda *, has_zeros, but=None: None
    without_values: Callable[[], Sequence[Variable]] = tuple
    """Gives the variables that start with garbage, as far as its text tells."""
    remove: Callable[[], None] = lambda: None
    unloadable_bytes: Callable[[], int] = lambda: 0
    """Gives the size of its static arrays, if they are larger than this machine's memory."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()


def command(runner: Runner, words: list[str]) -> Program:
    """The caller's own command. It runs in the caller's folder and environment, not isolated."""
    if not shutil.which(words[0]):
        raise MachineFault(f"{words[0]} is not installed")

    def run(input: bytes, limits: Limits, arguments: object = (), case: object = None) -> Outcome:
        return runner.run_limited(words, input=input, limits=limits, cwd=Path.cwd(), env=os.environ)

    return Program(run)


def function(solve: Callable[[str], str], python: Language) -> Program:
    """The caller's own function. It runs in this process, where its memory cannot be limited."""

    def run(input: bytes, limits: Limits, arguments: object = (), case: object = None) -> Outcome:
        started = time.process_time()
        try:
            with deadline(limits.wall):
                output = solve(decode_lossy(input))
            if not isinstance(output, str):
                raise TypeError(f"the function returned {type(output).__name__}, not str")
        except Late:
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

    return Program(run, language=python)
