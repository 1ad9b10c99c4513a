"""How long people will wait, as the mean of an exponential distribution.

Whoever was served would have waited longer, so their time in the queue counts too. The likeliest
mean is everyone's time in the queue divided by the number who left.
"""

import numpy as np
from numpy.typing import NDArray

from suavez._columns.times import DAY, MINUTE, Floats
from suavez._visits.record import LEFT, SERVED, Record

_PRECISION = 1e-4


def mean_patience(log: Record, sample: NDArray[np.bool_]) -> float | None:
    """Estimate it from the people for whom `sample` is True. None if none of them left."""
    has_left = sample & (log.outcomes == LEFT)
    leavers = np.count_nonzero(has_left)
    if leavers == 0:
        return None
    known_minutes = (log.until - log.people.arrived)[sample].sum() / MINUTE
    mean = known_minutes / leavers

    is_untimed = has_left & (log.until == log.people.arrived)
    if log.ended is not None:
        is_untimed &= np.isnan(log.ended)
    if mean > 0 and is_untimed.any():
        longest = _minutes_until_their_turn(log)[is_untimed]
        # Their stays depend on the mean, which grows with each round until it settles.
        previous = 0.0
        while mean - previous > _PRECISION * mean:
            previous = mean
            mean = (known_minutes + _likely_stays(longest, mean).sum()) / leavers
    return float(mean)


def _minutes_until_their_turn(log: Record) -> Floats:
    """Return the longest that each person can have waited unseen.

    Someone's turn has passed once a later arrival of their group is called, or after a day.
    """
    calls = np.where(log.outcomes == SERVED, log.until, np.inf)
    turns = np.empty(len(log))
    for group in np.unique(log.groups):
        latest_first = np.flatnonzero(log.groups == group)[::-1]
        turns[latest_first] = np.minimum.accumulate(calls[latest_first])
    return np.minimum(turns - log.until, DAY) / MINUTE


def _likely_stays(longest: Floats, mean: float) -> Floats:
    """Return the mean stay of someone who is known only to have left within `longest` minutes."""
    # The bounds keep the division and the exponential finite.
    ratio = np.clip(longest / mean, 1e-6, 100)
    stays: Floats = mean * (1 - ratio / np.expm1(ratio))
    return stays
