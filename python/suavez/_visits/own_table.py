"""Reading back a log's own table, whose other columns tell what its times alone do not."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez._core import SOME_FLAG_OF, UNKNOWN_AGE, Group, folded
from suavez._policy import Policy
from suavez._tables.any_column import any_column, says
from suavez._tables.columns import column_if_any, has_column
from suavez._tables.frames import Labels
from suavez._tables.reading import FlagColumn, check_lengths
from suavez._tables.times import Floats
from suavez._visits.record import Ages


def outcome_is(frame: Any, outcome: str, size: int) -> NDArray[np.bool_]:
    """Return the rows that have that word in a column "outcome"."""
    outcomes = _found(frame, "outcome", size)
    return np.zeros(size, bool) if outcomes is None else says(outcomes, outcome)


def last_seen_waiting(frame: Any, arrived: Floats, calls: Floats) -> Floats:
    """Return when the last of the calls came that `ahead` and `overtaken` count in each wait.

    Without those columns it is the arrival. `calls` are those that were answered.
    """
    counts = [_found(frame, name, len(arrived)) for name in ("ahead", "overtaken")]
    are_counts = all(isinstance(each, np.ndarray) and each.dtype.kind in "iu" for each in counts)
    if not are_counts or len(calls) == 0:
        return arrived
    ahead, overtaken = (np.ma.filled(each, 0).astype(np.intp) for each in counts)
    calls = np.sort(calls)
    last = np.searchsorted(calls, arrived) + ahead + overtaken - 1
    # Rows may have been dropped since, so the counts may run past the calls.
    seen = np.maximum(arrived, calls[np.clip(last, 0, len(calls) - 1)])
    return np.where(ahead + overtaken > 0, seen, arrived)


def flags_behind_groups(
    frame: Any, ages: Ages | None, policy: Policy, size: int
) -> FlagColumn | None:
    """The table has no flags. Whoever is in a group that their age does not explain had one."""
    is_a_logs_table = has_column(frame, "outcome") and has_column(frame, "overtaken")
    if not is_a_logs_table or not policy.flags:
        return None
    groups = _found(frame, "group", size)
    known_names = {group.name for group in policy.groups}
    if not isinstance(groups, Labels) or not set(groups.names) <= known_names:
        return None
    years = np.full(size, UNKNOWN_AGE) if ages is None else ages[0]
    check_lengths({"arrived": groups.codes, "age": years})
    names: list[str] = []
    bits = np.zeros(size, np.uint64)
    for group in policy.groups:
        if group.flags:
            had_flag = says(groups, folded(group.name)) & ~_is_of_age_for(group, years)
            bits[had_flag] = 1 << len(names)
            names.append(SOME_FLAG_OF + group.name)
    return names, bits


def _is_of_age_for(group: Group, years: NDArray[Any]) -> NDArray[np.bool_]:
    if group.min_age is None and group.max_age is None:
        return np.zeros(len(years), bool)
    oldest = UNKNOWN_AGE - 1 if group.max_age is None else group.max_age
    return (years >= (group.min_age or 0)) & (years <= oldest)


def _found(frame: Any, name: str, size: int) -> Any:
    values = column_if_any(frame, name)
    if values is None or len(values) != size:
        return None
    return any_column(values, f"column {name!r}")
