"""Finds the hours in which a service is at its worst."""

from itertools import product
from typing import Any

import numpy as np

from suavez._columns.times import Floats
from suavez._visits.report.week import FEWEST_LATE, Period, Week
from suavez._visits.statistics import WEEKDAY_OF_DAY_0

_MOST_PERIODS = 3
_MOST_HOURS = 8
_WEIGHT_OF_SIZE = 0.4
"""A period's *shortfall* is its share of late people less the usual one. It scores that times its
people to this power. With 0 the worst would be a few unlucky people, and with 1 half the week."""
_LEAST_SHORTFALL = 0.05
_LEAST_SCORE = 0.5
"""Of that of the first period, for another to be worth telling."""
_NEARLY_AS_BAD = 0.4
"""Of a period's shortfall, for another weekday or hour to be taken into it."""
_FEWEST_DAYS_TO_BLAME_ONE = 3
_MOSTLY = 0.6
_STANDARD_ERRORS = 3


def worst_periods(week: Week) -> list[Period]:
    """Return those that recur, the worst first, and then at most one of a single day."""
    usual = 1 - week.conditions(week.is_open).in_time
    people, late = week.by_slot(week.people), week.by_slot(week.late)
    excess = late - usual * people
    periods = _possible_periods(week, people, excess)
    if not periods:
        return []
    slots = np.array([period.slots() for period in periods])
    shortfalls = slots @ excess / (slots @ people)
    scores = shortfalls * (slots @ people) ** _WEIGHT_OF_SIZE
    scores[(shortfalls < _LEAST_SHORTFALL) | (slots @ late < FEWEST_LATE)] = 0
    least = _LEAST_SCORE * scores.max()
    is_taken = week.closed_slots.copy()
    found = []
    while scores.max() > least:
        period = periods[scores.argmax()]
        found.append(_across_dates(week, period, usual))
        if found[-1].day is None:
            period = found[-1] = _with_like_weekdays(found[-1], people * ~is_taken, excess)
        is_taken |= period.slots() | found[-1].slots()
        scores[slots[:, is_taken].any(axis=1)] = 0
    of_one_day = [period for period in found if period.day is not None][:1]
    recurring = [period for period in found if period.day is None]
    return recurring[: _MOST_PERIODS - len(of_one_day)] + of_one_day


def _possible_periods(week: Week, people: Floats, excess: Floats) -> list[Period]:
    """Someone came on each weekday of one, and in its first hour and its last. All are open."""
    people, excess, closed = map(_with_the_next_day, (people, excess, week.closed_slots))
    periods = []
    for start, length in product(range(24), range(1, _MOST_HOURS + 1)):
        hours = slice(start, start + length)
        came = people[:, hours].sum(axis=1)
        weekdays = np.flatnonzero((came > 0) & ~closed[:, hours].any(axis=1))
        worst_first = weekdays[np.argsort(-excess[weekdays, hours].sum(axis=1) / came[weekdays])]
        for count in range(1, len(weekdays) + 1):
            chosen = sorted(worst_first[:count].tolist())
            if people[chosen, start].any() and people[chosen, hours.stop - 1].any():
                periods.append(Period(chosen, start, hours.stop))
    return periods


def _with_the_next_day(by_slot: Any) -> Any:
    """Return a row for each weekday, with its own hours and then the next one's."""
    return np.hstack([by_slot.reshape(7, 24), np.roll(by_slot, -24).reshape(7, 24)])


def _with_like_weekdays(period: Period, free_people: Floats, excess: Floats) -> Period:
    """A daily trouble is worse on some weekdays by chance, and must not be pinned on those."""
    shortfall = excess[period.slots()].sum() / free_people[period.slots()].sum()

    def is_alike(weekday: int) -> bool:
        slots = period._replace(weekdays=[weekday]).slots()
        is_free = free_people[slots].any() and not excess[slots][free_people[slots] == 0].any()
        least = _NEARLY_AS_BAD * shortfall * free_people[slots].sum()
        return bool(is_free and excess[slots].sum() >= least)

    return period._replace(weekdays=sorted({*period.weekdays, *filter(is_alike, range(7))}))


def _across_dates(week: Week, period: Period, usual: float) -> Period:
    """Narrow it to a date if it is bad mostly for that one's sake, or note if it may be chance."""
    is_in = period.has(week.hours) & (week.people > 0)
    days, day_of = np.unique((week.hours[is_in] - period.start) // 24, return_inverse=True)
    if len(days) < _FEWEST_DAYS_TO_BLAME_ONE:
        return period
    excess = np.bincount(day_of, (week.late - usual * week.people)[is_in])
    if excess.max() >= _MOSTLY * excess.sum():
        day = int(days[excess.argmax()])
        return _bad_spell(week, Period([(day + WEEKDAY_OF_DAY_0) % 7], *period[1:3], day), usual)
    error = excess.std(ddof=1) / np.sqrt(len(days))
    is_sure = excess.min() > 0 or excess.mean() >= _STANDARD_ERRORS * error
    return period._replace(may_be_chance=not is_sure)


def _bad_spell(week: Week, period: Period, usual: float) -> Period:
    """On its one day, the trouble may have begun before the period and lasted after it."""

    def shortfall(start: int, end: int) -> float:
        return 1 - week.conditions(period.between(start, end)).in_time - usual

    _, start, end, *_ = period
    least = _NEARLY_AS_BAD * shortfall(start, end)
    while start > 0 and shortfall(start - 1, start) >= least:
        start -= 1
    while end < 24 and shortfall(end, end + 1) >= least:
        end += 1
    return period.between(start, end)
