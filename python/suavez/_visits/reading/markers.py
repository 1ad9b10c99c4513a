"""Values that seem to stand for a blank, as `0:00:00` does for "never".

To drop their rows might drop all the people who left, and then only `missing` will do.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from suavez._columns.times import DAY, HOUR, MINUTE, SECOND, Floats
from suavez._visits.reading.faults import (
    STRAYS_ARE_ONE_IN,
    Fault,
    Mask,
    Scope,
    always,
    scope_by_count,
    typed,
)
from suavez._visits.reading.times import (
    LogTimes,
    instant_in_words,
    time_of_day,
)

_FEWEST_RECURRENCES = 5
_NEVERS = {"0:00:00": 0.0, "23:59:59": DAY - SECOND}
"""The times of day that systems write for "never"."""
_SHORTEST_TO_A_NEVER = 2 * HOUR
_FAR_FROM_A_VISIT = 20 * 365 * DAY


class _Column(NamedTuple):
    what: str
    instants: Floats
    lengths: Floats
    """From the visit's time before."""
    are_times_of_day: bool


def recurring_values(values: list[Any], rows: Mask, name: str) -> list[Fault]:
    """`values` are the cells of those `rows`, which the column of that name cannot hold."""
    # A date or a time in a form that is not known recurs too, and is no marker.
    words = [value for value in values if type(value) is str and not any(map(str.isdigit, value))]
    numbers = [value for value in values if type(value) in (int, float) and -np.inf < value <= 0]
    numbers += [value for value in values if type(value) is str and value.strip() in ("0", "-1")]
    counts = Counter(words + numbers)
    faults = []
    for value, count in counts.most_common():
        if count >= max(_FEWEST_RECURRENCES, len(rows) // STRAYS_ARE_ONE_IN):
            has_it = rows.copy()
            has_it[rows] = [type(each) is type(value) and each == value for each in values]
            words_of_it = f"`{name}` is {typed(value)}, which is no time"
            faults.append(_marker(Scope.COLUMN, words_of_it, has_it, value))
    return faults


def nevers(times: LogTimes, appointments: Floats | None) -> Iterator[Fault]:
    """The times are as written. One may really be midnight, so the lengths that it makes decide."""
    arrived, called, ended = times.arrived, times.called, times.ended
    _, calls_are_of_day, ends_are_of_day = times.are_times_of_day
    is_at_midnight = time_of_day(arrived) == 0
    # A call that an end follows took place.
    took_place = (ended > called) & (called > arrived - _FAR_FROM_A_VISIT)
    # One column's nevers make long waits, among which those of another would not stand out.
    waits = np.where(is_at_midnight & (called > arrived), np.nan, called - arrived)
    calls = _Column("call", called, waits, calls_are_of_day)
    ends = _Column("end", ended, ended - np.fmax(called, arrived), ends_are_of_day)
    yield from _nevers_in(calls, could_be=~took_place)
    yield from _nevers_in(ends)
    if appointments is not None:
        lateness = np.abs(appointments - arrived)
        yield from _nevers_in(_Column("appointment", appointments, lateness, True))

    if not is_at_midnight.any():
        return
    until = times.ends_of_waits()
    if _are_far_off(np.where(time_of_day(until) == 0, np.nan, until - arrived), is_at_midnight):
        words = (
            "the arrival is at 0:00:00, and the wait is far longer than the others; if that "
            "stands for an unknown time, take the arrivals from another column"
        )
        scope = scope_by_count(is_at_midnight)
        yield Fault(scope, "the arrival is at 0:00:00", is_at_midnight, always(words))


def _nevers_in(column: _Column, could_be: Mask | bool = True) -> Iterator[Fault]:
    what, instants, lengths, are_of_day = column

    def scope_of(rows: Mask) -> Scope:
        # In a column with no blank, these may be all the people who left.
        return scope_by_count(rows) if np.isnan(instants).any() else Scope.COLUMN

    since_midnight = time_of_day(instants)
    for text, never in _NEVERS.items():
        is_then = (since_midnight == never) & could_be
        if not is_then.any():
            continue
        is_far = is_then & (np.abs(lengths) > _FAR_FROM_A_VISIT)
        if is_far.any():
            # Such are 01/01/1900 and 31/12/9999. Any other is found once this one is blank.
            instant = instants[is_far.argmax()]
            rows, stamp = instants == instant, instant_in_words(instant)
            yield _marker(scope_of(rows), f"the {what} is at {stamp}", rows, stamp)
        elif _are_far_off(lengths, is_then) or (are_of_day and _pile_up(since_midnight, is_then)):
            words = f"the {what} is at {text}"
            yield _marker(scope_of(is_then), words, is_then, text if are_of_day else None)


def _are_far_off(lengths: Floats, chosen: Mask) -> bool:
    """Whether most of the chosen lengths are negative, or far longer than the others."""
    # From one never to another there is no time at all, which tells nothing.
    own = lengths[chosen & (np.abs(lengths) > 0)]
    others = lengths[~chosen & (lengths >= 0)]
    usual = np.quantile(others, 0.9) if len(others) else 0
    is_off = (own < 0) | (own > max(_SHORTEST_TO_A_NEVER, 3 * usual))
    return len(own) > 0 and 2 * np.count_nonzero(is_off) >= len(own)


def _pile_up(since_midnight: Floats, chosen: Mask) -> bool:
    """Late in the evening a never makes no long wait, but no other time is so common."""
    others = since_midnight[~chosen & ~np.isnan(since_midnight)]
    commonest = np.bincount((others / MINUTE).astype(np.intp), minlength=1).max()
    return bool(np.count_nonzero(chosen) >= _FEWEST_RECURRENCES * max(1, commonest))


def _marker(scope: Scope, words: str, rows: Mask, value: object) -> Fault:
    """With no value, `missing` cannot name it."""
    remedy = "blank those cells" if value is None else f"pass missing=[{typed(value)}]"
    advice = f"if that stands for never, {remedy}"
    if scope is Scope.COLUMN and value in _NEVERS:
        advice += ", and if it is a true time, write its date with it"
    marker = value if scope is Scope.COLUMN else None
    return Fault(scope, words, rows, always(f"{words}; {advice}"), marker)
