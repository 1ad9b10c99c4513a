"""From a program's failures to the smallest that can be found, and the mistake behind it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from suavez.grading._errors import ExerciseFault
from suavez.grading._exercises.exercise import Case, Exercise, Mistake, generator_seed
from suavez.grading._exercises.trials import Trial
from suavez.grading._judging.attempt import Attempt
from suavez.grading._judging.budget import Budget
from suavez.grading._judging.mistakes import Lineup
from suavez.grading._judging.shrink_rows import shrink_rows
from suavez.grading._judging.shrink_text import TextShrinker
from suavez.grading._memo import Memo

_MODEL_RUNS, _ROW_RUNS, _TEXT_RUNS = 2000, 150, 600
_FEW_LINES, _MOST_STARTS = 10, 4
_SIZES, _SEEDS = (1, 2, 3, 4, 5, 6, 8, 10, 14, 20, 30, 50), 8
_SMALL_BYTES = 1 << 12


class Search:
    """For one exercise. Small inputs recur from student to student, so they are kept."""

    def __init__(self, exercise: Exercise, seed: int, clock: Callable[[], float]) -> None:
        self._exercise, self._seed, self._clock = exercise, seed, clock
        self._lineup = Lineup(exercise)
        self._generated: Memo[bytes] = Memo()
        self._cases: Memo[Case | None] = Memo()

    def investigate(self, attempt: Attempt, first: Trial) -> tuple[Trial, Mistake | None]:
        """The smallest failure found, and the mistake that explains it and every case."""
        lineup, rows = self._lineup, self._exercise.rows
        # The models only ever print wrong answers.
        suspect = None if rows and first.verdict != "WA" else lineup.suspect(attempt.trials)
        if rows and suspect:
            # The model costs no runs; the program then confirms what it found.
            def model_fails(case: Case) -> bool:
                return bool(lineup.predict(suspect, case))

            budget = Budget(_MODEL_RUNS, self._clock)
            trial = attempt.run(shrink_rows(rows, first.case, model_fails, budget))
            if trial.content and trial.content == lineup.predict(suspect, trial.case):
                return trial, suspect.mistake
        smallest = first if first.verdict == "TLE" else self._smallest(attempt, first)
        if suspect and not rows and lineup.predict(suspect, smallest.case) == smallest.content:
            return smallest, suspect.mistake
        return smallest, None

    def _smallest(self, attempt: Attempt, first: Trial) -> Trial:
        exercise, best = self._exercise, first

        def fails(case: Case) -> bool:
            nonlocal best
            trial = attempt.run(case)
            # A plainer row may be a little longer, so a row shrinker's last find is its best.
            if trial.verdict == first.verdict and (case.rows or _size(case) <= _size(best.case)):
                best = trial
            return trial.verdict == first.verdict

        if exercise.rows:
            shrink_rows(exercise.rows, first.case, fails, Budget(_ROW_RUNS, self._clock))
            return best
        if not exercise.solve:
            return best
        budget = Budget(_TEXT_RUNS, self._clock)
        # The score never depends on the search, so a program of the exercise's only ends it.
        with suppress(ExerciseFault):
            self._try_small_sizes(first.case, fails, budget)
        others = [t.case for t in attempt.trials if t.verdict == first.verdict and t is not first]
        for start in [best.case, *others][: _MOST_STARTS if exercise.refusal else 0]:

            def text_fails(input: bytes, start: Case = start) -> bool | None:
                return fails(case) if (case := self._vouched(input, start)) else None

            with suppress(ExerciseFault):
                TextShrinker(start.input, text_fails, budget).shrink()
            if _size(best.case)[0] <= _FEW_LINES:
                break
        return best

    def _try_small_sizes(self, than: Case, fails: Callable[[Case], bool], budget: Budget) -> None:
        if not (generate := self._exercise.generate):
            return
        for size in (size for size in _SIZES if size <= self._exercise.max_size):
            any_smaller = False
            for turn in range(_SEEDS if budget.remains() else 0):
                seed = generator_seed(self._seed, 100 + size * _SEEDS + turn)
                input = self._generated.get((seed, size), partial(generate, seed, size))
                if len(input) < len(than.input):
                    any_smaller = True
                    case = budget.spend(input) and self._vouched(input, than, is_valid=True)
                    if case and fails(case):
                        return
            if not any_smaller:
                return

    def _vouched(self, input: bytes, origin: Case, *, is_valid: bool = False) -> Case | None:
        """With the reference's answer, unless the validator refuses it."""
        refusal, solve = self._exercise.refusal, self._exercise.solve
        assert solve is not None

        def make() -> Case | None:
            if not is_valid and refusal and refusal(input, origin.options):
                return None
            return Case("shrunk", input, solve(input), options=origin.options)

        is_small = len(input) < _SMALL_BYTES
        return self._cases.get((input, repr(origin.options)), make) if is_small else make()


def _size(case: Case) -> tuple[int, int]:
    return len(case.input.splitlines()), len(case.input)
