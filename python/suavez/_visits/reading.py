"""A log of visits, from the columns of a table."""

import warnings
from datetime import date as Date
from difflib import get_close_matches
from typing import Any

import numpy as np

from suavez import _core
from suavez._policy import Policy
from suavez._tables.any_column import gaps
from suavez._tables.columns import Column, column
from suavez._tables.frames import Table
from suavez._tables.reading import check_lengths, flag_column
from suavez._tables.times import MINUTE, Floats, TimeColumn, as_micros, lengths, time_column
from suavez._visits.record import (
    AS_RECORDED,
    LEFT,
    SERVED,
    UNSERVED,
    Ages,
    Record,
    checked_services,
)


def read(columns: dict[str, Any], own: Table, policy: Policy) -> Record:
    """Read the columns, which are keyed by `from_frame`'s arguments. An absent one is None."""
    arrived, called, ended = _core.read_visit_times(
        time_column(columns["arrived"], "arrival time"),
        date=_dates(columns["date"]),
        called=_optional_times(columns["called"], "call time"),
        ended=_optional_times(columns["ended"], "end time"),
    )
    services = (ended - called) / MINUTE
    if columns["service"] is not None:
        given = lengths(columns["service"], "service time")
        check_lengths({"arrived": arrived, "service": given})
        services = np.where(np.isnan(given), services, given)
        ended = np.where(np.isnan(ended), called + as_micros(given), ended)

    if columns["called"] is None:
        outcomes = np.full(len(arrived), UNSERVED)
        until = arrived
    else:
        was_called = ~np.isnan(called)
        outcomes = np.where(was_called, SERVED, LEFT)
        # The end of a visit with no call is when the person left.
        left_at = np.where(np.isnan(ended), arrived, ended)
        until = np.where(was_called, called, left_at)

    check_lengths({"arrived": arrived} | {name: gaps(values) for name, values in own.items()})
    flags = flag_column(columns["flags"], columns["triage"])
    record = Record.of(
        arrived,
        ages=_ages(columns["age"], columns["born"], arrived),
        flags=flags,
        policy=policy,
        outcomes=outcomes,
        until=until,
        services=checked_services(services),
        ended=ended,
        own=own,
        setting=AS_RECORDED,
    )
    warn_of_misspelt_flags(record.people.flag_names, policy)
    return record


def warn_of_misspelt_flags(names: list[str], policy: Policy) -> None:
    """Warn of a flag that is nearly one of the policy's. Any other may be for another policy."""
    for name in names:
        if policy._knows(name):
            continue
        near = get_close_matches(name, policy.flags, n=1, cutoff=0.8)
        if near:
            advice = f"the policy has no flag {name!r} and passes over it; is it {near[0]!r}?"
            warnings.warn(advice, stacklevel=4)


def _optional_times(values: Any, what: str) -> TimeColumn | None:
    return None if values is None else time_column(values, what)


def _dates(dates: Any) -> Column | Date | None:
    if dates is None:
        return None
    if isinstance(dates, Date):
        return Date(dates.year, dates.month, dates.day)  # it may be a `datetime`
    return column(dates, "the dates")


def _ages(age: Any, born: Any, arrived: Floats) -> Ages | None:
    if born is not None:
        return _core.read_births(column(born, "the birth dates"), arrived)
    return None if age is None else _core.read_ages(column(age, "the ages"))
