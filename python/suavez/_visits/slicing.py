"""`log[mask]`: the log of some of the rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez._columns.any_column import any_column, gaps
from suavez._columns.frames import Labels
from suavez._columns.libraries import is_column
from suavez._core import check_lengths, refuse_any
from suavez._visits.record import Record


def select(log: Record, mask: Any) -> Record:
    """`mask` has True or False for each row of the input."""
    is_chosen_row = _checked_mask(mask, log)
    is_chosen = is_chosen_row[log.people.row_index()]
    part = log.take(np.flatnonzero(is_chosen))
    new_row_of_old = np.cumsum(is_chosen_row) - 1
    new_rows = new_row_of_old[part.people.row_index()].astype(np.uint32)
    part.people = part.people._replace(rows=new_rows)
    # Part of a day's people is another queue, for which the fitted desks and pause do not hold.
    days = log.days_of_arrival()
    if np.isin(days[~is_chosen], days[is_chosen]).any():
        part.model = None
    return part


def _checked_mask(mask: Any, log: Record) -> NDArray[np.bool_]:
    wrong_type = TypeError(
        'a log takes True or False for each row, as in log[df["unidade"] == "Centro"]; '
        "its own columns are in log.to_pandas()"
    )
    if not is_column(mask):
        raise wrong_type
    column = any_column(mask, "the mask")
    is_missing = gaps(column)
    check_lengths({"the log": log, "the mask": is_missing})
    refuse_any(is_missing, "the mask is missing; fill its gaps with True or False")
    if len(log) == 0:
        return np.zeros(0, bool)
    if isinstance(column, Labels) or column.dtype != bool:
        raise wrong_type
    return np.asarray(column)
