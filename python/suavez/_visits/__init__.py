"""The public `Visits`."""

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
from suavez._visits import generating, reading, statistics
from suavez._visits.record import Record
from suavez._visits.scenarios import compare, replay
from suavez.notebook import _html
from suavez.notebook.figures import Comparison, Figures

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from suavez._core import _Date, _Desks, _Time

_Minutes = float | timedelta
_By = str | Sequence[str] | None
_Usual = str | EllipsisType | None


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
        called: _Usual = ...,
        ended: _Usual = ...,
        *,
        service: _Usual = ...,
        date: str | Date | None = None,
        age: _Usual = ...,
        born: str | None = None,
        flags: _Usual | Mapping[str, str] = ...,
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
        age = None if born is not None else age
        service = None if service is ... and ended not in (..., None) else service

        def optional(role: str, name: _Usual) -> Any:
            if name is ...:
                name = role if has_column(df, role) else None
            return None if name is None else pick(df, name)

        named: dict[str, _Usual] = {
            "called": called,
            "ended": ended,
            "service": service,
            "age": age,
            "born": born,
            "triage": triage,
        }
        columns = {"arrived": pick(df, arrived)} | {
            role: optional(role, name) for role, name in named.items()
        }
        columns |= {
            "date": date if isinstance(date, Date) else optional("date", date),
            "flags": pick_flags(df, flags),
        }
        return cls._of(reading.read(columns, Policy.fifo() if policy is None else policy))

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
        exponential, or a column to draw from, as `ages` is; ages are otherwise even from 0 to 89.
        `flags` gives the share who have each flag, and `triage` the share of each level.
        """
        policy = Policy.fifo() if policy is None else policy
        if not all(isinstance(shares, Mapping | None) for shares in (flags, triage)):
            raise TypeError('flags and triage must be dicts of shares, as in {"pregnant": 0.05}')
        return cls._of(
            generating.generate(
                days, per_hour, service, ages, flags or {}, triage or None, policy, start, seed
            )
        )

    @property
    def policy(self) -> Policy:
        """What names the groups, and what `replay` follows unless told otherwise."""
        return self._record.policy

    def stats(self, by: _By = None, within: _Minutes | None = None) -> Figures:
        """Return the waits by any of "group", "day", "weekday", "hour" and "age", or in one row.

        The column `within` is the share of everyone who came that was called in so many minutes,
        or by default within their group's target.
        """
        rows, limits = statistics.cells(self._record, by), statistics.targets(self._record, within)
        table = rows.keys | statistics.figures(self._record, rows, limits)
        return Figures(table, self._record.setting, _minutes(within))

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
        leaves unless called within `patience`. `service` replaces the recorded minutes; both are
        for all or for each. Whoever has no service time gets one drawn from the others, by `seed`.
        """
        (record,) = replay([(self._record.demand(seed, policy, patience, service), desks)])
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
        table = compare(self._record, scenarios, by, within, seed)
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

        No hour can lose a desk, down to one, without missing that. The last entry is 0 at `closes`.
        Raises InputError, with the reason, if no number of desks is enough.
        """
        demand = self._record.demand(seed, policy, patience, service)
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

        record = self._record
        plots.check_kind(kind, "wait", "length", "hour")
        lines = plots.target_lines(record.policy, _minutes(within))
        if kind == "wait":
            return plots.plot_wait(record.waits(), record.labels(), lines, record.setting, ax)
        if kind == "hour":
            return plots.plot_hour(
                self.stats(["group", "hour"])._table(), lines, record.setting, ax
            )
        return plots.plot_length(
            record.people.arrived, record.until, record.labels(), record.setting, ax
        )

    def __len__(self) -> int:
        return len(self._record)

    def __repr__(self) -> str:
        return f"<Visits: {self._headline()}>"

    def _headline(self) -> str:
        record = self._record
        ends = times.as_datetimes(record.people.arrived[[0, -1] if len(self) else []]).tolist()
        days = list(dict.fromkeys(f"{end:%d/%m/%Y}" for end in ends))
        when = ["", " on {}", " from {} to {}"][len(days)].format(*days)
        counts = zip(np.bincount(record.outcomes, minlength=3), _core.OUTCOMES, strict=True)
        outcomes = ", ".join(f"{count:,} {outcome}" for count, outcome in counts if count)
        visits = f"{len(self):,} {'visit' if len(self) == 1 else 'visits'}"
        return f"{visits}{when} ({record.setting}){': ' if outcomes else ''}{outcomes}"

    def _table(self) -> Table:
        return self._record.table()

    def _repr_html_(self) -> str:
        first = to_dict(self._record.table(_html.ROWS))
        return _html.table_html(self._headline(), first, len(self), self._record.labels().names)

    def _store(self) -> dict[str, Any]:
        return self._record.store()

    def _load(self, state: dict[str, Any]) -> None:
        self._record = Record.load(state)


def _minutes(within: _Minutes | None) -> float | None:
    return None if within is None else times.length(within, "within")
