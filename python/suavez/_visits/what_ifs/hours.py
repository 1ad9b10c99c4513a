"""The hours that `staffing` plans for: those in which people come, less any recurring closure.

Times are minutes since midnight, and a *tick* is five of them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._columns.times import DAY, MINUTE, Floats, under_way
from suavez._core import time_of_day
from suavez._visits import statistics
from suavez._visits.calibration.closures import (
    MINUTES_IN_A_DAY,
    SHARE_OF_DAYS,
    has_hardly_any_service,
)
from suavez._visits.record import SERVED, Origin, Record

_TICK = 5
_SHORTEST_CLOSURE = 15
_STILL = 0.1
"""In a closure there is at most this share of the usual calls."""
_FEWEST_MISSED = 12
"""A lull in which fewer people would be usual may be chance."""
_FEWEST_TURNED_AWAY = 5


class Opening(NamedTuple):
    """The core reads the fields by name."""

    weekday: int | None
    """Monday is 0, and None is every day."""
    opens: Any
    closes: Any
    closures: list[tuple[int, int]]


def opening_of(
    log: Record, weekday: int | None, opens: Any, closes: Any, *, is_stretched: bool = False
) -> Opening:
    """`opens` and `closes` are the user's. A stretched opening is for a target that needs more.

    It starts with the first arrival, and has no closure if the user gave both ends.
    """
    all_arrivals = log.shown_arrivals() % DAY / MINUTE
    # A wait that ends after midnight ends past 24:00 here.
    all_ends = all_arrivals + (log.until - log.people.arrived) / MINUTE
    # A replay's calls show only the desks that it was given.
    shows_calls = log.origin is Origin.RECORDED or log.model is not None
    counts = _who_counts(log, weekday, all_arrivals)
    arrivals, ends_of_waits = all_arrivals[counts], all_ends[counts]
    is_call = (log.outcomes[counts] == SERVED) & shows_calls
    calls = ends_of_waits[is_call]

    has_both_ends = opens is not None and closes is not None
    is_closed = np.zeros(24, bool)
    if not (is_stretched or has_both_ends):
        is_closed = _closed_hours(arrivals, calls)
    is_call &= ~is_closed[_hours(ends_of_waits)]
    calls = ends_of_waits[is_call]
    days = log.days_of_arrival()[counts]
    if closes is None:
        closes = _closing(arrivals[~is_closed[_hours(arrivals)]], calls, days[is_call])
    end = MINUTES_IN_A_DAY if closes is None else time_of_day(closes, "closing time")
    calls = calls % MINUTES_IN_A_DAY if end == MINUTES_IN_A_DAY else calls[calls < end]
    if opens is None:
        opens = _written(_start(arrivals, calls, is_stretched=is_stretched))
    start = time_of_day(opens, "opening time")

    closures = [] if has_both_ends else _empty_hours(np.append(arrivals, calls))
    closures += [(60 * first, 60 * last) for first, last in _runs(is_closed)]
    if len(calls) > 0 and not (has_both_ends and is_stretched):
        closures += _stops(arrivals, ends_of_waits, calls, len(np.unique(days)))
    inside = [(first, last) for first, last in _merged(closures) if start < first and last < end]
    return Opening(weekday, opens, closes, inside)


def _written(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def _hours(times: Floats) -> NDArray[np.intp]:
    return (times // 60).astype(np.intp) % 24


def _closed_hours(arrivals: Floats, calls: Floats) -> NDArray[np.bool_]:
    """Return those in which people come, as callers do at night, and are hardly ever served."""
    came, called = (np.bincount(_hours(each), minlength=24) for each in (arrivals, calls))
    # One stray call opens no hour.
    is_closed = has_hardly_any_service(came, np.maximum(called - 1, 0))
    # In a short log, a quiet hour may have no call by chance.
    for first, last in _runs(is_closed | (came + called == 0)):
        is_closed[first:last] &= (came - called)[first:last].sum() >= _FEWEST_TURNED_AWAY
    return is_closed


def _who_counts(log: Record, weekday: int | None, arrivals: Floats) -> NDArray[np.bool_]:
    """A weekday keeps the other days' hours, unless so many are missing that it has its own."""
    if weekday is None:
        return np.ones(len(log), bool)
    counts: NDArray[np.bool_] = statistics.weekdays_of_arrival(log) == weekday
    days = log.days_of_arrival()
    share_of_days = len(np.unique(days[counts])) / len(np.unique(days))
    hours = _hours(arrivals)
    for first, last in _runs(np.bincount(hours[counts], minlength=24) == 0):
        others = (first <= hours) & (hours < last)
        if others.sum() * share_of_days < _FEWEST_MISSED:
            counts = counts | others
    return counts


