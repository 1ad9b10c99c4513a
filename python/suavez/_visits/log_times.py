"""The arrivals, calls and ends of a log, as the core reads them from a table's columns."""

from datetime import date as Date
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._core import LogFormat
from suavez._tables.columns import Column, column
from suavez._tables.times import Floats, TimeColumn, time_column

Form = Literal["empty", "times of day", "timestamps", "zoned timestamps"]


class LogTimes(NamedTuple):
    """The rows are those of the input, and each row's instants are on the clock of its arrival."""

    arrived: Floats
    called: Floats
    ended: Floats
    offsets: Floats | None
    """Each arrival's offset from UTC, if the arrivals have a zone."""
    forms: list[Form]
    """How the arrivals, the calls and the ends were written."""
    lacks_dates: bool
    """Whether the arrivals are on a date that programs put on a time that has none."""
    rows_off_their_date: NDArray[np.uintp]
    """The arrivals whose timestamp is not on the date that was given for them."""

    def clock_shifts(self) -> Floats | None:
        """Return what the wall clock adds to steady time in each row, if the clocks changed."""
        if self.offsets is None or len(self.offsets) == 0:
            return None
        shifts: Floats = self.offsets - self.offsets.min()
        return shifts if shifts.any() else None

    def ends_of_waits(self) -> Floats:
        """The end of a visit with no call is when the person left. NaN is not known."""
        return np.where(np.isnan(self.called), self.ended, self.called)


def read_times(
    arrived: Any, *, date: Any, called: Any = None, ended: Any = None, log_format: LogFormat
) -> LogTimes:
    """`date` is a column, one date or None."""
    fields = _core.read_visit_times(
        time_column(arrived, "arrival time"),
        date=_dates(date),
        called=_optional_times(called, "call time"),
        ended=_optional_times(ended, "end time"),
        log_format=log_format,
    )
    return LogTimes(**fields)


def _optional_times(values: Any, what: str) -> TimeColumn | None:
    return None if values is None else time_column(values, what)


def _dates(dates: Any) -> Column | Date | None:
    if dates is None:
        return None
    if isinstance(dates, Date):
        return Date(dates.year, dates.month, dates.day)  # it may be a `datetime`
    return column(dates, "the dates")
