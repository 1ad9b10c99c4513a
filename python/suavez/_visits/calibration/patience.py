"""How long people will wait.

Whoever was served would have waited longer, so their time in the queue counts too. The likeliest
mean of an exponential patience is everyone's time in the queue divided by the number who left.
"""

import numpy as np
from numpy.typing import NDArray

from suavez._columns.times import DAY, MINUTE, Floats
from suavez._visits.model import Behaviour
from suavez._visits.record import LEFT, SERVED, Record

_PRECISION = 1e-4
_SHAPES = np.geomspace(0.4, 8, 41)
_CLEARLY_LIKELIER = 3.0
"""Another shape than the exponential's must add so much to the logarithm of the likelihood."""
_FEWEST_ABSENT = 10
_LEAST_ABSENT = 0.02
_MOST_UNTIMED = 0.1
"""The shape is not fitted if more than this share of the leavers left at an unknown time."""


def fitted_patience(log: Record, sample: NDArray[np.bool_]) -> Behaviour:
    """Return the ideal clinic with the patience of the people for whom `sample` is True."""
    share_absent = _share_absent(log, sample)
    mean = _mean_patience(log, sample, share_absent)
    exponential = Behaviour(mean_patience=mean, share_absent=share_absent)
    if not mean or not shows_when_people_left(log):
        return exponential
    stays = (log.until - log.people.arrived)[sample] / MINUTE / mean
    # A stay of no length was too short for the log's clock.
    stays = np.maximum(stays, stays[stays > 0].min() / 2)
    lengths, counts = np.unique(stays, return_counts=True)
    of_leavers = np.log(stays[log.outcomes[sample] == LEFT])

    def scale_and_likelihood(shape: float) -> tuple[float, float]:
        exposure = float((counts * lengths**shape).sum()) / len(of_leavers)
        likelihood = len(of_leavers) * np.log(shape / exposure) + (shape - 1) * of_leavers.sum()
        return exposure ** (1 / shape), likelihood

    shape = float(max(_SHAPES, key=lambda shape: scale_and_likelihood(shape)[1]))
    scale, likelihood = scale_and_likelihood(shape)
    if likelihood < scale_and_likelihood(1)[1] + _CLEARLY_LIKELIER:
        return exponential
    return exponential._replace(patience_shape=shape, patience_scale=scale)


def shows_when_people_left(log: Record) -> bool:
    return bool(_left_unseen(log).sum() <= _MOST_UNTIMED * (log.outcomes == LEFT).sum())


def _left_unseen(log: Record) -> NDArray[np.bool_]:
    """Whoever did not answer a call had left at some time before it."""
    is_untimed = _left_at_an_unknown_time(log)
    return is_untimed if log.no_shows is None else is_untimed | log.no_shows


def _share_absent(log: Record, sample: NDArray[np.bool_]) -> float:
    """Return the share who would leave unseen at a wait of 0, if that is clearly not none.

    The wait that someone faced is taken to be the longer of their served neighbours'.
    """
    served = np.flatnonzero(log.outcomes == SERVED)
    people = np.flatnonzero(sample)
    has_left = _left_unseen(log)[people]
    if has_left.sum() < _FEWEST_ABSENT or has_left.all():
        return 0.0
    waits = np.pad(log.waits()[served], 1)
    before = waits[np.searchsorted(served, people)]
    after = waits[np.searchsorted(served, people, side="right") + 1]
    faced = np.maximum(before, after)
    # Over the shorter waits, the share who leave rises in about a straight line.
    is_short = faced <= np.quantile(faced, 0.6)
    line = np.column_stack([np.ones(len(faced)), faced])[is_short]
    weights = np.linalg.pinv(line)[0]
    at_no_wait = float(weights @ has_left[is_short])
    standard_error = np.linalg.norm(weights) * has_left[is_short].std()
    is_clear = at_no_wait > max(3 * standard_error, _LEAST_ABSENT)
    return min(at_no_wait, float(has_left.mean())) if is_clear else 0.0


def _left_at_an_unknown_time(log: Record) -> NDArray[np.bool_]:
    is_untimed: NDArray[np.bool_] = (log.outcomes == LEFT) & (log.until == log.people.arrived)
    return is_untimed if log.ended is None else is_untimed & np.isnan(log.ended)


def _mean_patience(log: Record, sample: NDArray[np.bool_], share_absent: float) -> float | None:
    has_left = sample & (log.outcomes == LEFT)
    # The absent have as much time in the queue as anyone, but it does not count.
    absent = share_absent * np.count_nonzero(sample)
    leavers = (np.count_nonzero(has_left) - absent) / (1 - share_absent)
    if leavers < 1:
        return None
    known_minutes = (log.until - log.people.arrived)[sample].sum() / MINUTE
    mean = known_minutes / leavers

    is_untimed = sample & _left_at_an_unknown_time(log)
    if mean > 0 and is_untimed.any() and share_absent == 0:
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
