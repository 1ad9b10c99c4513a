"""The warning for a day's plan that seems meant to run on past midnight, where every plan stops."""

from collections.abc import Mapping
from typing import Any

from suavez._core import InputError, time_of_day
from suavez._tables.times import DAY, MINUTE, Floats
from suavez._warning import warn

_EVENING = range(17 * 60, 23 * 60)
"""A last shift that starts in these minutes may be the night's. A later one ends an hourly plan."""
_EARLIEST_FOR_THE_DOORS = 3 * 60
"""Whoever comes more minutes than this before the first shift expects someone to be there."""


def warn_if_cut_at_midnight(name: str, plan: Any, arrivals: Floats | None = None) -> None:
    """`plan` is an argument that has been checked: a number, a day's plan or a roster by day."""
    if not isinstance(plan, Mapping) or not plan:
        return
    try:
        shifts = sorted((time_of_day(time, "time"), number) for time, number in plan.items())
    except (InputError, TypeError):
        for days_plan in plan.values():
            warn_if_cut_at_midnight(name, days_plan)
        return
    first_start, first_number = shifts[0]
    last_start, last_number = shifts[-1]
    if first_start == 0 or last_number == 0:
        return
    closes_what_was_not_open = first_number == 0
    people_come_at_night = (
        arrivals is not None
        and int(last_start) in _EVENING
        and (arrivals % DAY / MINUTE < first_start - _EARLIEST_FOR_THE_DOORS).any()
    )
    if closes_what_was_not_open or people_come_at_night:
        night = [(0.0, last_number), *shifts]
        entries = ", ".join(f'"{_written(start)}": {number}' for start, number in night)
        warn(
            f"in `{name}`, the entry for {_written(last_start)} lasts only until midnight, and "
            f"there is none from then until {_written(first_start)}; for a night shift, write "
            f'{{{entries}}}, or else add "00:00": 0'
        )


def _written(minutes: float) -> str:
    hour, minute = divmod(int(minutes), 60)
    return f"{hour:02}:{minute:02}"
