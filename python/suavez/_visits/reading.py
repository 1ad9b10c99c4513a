"""A log of visits, from the columns of a table."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from suavez import _core
from suavez._core import InputError, LogFormat
from suavez._policy import Policy
from suavez._tables.any_column import gaps
from suavez._tables.columns import column
from suavez._tables.reading import check_lengths, flag_column, refuse_any
from suavez._tables.times import MINUTE, Floats, as_micros, is_in_calendar, is_one_value, lengths
from suavez._visits import own_table
from suavez._visits.doubts import warn_of_doubts
from suavez._visits.log_times import LogTimes, read_times
from suavez._visits.own_columns import read_own_columns
from suavez._visits.record import (
    AS_RECORDED,
    LEFT,
    SERVED,
    UNSERVED,
    Ages,
    Record,
    checked_services,
)
from suavez._visits.unknown_flags import warn_of_unknown_flags


def read(
    frame: Any,
    columns: dict[str, Any],
    *,
    may_find_flags: bool,
    keep: str | Sequence[str] | None,
    policy: Policy,
    missing: Any,
    month_first: bool | None,
) -> Record:
    """Read the columns, which are keyed by `from_frame`'s arguments. An absent one is None."""
    markers = _markers(missing)
    log_format = LogFormat(month_first=bool(month_first), missing=markers)
    own = read_own_columns(frame, columns["desk"], keep, log_format)
    times = read_times(
        columns["arrived"],
        date=columns["date"],
        called=columns["called"],
        ended=columns["ended"],
        log_format=log_format,
    )
    size = len(times.arrived)
    check_lengths({"arrived": times.arrived} | {name: gaps(each) for name, each in own.items()})

    # Steady times, so that people are in their true order when the clocks go back.
    clock_shifts = times.clock_shifts()
    shift = 0.0 if clock_shifts is None else clock_shifts
    arrived = times.arrived - shift
    called = times.called - shift
    ended = times.ended - shift

    was_called = ~np.isnan(called)
    no_shows = own_table.outcome_is(frame, "left", size) & (ended == called)
    is_served = was_called & ~no_shows
    is_unserved = own_table.outcome_is(frame, "unserved", size) | (columns["called"] is None)
    until = np.where(was_called, called, ended)
    if columns["called"] is None:
        until = arrived
    elif np.isnan(until).any():
        last_seen = own_table.last_seen_waiting(frame, arrived, called[is_served])
        until = np.where(np.isnan(until), last_seen, until)

    # Steady time, or a call after midnight, may be just past an end of the calendar.
    is_possible = is_in_calendar(arrived) & is_in_calendar(until)
    refuse_any(~is_possible, "the visit is outside the years 1 to 9999")

    services = _services(times, columns["service"], log_format)
    services[no_shows] = np.nan
    ages = _ages(columns["age"], columns["born"], times.arrived, log_format)
    flags = flag_column(columns["flags"], columns["triage"])
    if flags is None and may_find_flags:
        flags = own_table.flags_behind_groups(frame, ages, policy, size)
    record = Record.of(
        arrived,
        ages=ages,
        flags=flags,
        policy=policy,
        outcomes=np.select([is_served, is_unserved], [SERVED, UNSERVED], LEFT),
        until=until,
        services=checked_services(services),
        ended=np.where(np.isnan(ended), called + as_micros(services), ended),
        no_shows=no_shows if no_shows.any() else None,
        clock_shifts=clock_shifts,
        own=own,
        setting=AS_RECORDED,
    )

    def month_first_arrivals() -> Floats | None:
        if month_first is not None:
            return None
        other_way = LogFormat(month_first=True, missing=markers)
        try:
            return read_times(
                columns["arrived"], date=columns["date"], log_format=other_way
            ).arrived
        except InputError:
            return None

    warn_of_doubts(times, services, month_first_arrivals)
    warn_of_unknown_flags(record.people, policy)
    return record


def _markers(missing: Iterable[Any] | None) -> list[Any]:
    if missing is None:
        return []
    return [missing] if is_one_value(missing) else list(missing)


def _services(times: LogTimes, given: Any, log_format: LogFormat) -> Floats:
    from_call_to_end = (times.ended - times.called) / MINUTE
    if given is None:
        return from_call_to_end
    minutes = lengths(given, "service time", log_format)
    check_lengths({"arrived": times.arrived, "service": minutes})
    return np.where(np.isnan(minutes), from_call_to_end, minutes)


def _ages(age: Any, born: Any, arrived: Floats, log_format: LogFormat) -> Ages | None:
    if born is not None:
        return _core.read_births(column(born, "the birth dates"), arrived, log_format)
    return None if age is None else _core.read_ages(column(age, "the ages"), log_format)
