"""The columns that a log only carries along: the desk, and those that the user asked to keep."""

from collections.abc import Sequence
from typing import Any

from suavez._core import InputError, LogFormat
from suavez._tables.any_column import any_column, desk_column
from suavez._tables.columns import pick
from suavez._tables.frames import Table

_NAMES_IN_USE = {
    *("arrived", "called", "ended", "wait", "service", "age", "group", "outcome", "ahead"),
    *("overtaken", "desk", "day", "weekday", "hour", "count", "served", "left", "mean", "median"),
    *("p90", "max", "within", "scenario", "desk_hours", "within_low", "within_high", "gain"),
    *("gain_low", "gain_high"),
}
"""The columns of a log, of `stats` and of `compare`. A kept one may stand beside any of them."""


def read_own_columns(
    frame: Any, desks: Any, keep: str | Sequence[str] | None, log_format: LogFormat
) -> Table:
    """`desks` is a column or None, and `keep` has names of the frame's columns."""
    own: Table = {}
    if desks is not None:
        own["desk"] = desk_column(desks, log_format)
    if keep is None:
        return own
    if isinstance(keep, str):
        keep = [keep]
    for name in keep:
        values = pick(frame, name)
        if name in _NAMES_IN_USE:
            raise InputError(f"a log has its own {name!r}; rename that column to keep it")
        own[str(name)] = any_column(values, f"column {name!r}")
    return own
