"""Values that can be read but stand for a blank, as `0:00:00` often does for "never"."""

from collections.abc import Iterator
from datetime import date

import numpy as np
from numpy.typing import NDArray

from suavez._columns.frames import NO_LABEL, Labels
from suavez._columns.times import DAY, HOUR, MINUTE, SECOND, Floats, day_number
from suavez._core import UNKNOWN_AGE, are_ever_apart, near_midnight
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
from suavez._visits.reading.times import (
    Days,
    clock_in_words,
    instant_in_words,
    time_of_day,
)

_NEVERS = {"0:00:00": 0.0, "23:59:59": DAY - SECOND}
_SHORTEST_TO_A_NEVER = 2 * HOUR
_YEAR = 365 * DAY
_STAND_IN_BIRTHS = (date(1899, 12, 30), date(1899, 12, 31), date(1900, 1, 1))
_OLDEST_LIKELY = 110
_EVENTS = {"called": "call", "ended": "end", "appointment": "appointment"}


def nevers(draft: Draft) -> Iterator[Fault]:
    """A time may really be midnight, so the lengths that it makes decide."""
    arrived, called, ended, *_ = draft.as_written
    is_at_midnight = near_midnight(arrived, 0)
    if _may_have_nevers(draft, "called", called, [arrived]):
        # An end that seems to follow the call, but a day after the arrival, is when they left.
        took_place = (called >= arrived) & (ended > called) & (ended < arrived + DAY)
        yield from _nevers_in(draft, "called", _waits(arrived, called, is_at_midnight), ~took_place)
    if _may_have_nevers(draft, "ended", ended, [arrived, called]):
        yield from _nevers_in(draft, "ended", _since_the_later(arrived, called, ended))
    if draft.appointments is not None:
        apart = np.abs(draft.appointments - draft.times.arrived)
        yield from _nevers_in(draft, "appointment", apart)
    if is_at_midnight.any():
        yield from _unknown_arrivals(arrived, draft.times.shown(draft.ends_of_waits))
    if draft.cells.born is not None:
        yield from _unknown_births(draft.cells.born, draft.people.years)
    if isinstance(desks := draft.kept.get("desk"), Labels):
        yield from _nobodys_desk(desks, np.isnan(called))
    if draft.cells.service is not None:
        is_negative = draft.cells.service < 0
        negatives = draft.cells.service[is_negative].tolist()
        yield from recurring_values(negatives, is_negative, "service")


def _may_have_nevers(draft: Draft, name: str, instants: Floats, earlier: list[Floats]) -> bool:
    """A never is near midnight, or years from the visit's earlier times."""
    if name not in draft.cells.times:
        return False
    if near_midnight(draft.cells.times[name].micros, MINUTE).any():
        return True
    return any(are_ever_apart(instants, each, _YEAR) for each in earlier)


def _waits(arrived: Floats, called: Floats, is_at_midnight: Mask) -> Floats:
    """One column's nevers make long waits, among which those of another would not stand out."""
    waits = called - arrived
    waits[is_at_midnight & (waits > 0)] = np.nan
    return waits


def _since_the_later(arrived: Floats, called: Floats, ended: Floats) -> Floats:
    starts = np.fmax(called, arrived)
    return np.subtract(ended, starts, out=starts)


