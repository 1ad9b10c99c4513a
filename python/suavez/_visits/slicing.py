"""`log[mask]`: the log of some of the rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez._columns.any_column import any_column, gaps, ranks
from suavez._columns.frames import Labels
from suavez._columns.libraries import is_column
from suavez._columns.times import MINUTE
from suavez._core import check_lengths, refuse_any
from suavez._visits.record import SERVED, Record
from suavez._visits.skipped import NONE_SKIPPED

_MOST_TURNS = 0.2
"""For each visit that is chosen. Fewer are those of some odd rows that were left out."""
_MOST_OVERLAPS = 0.1


def select(log: Record, mask: Any) -> Record:
    """`mask` has True or False for each row of the log, or of the frame that it was read from."""
    is_chosen_in_frame, skipped = _checked_mask(mask, log)
    is_chosen_row = np.delete(is_chosen_in_frame, skipped)
    is_chosen = is_chosen_row[log.people.row_index()]
    part = log.only(np.flatnonzero(is_chosen))
    part.skipped = log.skipped.within(is_chosen_in_frame) if len(skipped) > 0 else NONE_SKIPPED
    # Part of a day's people is another queue, for which the fitted desks and pause do not hold.
    days = log.days_of_arrival()
    if np.isin(days[~is_chosen], days[is_chosen]).any():
        part.model = None
        part.shares_desks |= _shares_desks(log, is_chosen)
    return part


def _shares_desks(log: Record, is_chosen: NDArray[np.bool_]) -> bool:
    """Whether desks turn from the chosen to the others. Two units' desks may only share names."""
    if "desk" not in log.kept:
        return False
    served = np.flatnonzero((log.outcomes == SERVED) & ~gaps(log.kept["desk"]))
    desks = ranks(log.kept["desk"])[served]
    # numpy sorts narrow integers several times as fast.
    order = np.lexsort((log.until[served], desks.astype(np.min_scalar_type(desks.max(initial=0)))))
    desks, served = desks[order], served[order]
    days = log.days_of_arrival()[served]
    turns = (np.diff(desks) == 0) & (np.diff(days) == 0) & np.diff(is_chosen[served])
    minutes_to_the_next = np.diff(log.until[served]) / MINUTE
    overlaps = turns & (log.services[served[:-1]] > minutes_to_the_next + 1)
    is_often = turns.sum() > _MOST_TURNS * is_chosen[served].sum()
    return bool(is_often and overlaps.sum() < _MOST_OVERLAPS * turns.sum())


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
