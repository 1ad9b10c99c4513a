"""Doubts about services that the rest of the log belies: its ends, or what each desk did next."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from suavez._columns.any_column import gaps, ranks
from suavez._columns.times import DAY, HOUR, MINUTE, Floats
from suavez._visits.reading.draft import Draft
from suavez._visits.reading.faults import Fault, Mask, Rows, Scope, always, are_most, scope_by_count
from suavez._visits.reading.length_doubts import absurd_services
from suavez._visits.reading.times import clock_in_words, length_in_words, time_of_day

_ROUNDING = 2.0
"""Times and a length that are each given to the minute may differ by nearly so many."""
_FEWEST_TO_SHOW_A_HABIT = 5
_SHORTEST_OVERRUN = 30.0
_MOST_OVERLAPS_OF_ONE_DESK = 0.03
"""With a greater share, several people have one desk's name, or one sees several at once."""


class _DeskCalls(NamedTuple):
    """The visits whose desk is known, and called someone else later."""

    rows: Rows
    desks: Rows
    to_the_next: Floats
    """The minutes from each call to that desk's next."""


def doubtful_services(draft: Draft) -> Iterator[Fault]:
    services, calls = np.where(np.isinf(draft.services), np.nan, draft.services), _desk_calls(draft)
    if draft.cells.service is not None:
        is_given = ~np.isnan(draft.cells.service) & ~np.isnan(services)
        from_call_to_end = (draft.times.ended - draft.times.called) / MINUTE
        if (is_given & ~np.isnan(from_call_to_end)).any():
            fault = _disagreement(services, from_call_to_end)
            yield fault
            if fault.scope is Scope.COLUMN:
                services = from_call_to_end
        elif calls is not None and _are_seconds(services[calls.rows], calls.to_the_next):
            yield _in_seconds(services, is_given)
            services = services / 60
    yield from _closed_together(draft, services)
    if calls is not None:
        yield _overruns(services, calls)
    yield from absurd_services(draft, services)


def _desk_calls(draft: Draft) -> _DeskCalls | None:
    if "desk" not in draft.kept:
        return None
    desk, called = draft.kept["desk"], draft.times.called
    is_known = ~gaps(desk) & ~np.isnan(called + draft.times.arrived) & ~draft.is_undated
    rows = np.flatnonzero(is_known)
    desks = ranks(desk)
    # Of two calls in one minute, the visit that took no time came first.
    rows = rows[np.argsort(called[rows] + (draft.services[rows] > 0), kind="stable")]
    # numpy sorts narrow integers by their digits, which is much quicker.
    narrow = desks[rows].astype(np.min_scalar_type(desks.max(initial=0)))
    rows = rows[np.argsort(narrow, kind="stable")]
    has_next = (np.diff(desks[rows]) == 0) & np.isfinite(draft.services[rows[:-1]])
    if np.count_nonzero(has_next) < _FEWEST_TO_SHOW_A_HABIT:
        return None
    earlier = rows[:-1][has_next]
    return _DeskCalls(earlier, desks[earlier], np.diff(called[rows])[has_next] / MINUTE)


def _disagreement(services: Floats, from_call_to_end: Floats) -> Fault:
    def describe(row: int) -> str:
        looks_like_seconds = abs(services[row] / 60 - from_call_to_end[row]) < _ROUNDING
        unit = "divide seconds by 60, or " if looks_like_seconds and services[row] > 0 else ""
        return (
            f"`service` and the times disagree: it says {services[row]:g} minutes, but the end is "
            f"{from_call_to_end[row]:.3g} after the call; {unit}pass service=None or ended=None"
        )

    has_both = (services >= 0) & (from_call_to_end >= 0)
    rows = has_both & (np.abs(services - from_call_to_end) >= _ROUNDING)
    scope = Scope.COLUMN if are_most(rows[has_both]) else scope_by_count(rows)
    return Fault(scope, "`service` and the times disagree", rows, describe)


def _are_seconds(services: Floats, to_the_next: Floats) -> bool:
    """As minutes, a desk has a crowd at once. As seconds, it has one person at a time."""
    # A few calls may come close together by chance.
    crowd = 10 if len(services) >= 50 else 20
    is_crowded = np.mean(services > crowd * to_the_next) > 0.5
    fits_as_seconds = np.mean(services / 60 > to_the_next + 1) < 0.1
    return bool(is_crowded and fits_as_seconds and np.median(services) >= 30)


def _in_seconds(services: Floats, is_given: Mask) -> Fault:
    words = (
        f"`service` seems to be in seconds: it is usually {np.median(services[is_given]):g}, and "
        "the same desk calls many others in so many minutes; divide it by 60, or pass desk=None "
        "if a desk does serve so many at once"
    )
    return Fault(Scope.COLUMN, "`service` is in seconds", is_given, lambda _: words)


def _closed_together(draft: Draft, services: Floats) -> Iterator[Fault]:
    """A system closes the tickets that were left open, each day at one time."""
    if np.count_nonzero(services > 60) < _FEWEST_TO_SHOW_A_HABIT:
        return
    ends = draft.times.shown(draft.times.called) + services * MINUTE
    is_known = np.isfinite(ends)
    if not is_known.any():
        return
    is_long = is_known & (services > max(60, 5 * np.median(services[is_known])))
    is_long &= services < DAY / MINUTE
    minutes = np.floor(time_of_day(ends) / MINUTE)
    commonest = np.bincount(minutes[is_long].astype(np.intp), minlength=1).argmax()
    rows = is_long & (minutes == commonest)
    if np.count_nonzero(rows) < _FEWEST_TO_SHOW_A_HABIT:
        return
    share_of_the_rest = np.mean(minutes[is_known & ~is_long] == commonest)
    if np.mean(rows[is_long]) > max(1 / 3, 5 * share_of_the_rest):
        # Whoever was never called seems to have waited until then.
        times = draft.times.as_written()
        left_then = np.isnan(times.called) & (time_of_day(times.ended) // MINUTE == commonest)
        yield Fault(
            Scope.DOUBTFUL,
            "the visit was closed with others",
            rows | (left_then & (times.ended - times.arrived > HOUR)),
            always(
                f"the visit is long and ends at {clock_in_words(ends[rows.argmax()])}, as many "
                "long ones do; if the system closed them then, blank those ends"
            ),
        )


def _overruns(services: Floats, calls: _DeskCalls) -> Fault:
    """A desk that serves one at a time was done with a visit by its next call."""
    lengths = services[calls.rows]
    overlaps = lengths - calls.to_the_next
    is_overrun = overlaps > _SHORTEST_OVERRUN
    if is_overrun.any():
        is_overrun &= overlaps > 3 * np.nanmedian(lengths)
        is_shared = (overlaps > np.maximum(_ROUNDING, lengths / 2)) & ~is_overrun
        others = np.bincount(calls.desks, weights=~is_overrun)
        shared = np.bincount(calls.desks, weights=is_shared)
        is_one_desk = shared <= _MOST_OVERLAPS_OF_ONE_DESK * others
        is_overrun &= (is_one_desk & (others >= 2 * _FEWEST_TO_SHOW_A_HABIT))[calls.desks]
    rows = np.zeros(len(services), bool)
    rows[calls.rows[is_overrun]] = True
    return Fault(
        Scope.DOUBTFUL,
        "the desk went on calling",
        rows,
        lambda row: (
            f"the service lasts {length_in_words(services[row] * MINUTE)}, while the same desk "
            "goes on calling others; if the ticket was closed late, blank its end"
        ),
    )
