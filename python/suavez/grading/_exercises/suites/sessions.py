"""What one pytest session told of its tests, and what its silence means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from suavez.grading._running._inside.suite.events import (
    Broken,
    Busy,
    Collected,
    Failure,
    Finished,
    Listed,
    Started,
    read_events,
)
from suavez.grading._running.process import Outcome

_NO_MODULE = re.compile(r"No module named '([\w.]+)'")


class Test(NamedTuple):
    key: str
    name: str
    points: Fraction
    is_hidden: bool
    words: Sequence[str]
    """Its function's name, and the names that its code mentions."""
    skipped: str | None
    """Why the teacher has it count for nothing, if so."""
    skipped_parts: int
    """How many of its subtests the teacher skips."""


@dataclass
class Session:
    outcome: Outcome
    collected: list[Listed] = field(default_factory=list)
    has_collected: bool = False
    broken: list[str] = field(default_factory=list)
    finished: dict[str, Finished] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)
    """By each test's key. One that came before any test has an empty key."""
    unfinished: str | None = ""
    """The key of the test that was running at the end. It is empty if none had started."""
    busy: Failure | None = None

    def results(self, tests: Sequence[Test]) -> dict[str, Failure | None]:
        """The failure, or None, of those that it settles. It always settles some."""
        results: dict[str, Failure | None] = {}
        for test in tests:
            if test.key == self.unfinished:
                results[test.key] = self._ending()
            elif test.key in self.finished:
                results[test.key] = self._failure_of(test)
        if results:
            return results
        # None could be collected, so none could be in another session either.
        cause = self.failures.get("") or self._ending()
        if self.has_collected and "" not in self.failures:
            cause = Failure("skipped")
        return {test.key: cause._replace(is_before_tests=True) for test in tests}

    def timed_out(self, tests: Sequence[Test]) -> Test | None:
        if self.outcome.limit != "time":
            return None
        return next((test for test in tests if test.key == self.unfinished), None)

    def _failure_of(self, test: Test) -> Failure | None:
        finished = self.finished[test.key]
        if test.key in self.failures:
            return self.failures[test.key]
        if finished.skipped is not None or finished.skipped_parts > test.skipped_parts:
            return Failure("skipped")
        return None

    def _ending(self) -> Failure:
        outcome = self.outcome
        if outcome.limit in ("time", "memory", "output"):
            return (self.busy or Failure(""))._replace(kind=outcome.limit)
        return Failure("crash" if outcome.signal or outcome.limit else "exit")

    def listed(self) -> list[Test]:
        """The tests of a session that was asked for all of them."""
        tests = []
        for listed in self.collected:
            finished = self.finished.get(listed.key, Finished(listed.key, None, 0))
            test = Test(
                key=listed.key,
                name=listed.name,
                points=Fraction(str(listed.points)),  # 0.1 as written
                is_hidden=listed.is_hidden,
                words=listed.words,
                skipped="it is expected to fail" if listed.may_fail else finished.skipped,
                skipped_parts=finished.skipped_parts,
            )
            tests.append(test)
        return tests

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
        early = self.failures.get("")
        if reference and early and early.file:
            return f"{reference} fails on line {early.line} as it is imported: {_cause(early)}"
        if self.broken:
            return f"the tests cannot be run: {self.broken[0]}"
        if not self.has_collected:
            return f"the tests cannot be collected: pytest {self.outcome.complaint}"
        counted = [test for test in self.listed() if test.skipped is None]
        results = self.results(counted)
        for test in counted:
            failure = results.get(test.key)
            if failure and reference:
                return f"{test.name} fails with {reference}: {_cause(failure)}"
            if failure and _NO_MODULE.search(failure.error):
                return f"{test.name} cannot be run: {failure.error}"
        return None


def session_of(outcome: Outcome) -> Session:
    session = Session(outcome)
    for event in read_events(outcome.stdout):
        match event:
            case Listed():
                session.collected.append(event)
            case Collected():
                session.has_collected = True
            case Broken(text):
                session.broken.append(text)
            case Started(key):
                session.unfinished = key
                session.busy = None
            case Busy():
                session.busy = Failure(*event)
            case Failure():
                session.failures.setdefault(session.unfinished or "", event)
            case Finished(key):
                session.finished[key] = event
                session.unfinished = None
    return session


def _cause(failure: Failure) -> str:
    """A failure in one line, for the teacher."""
    if failure.got:
        return f"{failure.steps[-1]} gives {failure.got}, and the test expects {failure.expected}"
    causes = {
        "unwritten": f"it has no `{failure.name}`",
        "input": "it calls input()",
        "exit": "it exits",
        "crash": "it crashes",
        "wrong": "a check fails",
    }
    return failure.error or causes.get(failure.kind, f"it goes over the {failure.kind} limit")
