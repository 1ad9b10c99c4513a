"""The argument `desks`: where it comes from, how it is checked, and how it is kept."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np

from suavez._columns.times import DAY, HOUR, Floats
from suavez._core import DeskRoster, InputError, time_of_day
from suavez._visits.record import Model, Record

_NOON = 12
_EVENING = range(17, 23)
"""A plan that last changes in these hours has an evening shift. One for 23:00 is only hourly."""


def roster_for(log: Record, desks: Any, extra: Any = None) -> DeskRoster:
    """Read the arguments of `replay`. Without `desks`, they are those that `calibrate` found."""
    roster = DeskRoster(_model(log).desks if desks is None else desks, extra)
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


def desks_on(log: Record, day: date) -> Any:
    """Return the fitted desks for a day that the log may lack."""
    model = _model(log)
    if isinstance(model.desks, Mapping) and day in model.desks:
        return model.desks[day]
    return model.usual_desks


def _model(log: Record) -> Model:
    if log.model is None:
        raise TypeError(
            "give `desks`, or call calibrate() to learn them from the log; neither a replay nor a "
            "slice that splits a day stays calibrated"
        )
    return log.model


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
