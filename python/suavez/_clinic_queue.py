"""The public `clinic_queue`. Whatever needs numpy is imported on first use."""

from __future__ import annotations

from suavez import _core
from suavez._columns.tabular import Tabular
from suavez._core import CHILD_MAX_AGE, ELDER_MIN_AGE, Ticket
from suavez._policy import Policy

TYPE_CHECKING = False  # importing typing would slow the command's start
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from datetime import timedelta
    from types import EllipsisType
    from typing import Any, Literal, Self

    import numpy as np
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from suavez._columns.frames import Table
    from suavez._core import _Date, _Desks, _Time
    from suavez._visits.visits import Visits
    from suavez.notebook.statistics import Explanation, QueueStats, Quote
    from suavez.notebook.waits import Waits


class clinic_queue(_core.clinic_queue, Tabular):
    """A clinic's queue on one day, in the order of a `Policy`.

    The default is the statement's: children, youngest first; then the others, oldest first.
    A date is a `date`, `datetime`, `Timestamp`, `datetime64`, or a string: day first or ISO.

    >>> queue = clinic_queue("10/10/2018")
    >>> adult = queue.join("11/10/1979")
    >>> child = queue.join("21/10/2011", name="Clara")
    >>> adult.ahead, queue.position(adult), queue.serve().name
    (0, 1, 'Clara')

    `len`, iteration, indexing, slices and `in` see those who wait, in order. Equality, copies,
    pickles and the table cover everyone who ever joined. One person's operation is O(log n).
    """

    __module__ = "suavez"
    __slots__ = ()

    @property
    def policy(self) -> Policy:
        """The rule that orders this queue."""
        return Policy(self._policy())

    def join_many(
        self,
        births: Iterable[Any],
        names: Iterable[Any] | None = None,
        *,
        flags: Iterable[Any] | Mapping[str, Iterable[Any]] | None = None,
        at: Iterable[Any] | None = None,
    ) -> NDArray[np.int64]:
        """Join everyone in turn, and return how many were ahead of each on joining.

        A column is any iterable, or one of numpy, pandas, polars or pyarrow. `flags` is a column
        of each person's flags, or a dict with a yes-or-no column for each flag. A bad row raises
        InputError, and then nobody has joined.
        """
        from suavez._columns.columns import column

        born = column(births, "births")
        named = None if names is None else column(names, "names")
        if at is not None:
            from suavez._columns.times import time_column

            at = time_column(at, "time")
        if flags is not None:
            from suavez._columns.flags import flag_column

            flags = flag_column(flags)
        return self._join_many(born, names=named, flags=flags, at=at)

    @staticmethod
    def ranks(
        day: _Date,
        births: Iterable[Any],
        *,
        child_max_age: int = CHILD_MAX_AGE,
        elder_min_age: int = ELDER_MIN_AGE,
    ) -> NDArray[np.int64]:
        """Return what `join_many` would on an empty queue, keeping no state."""
        from suavez._columns.columns import column

        births = column(births, "births")
        return _core.clinic_queue._ranks(day, births, child_max_age, elder_min_age)

    @classmethod
    def from_frame(
        cls,
        df: Any,
        day: _Date,
        born: str = "born",
        name: str | EllipsisType | None = ...,
        *,
        child_max_age: int = CHILD_MAX_AGE,
        elder_min_age: int = ELDER_MIN_AGE,
        policy: Policy | None = None,
        flags: str | Mapping[str, str] | EllipsisType | None = ...,
        at: str | None = None,
        state: str | EllipsisType | None = ...,
    ) -> Self:
        """Make one from a pandas, polars or pyarrow table, or a dict; its rows join in order.

        `born`, `name`, `flags` and `at` name the columns that `join_many` takes. Under a policy
        with flags, a column called "flags" is used unless another is named here, or None.

        A queue's own table has a column "state". Then only those who were waiting wait, and all
        keep their numbers and names. With at="arrived" they keep their times too.
        """
        from suavez._columns.columns import has_column, pick
        from suavez._columns.flags import pick_flags
        from suavez._resuming import read_states, resume

        # A subclass's constructor need not know of policies.
        rule = {} if policy is None else {"policy": policy}
        queue = cls(day, child_max_age=child_max_age, elder_min_age=elder_min_age, **rule)
        births = pick(df, born)
        states = read_states(df, state)
        if name is ...:
            name = "name" if states is not None and has_column(df, "name") else None
        names = None if name is None else pick(df, name)
        if flags is ... and not queue._policy().flags:
            flags = None
        times = None if at is None else pick(df, at)
        everyone = queue if states is None else clinic_queue(queue.day, policy=queue.policy)
        clinic_queue.join_many(everyone, births, names, flags=pick_flags(df, flags), at=times)
        if states is not None:
            resume(queue, df, states, everyone)
        return queue

    @staticmethod
    def simulate(
        day: _Date,
        births: Iterable[Any],
        arrivals: Iterable[Any],
        service: Iterable[Any] | float | timedelta | np.timedelta64,
        desks: float = 1,
        order: Literal["priority", "fifo"] = "priority",
        *,
        child_max_age: int = CHILD_MAX_AGE,
        elder_min_age: int = ELDER_MIN_AGE,
    ) -> Waits:
        """Serve everyone at `desks` desks, and return how long each waited, in minutes.

        `arrivals` are minutes since opening, in any order, or timestamps or times of day.
        `service` is minutes or durations, one per person or one for all. Service is never
        interrupted, and everyone who has arrived by an instant is in the queue before a free desk
        calls the next. For opening hours, policies or many days, see `Visits`.
        """
        from suavez._visits.scenarios.one_day import simulate

        empty = _core.clinic_queue(day, child_max_age=child_max_age, elder_min_age=elder_min_age)
        return simulate(empty, births, arrivals, service, desks, order)

    def explain(self, ticket: Ticket | int, lang: Literal["en", "pt"] = "en") -> Explanation:
        """Return who is now ahead of a ticket, by group. Raises KeyError if it is not waiting."""
        from suavez.notebook.statistics import Explanation

        return Explanation._of(self, ticket, lang)

    def estimate(
        self,
        ticket: Ticket | int,
        history: Visits,
        desks: _Desks | None = None,
        *,
        at: _Time | None = None,
        seed: int = 0,
    ) -> Quote:
        """Return how long a ticket is likely to wait, in minutes from `at` or the last time.

        The day is played forward many times, with later arrivals and services from `history`.
        `desks` is as in `Visits.replay`; those that are open are taken to be busy now. A history
        from `calibrate` has desks of its own, and corrects the quote by how quotes fared on it.
        """
        from suavez._visits.live import estimate

        return estimate(self, ticket, history, desks=desks, at=at, seed=seed)

    def to_visits(self) -> Visits:
        """Return the day so far as a log. Every arrival and every call needs its time.

        With the times of `finish`, it is a log that `calibrate` takes.
        """
        from suavez._visits.live import to_visits

        return to_visits(self)

    def stats(self) -> QueueStats:
        """Return the counts, and each group's figures over everyone who ever joined."""
        from suavez.notebook.statistics import QueueStats

        return QueueStats._of(self)

    def plot(
        self,
        kind: Literal["ahead", "overtaken", "waiting"] = "ahead",
        ax: Axes | None = None,
        *,
        lang: str = "en",
    ) -> Axes:
        """Plot, by age: people ahead on joining, times overtaken, or who is waiting."""
        from suavez.notebook._plots import plot_queue
        from suavez.notebook._tabulate import queue_figures
        from suavez.notebook._words import Words

        figures = queue_figures(self, self._to_columns(with_names=False))
        return plot_queue(figures, kind, ax, Words(lang))

    def _table(self) -> Table:
        from suavez.notebook._tabulate import queue_table

        return queue_table(self)

    def _repr_html_(self) -> str:
        from suavez.notebook._html import records_html, tally_text

        caption = f"Queue on {self.day:%d/%m/%Y}: {tally_text(*self._tally())}"
        groups = [group.name for group in self.policy.groups]
        return records_html(caption, self, Ticket, first=0, groups=groups)
