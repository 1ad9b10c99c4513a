"""The table of `stats`: `break_down` makes its rows, and `figures` its columns.

To add a figure, add it to src/figures/mod.rs and to `_LATER_FIGURES`. `compare` and a log's `fit`
then have it too. A `Figures` from an old pickle lacks it. Describe it in docs/exploring.md.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._columns.any_column import gaps
from suavez._columns.frames import Labels, Table, take, with_gaps
from suavez._columns.times import Floats
from suavez._core import UNKNOWN_AGE, WEEKDAYS, InputError
from suavez._visits.record import HOURS_IN_A_DAY, Record

Ints = NDArray[np.int64]

NAMES = {
    *("day", "weekday", "hour", "count", "served", "left", "mean", "median", "p90", "max"),
    *("within", "scenario", "desk_hours", "within_low", "within_high", "gain", "gain_low"),
    "gain_high",
}
"""What `stats` and `compare` add to a log's names. A kept column may be beside any of them."""
_LATER_FIGURES = {"unserved", "mean_service"}
"""These are not in `NAMES`, since programs may already keep columns that are so named."""
UNITS_OF_TIME = ("hour", "weekday", "day", "week", "month")
WEEKDAY_OF_DAY_0 = WEEKDAYS.index("Thursday")  # 1 January 1970
_SIGN_BIT = np.iinfo(np.int64).min
_AGE_BANDS = (*(f"{age}-{age + 9}" for age in range(0, 90, 10)), "90+", "unknown")


class Breakdown(NamedTuple):
    """How `by` divides the people among the rows of a table of figures."""

    keys: Table
    """A column for each name in `by`, with its value in each row."""
    row_of: NDArray[np.uint32]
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
        return mean_of(self.sum(values), self.sizes)


class _Columns(NamedTuple):
    """What the figures are made of. The core reads the fields by name."""

    row_of: NDArray[np.uint32] | None
    arrived: Floats
    until: Floats
    outcomes: NDArray[np.uint8]
    services: Floats
    overtaken: NDArray[np.uint32]
    targets: Floats
    groups: NDArray[np.uint8] | None


def mean_of(sums: Floats, counts: Ints | Floats) -> Floats:
    """The mean of nobody is NaN."""
    means: Floats = sums / np.where(counts > 0, counts, np.nan)
    return means


def stats(record: Record, by: str | Sequence[str] | None, within: float | None) -> Table:
    breakdown = break_down(record, by)
    limits = _targets_of_groups(record) if within is None else np.array([within], np.float64)
    return breakdown.keys | figures(record, breakdown, limits, record.groups)


def break_down_alike(records: Sequence[Record], by: str | Sequence[str] | None) -> list[Breakdown]:
    """Make the same rows for several records of one policy, though other people came in each."""
    if all(record.people is records[0].people for record in records):
        return [break_down(records[0], by)] * len(records)
    keys = {name: _joined([_key(record, name) for record in records]) for name in _names(by)}
    sizes = [len(record) for record in records]
    whole = _by_keys(keys, sum(sizes))
    return [
        Breakdown(whole.keys, row_of, np.bincount(row_of, minlength=whole.row_count))
        for row_of in np.split(whole.row_of, np.cumsum(sizes)[:-1])
    ]


