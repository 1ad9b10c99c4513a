"""The public `clinic_queue`. Whatever needs numpy is imported on first use."""

from __future__ import annotations

from suavez import _core
from suavez._core import CHILD_MAX_AGE, ELDER_MIN_AGE, Ticket
from suavez.notebook._tabular import Tabular

TYPE_CHECKING = False  # importing typing would slow the command's start
if TYPE_CHECKING:
    from collections.abc import Iterable
    from datetime import timedelta
    from typing import Any, Literal, Self

    import numpy as np
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from suavez._core import _Date
    from suavez.notebook._frames import Table
    from suavez.notebook.statistics import Explanation, QueueStats
    from suavez.notebook.waits import Waits


class clinic_queue(_core.clinic_queue, Tabular):
    """A clinic's queue on one day: children, youngest first; then the others, oldest first.

    A date is a `date`, `datetime`, `Timestamp`, `datetime64`, or a string: day first or ISO.

    >>> queue = clinic_queue("10/10/2018")
    >>> adult = queue.join("11/10/1979")
    >>> child = queue.join("21/10/2011", name="Clara")
    >>> adult.ahead, queue.position(adult), queue.serve().name
    (0, 1, 'Clara')

    Len, iteration, indexing, slices and `in` see those who wait, in order. Equality, copies,
    pickles and the table cover everyone who ever joined. One person's operation is O(log n).
    """

    __module__ = "suavez"
    __slots__ = ()

    def join_many(
        self, births: Iterable[Any], names: Iterable[Any] | None = None
    ) -> NDArray[np.int64]:
        """Join everyone in turn, and return how many were ahead of each on joining.

        A column is any iterable, or one of numpy, pandas, polars or pyarrow. A bad row raises
        InputError, and then nobody has joined.
        """
        from suavez._columns import column

        return self._join_many(
            column(births, "births"), None if names is None else column(names, "names")
        )

    @staticmethod
    def ranks(
        day: _Date,
        births: Iterable[Any],
        *,
        child_max_age: int = CHILD_MAX_AGE,
        elder_min_age: int = ELDER_MIN_AGE,
    ) -> NDArray[np.int64]:
        """Return what `join_many` would on an empty queue, keeping no state."""
        from suavez._columns import column

        empty = _core.clinic_queue(day, child_max_age=child_max_age, elder_min_age=elder_min_age)
        return empty._ranks(column(births, "births"))

    @classmethod
    def from_frame(
        cls,
        df: Any,
        day: _Date,
        born: str = "born",
        name: str | None = None,
        *,
        child_max_age: int = CHILD_MAX_AGE,
        elder_min_age: int = ELDER_MIN_AGE,
    ) -> Self:
        """Make one from a pandas, polars or pyarrow table, or a dict; its rows join in order."""
        from suavez._columns import frame_column

        queue = cls(day, child_max_age=child_max_age, elder_min_age=elder_min_age)
        queue._join_many(frame_column(df, born), None if name is None else frame_column(df, name))
        return queue

    @staticmethod
    def simulate(
        day: _Date,
        births: Iterable[Any],
        arrivals: Iterable[Any],
        service: Iterable[Any] | float | timedelta | np.timedelta64,
        desks: int = 1,
        order: Literal["priority", "fifo"] = "priority",
        *,
        child_max_age: int = CHILD_MAX_AGE,
        elder_min_age: int = ELDER_MIN_AGE,
    ) -> Waits:
        """Serve everyone at `desks` desks, and return how long each waited, in minutes.

        `arrivals` are minutes since opening, in any order, or timestamps. `service` is minutes
        or durations, one per person or one for all. Service is never interrupted, and everyone
        who has arrived by an instant is in the queue before a free desk calls the next.
        """
        from suavez._columns import column
        from suavez._times import arrival_minutes, service_minutes
        from suavez.notebook.waits import Waits

        if order not in ("priority", "fifo"):
            raise ValueError(f'order must be "priority" or "fifo", not {order!r}')
        empty = _core.clinic_queue(day, child_max_age=child_max_age, elder_min_age=elder_min_age)
        minutes, from_first = arrival_minutes(arrivals)
        columns = empty._simulate(
            column(births, "births"), minutes, service_minutes(service), desks, order == "priority"
        )
        return Waits(columns, int(desks), order, from_first)

    def explain(self, ticket: Ticket | int) -> Explanation:
        """Return who is now ahead of a ticket, by group. Raises KeyError if it is not waiting."""
        from suavez.notebook.statistics import Explanation

        waiting, ahead = self._explain(ticket)
        return Explanation(waiting, *ahead)

    def stats(self) -> QueueStats:
        """Return the counts, and each group's figures over everyone who ever joined."""
        from suavez.notebook.statistics import QueueStats

        return QueueStats._of(self)

    def plot(
        self, kind: Literal["ahead", "overtaken", "waiting"] = "ahead", ax: Axes | None = None
    ) -> Axes:
        """Plot, by age: people ahead on joining, times overtaken, or who is waiting."""
        from suavez.notebook._plots import plot_queue

        return plot_queue(self._table(), kind, ax)

    def _table(self) -> Table:
        from suavez.notebook._tables import queue_table

        return queue_table(self)

    def _repr_html_(self) -> str:
        from suavez.notebook._html import records_html

        caption = "Queue on {:%d/%m/%Y}: {:,} waiting, {:,} served, {:,} left"
        return records_html(caption.format(self.day, *self._tally()), self, Ticket, first=0)
