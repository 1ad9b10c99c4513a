"""What the grader asks of a session, and what the session tells it, each as a line of JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple, get_args

FATAL_IMPORT = "it has ended a session: "


class TeachersCode(NamedTuple):
    """What the guard must know of the tests."""

    files: list[str]
    """The tests, and their helpers."""
    sealed: list[str]
    """Those that no student's code has a reason to use."""
    imports: list[str]
    """The standard and the installed modules that they import."""
    used: list[str]
    """Every name that they read."""
    patched: list[str]
    """Every name that they may set themselves."""


class Request(NamedTuple):
    files: dict[str, str]
    """The student's sources, by the paths that they are saved at."""
    wanted: dict[str, list[str]]
    """The names that the tests take from each of those."""
    modules: dict[str, str]
    """The path of each module that is the student's to write, by the name that imports it."""
    of_absent_modules: list[str]
    """The test files for which the student has handed in no module at all."""
    in_own_folder: list[str]
    """The places of the teacher's notebooks, which Jupyter runs in their folders."""
    search_path: list[str]
    teachers: TeachersCode
    signature: str
    """A secret that each event is signed with."""
    options: list[str]
    test_files: list[str]
    hidden_files: list[str]
    """The test files whose tests are all hidden."""
    seed: int
    seeds_each_test: bool
    """It is False where the tests choose a seed of their own."""
    seconds: float
    memory: int
    output: int
    is_stand_in: bool = False
    """Whether there is no student, and each module is to have every name that is asked of it."""
    is_students: bool = False
    compiled: Mapping[str, str] = {}
    """Each `Compiled` of the session that listed the tests."""
    fatal: Sequence[str] = ()
    """The student's files whose import has ended an earlier session."""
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
    is_in_set_up: bool = False
    test: str = ""
    """The test's name with this module, whose values a parametrised one may be named after."""
    credit: float = 0
    """The points that the test gives all the same."""
    stumbles: Sequence[tuple[str, int, str]] = ()
    """The failed statements of a notebook that may have caused it: a file, a line and an error."""

    @property
    def verdict(self) -> str:
        return _VERDICTS[self.kind]


_VERDICTS = {
    "wrong": "WA",
    "partial": "WA",
    "forbidden": "WA",
    "absent": "RTE",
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


class Collecting(NamedTuple):
    node: str
    """A folder, a file or a class, as pytest names it."""


class Collected(NamedTuple):
    """The collection has ended."""

    lacking: list[str]
    """The keys that were asked for, and that it did not find."""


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
    has_failed: bool = False


class Opened(NamedTuple):
    """A file that was read as the tests were tried on the teacher's own modules."""

    file: str


class Compiled(NamedTuple):
    """A test file as it has been rewritten."""

    digest: str
    code: str


class Broken(NamedTuple):
    """A fault of the tests, unless the student caused it."""

    text: str


class Tampered(NamedTuple):
    """What the student's code did to the tests."""

    kind: str
    """A key of [tampering] in messages.toml."""
    what: str = ""
    file: str = ""
    line: int = 0

    @property
    def sort(self) -> tuple[str, str]:
        """It is equal for the same act by another program."""
        return self.kind, self.what if self.kind == "replaces" else ""


_OfCollection = Listed | Collecting | Collected | Compiled | Opened | Broken
Event = _OfCollection | Started | Busy | WorkersStopped | Died | Failure | Finished | Tampered
_KINDS: dict[str, Any] = {kind.__name__: kind for kind in get_args(Event)}


def written(event: Event, signature: str) -> bytes:
    content = json.dumps([type(event).__name__, *event]).encode()
    return content + b"\t" + _signed(content, signature) + b"\n"


def read_events(output: bytes, signature: str) -> Iterator[Event]:
    """It stops at a line that a kill cut short."""
    for line in output.split(b"\n")[:-1]:
        content, _, signed = line.partition(b"\t")
        try:
            kind, *fields = json.loads(content)
            event = _KINDS[kind](*fields)
        except (KeyError, TypeError, ValueError):
            return
        is_true = signed == _signed(content, signature) or isinstance(event, WorkersStopped)
        yield event if is_true else Tampered("forges")


def _signed(content: bytes, signature: str) -> bytes:
    return blake2b(content, key=signature.encode(), digest_size=8).hexdigest().encode()
