"""What one pytest session told of its tests, and what its silence means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from suavez.grading._running.process import Outcome
from suavez.grading._suites._session import events

_LIMITS = "time", "memory", "output"
_NO_MODULE = re.compile(r"No module named '([\w.]+)'")


class Test(NamedTuple):
    key: str
    name: str
    points: Fraction
    is_hidden: bool
    skipped: str | None
    """Why the teacher has it count for nothing, if so."""
    skipped_parts: int
    """How many of its subtests the teacher skips."""
    seconds: float
    """What it may take with the teacher's own module, its fixtures included."""

    @property
    def id(self) -> str:
        """As pytest would name it."""
        return self.function.partition("[")[0] + "".join(self.name.partition("[")[1:])

    @property
    def file(self) -> str:
        return self.key.partition("::")[0]

    @property
    def function(self) -> str:
        """The part of its key that it shares with the other cases of a parametrised test."""
        return self.key.rpartition("#")[0]


class Result(NamedTuple):
    failure: events.Failure | None
    seconds: float = 0

    @property
    def is_overrun(self) -> bool:
        """Whether the test itself went over a limit."""
        failure = self.failure
        return bool(failure and failure.kind in _LIMITS and not failure.is_before_tests)

    @property
    def is_out_of_time(self) -> bool:
        return bool(self.is_overrun and self.failure and self.failure.kind == "time")


@dataclass
class Session:
    outcome: Outcome
    collected: list[events.Listed] = field(default_factory=list)
    collecting: str = ""
    """The folder, file or class that it collected last."""
    has_collected: bool = False
    lacking: Sequence[str] = ()
    broken: list[str] = field(default_factory=list)
    finished: dict[str, events.Finished] = field(default_factory=dict)
    failures: dict[str, events.Failure] = field(default_factory=dict)
    """By each test's key."""
    early_failures: dict[str, events.Failure] = field(default_factory=dict)
    """By what was being collected. Before any collecting, that is an empty text."""
    compiled: dict[str, str] = field(default_factory=dict)
    opened: set[str] = field(default_factory=set)
    tampering: list[events.Tampered] = field(default_factory=list)
    forbidden_use: events.Failure | None = None
    running: events.Started | None = None
    busy: events.Failure | None = None

    def results(self, tests: Sequence[Test]) -> dict[str, Result]:
        """The result of each test that this session settles. It always settles some."""
        results = {test.key: self._result_of(test) for test in tests if test.key in self.finished}
        lacking = set(self.lacking)
        uncollected = [test for test in tests if test.key in lacking]
        if not self.has_collected:
            uncollected = [test for test in tests if _is_within(test.key, self.collecting)]
        if not results and not uncollected:
            uncollected = list(tests)  # another session would do no better
        return results | {test.key: Result(self._why_uncollected(test)) for test in uncollected}

    def _why_uncollected(self, test: Test) -> events.Failure:
        nodes = [node for node in self.early_failures if _is_within(test.key, node)]
        if nodes:
            cause = self.early_failures[max(nodes, key=len)]
        elif self.has_collected:
            cause = events.Failure("skipped")
        else:
            cause = self._ending(self.outcome.limit, self.outcome.signal)
        return cause._replace(is_before_tests=True)

    def end_running_test(self, limit: str | None, signal: int | None) -> None:
        """The process that ran it has ended."""
        if self.running:
            key = self.running.key
            self.failures[key] = self._ending(limit, signal)._replace(seconds=self.running.seconds)
            self.finished[key] = events.Finished(key)
            self.running = None

    def _result_of(self, test: Test) -> Result:
        finished = self.finished[test.key]
        failure = self.failures.get(test.key)
        is_skipped = finished.skipped is not None or finished.skipped_parts > test.skipped_parts
        if is_skipped and not failure:
            failure = events.Failure("skipped")
        if finished.has_failed and not failure:
            failure = events.Failure("wrong")
        return Result(failure, finished.seconds)

    def _ending(self, limit: str | None, signal: int | None) -> events.Failure:
        if limit in _LIMITS:
            return (self.busy or events.Failure(""))._replace(kind=limit)
        importing = self.busy.importing if self.busy else None
        return events.Failure("crash" if signal or limit else "exit", importing=importing)

    def listed(self) -> list[Test]:
        """The tests of a session that was asked for all of them."""
        # A fixture that several tests share is set up again by whichever runs first.
        longest_set_up = max((one.set_up_seconds for one in self.finished.values()), default=0)
        tests = []
        for listed in self.collected:
            finished = self.finished.get(listed.key, events.Finished(listed.key))
            test = Test(
                key=listed.key,
                name=listed.name,
                points=Fraction(str(listed.points)),  # 0.1 as written
                is_hidden=listed.is_hidden,
                skipped="it is expected to fail" if listed.may_fail else finished.skipped,
                skipped_parts=finished.skipped_parts,
                seconds=finished.seconds + longest_set_up,
            )
            tests.append(test)
        return tests

    def unreached(self) -> list[str]:
        """The keys of the listed tests that it ended before."""
        return [listed.key for listed in self.collected if listed.key not in self.finished]

    def has_failed(self) -> bool:
        """Whether a listed test that counts has failed."""
        return any(test.key in self.failures for test in self.listed() if test.skipped is None)

    def fault(self, reference: str | None) -> str | None:
        """What a session of all the tests shows to be wrong with them, or with the reference."""
        fault = self._fault(reference)
        if fault and (found := _NO_MODULE.search(fault)):
            module = found[1]
            package = module.partition(".")[0]
            fault += (
                f'. In an exercise.toml in their folder, write module = "{module}" if that is the '
                f'student\'s file, or packages = ["{package}"] if it is a package'
            )
        elif fault and "Unwritten" in fault and not reference:
            fault += ". To be collected they need the student's values, so add a solution.py"
        return fault

    def _fault(self, reference: str | None) -> str | None:
        for early in self.early_failures.values():
            if reference and early.file:
                place = f"line {early.line} of {early.file}"
                return f"{reference} fails on {place} as it is imported: {_cause(early)}"
        if self.broken:
            return f"the tests cannot be run: {self.broken[0]}"
        if not self.has_collected:
            return f"the tests cannot be collected: pytest {self.outcome.complaint}"
        counted = [test for test in self.listed() if test.skipped is None]
        results = self.results(counted)
        for test in counted:
            failure = results[test.key].failure if test.key in results else None
            if failure and reference:
                return f"{test.name} fails with {reference}: {_cause(failure)}"
            if failure and _NO_MODULE.search(failure.error):
                return f"{test.name} cannot be run: {failure.error}"
        return "pytest ends before it has run them all" if self.unreached() else None


