"""Doubts about the days and the zones that a log's times are read in."""

from collections.abc import Callable, Iterator

import numpy as np

from suavez import _core
from suavez._columns.times import DAY, HOUR, Floats
from suavez._visits.reading.draft import Draft
from suavez._visits.reading.faults import STRAYS_ARE_ONE_IN, Fault, Scope, always, scope_by_count
from suavez._visits.reading.times import date_in_words, time_of_day, without

_LONGEST_WEEKEND = 4
"""Dates that are at most so many days apart are in one run."""
_MONTHS = 12
_FEWEST_TO_SHOW_A_STRAY = 10
_FEWEST_TO_SHOW_A_CLOCK = 30
_A_GLANCE = 1000
"""So many rows are enough to clear most logs."""


def month_first(draft: Draft, read_month_first: Callable[[], Draft]) -> Iterator[Fault]:
    """The function reads the whole log again, so it is called only where there is a doubt."""
    dated = (*draft.cells.times, "date", "born")
    is_unreadable = draft.cells.unreadable_in(*dated)
    arrived = _dated_arrivals(draft)
    if not is_unreadable.any() and not _could_be_months(_days(_a_glance_at(arrived))):
        return
    days = _days(arrived)
    if not is_unreadable.any() and (_breaks(days) == 0 or not _could_be_months(days)):
        return
    other = read_month_first()
    is_mended = is_unreadable & ~other.cells.unreadable_in(*dated)
    is_spoilt = other.cells.unreadable_in(*dated) & ~is_unreadable
    if is_spoilt.sum() >= max(1, is_mended.sum()):
        return
    other_breaks = _breaks(_days(_dated_arrivals(other)))
    if 2 * other_breaks < _breaks(days):
        rows = np.ones(len(is_unreadable), bool)
        span = f"{date_in_words(days[0] * DAY)} to {date_in_words(days[-1] * DAY)}"
        words = (
            f"the dates are read day first, as scattered days from {span}, but month first they "
            "would follow one another; pass month_first=True, or month_first=False if they are "
            "right"
        )
    elif is_mended.any() and other_breaks <= _breaks(days):
        rows = is_mended
        words = (
            "the date exists only if the month comes first; pass month_first=True, or "
            "month_first=False if it is mistyped"
        )
    else:
        return
    yield Fault(Scope.COLUMN, "the month comes first", rows, always(words), is_month_first=True)


def _dated_arrivals(draft: Draft) -> Floats:
    return without(draft.as_written.arrived, draft.has_no_true_day())


