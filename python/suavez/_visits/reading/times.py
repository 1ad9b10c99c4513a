"""The arrivals, calls and ends of a log, as the core reads them from a table's columns."""

from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from suavez._columns.times import Floats

Form = Literal["empty", "times of day", "timestamps", "zoned timestamps"]


class LogTimes(NamedTuple):
    """What `_core.read_visit_times` returns: the input's rows, in standard time."""

    arrived: Floats
    called: Floats
    ended: Floats
    clock_shifts: Floats | None
    """What the wall clock adds to each row, if the clocks changed."""
    forms: list[Form]
    """How the arrivals, the calls and the ends were written."""
    lacks_dates: bool
    """Whether the arrivals are on a date that programs put on a time that has none."""
    rows_off_their_date: NDArray[np.uintp]
    """The arrivals whose timestamp is not on the date that was given for them."""

    def as_written(self) -> Self:
        """Return each row's times on the clock of its arrival."""
        if self.clock_shifts is None:
            return self
        return self._replace(
            arrived=self.arrived + self.clock_shifts,
            called=self.called + self.clock_shifts,
            ended=self.ended + self.clock_shifts,
        )

    def ends_of_waits(self) -> Floats:
        """The end of a visit with no call is when the person left. NaN is not known."""
        return np.where(np.isnan(self.called), self.ended, self.called)
