"""The figures of `stats` and `compare`."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._core import UNKNOWN_AGE
from suavez._tables import times
from suavez._tables.frames import Labels, Table, with_gaps
from suavez._tables.times import DAY, HOUR, Floats
from suavez._visits.record import LEFT, SERVED, Record

FEWEST_DAYS = 7
_RESAMPLES = 2000
_WEEKDAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
_BANDS = *(f"{age}-{age + 9}" for age in range(0, 90, 10)), "90+", "unknown"
Ints = NDArray[np.int64]


class Cells(NamedTuple):
    """The rows of a table of figures."""

    keys: Table
    """The values of `by` in each."""
    of: Ints
    """Each person's."""
    sizes: Ints

    def sum(self, values: NDArray[Any]) -> Floats:
        return np.bincount(self.of, values, len(self.sizes)).astype(np.float64)

    def mean(self, values: NDArray[Any]) -> Floats:
        return _ratio(self.sum(values), self.sizes)


def _ratio(top: Floats, bottom: Ints) -> Floats:
    ratios: Floats = top / np.where(bottom > 0, bottom, np.nan)
    return ratios


def _days(record: Record) -> Ints:
    return (record.people.arrived // DAY).astype(np.int64)


def _key(record: Record, name: str) -> tuple[Ints, Any]:
    """A number for each person, and what makes a column of such numbers."""
    years = record.people.years
    match name:
        case "group":
            names = record.labels().names
            return record.groups.astype(np.int64), lambda codes: Labels(codes, names)
        case "day":
            return _days(record), lambda days: days.astype("datetime64[D]")
        case "weekday":
            return (_days(record) + 3) % 7, lambda codes: Labels(codes, _WEEKDAYS)
        case "hour":
            return (record.people.arrived % DAY // HOUR).astype(np.int64), lambda hours: hours
        case "age":
            bands = np.where(years == UNKNOWN_AGE, len(_BANDS) - 1, np.minimum(years // 10, 9))
            return bands.astype(np.int64), lambda codes: Labels(codes, _BANDS)
    raise ValueError(f"by must be among 'group', 'day', 'weekday', 'hour' and 'age', not {name!r}")


def cells(record: Record, by: str | Sequence[str] | None) -> Cells:
    """One for each combination of values that occurs, or one for everyone."""
    keys = {name: _key(record, name) for name in ([by] if isinstance(by, str) else by or [])}
    combined = np.zeros(len(record), np.int64)
    if not keys:
        return Cells({}, combined, np.array([len(record)]))
    for numbers, _ in keys.values():
        low = numbers.min(initial=0)
        combined = combined * (numbers.max(initial=0) - low + 1) + (numbers - low)
    _, first, of, sizes = np.unique(
        combined, return_index=True, return_inverse=True, return_counts=True
    )
    return Cells({name: make(numbers[first]) for name, (numbers, make) in keys.items()}, of, sizes)


def targets(record: Record, within: Any) -> Floats:
    """Each person's, in minutes, or NaN."""
    if within is not None:
        return np.full(len(record), times.length(within, "within"))
    by_group = [np.nan if group.target is None else group.target for group in record.policy.groups]
    return np.array(by_group)[record.groups]


def in_time(record: Record, limits: Floats) -> Floats:
    """1 or 0 for each person, or NaN for one with no target."""
    return np.where(np.isnan(limits), np.nan, record.waits() <= limits)


def figures(record: Record, rows: Cells, limits: Floats) -> Table:
    waits, is_served = record.waits(), record.outcomes == SERVED
    served = rows.sum(is_served).astype(np.int64)
    by_wait = np.flatnonzero(is_served)[np.argsort(waits[is_served])]
    narrow = rows.of[by_wait].astype(np.min_scalar_type(len(served)))
    # The NaN is for a last cell in which nobody was served.
    ordered = np.r_[waits[by_wait[np.argsort(narrow, kind="stable")]], np.nan]

    def quantile(share: float) -> Any:
        place, start = share * np.maximum(served - 1, 0).astype(float), served.cumsum() - served
        low, high = (ordered[start + side(place).astype(np.int64)] for side in (np.floor, np.ceil))
        return with_gaps(np.where(served > 0, low + (high - low) * (place % 1), np.nan))

    return {
        "count": rows.sizes.astype(np.int64),
        "served": served,
        "left": rows.sum(record.outcomes == LEFT).astype(np.int64),
        "mean": with_gaps(_ratio(rows.sum(np.where(is_served, waits, 0)), served)),
        "median": quantile(0.5),
        "p90": quantile(0.9),
        "max": quantile(1),
        "within": with_gaps(rows.mean(in_time(record, limits))),
        "overtaken": with_gaps(rows.mean(record.passing()[1])),
    }


def intervals(
    log: Record, rows: Cells, met: Sequence[Floats], random: np.random.Generator
) -> list[Table]:
    """For each scenario's `in_time`: 95% intervals of its share, and of its gain over the first.

    Whole days are resampled, the same for all, since the waits of one day go together.
    """
    known, day_of = np.unique(_days(log), return_inverse=True)
    days, shares = len(known), np.array([rows.mean(each) for each in met])
    bounds = np.full((4, *shares.shape), np.nan)
    days_in_cell = np.bincount(
        np.unique(rows.of * days + day_of) // max(days, 1), minlength=len(rows.sizes)
    )
    has_interval = (days_in_cell >= FEWEST_DAYS) & ~np.isnan(shares[0])
    if has_interval.any():
        draws = random.multinomial(days, np.full(days, 1 / days), _RESAMPLES)
    for cell in np.flatnonzero(has_interval):
        people = np.flatnonzero(rows.of == cell)
        daily = [
            np.bincount(day_of[people], w, days) for w in (None, *(each[people] for each in met))
        ]
        # In whole numbers, which add up alike on any machine.
        came, *called = (np.array(daily, np.int64) @ draws.T).astype(float)
        resampled = [each[came > 0] / came[came > 0] for each in called]
        gains = [each - resampled[0] for each in resampled]
        tail = _tail(int(days_in_cell[cell]))
        bounds[:2, :, cell] = np.quantile(resampled, [tail, 1 - tail], axis=1)
        bounds[2:, :, cell] = np.quantile(gains, [tail, 1 - tail], axis=1)
    columns = {
        "within_low": bounds[0],
        "within_high": bounds[1],
        "gain": shares - shares[0],
        "gain_low": bounds[2],
        "gain_high": bounds[3],
    }
    return [
        {name: with_gaps(values[at]) for name, values in columns.items()} for at in range(len(met))
    ]


def _tail(days: int) -> float:
    """Less than 2.5%, since resampling a few days understates their spread as z does beside t."""
    z, freedom = NormalDist().inv_cdf(0.975), days - 1
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return NormalDist().cdf(-t * sqrt(days / freedom))
