"""The rows of a log whose cells can be read, but cannot all be true."""

from collections.abc import Iterator

import numpy as np

from suavez._core import UNKNOWN_AGE, InputError
from suavez._policy import Policy
from suavez._visits.reading.cells import taken
from suavez._visits.reading.draft import Draft
from suavez._visits.reading.faults import Fault, Mask, Scope, refused_rows
from suavez._visits.reading.times import clock_in_words, instant_in_words, or_else
from suavez._visits.record import MINUTES_IN_A_LEAP_YEAR


def bad_times(draft: Draft) -> Iterator[Fault]:
    cells, times = draft.cells, draft.as_written
    is_missing = np.isnan(times.arrived) & ~cells.unreadable_in("arrived")
    yield Fault(
        Scope.BAD, "the arrival is missing", is_missing, lambda _: "the arrival time is missing"
    )
    if cells.date is not None:
        is_missing = draft.is_undated & ~cells.unreadable_in("date")
        yield Fault(Scope.BAD, "the date is missing", is_missing, lambda _: "the date is missing")
    yield _out_of_order(draft, "called", "call", "arrival", times.called < times.arrived)
    is_before = times.ended < times.called
    is_before |= np.isnan(times.called) & (times.ended < times.arrived)
    yield _out_of_order(draft, "ended", "end", "call or arrival", is_before)
    if cells.service is not None:
        given = cells.service
        yield Fault(
            Scope.BAD,
            "the service is negative",
            given < 0,
            lambda row: f"the service time {given[row]:g} is negative",
        )
    too_long = "the service lasts more than a year"
    yield Fault(Scope.BAD, too_long, draft.services > MINUTES_IN_A_LEAP_YEAR, lambda _: too_long)


def _out_of_order(draft: Draft, name: str, what: str, start: str, is_before: Mask) -> Fault:
    def describe(row: int) -> str:
        times = draft.as_written
        instants = getattr(times, name)
        starts = times.arrived if name == "called" else or_else(times.called, times.arrived)
        is_dated = not draft.has_no_true_day()[row] and not np.isnan(draft.times.arrived[row])
        in_words = instant_in_words if is_dated else clock_in_words
        return (
            f"the {what}, at {in_words(instants[row])}, is before the {start}, "
            f"at {in_words(starts[row])}"
        )

    if is_before.any():
        # A time of day and a timestamp cannot be compared without the date of the first.
        has_no_day = draft.has_no_true_day() | np.isnan(draft.times.arrived)
        is_before &= ~has_no_day | draft.is_time_of_day(name) | draft.times.lacks_dates
    return Fault(Scope.BAD, f"the {what} is before the {start}", is_before, describe)


def people_with_no_group(draft: Draft, policy: Policy) -> Iterator[Fault]:
    people = draft.people
    try:
        people.groups(policy)
    except InputError:
        is_read = ~draft.cells.unreadable_in("age", "born", "birth", "flags")
        if draft.cells.born is not None:
            is_read &= ~draft.has_no_true_day() & ~np.isnan(people.arrived)
        has_age = people.years != UNKNOWN_AGE
        for reason, rows in ("no group without an age", ~has_age), ("no group", has_age):
            try:
                taken(people, np.flatnonzero(rows & is_read)).groups(policy)
            except InputError as error:
                yield refused_rows(error, f"the policy has {reason}", len(rows))
