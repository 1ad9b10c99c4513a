"""Judges a module by a teacher's pytest files."""

import math
from collections.abc import Sequence

from suavez.grading._exercises.suites.sessions import Test
from suavez.grading._exercises.suites.suite import OwnModule, Suite, SuiteRun
from suavez.grading._judging.judgement import BEHAVIOUR_DIGITS, Judgement
from suavez.grading._judging.suite_feedback import SuiteFeedback
from suavez.grading._memo import Memo, digest
from suavez.grading._messages import Writer
from suavez.grading._running import sandbox
from suavez.grading._running._inside.suite.events import Failure
from suavez.grading._running.building.recipes import as_utf_8
from suavez.grading._running.sources import Source
from suavez.grading._settings import Settings

_MOST_STATEMENTS_PASSED_OVER = 30
_FIT_OF_THE_RIGHT_NAMES = 0.5
_MOST_IMPORTS_OUT_OF_TIME = 2
_HAIR = 0.001


class SuiteJudge:
    """Safe for many threads."""

    def __init__(self, writer: Writer, settings: Settings) -> None:
        self._writer = writer
        self._settings = settings
        self._runs: Memo[SuiteRun] = Memo()

    def judge(self, name: str, suite: Suite, source: Source) -> Judgement:
        """`source` compiles, and its first file is the module."""
        run = self._students_run(suite, source, lenient=self._settings.lenient)
        mistake = self._mistake(suite, run)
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
            behaviour=digest(name, _symptoms(run))[:BEHAVIOUR_DIGITS],
        )

    def _hides(self, test: Test) -> bool:
        hide_tests = self._settings.hide_tests
        return test.is_hidden if hide_tests is None else hide_tests

    def fit(self, suite: Suite, source: Source) -> float:
        """From 0 to 1. A module with the names that the tests ask for is meant for them."""
        place = suite.place
        if place.wanted and not any(map(place.wanted_in, source.files.values())):
            return 0
        module = place.module_first(source)
        fit = float(self._students_run(suite, module, lenient=True).share)
        if place.wanted:
            fit = _FIT_OF_THE_RIGHT_NAMES + (1 - _FIT_OF_THE_RIGHT_NAMES) * fit
        if list(module.files) != list(source.files):
            fit -= _HAIR  # the module is a program too, and is the one to choose
        return round(fit, 3)

    def _students_run(self, suite: Suite, source: Source, *, lenient: bool) -> SuiteRun:
        """Lenience passes over one failing statement after another, and keeps the best run."""
        run = suite.run(source, is_students=True)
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
            run = suite.run(source, is_students=True, passed_over=passed_over)
            if run.share >= best.share:
                best = run
        return best

    def _mistake(self, suite: Suite, run: SuiteRun) -> OwnModule | None:
        """The known mistake that does the same on every test, if there is just one."""
        if not run.failures:
            return None
        symptoms = _symptoms(run)
        alike = [one for one in suite.wrong if _symptoms(self._own_run(suite, one)) == symptoms]
        return alike[0] if len(alike) == 1 else None

    def _own_run(self, suite: Suite, module: OwnModule) -> SuiteRun:
        return self._runs.get((suite, module), lambda: suite.run_own(module.source))


def _symptoms(run: SuiteRun) -> Sequence[object]:
    return [_symptom(run.failures.get(test.key)) for test in run.tests]


def _symptom(failure: Failure | None) -> tuple[str, ...] | None:
    if not failure:
        return None
    if failure.example:  # Hypothesis may find another for a program that is worded otherwise
        return (failure.kind,)
    return failure.kind, failure.name, failure.got, failure.error.partition(":")[0]
