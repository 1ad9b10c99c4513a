"""`log[mask]`: the log of some of the rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez._tables.any_column import any_column, gaps
from suavez._tables.frames import Labels, take
from suavez._tables.libraries import is_column
from suavez._tables.reading import check_lengths, refuse_any
from suavez._visits.record import People, Record, rows_if_any


def select(log: Record, mask: Any) -> Record:
    """`mask` has True or False for each row of the input."""
    people = log.people
    is_chosen_row = _checked_mask(mask, log)
    is_chosen = is_chosen_row[people.row_index()]
    places = np.flatnonzero(is_chosen)
    new_row_of_old = np.cumsum(is_chosen_row) - 1
    chosen_people = People(
        rows=new_row_of_old[people.row_index()[places]].astype(np.uint32),
        arrived=people.arrived[places],
        years=people.years[places],
        days=people.days[places],
        flags=people.flags[places],
        flag_names=people.flag_names,
        clock_shifts=rows_if_any(people.clock_shifts, places),
    )
    # Part of a day's people is another queue, for which the fitted desks and pause do not hold.
    days = log.days_of_arrival()
    has_whole_days = not np.isin(days[~is_chosen], days[is_chosen]).any()
    return Record(
        people=chosen_people,
        policy=log.policy,
        groups=log.groups[places],
        outcomes=log.outcomes[places],
        until=log.until[places],
        services=log.services[places],
        ended=rows_if_any(log.ended, places),
        no_shows=rows_if_any(log.no_shows, places),
        own={name: take(column, places) for name, column in log.own.items()},
        setting=log.setting,
        model=log.model if has_whole_days else None,
    )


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
