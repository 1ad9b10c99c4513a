"""The roster that a log shows: how many desks were at work in each slot of each date.

A *slot* is a quarter of an hour, counted from the start of 1970. A desk is seen in one if it calls
someone then, or is still serving at the middle of it. One that is idle, or on a break, is not seen.
It is taken to be at work if the other days have it then.
"""

from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from suavez._columns.any_column import gaps, ranks
from suavez._columns.times import DAY, HOUR, MICROSECOND, MINUTE, Floats, as_micros, under_way
from suavez._core import WEEKDAYS
from suavez._visits.calibration.closures import MINUTES_IN_A_DAY, SHARE_OF_DAYS, closed_minutes
from suavez._visits.record import SERVED, Record
from suavez._visits.scenarios.replaying import known_services
from suavez._visits.statistics import Ints

_MINUTES_IN_A_SLOT = 15
_SLOT = _MINUTES_IN_A_SLOT * MINUTE
_SLOTS_IN_A_DAY = MINUTES_IN_A_DAY // _MINUTES_IN_A_SLOT
_TIMES_OF_DAY = [f"{minute // 60:02}:{minute % 60:02}" for minute in range(MINUTES_IN_A_DAY)]
_SHORT_BREAK = HOUR / 2
"""A desk that is back so soon was at work all along. The time that it lost is in the pause."""
_LONG_BREAK = 2 * HOUR
_USUAL = 0.75
"""The usual desks of a slot are this quantile of the days, since some go unseen on each."""


