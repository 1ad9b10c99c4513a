"""Doubts about services that the rest of the log belies: its ends, or what each desk did next."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._columns.any_column import gaps, numbered_values
from suavez._columns.frames import Labels
from suavez._columns.times import DAY, HOUR, MINUTE, Floats
from suavez._visits.reading.draft import Draft
from suavez._visits.reading.faults import Fault, Mask, Scope, always, are_most, scope_by_count
from suavez._visits.reading.length_doubts import absurd_services, median_or
from suavez._visits.reading.times import clock_in_words, length_in_words, time_of_day, without

_ROUNDING = 2.0
"""Times and a length that are each given to the minute may differ by nearly so many."""
_FEWEST_TO_SHOW_A_HABIT = 5
_SHORTEST_OVERRUN = 30.0
_MOST_OVERLAPS_OF_ONE_DESK = 0.03
"""With a greater share, several people have one desk's name, or one sees several at once."""


class _DeskCalls(NamedTuple):
    """What each visit's desk did next."""

    desks: NDArray[np.int32]
    to_the_next: Floats
    """The minutes from each call to that desk's next."""
    has_next: Mask
    """The visits whose desk and service are known, and whose desk called someone else later."""


def doubtful_services(draft: Draft) -> Iterator[Fault]:
    services, calls = without(draft.services, np.isinf(draft.services)), _desk_calls(draft)
    if draft.cells.service is not None:
        is_given = ~np.isnan(draft.cells.service) & ~np.isnan(services)
        from_call_to_end = (draft.times.ended - draft.times.called) / MINUTE
        if (is_given & ~np.isnan(from_call_to_end)).any():
            fault = _disagreement(services, from_call_to_end)
            yield fault
            if fault.scope is Scope.COLUMN:
                services = from_call_to_end
        elif calls is not None and _are_seconds(services, calls):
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
    codes = desk.codes if isinstance(desk, Labels) else numbered_values(np.ma.getdata(desk))[0]
    desks = codes.astype(np.int32, copy=False)
    counts = ~(gaps(desk) | np.isnan(called) | np.isnan(draft.times.arrived) | draft.is_undated)
    to_the_next = _core.to_the_next_call(counts, desks, called, draft.services, draft.by_arrival)
    has_next = ~np.isnan(to_the_next) & np.isfinite(draft.services)
    if np.count_nonzero(has_next) < _FEWEST_TO_SHOW_A_HABIT:
        return None
    return _DeskCalls(desks, to_the_next, has_next)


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


def _are_seconds(services: Floats, calls: _DeskCalls) -> bool:
    """As minutes, a desk has a crowd at once. As seconds, it has one person at a time."""
    services, to_the_next = services[calls.has_next], calls.to_the_next[calls.has_next]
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
    times = draft.as_written
    is_known = np.isfinite(services) & ~np.isnan(times.called)
    if not is_known.any():
        return
    is_long = is_known & (services > 5 * median_or(60 / 5, services, is_known))
    is_long &= services < DAY / MINUTE
    long_ends = times.called[is_long] + services[is_long] * MINUTE
    long_minutes = _minute_of_day(long_ends)
    commonest = np.bincount(long_minutes, minlength=1).argmax()
    is_then = long_minutes == commonest
    if np.count_nonzero(is_then) < _FEWEST_TO_SHOW_A_HABIT or np.mean(is_then) <= 1 / 3:
        return
    other_ends = (times.called + services * MINUTE)[is_known & ~is_long]
    share_of_the_rest = np.mean(_minute_of_day(other_ends) == commonest)
    if np.mean(is_then) > 5 * share_of_the_rest:
        rows = is_long.copy()
        rows[is_long] = is_then
        # Whoever was never called seems to have waited until then.
        left_then = np.isnan(times.called) & (time_of_day(times.ended) // MINUTE == commonest)
        yield Fault(
            Scope.DOUBTFUL,
            "the visit was closed with others",
            rows | (left_then & (times.ended - times.arrived > HOUR)),
            always(
                f"the visit is long and ends at {clock_in_words(long_ends[is_then][0])}, as many "
                "long ones do; if the system closed them then, blank those ends"
            ),
        )


def _minute_of_day(instants: Floats) -> NDArray[np.intp]:
    return np.floor(time_of_day(instants) / MINUTE).astype(np.intp)


def _overruns(services: Floats, calls: _DeskCalls) -> Fault:
    """A desk that serves one at a time was done with a visit by its next call."""
    rows = calls.has_next & (services > calls.to_the_next) & (services >= _SHORTEST_OVERRUN)
    if rows.any():
        # It must outlast the next call by three usual services, and by the shortest overrun.
        overlaps = services - calls.to_the_next
        is_timed = calls.has_next & ~np.isnan(services)
        rows &= overlaps > 3 * median_or(_SHORTEST_OVERRUN / 3, services, is_timed)
    if rows.any():
        is_other = calls.has_next & ~rows
        is_shared = is_other & (overlaps > _ROUNDING) & (overlaps > services / 2)
        desks, desk_count = calls.desks.astype(np.intp), calls.desks.max() + 1
        others = np.bincount(desks[is_other], minlength=desk_count)
        shared = np.bincount(desks[is_shared], minlength=desk_count)
        is_one_desk = shared <= _MOST_OVERLAPS_OF_ONE_DESK * others
        rows &= (is_one_desk & (others >= 2 * _FEWEST_TO_SHOW_A_HABIT))[desks]
    return Fault(
        Scope.DOUBTFUL,
        "the desk went on calling",
        rows,
        lambda row: (
            f"the service lasts {length_in_words(services[row] * MINUTE)}, while the same desk "
            "goes on calling others; if the ticket was closed late, blank its end"
        ),
    )
