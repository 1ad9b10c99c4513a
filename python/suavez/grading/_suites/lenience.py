"""Running a work again without each top-level statement that stops its import."""

from collections.abc import Sequence

from suavez.grading._running._inside.cells import cell_at
from suavez.grading._running.sources import Source
from suavez.grading._suites.sessions import Test
from suavez.grading._suites.suite import Suite, SuiteRun

_MOST_STATEMENTS_PASSED_OVER = 30
_MOST_IMPORTS_OUT_OF_TIME = 2


def best_run(suite: Suite, source: Source, *, lenient: bool, only: Sequence[Test] = ()) -> SuiteRun:
    """A notebook is always forgiven so, for a statement that ends the whole session."""
    run = best = suite.run(source, is_students=True, only=only)
    timeouts = 0
    while len(run.passed_over) < _MOST_STATEMENTS_PASSED_OVER:
        forgivable = [
            (failure.kind, statement)
            for failure in run.failures.values()
            if (statement := failure.importing) and statement not in run.passed_over
            if lenient or cell_at(source.files[statement[0]], statement[1]).number
        ]
        if not forgivable:
            break
        kind, statement = forgivable[0]
        if kind == "time":
            timeouts += 1
        if timeouts > _MOST_IMPORTS_OUT_OF_TIME:
            break
        passed_over = [*run.passed_over, statement]
        run = suite.run(source, is_students=True, passed_over=passed_over, only=only)
        if run.share >= best.share:
            best = run
    return best
