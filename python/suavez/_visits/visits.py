"""The public `Visits`: its signatures and their documentation. The work is in other modules."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from datetime import date as Date
from datetime import timedelta
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, Self

from suavez._columns import times
from suavez._columns.frames import Table, to_dict
from suavez._columns.tabular import Tabular
from suavez._policy import Policy
from suavez._stored import Stored
from suavez._visits import generating, load, pickling, slicing, statistics
from suavez._visits.calibration.calibrating import calibrate
from suavez._visits.reading.frame import ColumnName, take_columns
from suavez._visits.reading.log import read_log
from suavez._visits.record import Record, checked_policy
from suavez._visits.scenarios.replaying import replay
from suavez._visits.table import visits_table
from suavez._visits.titles import headline, title
from suavez._visits.what_ifs import staffing
from suavez._visits.what_ifs.assumptions import assume, read_scenario
from suavez._visits.what_ifs.comparing import check_scenarios, compare
from suavez.notebook import _html
from suavez.notebook._words import Words
from suavez.notebook.dropped import Dropped
from suavez.notebook.figures import Comparison, Figures, Fit, Load

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from suavez._core import _Date, _Desks, _Time
    from suavez.notebook.report import Report

_Minutes = float | timedelta
_By = str | Sequence[str] | None


class Visits(Stored, Tabular):
    """A log of visits, observed or simulated, over any number of days. Immutable.

    >>> log = Visits.generate(days=20, per_hour={"07:00": 20, "12:00": 0}, service=10, seed=1)
    >>> run = log.replay(desks={"07:00": 4, "13:00": 0}, policy=Policy.brazil())
    >>> run.stats(by="group", within=30).to_dict()["group"]
    ['80+', 'priority', 'general']

    Made by `from_frame`, `generate`, `calibrate`, `replay`, a queue's `to_visits`, or `log[mask]`.
    Waits are in minutes.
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
        called: ColumnName = ...,
        ended: ColumnName = ...,
        *,
        service: ColumnName = ...,
        date: str | Date | None = None,
        age: ColumnName = ...,
        born: str | None = None,
        flags: ColumnName | Mapping[str, str] = ...,
        triage: str | None = None,
        policy: Policy | None = None,
        desk: ColumnName = ...,
        appointment: str | None = None,
        left: Mapping[str, Any] | None = None,
        keep: str | Sequence[str] | None = None,
        missing: Any = None,
        month_first: bool | None = None,
        other_flags: str | Sequence[str] | None = None,
        errors: Literal["raise", "drop", "keep"] = "raise",
    ) -> Self:
        """Read a pandas, polars or pyarrow table, or a dict, given its columns' names.

        Only `arrived` is required. Where the default is `...`, a column of the argument's own name
        is used if there is one. Times are timestamps, day-first or ISO text, or times of day on
        `date`, a column or one date. A row with no call is someone who left. `flags` is a column
        of each person's flags, or a dict with a yes-or-no column for each flag. `policy`, by
        default `Policy.fifo()`, names the groups. `desk` tells `calibrate` who served each visit.
        The columns in `keep` are carried along, for `by` and the frames. With `appointment`, a wait
        starts no earlier than that. `left={"status": ["CANCELADO"]}` names more rows that left.

        `missing` lists values that stand for a blank, such as "0:00:00". With `month_first`,
        11/2/2019 is in November. `other_flags` are meant, though they look like the policy's own.
        One InputError tells of every fault, and has their `.rows`. With `errors="drop"`, bad and
        doubtful rows go into `dropped` instead; with "keep", doubtful ones are taken as written.
        """
        columns = take_columns(
            df,
            arrived=arrived,
            called=called,
            ended=ended,
            service=service,
            date=date,
            age=age,
            born=born,
            flags=flags,
            triage=triage,
            desk=desk,
            appointment=appointment,
            left=left,
            keep=keep,
        )
        record = read_log(
            columns,
            checked_policy(_or_fifo(policy)),
            missing=missing,
            month_first=month_first,
            other_flags=other_flags,
            errors=errors,
        )
        return cls._of(record)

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
        other_flags: str | Sequence[str] | None = None,
    ) -> Self:
        """Make up arrivals at random. Nobody is served until `replay` is given the desks.

        `per_hour` is a rate, or the rate from each time of day on. `service` is the mean of an
        exponential, or a column to draw from. `ages` is a column to draw from; without it, ages
        are spread evenly from 0 to 89. `flags` gives the share who have each flag, and `triage`
        the share of each level. `other_flags` are meant, though they look like the policy's own.
        """
        record = generating.generate(
            days=days,
            per_hour=per_hour,
            service=service,
            ages=ages,
            flags=flags,
            triage=triage,
            other_flags=times.as_list(other_flags),
            policy=_or_fifo(policy),
            start=start,
            seed=seed,
        )
        return cls._of(record)

    @property
    def policy(self) -> Policy:
        """The policy that names the groups, and that `replay` follows unless given another."""
        return self._record.policy

    @property
    def dropped(self) -> Dropped:
        """The rows of the frame that `from_frame` left out, each with its reason."""
        return Dropped(self._record.skipped.dropped())

    def calibrate(
        self, within: _Minutes | None = None, *, desks: _Desks | None = None, seed: int = 0
    ) -> Self:
        """Return the same rows, with the `desks`, `pause`, `delay` and patience that explain them.

        Those are the defaults of `replay`, `compare`, `staffing` and `estimate`, which calibrate a
        recorded log by themselves if need be. Call this to see the `fit`, which says how far to
        trust them, or to give `desks` where the roster is known. The fit needs no `within`; one
        that is given is the default of `compare`, of `staffing` and of its replays.
        """
        model = calibrate(self._record, _minutes(within), desks, seed)
        return self._of(replace(self._record, model=model))

    @property
    def desks(self) -> Any:
        """The roster that `calibrate` saw, date by date, or was given. None before that."""
        model = self._record.model
        return None if model is None else deepcopy(model.desks)

    @property
    def pause(self) -> float:
        """The minutes that a desk loses after each visit, as `calibrate` found. 0 before that."""
        model = self._record.model
        return 0.0 if model is None else model.behaviour.pause

    @property
    def delay(self) -> float:
        """The mean minutes before people can be called, as `calibrate` found. 0 before that."""
        model = self._record.model
        return 0.0 if model is None else model.behaviour.delay

    @property
    def mean_patience(self) -> float | None:
        """The mean minutes that people will wait, as `calibrate` found. None if nobody leaves."""
        model = self._record.model
        return None if model is None else model.behaviour.mean_patience

    @property
    def fit(self) -> Fit | None:
        """The log beside its replay, with the fit of days of another load. None before that."""
        model = self._record.model
        return None if model is None else model.fit

    def stats(self, by: _By = None, within: _Minutes | None = None) -> Figures:
        """Return the waits by "hour", "weekday", "day", "week", "month", "group" or "age".

        The column `within` is the share of everyone who came that was called in so many minutes,
        or by default within their group's target. `by` also takes "desk", the columns kept, or a
        list of any of these. Without it, there is one row.
        """
        minutes = self._within_of_a_replay(within)
        return Figures(statistics.stats(self._record, by, minutes), title(self._record), minutes)

    def load(self, by: _By = "hour") -> Load:
        """Return the mean day's arrivals, desks and queue, by any of `stats`' units of time.

        `busy` is the desks that are serving, and `desks` those that are open. A recorded log has
        the desks that `calibrate` sees in it, or was given.
        """
        units = load.read_units(by)
        return Load(load.load(load.hours_of(self._record), units), title(self._record))

    def report(
        self,
        path: str | PathLike[str] | None = None,
        *,
        within: _Minutes | None = None,
        lang: str = "en",
    ) -> Report:
        """Return one page for a director, which shows in Jupyter, and save it at `path` if given.

        It tells how the service is doing, when it is worst and why, and what other desks would do.
        A log whose fit is not to be trusted gets no advice. `lang` is "en" or "pt".
        """
        from suavez._visits.report import report

        minutes = self._within_of_a_fit(self._within_of_a_replay(within))
        return report(self._record, path, minutes, lang)

    def replay(
        self,
        desks: _Desks | None = None,
        *,
        policy: Policy | None = None,
        patience: _Minutes | Iterable[Any] | None = None,
        service: _Minutes | Iterable[Any] | None = None,
        seed: int = 0,
        pause: _Minutes | None = None,
        extra: _Desks | None = None,
        demand: float | None = None,
        like: Visits | None = None,
        delay: _Minutes | None = None,
        mean_patience: _Minutes | None = None,
    ) -> Self:
        """Serve the same arrivals under other conditions.

        A recorded log supplies what is not given, as `calibrate` finds it, or raises InputError if
        its fit is not to be trusted. `like` takes the pause, delay and patience from another log.
        Giving `pause` to a log that is not calibrated fits nothing, so 0 is the ideal clinic.

        `desks` is a number, or the number open from each time of day on, with none before the
        first. If the last is 0, whoever waits then or comes later that day is unserved. A dict
        from weekdays or dates to either gives each day its own. `extra` adds desks, or takes them
        away, while some are open. `demand=1.15` brings 15% more people.

        A desk loses `pause` minutes after a visit, a person cannot be called for `delay` minutes,
        and they leave after `mean_patience`, each on average. A person leaves unless called within
        `patience`, and `service` replaces the recorded minutes; each of these two is one value for
        everyone, or a column with a value for each person. All that is drawn follows `seed`.
        """
        _, conditions = read_scenario(
            self._record,
            seed,
            desks=desks,
            extra=extra,
            policy=policy,
            patience=patience,
            service=service,
            pause=pause,
            demand=demand,
            like=_record_of(like),
            delay=delay,
            mean_patience=mean_patience,
        )
        (record,) = replay([conditions])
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

        A scenario is a dict of `replay`'s arguments, or None for this log as it is. On a recorded
        log, `{}` is the fitted replay, which is the one to measure gains from. All use the same
        draws and this log's groups. The intervals hold the fit's doubt as well as the days'.
        """
        check_scenarios(scenarios)
        read = {
            name: {**settings, "like": _record_of(settings.get("like"))} if settings else settings
            for name, settings in scenarios.items()
        }
        minutes = self._within_of_a_fit(within, *(each["like"] for each in read.values() if each))
        table, bases = compare(self._record, read, by=by, within=minutes, seed=seed)
        return Comparison(table, minutes, bases)

    def staffing(
        self,
        within: _Minutes | None = None,
        share: float = 0.9,
        opens: _Time | None = None,
        closes: _Time | None = None,
        *,
        policy: Policy | None = None,
        patience: _Minutes | Iterable[Any] | None = None,
        service: _Minutes | Iterable[Any] | None = None,
        seed: int = 0,
        pause: _Minutes | None = None,
        by: Literal["weekday"] | None = None,
        each: str | Sequence[str] | None = None,
        shift: float | timedelta | None = None,
        demand: float | None = None,
        like: Visits | None = None,
        delay: _Minutes | None = None,
        mean_patience: _Minutes | None = None,
    ) -> dict[str, Any]:
        """Return `desks` for each hour at which `replay` calls that share of everyone in time.

        `by="weekday"` plans each weekday apart. `each` is "group", "hour" or both, to meet the
        share in every one. With `shift`, a desk that opens stays so many hours, or until closing.
        The plan is for the hours in which people come, unless `opens` and `closes` say otherwise,
        and staffs no recurring closure. The other arguments are `replay`'s.

        Every open hour has at least one desk, and no other can be spared. Raises InputError, with
        the reason, if no number of desks is enough.
        """
        goal = staffing.read_goal(
            self._within_of_a_fit(within, _record_of(like)), share, each, shift
        )
        assumptions = assume(
            self._record,
            seed,
            policy=policy,
            patience=patience,
            service=service,
            pause=pause,
            demand=demand,
            like=_record_of(like),
            delay=delay,
            mean_patience=mean_patience,
        )
        return staffing.plan(assumptions, goal, by=by, opens=opens, closes=closes)

    def plot(
        self,
        kind: Literal["wait", "hour", "heatmap", "load", "length", "fit"] = "wait",
        ax: Axes | None = None,
        *,
        by: _By = None,
        within: _Minutes | None = None,
        lang: str = "en",
    ) -> Axes:
        """Plot the waits, or with "hour" the waits by hour, for each group or each value of `by`.

        A line marks `within`, or else each group's target. "heatmap" is the share in time by
        weekday and hour, "load" the mean day's arrivals and desks above its waits, and "length" the
        queue over time. "fit" is a calibrated log beside its replay. `lang` is "en" or "pt".
        """
        from suavez._visits.plots import plot

        return plot(self._record, kind, ax, by, self._within_of_a_replay(within), Words(lang))

    def __getitem__(self, mask: Iterable[Any]) -> Self:
        """Return the log of the rows for which `mask` is True. Whole days stay calibrated."""
        return self._of(slicing.select(self._record, mask))

    # Python would otherwise iterate by asking for `log[0]`.
    __iter__ = None

    def __len__(self) -> int:
        return len(self._record)

    def __repr__(self) -> str:
        return f"<Visits: {headline(self._record)}>"

    def _within_of_a_replay(self, given: _Minutes | None) -> float | None:
        basis = self._record.basis
        return basis.within if given is None and basis is not None else _minutes(given)

    def _within_of_a_fit(self, given: _Minutes | None, *likes: Record | None) -> float | None:
        models = [log.model for log in (self._record, *likes) if log is not None]
        carried = [model.within for model in models if model and model.within is not None]
        return carried[0] if given is None and carried else _minutes(given)

    def _table(self) -> Table:
        return visits_table(self._record)

    def _repr_html_(self) -> str:
        first_rows = to_dict(visits_table(self._record, _html.ROWS))
        groups = self._record.labels().names
        return _html.table_html(headline(self._record), first_rows, total=len(self), groups=groups)

    def _store(self) -> dict[str, Any]:
        return pickling.store(self._record)

    def _load(self, state: dict[str, Any]) -> None:
        self._record = pickling.load(state)


def _or_fifo(policy: Policy | None) -> Policy:
    return Policy.fifo() if policy is None else policy


def _minutes(within: _Minutes | None) -> float | None:
    return None if within is None else times.length(within, "within")


def _record_of(like: Visits | None) -> Record | None:
    if not isinstance(like, Visits | None):
        raise TypeError(f"like must be a Visits, not {type(like).__name__}")
    return None if like is None else like._record
