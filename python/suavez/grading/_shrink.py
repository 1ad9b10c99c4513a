"""The smallest fair input on which a program still fails in the same way."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from suavez.grading._cases import Case, case_of
from suavez.grading._exercises.base import Exercise

_MOST_ROWS_TO_SIMPLIFY = 12


@dataclass
class Budget:
    """Runs and bytes make the result repeatable; the seconds only guard against slow programs."""

    runs: int = 150
    input_bytes: int = 16 << 20
    deadline: float = field(default_factory=lambda: time.monotonic() + 20)

    def remains(self) -> bool:
        return self.runs > 0 and self.input_bytes > 0 and time.monotonic() < self.deadline


def shrink(
    exercise: Exercise[Any], case: Case, fails: Callable[[Case], bool], budget: Budget
) -> Case:
    """Removes rows, in halves and down to one at a time, then makes the rest plainer."""
    rows: list[Any] = list(case.rows or [])
    tried = {hash(case.input)}

    def adopt(candidate: Sequence[Any]) -> bool:
        nonlocal case, rows
        if not budget.remains() or not exercise.is_fair(candidate):
            return False
        smaller = case_of(exercise, candidate)
        if hash(smaller.input) in tried:
            return False
        tried.add(hash(smaller.input))
        budget.runs -= 1
        budget.input_bytes -= len(smaller.input)
        if still_fails := fails(smaller):
            case, rows = smaller, list(candidate)
        return still_fails

    before = None
    while rows != before:
        before, size = rows, len(rows)
        while size > 1:
            size, end = (min(size, len(rows)) + 1) // 2, len(rows)
            while end > 0 and budget.remains():
                adopt(rows[: max(end - size, 0)] + rows[end:])
                end -= size
        for i in range(len(rows) if len(rows) <= _MOST_ROWS_TO_SIMPLIFY else 0):
            while any(adopt([*rows[:i], row, *rows[i + 1 :]]) for row in exercise.simpler(rows[i])):
                pass
    return case
