"""The table of `stats`: `break_down` makes its rows, and `figures` its columns.

To add a figure, add it to `figures` and to `NAMES`. `compare` and a log's `fit` then have it too.
A `Figures` from an old pickle lacks it. Describe it in docs/visits.md.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._columns.any_column import ranks
from suavez._columns.frames import Labels, Table, take, with_gaps
from suavez._columns.times import DAY, HOUR, Floats
from suavez._core import UNKNOWN_AGE, WEEKDAYS
from suavez._visits.record import LEFT, SERVED, UNSERVED, Record

Ints = NDArray[np.int64]

NAMES = {
    *("day", "weekday", "hour", "count", "served", "left", "mean", "median", "p90", "max"),
    *("within", "scenario", "desk_hours", "within_low", "within_high", "gain", "gain_low"),
    *("gain_high", "unserved", "mean_service"),
}
"""What `stats` and `compare` add to a log's names. A kept column may be beside any of them."""
UNITS_OF_TIME = ("hour", "weekday", "day", "week", "month")
WEEKDAY_OF_DAY_0 = WEEKDAYS.index("Thursday")  # 1 January 1970
_AGE_BANDS = (*(f"{age}-{age + 9}" for age in range(0, 90, 10)), "90+", "unknown")


class Breakdown(NamedTuple):
    """How `by` divides the people among the rows of a table of figures."""

    keys: Table
    """A column for each name in `by`, with its value in each row."""
    row_of: Ints
    """The row in which each person counts."""
    sizes: Ints
    """How many people count in each row."""

    @property
    def row_count(self) -> int:
        return len(self.sizes)

    def sum(self, values: NDArray[Any]) -> Floats:
        """Given a value for each person, return the sum in each row."""
        return np.bincount(self.row_of, weights=values, minlength=self.row_count).astype(np.float64)

    def mean(self, values: NDArray[Any]) -> Floats:
        """Given a value for each person, return the mean in each row."""
        return _mean(self.sum(values), self.sizes)


def _mean(sums: Floats, counts: Ints) -> Floats:
    """The mean of nobody is NaN."""
    means: Floats = sums / np.where(counts > 0, counts, np.nan)
    return means


def stats(record: Record, by: str | Sequence[str] | None, within: float | None) -> Table:
    breakdown = break_down(record, by)
    return breakdown.keys | figures(record, breakdown, targets(record, within))


def break_down_alike(records: Sequence[Record], by: str | Sequence[str] | None) -> list[Breakdown]:
    """Make the same rows for several records of one policy, though other people came in each."""
    if all(record.people is records[0].people for record in records):
        return [break_down(records[0], by)] * len(records)
    names = [by] if isinstance(by, str) else by or []
    keys = {name: _joined([_key(record, name) for record in records]) for name in names}
    sizes = [len(record) for record in records]
    whole = _by_keys(keys, sum(sizes))
    return [
        Breakdown(whole.keys, row_of, np.bincount(row_of, minlength=whole.row_count))
        for row_of in np.split(whole.row_of, np.cumsum(sizes)[:-1])
    ]


def _joined(columns: list[Any]) -> Any:
    if isinstance(columns[0], Labels):
        return Labels(np.concatenate([column.codes for column in columns]), columns[0].names)
    if isinstance(columns[0], np.ma.MaskedArray):
        mask = np.concatenate([np.ma.getmaskarray(column) for column in columns])
        return np.ma.array(np.concatenate([column.data for column in columns]), mask=mask)
    return np.concatenate(columns)


