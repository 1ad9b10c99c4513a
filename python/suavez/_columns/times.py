"""Columns of timestamps, times of day and durations, on their way to the core's one reader.

Instants come back as microseconds since 1970, and lengths as minutes. NaN is a missing value.
"""

from collections.abc import Iterable
from datetime import date
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._columns.columns import Column, dtype_kind, for_core
from suavez._columns.libraries import has_zone, native, unwrap
from suavez._core import InputError, read_minutes, refuse_any

Floats = NDArray[np.float64]

MICROSECOND: float = 1
SECOND: float = 1e6 * MICROSECOND
MINUTE: float = 60 * SECOND
HOUR: float = 60 * MINUTE
DAY: float = 24 * HOUR

_NOT_A_TIME = np.iinfo(np.int64).min


class TimeArray(NamedTuple):
    """An array of numpy's `datetime64` or `timedelta64`, as the core reads it."""

    kind: Literal["timestamps", "dates", "durations"]
    micros: NDArray[np.int64]
    utc: NDArray[np.int64] | None = None
    """The same timestamps in UTC, if they have a zone."""


TimeColumn = Column | TimeArray


class WrittenTimes(NamedTuple):
    """What `_core.read_times` returns. The core reads these fields by name."""

    are_timestamps: bool
    micros: Floats
    """Since 1970, or for a time of day since midnight."""
    offsets: Floats | None
    """From UTC, if the times have a zone."""


def time_column(values: Any, what: str) -> TimeColumn:
    """Prepare a column to be read on its own wall clock. `what` names one value in a message."""
    local, missing = unwrap(values, f"the {what}s")
    kind = dtype_kind(local)
    if kind == "m":
        return TimeArray("durations", _micros(local, missing))
    if kind != "M":
        return for_core(local, missing)
    if np.datetime_data(local.dtype)[0] in ("Y", "M", "W", "D"):
        return TimeArray("dates", _micros(local, missing))
    if not has_zone(values):
        return TimeArray("timestamps", _micros(local, missing))
    utc, _ = unwrap(values, what, utc=True)
    return TimeArray("timestamps", _micros(local, missing), _micros(utc, missing))


def blanked(column: TimeColumn, rows: NDArray[np.intp]) -> TimeColumn:
    """Return a copy of the column in which those rows are missing."""
    if isinstance(column, TimeArray):
        micros = column.micros.copy()
        micros[rows] = _NOT_A_TIME
        return column._replace(micros=micros)
    if column.kind == "objects":
        values = list(column.values)
        for row in rows.tolist():
            values[row] = None
        return Column("objects", values)
    size = len(column.values.lengths if column.kind == "texts" else column.values)
    missing = np.zeros(size, np.uint8) if column.missing is None else column.missing.copy()
    missing[rows] = True
    return column._replace(missing=missing)


def cells_at(column: TimeColumn, rows: NDArray[np.intp]) -> list[Any]:
    """Return those rows' values as Python's own. An array of times gives none."""
    if isinstance(column, TimeArray):
        return []
    if column.kind == "texts":
        joined, lengths = column.values
        ends = np.cumsum(lengths)[rows]
        return [joined[end - size : end] for end, size in zip(ends, lengths[rows], strict=True)]
    values = list(column.values) if column.kind == "objects" else column.values.tolist()
    return [values[row] for row in rows.tolist()]


def _micros(array: NDArray[Any], missing: NDArray[np.bool_] | None) -> NDArray[np.int64]:
    dtype = "datetime64[us]" if array.dtype.kind == "M" else "timedelta64[us]"
    micros = native(array, dtype).view(np.int64)
    if missing is not None and missing.any():
        return np.where(missing, _NOT_A_TIME, micros)
    return micros


def lengths(values: Any, what: str, passed_over: NDArray[np.intp] | None = None) -> Floats:
    """Read any library's column of lengths of time as minutes. Refuses a negative one.

    The rows that are passed over may hold anything, and come out as missing.
    """
    column: Any = time_column(values, what)
    if passed_over is not None and len(passed_over) > 0:
        column = blanked(column, passed_over)
    minutes = read_minutes(column, what)
    is_negative = minutes < 0
    if np.count_nonzero(is_negative):
        refuse_any(is_negative, f"the {what} {minutes[is_negative][0]:g} is negative")
    return minutes


def length(value: Any, what: str) -> float:
    """Read an argument that is one length of time, as minutes."""
    if isinstance(value, bool | str) or not is_one_value(value):
        raise TypeError(f"{what} must be a number of minutes, not {type(value).__name__}")
    minutes = float(read_minutes(time_column([value], what), what)[0])
    if np.isnan(minutes) or minutes < 0:
        raise InputError(f"{what} must be minutes from 0 up, not {value}")
    return minutes


def as_micros(minutes: Floats) -> Floats:
    """Return lengths to the nearest microsecond."""
    return np.floor(minutes * MINUTE + 0.5)


def is_one_value(value: Any) -> bool:
    return isinstance(value, str) or not isinstance(value, Iterable)


def as_list(values: Any) -> list[Any]:
    """Read an argument that is one value, several, or None."""
    if values is None:
        return []
    return [values] if is_one_value(values) else list(values)


def midnight(day: date) -> float:
    """Return the instant at which the day begins."""
    return day_number(day) * DAY


def day_number(day: date) -> int:
    """Return the days since 1970."""
    return (day - date(1970, 1, 1)).days


def as_datetimes(micros: Floats) -> NDArray[np.datetime64]:
    whole = np.where(np.isnan(micros), _NOT_A_TIME, micros).astype(np.int64)
    return whole.view("datetime64[us]")


def under_way(starts: Floats, ends: Floats, instants: NDArray[Any]) -> NDArray[np.intp]:
    """Return how many of the periods have started, and have not ended, at each instant."""
    have_started = np.searchsorted(np.sort(starts), instants, side="right")
    have_ended = np.searchsorted(np.sort(ends), instants, side="right")
    return have_started - have_ended
