"""A teacher's tests, ready to be run on any module."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from suavez._core import decode_lossy
from suavez.grading._errors import ExerciseFault
from suavez.grading._folders.files import is_named_secret
from suavez.grading._memo import digest, once
from suavez.grading._running import system
from suavez.grading._running.building.recipes import as_utf_8
from suavez.grading._running.machine import check_names
from suavez.grading._running.process import Limits
from suavez.grading._running.runner import Python, Runner
from suavez.grading._running.sources import Source
from suavez.grading._suites._session.events import Failure, Request
from suavez.grading._suites.pacing import Batch, run_paced
from suavez.grading._suites.packages import Packages
from suavez.grading._suites.placing import ModulePlace
from suavez.grading._suites.sessions import Result, Session, Test, session_of

_SESSIONS_CODE = Path(__file__).with_name("_session")
_SESSION = "_session.plugin"
_PYTESTS_OWN_MEMORY = 64 << 20
_DRAWS_TEXT = re.compile(r"\b(text|characters|from_regex|from_type|emails)\(")
_SEEDS_ITSELF = re.compile(r"\bseed\(")
_MOST_PERIODS = 100_000
_CONFIGURATIONS = {"pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"}


class AuthorsModule(NamedTuple):
    """The reference, or a known mistake."""

    path: str
    name: str
    explanation: str
    source: Source


@dataclass(frozen=True)
class SuiteRun:
    """How one module did. A test passed unless it is among the failures."""

    tests: Sequence[Test]
    failures: Mapping[str, Failure]
    """By each test's key. Their files have the names that the student gave them."""
    hurried: int = 0
    """How many fail for not ending in the short time."""
    passed_over: Sequence[tuple[str, int]] = field(default_factory=list)

    @property
    def passed(self) -> list[Test]:
        return [test for test in self.tests if test.key not in self.failures]

    @property
    def failed(self) -> list[tuple[Test, Failure]]:
        """In the order of the tests."""
        return [(test, self.failures[test.key]) for test in self.tests if test.key in self.failures]

    @property
    def earned(self) -> Fraction:
        return _points(self.passed)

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
    files: Mapping[str, Path]
    test_files: list[str]
    place: ModulePlace
    packages: Packages
    limits: Limits
    forbidden: list[str]
    reference: AuthorsModule | None
    wrong: Sequence[AuthorsModule]

    def __post_init__(self) -> None:
        loaded = [self.files[name].read_bytes() for name in self.place.teachers_files]
        self.code = "\n".join(map(decode_lossy, loaded))
        """The text of the tests, and of all that they load."""
        paths = (_SESSIONS_CODE, *self.packages.paths)
        self._python = Python(paths, _to_preload(self.packages, self.code))
        self._folder = once(self._copy)
        self._listing = once(self._list)

    def tests(self) -> list[Test]:
        """The tests that count for the score. Raises ExerciseFault if they cannot be trusted."""
        return [test for test in self._listing() if test.skipped is None]

    def skipped(self) -> list[Test]:
        return [test for test in self._listing() if test.skipped is not None]

    def run(
        self, source: Source, *, is_students: bool, passed_over: Sequence[tuple[str, int]] = ()
    ) -> SuiteRun:
        """Whatever ends a session costs only the test that was running. Another runs the rest."""
        own_names = self.place.saved_names(source.files)
        saved_names = {own: saved for saved, own in own_names.items()}
        request = self._request(source)._replace(
            passed_over=[(saved_names[file], line) for file, line in passed_over],
            forbidden=self.forbidden if is_students else [],
            case_counts=Counter(test.function for test in self._listing()),
        )

        def run_batch(batch: Batch) -> Mapping[str, Result]:
            asked = request._replace(
                keys=[test.key for test in batch.tests],
                short_seconds=dict(batch.short_seconds),
                has_workers=batch.has_workers and system.HERE.has_own_launcher,
            )
            return self._session(asked).results(batch.tests)

        results, hurried = run_paced(self.tests(), self.limits.cpu, run_batch)
        failures = {
            key: _renamed(result.failure, own_names)
            for key, result in results.items()
            if result.failure
        }
        return SuiteRun(self.tests(), failures, hurried, passed_over)

    def run_authors(self, source: Source) -> SuiteRun:
        """Nothing is forbidden to the teacher."""
        return self.run(self.place.module_first(source), is_students=False)

    def empty_module(self) -> Source:
        return Source(self.runner.languages[".py"], {self.place.file: b""})

    def _list(self) -> list[Test]:
        """Runs the tests on the reference, or else on a stand-in, to learn which of them count."""
        if self.reference:
            request = self._request(self.place.module_first(self.reference.source))
        else:
            request = self._request(self.empty_module())._replace(is_stand_in=True)
        session = self._session(request)
        # A test that is expected to fail may end the session, and so may any on the stand-in.
        while session.unreached() and not (self.reference and session.has_failed()):
            rest = self._session(request._replace(keys=session.unreached()))
            if not rest.finished:
                break
            session.finished |= rest.finished
            session.failures |= rest.failures
        if fault := session.fault(self.reference.path if self.reference else None):
            raise ExerciseFault(f"{self.name}: {fault}")
        tests = session.listed()
        if not _points([test for test in tests if test.skipped is None]):
            raise ExerciseFault(f"{self.name}: there is no test that is run and has points")
        return tests

    def _request(self, source: Source) -> Request:
        files = {}
        for saved, own in self.place.saved_names(source.files).items():
            files[saved] = decode_lossy(as_utf_8(source.files[own], source.language.remove))
        check_names(files)
        return Request(
            module=self.place.module,
            files=files,
            wanted=list(self.place.wanted),
            test_files=self.test_files,
            hidden_files=[file for file in self.test_files if self._is_secret(file)],
            plugins=self.packages.plugins,
            # The student's code can read it, and must not learn the seed of the other exercises.
            seed=int(digest(self.runner.settings.seed), 16) % 2**32,
            seeds_each_test=not _SEEDS_ITSELF.search(self.code),
            seconds=self.limits.cpu,
            memory=self.limits.memory + _PYTESTS_OWN_MEMORY,
            output=self.limits.output,
        )

    def _is_secret(self, test_file: str) -> bool:
        return is_named_secret(test_file.split("/"), subject=self.place.module.rpartition(".")[2])

    def _session(self, request: Request) -> Session:
        # Under the whole limit, an overrun ends the session.
        goes_on = request.has_workers and bool(request.short_seconds)
        outcome = self.runner.run_isolated(
            self.runner.languages[".py"],
            ["{python}", "-s", "-m", _SESSION],
            input=json.dumps(request._asdict()).encode(),
            limits=replace(
                self.limits, memory=request.memory, periods=_MOST_PERIODS, has_workers=goes_on
            ),
            folders={"program": self._folder()},
            python=self._python,
        )
        return session_of(outcome)

    def _copy(self) -> Path:
        folder = self.runner.new_folder()
        for name, file in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / name)
        if not _CONFIGURATIONS & set(self.files):
            (folder / "pytest.ini").touch()  # or pytest would look for one in the folders above
        return folder


def _to_preload(packages: Packages, code: str) -> tuple[str, ...]:
    modules = [_SESSION]
    if "hypothesis" in dict(packages.versions):
        modules.append("_session.properties")
        if _DRAWS_TEXT.search(code):
            modules.append("_session.alphabets")
    return tuple(modules)


def _points(tests: Sequence[Test]) -> Fraction:
    return sum((test.points for test in tests), Fraction(0))


def _renamed(failure: Failure, own_names: Mapping[str, str]) -> Failure:
    failure = failure._replace(file=own_names.get(failure.file, ""))
    if not failure.importing:
        return failure
    file, line = failure.importing
    return failure._replace(importing=(own_names[file], line))
