"""Made-up visits: Poisson arrivals at a rate that changes over the day."""

from collections.abc import Mapping
from math import isclose
from numbers import Real
from operator import index
from typing import Any

import numpy as np

from suavez import _core
from suavez._core import UNKNOWN_AGE, InputError
from suavez._policy import Policy
from suavez._tables import times
from suavez._tables.columns import column
from suavez._tables.reading import flag_column
from suavez._tables.times import DAY, MINUTE, Floats
from suavez._visits.reading import warn_of_misspelt_flags
from suavez._visits.record import UNSERVED, Ages, Record, checked_services, generator

_OLDEST = 90


def generate(
    days: int,
    per_hour: Any,
    service: Any,
    ages: Any,
    flags: Mapping[str, float],
    triage: Mapping[Any, float] | None,
    policy: Policy,
    start: Any,
    seed: int,
) -> Record:
    # A stream each, so that adding a flag, say, leaves the arrivals as they were.
    for_arrivals, for_services, for_ages, for_flags, for_triage = generator(seed).spawn(5)
    arrived = _arrivals(for_arrivals, days, per_hour, _core.clinic_queue(start).day)
    size = len(arrived)
    answers = {
        flag: for_flags.random(size) < _number(share, "a flag's share", 1)
        for flag, share in flags.items()
    }
    record = Record.of(
        arrived,
        ages=_ages(for_ages, ages, size),
        flags=flag_column(answers, triage and _levels(for_triage, triage, size)),
        policy=policy,
        outcomes=np.full(size, UNSERVED),
        until=arrived,
        services=_services(for_services, service, size),
        setting="generated",
    )
    warn_of_misspelt_flags(record.people.flag_names, policy)
    return record


def _number(value: Any, what: str, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{what} must be a number, not {type(value).__name__}")
    if not 0 <= float(value) <= most:
        raise InputError(f"{what} must be from 0 to {most:,}, not {value}")
    return float(value)


def _arrivals(random: np.random.Generator, days: int, per_hour: Any, first_day: Any) -> Floats:
    _number(index(days), "days", (first_day.max - first_day).days + 1)
    plan = per_hour.items() if isinstance(per_hour, Mapping) else [("00:00", per_hour)]
    rates = {
        _core.time_of_day(at, "time in per_hour"): _number(rate, "a rate per hour", 10**9)
        for at, rate in plan
    }
    if len(rates) != len(plan) or not rates:
        raise InputError("per_hour must have at least one time of day, and none of them twice")
    starts = np.array(sorted(rates))
    minutes = np.diff(starts, append=DAY / MINUTE)
    means = np.array([rates[start] for start in starts]) * minutes / 60
    _core.check_rows(int(means.sum() * days))
    counts = random.poisson(means, (days, len(starts))).ravel()
    day, stretch = np.divmod(np.repeat(np.arange(counts.size), counts), len(starts))
    seconds = np.floor(60 * (starts[stretch] + minutes[stretch] * random.random(len(day))))
    midnights = times.midnight(first_day) + day.astype(np.float64) * DAY
    arrived: Floats = np.sort(midnights + seconds * 1e6)
    return arrived


def _services(random: np.random.Generator, service: Any, size: int) -> Floats:
    if times.is_one_value(service):
        return checked_services(random.exponential(times.length(service, "service"), size))
    known = checked_services(times.lengths(service, "service time"))
    if not (known := known[~np.isnan(known)]).size:
        raise InputError("there is no service time to draw from")
    return random.choice(known, size)


def _ages(random: np.random.Generator, ages: Any, size: int) -> Ages:
    if ages is None:
        return _core.read_ages(column(random.uniform(0, _OLDEST, size), "ages"))
    years, days = _core.read_ages(column(ages, "ages"))
    if not (known := np.flatnonzero(years != UNKNOWN_AGE)).size:
        raise InputError("there is no age to draw from")
    drawn = random.choice(known, size)
    return years[drawn], days[drawn]


def _levels(random: np.random.Generator, shares: Mapping[Any, float], size: int) -> dict[Any, Any]:
    weights = np.array([_number(share, "a triage level's share", 1) for share in shares.values()])
    if not isclose(weights.sum(), 1, abs_tol=1e-6):
        raise InputError(f"the triage levels' shares must add up to 1, not {weights.sum():g}")
    drawn = random.choice(len(weights), size, p=weights / weights.sum())
    return {level: drawn == place for place, level in enumerate(shares)}
