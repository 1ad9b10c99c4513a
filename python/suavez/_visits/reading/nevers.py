"""Values that can be read but stand for a blank, as `0:00:00` often does for "never"."""

from collections.abc import Iterator
from datetime import date

import numpy as np
from numpy.typing import NDArray

from suavez._columns.frames import NO_LABEL, Labels
from suavez._columns.times import DAY, HOUR, MINUTE, SECOND, Floats, day_number
from suavez._core import UNKNOWN_AGE
from suavez._visits.reading.draft import Draft
from suavez._visits.reading.faults import (
    STRAYS_ARE_ONE_IN,
    Fault,
    Mask,
    Scope,
    always,
    scope_by_count,
    typed,
)
from suavez._visits.reading.markers import FEWEST_RECURRENCES, marker, recurring_values
from suavez._visits.reading.times import Days, clock_in_words, instant_in_words, time_of_day

_NEVERS = {"0:00:00": 0.0, "23:59:59": DAY - SECOND}
_SHORTEST_TO_A_NEVER = 2 * HOUR
_YEAR = 365 * DAY
_STAND_IN_BIRTHS = (date(1899, 12, 30), date(1899, 12, 31), date(1900, 1, 1))
_OLDEST_LIKELY = 110
_EVENTS = {"called": "call", "ended": "end", "appointment": "appointment"}


def nevers(draft: Draft) -> Iterator[Fault]:
    """A time may really be midnight, so the lengths that it makes decide."""
    arrived, called, ended, *_ = draft.times.as_written()
    is_at_midnight = time_of_day(arrived) == 0
    # One column's nevers make long waits, among which those of another would not stand out.
    waits = np.where(is_at_midnight & (called > arrived), np.nan, called - arrived)
    # An end that seems to follow the call, but a day after the arrival, is when the person left.
    took_place = (called >= arrived) & (ended > called) & (ended < arrived + DAY)
    yield from _nevers_in(draft, "called", waits, could_be=~took_place)
    yield from _nevers_in(draft, "ended", ended - np.fmax(called, arrived))
    if draft.appointments is not None:
        apart = np.abs(draft.appointments - draft.times.arrived)
        yield from _nevers_in(draft, "appointment", apart)
    if is_at_midnight.any():
        yield from _unknown_arrivals(arrived, draft.times.as_written().ends_of_waits())
    if draft.cells.born is not None:
        yield from _unknown_births(draft.cells.born, draft.people.years)
    if isinstance(desks := draft.kept.get("desk"), Labels):
        yield from _nobodys_desk(desks, np.isnan(called))
    if draft.cells.service is not None:
        is_negative = draft.cells.service < 0
        negatives = draft.cells.service[is_negative].tolist()
        yield from recurring_values(negatives, is_negative, "service")


def _nevers_in(
    draft: Draft, name: str, lengths: Floats, could_be: Mask | bool = True
) -> Iterator[Fault]:
    """`lengths` are from the visit's time before."""
    if name not in draft.cells.times:
        return
    written = draft.cells.times[name].micros

    def never(text: str, rows: Mask, value: str | None, otherwise: str = "") -> Fault:
        # In a column with no blank, these may be all the people who left.
        scope = scope_by_count(rows) if np.isnan(written).any() else Scope.COLUMN
        return marker(scope, f"the {_EVENTS[name]} is at {text}", rows, value, otherwise)

    since_midnight = time_of_day(written)
    rows = _recurring_misfits(name, written, since_midnight, np.where(could_be, lengths, np.nan))
    if rows is not None:
        first = rows.argmax()
        text = instant_in_words(written[first])
        if draft.is_time_of_day(name)[first]:
            text = clock_in_words(written[first]).removeprefix("0")
        yield marker(Scope.COLUMN, f"the {_EVENTS[name]} is at {text}", rows, text)
        return

    for text, time in _NEVERS.items():
        is_then = (since_midnight == time) & could_be
        if not is_then.any():
            continue
        # Such are 01/01/1900 and 31/12/9999. Any other is found once this one is blank.
        is_far = is_then & (np.abs(lengths) > 20 * _YEAR) & ~draft.has_no_true_day()
        if is_far.any():
            stamp = written[is_far.argmax()]
            yield never(instant_in_words(stamp), written == stamp, instant_in_words(stamp))
        # A zero that was joined to the day's date is before the visit. A true midnight is not.
        has_no_date = draft.is_time_of_day(name)
        yield never(f"{text} on its date", is_then & ~has_no_date & ~is_far & (lengths < 0), None)
        rows = is_then & has_no_date
        if _are_far_off(lengths, rows) or _pile_up(since_midnight, rows & (np.abs(lengths) > 0)):
            yield never(text, rows, text, ", and if it is a true time, write its date with it")


