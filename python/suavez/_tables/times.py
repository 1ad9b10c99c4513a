"""Columns of timestamps, times of day and durations, as numbers. NaN is a missing value."""

from collections.abc import Iterable
from datetime import date, timedelta
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._core import InputError, read_times
from suavez._tables.columns import Column, dtype_kind, for_core, unwrap
from suavez._tables.reading import refuse_any

Floats = NDArray[np.float64]
MINUTE, HOUR, DAY = 60e6, 3600e6, 86_400e6
"""In microseconds, which is what times are counted in, from 1970."""
_YEAR_1, _YEAR_10000 = -719_162 * DAY, 2_932_897 * DAY


class Kind(IntEnum):
    """As the core's `read_times` numbers them."""

    MISSING = 0
    NUMBER = 1
    DURATION = 2
    TIME_OF_DAY = 3
    TIME_WITHOUT_SECONDS = 4
    DATE = 5
    TIMESTAMP = 6

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


CLOCKS = Kind.TIME_OF_DAY, Kind.TIME_WITHOUT_SECONDS


class Times(NamedTuple):
    kind: Kind
    values: Floats
    """Local microseconds, or plain numbers as they are."""
    offsets: Floats | None = None
    """From UTC, if they have a zone."""


def read(column: Any, what: str) -> Times:
    """A column of one kind. `what` names one of its values in a message."""
    values, missing = unwrap(column, f"the {what}s")
    times = _from_unwrapped(values, missing, what)
    if dtype_kind(values) == "M" and not isinstance(column, np.ndarray):
        offsets = times.values - _from_unwrapped(*unwrap(column, what, utc=True), what).values
        return times._replace(offsets=offsets) if (np.abs(offsets) > 0).any() else times
    return times


def _from_unwrapped(values: Any, missing: Any, what: str, plural: str = "") -> Times:
    letter = dtype_kind(values)
    if letter not in "Mmiuf":
        kinds, numbers, offsets = read_times(for_core(values, missing), what)
        return _of_one_kind(kinds, numbers, offsets, plural or f"the column of {what}s")
    if letter in "Mm":
        is_whole_days = letter == "M" and np.datetime_data(values.dtype)[0] in "YMWD"
        kind = Kind.DURATION if letter == "m" else Kind.DATE if is_whole_days else Kind.TIMESTAMP
        numbers = np.where(np.isnat(values), np.nan, values.astype(f"{letter}8[us]").view(np.int64))
    else:
        kind, numbers = Kind.NUMBER, values.astype(np.float64)
    if missing is not None:
        numbers[missing] = np.nan
    return Times(Kind.MISSING if np.isnan(numbers).all() else kind, numbers)


def _of_one_kind(kinds: NDArray[np.uint8], values: Floats, offsets: Floats, column: str) -> Times:
    known = kinds != Kind.MISSING.value
    if not known.any():
        return Times(Kind.MISSING, values)
    # Some programs leave out seconds that are zero, or a time that is midnight.
    families = np.array([0, 1, 2, 3, 3, 5, 5], np.uint8)[kinds]
    first, has_zone = int(known.argmax()), ~np.isnan(offsets)
    odd = known & ((families != families[first]) | (has_zone != has_zone[first]))
    if odd.any():
        row = int(odd.argmax())
        this, that = (
            f"a {Kind(kinds[at])}{' with a zone' * int(has_zone[at])}" for at in (row, first)
        )
        raise TypeError(f"row {row}: {column} mixes {this} with {that}, in row {first}")
    return Times(Kind(kinds.max()), values, offsets if has_zone[first] else None)


def midnight(day: date) -> float:
    return (day - date(1970, 1, 1)).days * DAY


