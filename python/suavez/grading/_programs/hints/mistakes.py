"""Which known mistake, if any, prints just what a program printed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from suavez.grading._errors import ExerciseFault
from suavez.grading._memo import Memo
from suavez.grading._programs.spec import Case, Mistake, Spec
from suavez.grading._programs.trials import Trial, judged
from suavez.grading._running.process import Outcome

_QUICK_BYTES = 1 << 12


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