def session_of(outcome: Outcome, signature: str) -> Session:
    session = Session(outcome)
    stopped_for = None
    for event in events.read_events(outcome.stdout, signature):
        match event:
            case events.Listed():
                session.collected.append(event)
            case events.Collecting(node):
                session.collecting = "" if node == "." else node
                session.busy = None
            case events.Collected(lacking):
                session.has_collected = True
                session.lacking = lacking
            case events.Compiled(digest, code):
                session.compiled[digest] = code
            case events.Opened(file):
                session.opened.add(file)
            case events.Tampered():
                session.tampering.append(event)
            case events.Broken(text):
                session.broken.append(text)
            case events.Started():
                session.running = event
                session.busy = None
            case events.WorkersStopped(limit):
                stopped_for = limit
            case events.Died(signal):
                session.end_running_test(stopped_for, signal)
                stopped_for = None
            case events.Busy():
                session.busy = events.Failure(*event)
            case events.Failure(kind="forbidden"):
                session.forbidden_use = session.forbidden_use or event
            case events.Failure() if session.running:
                session.failures.setdefault(session.running.key, event)
            case events.Failure():
                earlier = session.early_failures.setdefault(session.collecting, event)
                session.early_failures[session.collecting] = earlier._replace(
                    stumbles=event.stumbles
                )
            case events.Finished(key):
                session.finished[key] = event
                session.running = None
    session.end_running_test(stopped_for or outcome.limit, outcome.signal)
    return session


def _is_within(key: str, node: str) -> bool:
    return not node or key.startswith((f"{node}/", f"{node}::"))


def _cause(failure: events.Failure) -> str:
    """A failure in one line, for the teacher."""
    if failure.got:
        return f"{failure.steps[-1]} gives {failure.got}, and the test expects {failure.expected}"
    causes = {
        "unwritten": f"it has no `{failure.name}`",
        "input": "it calls input()",
        "exit": "it exits",
        "crash": "it crashes",
        "wrong": "a check fails",
        "partial": f"it earns only {failure.credit:g}",
    }
    return failure.error or causes.get(failure.kind, f"it goes over the {failure.kind} limit")