def dated(times: Times, what: str, midnights: Floats | float | None) -> Floats:
    """Timestamps as they are, and times of day on those days."""
    values = times.values
    if times.kind in (Kind.NUMBER, Kind.DATE):
        advice = "a time of day is missing" if times.kind == Kind.DATE else "convert the column"
        raise TypeError(
            f'the {what} must be a timestamp or a time of day, as in "21/10/2024 08:05" or '
            f'"08:05", not a {times.kind}: {advice}'
        )
    if times.kind not in (Kind.TIMESTAMP, Kind.MISSING):
        if midnights is None:
            raise InputError(f"the {what}s have no date; name the column of dates as `date`")
        refuse_any((values < 0) | (values > DAY), f"the {what} is not within a day")
        values = values + midnights
    outside = (values < _YEAR_1) | (values >= _YEAR_10000)
    refuse_any(outside, f"the {what} is outside the years 1 to 9999")
    return values


def minutes(times: Times, what: str) -> Floats:
    """Lengths of time: numbers, durations, or text such as 00:12:30."""
    if times.kind == Kind.TIME_WITHOUT_SECONDS:
        raise InputError(
            f"a {what} such as 12:30 may be hours or minutes; write 00:12:30, or give minutes"
        )
    if times.kind in (Kind.DATE, Kind.TIMESTAMP):
        raise TypeError(f"the {what} must be a number of minutes or a duration, not a {times.kind}")
    return times.values if times.kind == Kind.NUMBER else times.values / MINUTE


def lengths(column: Any, what: str) -> Floats:
    """`minutes`, none of them negative."""
    values = minutes(read(column, what), what)
    refuse_any(values < 0, lambda row: f"the {what} {values[row]:g} is negative")
    return values


def is_one_value(value: Any) -> bool:
    return isinstance(value, str) or not isinstance(value, Iterable)


def length(value: Any, what: str) -> float:
    """One length of time, as an argument."""
    if isinstance(value, bool | str) or not is_one_value(value):
        raise TypeError(f"{what} must be a number of minutes, not {type(value).__name__}")
    (result,) = minutes(read([value], what), what).tolist()
    if not result >= 0:
        raise InputError(f"{what} must be minutes from 0 up, not {value}")
    return float(result)


def as_datetimes(micros: Floats) -> NDArray[np.datetime64]:
    whole = np.where(np.isnan(micros), np.iinfo(np.int64).min, micros).astype(np.int64)
    return whole.view("datetime64[us]")


def arrival_minutes(arrivals: Iterable[Any]) -> tuple[Column, bool, NDArray[np.datetime64]]:
    """For `simulate`: minutes; whether they count from the first arrival; and the first and the
    last timestamp, if they are timestamps."""
    values, missing = unwrap(arrivals, "arrivals", utc=True)
    no_dates, is_clock = np.array([], "datetime64[D]"), False
    if dtype_kind(values) not in "Mmiuf":
        kind, values, offsets = _from_unwrapped(values, missing, "arrival time", "arrivals")
        if kind == Kind.DATE:
            raise TypeError("the arrival time must be a number or a time, not a date")
        if kind in (Kind.TIMESTAMP, *CLOCKS):
            values, is_clock = (
                as_datetimes(values - (0 if offsets is None else offsets)),
                kind in CLOCKS,
            )
        elif kind == Kind.DURATION:
            values = values / MINUTE
    if dtype_kind(values) != "M":
        return for_core(_as_minutes(values), missing), False, no_dates
    known = values[~np.isnat(values)]
    ends = np.array([known.min(), known.max()]) if known.size else no_dates
    since_first = _as_minutes(values - (ends[0] if known.size else values))
    return for_core(since_first, missing), True, no_dates if is_clock else ends


def service_minutes(service: Any) -> Any:
    """For `simulate`: a column of minutes, or one value for everyone."""
    if isinstance(service, timedelta | np.timedelta64):
        return _as_minutes(np.array([np.timedelta64(service)]))[0]
    if is_one_value(service):
        return service
    values, missing = unwrap(service, "service", utc=True)
    if dtype_kind(values) not in "miuf":
        values = minutes(
            _from_unwrapped(values, missing, "service time", "service"), "service time"
        )
    return for_core(_as_minutes(values), missing)


def _as_minutes(values: Any) -> Any:
    return values / np.timedelta64(1, "m") if dtype_kind(values) == "m" else values
