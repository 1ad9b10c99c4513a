"""Which of a program's failures is shown, and which where the tests are hidden."""

from collections.abc import Sequence
from typing import NamedTuple

from suavez.grading._exercises.comparison import squeezed
from suavez.grading._exercises.exercise import Case, Mistake
from suavez.grading._exercises.trials import Trial
from suavez.grading._judging.attempt import Attempt
from suavez.grading._judging.feedback import is_cut_short


class Explained(NamedTuple):
    shown: Trial
    mistake: Mistake | None
    authors_hint: str


def first_failure(trials: Sequence[Trial]) -> Trial | None:
    """Any other failure comes before a presentation error."""
    failures = [trial for trial in trials if trial.verdict != "AC"]
    return min(failures, key=lambda trial: trial.verdict == "PE", default=None)


def without_hidden_tests(
    attempt: Attempt, explained: Explained, hidden_cases: Sequence[Case]
) -> Explained | None:
    """A failure that gives none of those cases away, if there is one."""
    cases = attempt.exercise.cases()
    # Shrinking may give back a test with only its spacing changed.
    hidden = {squeezed(case.input) for case in hidden_cases}
    open_to_all = {squeezed(case.input) for case in set(cases).difference(hidden_cases)}
    hidden -= open_to_all
    shown = explained.shown.case
    # An input that is still long once it is shrunk may be most of a hidden test.
    is_safe = squeezed(shown.input) in open_to_all or not is_cut_short(shown.input)
    if is_safe and squeezed(shown.input) not in hidden:
        return explained
    others = [trial for trial in attempt.trials if squeezed(trial.case.input) not in hidden]
    first = first_failure(others)
    return Explained(first, explained.mistake, first.case.hint) if first else None
