"""Doubts about the days and the zones that a log's times are read in."""

from collections.abc import Callable, Iterator

import numpy as np

from suavez._columns.times import DAY, Floats
from suavez._visits.reading.draft import Draft
from suavez._visits.reading.faults import STRAYS_ARE_ONE_IN, Fault, Scope, always, scope_by_count
from suavez._visits.reading.times import date_in_words

_LONGEST_WEEKEND = 4
"""Dates that are at most so many days apart are in one run."""
_MONTHS = 12
_FEWEST_TO_SHOW_A_STRAY = 10


def month_first(draft: Draft, read_month_first: Callable[[], Draft]) -> Iterator[Fault]:
    """The function reads the whole log again, so it is called only where there is a doubt."""
    dated = (*draft.cells.times, "date", "born")
    is_unreadable = draft.cells.unreadable_in(*dated)
    days = _days(draft)
    dates = days.astype("M8[D]")
    could_be_months = (dates - dates.astype("M8[M]") < np.timedelta64(_MONTHS, "D")).all()
    if not is_unreadable.any() and (_breaks(days) == 0 or not could_be_months):
        return
    other = read_month_first()
    is_mended = is_unreadable & ~other.cells.unreadable_in(*dated)
    is_spoilt = other.cells.unreadable_in(*dated) & ~is_unreadable
    if is_spoilt.sum() >= max(1, is_mended.sum()):
        return
    if 2 * _breaks(_days(other)) < _breaks(days):
        rows = np.ones(len(is_unreadable), bool)
        span = f"{date_in_words(days[0] * DAY)} to {date_in_words(days[-1] * DAY)}"
        words = (
            f"the dates are read day first, as scattered days from {span}, but month first they "
            "would follow one another; pass month_first=True, or month_first=False if they are "
            "right"
        )
    elif is_mended.any() and _breaks(_days(other)) <= _breaks(days):
        rows = is_mended
        words = (
            "the date exists only if the month comes first; pass month_first=True, or "
            "month_first=False if it is mistyped"
        )
    else:
        return
    yield Fault(Scope.COLUMN, "the month comes first", rows, always(words), is_month_first=True)


def _days(draft: Draft) -> Floats:
    days = np.floor(draft.times.shown(draft.times.arrived)[~draft.has_no_true_day()] / DAY)
    # A day's rows are mostly side by side, so few are left to sort.
    days = days[np.diff(days, prepend=np.inf) != 0]
    return np.unique(days[~np.isnan(days)])


def _breaks(days: Floats) -> int:
    return int(np.count_nonzero(np.diff(days) > _LONGEST_WEEKEND))


def lost_dates(draft: Draft) -> Iterator[Fault]:
    times = draft.times.as_written()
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
    arrived = np.where(draft.has_no_true_day(), np.nan, draft.times.shown(draft.times.arrived))
    known = arrived[~np.isnan(arrived)]
    if len(known) < _FEWEST_TO_SHOW_A_STRAY:
        return
    most = max(1, len(known) // STRAYS_ARE_ONE_IN)
    first, last = np.partition(known, [most, -1 - most])[[most, -1 - most]]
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
