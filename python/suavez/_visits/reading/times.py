"""The times of a log: all of them on their days, and in the words of a message."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from suavez._columns.times import DAY, HOUR, MINUTE, SECOND, Floats

Days = NDArray[np.int64]
"""Days since 1970, with `NO_DAY` for a blank."""
NO_DAY = np.iinfo(np.int64).min


class LogTimes(NamedTuple):
    """What `_core.place_times` returns: the input's rows, in standard time."""

    arrived: Floats
    called: Floats
    ended: Floats
    clock_shifts: Floats | None
    """What the wall clock adds to each row, if the clocks changed."""
    times_of_day: list[str]
    """The names of those three that had no dates, or only stand-ins."""
    lacks_dates: bool
    """Whether the arrivals are on a date that programs put on a time that has none."""
    rows_off_their_date: NDArray[np.uintp]
    """The arrivals whose timestamp is not on the date that was given for them."""

    def shown(self, instants: Floats) -> Floats:
        """Given an instant for each row, return it on the clock of that row's arrival."""
        return instants if self.clock_shifts is None else instants + self.clock_shifts

    def as_written(self) -> Self:
        arrived, called, ended = map(self.shown, (self.arrived, self.called, self.ended))
        return self._replace(arrived=arrived, called=called, ended=ended, clock_shifts=None)


def or_else(values: Floats, others: Floats) -> Floats:
    """Return the values, with another in place of each NaN. They are copied only if need be."""
    is_missing = np.isnan(values)
    return np.where(is_missing, others, values) if is_missing.any() else values


def without(values: Floats, rows: NDArray[np.bool_]) -> Floats:
    """Return the values with NaN in those rows. They are copied only if need be."""
    return np.where(rows, np.nan, values) if rows.any() else values


def time_of_day(instants: Floats) -> Floats:
    # This is several times as quick as the remainder of floats.
    since_midnight: Floats = instants - np.floor(instants / DAY) * DAY
    return since_midnight


def date_in_words(instant: float) -> str:
    year, month, day = str(np.datetime64(int(instant // DAY), "D")).rsplit("-", 2)
    return f"{day}/{month}/{year}"


def clock_in_words(instant: float) -> str:
    seconds = int(instant % DAY // SECOND)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def instant_in_words(instant: float) -> str:
    return f"{date_in_words(instant)} {clock_in_words(instant)}"


def length_in_words(micros: float) -> str:
    if micros >= 2 * DAY:
        return f"{micros / DAY:,.0f} days"
    if micros >= 2 * HOUR:
        return f"{micros / HOUR:.0f} hours"
    return f"{micros / MINUTE:.0f} min"
