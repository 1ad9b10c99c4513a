"""A teacher's tests, ready to be run on anyone's work."""

import ast
import json
import re
import secrets
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from suavez._core import decode_lossy
from suavez.grading._errors import ExerciseFault
from suavez.grading._folders.files import is_named_secret
from suavez.grading._memo import digest, once
from suavez.grading._running import system
from suavez.grading._running.building.recipes import as_utf_8
from suavez.grading._running.machine import check_names
from suavez.grading._running.process import Limits
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source
from suavez.grading._suites import imports
from suavez.grading._suites._session.events import (
    FATAL_IMPORT,
    Failure,
    Request,
    Tampered,
    TeachersCode,
)
from suavez.grading._suites.environment import SESSION, Environment
from suavez.grading._suites.pacing import Batch, run_paced
from suavez.grading._suites.packages import is_foreign
from suavez.grading._suites.placing import Places, Slot
from suavez.grading._suites.repository import CONFIGURATIONS, is_named_as_a_solution, tested_name
from suavez.grading._suites.sessions import Result, Session, Test, session_of

_SEEDS_ITSELF = re.compile(r"\bseed\(")
_MOST_PERIODS = 100_000


class AuthorsModule(NamedTuple):
    """The reference, or a known mistake."""

    path: str
    name: str
    explanation: str
    source: Source


@dataclass(frozen=True)
class SuiteRun:
    """How one work did. A test passed unless it is among the failures."""

    tests: Sequence[Test]
    failures: Mapping[str, Failure]
    """By each test's key. Their files have the names that the student gave them."""
    hurried: int = 0
    """How many fail for not ending in the short time."""
    passed_over: Sequence[tuple[str, int]] = field(default_factory=list)
    tampering: Sequence[Tampered] = ()

    @property
    def passed(self) -> list[Test]:
        return [test for test in self.tests if test.key not in self.failures]

    @property
    def failed(self) -> list[tuple[Test, Failure]]:
        """In the order of the tests."""
        return [(test, self.failures[test.key]) for test in self.tests if test.key in self.failures]

    @property
    def earned(self) -> Fraction:
        credits = [Fraction(str(failure.credit)) for _, failure in self.failed]
        return _points(self.passed) + sum(credits)

    @property
    def points(self) -> Fraction:
        return _points(self.tests)

    @property
    def share(self) -> Fraction:
        return self.earned / self.points


