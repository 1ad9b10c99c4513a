"""What the grader asks of a session, and what the session tells it, each as a line of JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, get_args


class Request(NamedTuple):
    module: str
    """The name by which the tests import the student's file."""
    files: dict[str, str]
    """The student's sources, by path. The first is the module."""
    wanted: list[str]
    """The names that the tests take from the module."""
    test_files: list[str]
    hidden_files: list[str]
    """The test files whose tests are all hidden."""
    plugins: list[str]
    seed: int
    seeds_each_test: bool
    """It is False where the tests choose a seed of their own."""
    seconds: float
    memory: int
    output: int
    is_stand_in: bool = False
    """Whether there is no student, and the module is to have every name that is asked of it."""
    passed_over: Sequence[tuple[str, int]] = ()
    """The top-level statements to leave out, each as a file and a line."""
    forbidden: Sequence[str] = ()
    keys: list[str] | None = None
    """The tests to run, in order. None asks for all of them."""
    case_counts: Mapping[str, int] = {}
    """How many cases of each test function count. Any more are run as part of the last."""
    short_seconds: Mapping[str, float] = {}
    """What each test gets in place of `seconds`. With none, an overrun ends the session."""
    has_workers: bool = False
    """Whether the tests are to run in copies of the session."""


class Listed(NamedTuple):
    """A test that was collected."""

    key: str
    """It does not depend on the student, as the name of a parametrised case may."""
    name: str
    points: float
    is_hidden: bool
    may_fail: bool
    """Whether it is marked as expected to fail."""


class Failure(NamedTuple):
    """Why a test failed, or why none could run."""

    kind: str
    """One of the keys of `_VERDICTS`."""
    name: str = ""
    """The name that is unwritten or forbidden."""
    example: str = ""
    """The smallest that Hypothesis found."""
    steps: Sequence[str] = ()
    """What the test did to prepare the call, and then the call."""
    afterwards: Sequence[str] = ()
    """The call's variables that it may have changed, as they were after it."""
    expectation: str = ""
    """How to read `expected`: as a "value", as what it "raises" or as a check that "holds"."""
    expected: str = ""
    got: str = ""
    message: str = ""
    """The teacher's own words."""
    error: str = ""
    file: str = ""
    line: int = 0
    """The student's innermost line, if the failure came from their code."""
    seconds: float = 0
    """The time that the test had, if it was ended from outside."""
    importing: tuple[str, int] | None = None
    """The top-level statement that was running, as a file and a line."""
    has_printed: bool = False
    is_before_tests: bool = False
    """Whether it kept the tests from being collected."""
    test: str = ""
    """The test's name with this module, whose values a parametrised one may be named after."""

    @property
    def verdict(self) -> str:
        return _VERDICTS[self.kind]


_VERDICTS = {
    "wrong": "WA",
    "forbidden": "WA",
    "error": "RTE",
    "input": "RTE",
    "exit": "RTE",
    "unwritten": "RTE",
    "skipped": "RTE",
    "crash": "RTE",
    "time": "TLE",
    "memory": "MLE",
    "output": "OLE",
}


class Collected(NamedTuple):
    """The collection has ended."""


class Started(NamedTuple):
    key: str
    seconds: float
    """The time that it has."""


class Busy(Failure):
    """What to tell if the running test, or the import, never ends."""


class WorkersStopped(NamedTuple):
    """The launcher itself tells this, as it ends a worker that has gone over a limit."""

    limit: str


class Died(NamedTuple):
    """A worker has ended. If a test was running, so has that."""

    signal: int | None


class Finished(NamedTuple):
    key: str
    skipped: str | None = None
    """The reason, if the whole test was skipped."""
    skipped_parts: int = 0
    """How many of its subtests were skipped."""
    seconds: float = 0
    """How long it computed."""
    set_up_seconds: float = 0
    """How much of that went into its fixtures."""


class Broken(NamedTuple):
    """A fault of the tests, unless the student caused it."""

    text: str


Event = Listed | Collected | Started | Busy | WorkersStopped | Died | Failure | Finished | Broken
_KINDS: dict[str, Any] = {kind.__name__: kind for kind in get_args(Event)}


def written(event: Event) -> bytes:
    return json.dumps([type(event).__name__, *event]).encode() + b"\n"


def read_events(output: bytes) -> Iterator[Event]:
    """It stops at a line that a kill cut short."""
    for line in output.splitlines():
        try:
            kind, *fields = json.loads(line)
            yield _KINDS[kind](*fields)
        except (KeyError, TypeError, ValueError):
            return
