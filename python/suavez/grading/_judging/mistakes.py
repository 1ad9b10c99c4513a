"""Which known mistake, if any, prints just what a program printed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from suavez.grading._errors import ExerciseFault
from suavez.grading._exercises.exercise import Case, Exercise, Mistake
from suavez.grading._exercises.trials import Trial, judged
from suavez.grading._memo import Memo
from suavez.grading._running.process import Outcome

_QUICK_BYTES = 1 << 12


class Suspect(NamedTuple):
    """One way of making one mistake."""

    mistake: Mistake
    way: Callable[[Case], Outcome | None]


class Lineup:
    """An exercise's mistakes. What they print is kept, since students repeat each other's."""

    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self._predictions: Memo[str | None] = Memo()

    def suspect(self, trials: Sequence[Trial]) -> Suspect | None:
        """The mistake, or else the pair, that explains every trial, if there is just one."""
        if not (first := next((trial for trial in trials if not trial.passed), None)):
            return None
        # A failure clears most suspects at once, but a large one is too slow to try on them all.
        trials = [first, *trials] if len(first.case.input) < _QUICK_BYTES else trials
        found = self._explaining(self._exercise.mistakes, trials)
        found = found or self._explaining(self._exercise.pairs(), trials)
        return found[0] if len(found) == 1 else None

    def _explaining(self, mistakes: Sequence[Mistake], trials: Sequence[Trial]) -> list[Suspect]:
        """One way of each mistake that does, up to two."""
        found: dict[str, Suspect] = {}
        for suspect in (Suspect(mistake, way) for mistake in mistakes for way in mistake.ways):
            is_open = len(found) < 2 and suspect.mistake.name not in found
            if is_open and all(self._fits(suspect, trial) for trial in trials):
                found[suspect.mistake.name] = suspect
        return [*found.values()]

    def predict(self, suspect: Suspect, case: Case) -> str | None:
        """The `content` of its trial: empty if it passes or cannot tell, None if it cannot run."""
        try:
            outcome = suspect.way(case)
            return judged(self._exercise, case, outcome, None).content if outcome else ""
        except ExerciseFault:
            return None

    def _fits(self, suspect: Suspect, trial: Trial) -> bool:
        key = suspect.way, trial.case
        return (
            self._predictions.get(key, lambda: self.predict(suspect, trial.case)) == trial.content
        )