def _names(by: str | Sequence[str] | None) -> list[str]:
    return [by] if isinstance(by, str) else list(by or [])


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
        if name in _LATER_FIGURES:
            raise InputError(f"the figures have their own {name!r}; rename that column for `by`")
        return record.kept[name]
    if name in UNITS_OF_TIME:
        hours, sizes = record.hours_of_arrival()
        key = _key_of_hours(hours, name)
        if isinstance(key, Labels):
            return Labels(np.repeat(key.codes, sizes), key.names)
        return np.repeat(key, sizes)
    if name == "group":
        return record.labels()
    if name == "age":
        years = record.people.years
        bands = np.minimum(years // 10, _AGE_BANDS.index("90+"))
        bands[years == UNKNOWN_AGE] = _AGE_BANDS.index("unknown")
        return Labels(bands, _AGE_BANDS)
    *others, last = map(repr, ["group", *UNITS_OF_TIME, "age", *record.kept])
    advice = "name a column of your own in from_frame's `keep`"
    if name == "desk":
        advice = "only a recorded log has desks, from the column named in from_frame's `desk`"
    raise ValueError(f"by must be among {', '.join(others)} and {last}, not {name!r}; {advice}")


def _key_of_hours(hours: Ints, unit: str) -> Any:
    """Return one of `UNITS_OF_TIME` for each of those hours since 1970."""
    days = hours // HOURS_IN_A_DAY
    match unit:
        case "hour":
            return hours % HOURS_IN_A_DAY
        case "weekday":
            return Labels(_weekdays(days), WEEKDAYS)
        case "week":
            days -= _weekdays(days)
        case "month":
            return days.view("datetime64[D]").astype("datetime64[M]").astype("datetime64[D]")
    return days.view("datetime64[D]")


def _weekdays(days: Ints) -> Ints:
    return (days + WEEKDAY_OF_DAY_0) % len(WEEKDAYS)


def weekdays_of_arrival(record: Record) -> Ints:
    """Return the weekday on which each person came, from 0 for Monday."""
    weekdays: Labels = _key(record, "weekday")
    return weekdays.codes.astype(np.int64, copy=False)


def break_down(record: Record, by: str | Sequence[str] | None) -> Breakdown:
    """Make a row for each combination of values that occurs, or without `by` one for everyone."""
    names = _names(by)
    if names and all(name in UNITS_OF_TIME and name not in record.kept for name in names):
        # The hours are far fewer than the people.
        hours, sizes = record.hours_of_arrival()
        rows = break_down_hours(hours, names)
        return Breakdown(rows.keys, np.repeat(rows.row_of, sizes), rows.sum(sizes).astype(np.int64))
    return _by_keys({name: _key(record, name) for name in names}, len(record))


def break_down_hours(hours: Ints, units: Sequence[str]) -> Breakdown:
    """Divide hours since 1970 among the rows, as `break_down` does people."""
    return _by_keys({unit: _key_of_hours(hours, unit) for unit in units}, len(hours))


def _by_keys(keys: Table, people: int) -> Breakdown:
    if not keys:
        return Breakdown({}, row_of=np.broadcast_to(np.uint32(0), people), sizes=np.array([people]))
    integers = [column for key in keys.values() for column in _as_integers(key)]
    row_of, sizes, examples = _core.divide(integers)
    columns = {name: take(key, examples.astype(np.intp)) for name, key in keys.items()}
    return Breakdown(columns, row_of=row_of, sizes=sizes.astype(np.int64))


def _as_integers(key: Any) -> list[NDArray[np.uint32 | np.int64]]:
    """Return columns by which people sort as they do by the key, with its gaps last."""
    if isinstance(key, Labels):
        # `NO_LABEL` wraps round to the largest number.
        codes = key.codes.astype(np.uint32)
        return [np.minimum(codes, len(key.names), out=codes)]
    if isinstance(key, np.ma.MaskedArray):
        is_gap = gaps(key)
        if not is_gap.any():
            return _as_integers(key.data)
        # All the gaps make one row, whatever lies under the mask.
        values = np.where(is_gap, np.zeros((), key.dtype), key.data)
        return [is_gap.astype(np.uint32), *_as_integers(values)]
    if key.dtype.itemsize < 8:
        return [key.astype(np.int64)]
    bits = np.ascontiguousarray(key).view(np.int64)
    if key.dtype.kind == "f":
        # A float's bits are a sign and a size.
        return [np.where(bits < 0, _SIGN_BIT - bits, bits)]
    return [bits ^ _SIGN_BIT if key.dtype.kind == "u" else bits]


def targets(record: Record, within: float | None) -> Floats:
    """Return each person's longest acceptable wait: `within`, else their group's, else NaN."""
    if within is not None:
        return np.full(len(record), within, np.float64)
    return _targets_of_groups(record)[record.groups.astype(np.intp)]


def _targets_of_groups(record: Record) -> Floats:
    return np.array([group.target for group in record.policy.groups], np.float64)


def in_time(record: Record, targets: Floats) -> Floats:
    """Return 1 for each person who was called in time, 0 for the rest, and NaN with no target."""
    return np.where(np.isnan(targets), np.nan, record.waits() <= targets)


def figures(
    record: Record, breakdown: Breakdown, targets: Floats, groups: NDArray[np.uint8] | None = None
) -> Table:
    """Return the columns of `stats` that follow those of `by`.

    `targets` has one for each person. Given people's `groups`, it has one for each group, or a
    single one for all.
    """
    columns = _Columns(
        row_of=None if breakdown.row_count == 1 else breakdown.row_of,
        arrived=record.people.arrived,
        until=record.until,
        outcomes=record.outcomes,
        services=record.services,
        overtaken=record.overtaken(),
        targets=targets,
        groups=groups,
    )
    counts, measures = _core.sum_up(columns, breakdown.row_count)
    return dict(counts) | {name: with_gaps(column) for name, column in measures}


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