def _closing(arrivals: Floats, calls: Floats, days_of_calls: NDArray[np.int64]) -> str | None:
    """Return the hour after the last arrival and a usual day's last call. None is no closing."""
    latest = arrivals.max(initial=0)
    if len(calls) > 0:
        _, day_of = np.unique(days_of_calls, return_inverse=True)
        last_calls = np.zeros(day_of.max() + 1)
        np.maximum.at(last_calls, day_of, calls)
        latest = max(latest, np.median(last_calls))
    return _written(60 * (int(latest) // 60 + 1)) if latest < MINUTES_IN_A_DAY - 60 else None


def _start(arrivals: Floats, calls: Floats, *, is_stretched: bool) -> int:
    """Return the quarter of an hour of the earliest call, if people waited for the doors."""
    first_arrival = arrivals.min(initial=MINUTES_IN_A_DAY - 1)
    first_call = calls.min(initial=np.inf)
    if first_arrival + 1 < first_call < np.inf and not is_stretched:
        return int(first_call // 15 * 15)
    return int(min(first_arrival, first_call) // 60 * 60)


def _empty_hours(times: Floats) -> list[tuple[int, int]]:
    """Return the runs of hours in which nothing ever happens, where that is not by chance."""
    counts = np.bincount(_hours(times), minlength=24)
    usual = counts.sum() / max(np.count_nonzero(counts), 1)
    runs = _runs(counts == 0)
    return [
        (60 * first, 60 * last) for first, last in runs if (last - first) * usual >= _FEWEST_MISSED
    ]


def _stops(
    arrivals: Floats, ends_of_waits: Floats, calls: Floats, days: int
) -> list[tuple[int, int]]:
    """Return the periods in which people often wait, and are hardly ever called."""
    ticks = np.arange(0, MINUTES_IN_A_DAY, _TICK)
    waiting = under_way(arrivals, ends_of_waits, ticks + _TICK / 2)
    counts = np.bincount((calls // _TICK).astype(np.intp), minlength=len(ticks))
    usual = np.median(counts[counts > 0])
    stops = []
    for first, last in _runs(counts <= _STILL * usual):
        # One desk on a quiet night makes few calls too, but no more in the hour after.
        missed = (last - first) * min(usual, counts[last : last + 60 // _TICK].sum() * _TICK / 60)
        is_long = last - first >= _SHORTEST_CLOSURE / _TICK and missed >= _FEWEST_MISSED
        # Calls also dwindle at the end of the day, while the last people wait.
        reopens = arrivals.max() >= _TICK * last
        if is_long and reopens and waiting[last - 1] >= max(2, SHARE_OF_DAYS * days):
            stops.append((_TICK * first, _TICK * last))
    return stops


def _runs(is_in: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """Return where each run of True starts, and where it has ended."""
    edges = np.flatnonzero(np.diff(is_in, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _merged(periods: list[tuple[int, int]]) -> list[tuple[int, int]]:
    is_closed = np.zeros(MINUTES_IN_A_DAY, bool)
    for start, end in periods:
        is_closed[start:end] = True
    return _runs(is_closed)
