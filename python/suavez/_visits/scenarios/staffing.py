"""`staffing`: its arguments on their way to the core's search, and the doubts about its plan."""

from collections.abc import Sequence
from datetime import timedelta
from math import ceil
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from suavez import _core
from suavez._columns.frames import to_dict
from suavez._columns.times import DAY, HOUR, MINUTE
from suavez._core import WEEKDAYS, DeskRoster, InputError
from suavez._visits import statistics
from suavez._visits.record import SERVED, Record
from suavez._visits.scenarios.replaying import Conditions, Workload, replay
from suavez._warning import warn

_GROUP_SHORTFALL = 0.10
"""A group that is further than this below the share gets a warning."""


class Goal(NamedTuple):
    """The core reads the fields by name."""

    within: float | None
    share: float
    in_each_group: bool
    in_each_hour: bool
    shift_hours: int


class Opening(NamedTuple):
    """The core reads the fields by name."""

    weekday: int | None
    """Monday is 0, and None is every day."""
    opens: Any
    closes: Any


def read_goal(within: float | None, share: float, each: Any, shift: Any) -> Goal:
    if each is None:
        each = []
    elif isinstance(each, str):
        each = [each]
    is_list_of_parts = isinstance(each, Sequence | set) and set(each) <= {"group", "hour"}
    if not is_list_of_parts:
        raise ValueError(f'each must be "group", "hour" or a list of the two, not {each!r}')
    return Goal(
        within=within,
        share=share,
        in_each_group="group" in each,
        in_each_hour="hour" in each,
        shift_hours=_shift_hours(shift),
    )


def _shift_hours(shift: Any) -> int:
    if shift is None:
        return 1
    if isinstance(shift, timedelta):
        shift = shift / timedelta(hours=1)
    if isinstance(shift, bool) or not isinstance(shift, Real):
        raise TypeError(f"shift must be a number of hours, not {type(shift).__name__}")
    if not 0 < float(shift) <= 24:
        raise InputError(f"shift must be above 0 and at most 24 hours, not {shift}")
    return ceil(float(shift))


def plan(
    log: Record, workload: Workload, goal: Goal, *, by: str | None, opens: Any, closes: Any
) -> dict[str, Any]:
    """Return the desks, with a warning if they open earlier than the clinic does."""
    weekdays = _weekdays_to_plan(log, by)
    has_usual_hours = log.model is not None and (log.outcomes == SERVED).any()
    if not has_usual_hours or opens is not None or closes is not None:
        opens = "00:00" if opens is None else opens
        return _find_desks(workload, [Opening(day, opens, closes) for day in weekdays], goal)

    usual_hours = [_usual_opening(log, day, from_first_arrival=False) for day in weekdays]
    try:
        return _find_desks(workload, usual_hours, goal)
    except InputError as error:
        longer_hours = [_usual_opening(log, day, from_first_arrival=True) for day in weekdays]
        doubt = f"this plan opens earlier than the clinic does, or else {error}"
    desks = _find_desks(workload, longer_hours, goal)
    warn(doubt)
    return desks


def _weekdays_to_plan(log: Record, by: str | None) -> list[int | None]:
    if by is None:
        return [None]
    if by != "weekday":
        raise ValueError(f'by must be "weekday" or None, not {by!r}; see also `each`')
    weekdays: list[int | None] = np.unique(statistics.weekdays_of_arrival(log)).tolist()
    return weekdays


def _usual_opening(log: Record, weekday: int | None, *, from_first_arrival: bool) -> Opening:
    """From the earliest call, or arrival, to the end of the hour of the latest of either."""
    arrived = log.shown_arrivals()
    was_called = log.outcomes == SERVED
    until = log.people.shown(log.until)
    if weekday is not None:
        is_on_it = statistics.weekdays_of_arrival(log) == weekday
        arrived, was_called, until = arrived[is_on_it], was_called[is_on_it], until[is_on_it]
    arrivals = arrived % DAY
    # A call after midnight is past 24:00 here.
    calls = (until - arrived + arrivals)[was_called]

    earliest = calls.min(initial=DAY)
    if from_first_arrival or earliest >= DAY:
        earliest = arrivals.min()
    hour, quarter = divmod(int(earliest // (HOUR / 4)), 4)
    if earliest <= arrivals.min() + MINUTE:
        # Nobody waited for the doors, so they may have been open since the start of the hour.
        quarter = 0
    closes = int(calls.max(initial=arrivals.max()) // HOUR) + 1
    opens = f"{hour:02}:{15 * quarter:02}"
    return Opening(weekday, opens, f"{closes:02}:00" if closes < 24 else None)


def _find_desks(workload: Workload, openings: list[Opening], goal: Goal) -> dict[str, Any]:
    """Return a day's plan, or one for each weekday."""
    plans = _core.staffing(workload, openings, goal)
    by_weekday = {}
    for opening, entries in zip(openings, plans, strict=True):
        if opening.weekday is None:
            return dict(entries)
        by_weekday[WEEKDAYS[opening.weekday][:3].lower()] = dict(entries)
    return by_weekday


def warn_of_neglected_groups(log: Record, workload: Workload, desks: Any, goal: Goal) -> None:
    """Warn if the plan meets its share at the cost of some group."""
    if goal.in_each_group or len(workload.policy.groups) == 1:
        return
    (run,) = replay(log, [Conditions(workload, DeskRoster(desks))])
    groups = statistics.break_down(run, "group")
    shares = groups.mean(statistics.in_time(run, statistics.targets(run, goal.within)))
    neglected = [
        f"{share:.0%} of the group {name!r}"
        for name, share in zip(to_dict(groups.keys)["group"], shares, strict=True)
        if round(goal.share - share, 9) > _GROUP_SHORTFALL
    ]
    if neglected:
        warn(
            f"this plan calls {goal.share:.0%} of everyone in time, but only "
            f'{" and ".join(neglected)}; pass each="group" to meet the share in every group'
        )
