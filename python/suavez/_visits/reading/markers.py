"""Values that seem to stand for a blank, such as "NÃO ATENDIDO" in a column of times.

To drop their rows might drop all the people who left, and then only `missing` will do.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import time
from typing import Any

import numpy as np

from suavez._visits.reading.faults import STRAYS_ARE_ONE_IN, Fault, Mask, Scope, always, typed

FEWEST_RECURRENCES = 5


def recurring_values(values: list[Any], rows: Mask, name: str) -> Iterator[Fault]:
    """`values` are the cells of those `rows`, which the column of that name cannot hold."""
    for value, count in Counter(filter(_could_be_a_marker, values)).items():
        if count >= max(FEWEST_RECURRENCES, len(rows) // STRAYS_ARE_ONE_IN):
            has_it = rows.copy()
            has_it[rows] = [_could_be_a_marker(each) and each == value for each in values]
            yield marker(Scope.COLUMN, f"`{name}` is {typed(value)}", has_it, value)


def _could_be_a_marker(value: object) -> bool:
    """A time in a form that is not known recurs too, but has other digits than in "99:99"."""
    if isinstance(value, str):
        return value.isprintable() and (value.strip() == "-1" or set(value).isdisjoint("12345678"))
    if isinstance(value, time):
        return value == time(0)
    return isinstance(value, int | float) and not isinstance(value, bool) and -np.inf < value <= 0


def marker(scope: Scope, reason: str, rows: Mask, value: object, otherwise: str = "") -> Fault:
    """With no value, `missing` cannot name it."""
    remedy = "empty those cells" if value is None else f"pass missing=[{typed(value)}]"
    words = f"{reason}; if that stands for a blank, {remedy}{otherwise}"
    return Fault(scope, reason, rows, always(words), value if scope is Scope.COLUMN else None)
