"""Shrinking for an exercise whose format only its own validator and generator know."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from suavez.grading._errors import ExerciseFault
from suavez.grading._memo import Memo
from suavez.grading._programs.budget import Budget
from suavez.grading._programs.shrinking.trimming import Trimmer
from suavez.grading._programs.spec import Case, Spec, generator_seed

_SIZES = 1, 2, 3, 4, 5, 6, 8, 10, 14, 20, 30, 50
_SEEDS_FOR_EACH_SIZE = 8
_FIRST_TURN = 100
"""The generator's earlier turns make the scored cases."""
_MOST_CASES_TO_TRIM = 4
_FEW_ENOUGH_LINES = 10
_MOST_BYTES_TO_REMEMBER = 1 << 12


class TextShrinker:
    """Serves one exercise. Small inputs recur from student to student, so it remembers them."""

    runs = 600

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._generated: Memo[bytes] = Memo()
        self._answered: Memo[Case | None] = Memo()

    def shrink(
        self,
        spec: Spec,
        failed: Sequence[Case],
        fails: Callable[[Case], bool],
        budget: Budget,
    ) -> Case:
        """Tries the generator's small sizes, and then trims inputs as the validator allows."""
        smallest = failed[0]
        if not spec.solve:
            return smallest

        def still_fails(case: Case) -> bool:
            nonlocal smallest
            if not fails(case):
                return False
            if _size(case) <= _size(smallest):
                smallest = case
            return True

        def fails_if_valid(origin: Case, input: bytes) -> bool | None:
            case = self._case(spec, input, origin)
            return still_fails(case) if case else None

        # No score depends on the search, so a fault in the exercise's programs only cuts it short.
        with suppress(ExerciseFault):
            self._try_small_sizes(spec, failed[0], still_fails, budget)
        if not spec.refusal:
            return smallest
        for start in [smallest, *failed[1:_MOST_CASES_TO_TRIM]]:
            with suppress(ExerciseFault):
                Trimmer(start.input, partial(fails_if_valid, start), budget).trim()
            if len(smallest.input.splitlines()) <= _FEW_ENOUGH_LINES:
                break
        return smallest

    def _try_small_sizes(
        self, spec: Spec, failed: Case, fails: Callable[[Case], bool], budget: Budget
    ) -> None:
        """Stops at the first failure, or at a size that gives nothing smaller than `failed`."""
        if not spec.generate:
            return
        for size in _SIZES:
            if size > spec.max_size or not budget.remains():
                return
            any_is_smaller = False
            for turn in range(_SEEDS_FOR_EACH_SIZE):
                seed = generator_seed(self._seed, _FIRST_TURN + size * _SEEDS_FOR_EACH_SIZE + turn)
                input = self._generated.get((seed, size), partial(spec.generate, seed, size))
                if len(input) >= len(failed.input):
                    continue
                any_is_smaller = True
                if budget.spend(input):
                    case = self._case(spec, input, failed, is_known_valid=True)
                    if case and fails(case):
                        return
            if not any_is_smaller:
                return

    def _case(
        self, spec: Spec, input: bytes, origin: Case, *, is_known_valid: bool = False
    ) -> Case | None:
        """The input with the reference's answer, or None if the validator refuses it."""

        def make() -> Case | None:
            assert spec.solve is not None
            if not is_known_valid and spec.refusal and spec.refusal(input, origin.options):
                return None
            return Case("shrunk", input, spec.solve(input), options=origin.options)

        if len(input) >= _MOST_BYTES_TO_REMEMBER:
            return make()
        return self._answered.get((input, repr(origin.options)), make)


def _size(case: Case) -> tuple[int, int]:
    return len(case.input.splitlines()), len(case.input)