def _key(record: Record, name: str) -> Any:
    """Return the column that `by` names, with a value for each person."""
    if name in record.kept:
        return record.kept[name]
    match name:
        case "group":
            return Labels(record.groups.astype(np.int64), record.labels().names)
        case "day":
            return record.days_of_arrival().astype("datetime64[D]")
        case "week":
            return (record.days_of_arrival() - weekdays_of_arrival(record)).astype("datetime64[D]")
        case "month":
            days = record.days_of_arrival().astype("datetime64[D]")
            return days.astype("datetime64[M]").astype("datetime64[D]")
        case "weekday":
            return Labels(weekdays_of_arrival(record), WEEKDAYS)
        case "hour":
            return (record.shown_arrivals() % DAY // HOUR).astype(np.int64)
        case "age":
            years = record.people.years
            bands = np.minimum(years // 10, _AGE_BANDS.index("90+"))
            bands = np.where(years == UNKNOWN_AGE, _AGE_BANDS.index("unknown"), bands)
            return Labels(bands.astype(np.int64), _AGE_BANDS)
    *others, last = map(repr, ["group", *UNITS_OF_TIME, "age", *record.kept])
    advice = "name a column of your own in from_frame's `keep`"
    if name == "desk":
        advice = "only a recorded log has desks, from the column named in from_frame's `desk`"
    raise ValueError(f"by must be among {', '.join(others)} and {last}, not {name!r}; {advice}")


def weekdays_of_arrival(record: Record) -> Ints:
    """Return the weekday on which each person came, from 0 for Monday."""
    return (record.days_of_arrival() + WEEKDAY_OF_DAY_0) % len(WEEKDAYS)


def break_down(record: Record, by: str | Sequence[str] | None) -> Breakdown:
    """Make a row for each combination of values that occurs, or without `by` one for everyone."""
    if isinstance(by, str):
        by = [by]
    return _by_keys({name: _key(record, name) for name in by or []}, len(record))


def _by_keys(keys: Table, people: int) -> Breakdown:
    row_of = np.zeros(people, np.int64)
    if not keys:
        return Breakdown({}, row_of=row_of, sizes=np.array([people]))

    # Each key divides the rows that those before it have made.
    for key in keys.values():
        numbers = ranks(key)
        combined = row_of * (numbers.max(initial=0) + 1) + numbers
        _, first_of_each_row, row_of, sizes = np.unique(
            combined, return_index=True, return_inverse=True, return_counts=True
        )
    columns = {name: take(key, first_of_each_row) for name, key in keys.items()}
    return Breakdown(columns, row_of=row_of, sizes=sizes)


def targets(record: Record, within: float | None) -> Floats:
    """Return each person's longest acceptable wait: `within`, else their group's, else NaN."""
    if within is not None:
        return np.full(len(record), within)
    by_group = [np.nan if group.target is None else group.target for group in record.policy.groups]
    return np.array(by_group)[record.groups.astype(np.intp)]


def in_time(record: Record, targets: Floats) -> Floats:
    """Return 1 for each person who was called in time, 0 for the rest, and NaN with no target."""
    return np.where(np.isnan(targets), np.nan, record.waits() <= targets)


def figures(record: Record, breakdown: Breakdown, targets: Floats) -> Table:
    """Return the columns of `stats` that follow those of `by`."""
    waits = record.waits()
    is_served = record.outcomes == SERVED
    served = breakdown.sum(is_served).astype(np.int64)
    total_wait = breakdown.sum(np.where(is_served, waits, 0))
    has_service = is_served & ~np.isnan(record.services)
    total_service = breakdown.sum(np.where(has_service, record.services, 0))
    sorted_waits = _by_row_then_wait(waits[is_served], breakdown.row_of[is_served], len(served))
    return {
        "count": breakdown.sizes.astype(np.int64),
        "served": served,
        "left": breakdown.sum(record.outcomes == LEFT).astype(np.int64),
        "unserved": breakdown.sum(record.outcomes == UNSERVED).astype(np.int64),
        "mean": with_gaps(_mean(total_wait, served)),
        "median": with_gaps(_quantiles(sorted_waits, served, 0.5)),
        "p90": with_gaps(_quantiles(sorted_waits, served, 0.9)),
        "max": with_gaps(_quantiles(sorted_waits, served, 1)),
        "within": with_gaps(breakdown.mean(in_time(record, targets))),
        "overtaken": with_gaps(breakdown.mean(record.calls_while_waiting().overtaken)),
        "mean_service": with_gaps(
            _mean(total_service, breakdown.sum(has_service).astype(np.int64))
        ),
    }


def _by_row_then_wait(waits: Floats, row_of: Ints, row_count: int) -> Floats:
    """Return the waits of the first row in order, then those of the second, and so on.

    A NaN follows them, so that a last row with no waits still starts inside the array.
    """
    by_wait = np.argsort(waits)
    # numpy's stable sort is much faster on narrow integers.
    rows = row_of[by_wait].astype(np.min_scalar_type(row_count))
    order = by_wait[np.argsort(rows, kind="stable")]
    return np.append(waits[order], np.nan)


def _quantiles(sorted_waits: Floats, counts: Ints, share: float) -> Floats:
    """Return each row's quantile, interpolated as pandas does. A row has `counts` of the waits."""
    starts = counts.cumsum() - counts
    places = share * np.maximum(counts - 1, 0).astype(np.float64)
    below = sorted_waits[starts + np.floor(places).astype(np.int64)]
    above = sorted_waits[starts + np.ceil(places).astype(np.int64)]
    return np.where(counts > 0, below + (above - below) * (places % 1), np.nan)


def one_below_another(tables: dict[str, Table], breakdown: Breakdown) -> Table:
    """Join the figures of several scenarios, after their names and the columns of `by`."""
    scenario_of, row_of = np.indices((len(tables), breakdown.row_count)).reshape(2, -1)
    joined: Table = {"scenario": Labels(scenario_of, list(tables))}
    for name, key in breakdown.keys.items():
        joined[name] = take(key, row_of)
    for name, first in next(iter(tables.values())).items():
        column = np.concatenate([np.ma.getdata(table[name]) for table in tables.values()])
        joined[name] = with_gaps(column) if isinstance(first, np.ma.MaskedArray) else column
    return joined


def break_down_instants(instants: Floats, units: list[str]) -> Breakdown:
    days = (instants // DAY).astype(np.int64)
    weekdays = (days + WEEKDAY_OF_DAY_0) % 7
    keys = {
        "hour": (instants % DAY // HOUR).astype(np.int64),
        "weekday": Labels(weekdays, WEEKDAYS),
        "day": days.astype("M8[D]"),
        "week": (days - weekdays).astype("M8[D]"),
        "month": days.astype("M8[D]").astype("M8[M]").astype("M8[D]"),
    }
    return _by_keys({unit: keys[unit] for unit in units}, len(instants))
