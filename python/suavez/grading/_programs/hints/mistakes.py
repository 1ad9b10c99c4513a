"""The smallest failure that can be found, and the known mistake that explains it, if one does."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from suavez.grading._errors import ExerciseFault, InheritedLimit
from suavez.grading._memo import Memo
from suavez.grading._programs.budget import Budget
from suavez.grading._programs.examining import Examiner
from suavez.grading._programs.spec import Case, Mistake, Spec
from suavez.grading._programs.trials import Trial, judged
from suavez.grading._running.process import Outcome

_QUICK_BYTES = 1 << 12
_MODEL_RUNS = 2000
_UNSET_VARIABLE = Mistake("unset_variable", explanations=[], ways=[])


class MatchedMistake(NamedTuple):
    """A mistake, and the way of making it that does what the program did."""

    mistake: Mistake
    way: Callable[[Case], Outcome | None]


class MistakeMatcher:
    """Serves one exercise. It remembers what each mistake prints, since students repeat them."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._symptoms: Memo[str | None] = Memo()

    def match(self, trials: Sequence[Trial]) -> MatchedMistake | None:
        """The mistake, or else the pair, that explains every trial, if there is just one."""
        failures = [trial for trial in trials if not trial.passed]
        if not failures:
            return None
        first = failures[0]
        # A failure rules out most mistakes at once, but a large one is too slow to try on them all.
        if len(first.case.input) < _QUICK_BYTES:
            trials = [first, *trials]
        matches = self._matches(self._spec.mistakes, trials, first)
        if not matches:
            matches = self._matches(self._spec.pairs(), trials, first)
        return matches[0] if len(matches) == 1 else None

    def symptom(self, match: MatchedMistake, case: Case) -> str | None:
        """Its `Trial.symptom` there: empty if it passes or cannot tell, None if it cannot run."""
        try:
            outcome = match.way(case)
            return judged(self._spec, case, outcome, None).symptom if outcome else ""
        except ExerciseFault:
            return None

    def _matches(
        self, mistakes: Sequence[Mistake], trials: Sequence[Trial], first_failure: Trial
    ) -> list[MatchedMistake]:
        """One match for each mistake that explains the trials. It stops at two."""
        by_name: dict[str, MatchedMistake] = {}
        for mistake in mistakes:
            if len(by_name) == 2:
                break
            if mistake.name in by_name or (mistake.is_model and first_failure.verdict != "WA"):
                continue
            for way in mistake.ways:
                match = MatchedMistake(mistake, way)
                if all(self._explains(match, trial) for trial in trials):
                    by_name[mistake.name] = match
                    break
        return list(by_name.values())

    def _explains(self, match: MatchedMistake, trial: Trial) -> bool:
        key = match.way, trial.case
        return self._symptoms.get(key, lambda: self.symptom(match, trial.case)) == trial.symptom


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
