"""The roster that a log shows: how many desks were at work in each half hour of each date.

A desk is at work in a half hour if it calls someone then, or is still serving at the middle of it.
A *slot* is a half hour, counted from the start of 1970.
"""

from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from suavez._tables.any_column import gaps, ranks
from suavez._tables.times import DAY, HOUR, Floats, as_micros
from suavez._visits.record import SERVED, Record
from suavez._visits.statistics import Ints

_SLOT = HOUR / 2
_SLOTS_IN_A_DAY = round(DAY / _SLOT)
_TIMES_OF_DAY = [f"{slot // 2:02}:{slot % 2 * 30:02}" for slot in range(_SLOTS_IN_A_DAY)]


class SeenDesks(NamedTuple):
    dates: list[date]
    """Those with an arrival or a call."""
    counts: NDArray[np.intp]
    """By date, and then by half hour."""

    def plans(self) -> dict[date, dict[str, int]]:
        """Return them as `replay` takes them."""
        return dict(zip(self.dates, map(_plan, self.counts.tolist()), strict=True))

    def without_breaks(self) -> "SeenDesks":
        """Fill each dip of up to two hours in the number of desks, unless none is left."""

        def around_each_slot(counts: NDArray[np.intp]) -> NDArray[np.intp]:
            return sliding_window_view(np.pad(counts, [(0, 0), (2, 2)], "edge"), 5, axis=1)

        widened = around_each_slot(self.counts).max(axis=2)
        filled = around_each_slot(widened).min(axis=2)
        return SeenDesks(self.dates, np.where(self.counts > 0, filled, 0))


def seen_desks(log: Record, services: Floats) -> SeenDesks:
    """`services` are the log's, with no gaps."""
    served = np.flatnonzero(log.outcomes == SERVED)
    calls = log.until[served]
    # A service of no length needs a desk too.
    ends = calls + np.maximum(as_micros(services[served]), 1)
    days_of_arrival = log.days_of_arrival()
    days_of_calls = calls.astype(np.int64) // int(DAY)
    days = np.union1d(days_of_arrival, days_of_calls)
    slots = np.add.outer(days * _SLOTS_IN_A_DAY, np.arange(_SLOTS_IN_A_DAY)).ravel()

    # This is a floor even where desks have names, since a name may be missing or shared.
    counts = _most_at_once(calls, ends, slots)
    if "desk" in log.own:
        is_named = ~gaps(log.own["desk"])[served]
        desks = ranks(log.own["desk"])[served][is_named]
        counts = np.maximum(counts, _named_at_work(desks, calls[is_named], ends[is_named], slots))
    else:
        # An idle desk overlaps nothing, so a dip of one half hour is taken to be a lull.
        counts[1:-1] = np.maximum(counts[1:-1], np.minimum(counts[:-2], counts[2:]))

    by_day = counts.reshape(len(days), _SLOTS_IN_A_DAY)
    # A plan that ends with no desk would turn away those who were in fact called after midnight.
    carries_over = np.isin(days, days_of_arrival[served][days_of_calls > days_of_arrival[served]])
    by_day[carries_over, -1] = np.maximum(by_day[carries_over, -1], 1)
    return SeenDesks(days.astype("datetime64[D]").tolist(), by_day)


def _under_way(starts: Floats, ends: Floats, instants: Floats | Ints) -> NDArray[np.intp]:
    have_started = np.searchsorted(np.sort(starts), instants, side="right")
    have_ended = np.searchsorted(np.sort(ends), instants, side="right")
    return have_started - have_ended


def _most_at_once(calls: Floats, ends: Floats, slots: Ints) -> NDArray[np.intp]:
    """Return the most services under way in each slot, at its middle or at any call in it."""
    counts = _under_way(calls, ends, (slots + 0.5) * _SLOT)
    np.maximum.at(counts, np.searchsorted(slots, calls // _SLOT), _under_way(calls, ends, calls))
    return counts


def _named_at_work(desks: Ints, calls: Floats, ends: Floats, slots: Ints) -> NDArray[np.intp]:
    """Return how many different desks are at work in each slot."""
    by_desk_then_call = np.lexsort((calls, desks))
    desks = desks[by_desk_then_call]
    calls = calls[by_desk_then_call]
    ends = ends[by_desk_then_call]

    # Each service covers some slots, but none that the same desk's next service covers.
    first = calls // _SLOT
    after_last = np.maximum(first + 1, np.ceil(ends / _SLOT - 0.5))
    has_next = desks[:-1] == desks[1:]
    # A desk that is back within half an hour was at work all along.
    is_back_soon = calls[1:] - ends[:-1] <= _SLOT
    reaches_next = has_next & (is_back_soon | (after_last[:-1] > first[1:]))
    after_last[:-1][reaches_next] = first[1:][reaches_next]
    return _under_way(first, after_last, slots)


def _plan(counts: list[int]) -> dict[str, int]:
    """Return the desks from each time at which their number changes."""
    plan = {}
    before = 0
    for time_of_day, count in zip(_TIMES_OF_DAY, counts, strict=True):
        if count != before:
            plan[time_of_day] = count
        before = count
    return plan or {"00:00": 0}