@dataclass(eq=False, kw_only=True)
class Suite:
    """Safe for many threads."""

    runner: Runner
    name: str
    """What a message calls the tests."""
    files: Mapping[str, bytes]
    """All that a session finds beside the student's files."""
    test_files: list[str]
    code: Mapping[str, ast.Module]
    """The tests, and their helpers."""
    options: Sequence[str]
    search_path: Sequence[str]
    places: Places
    environment: Environment
    limits: Limits
    forbidden: list[str]
    reference: AuthorsModule | None

    def __post_init__(self) -> None:
        self.text = "\n".join(decode_lossy(self.files[name]) for name in self.code)
        self._folder = once(self._save)
        self._teachers = once(self._teachers_code)
        self._listing = once(self._list)

    def listed(self) -> list[Test]:
        """Raises ExerciseFault if they cannot be trusted."""
        return self._listing().listed() if self.test_files else []

    def tests(self) -> list[Test]:
        """Those that count for the score."""
        return [test for test in self.listed() if test.skipped is None]

    def opened(self) -> set[str]:
        return self._listing().opened if self.test_files else set()

    def run(
        self,
        source: Source,
        *,
        is_students: bool,
        passed_over: Sequence[tuple[str, int]] = (),
        only: Sequence[Test] = (),
    ) -> SuiteRun:
        """Whatever ends a session costs only the test that was running. Another runs the rest."""
        tests = only or self.tests()
        listed = self.listed()
        request = self._request(source)._replace(
            test_files=list(dict.fromkeys(test.file for test in only)) or self.test_files,
            passed_over=[
                (saved, line)
                for file, line in passed_over
                for saved, own in source.places.items()
                if own == file
            ],
            is_students=is_students,
            compiled=self._listing().compiled if listed else {},
            forbidden=self.forbidden if is_students else [],
            case_counts=Counter(test.function for test in listed),
        )
        sessions: list[Session] = []
        fatal: dict[str, Failure] = {}

        def run_batch(batch: Batch) -> Mapping[str, Result]:
            waiting = {test.file for test in batch.tests}
            asked = request._replace(
                test_files=[file for file in request.test_files if file in waiting or not sessions],
                keys=[test.key for test in batch.tests],
                short_seconds=dict(batch.short_seconds),
                has_workers=batch.has_workers and system.HERE.has_own_launcher,
                fatal=list(fatal),
            )
            sessions.append(session := self._session(asked, source))
            results = session.results(batch.tests)
            for failure, _ in results.values() if not session.has_collected else ():
                if failure and failure.importing:
                    fatal[failure.importing[0]] = failure
            return results

        results, hurried = run_paced(tests, self.limits.cpu, run_batch)
        failures = {key: failure for key, (failure, _) in results.items() if failure}
        if use := next(filter(None, (session.forbidden_use for session in sessions)), None):
            failures = dict.fromkeys(results, use)
        for test in tests:
            if failure := failures.get(test.key):
                failure = fatal.get(failure.error.partition(FATAL_IMPORT)[2], failure)
                failures[test.key] = _renamed(self._if_absent(failure, test, source), source.places)
        # What the teacher's own solution does is part of the exercise.
        excused = {act.sort for act in self._listing().tampering} if listed else set()
        tampering = [
            act._replace(file=source.places.get(act.file, ""))
            for session in sessions
            for act in session.tampering
            if act.sort not in excused
        ]
        return SuiteRun(tests, failures, hurried, passed_over, list(dict.fromkeys(tampering)))

    def with_each_slot(self, content: Callable[[Slot], bytes | None]) -> Source:
        files = {slot.path: content(slot) for slot in self.places.slots}
        present = {path: data for path, data in files.items() if data is not None}
        return Source(self.runner.languages[".py"], present, {path: path for path in present})

    def _if_absent(self, failure: Failure, test: Test, source: Source) -> Failure:
        """An error that names a module which was not handed in is put down to that."""
        words = re.findall(r"[\w-]+", f"{failure.error} {failure.message}")
        for slot in self.places.slots:
            is_named = slot.name in words or slot.path == failure.name or slot.path in failure.got
            is_skipped = failure.kind == "skipped" and test.file in slot.tests
            if slot.path not in source.places and (is_named or is_skipped):
                return Failure("absent", name=slot.path, credit=failure.credit)
        return failure

    def _list(self) -> Session:
        """Runs the tests on the reference, or else on a stand-in, to learn which of them count."""
        if self.reference:
            return self._listed_on(self.reference.source, self.reference.path)
        try:
            return self._listed_on(self.with_each_slot(lambda slot: b""), None)
        except ExerciseFault as fault:
            # They may need real values to be collected, which the teacher's own modules may have.
            if any(slot.starter is None for slot in self.places.slots):
                raise
            try:
                return self._listed_on(self.with_each_slot(lambda slot: slot.starter), "them")
            except ExerciseFault:
                raise fault from None

    def _listed_on(self, source: Source, reference: str | None) -> Session:
        request = self._request(source)._replace(is_stand_in=not reference)
        session = self._session(request, source)
        # A test that is expected to fail may end the session, and so may any on the stand-in.
        while session.unreached() and not (reference and session.has_failed()):
            rest = self._session(request._replace(keys=session.unreached()), source)
            if not rest.finished:
                break
            session.finished |= rest.finished
            session.failures |= rest.failures
            session.opened |= rest.opened
        if fault := session.fault(reference):
            raise ExerciseFault(f"{self.name}: {fault}")
        if not _points([test for test in session.listed() if test.skipped is None]):
            raise ExerciseFault(
                f"{self.name}: there is no test that is run and has points; one that is skipped "
                "or expected to fail counts for nothing"
            )
        return session

    def _request(self, source: Source) -> Request:
        files = {
            saved: decode_lossy(as_utf_8(source.files[own], source.language.remove))
            for saved, own in source.places.items()
        }
        check_names(files)
        slots, teachers = self.places.slots, self._teachers()
        names = Counter(module for slot in slots for module in slot.modules)
        served = {file for slot in slots if slot.path in files for file in slot.tests}
        # A package is imported without its `__init__.py` too.
        needed = [one for one in slots if one.path in files or "__init__" not in one.path]
        used = {*teachers.used, *self._given_words}
        return Request(
            files=files,
            wanted={slot.path: [name for name in slot.wanted if name in used] for slot in slots},
            modules={one: slot.path for slot in needed for one in slot.modules if names[one] == 1},
            of_absent_modules=[file for file in self.test_files if file not in served],
            in_own_folder=[slot.path for slot in slots if slot.is_a_notebook],
            search_path=list(self.search_path),
            teachers=teachers,
            signature=secrets.token_hex(16),
            options=[*self.options, *self.environment.options],
            test_files=self.test_files,
            hidden_files=[file for file in self.test_files if self._is_secret(file)],
            # The student's code can read it, and must not learn the seed of the other exercises.
            seed=int(digest(self.runner.settings.seed), 16) % 2**32,
            seeds_each_test=not _SEEDS_ITSELF.search(self.text),
            seconds=self.limits.cpu,
            memory=self.limits.memory + self.environment.for_work(source).own_memory,
            output=self.limits.output,
        )

    @cached_property
    def _given_words(self) -> set[str]:
        return set(re.findall(r"\w+", decode_lossy(b" ".join(self.places.given.values()))))

    def _teachers_code(self) -> TeachersCode:
        trees = self.code.values()
        own = {module for slot in self.places.slots for module in slot.modules}
        own |= {PurePosixPath(name).parts[0].removesuffix(".py") for name in self.files}
        modules = {module for tree in trees for module in imports.imported_by(tree)}
        modules = {name for name in modules if is_foreign(name) and name.split(".")[0] not in own}
        return TeachersCode(
            files=list(self.code),
            sealed=[
                one for one in self.code if one in self.test_files or is_named_as_a_solution(one)
            ],
            imports=sorted(modules),
            used=sorted(filter(str.isidentifier, imports.words_in(*trees))),
            patched=sorted(set().union(*map(imports.patched_in, trees))),
        )

    def _is_secret(self, test_file: str) -> bool:
        subjects = {slot.name for slot in self.places.slots} & {tested_name(test_file)}
        subjects = subjects or {slot.name for slot in self.places.slots[:1]}
        return is_named_secret(test_file.split("/"), subject=subjects.pop())

    def _session(self, request: Request, source: Source) -> Session:
        # Under the whole limit, an overrun ends the session.
        goes_on = request.has_workers and bool(request.short_seconds)
        outcome = self.runner.run_isolated(
            self.runner.languages[".py"],
            ["{python}", "-s", "-m", SESSION],
            input=json.dumps(request._asdict()).encode(),
            limits=replace(
                self.limits, memory=request.memory, periods=_MOST_PERIODS, has_workers=goes_on
            ),
            folders={"program": self._folder()},
            python=self.environment.for_work(source).python,
        )
        return session_of(outcome, request.signature)

    def _save(self) -> Path:
        files = dict(self.files)
        if files.keys().isdisjoint(CONFIGURATIONS):
            files["pytest.ini"] = b""  # or pytest would look for one in the folders above
        folder = self.runner.new_folder()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder


def _points(tests: Sequence[Test]) -> Fraction:
    return sum((test.points for test in tests), Fraction(0))


def _renamed(failure: Failure, own_names: Mapping[str, str]) -> Failure:
    importing = None
    if failure.importing:
        importing = own_names[failure.importing[0]], failure.importing[1]
    return failure._replace(
        file=own_names.get(failure.file, ""),
        importing=importing,
        stumbles=[(own_names[file], line, error) for file, line, error in failure.stumbles],
    )
