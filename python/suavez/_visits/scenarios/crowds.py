"""Other people than a log had: more or fewer for `demand`, or those of other weeks."""

from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._columns.times import DAY, HOUR, SECOND, Floats
from suavez._core import InputError
from suavez._visits.record import Record, generator
from suavez._visits.skipped import NONE_SKIPPED
from suavez._visits.statistics import weekdays_of_arrival

Places = NDArray[np.intp]

_MOST_DEMAND = 100
_REDRAWS = 4
_ENOUGH_WEEKS = 52
_ENOUGH_PEOPLE = 200_000
_STREAM = 9
"""Keeps these draws apart from the others that follow from the same seed."""


class Crowd(NamedTuple):
    """Who comes in a scenario."""

    record: Record
    """Its outcomes mean nothing."""
    copies: Places | slice
    """For each person, the place in the log of the one whom they are, or are like."""
    draws: Places | slice
    """Which of the random draws each person gets. The log's own people always get the same."""
    draw_count: int


def crowd_of(log: Record, demand: Any = 1, seed: int = 0) -> Crowd:
    demand = _checked_demand(demand)
    size = len(log)
    change = round((demand - 1) * size)
    if change == 0:
        return Crowd(log, slice(None), slice(None), size)
    # These are no longer the rows of the user's frame.
    log = replace(log, skipped=NONE_SKIPPED)
    random = generator(seed).spawn(_STREAM)[-1]
    if change < 0:
        places = np.sort(random.permutation(size)[:change])
        return Crowd(log.only(places), places, places, size)

    copies, arrived = _newcomers(log, change, random)
    shifts = log.people.clock_shifts
    if shifts is not None:
        # A newcomer is on the clock of the last of the log's own people before them.
        before = np.searchsorted(np.maximum.accumulate(log.shown_arrivals()), arrived, side="right")
        arrived -= shifts[np.maximum(before - 1, 0)]
    arrived = np.append(log.people.arrived, arrived)
    order = np.argsort(arrived, kind="stable")
    copies = np.append(np.arange(size), copies)[order]
    rows = np.append(log.people.rows, np.arange(size, size + change)).astype(np.uint32)
    if shifts is not None:
        # One whose time the clocks skipped has moved past the change, and takes the new clock.
        shifts = shifts[np.maximum.accumulate(np.where(order < size, order, 0))]
    record = log.take(copies)
    record.people = record.people._replace(
        rows=rows[order],
        arrived=arrived[order],
        clock_shifts=shifts,
    )
    return Crowd(record, copies, order, size + change)


def other_weeks(log: Record, seed: int) -> Crowd:
    """Return many weeks like the log's, if it has few, so that a plan does not follow their chance.

    Each new day is as busy as one of the log's, and draws its people from all of that weekday.
    """
    days, sizes = np.unique(log.days_of_arrival(), return_counts=True)
    weeks = int(days[-1] - days[0]) // 7 + 1
    rounds = min(_ENOUGH_WEEKS // weeks, _ENOUGH_PEOPLE // len(log))
    if rounds < 2:
        return crowd_of(log)
    random = generator(seed).spawn(_STREAM)[-1]
    new_days = (
        np.add.outer(7 * weeks * np.arange(rounds), days).ravel().repeat(np.tile(sizes, rounds))
    )
    weekdays = log.days_of_arrival() % 7
    by_weekday = np.argsort(weekdays, kind="stable")
    firsts = np.searchsorted(weekdays[by_weekday], np.arange(8))
    copies = by_weekday[random.integers(firsts[new_days % 7], firsts[new_days % 7 + 1])]
    arrived = new_days * DAY + log.shown_arrivals()[copies] % DAY
    order = np.argsort(arrived, kind="stable")
    record = replace(log, skipped=NONE_SKIPPED).take(copies[order])
    rows = np.arange(len(order), dtype=np.uint32)
    record.people = record.people._replace(rows=rows, arrived=arrived[order], clock_shifts=None)
    return Crowd(record, copies[order], slice(None), len(order))


def _checked_demand(demand: Any) -> float:
    if isinstance(demand, bool) or not isinstance(demand, Real):
        raise TypeError(f"demand must be a number such as 1.15, not {type(demand).__name__}")
    if not 0 < float(demand) <= _MOST_DEMAND:
        raise InputError(
            f"demand must be above 0 and at most {_MOST_DEMAND}, as in 1.15 for 15% more people"
        )
    return float(demand)


def _newcomers(log: Record, count: int, random: np.random.Generator) -> tuple[Places, Floats]:
    """Return whom each newcomer is like, and when they come by the wall clock.

    Each comes on the day of a *host*, drawn from the log, so a busy day gets more. They are like
    someone who came on that weekday, at an hour when that day was open. That is on another date if
    there is one, since copying a day's own people would double its chance crowds.
    """
    hosts = random.integers(len(log), size=count)
    days = log.days_of_arrival()
    times_of_day = log.shown_arrivals() % DAY
    hours = (times_of_day // HOUR).astype(np.int64)
    weekdays = weekdays_of_arrival(log)
    in_week = weekdays * DAY + times_of_day
    by_time = np.argsort(in_week, kind="stable")
    week = in_week[by_time]
    first_of_hour = np.searchsorted(week, np.arange(7 * 24 + 1) * HOUR)

    day_of = np.unique(days, return_inverse=True)[1]
    first_hour = np.full(day_of.max() + 1, 24)
    last_hour = np.zeros(day_of.max() + 1, np.int64)
    np.minimum.at(first_hour, day_of, hours)
    np.maximum.at(last_hour, day_of, hours)
    midnights = 24 * weekdays[hosts]  # as hours of the week
    first = first_of_hour[midnights + first_hour[day_of[hosts]]]
    after_last = first_of_hour[midnights + last_hour[day_of[hosts]] + 1]
    copies = by_time[random.integers(first, after_last)]
    for _ in range(_REDRAWS):
        again = days[copies] == days[hosts]
        copies[again] = by_time[random.integers(first[again], after_last[again])]

    # Within the hour they come at any time at which others do, so not before a half past opening.
    earliest = week[first_of_hour[midnights + hours[copies]]]
    latest = week[first_of_hour[midnights + hours[copies] + 1] - 1]
    seconds = np.floor(random.random(count) * (latest - earliest) / SECOND)
    return copies, days[hosts] * DAY + (earliest - midnights * HOUR) + seconds * SECOND
