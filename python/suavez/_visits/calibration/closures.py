"""When a clinic was closed while people waited: before it opened, and at lunch.

These are found to the minute. Opening ten minutes early in a replay would take that much off every
wait of the morning, and the fitted pause would then have to put it back.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez._columns.times import DAY, HOUR, MICROSECOND, MINUTE, Floats

MINUTES_IN_A_DAY: int = round(DAY / MINUTE)
_STILL_BEFORE_OPENING = HOUR
_SHORTEST_STOP = 10 * MINUTE
_TIMES_THE_USUAL_DELAY = 3
"""A stop is also so many times as long as a free desk usually takes to call someone who waits."""
SHARE_OF_DAYS = 1 / 3
"""A stop is a closure if so many days have one at that time. Any other is a break, by chance."""
HARDLY = 0.2


def has_hardly_any_service(arrivals: NDArray[Any], calls: NDArray[Any]) -> NDArray[np.bool_]:
    """Given how many came and were called in each of some hours, return those that are closed.

    The calls are few beside a usual hour's too, so that a mere rush does not close an hour.
    """
    usual_calls = np.square(calls).sum() / max(calls.sum(), 1)
    is_closed: NDArray[np.bool_] = calls < HARDLY * np.minimum(arrivals, usual_calls)
    return is_closed


def closed_minutes(
    arrivals: Floats, calls: Floats, ends: Floats, days: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Given the times of those who were served, return by day and minute whether it was closed."""
    by_call = np.argsort(calls, kind="stable")
    arrivals, calls, ends = arrivals[by_call], calls[by_call], ends[by_call]
    # Before each call, someone has waited and a desk has been free since this instant.
    someone_waits = np.minimum.accumulate(arrivals[::-1])[::-1]
    sorted_ends = np.append(np.sort(ends), np.inf)
    first_end_after_a_call = sorted_ends[np.searchsorted(sorted_ends, calls[:-1])]
    starts = np.maximum(someone_waits, np.append(-np.inf, first_end_after_a_call))

    delays = calls - starts
    usual_delay = np.median(delays[delays >= 0])
    is_stop = delays >= max(_SHORTEST_STOP, _TIMES_THE_USUAL_DELAY * usual_delay)
    days_stopped = _covered(starts[is_stop], calls[is_stop], days).sum(axis=0)
    is_usually_stopped = days_stopped >= max(2, SHARE_OF_DAYS * len(days))
    middles = (starts[is_stop] + calls[is_stop]) / 2
    is_closure = np.zeros(len(calls), bool)
    is_closure[is_stop] = is_usually_stopped[(middles % DAY // MINUTE).astype(np.intp)]
    # A closure may start while every desk is busy, and takes in the minute in which the wait began.
    # It starts just after the call before it, so that the minute of that call stays open.
    just_after_the_call_before = np.append(-np.inf, calls[:-1] + MICROSECOND)
    starts = np.maximum(someone_waits - MINUTE, just_after_the_call_before)

    # Whoever waits for the first call after a long stillness waits for the doors to open.
    latest_end = np.append(-np.inf, np.maximum.accumulate(ends[:-1]))
    is_opening = (calls - latest_end >= _STILL_BEFORE_OPENING) & (delays >= MINUTE)
    starts[is_opening] = calls[is_opening] - _STILL_BEFORE_OPENING
    is_closure |= is_opening
    return _covered(starts[is_closure], calls[is_closure], days)


def _covered(starts: Floats, ends: Floats, days: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Return, by day and minute, whether the whole minute is in one of the periods."""
    minutes = np.add.outer(days * MINUTES_IN_A_DAY, np.arange(MINUTES_IN_A_DAY))
    first = np.searchsorted(minutes.ravel(), np.ceil(starts / MINUTE))
    after_last = np.maximum(first, np.searchsorted(minutes.ravel(), ends // MINUTE))
    size = minutes.size + 1
    changes = np.bincount(first, minlength=size) - np.bincount(after_last, minlength=size)
    return (np.cumsum(changes)[:-1] > 0).reshape(minutes.shape)
