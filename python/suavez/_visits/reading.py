"""A log of visits, from the columns of a table."""

import warnings
from datetime import date as Date
from difflib import get_close_matches
from typing import Any

import numpy as np

from suavez import _core
from suavez._policy import Policy
from suavez._tables import times
from suavez._tables.columns import column
from suavez._tables.reading import check_lengths, flag_column, refuse_any
from suavez._tables.times import DAY, MINUTE, Floats, Kind, Times
from suavez._visits.record import LEFT, SERVED, UNSERVED, Ages, Record, checked_services


def read(columns: dict[str, Any], policy: Policy) -> Record:
    """`columns` are by the names of `from_frame`'s arguments, and None where there is none."""
    arrivals = times.read(columns["arrived"], "arrival time")
    midnights = _midnights(columns["date"], arrivals)
    arrived = times.dated(arrivals, "arrival time", midnights)
    refuse_any(np.isnan(arrived), "the arrival time is missing")
    called = _after(columns["called"], "call", arrivals, arrived, arrived, "arrival")
    was_called = ~np.isnan(called)
    start = np.where(was_called, called, arrived)
    ended = _after(columns["ended"], "end", arrivals, arrived, start, "call or arrival")

    services = (ended - called) / MINUTE
    if columns["service"] is not None:
        given = times.lengths(columns["service"], "service time")
        check_lengths({"arrived": arrived, "service": given})
        services = np.where(np.isnan(given), services, given)
        ended = np.where(np.isnan(ended), called + np.floor(given * MINUTE + 0.5), ended)
    flags = flag_column(columns["flags"], columns["triage"])
    record = Record.of(
        arrived,
        ages=_ages(columns["age"], columns["born"], arrived),
        flags=flags,
        policy=policy,
        outcomes=np.where(was_called, SERVED, UNSERVED if columns["called"] is None else LEFT),
        # The end of a visit with no call is when the person left.
        until=np.where(was_called | np.isnan(ended) | (columns["called"] is None), start, ended),
        services=checked_services(services),
        ended=ended,
        setting="as recorded",
    )
    warn_of_misspelt_flags(record.people.flag_names, policy)
    return record


def warn_of_misspelt_flags(names: list[str], policy: Policy) -> None:
    """A log may hold flags for another policy, so one that is unknown is no error."""
    for name in names:
        if not policy._knows(name) and (near := get_close_matches(name, policy.flags, 1, 0.8)):
            advice = f"the policy has no flag {name!r} and passes over it; is it {near[0]!r}?"
            warnings.warn(advice, stacklevel=4)


def _midnights(dates: Any, arrivals: Times) -> Floats | float | None:
    if dates is None:
        return None
    if isinstance(dates, Date):
        return times.midnight(Date(dates.year, dates.month, dates.day))
    days = _core.read_days(column(dates, "the dates"))
    check_lengths({"arrived": arrivals.values, "date": days})
    return days * DAY


def _after(
    values: Any, what: str, arrivals: Times, arrived: Floats, start: Floats, before: str
) -> Floats:
    """Calls or ends, on the clock of the arrivals. None may come before `start`."""
    if values is None:
        return np.full(len(arrived), np.nan)
    given = times.read(values, f"{what} time")
    check_lengths({"arrived": arrived, f"the {what}s": given.values})
    instants = times.dated(given, f"{what} time", start // DAY * DAY)
    if given.kind != Kind.TIMESTAMP:
        # A visit may run past midnight; a time just before its start is a mistake, not tomorrow.
        instants = np.where(instants < start - DAY / 2, instants + DAY, instants)
    elif given.offsets is not None or arrivals.offsets is not None:
        # A wait across a change of the clocks keeps its true length. No offset is UTC.
        own, first = (0 if each.offsets is None else each.offsets for each in (given, arrivals))
        instants = instants - own + first

    def fault(row: int) -> str:
        late, early = (
            f"{t:%d/%m/%Y %H:%M:%S}"
            for t in times.as_datetimes(np.array([instants[row], start[row]])).tolist()
        )
        return f"the {what}, at {late}, is before the {before}, at {early}"

    refuse_any(instants < start, fault)
    return instants


def _ages(age: Any, born: Any, arrived: Floats) -> Ages | None:
    if born is not None:
        return _core.read_births(column(born, "the birth dates"), arrived)
    return None if age is None else _core.read_ages(column(age, "the ages"))
