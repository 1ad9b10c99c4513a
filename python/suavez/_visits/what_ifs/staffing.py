"""`staffing`: its arguments on their way to the core's search, and the plan that comes back."""

from collections.abc import Sequence
from datetime import timedelta
from math import ceil
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from suavez import _core
from suavez._columns.frames import to_dict
from suavez._core import WEEKDAYS, DeskRoster, InputError
from suavez._visits import statistics
from suavez._visits.record import Origin, Record
from suavez._visits.scenarios.replaying import Workload, replay
from suavez._visits.scenarios.rosters import roster_for
from suavez._visits.what_ifs.assumptions import Assumptions
from suavez._visits.what_ifs.hours import Opening, opening_of
from suavez.notebook._words import ENGLISH

_GROUP_SHORTFALL = 0.10
"""A plan tells of a group that is further than this below the share."""


class Plan(dict[str, Any]):
    """A dict for `replay`'s `desks`, which shows its notes as comments. A copy is a plain dict."""

    notes: list[str]
    is_stretched: bool
    """Whether it is open when the clinic is not."""

    def __repr__(self) -> str:
        return "\n# ".join([super().__repr__(), *self.notes])

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class Goal(NamedTuple):
    """The core reads the fields by name."""

    within: float | None
    share: float
    in_each_group: bool
    in_each_hour: bool
    shift_hours: int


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


def plan(assumptions: Assumptions, goal: Goal, *, by: str | None, opens: Any, closes: Any) -> Plan:
    log = assumptions.log
    workload = assumptions.workload()
    weekdays = _weekdays_to_plan(assumptions.crowd.record, by)
    usual = [opening_of(log, day, opens, closes) for day in weekdays]
    notes = []
    is_stretched = False
    try:
        desks = _find_desks(workload, usual, goal)
    except InputError as error:
        longer = [opening_of(log, day, opens, closes, is_stretched=True) for day in weekdays]
        try:
            desks = _find_desks(workload, longer, goal)
        except InputError as second_error:
            if any(opening.closures for opening in longer):
                second_error.add_note("to staff a closure too, give both `opens` and `closes`")
            raise second_error from None
        is_stretched = True
        notes.append(f"It is open when the clinic is not, or else {error}.")

    desks = _as_replay_takes_them(log, desks, is_by_weekday=by is not None)
    conditions = assumptions.under(DeskRoster(desks), workload)
    basis = conditions.basis
    if basis is not None and (log.origin is Origin.RECORDED or assumptions.model is not None):
        notes.insert(0, f"This plan is {basis._replace(demand=1).title(ENGLISH)}.")
    if not goal.in_each_group and len(workload.policy.groups) > 1:
        (run,) = replay([conditions])
        notes += _neglected_groups(run, goal)
    found = Plan(desks)
    found.notes = notes
    found.is_stretched = is_stretched
    return found


def _weekdays_to_plan(log: Record, by: str | None) -> list[int | None]:
    if by is None:
        return [None]
    if by != "weekday":
        raise ValueError(f'by must be "weekday" or None, not {by!r}; see also `each`')
    weekdays: list[int | None] = np.unique(statistics.weekdays_of_arrival(log)).tolist()
    return weekdays


def _find_desks(workload: Workload, openings: list[Opening], goal: Goal) -> dict[str, Any]:
    """Return a day's plan, or one for each weekday."""
    plans = _core.staffing(workload, openings, goal)
    by_weekday = {}
    for opening, entries in zip(openings, plans, strict=True):
        if opening.weekday is None:
            return dict(entries)
        by_weekday[WEEKDAYS[opening.weekday][:3].lower()] = dict(entries)
    return by_weekday


def _as_replay_takes_them(log: Record, desks: Any, *, is_by_weekday: bool) -> Any:
    """`replay` refuses a plan that seems meant to run on past midnight, unless it says not to."""
    try:
        roster_for(log, desks)
    except InputError:
        if is_by_weekday:
            return {weekday: {"00:00": 0} | plan for weekday, plan in desks.items()}
        return {"00:00": 0} | desks
    return desks


def _neglected_groups(run: Record, goal: Goal) -> list[str]:
    """Return a note, if the plan meets its share at the cost of some group."""
    groups = statistics.break_down(run, "group")
    shares = groups.mean(statistics.in_time(run, statistics.targets(run, goal.within)))
    neglected = [
        f"{share:.0%} of the group {name!r}"
        for name, share in zip(to_dict(groups.keys)["group"], shares, strict=True)
        if round(goal.share - share, 9) > _GROUP_SHORTFALL
    ]
    if not neglected:
        return []
    return [
        f'It calls only {" and ".join(neglected)} in time; pass each="group" to meet the share in '
        "every group."
    ]
