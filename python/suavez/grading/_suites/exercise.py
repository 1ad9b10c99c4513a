"""An exercise with pytest files, as the rest of the grader sees it."""

import math
from collections.abc import Iterator, Sequence

from suavez.grading._exercise import Exercise, Remark, counted_tests
from suavez.grading._feedback.judgement import BEHAVIOUR_DIGITS, Judgement
from suavez.grading._memo import Memo, digest
from suavez.grading._messages import Writer
from suavez.grading._running import sandbox
from suavez.grading._running.building import Builder
from suavez.grading._running.building.recipes import as_utf_8
from suavez.grading._running.pool import Pool
from suavez.grading._running.sources import Source
from suavez.grading._suites._session.events import Failure
from suavez.grading._suites.letters import SuiteFeedback
from suavez.grading._suites.sessions import Test
from suavez.grading._suites.suite import AuthorsModule, Suite, SuiteRun

_MOST_STATEMENTS_PASSED_OVER = 30
_FIT_OF_THE_RIGHT_NAMES = 0.5
_MOST_IMPORTS_OUT_OF_TIME = 2
_HAIR = 0.001


class SuiteExercise(Exercise):
    graded_by = "pytest files"

    def __init__(
        self, suite: Suite, *, name: str, title: str, aliases: Sequence[str], fingerprint: str
    ) -> None:
        super().__init__(name, titles={"en": title}, aliases=aliases, fingerprint=fingerprint)
        self.suite = suite
        self._settings = suite.runner.settings
        self._writer = Writer(self._settings.lang)
        self._python = suite.runner.languages[".py"]
        self._runs: Memo[SuiteRun] = Memo()

    def prepare(self) -> None:
        self.suite.tests()

    def fit(self, source: Source, builder: Builder) -> float:
        """A module with the names that the tests ask for is meant for them."""
        place = self.suite.place
        if source.language is not self._python:
            return 0
        if place.wanted and not any(map(place.wanted_in, source.files.values())):
            return 0
        module = place.module_first(source)
        fit = float(self._students_run(module, lenient=True).share)
        if place.wanted:
            fit = _FIT_OF_THE_RIGHT_NAMES + (1 - _FIT_OF_THE_RIGHT_NAMES) * fit
        if list(module.files) != list(source.files):
            fit -= _HAIR  # the module is a program too, and is the one to choose
        return round(fit, 3)

    def judge(self, source: Source, builder: Builder, *, thorough: bool) -> Judgement:
        if source.language is not self._python:
            return Judgement.unrun(self._writer, "ERROR", self._writer.say("suite.not_python"))
        module = self.suite.place.module_first(source)
        with builder.to_grade(module):  # for its syntax errors
            return self._judged(module)

    def verify(self, pool: Pool) -> Iterator[Remark]:
        suite, limits = self.suite, self.suite.limits
        tests = suite.tests()
        hidden = sum(test.is_hidden for test in tests)
        points = float(sum(test.points for test in tests))
        module = suite.place.module
        checked = [f"{counted_tests(len(tests))} of the module {module}, worth {points:g}"]
        if hidden:
            checked.append(f"{hidden} hidden")
        if suite.reference:
            checked.append("the reference passes")
        yield Remark("ok", "; ".join(checked))
        yield Remark("note", f"a test may take {limits.cpu:g} s and {limits.memory >> 20} MB")
        for test in suite.skipped():
            yield Remark("note", f"{test.name} counts for nothing: {test.skipped}")
        if free := suite.run_authors(suite.empty_module()).passed:
            yield Remark("note", f"an empty module passes {', '.join(test.name for test in free)}")
        else:
            yield Remark("ok", "an empty module passes no test")
        yield from pool.map(self._against_its_label, suite.wrong)
        if not suite.reference:
            yield Remark("note", "with a solution.py, the tests could be shown to pass")

    def _against_its_label(self, wrong: AuthorsModule) -> Remark:
        failures = self._authors_run(wrong).failures
        if not failures:
            return Remark("FAILED", f"{wrong.path}: it passes every test, but is labelled wrong")
        return Remark("ok", f"{wrong.path}: it fails {counted_tests(len(failures))}")

    def _judged(self, source: Source) -> Judgement:
        """`source` compiles, and its first file is the module."""
        suite = self.suite
        run = self._students_run(source, lenient=self._settings.lenient)
        mistake = self._mistake(run)
        files = {
            file: as_utf_8(data, source.language.remove) for file, data in source.files.items()
        }
        words = SuiteFeedback(self._writer, run, files, suite.limits, mistake)
        if not run.failures:
            return Judgement("AC", 100, words.accepted())
        errors = "\n".join(failure.error for failure in run.failures.values())
        sandbox.check_blameless(f"{source.text}\n{suite.code}", errors=errors)
        hidden = {test.key for test in run.tests if self._hides(test)}
        _, first = run.failed[0]
        return Judgement(
            verdict=first.verdict,
            score=math.floor(100 * run.share),
            feedback=words.failed(hidden=()),
            letter=words.failed(hidden) if hidden else None,
            mistake=mistake.name if mistake else None,
            behaviour=digest(self.name, _symptoms(run))[:BEHAVIOUR_DIGITS],
        )

    def _hides(self, test: Test) -> bool:
        hide_tests = self._settings.hide_tests
        return test.is_hidden if hide_tests is None else hide_tests

    def _students_run(self, source: Source, *, lenient: bool) -> SuiteRun:
        """Lenience passes over one failing statement after another, and keeps the best run."""
        run = self.suite.run(source, is_students=True)
        best = run
        timeouts = 0
        while lenient and len(run.passed_over) < _MOST_STATEMENTS_PASSED_OVER:
            failure = next((one for one in run.failures.values() if one.importing), None)
            if not failure or not failure.importing:
                break
            if failure.kind == "time":
                timeouts += 1
            if timeouts > _MOST_IMPORTS_OUT_OF_TIME:
                break
            passed_over = [*run.passed_over, failure.importing]
            run = self.suite.run(source, is_students=True, passed_over=passed_over)
            if run.share >= best.share:
                best = run
        return best

    def _mistake(self, run: SuiteRun) -> AuthorsModule | None:
        """The known mistake that does the same on every test, if there is just one."""
        if not run.failures:
            return None
        symptoms = _symptoms(run)
        alike = [one for one in self.suite.wrong if _symptoms(self._authors_run(one)) == symptoms]
        return alike[0] if len(alike) == 1 else None

    def _authors_run(self, module: AuthorsModule) -> SuiteRun:
        return self._runs.get(module, lambda: self.suite.run_authors(module.source))


def _symptoms(run: SuiteRun) -> Sequence[object]:
    return [_symptom(run.failures.get(test.key)) for test in run.tests]


def _symptom(failure: Failure | None) -> tuple[str, ...] | None:
    if not failure:
        return None
    if failure.example:  # Hypothesis may find another for a program that is worded otherwise
        return (failure.kind,)
    return failure.kind, failure.name, failure.got, failure.error.partition(":")[0]
