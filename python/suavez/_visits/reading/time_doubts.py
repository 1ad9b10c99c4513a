"""Warnings about a log's times, where they can be read but are unlikely to mean what they say.

To add one, write a function that yields a `DoubtfulRows`, and list it in `warn_of_doubts`.
"""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._columns.times import DAY, HOUR, MINUTE, SECOND, Floats
from suavez._visits.reading.times import LogTimes
from suavez._warning import warn

Mask = NDArray[np.bool_]

_LONGEST_WEEKEND = 4
"""Dates that are at most so many days apart are in one run."""
_NEVERS = {"0:00:00": 0.0, "23:59:59": DAY - SECOND}
"""The times of day that systems write for "never"."""
_SHORTEST_TO_A_NEVER = 2 * HOUR
_SHORTEST_ABSURD = 8 * HOUR
_LEAP = 4
"""An absurd length is so many times the next below it. A real long tail has no such leap."""
_STRAYS_ARE_ONE_IN = 50
"""Odd rows that are more than one in so many are no mistakes, but what the log is like."""
_ROUNDING = 2.0
"""Times and a length that are each given to the minute may differ by nearly so many."""


class DoubtfulRows(NamedTuple):
    rows: Mask
    words: Callable[[int], str]
    """Says what is wrong with a row, and then the remedy."""


def warn_of_doubts(
    times: LogTimes, services: Floats, month_first_arrivals: Callable[[], Floats | None]
) -> None:
    """`services` are minutes. The function gives the arrivals read the other way, if it can."""
    doubts = [
        *_lost_dates(times),
        *_month_first(times.arrived, month_first_arrivals),
        *_nevers(times),
        *_absurd_lengths(times, services),
        *_stray_dates(times.arrived),
        *_services_that_disagree(times, services),
    ]
    # One fault may raise several doubts, of which the first is nearest to its cause.
    is_named = np.zeros(len(services), bool)
    for doubt in doubts:
        _warn_of(doubt.rows & ~is_named, doubt)
        is_named |= doubt.rows
    for doubt in _mixed_zones(times):
        _warn_of(doubt.rows, doubt)


def _warn_of(mask: Mask, doubt: DoubtfulRows) -> None:
    rows = np.flatnonzero(mask).tolist()
    if rows:
        warn(doubt.words(rows[0]), rows)


