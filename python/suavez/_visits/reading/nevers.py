"""Times that can be read but stand for "never", as `0:00:00` often does."""

from collections.abc import Iterator

import numpy as np

from suavez._columns.times import DAY, HOUR, MINUTE, SECOND, Floats
from suavez._visits.reading.draft import Draft
from suavez._visits.reading.faults import Fault, Mask, Scope, always, scope_by_count
from suavez._visits.reading.markers import FEWEST_RECURRENCES, marker, recurring_values
from suavez._visits.reading.times import instant_in_words, time_of_day

_NEVERS = {"0:00:00": 0.0, "23:59:59": DAY - SECOND}
_SHORTEST_TO_A_NEVER = 2 * HOUR
_FAR_FROM_A_VISIT = 20 * 365 * DAY
_EVENTS = {"called": "call", "ended": "end", "appointment": "appointment"}


def nevers(draft: Draft) -> Iterator[Fault]:
    """A time may really be midnight, so the lengths that it makes decide."""
    arrived, called, ended, *_ = draft.times.as_written()
    is_at_midnight = time_of_day(arrived) == 0
    # One column's nevers make long waits, among which those of another would not stand out.
    waits = np.where(is_at_midnight & (called > arrived), np.nan, called - arrived)
    # A call that an end follows took place.
    took_place = (ended > called) & (called > arrived - _FAR_FROM_A_VISIT)
    yield from _nevers_in(draft, "called", called, waits, could_be=~took_place)
    yield from _nevers_in(draft, "ended", ended, ended - np.fmax(called, arrived))
    if draft.appointments is not None:
        appointments = draft.times.shown(draft.appointments)
        yield from _nevers_in(draft, "appointment", appointments, np.abs(appointments - arrived))
    if is_at_midnight.any():
        yield from _unknown_arrivals(arrived, draft.times.as_written().ends_of_waits())
    if draft.cells.service is not None:
        is_negative = draft.cells.service < 0
        yield from recurring_values(
            draft.cells.service[is_negative].tolist(), is_negative, "service"
        )


def _nevers_in(
    draft: Draft, name: str, instants: Floats, lengths: Floats, could_be: Mask | bool = True
) -> Iterator[Fault]:
    """`lengths` are from the visit's time before."""

    def never(text: str, rows: Mask, value: str | None, otherwise: str = "") -> Fault:
        # In a column with no blank, these may be all the people who left.
        scope = scope_by_count(rows) if np.isnan(instants).any() else Scope.COLUMN
        return marker(scope, f"the {_EVENTS[name]} is at {text}", rows, value, otherwise)

    since_midnight = time_of_day(instants)
    for text, time in _NEVERS.items():
        is_then = (since_midnight == time) & could_be
        if not is_then.any():
            continue
        # Such are 01/01/1900 and 31/12/9999. Any other is found once this one is blank.
        is_far = is_then & (np.abs(lengths) > _FAR_FROM_A_VISIT) & ~draft.has_no_true_day()
        if is_far.any():
            stamp = instants[is_far.argmax()]
            yield never(instant_in_words(stamp), instants == stamp, instant_in_words(stamp))
        # A zero that was joined to the day's date is before the visit. A true midnight is not.
        has_no_date = draft.is_time_of_day(name)
        yield never(f"{text} on its date", is_then & ~has_no_date & ~is_far & (lengths < 0), None)
        rows = is_then & has_no_date
        if _are_far_off(lengths, rows) or _pile_up(since_midnight, rows & (lengths != 0)):
            yield never(text, rows, text, ", and if it is a true time, write its date with it")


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
