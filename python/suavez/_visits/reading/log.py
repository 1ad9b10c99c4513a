"""A record from the columns of a log."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._columns.any_column import gaps, identifiers, says
from suavez._columns.times import MINUTE, Floats, TimeColumn, as_micros, in_minutes, is_one_value
from suavez._core import InputError, LogFormat, check_lengths
from suavez._policy import Policy
from suavez._visits.reading.flag_doubts import warn_of_lost_flags, warn_of_unknown_flags
from suavez._visits.reading.frame import LogColumns
from suavez._visits.reading.time_doubts import warn_of_doubts
from suavez._visits.reading.times import LogTimes
from suavez._visits.record import (
    LEFT,
    SERVED,
    UNSERVED,
    Ages,
    Origin,
    People,
    Record,
    checked_services,
)


def read_log(columns: LogColumns, policy: Policy, missing: Any, month_first: bool | None) -> Record:
    markers = _markers(missing)
    log_format = LogFormat(month_first=bool(month_first), missing=markers)
    times = _times(columns, log_format, called=columns.called, ended=columns.ended)
    written = times.as_written()
    kept = columns.kept
    if columns.desk is not None:
        kept = {"desk": identifiers(columns.desk, log_format)} | kept
    check_lengths({"arrived": times.arrived} | {name: gaps(each) for name, each in kept.items()})

    size = len(times.arrived)
    no_shows = _outcome_is(columns, "left", size) & (times.ended == times.called)
    is_served = ~np.isnan(times.called) & ~no_shows
    is_unserved = _outcome_is(columns, "unserved", size) | (columns.called is None)
    services = _services(times, columns.service, log_format)
    services[no_shows] = np.nan
    ages = _ages(columns, written.arrived, log_format)
    people = People.of(times.arrived, ages, columns.flags, times.clock_shifts)
    record = Record(
        people=people,
        policy=policy,
        outcomes=np.select([is_served, is_unserved], [SERVED, UNSERVED], LEFT).astype(np.uint8),
        until=_ends_of_waits(columns, times, log_format),
        services=checked_services(services),
        groups=people.groups(policy),
        ended=np.where(np.isnan(times.ended), times.called + as_micros(services), times.ended),
        no_shows=no_shows if no_shows.any() else None,
        kept=kept,
        origin=Origin.RECORDED,
    )

    def month_first_arrivals() -> Floats | None:
        if month_first is not None:
            return None
        other_way = LogFormat(month_first=True, missing=markers)
        try:
            return _times(columns, other_way).as_written().arrived
        except InputError:
            return None

    warn_of_doubts(written, services, month_first_arrivals)
    warn_of_unknown_flags(people, policy)
    warn_of_lost_flags(record, columns.group)
    return record.in_order_of_arrival()


def _markers(missing: Iterable[Any] | None) -> list[Any]:
    if missing is None:
        return []
    return [missing] if is_one_value(missing) else list(missing)


def _times(columns: LogColumns, log_format: LogFormat, **later: TimeColumn | None) -> LogTimes:
    """Read the arrivals, and what is given as `called` and `ended`."""
    return LogTimes(**_core.read_visit_times(columns.arrived, columns.date, log_format, **later))


def _outcome_is(columns: LogColumns, outcome: str, size: int) -> NDArray[np.bool_]:
    if columns.outcome is None or len(gaps(columns.outcome)) != size:
        return np.zeros(size, bool)
    return says(columns.outcome, outcome)


def _ends_of_waits(columns: LogColumns, times: LogTimes, log_format: LogFormat) -> Floats:
    """A wait whose end is not known counts as over at once."""
    if columns.called is None:
        return times.arrived
    last_seen = times.arrived
    if columns.waited_until is not None:
        last_seen = np.fmax(
            last_seen, _times(columns, log_format, ended=columns.waited_until).ended
        )
    until = times.ends_of_waits()
    return np.where(np.isnan(until), last_seen, until)


def _services(times: LogTimes, given: TimeColumn | None, log_format: LogFormat) -> Floats:
    from_call_to_end = (times.ended - times.called) / MINUTE
    if given is None:
        return from_call_to_end
    minutes = in_minutes(given, "service time", log_format)
    check_lengths({"arrived": times.arrived, "service": minutes})
    return np.where(np.isnan(minutes), from_call_to_end, minutes)


def _ages(columns: LogColumns, arrived: Floats, log_format: LogFormat) -> Ages | None:
    if columns.born is not None:
        return _core.read_births(columns.born, arrived, log_format)
    return None if columns.age is None else _core.read_ages(columns.age, log_format)
