"""`log[mask]`: the log of some of the rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez._columns.any_column import any_column, gaps
from suavez._columns.frames import Labels
from suavez._columns.libraries import is_column
from suavez._core import check_lengths, refuse_any
from suavez._visits.record import Record
from suavez._visits.skipped import NONE_SKIPPED


def select(log: Record, mask: Any) -> Record:
    """`mask` has True or False for each row of the log, or of the frame that it was read from."""
    is_chosen_in_frame, skipped = _checked_mask(mask, log)
    is_chosen_row = np.delete(is_chosen_in_frame, skipped)
    is_chosen = is_chosen_row[log.people.row_index()]
    part = log.take(np.flatnonzero(is_chosen))
    new_row_of_old = np.cumsum(is_chosen_row) - 1
    new_rows = new_row_of_old[part.people.row_index()].astype(np.uint32)
    part.people = part.people._replace(rows=new_rows)
    part.skipped = log.skipped.within(is_chosen_in_frame) if len(skipped) > 0 else NONE_SKIPPED
    # Part of a day's people is another queue, for which the fitted desks and pause do not hold.
    days = log.days_of_arrival()
    if np.isin(days[~is_chosen], days[is_chosen]).any():
        part.model = None
    return part


def _checked_mask(mask: Any, log: Record) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """Return it as an array, and those of its rows that the log lacks."""
    wrong_type = TypeError(
        'a log takes True or False for each row, as in log[df["unidade"] == "Centro"]; '
        "its own columns are in log.to_pandas()"
    )
    if not is_column(mask):
        raise wrong_type
    column = any_column(mask, "the mask")
    is_missing = gaps(column).copy()
    skipped = log.skipped.rows_among(len(is_missing), len(log))
    check_lengths({"the log": log, "the mask": np.delete(is_missing, skipped)})
    is_missing[skipped] = False
    refuse_any(is_missing, "the mask is missing; fill its gaps with True or False")
    if len(log) == 0:
        return np.zeros(len(skipped), bool), skipped
    if isinstance(column, Labels) or column.dtype != bool:
        raise wrong_type
    return np.ma.filled(column, False), skipped
