"""The rows of a frame that its log lacks: those that were dropped, and those that were blank."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from suavez._columns.frames import NO_LABEL, Labels, Table, take


class Skipped(NamedTuple):
    rows: NDArray[np.intp]
    """They are in order."""
    reasons: Labels
    """A blank row has none, since it was no visit."""

    def dropped(self) -> Table:
        has_reason = self.reasons.codes != NO_LABEL
        return {"row": self.rows[has_reason], "reason": take(self.reasons, has_reason)}

    def rows_among(self, size: int, log_size: int) -> NDArray[np.intp]:
        """Return the rows to pass over in a user's column of that size.

        It may be for the log's rows or for the frame's, and its size alone tells which.
        """
        return self.rows if size == log_size + len(self.rows) else self.rows[:0]

    def within(self, is_chosen: NDArray[np.bool_]) -> Self:
        """Return those of the frame that a mask of its rows would leave."""
        stays = is_chosen[self.rows]
        new_rows = (np.cumsum(is_chosen) - 1)[self.rows[stays]]
        return type(self)(new_rows, take(self.reasons, stays))


NONE_SKIPPED = Skipped(np.empty(0, np.intp), Labels(np.empty(0, np.int32), []))
