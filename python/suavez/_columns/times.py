"""Columns of timestamps, times of day and durations, on their way to the core's one reader.

Instants come back as microseconds since 1970, and lengths as minutes. NaN is a missing value.
"""

from collections.abc import Iterable
from datetime import date
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._columns.columns import Column, dtype_kind, for_core
from suavez._columns.libraries import NOT_A_TIME, has_zone, native, unwrap
from suavez._core import InputError, read_minutes, refuse_any

Floats = NDArray[np.float64]

MICROSECOND: float = 1
SECOND: float = 1e6 * MICROSECOND
MINUTE: float = 60 * SECOND
HOUR: float = 60 * MINUTE
DAY: float = 24 * HOUR

_UNITS = ("s", "ms", "us", "ns")


class TimeArray(NamedTuple):
    """An array of numpy's `datetime64` or `timedelta64`, as the core reads it."""

    kind: Literal["timestamps", "dates", "durations"]
    counts: NDArray[np.int64]
    utc: NDArray[np.int64] | None
    """The same timestamps in UTC, if they have a zone."""
    unit: str
    """What they count: one of `_UNITS`."""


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
    if kind not in "Mm":
        return for_core(local, missing)
    own_unit, _ = np.datetime_data(local.dtype)
    unit = own_unit if own_unit in _UNITS else "us"
    counts = _counts(local, unit, missing)
    if kind == "m":
        return TimeArray("durations", counts, None, unit)
    if own_unit in ("Y", "M", "W", "D"):
        return TimeArray("dates", counts, None, unit)
    if not has_zone(values):
        return TimeArray("timestamps", counts, None, unit)
    utc, _ = unwrap(values, what, utc=True)
    return TimeArray("timestamps", counts, _counts(utc, unit, missing), unit)


def blanked(column: TimeColumn, rows: NDArray[np.intp]) -> TimeColumn:
    """Return a copy of the column in which those rows are missing."""
    if isinstance(column, TimeArray):
        counts = column.counts.copy()
        counts[rows] = NOT_A_TIME
        return column._replace(counts=counts)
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
        texts: list[str] = column.values.at(rows)
        return texts
    values = list(column.values) if column.kind == "objects" else column.values.tolist()
    return [values[row] for row in rows.tolist()]


def _counts(array: NDArray[Any], unit: str, missing: NDArray[np.bool_] | None) -> NDArray[np.int64]:
    counts = native(array, f"{array.dtype.kind}8[{unit}]").view(np.int64)
    if missing is not None and missing.any():
        return np.where(missing, NOT_A_TIME, counts)
    return counts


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
    whole = np.where(np.isnan(micros), NOT_A_TIME, micros).astype(np.int64)
    return whole.view("datetime64[us]")


def under_way(starts: Floats, ends: Floats, instants: NDArray[Any]) -> NDArray[np.intp]:
    """Return how many of the periods have started, and have not ended, at each instant."""
    have_started = np.searchsorted(np.sort(starts), instants, side="right")
    have_ended = np.searchsorted(np.sort(ends), instants, side="right")
    return have_started - have_ended
