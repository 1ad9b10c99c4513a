"""From a program's failures to the smallest that can be found, and the mistake behind it."""

from collections.abc import Callable

from suavez.grading._errors import InheritedLimit
from suavez.grading._exercises.exercise import Case, Exercise, Mistake
from suavez.grading._exercises.shrinking.budget import Budget
from suavez.grading._exercises.trials import Trial
from suavez.grading._judging.attempt import Attempt
from suavez.grading._judging.mistakes import Match, MistakeMatcher

_MODEL_RUNS = 2000
_UNSET_VARIABLE = Mistake("unset_variable", explanations=[], ways=[])


class FailureSearch:
    """Serves one exercise, for every program that is judged on it."""

    def __init__(self, exercise: Exercise, clock: Callable[[], float]) -> None:
        self._exercise = exercise
        self._clock = clock
        self._matcher = MistakeMatcher(exercise)

    def explain(self, attempt: Attempt, first: Trial) -> tuple[Trial, Mistake | None]:
        """The smallest failure found, and the mistake that explains it and every case."""
        if first.rests_on_unset and attempt.unset:
            return self._smallest_for_program(attempt, first), _UNSET_VARIABLE
        match = self._matcher.match(attempt.trials)
        if match and match.mistake.is_model:
            # Shrinking with the model costs no runs. The program then confirms what it found.
            trial = attempt.run(self._smallest_for_model(match, first.case))
            if not trial.passed and self._confirms(match, trial):
                return trial, match.mistake
            match = None
        smallest = self._smallest_for_program(attempt, first)
        if match and self._confirms(match, smallest):
            return smallest, match.mistake
        return smallest, None

    def _confirms(self, match: Match, trial: Trial) -> bool:
        return self._matcher.symptom(match, trial.case) == trial.symptom

    def _smallest_for_model(self, match: Match, failed: Case) -> Case:
        def fails(case: Case) -> bool:
            return bool(self._matcher.symptom(match, case))

        budget = Budget(_MODEL_RUNS, self._clock)
        return self._exercise.shrinker.shrink(self._exercise, [failed], fails, budget)

    def _smallest_for_program(self, attempt: Attempt, first: Trial) -> Trial:
        """The smallest failure found that has the verdict of `first`."""
        if first.outcome.limit == "time":
            return first  # each run would cost the whole time limit

        def is_alike(trial: Trial) -> bool:
            return (trial.verdict, trial.rests_on_unset) == (first.verdict, first.rests_on_unset)

        failures = {first.case: first}
        for trial in attempt.trials:
            if is_alike(trial):
                failures[trial.case] = trial

        def fails(case: Case) -> bool:
            try:
                trial = attempt.run(case)
            except InheritedLimit:  # no score depends on the search
                return False
            if not is_alike(trial):
                return False
            failures[case] = trial
            return True

        shrinker = self._exercise.shrinker
        budget = Budget(shrinker.runs, self._clock)
        return failures[shrinker.shrink(self._exercise, list(failures), fails, budget)]
