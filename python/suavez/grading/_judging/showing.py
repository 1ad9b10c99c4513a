"""Which of a program's failures is shown, and which where the tests are hidden."""

from collections.abc import Sequence
from typing import NamedTuple

from suavez.grading._exercises.comparison import squeezed
from suavez.grading._exercises.exercise import Mistake
from suavez.grading._exercises.trials import Trial
from suavez.grading._judging.attempt import Attempt


class Explained(NamedTuple):
    shown: Trial
    mistake: Mistake | None
    authors_hint: str


def first_failure(trials: Sequence[Trial]) -> Trial | None:
    """Any other failure comes before a presentation error."""
    failures = [trial for trial in trials if trial.verdict != "AC"]
    return min(failures, key=lambda trial: trial.verdict == "PE", default=None)


def without_hidden_tests(attempt: Attempt, explained: Explained) -> Explained | None:
    """A failure that gives no test away, if there is one."""
    cases = attempt.exercise.cases()
    # Shrinking may give back a test with only its spacing changed.
    hidden = {squeezed(case.input) for case in cases if not case.is_generated}
    hidden -= {squeezed(case.input) for case in cases if case.is_public}
    shown = explained.shown
    if squeezed(shown.case.input) not in hidden:
        return explained._replace(authors_hint=shown.case.hint if shown.case.is_public else "")
    others = [trial for trial in attempt.trials if squeezed(trial.case.input) not in hidden]
    first = first_failure(others)
    return Explained(first, explained.mistake, first.case.hint) if first else None
