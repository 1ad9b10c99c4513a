"""The argument `desks`: where it comes from, how it is checked, and how it is kept."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np

from suavez._columns.times import DAY, HOUR, MICROSECOND, Floats
from suavez._core import DeskRoster, InputError, time_of_day
from suavez._visits.record import Record

_NOON = 12
_EVENING = range(17, 23)
"""A plan that last changes in these hours has an evening shift. One for 23:00 is only hourly."""


def roster_for(log: Record, desks: Any, extra: Any = None, *, are_own: bool = False) -> DeskRoster:
    """Read the arguments of `replay`. Desks that are the log's own are as they are meant."""
    roster = DeskRoster(desks, extra)
    if not are_own:
        refuse_if_cut_at_midnight("desks", desks, log.shown_arrivals())
    refuse_if_cut_at_midnight("extra", extra)
    return roster


def refuse_if_cut_at_midnight(name: str, plan: Any, arrivals: Floats | None = None) -> None:
    """Refuse a day's plan that seems meant to run on past midnight, where every plan stops."""
    if not isinstance(plan, Mapping) or not plan:
        return
    for days_plan in plan.values():
        refuse_if_cut_at_midnight(name, days_plan)
    try:
        hours = {time: time_of_day(time, "time") / 60 for time in plan}
    except (InputError, TypeError):
        return  # the keys are days
    first, last = min(hours, key=hours.__getitem__), max(hours, key=hours.__getitem__)
    if hours[first] == 0 or plan[last] == 0:
        return
    opens = min(hour for time, hour in hours.items() if plan[time] != 0)
    is_written_out_of_order = first != next(iter(plan))
    is_closed_by_day = hours[first] <= _NOON and opens >= _EVENING.start
    seems_to_run_on = plan[first] == 0 and (is_written_out_of_order or is_closed_by_day)
    if arrivals is not None and int(hours[last]) in _EVENING:
        # Whoever comes in the small hours is too early to be waiting for the doors.
        came_at = arrivals % DAY / HOUR
        seems_to_run_on |= ((came_at >= 1) & (came_at < min(5, hours[first] - 2))).any()
    if seems_to_run_on:
        raise InputError(
            f"in `{name}`, the entry for {last} lasts only until midnight, and there is none from "
            f'then until {first}; add "00:00": {plan[last]} for a night shift, or else "00:00": 0'
        )


def daily_loads(log: Record, services: Floats, roster: DeskRoster) -> tuple[Floats, Floats]:
    """Return, for each day on which someone came, the hours of service and the desk-hours.

    Their ratio is the *load*. Only the hours in which someone came count, so that desks which stay
    open all night do not lighten it.
    """
    arrived = log.shown_arrivals()
    hours, hour_of = np.unique(arrived // HOUR, return_inverse=True)
    open_desks = roster.open_before(arrived + MICROSECOND)
    desk_hours = np.bincount(hour_of, open_desks) / np.bincount(hour_of)
    day_of_hour = np.unique(hours // 24, return_inverse=True)[1]
    work = np.bincount(day_of_hour[hour_of], services) / 60
    return work, np.bincount(day_of_hour, desk_hours).astype(np.float64)


def mean_desk_hours(roster: DeskRoster, log: Record) -> float:
    """Return the desk-hours of the mean day, among the days on which someone came."""
    hours = roster.desk_hours(np.unique(log.days_of_arrival()).tolist())
    if not hours:
        return np.nan
    # Adding up equal days must not leave a rounding error in the figure.
    return hours[0] if min(hours) == max(hours) else float(np.mean(hours))


def plain(desks: Any) -> Any:
    """Copy desks that were accepted, with nothing but dicts, ints, texts and dates."""
    if not isinstance(desks, Mapping):
        return int(str(desks))
    return {key if type(key) is date else str(key): plain(value) for key, value in desks.items()}
