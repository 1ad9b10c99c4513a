"""`staffing`: its arguments on their way to the core's search, and the doubts about its plan."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from math import ceil
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from suavez import _core
from suavez._core import WEEKDAYS, InputError, Roster
from suavez._tables.frames import to_dict
from suavez._tables.times import DAY, HOUR
from suavez._visits import statistics
from suavez._visits.demand import Demand
from suavez._visits.record import SERVED, Record
from suavez._visits.scenarios import Job, replay
from suavez._visits.seen_desks import seen_desks

_GROUP_SHORTFALL = 0.10
"""A group that is further than this below the share gets a warning."""
_MOST_HOPEFULNESS = 0.05
"""A replay of what happened may have this much more in time than the log, with no warning."""
_FEWEST_CONTRADICTING = 10
"""With fewer people than this between the two, the difference may be chance."""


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
    """From 0 for Monday. None is every day."""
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


def read_openings(log: Record, by: str | None, opens: Any, closes: Any) -> list[Opening]:
    """Return one opening for every day, or one for each weekday on which someone came."""
    if by not in (None, "weekday"):
        raise ValueError(f'by must be "weekday" or None, not {by!r}; see also `each`')
    weekdays: list[int | None] = [None]
    if by == "weekday":
        weekdays = np.unique(statistics.weekdays_of_arrival(log)).tolist()
    has_own_hours = log.model is not None and len(log) > 0
    if has_own_hours and opens is None and closes is None:
        return [_own_opening(log, weekday) for weekday in weekdays]
    return [Opening(weekday, "00:00" if opens is None else opens, closes) for weekday in weekdays]


def _own_opening(log: Record, weekday: int | None) -> Opening:
    """The whole hours from the earliest arrival to the latest arrival or call."""
    arrived = log.people.arrived
    last_seen = np.where(log.outcomes == SERVED, log.until, arrived)
    if weekday is not None:
        is_on_it = statistics.weekdays_of_arrival(log) == weekday
        arrived = arrived[is_on_it]
        last_seen = last_seen[is_on_it]
    midnights = arrived - arrived % DAY
    opens = int((arrived - midnights).min() // HOUR)
    closes = int((last_seen - midnights).max() // HOUR) + 1
    return Opening(weekday, f"{opens:02}:00", f"{closes:02}:00" if closes < 24 else None)


def find_desks(demand: Demand, openings: list[Opening], goal: Goal) -> dict[str, Any]:
    """Return a day's plan, or one for each weekday."""
    plans = _core.staffing(demand, openings, goal)
    by_weekday = {}
    for opening, plan in zip(openings, plans, strict=True):
        if opening.weekday is None:
            return dict(plan)
        by_weekday[WEEKDAYS[opening.weekday][:3].lower()] = dict(plan)
    return by_weekday


def neglected_groups(log: Record, demand: Demand, desks: Any, goal: Goal) -> str | None:
    """Return a warning if the plan meets its share at the cost of some group."""
    if goal.in_each_group or len(demand.policy.groups) == 1:
        return None
    (run,) = replay(log, [Job(demand, Roster(desks))])
    groups = statistics.break_down(run, "group")
    shares = groups.mean(statistics.in_time(run, statistics.targets(run, goal.within)))
    neglected = [
        f"{share:.0%} of the group {name!r}"
        for name, share in zip(to_dict(groups.keys)["group"], shares, strict=True)
        if round(goal.share - share, 9) > _GROUP_SHORTFALL
    ]
    if not neglected:
        return None
    return (
        f"this plan calls {goal.share:.0%} of everyone in time, but only "
        f'{" and ".join(neglected)}; pass each="group" to meet the share in every group'
    )


def contradiction(log: Record, demand: Demand, goal: Goal) -> str | None:
    """Return a warning if what the plan assumes would have served the log better than it was."""
    is_served = log.outcomes == SERVED
    has_services = not np.isnan(log.services[is_served]).all()
    if log.model is not None or not log.is_recorded() or not has_services:
        return None
    # The policy and the services are the log's own, since changing those is the user's question.
    services = np.where(np.isnan(log.services), demand.services, log.services)
    as_it_was = demand._replace(policy=log.policy, services=services)
    (run,) = replay(log, [Job(as_it_was, Roster(seen_desks(log, services).plans()))])
    groups = _core.classify(log.people, demand.policy)
    targets = statistics.targets(replace(log, policy=demand.policy, groups=groups), goal.within)
    recorded = statistics.in_time(log, targets).mean()
    replayed = statistics.in_time(run, targets).mean()
    if replayed - recorded <= max(_MOST_HOPEFULNESS, _FEWEST_CONTRADICTING / len(log)):
        return None
    return (
        f"this plan is too hopeful: with the desks that the log shows, a replay calls "
        f"{replayed:.0%} in time where the log has {recorded:.0%}; use calibrate().staffing(), "
        "which allows for the time that desks lose between visits"
    )
