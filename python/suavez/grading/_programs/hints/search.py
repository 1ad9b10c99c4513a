"""From a program's failures to the smallest that can be found, and the mistake behind it."""

from collections.abc import Callable

from suavez.grading._errors import InheritedLimit
from suavez.grading._programs.budget import Budget
from suavez.grading._programs.examining import Examiner
from suavez.grading._programs.hints.mistakes import MatchedMistake, MistakeMatcher
from suavez.grading._programs.spec import Case, Mistake, Spec
from suavez.grading._programs.trials import Trial

_MODEL_RUNS = 2000
_UNSET_VARIABLE = Mistake("unset_variable", explanations=[], ways=[])


class FailureSearch:
    """Serves one exercise, for every program that is judged on it."""

    def __init__(self, spec: Spec, clock: Callable[[], float]) -> None:
        self._spec = spec
        self._clock = clock
        self._matcher = MistakeMatcher(spec)

    def explain(self, examiner: Examiner, first: Trial) -> tuple[Trial, Mistake | None]:
        """The smallest failure found, and the mistake that explains it and every case."""
        if first.rests_on_unset and examiner.unset:
            return self._smallest_for_program(examiner, first), _UNSET_VARIABLE
        match = self._matcher.match(examiner.trials)
        if match and match.mistake.is_model:
            # Shrinking with the model costs no runs. The program then confirms what it found.
            trial = examiner.run(self._smallest_for_model(match, first.case))
            if not trial.passed and self._confirms(match, trial):
                return trial, match.mistake
            match = None
        smallest = self._smallest_for_program(examiner, first)
        if match and self._confirms(match, smallest):
            return smallest, match.mistake
        return smallest, None

    def _confirms(self, match: MatchedMistake, trial: Trial) -> bool:
        return self._matcher.symptom(match, trial.case) == trial.symptom

    def _smallest_for_model(self, match: MatchedMistake, failed: Case) -> Case:
        def fails(case: Case) -> bool:
            return bool(self._matcher.symptom(match, case))

        budget = Budget(_MODEL_RUNS, self._clock)
        return self._spec.shrinker.shrink(self._spec, [failed], fails, budget)

    def _smallest_for_program(self, examiner: Examiner, first: Trial) -> Trial:
        """The smallest failure found that has the verdict of `first`."""
        if first.outcome.limit == "time":
            return first  # each run would cost the whole time limit

        def is_alike(trial: Trial) -> bool:
            return (trial.verdict, trial.rests_on_unset) == (first.verdict, first.rests_on_unset)

        failures = {first.case: first}
        for trial in examiner.trials:
            if is_alike(trial):
                failures[trial.case] = trial

        def fails(case: Case) -> bool:
            try:
                trial = examiner.run(case)
            except InheritedLimit:  # no score depends on the search
                return False
            if not is_alike(trial):
                return False
            failures[case] = trial
            return True

        shrinker = self._spec.shrinker
        budget = Budget(shrinker.runs, self._clock)
        return failures[shrinker.shrink(self._spec, list(failures), fails, budget)]
