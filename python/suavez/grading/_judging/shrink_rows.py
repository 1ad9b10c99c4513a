"""A smaller fair input, for an exercise that knows its inputs as rows."""

from collections.abc import Callable, Sequence
from typing import Any

from suavez.grading._exercises.exercise import Case, Rows
from suavez.grading._judging.budget import Budget

_MOST_ROWS_TO_SIMPLIFY = 12


def shrink_rows(form: Rows, case: Case, fails: Callable[[Case], bool], budget: Budget) -> Case:
    """Removes rows, in halves and down to one at a time, then makes the rest plainer."""
    rows: list[Any] = list(case.rows or [])
    budget.spend(case.input)

    def adopt(candidate: Sequence[Any]) -> bool:
        nonlocal case, rows
        if not budget.remains() or not form.is_fair(candidate):
            return False
        smaller = form.case_of(candidate)
        if still_fails := budget.spend(smaller.input) and fails(smaller):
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
            while any(adopt([*rows[:i], row, *rows[i + 1 :]]) for row in form.simpler(rows[i])):
                pass
    return case