def _recurring_misfits(
    name: str, written: Floats, since_midnight: Floats, lengths: Floats
) -> Mask | None:
    """Return the many rows that have one time, near midnight or years away, which fits few."""
    is_near_midnight = (since_midnight <= MINUTE) | (since_midnight >= DAY - MINUTE)
    # Ends that pile up late at night are tickets that were left open, which is another doubt.
    is_too_late = (lengths > _SHORTEST_TO_A_NEVER) & (name == "called")
    is_off = (is_near_midnight & ((lengths < 0) | is_too_late)) | (np.abs(lengths) > _YEAR)
    values, counts = np.unique(written[is_off], return_counts=True)
    if counts.max(initial=0) < max(FEWEST_RECURRENCES, len(written) // STRAYS_ARE_ONE_IN):
        return None
    rows: Mask = written == values[counts.argmax()]
    return rows if 2 * counts.max() > np.count_nonzero(rows) else None


def _unknown_arrivals(arrived: Floats, ends_of_waits: Floats) -> Iterator[Fault]:
    rows = time_of_day(arrived) == 0
    waits = np.where(time_of_day(ends_of_waits) == 0, np.nan, ends_of_waits - arrived)
    is_open_then = (~rows & (time_of_day(arrived + HOUR) < 2 * HOUR)).any()
    if (not is_open_then or _pile_up(time_of_day(arrived), rows)) and _are_far_off(waits, rows):
        words = (
            "the arrival is at 0:00:00, and the wait is far longer than the others; if that "
            "stands for an unknown time, take the arrivals from another column"
        )
        yield Fault(scope_by_count(rows), "the arrival is at 0:00:00", rows, always(words))


def _unknown_births(born: Days, years: NDArray[np.uint8]) -> Iterator[Fault]:
    for day in _STAND_IN_BIRTHS:
        rows = (born == day_number(day)) & (years > _OLDEST_LIKELY) & (years != UNKNOWN_AGE)
        text = f"{day:%d/%m/%Y}"
        yield marker(scope_by_count(rows), f"the birth date is {text}", rows, text)


def _nobodys_desk(desks: Labels, is_uncalled: Mask) -> Iterator[Fault]:
    """A name that nearly all who left have, and few others, would add a desk to the roster."""
    counts = np.bincount(desks.codes[is_uncalled & (desks.codes != NO_LABEL)], minlength=1)
    most, code = counts.max(), int(counts.argmax())
    if most < max(FEWEST_RECURRENCES, 0.9 * is_uncalled.sum()) or len(desks.names) == 1:
        return
    name, rows = desks.names[code], desks.codes == code
    # A number in `missing` would blank ages and services too.
    if most < rows.sum() < 2 * most and not any(map(str.isdigit, name)):
        yield marker(Scope.COLUMN, f"the desk of those who left is {typed(name)}", rows, name)


def _are_far_off(lengths: Floats, chosen: Mask) -> bool:
    """Whether most of the chosen lengths are negative, or far longer than the others."""
    # From one never to another there is no time at all, which tells nothing.
    own = lengths[chosen & (np.abs(lengths) > 0)]
    if len(own) == 0:
        return False
    others = lengths[~chosen & (lengths >= 0)]
    usual = np.quantile(others, 0.9) if len(others) > 0 else 0
    is_off = (own < 0) | (own > max(_SHORTEST_TO_A_NEVER, 3 * usual))
    return bool(2 * np.count_nonzero(is_off) >= len(own))


def _pile_up(since_midnight: Floats, chosen: Mask) -> bool:
    """Late in the evening a never makes no long wait, but no other time is so common."""
    count = np.count_nonzero(chosen)
    if count < FEWEST_RECURRENCES:
        return False
    others = since_midnight[~chosen & ~np.isnan(since_midnight)]
    commonest = np.bincount((others / MINUTE).astype(np.intp), minlength=1).max()
    return bool(count >= FEWEST_RECURRENCES * commonest)
