"""Doubts about waits and services that are far too long, as a mistyped time makes them."""

from collections.abc import Iterator

import numpy as np

from suavez._columns.times import DAY, HOUR, MINUTE, Floats
from suavez._core import are_ever_apart
from suavez._visits.reading.draft import Draft
from suavez._visits.reading.faults import (
    FEW_ROWS,
    STRAYS_ARE_ONE_IN,
    Fault,
    Mask,
    Scope,
    scope_by_count,
)
from suavez._visits.reading.times import (
    clock_in_words,
    instant_in_words,
    length_in_words,
    time_of_day,
    without,
)

_SHORTEST_ABSURD = 8 * HOUR
_SHORTEST_TO_THE_SMALL_HOURS = 4 * HOUR
"""Less will do where the date is only a guess, unless someone may have waited for the opening."""
_DAWN = 5 * HOUR


def absurd_waits(draft: Draft) -> Iterator[Fault]:
    if draft.appointments is not None:
        yield _appointments_of_another_day(draft, draft.times.shown(draft.appointments))
    if not are_ever_apart(draft.ends_of_waits, draft.people.arrived, _SHORTEST_TO_THE_SMALL_HOURS):
        return
    times, waits = draft.as_written, draft.ends_of_waits - draft.people.arrived
    waits = without(waits, draft.has_no_true_day() & (waits > DAY))
    if "called" in times.times_of_day:
        yield from _put_on_the_next_day("call", times.called, waits, draft.is_time_of_day("called"))
    if not (waits > _SHORTEST_ABSURD).any():
        return
    # On a ward, a wait for one bed to come free is long, though nobody else may have waited.
    is_known = np.isfinite(draft.services)
    shortest = median_or(_SHORTEST_ABSURD / MINUTE, draft.services, is_known) * MINUTE
    yield from _far_beyond("wait", waits, leap=4, times_the_usual=10, shortest=shortest)


def absurd_services(draft: Draft, services: Floats) -> Iterator[Fault]:
    if not (services > _SHORTEST_TO_THE_SMALL_HOURS / MINUTE).any():
        return
    times, lengths = draft.as_written, services * MINUTE
    if "ended" in times.times_of_day:
        to_the_end = times.ended - times.called
        yield from _put_on_the_next_day(
            "end", times.ended, to_the_end, draft.is_time_of_day("ended")
        )
    # Services, which may be stays on a ward, vary more than waits.
    yield from _far_beyond("service", lengths, leap=6, times_the_usual=20)


def median_or(least: float, values: Floats, rows: Mask) -> float:
    """Return the median of those rows, or `least` if that is more, which a count can tell."""
    if not rows.any() or 2 * np.count_nonzero(rows & (values <= least)) > np.count_nonzero(rows):
        return least
    return max(least, float(np.median(values[rows])))


def _appointments_of_another_day(draft: Draft, appointments: Floats) -> Fault:
    times, ends_of_waits = draft.as_written, draft.times.shown(draft.ends_of_waits)
    is_long_after = appointments > np.fmax(times.arrived, ends_of_waits) + _SHORTEST_ABSURD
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


def _put_on_the_next_day(
    what: str, instants: Floats, lengths: Floats, has_no_date: Mask
) -> Iterator[Fault]:
    """An afternoon's time that was typed on the twelve-hour clock seems to be after midnight."""
    is_in_the_small_hours = time_of_day(instants) < _DAWN
    shortest = np.where(is_in_the_small_hours, _SHORTEST_TO_THE_SMALL_HOURS, _SHORTEST_ABSURD)
    rows = has_no_date & (lengths > shortest) & (lengths > time_of_day(instants))
    others = lengths[~rows & ~np.isnan(lengths)]
    if not rows.any() or (len(others) < np.count_nonzero(rows) and what == "end"):
        return
    if len(others) == 0:
        rows &= lengths > _SHORTEST_ABSURD
    else:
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


def _far_beyond(
    what: str,
    lengths: Floats,
    *,
    leap: int,
    times_the_usual: int,
    shortest: float = _SHORTEST_ABSURD,
) -> Iterator[Fault]:
    """An absurd length is `leap` times the next below it. A real long tail has no such leap."""
    if not (lengths > shortest).any():
        return
    known = np.sort(lengths[lengths >= 0])
    most = min(len(known) // 2, max(FEW_ROWS, len(known) // STRAYS_ARE_ONE_IN))
    places = np.arange(len(known) - most, len(known))
    longest_others, usual = known[places - 1], known[(places - 1) * 9 // 10]
    # A few long stays tell little of how long the next may be.
    allowance = np.where(usual > HOUR, 1 + 10 / places, 1)
    limits = np.maximum(leap * longest_others, times_the_usual * allowance * usual)
    is_a_leap = known[places] > np.maximum(limits, shortest)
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
