"""The public `Visits`, whose methods hand their work to these modules.

- `record`: the arrays that a log keeps. `pickling` stores them.
- `table`: the columns that a user sees, and how to add one.
- `reading`, `generating`, `live`: a record from a frame, from chance, and from a live queue.
- `scenarios`: `replay` and `compare`.
- `statistics`, `intervals`: the columns of `stats` and `compare`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import date as Date
from datetime import timedelta
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from suavez import _core
from suavez._policy import Policy
from suavez._stored import Stored
from suavez._tables import times
from suavez._tables.frames import Table, to_dict
from suavez._tables.reading import has_column, pick, pick_flags
from suavez._tables.tabular import Tabular
from suavez._visits import generating, pickling, reading, statistics
from suavez._visits.record import Record
from suavez._visits.scenarios import Job, compare, replay
from suavez._visits.table import visits_table
from suavez.notebook import _html
from suavez.notebook.figures import Comparison, Figures

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from suavez._core import _Date, _Desks, _Time

_Minutes = float | timedelta
_By = str | Sequence[str] | None
_ColumnName = str | EllipsisType | None
"""None is no column. `...` is the column that has the argument's own name, if there is one."""


class Visits(Stored, Tabular):
    """A log of visits, observed or simulated, over any number of days. Immutable.

    >>> log = Visits.generate(days=20, per_hour={"07:00": 20, "12:00": 0}, service=10, seed=1)
    >>> run = log.replay(desks={"07:00": 4, "13:00": 0}, policy=Policy.brazil())
    >>> run.stats(by="group", within=30).to_dict()["group"]
    ['80+', 'priority', 'general']

    Made by `from_frame`, `generate`, `replay` or a queue's `to_visits`. Waits are in minutes.
    """

    __module__ = "suavez"
    _record: Record

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make Visits with Visits.from_frame or Visits.generate")

    @classmethod
    def _of(cls, record: Record) -> Self:
        visits = object.__new__(cls)
        visits._record = record
        return visits

    @classmethod
    def from_frame(
        cls,
        df: Any,
        arrived: str = "arrived",
        called: _ColumnName = ...,
        ended: _ColumnName = ...,
        *,
        service: _ColumnName = ...,
        date: str | Date | None = None,
        age: _ColumnName = ...,
        born: str | None = None,
        flags: _ColumnName | Mapping[str, str] = ...,
        triage: str | None = None,
        policy: Policy | None = None,
    ) -> Self:
        """Read a pandas, polars or pyarrow table, or a dict, given its columns' names.

        Only `arrived` is required. Where the default is `...`, a column of the argument's own name
        is used if there is one. Times are timestamps, day-first or ISO text, or times of day on
        `date`, a column or one date. A row with no call is someone who left. `flags` is a column
        of each person's flags, or a dict with a yes-or-no column for each flag. `policy`, by
        default `Policy.fifo()`, names the groups. A bad row raises InputError.
        """
        if born is not None and age not in (..., None):
            raise TypeError("give either age or born, not both")
        # What the caller named is not overruled by a column that happens to be there.
        if born is not None:
            age = None
        if service is ... and ended not in (..., None):
            service = None

        columns = {
            "arrived": pick(df, arrived),
            "called": _optional_column(df, called, "called"),
            "ended": _optional_column(df, ended, "ended"),
            "service": _optional_column(df, service, "service"),
            "age": _optional_column(df, age, "age"),
            "born": _optional_column(df, born, "born"),
            "triage": _optional_column(df, triage, "triage"),
            "date": date if isinstance(date, Date) else _optional_column(df, date, "date"),
            "flags": pick_flags(df, flags),
        }
        if policy is None:
            policy = Policy.fifo()
        return cls._of(reading.read(columns, policy))

    @classmethod
    def generate(
        cls,
        days: int,
        per_hour: float | Mapping[Any, float],
        service: _Minutes | Iterable[Any],
        *,
        ages: Iterable[Any] | None = None,
        flags: Mapping[str, float] | None = None,
        triage: Mapping[Any, float] | None = None,
        policy: Policy | None = None,
        start: _Date = "01/01/2024",
        seed: int = 0,
    ) -> Self:
        """Make up arrivals at random. Nobody is served until `replay` is given the desks.

        `per_hour` is a rate, or the rate from each time of day on. `service` is the mean of an
        exponential, or a column to draw from. `ages` is a column to draw from; without it, ages
        are spread evenly from 0 to 89. `flags` gives the share who have each flag, and `triage`
        the share of each level.
        """
        if not isinstance(flags, Mapping | None) or not isinstance(triage, Mapping | None):
            raise TypeError('flags and triage must be dicts of shares, as in {"pregnant": 0.05}')
        if policy is None:
            policy = Policy.fifo()
        record = generating.generate(
            days=days,
            per_hour=per_hour,
            service=service,
            ages=ages,
            flags=flags or {},
            triage=triage or {},
            policy=policy,
            start=start,
            seed=seed,
        )
        return cls._of(record)

    @property
    def policy(self) -> Policy:
        """The policy that names the groups, and that `replay` follows unless given another."""
        return self._record.policy

    def stats(self, by: _By = None, within: _Minutes | None = None) -> Figures:
        """Return the waits by any of "group", "day", "weekday", "hour" and "age", or in one row.

        The column `within` is the share of everyone who came that was called in so many minutes,
        or by default within their group's target.
        """
        record = self._record
        breakdown = statistics.break_down(record, by)
        targets = statistics.targets(record, within)
        table = breakdown.keys | statistics.figures(record, breakdown, targets)
        return Figures(table, record.setting, _minutes(within))

    def replay(
        self,
        desks: _Desks,
        *,
        policy: Policy | None = None,
        patience: _Minutes | Iterable[Any] | None = None,
        service: _Minutes | Iterable[Any] | None = None,
        seed: int = 0,
    ) -> Self:
        """Serve the same arrivals under other conditions.

        `desks` is a number, or the number open from each time of day on, with none before the
        first. If the last is 0, whoever waits then or comes later that day is unserved. A person
        leaves unless called within `patience`, and `service` replaces the recorded minutes. Each
        of the two is one value for everyone, or a column with a value for each person. Whoever
        has no service time gets one drawn from the others, by `seed`.
        """
        demand = self._record.demand(seed, policy, patience=patience, service=service)
        (record,) = replay([Job(demand, desks)])
        return self._of(record)

    def compare(
        self,
        scenarios: Mapping[str, Mapping[str, Any] | None],
        *,
        by: _By = None,
        within: _Minutes | None = None,
        seed: int = 0,
    ) -> Comparison:
        """Return `stats` for each scenario, with 95% intervals and the gain over the first.

        A scenario is a dict of `replay`'s arguments, or None for this log as it is. All use the
        same draws and this log's groups.
        """
        table = compare(self._record, scenarios, by=by, within=within, seed=seed)
        return Comparison(table, "by scenario", _minutes(within))

    def staffing(
        self,
        within: _Minutes | None = None,
        share: float = 0.9,
        opens: _Time = "00:00",
        closes: _Time | None = None,
        *,
        policy: Policy | None = None,
        patience: _Minutes | Iterable[Any] | None = None,
        service: _Minutes | Iterable[Any] | None = None,
        seed: int = 0,
    ) -> dict[str, int]:
        """Return `desks` for each hour at which `replay` calls that share of everyone in time.

        Every hour has at least one desk, and taking one from an hour that has more would miss the
        share. The last entry is 0 at `closes`. Raises InputError, with the reason, if no number of
        desks is enough.
        """
        demand = self._record.demand(seed, policy, patience=patience, service=service)
        return dict(_core.staffing(demand, _minutes(within), share, opens, closes))

    def plot(
        self,
        kind: Literal["wait", "length", "hour"] = "wait",
        ax: Axes | None = None,
        *,
        within: _Minutes | None = None,
    ) -> Axes:
        """Plot each group's waits, the queue's length over time, or the waits by hour of arrival.

        A line marks `within`, or else each group's target.
        """
        from suavez.notebook import _visit_plots as plots
        from suavez.notebook._canvas import check_kind

        check_kind(kind, "wait", "length", "hour")
        record = self._record
        groups = record.labels()
        targets = plots.target_lines(record.policy, _minutes(within))
        if kind == "wait":
            return plots.plot_wait(record.waits(), groups, targets, setting=record.setting, ax=ax)
        if kind == "hour":
            figures = self.stats(["group", "hour"])._table()
            return plots.plot_hour(figures, targets, setting=record.setting, ax=ax)
        arrived = record.people.arrived
        return plots.plot_length(arrived, record.until, groups, setting=record.setting, ax=ax)

    def __len__(self) -> int:
        return len(self._record)

    def __repr__(self) -> str:
        return f"<Visits: {self._headline()}>"

    def _headline(self) -> str:
        """Return a line such as "3 visits on 01/10/2024 (as recorded): 2 served, 1 left"."""
        record = self._record
        if len(record) == 0:
            return f"0 visits ({record.setting})"
        noun = "visit" if len(record) == 1 else "visits"
        return f"{len(record):,} {noun} {_dates(record)} ({record.setting}): {_outcomes(record)}"

    def _table(self) -> Table:
        return visits_table(self._record)

    def _repr_html_(self) -> str:
        first_rows = to_dict(visits_table(self._record, _html.ROWS))
        groups = self._record.labels().names
        return _html.table_html(self._headline(), first_rows, total=len(self), groups=groups)

    def _store(self) -> dict[str, Any]:
        return pickling.store(self._record)

    def _load(self, state: dict[str, Any]) -> None:
        self._record = pickling.load(state)


def _optional_column(frame: Any, name: _ColumnName, usual_name: str) -> Any:
    if name is ...:
        name = usual_name if has_column(frame, usual_name) else None
    if name is None:
        return None
    return pick(frame, name)


def _minutes(within: _Minutes | None) -> float | None:
    return None if within is None else times.length(within, "within")


def _dates(record: Record) -> str:
    first, last = times.as_datetimes(record.people.arrived[[0, -1]]).tolist()
    if first.date() == last.date():
        return f"on {first:%d/%m/%Y}"
    return f"from {first:%d/%m/%Y} to {last:%d/%m/%Y}"


def _outcomes(record: Record) -> str:
    counts = np.bincount(record.outcomes, minlength=len(_core.OUTCOMES))
    return ", ".join(
        f"{count:,} {outcome}"
        for outcome, count in zip(_core.OUTCOMES, counts, strict=True)
        if count > 0
    )
