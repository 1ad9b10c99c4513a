"""The argument `desks`: where it comes from, how it is checked, and how it is kept."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np

from suavez._columns.times import HOUR, MICROSECOND, Floats
from suavez._core import DeskRoster, InputError, time_of_day
from suavez._visits.record import Record

_NOON = 12
_EVENING = 17


def roster_for(log: Record, desks: Any, extra: Any = None, *, are_own: bool = False) -> DeskRoster:
    """Read the arguments of `replay`. Desks that are the log's own are as they are meant."""
    roster = DeskRoster(desks, extra)
    refuse_if_cut_at_midnight("extra", extra)
    if isinstance(desks, Mapping) and not are_own and not _is_like_a_fitted_roster(desks):
        refuse_if_cut_at_midnight("desks", desks)
        without_extra = roster if extra is None else DeskRoster(desks)
        without_extra.check_nights(log.shown_arrivals())
    return roster


def _is_like_a_fitted_roster(desks: Mapping[Any, Any]) -> bool:
    """One from `calibrate` has "00:00" on the dates when a desk was open then, and on no others."""
    has_midnight = any(isinstance(plan, Mapping) and "00:00" in plan for plan in desks.values())
    return has_midnight and all(type(day) is date for day in desks)


def refuse_if_cut_at_midnight(name: str, plan: Any) -> None:
    """Refuse a day's plan that is written as if it ran on past midnight, where every plan stops."""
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
    starts = hours[next(iter(plan))]
    closes_after_midnight = any(plan[time] == 0 and hours[time] < starts for time in plan)
    opens = min(hour for time, hour in hours.items() if plan[time] != 0)
    is_closed_by_day = hours[first] <= _NOON and opens >= _EVENING
    if closes_after_midnight or is_closed_by_day:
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
        if float(str(desks)) == np.inf:
            raise InputError(
                "nobody queues at unlimited desks, so they explain no wait; give the desks that "
                "were open, or leave `desks` out"
            )
        return int(str(desks))
    return {key if type(key) is date else str(key): plain(value) for key, value in desks.items()}