class SeenDesks(NamedTuple):
    dates: list[date]
    """The dates that have an arrival or a call."""
    counts: NDArray[np.intp]
    """The desks at work, by date and then by slot."""
    is_closed: NDArray[np.bool_]
    """Whether the clinic was closed, by date and then by minute."""

    def plans(self) -> dict[date, dict[str, int]]:
        """Return a plan for each date, as `replay` takes it."""
        return dict(zip(self.dates, map(plan_by_minute, self._by_minute()), strict=True))

    def usual_plans(self) -> dict[str, dict[str, int]]:
        """Return a plan for each weekday, from its own dates if the log has any."""
        by_minute = self._replace(counts=_without_long_breaks(self.counts))._by_minute()
        weekdays = np.array([day.weekday() for day in self.dates])
        # A desk may be idle in a lull, or stay on while people wait, at any time that one ever did.
        may_be_open = by_minute.any(axis=0) & (self.is_closed.mean(axis=0) < SHARE_OF_DAYS)
        plans = {}
        for weekday, name in enumerate(WEEKDAYS):
            alike = by_minute[weekdays == weekday]
            if not alike.any():
                alike = by_minute[by_minute.any(axis=1)]
            # A desk that is idle goes unseen, so the middle day has too few.
            usual = np.sort(alike, axis=0)[len(alike) * 2 // 3]
            has_opened = np.cumsum(alike.any(axis=0)) > 0
            usual[may_be_open & has_opened & (usual == 0)] = 1
            plans[name] = plan_by_minute(usual)
        return plans

    def _by_minute(self) -> NDArray[np.intp]:
        return np.where(self.is_closed, 0, self.counts.repeat(_MINUTES_IN_A_SLOT, axis=1))


def seen_plans(log: Record) -> dict[date, dict[str, int]]:
    """Return the desks that a log shows, and keep them, since finding them takes several sorts."""
    if log.seen_plans is None:
        log.seen_plans = seen_desks(log, known_services(log, seed=0)).plans()
    return log.seen_plans


def seen_desks(log: Record, services: Floats) -> SeenDesks:
    """`services` are the log's, with no gaps."""
    served = np.flatnonzero(log.outcomes == SERVED)
    calls = log.people.shown(log.until)[served]
    # A service of no length needs a desk too.
    ends = calls + np.maximum(as_micros(services[served]), MICROSECOND)
    days_of_arrival = log.days_of_arrival()
    days_of_calls = calls.astype(np.int64) // int(DAY)
    days = np.union1d(days_of_arrival, days_of_calls)
    slots = np.add.outer(days * _SLOTS_IN_A_DAY, np.arange(_SLOTS_IN_A_DAY)).ravel()

    # At least as many desks work as services overlap, since a desk's name may be missing or shared.
    # One that was drawn, for want of its end, shows no such thing, nor one that took no time.
    sure_ends = np.where(log.services[served] > 0, ends, calls)
    at_once = [_most_at_once(calls[on], sure_ends[on], slots) for on in _by_clock(log, served)]
    by_day = np.max(at_once, axis=0).reshape(len(days), _SLOTS_IN_A_DAY)
    if "desk" in log.kept:
        is_named = ~gaps(log.kept["desk"])[served]
        desks = ranks(log.kept["desk"])[served][is_named]
        named = _named_at_work(desks, calls[is_named], ends[is_named], slots)
        by_day = np.maximum(by_day, named.reshape(by_day.shape))
    else:
        # An idle desk overlaps nothing, so a dip is taken to be a lull.
        by_day = _without_long_breaks(_with_dips_filled(by_day, _SHORT_BREAK))
    by_day = _with_unseen_desks(by_day, days, _is_calm(log, slots, by_day))

    is_closed = closed_minutes(log.shown_arrivals()[served], calls, ends, days)

    # A plan that ends with no desk would turn away those who were in fact called after midnight.
    carries_over = np.isin(days, days_of_arrival[served][days_of_calls > days_of_arrival[served]])
    by_day[carries_over, -1] = np.maximum(by_day[carries_over, -1], 1)
    is_closed[carries_over, -1] = False
    return SeenDesks(days.astype("datetime64[D]").tolist(), by_day, is_closed)


def _by_clock(log: Record, rows: NDArray[np.intp]) -> list[NDArray[np.bool_]]:
    """Return which of the rows are on each clock. The runs of a repeated hour do not overlap."""
    shifts = log.people.clock_shifts
    if shifts is None:
        return [np.ones(len(rows), bool)]
    return [shifts[rows] == shift for shift in np.unique(shifts)]


def _is_calm(log: Record, slots: Ints, seen: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Return, by day and slot, whether the waits were so short that a desk may have been idle."""
    stays = log.until - log.people.arrived
    is_long = stays > np.median(stays)
    came = log.shown_arrivals()[is_long] // _SLOT
    went = log.people.shown(log.until)[is_long] // _SLOT
    someone_came = np.isin(slots, came).reshape(seen.shape)
    someone_waited = (under_way(came, went, slots) > 0).reshape(seen.shape)
    is_calm: NDArray[np.bool_] = ~someone_came & ~(someone_waited & (seen == 0))
    return is_calm


def _with_unseen_desks(
    seen: NDArray[np.intp], days: Ints, is_calm: NDArray[np.bool_]
) -> NDArray[np.intp]:
    """Add the desks that were on a break or idle, up to the usual number.

    Their breaks are then in the pause, which an added desk and a plan have too.
    """
    usual = np.quantile(seen, _USUAL, axis=0, method="higher")
    reach = round(_LONG_BREAK / _SLOT)
    padded = np.pad(seen, [(0, 0), (reach, reach)])
    most_nearby = sliding_window_view(padded, 2 * reach + 1, axis=1).max(axis=2)
    for weekday in np.unique(days % 7):
        # A weekday has its own hours.
        is_ever_seen = seen[days % 7 == weekday].any(axis=0)
        has_opened = np.cumsum(is_ever_seen) > 0
        has_not_closed = np.cumsum(is_ever_seen[::-1])[::-1] > 0
        most_nearby[days % 7 == weekday] *= has_opened & has_not_closed
    possible = np.where(is_calm, most_nearby, _without_long_breaks(seen))
    at_work: NDArray[np.intp] = np.maximum(seen, np.minimum(possible, usual))
    return at_work


def _without_long_breaks(counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """Fill the dips in the number of desks, unless none is left."""
    return np.where(counts > 0, _with_dips_filled(counts, _LONG_BREAK), 0)


def _with_dips_filled(counts: NDArray[np.intp], longest: float) -> NDArray[np.intp]:
    """Raise each dip that lasts no longer than that to the lower of its two sides."""
    reach = round(longest / _SLOT / 2)

    def around_each_slot(by_day: NDArray[np.intp]) -> NDArray[np.intp]:
        return sliding_window_view(by_day, 2 * reach + 1, axis=1)

    # Each peak is widened and then narrowed again, which leaves only the dips changed.
    padded = np.pad(counts, [(0, 0), (2 * reach, 2 * reach)])
    widened = around_each_slot(padded).max(axis=2)
    narrowed: NDArray[np.intp] = around_each_slot(widened).min(axis=2)
    return narrowed


def _most_at_once(calls: Floats, ends: Floats, slots: Ints) -> NDArray[np.intp]:
    """Return the most services under way in each slot, at its middle or at any call in it."""
    counts = under_way(calls, ends, (slots + 0.5) * _SLOT)
    at_each_call = np.maximum(under_way(calls, ends, calls), 1)
    np.maximum.at(counts, np.searchsorted(slots, calls // _SLOT), at_each_call)
    return counts


def _named_at_work(desks: Ints, calls: Floats, ends: Floats, slots: Ints) -> NDArray[np.intp]:
    """Return how many different desks are at work in each slot."""
    # A complex number sorts by its two parts, and numpy's stable sort is quick on narrow integers.
    by_call = np.argsort(calls + 1j * ends, kind="stable")
    narrow = desks[by_call].astype(np.min_scalar_type(desks.max(initial=0)))
    by_desk_then_call = by_call[np.argsort(narrow, kind="stable")]
    desks = desks[by_desk_then_call]
    calls = calls[by_desk_then_call]
    ends = ends[by_desk_then_call]

    # Each service covers some slots, but none that the same desk's next service covers.
    first = calls // _SLOT
    after_last = np.maximum(first + 1, np.ceil(ends / _SLOT - 0.5))
    has_next = desks[:-1] == desks[1:]
    # Where visits are long, so are the gaps between them.
    mean_service = (ends - calls).sum() / max(len(calls), 1)
    is_back_soon = calls[1:] - ends[:-1] <= max(_SHORT_BREAK, 2 * mean_service)
    reaches_next = has_next & (is_back_soon | (after_last[:-1] > first[1:]))
    after_last[:-1][reaches_next] = first[1:][reaches_next]
    return under_way(first, after_last, slots)


def plan_by_minute(by_minute: NDArray[np.intp]) -> dict[str, int]:
    """Return the desks from each time at which their number changes."""
    changes = np.flatnonzero(np.diff(by_minute, prepend=0)).tolist()
    plan = {_TIMES_OF_DAY[minute]: int(by_minute[minute]) for minute in changes}
    return plan or {"00:00": 0}