def _nevers_in(
    draft: Draft, name: str, lengths: Floats, could_be: Mask | None = None
) -> Iterator[Fault]:
    """`lengths` are from the visit's time before."""
    written = draft.cells.times[name].micros
    could_be = np.ones(len(written), bool) if could_be is None else could_be

    def never(text: str, rows: Mask, value: str | None, otherwise: str = "") -> Fault:
        # In a column with no blank, these may be all the people who left.
        scope = scope_by_count(rows) if np.isnan(written).any() else Scope.COLUMN
        return marker(scope, f"the {_EVENTS[name]} is at {text}", rows, value, otherwise)

    is_near_midnight = near_midnight(written, MINUTE)
    rows = _recurring_misfits(name, written, is_near_midnight, lengths, could_be)
    if rows is not None:
        first = rows.argmax()
        text = instant_in_words(written[first])
        if draft.is_time_of_day(name)[first]:
            text = clock_in_words(written[first]).removeprefix("0")
        yield marker(Scope.COLUMN, f"the {_EVENTS[name]} is at {text}", rows, text)
        return

    near = np.flatnonzero(is_near_midnight & could_be)
    for text, time in _NEVERS.items():
        is_then = np.zeros(len(written), bool)
        is_then[near] = time_of_day(written[near]) == time
        if not is_then.any():
            continue
        # Such are 01/01/1900 and 31/12/9999. Any other is found once this one is blank.
        is_far = is_then & _are_beyond(lengths, 20 * _YEAR) & ~draft.has_no_true_day()
        if is_far.any():
            stamp = written[is_far.argmax()]
            yield never(instant_in_words(stamp), written == stamp, instant_in_words(stamp))
        # A zero that was joined to the day's date is before the visit. A true midnight is not.
        has_no_date = draft.is_time_of_day(name)
        yield never(f"{text} on its date", is_then & ~has_no_date & ~is_far & (lengths < 0), None)
        rows = is_then & has_no_date
        if _are_far_off(lengths, rows) or _pile_up(written, rows & _are_beyond(lengths, 0)):
            yield never(text, rows, text, ", and if it is a true time, write its date with it")


def _recurring_misfits(
    name: str, written: Floats, is_near_midnight: Mask, lengths: Floats, could_be: Mask
) -> Mask | None:
    """Return the many rows that have one time, near midnight or years away, which fits few."""
    # Ends that pile up late at night are tickets that were left open, which is another doubt.
    is_too_late = lengths > (_SHORTEST_TO_A_NEVER if name == "called" else np.inf)
    is_off = (is_near_midnight & ((lengths < 0) | is_too_late)) | _are_beyond(lengths, _YEAR)
    values, counts = np.unique(written[is_off & could_be], return_counts=True)
    if counts.max(initial=0) < max(FEWEST_RECURRENCES, len(written) // STRAYS_ARE_ONE_IN):
        return None
    rows: Mask = written == values[counts.argmax()]
    return rows if 2 * counts.max() > np.count_nonzero(rows) else None


def _unknown_arrivals(arrived: Floats, ends_of_waits: Floats) -> Iterator[Fault]:
    rows = near_midnight(arrived, 0)
    waits = ends_of_waits - arrived
    waits[near_midnight(ends_of_waits, 0)] = np.nan
    if not _are_far_off(waits, rows):
        return
    is_open_then = (~rows & (time_of_day(arrived + HOUR) < 2 * HOUR)).any()
    if not is_open_then or _pile_up(arrived, rows):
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
    if most < max(FEWEST_RECURRENCES, 0.9 * np.count_nonzero(is_uncalled)) or len(desks.names) == 1:
        return
    name, rows = desks.names[code], desks.codes == code
    # A number in `missing` would blank ages and services too.
    if most < np.count_nonzero(rows) < 2 * most and not any(map(str.isdigit, name)):
        yield marker(Scope.COLUMN, f"the desk of those who left is {typed(name)}", rows, name)


def _are_beyond(lengths: Floats, limit: float) -> Mask:
    return (lengths > limit) | (lengths < -limit)


def _are_far_off(lengths: Floats, chosen: Mask) -> bool:
    """Whether most of the chosen lengths are negative, or far longer than the others."""
    # From one never to another there is no time at all, which tells nothing.
    own = lengths[chosen & _are_beyond(lengths, 0)]
    if not ((own < 0) | (own > _SHORTEST_TO_A_NEVER)).any():
        return False
    others = lengths[~chosen & (lengths >= 0)]
    usual = np.quantile(others, 0.9) if len(others) > 0 else 0
    is_off = (own < 0) | (own > max(_SHORTEST_TO_A_NEVER, 3 * usual))
    return bool(2 * np.count_nonzero(is_off) >= len(own))


def _pile_up(instants: Floats, chosen: Mask) -> bool:
    """Late in the evening a never makes no long wait, but no other time is so common."""
    count = np.count_nonzero(chosen)
    if count < FEWEST_RECURRENCES:
        return False
    others = time_of_day(instants[~chosen & ~np.isnan(instants)])
    commonest = np.bincount((others / MINUTE).astype(np.intp), minlength=1).max()
    return bool(count >= FEWEST_RECURRENCES * commonest)
