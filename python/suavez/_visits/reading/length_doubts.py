"""Doubts about waits and services that are far too long, as a mistyped time makes them."""

from collections.abc import Iterator

import numpy as np

from suavez._columns.times import DAY, HOUR, MINUTE, Floats
from suavez._visits.reading.draft import Draft
from suavez._visits.reading.faults import STRAYS_ARE_ONE_IN, Fault, Scope, scope_by_count
from suavez._visits.reading.times import (
    clock_in_words,
    instant_in_words,
    length_in_words,
    time_of_day,
)

_SHORTEST_ABSURD = 8 * HOUR
_LEAP = 4
"""An absurd length is so many times the next below it. A real long tail has no such leap."""


def absurd_waits(draft: Draft) -> Iterator[Fault]:
    times, waits = draft.times.as_written(), draft.waits()
    if draft.appointments is not None:
        yield _appointments_of_another_day(draft, draft.times.shown(draft.appointments))
    if not (waits > _SHORTEST_ABSURD).any():
        return
    waits = np.where(draft.has_no_true_day() & (waits > DAY), np.nan, waits)
    if times.are_times_of_day[1]:
        yield from _put_on_the_next_day("call", times.called, waits)
    yield from _far_beyond("wait", waits, times_the_usual=10)


def absurd_services(draft: Draft, services: Floats) -> Iterator[Fault]:
    times, lengths = draft.times.as_written(), services * MINUTE
    if not (lengths > _SHORTEST_ABSURD).any():
        return
    if times.are_times_of_day[2]:
        yield from _put_on_the_next_day("end", times.ended, times.ended - times.called)
    # Services, which may be stays on a ward, vary more than waits.
    yield from _far_beyond("service", lengths, times_the_usual=20)


def _appointments_of_another_day(draft: Draft, appointments: Floats) -> Fault:
    times = draft.times.as_written()
    is_long_after = appointments > np.fmax(times.arrived, times.ends_of_waits()) + _SHORTEST_ABSURD
    rows = (is_long_after | (appointments < times.arrived - DAY / 2)) & ~draft.has_no_true_day()
    return Fault(
        scope_by_count(rows),
        "the appointment is far from the visit",
        rows,
        lambda row: (
            f"the appointment, at {instant_in_words(appointments[row])}, is far from the arrival, "
            f"at {instant_in_words(times.arrived[row])}; `appointment` is the time at which the "
            "person was due, and blank if there was none"
        ),
    )


def _put_on_the_next_day(what: str, instants: Floats, lengths: Floats) -> Iterator[Fault]:
    """An afternoon's time that was typed on the twelve-hour clock seems to be after midnight."""
    rows = (lengths > _SHORTEST_ABSURD) & (lengths > time_of_day(instants))
    others = lengths[~rows & ~np.isnan(lengths)]
    if len(others) < np.count_nonzero(rows) and what == "end":
        return
    if len(others) > 0:
        rows &= lengths > max(2 * others.max(), 5 * np.quantile(others, 0.9))
    yield Fault(
        Scope.DOUBTFUL,
        f"the {what} would be on the next day",
        rows,
        lambda row: (
            f"the {what} at {clock_in_words(instants[row])} would be on the next day, after "
            f"{length_in_words(lengths[row])}; is the hour mistyped?"
        ),
    )


def _far_beyond(what: str, lengths: Floats, *, times_the_usual: int) -> Iterator[Fault]:
    known = np.sort(lengths[lengths >= 0])
    most = min(len(known) // 2, max(3, len(known) // STRAYS_ARE_ONE_IN))
    places = np.arange(len(known) - most, len(known))
    longest_others, usual = known[places - 1], known[(places - 1) * 9 // 10]
    shortest = np.maximum(_LEAP * longest_others, times_the_usual * usual)
    is_a_leap = known[places] > np.maximum(shortest, _SHORTEST_ABSURD)
    if not is_a_leap.any():
        return
    longest_other = longest_others[is_a_leap.argmax()]
    yield Fault(
        Scope.DOUBTFUL,
        f"the {what} is far longer than the rest",
        lengths > longest_other,
        lambda row: (
            f"the {what} lasts {length_in_words(lengths[row])}, where the rest last at most "
            f"{length_in_words(longest_other)}; is a date or a time mistyped?"
        ),
    )
