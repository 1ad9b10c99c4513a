"""Made-up visits: Poisson arrivals at a rate that changes over the day."""

from collections.abc import Mapping
from datetime import date
from math import isclose
from numbers import Real
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._columns import times
from suavez._columns.columns import column
from suavez._columns.flags import flag_column
from suavez._columns.times import DAY, MINUTE, SECOND, Floats
from suavez._core import UNKNOWN_AGE, InputError
from suavez._policy import Policy
from suavez._visits.reading.flag_doubts import mistaken_flags
from suavez._visits.record import (
    UNSERVED,
    Ages,
    Origin,
    People,
    Record,
    checked_policy,
    checked_services,
    generator,
)
from suavez._visits.scenarios.rosters import refuse_if_cut_at_midnight

_DEFAULT_AGES_BELOW = 90
_MOST_PER_HOUR = 10**9


def generate(
    *,
    days: int,
    per_hour: Any,
    service: Any,
    ages: Any,
    flags: Mapping[str, float] | None,
    triage: Mapping[Any, float] | None,
    other_flags: list[Any],
    policy: Policy,
    start: Any,
    seed: int,
) -> Record:
    """The arguments are those of `Visits.generate`."""
    if not isinstance(flags, Mapping | None) or not isinstance(triage, Mapping | None):
        raise TypeError('flags and triage must be dicts of shares, as in {"pregnant": 0.05}')
    # Each has its own stream, so that adding a flag, say, leaves the arrivals as they were.
    for_arrivals, for_services, for_ages, for_flags, for_triage = generator(seed).spawn(5)
    arrived = _arrivals(for_arrivals, days, per_hour, _core.read_date(start, "first day"))
    size = len(arrived)
    has_flag = _flags(for_flags, flags or {}, size)
    has_level = _triage_levels(for_triage, triage or {}, size)
    people = People.of(arrived, _ages(for_ages, ages, size), flag_column(has_flag, has_level))
    if mistakes := mistaken_flags(people.flag_names, checked_policy(policy), other_flags):
        raise InputError("\n".join(mistakes))
    record = Record(
        people=people,
        policy=policy,
        services=_services(for_services, service, size),
        groups=people.groups(policy),
        outcomes=np.full(size, UNSERVED, np.uint8),
        until=arrived,
        origin=Origin.GENERATED,
    )
    return record.in_order_of_arrival()


def _checked_number(value: Any, what: str, *, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{what} must be a number, not {type(value).__name__}")
    if not 0 <= float(value) <= most:
        raise InputError(f"{what} must be from 0 to {most:,}, not {value}")
    return float(value)


def _rates(per_hour: Any) -> dict[float, float]:
    """Return the arrivals in an hour, by the minute of the day from which each rate holds."""
    if not isinstance(per_hour, Mapping):
        per_hour = {"00:00": per_hour}
    rates = {}
    for time, rate in per_hour.items():
        start = _core.time_of_day(time, "time in per_hour")
        rates[start] = _checked_number(rate, "a rate per hour", most=_MOST_PER_HOUR)
    if not rates or len(rates) != len(per_hour):
        raise InputError("per_hour must have at least one time of day, and none of them twice")
    refuse_if_cut_at_midnight("per_hour", per_hour)
    return rates


def _arrivals(random: np.random.Generator, days: int, per_hour: Any, first_day: date) -> Floats:
    """Return the instants, in order and in whole seconds."""
    days_left_in_calendar = (date.max - first_day).days + 1
    _checked_number(index(days), "days", most=days_left_in_calendar)
    rates = _rates(per_hour)

    # Each period of the day has one rate. Its start and length are in minutes.
    starts = np.array(sorted(rates))
    lengths = np.diff(starts, append=DAY / MINUTE)
    expected = np.array([rates[start] for start in starts]) * lengths / 60
    _core.check_rows(int(expected.sum() * days))

    # Draw how many come in each period of each day, and then when in the period each comes.
    counts = random.poisson(expected, (days, len(starts))).ravel()
    day, period = np.divmod(np.repeat(np.arange(counts.size), counts), len(starts))
    seconds = np.floor(60 * (starts[period] + lengths[period] * random.random(len(day))))
    midnights = times.midnight(first_day) + day.astype(np.float64) * DAY
    arrived: Floats = np.sort(midnights + seconds * SECOND)
    return arrived


def _services(random: np.random.Generator, service: Any, size: int) -> Floats:
    if times.is_one_value(service):
        mean = times.length(service, "service")
        return checked_services(random.exponential(mean, size))
    given = checked_services(times.lengths(service, "service time"))
    known = given[~np.isnan(given)]
    if known.size == 0:
        raise InputError("there is no service time to draw from")
    return random.choice(known, size)


def _ages(random: np.random.Generator, ages: Any, size: int) -> Ages:
    pool = random.uniform(0, _DEFAULT_AGES_BELOW, size) if ages is None else ages
    years, days = _core.read_ages(column(pool, "ages"), _core.LogFormat())
    if ages is None:
        return years, days
    known_rows = np.flatnonzero(years != UNKNOWN_AGE)
    if known_rows.size == 0:
        raise InputError("there is no age to draw from")
    drawn_rows = random.choice(known_rows, size)
    return years[drawn_rows], days[drawn_rows]


def _flags(
    random: np.random.Generator, shares: Mapping[str, float], size: int
) -> dict[str, NDArray[np.bool_]]:
    """Return who has each flag. A person may have any number of them."""
    return {
        flag: random.random(size) < _checked_number(share, "a flag's share", most=1)
        for flag, share in shares.items()
    }


def _triage_levels(
    random: np.random.Generator, shares: Mapping[Any, float], size: int
) -> dict[Any, NDArray[np.bool_]]:
    """Return who has each level. If there are levels, a person has exactly one."""
    if not shares:
        return {}
    weights = np.array(
        [_checked_number(share, "a triage level's share", most=1) for share in shares.values()]
    )
    total = weights.sum()
    if not isclose(total, 1, abs_tol=1e-6):
        raise InputError(f"the triage levels' shares must add up to 1, not {total:g}")
    drawn = random.choice(len(weights), size, p=weights / total)
    return {level: drawn == place for place, level in enumerate(shares)}
