"""Whether a log's waits are a queue's: whoever comes after more work than usual waits longer.

This uses no roster and no fit, so neither can feed it its answer.
"""

import numpy as np

from suavez._columns.times import DAY, HOUR, MINUTE, Floats
from suavez._visits.record import Record

_PEOPLE_AT_A_TIME = 20
"""What is usual at a time of day is the mean of so many. Within an hour it may rise by itself."""
_STANDARD_ERRORS = 2.6
_CLOSE_CORRELATION = 0.35
"""A short log has too few periods to go beyond chance, so this is enough too."""


def shows_a_queue(log: Record, services: Floats) -> bool:
    """`services` are the log's, with no gaps."""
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