def _a_glance_at(instants: Floats) -> Floats:
    return instants[:: 1 + len(instants) // _A_GLANCE]


def _could_be_months(days: Floats) -> bool:
    dates = days.astype("M8[D]")
    return bool((dates - dates.astype("M8[M]") < np.timedelta64(_MONTHS, "D")).all())


def _days(instants: Floats) -> Floats:
    days = np.floor(instants / DAY)
    # A day's rows are mostly side by side, so few are left to sort.
    days = days[np.diff(days, prepend=np.inf) != 0]
    return np.unique(days[~np.isnan(days)])


def _breaks(days: Floats) -> int:
    return int(np.count_nonzero(np.diff(days) > _LONGEST_WEEKEND))


def lost_dates(draft: Draft) -> Iterator[Fault]:
    times = draft.as_written
    if draft.cells.date is None and not (times.lacks_dates and len(times.arrived) == 1):

        def describe(row: int) -> str:
            cause = "the arrival is a time of day with no date"
            if times.lacks_dates:
                day = date_in_words(times.arrived[row])
                cause = f"the arrival is on {day}, which programs put on a time that has no date"
            return f"{cause}; name the column of dates as `date`, or give one date there"

        rows = draft.is_undated & ~np.isnan(times.arrived)
        yield Fault(Scope.COLUMN, "the arrivals have no date", rows, describe)

    is_off = np.zeros(len(times.arrived), bool)
    is_off[times.rows_off_their_date.astype(np.intp)] = True
    is_off &= ~draft.cells.unreadable_in("date")
    yield Fault(
        scope_by_count(is_off),
        "the arrival is not on its `date`",
        is_off,
        lambda row: (
            f"the arrival's own date, {date_in_words(times.arrived[row])}, is not the one in "
            "`date`; leave `date` out, or give the arrivals as times of day"
        ),
    )


def stray_dates(draft: Draft) -> Iterator[Fault]:
    arrived = _dated_arrivals(draft)
    count = int(np.count_nonzero(~np.isnan(arrived)))
    most = max(1, count // STRAYS_ARE_ONE_IN)
    if count < _FEWEST_TO_SHOW_A_STRAY or _reach_both_ends(arrived, most):
        return
    first, last = np.sort(arrived)[[most, count - 1 - most]]
    margin = max(300 * DAY, 3 * (last - first))
    yield Fault(
        Scope.DOUBTFUL,
        "the arrival is far from the rest",
        (arrived < first - margin) | (arrived > last + margin),
        lambda row: (
            f"the arrival is on {date_in_words(arrived[row])}, far from the rest of the log; is "
            "the year mistyped?"
        ),
    )


def _reach_both_ends(instants: Floats, most: int) -> bool:
    """Whether more than `most` are in the first quarter of their span, and as many in the last."""
    earliest, latest = np.fmin.reduce(instants), np.fmax.reduce(instants)
    quarter = (latest - earliest) / 4
    early, late = instants <= earliest + quarter, instants >= latest - quarter
    return bool(np.count_nonzero(early) > most and np.count_nonzero(late) > most)


def twelve_hour_clock(draft: Draft) -> Iterator[Fault]:
    """People come until 12:59 and then from 01:00, never later, and not at dawn between."""
    arrived = draft.as_written.arrived
    if (time_of_day(_a_glance_at(arrived)) >= 13 * HOUR).any():
        return
    known = arrived[~np.isnan(arrived)]
    if len(known) < _FEWEST_TO_SHOW_A_CLOCK:
        return
    by_hour = np.bincount((time_of_day(known) // HOUR).astype(np.intp), minlength=24)
    is_all_on_the_dial = by_hour[1:13].sum() == len(known)
    spans_noon = by_hour[11:13].any() and by_hour[1:3].sum() > len(known) / 20
    if is_all_on_the_dial and spans_noon and not by_hour[3:9].all():
        yield Fault(
            Scope.COLUMN,
            "the times are on a twelve-hour clock",
            time_of_day(arrived) < (3 + by_hour[3:9].argmin()) * HOUR,
            always(
                "the arrival is in the small hours, and none is after 12:59, as on a twelve-hour "
                "clock; write the afternoon's times from 13:00, or with PM"
            ),
        )


def repeated_days(draft: Draft) -> Iterator[Fault]:
    """Two exports that overlap have nearly every visit of a day twice. The second are doubted."""
    is_repeat = _core.repeated_visits(
        draft.times.arrived,
        draft.people.arrived,
        draft.ends_of_waits,
        draft.services,
        draft.has_no_true_day(),
        draft.by_arrival,
    )
    words = "an earlier row has the same times, as with nearly every visit of that day"
    yield Fault(Scope.DOUBTFUL, "the visit is there twice", is_repeat, always(words))


def mixed_zones(draft: Draft) -> Iterator[Fault]:
    """A time of day needs no zone of its own, since it is on the clock of its arrival."""
    if all(times.offsets is None for times in draft.cells.times.values()):
        return
    is_known = {name: ~np.isnan(times.micros) for name, times in draft.cells.times.items()}
    columns = {name: times for name, times in draft.cells.times.items() if is_known[name].any()}
    zoned = [name for name, times in columns.items() if times.offsets is not None]
    for name, times in columns.items():
        if zoned and name not in zoned and (times.are_timestamps or name == "arrived"):
            words = (
                f"there is no time zone in `{name}`, though `{zoned[0]}` has one; give every "
                "column its zone, or take it off them all"
            )
            yield Fault(Scope.COLUMN, f"`{name}` has no zone", is_known[name], always(words))
