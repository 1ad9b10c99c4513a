"""Whether a log's waits are those of a queue for its desks.

What is measured in the log uses no roster and no fit, so neither can feed it its answer.
"""

import numpy as np

from suavez._columns.times import DAY, HOUR, MINUTE, Floats, as_micros
from suavez._visits.record import SERVED, Record

_PEOPLE_AT_A_TIME = 20
"""What is usual at a time of day is the mean of so many. Within an hour it may rise by itself."""
_STANDARD_ERRORS = 2.6
_CLEARLY_FOLLOWS = 3.3
"""In standard errors, for the best of the windows."""
_PARTS_OF_A_SERVICE = (0.01, 0.05, 0.15, 0.4, 1, 3)
"""A call may follow an end after any pause, so windows of these lengths are tried."""
_CLOSE_CORRELATION = 0.35
"""A short log has too few periods to go beyond chance, so this is enough too."""


def shows_a_queue(log: Record, services: Floats) -> bool:
    """Whether whoever comes after more work than usual waits longer. `services` have no gaps."""
    arrived, waits = log.people.arrived, log.waits()
    memory = 3 * (services.mean() + np.nanmean(waits)) * MINUTE
    work_before = np.append(0, np.cumsum(services))
    recent_work = work_before[:-1] - work_before[np.searchsorted(arrived, arrived - memory)]
    # Ranks keep a few long waits from deciding. Whoever was never called ranks last.
    wait_ranks = np.searchsorted(np.sort(waits), waits).astype(np.float64)
    # People who come close together are not independent, so each period counts as one.
    _, period_of = np.unique(arrived // max(memory, HOUR), return_inverse=True)

    def go_together(work: Floats, wait: Floats) -> bool:
        by_period = np.bincount(period_of, work * wait)
        by_chance = _STANDARD_ERRORS * np.linalg.norm(by_period)
        close = _CLOSE_CORRELATION + 2 / np.sqrt(len(log))
        if_close = close * np.linalg.norm(work) * np.linalg.norm(wait)
        return bool(by_period.sum() > min(by_chance, if_close))

    days, times_of_day = np.divmod(log.shown_arrivals(), DAY)
    earlier = np.searchsorted(np.sort(times_of_day), times_of_day)
    times = (earlier // _PEOPLE_AT_A_TIME).astype(np.float64)
    work, wait = _beyond_the_usual(recent_work, times), _beyond_the_usual(wait_ranks, times)
    # Where busy days have more desks, it shows only within each day.
    return go_together(work, wait) or go_together(
        _beyond_the_usual(work, days), _beyond_the_usual(wait, days)
    )


def _beyond_the_usual(values: Floats, kinds: Floats) -> Floats:
    """Return each value less the mean of those of its kind."""
    _, kind_of = np.unique(kinds, return_inverse=True)
    usual = np.bincount(kind_of, values) / np.bincount(kind_of)
    beyond: Floats = values - usual[kind_of]
    return beyond


def calls_follow_ends(log: Record) -> bool:
    """Whether calls come clearly more often after the end of a visit than before it.

    A desk that comes free calls whoever waits for it. Those who wait for a step before the desks
    may wait longer in a crowd too, but are called whenever that step is done.
    """
    is_served = log.outcomes == SERVED
    calls = np.sort(log.until[is_served])
    is_known = is_served & ~np.isnan(log.services)
    if not is_known.any():
        return False
    lengths = as_micros(log.services[is_known])
    ends = np.sort(log.until[is_known] + lengths)
    gaps = np.diff(calls)
    tick = gaps[gaps > 0].min(initial=MINUTE)

    def calls_within(first: float, last: float) -> int:
        """Count the pairs of an end and another visit's call that comes so long after it."""
        pairs = np.searchsorted(calls, ends + last) - np.searchsorted(calls, ends + first)
        return int(pairs.sum() - np.count_nonzero((first <= -lengths) & (-lengths < last)))

    excesses = []
    for part in _PARTS_OF_A_SERVICE:
        # The two windows hold as many ticks of the log's clock, and a tie is after the end.
        width = np.ceil(part * lengths.mean() / tick) * tick
        after = calls_within(-tick / 2, width - tick / 2)
        before = calls_within(-width - tick / 2, -tick / 2)
        excesses.append((after - before) / np.sqrt(max(after + before, 1)))
    return bool(max(excesses) > _CLEARLY_FOLLOWS)
