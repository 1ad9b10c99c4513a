"""How sure `compare` is: 95% intervals of the share called in time, and of each scenario's gain.

They come from resampling whole days, since the waits of one day go together. Every scenario gets
the same resamples, so the interval of a gain is a paired one.
"""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist

import numpy as np

from suavez._columns.frames import Table, with_gaps
from suavez._columns.times import Floats
from suavez._visits.record import Record
from suavez._visits.statistics import Breakdown, Ints

_FEWEST_DAYS = 7
"""A row that covers fewer days than this has no interval."""
_RESAMPLES = 2000


def gains_and_intervals(
    log: Record, breakdown: Breakdown, in_time: Sequence[Floats], random: np.random.Generator
) -> list[Table]:
    """Given each scenario's `statistics.in_time`, return its last five columns of `compare`."""
    # These arrays are indexed by scenario, and then by row.
    shares = np.array([breakdown.mean(scenario) for scenario in in_time])
    within_low = np.full(shares.shape, np.nan)
    within_high = np.full(shares.shape, np.nan)
    gain_low = np.full(shares.shape, np.nan)
    gain_high = np.full(shares.shape, np.nan)

    days, day_of = np.unique(log.days_of_arrival(), return_inverse=True)
    days_in_row = _count_days_in_each_row(breakdown, day_of, len(days))
    has_interval = (days_in_row >= _FEWEST_DAYS) & ~np.isnan(shares[0])
    if has_interval.any():
        times_drawn = _resample_days(len(days), random)
        for row in np.flatnonzero(has_interval):
            people = np.flatnonzero(breakdown.row_of == row)
            row_in_time = [scenario[people] for scenario in in_time]
            resampled = _resampled_shares(day_of[people], row_in_time, times_drawn)
            tail = _tail(int(days_in_row[row]))
            within_low[:, row], within_high[:, row] = _bounds(resampled, tail)
            gains = [scenario - resampled[0] for scenario in resampled]
            gain_low[:, row], gain_high[:, row] = _bounds(gains, tail)

    return [
        {
            "within_low": with_gaps(within_low[scenario]),
            "within_high": with_gaps(within_high[scenario]),
            "gain": with_gaps(shares[scenario] - shares[0]),
            "gain_low": with_gaps(gain_low[scenario]),
            "gain_high": with_gaps(gain_high[scenario]),
        }
        for scenario in range(len(in_time))
    ]


def _count_days_in_each_row(breakdown: Breakdown, day_of: Ints, day_count: int) -> Ints:
    # Each pair of a row and a day is made one number, which `unique` can sort.
    pairs = np.unique(breakdown.row_of * day_count + day_of)
    row_of_pair = pairs // max(day_count, 1)
    return np.bincount(row_of_pair, minlength=breakdown.row_count)


def _resample_days(day_count: int, random: np.random.Generator) -> Ints:
    """Return how many times each day is drawn, by day and then by resample."""
    chances = np.full(day_count, 1 / day_count)
    return random.multinomial(day_count, chances, _RESAMPLES).T


def _resampled_shares(day_of: Ints, in_time: list[Floats], times_drawn: Ints) -> list[Floats]:
    """For the people of one row, return each scenario's share called in time in each resample."""
    day_count = len(times_drawn)

    def total_in_each_resample(values: Floats) -> Floats:
        # In whole numbers, which add up alike on any machine.
        daily = np.bincount(day_of, weights=values, minlength=day_count).astype(np.int64)
        return (daily @ times_drawn).astype(np.float64)

    came = total_in_each_resample(np.ones(len(day_of)))
    # A resample may draw only days on which nobody of this row came.
    has_people = came > 0
    return [total_in_each_resample(each)[has_people] / came[has_people] for each in in_time]


def _bounds(resampled: list[Floats], tail: float) -> tuple[Floats, Floats]:
    """Return the low and the high end for each scenario."""
    low, high = np.quantile(resampled, [tail, 1 - tail], axis=1)
    return low, high


def _tail(days: int) -> float:
    """Return the share of the resamples to leave out at each end of a 95% interval.

    It is less than 2.5%, since resampling a few days understates their spread. The interval is
    widened as much as Student's t is wider than the normal distribution.
    """
    z = NormalDist().inv_cdf(0.975)
    freedom = days - 1
    # The first terms of the series that gives a quantile of t from that of the normal.
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return NormalDist().cdf(-t * sqrt(days / freedom))
