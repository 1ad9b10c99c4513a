"""Shrinking for an exercise that knows its inputs as lists of rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from suavez.grading._programs.budget import Budget
from suavez.grading._programs.shrinking import drop_pieces
from suavez.grading._programs.spec import Case, Spec

_Row = TypeVar("_Row")
_MOST_ROWS_TO_SIMPLIFY = 12


@dataclass(frozen=True, kw_only=True)
class RowShrinker(Generic[_Row]):
    render: Callable[[Sequence[_Row]], str]
    is_fair: Callable[[Sequence[_Row]], bool]
    """Whether the rows make a valid input that touches no point which the statement leaves open."""
    simpler: Callable[[_Row], Iterable[_Row]]
    """Plainer rows to try in a row's place, each closer to one that has none."""
    runs: int = 150

    def shrink(
        self,
        spec: Spec,
        failed: Sequence[Case],
        fails: Callable[[Case], bool],
        budget: Budget,
    ) -> Case:
        """Drops rows and makes the rest plainer, until neither changes anything."""
        smallest = failed[0]
        budget.spend(smallest.input)

        def still_fails(rows: list[_Row]) -> bool:
            nonlocal smallest
            assert spec.solve is not None
            if not budget.remains() or not self.is_fair(rows):
                return False
            input = self.render(rows).encode()
            if not budget.spend(input):
                return False
            case = Case("shrunk", input, spec.solve(input), rows)
            if not fails(case):
                return False
            smallest = case
            return True

        while True:
            before = smallest
            rows = drop_pieces(list(smallest.rows), still_fails, budget)
            if len(rows) <= _MOST_ROWS_TO_SIMPLIFY:
                self._simplify(rows, still_fails)
            if smallest is before:
                return smallest

    def _simplify(self, rows: list[_Row], still_fails: Callable[[list[_Row]], bool]) -> None:
        for place in range(len(rows)):
            while plainer := self._plainer_at(place, rows, still_fails):
                rows = plainer

    def _plainer_at(
        self, place: int, rows: list[_Row], still_fails: Callable[[list[_Row]], bool]
    ) -> list[_Row] | None:
        for row in self.simpler(rows[place]):
            plainer = [*rows[:place], row, *rows[place + 1 :]]
            if still_fails(plainer):
                return plainer
        return None