def _date(instant: float) -> date:
    return date(1970, 1, 1) + timedelta(days=instant // DAY)


def _written(day: date) -> str:
    return f"{day.day:02}/{day.month:02}/{day.year:04}"


def _length(micros: float) -> str:
    if micros >= 2 * DAY:
        return f"{micros / DAY:,.0f} days"
    if micros >= 2 * HOUR:
        return f"{micros / HOUR:.0f} hours"
    return f"{micros / MINUTE:.0f} min"


def _lost_dates(times: LogTimes) -> Iterator[DoubtfulRows]:
    if times.lacks_dates and len(times.arrived) > 1:
        yield DoubtfulRows(
            np.ones(len(times.arrived), bool),
            lambda row: (
                f"the arrival is on {_written(_date(times.arrived[row]))}, which programs put on a "
                "time that has no date, so the whole log counts as one day; name the column of "
                "dates as `date`"
            ),
        )
    is_off = np.zeros(len(times.arrived), bool)
    is_off[times.rows_off_their_date.astype(np.intp)] = True
    yield DoubtfulRows(
        is_off,
        lambda row: (
            f"the arrival's own date, {_written(_date(times.arrived[row]))}, is used, and not the "
            "one in `date`; leave `date` out, or give the arrivals as times of day"
        ),
    )


def _month_first(
    arrived: Floats, read_month_first: Callable[[], Floats | None]
) -> Iterator[DoubtfulRows]:
    days = np.unique(arrived // DAY)
    if _breaks(days) == 0 or any(_date(day * DAY).day > 12 for day in days):
        return
    other_way = read_month_first()
    if other_way is None or len(other_way) != len(arrived):
        return
    if 2 * _breaks(np.unique(other_way // DAY)) < _breaks(days):
        span = f"{_written(_date(arrived.min()))} to {_written(_date(arrived.max()))}"
        yield DoubtfulRows(
            np.ones(len(arrived), bool),
            lambda _: (
                f"the dates are read day first, as scattered days from {span}, but month first "
                "they would follow one another; pass month_first=True, or month_first=False if "
                "they are right"
            ),
        )


def _breaks(days: Floats) -> int:
    return int(np.count_nonzero(np.diff(days) > _LONGEST_WEEKEND))


def _nevers(times: LogTimes) -> Iterator[DoubtfulRows]:
    """A time may really be midnight. It is doubted if the lengths it makes are far too long."""
    arrived, called, ended = times.arrived, times.called, times.ended
    _, form_of_calls, form_of_ends = times.forms
    columns = []
    if form_of_calls == "times of day":
        # A call that an end follows took place.
        columns.append(("call", np.where(ended > called, np.nan, called), called - arrived))
    if form_of_ends == "times of day":
        columns.append(("end", ended, ended - np.fmax(called, arrived)))
    for what, instants, lengths in columns:
        for text, time_of_day in _NEVERS.items():
            is_then = _is_at(instants, time_of_day)
            if _are_far_longer(lengths, is_then):
                yield _never(what, text, is_then, lengths)

    waits = times.ends_of_waits() - arrived
    is_at_midnight = _is_at(arrived, 0)
    if _are_far_longer(waits, is_at_midnight):
        yield DoubtfulRows(
            is_at_midnight,
            lambda _: (
                "the arrival is at 0:00:00, and the wait is far longer than the others; if that "
                "stands for an unknown time, take the arrivals from another column or drop the rows"
            ),
        )


def _is_at(instants: Floats, time_of_day: float) -> Mask:
    # This is several times as quick as the remainder of floats.
    is_then: Mask = instants - np.floor(instants / DAY) * DAY == time_of_day
    return is_then


def _are_far_longer(lengths: Floats, chosen: Mask) -> bool:
    is_known = ~np.isnan(lengths)
    if not (chosen & is_known).any():
        return False
    others = lengths[is_known & ~chosen]
    usual = np.quantile(others, 0.9) if len(others) else 0
    return bool(np.median(lengths[chosen & is_known]) > max(_SHORTEST_TO_A_NEVER, 3 * usual))


def _never(what: str, text: str, rows: Mask, lengths: Floats) -> DoubtfulRows:
    return DoubtfulRows(
        rows,
        lambda row: (
            f"the {what} is at {text}, after {_length(lengths[row])}; if that time stands for "
            f'never, pass missing=["{text}"]'
        ),
    )


def _absurd_lengths(times: LogTimes, services: Floats) -> Iterator[DoubtfulRows]:
    # Services, which may be stays on a ward, vary more than waits.
    yield from _far_beyond("wait", times.ends_of_waits() - times.arrived, times_the_usual=10)
    yield from _far_beyond("service", services * MINUTE, times_the_usual=20)


def _far_beyond(what: str, lengths: Floats, *, times_the_usual: int) -> Iterator[DoubtfulRows]:
    if not (lengths > _SHORTEST_ABSURD).any():
        return
    known = np.sort(lengths[~np.isnan(lengths)])
    most = min(len(known) // 2, max(3, len(known) // _STRAYS_ARE_ONE_IN))
    for first in range(len(known) - most, len(known)):
        longest_other = known[first - 1]
        usual = known[(first - 1) * 9 // 10]
        if known[first] > max(_SHORTEST_ABSURD, _LEAP * longest_other, times_the_usual * usual):
            break
    else:
        return
    yield DoubtfulRows(
        lengths > longest_other,
        lambda row: (
            f"the {what} lasts {_length(lengths[row])}, where the rest last at most "
            f"{_length(longest_other)}; if a date or a time is mistyped, correct it or drop the row"
        ),
    )


def _stray_dates(arrived: Floats) -> Iterator[DoubtfulRows]:
    most = len(arrived) // _STRAYS_ARE_ONE_IN
    if most == 0:
        return
    first, last = np.partition(arrived, [most, -1 - most])[[most, -1 - most]]
    margin = max(300 * DAY, 3 * (last - first))
    yield DoubtfulRows(
        (arrived < first - margin) | (arrived > last + margin),
        lambda row: (
            f"the arrival is on {_written(_date(arrived[row]))}, far from the rest of the log; if "
            "the year is mistyped, correct it or drop the row"
        ),
    )


def _services_that_disagree(times: LogTimes, services: Floats) -> Iterator[DoubtfulRows]:
    from_call_to_end = (times.ended - times.called) / MINUTE

    def words(row: int) -> str:
        looks_like_seconds = abs(services[row] / 60 - from_call_to_end[row]) < 1
        unit = "divide seconds by 60, or " if looks_like_seconds else ""
        return (
            f"`service` and the times disagree: it says {services[row]:g} minutes, which is used, "
            f"but the end is {from_call_to_end[row]:.3g} after the call; {unit}pass service=None "
            "or ended=None"
        )

    yield DoubtfulRows(np.abs(services - from_call_to_end) >= _ROUNDING, words)


def _mixed_zones(times: LogTimes) -> Iterator[DoubtfulRows]:
    if "zoned timestamps" not in times.forms or "timestamps" not in times.forms:
        return
    names = ["`arrived`", "`called`", "`ended`"]
    lacking = [name for name, form in zip(names, times.forms, strict=True) if form == "timestamps"]
    yield DoubtfulRows(
        ~np.isnan(times.ends_of_waits()),
        lambda _: (
            f"there is no time zone in {' or '.join(lacking)}, though another column has one, so "
            "those times are read as UTC; give every column its zone, or take it off them all"
        ),
    )
