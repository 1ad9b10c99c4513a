"""How sure `compare` is: 95% intervals of the share called in time, and of each scenario's gain.

They come from resampling whole days, since the waits of one day go together. Each resample also
takes one of the behaviours that fit the log, and some of the error that the fit's check found.
Every scenario gets the same resamples, so the interval of a gain is a paired one.
"""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from suavez._columns.any_column import gaps, ranks
from suavez._columns.frames import Table, with_gaps
from suavez._columns.times import Floats
from suavez._visits.record import Record
from suavez._visits.statistics import Breakdown, Ints

_FEWEST_DAYS = 7
"""A row that covers fewer days than this has no interval."""
_RESAMPLES = 2000
_FULL_CHANGE = 0.15
"""A gain of this size or more may be off by the check's whole error, and a smaller one by less."""
_USUAL_SPREAD_OF_DESKS = 0.15
_GAIN_FOR_SPEED = 0.5
"""A desk that is a tenth quicker changes a gain by about half of a tenth, as gains level off."""
_NARROWEST = 0.001


class Outcome(NamedTuple):
    """How one scenario's people fared."""

    crowd: Record
    breakdown: Breakdown
    in_time: list[Floats]
    """`statistics.in_time` under the fitted behaviour, and then under each of its rivals."""
    error: float
    """What the check of its fit found, or 0 if the scenario rests on none."""
    desk_spread: float = 0.0
    """`spread_of_desks`, if it is fitted and has other desks than the first scenario."""


def spread_of_desks(log: Record) -> float:
    """Return how much the desks' mean services differ beyond chance, as a share of the mean."""
    if "desk" not in log.kept:
        return _USUAL_SPREAD_OF_DESKS
    is_known = ~gaps(log.kept["desk"]) & (log.services > 0)
    if not is_known.any():
        return _USUAL_SPREAD_OF_DESKS
    _, desk_of, visits = np.unique(
        ranks(log.kept["desk"])[is_known], return_inverse=True, return_counts=True
    )
    services = log.services[is_known] / log.services[is_known].mean()
    means = np.bincount(desk_of, services) / visits
    beyond_chance = np.average((means - 1) ** 2 - services.var() / visits, weights=visits)
    return sqrt(max(beyond_chance, 0))


def gains_and_intervals(
    outcomes: Sequence[Outcome], random: np.random.Generator, *, is_recorded: bool
) -> list[Table]:
    """Return each scenario's last five columns of `compare`."""
    # These arrays are indexed by scenario, and then by row.
    shares = np.array([each.breakdown.mean(each.in_time[0]) for each in outcomes])
    gains = shares - shares[0]
    within_low, within_high, gain_low, gain_high = np.full((4, *shares.shape), np.nan)

    days_of_arrival = [each.crowd.days_of_arrival() for each in outcomes]
    days = np.unique(np.concatenate(days_of_arrival))
    day_of = [np.searchsorted(days, each) for each in days_of_arrival]
    days_in_row = np.min(
        [
            _count_days_in_each_row(each.breakdown, of, len(days))
            for each, of in zip(outcomes, day_of, strict=True)
        ],
        axis=0,
    )
    has_interval = (days_in_row >= _FEWEST_DAYS) & ~np.isnan(shares).any(axis=0)
    if has_interval.any():
        times_drawn = _resample_days(len(days), random)
        errors = np.array([[each.error] for each in outcomes])
        # The check's error is the half-width of a 95% interval.
        off_in_level, off_in_gain = errors / 2 * random.standard_normal((2, 1, _RESAMPLES))
        # Nobody knows whether the desk that comes or goes is a quick one.
        spreads = np.array([[each.desk_spread] for each in outcomes])
        off_for_speed = _GAIN_FOR_SPEED * spreads * random.standard_normal(_RESAMPLES)
        # Even a large error in a gain does not change its sign.
        full_changes = np.maximum(_FULL_CHANGE, 1.5 * errors)
        for row in np.flatnonzero(has_interval).tolist():
            by_days = [
                _resampled_shares(each, of, row, times_drawn)
                for each, of in zip(outcomes, day_of, strict=True)
            ]
            resampled = by_days + off_in_level
            resampled += off_in_gain * np.clip(gains[:, [row]] / full_changes, -1, 1)
            resampled += off_for_speed * gains[:, [row]]
            # A resample may draw only days on which nobody of this row came.
            resampled = resampled[:, ~np.isnan(resampled).any(axis=0)]
            tail = _tail(int(days_in_row[row]))
            within_low[:, row], within_high[:, row] = _bounds(resampled, shares[:, row], tail)
            gain_low[:, row], gain_high[:, row] = _bounds(
                resampled - resampled[0], gains[:, row], tail
            )

    if is_recorded:
        # That nobody of so many was late shows only that fewer than three in so many are.
        people = np.array([each.breakdown.sizes for each in outcomes])
        margins = np.maximum(3 / np.maximum(people, 1), _NARROWEST)
        within_low = np.minimum(within_low, shares - margins)
        within_high = np.maximum(within_high, shares + margins)
    return [
        {
            "within_low": with_gaps(np.clip(within_low[scenario], 0, 1)),
            "within_high": with_gaps(np.clip(within_high[scenario], 0, 1)),
            "gain": with_gaps(gains[scenario]),
            "gain_low": with_gaps(np.clip(gain_low[scenario], -1, 1)),
            "gain_high": with_gaps(np.clip(gain_high[scenario], -1, 1)),
        }
        for scenario in range(len(outcomes))
    ]


def _count_days_in_each_row(breakdown: Breakdown, day_of: Ints, day_count: int) -> Ints:
    # Each pair of a row and a day is made one number, which `unique` can sort.
    pairs = np.unique(breakdown.row_of.astype(np.int64) * day_count + day_of)
    row_of_pair = pairs // max(day_count, 1)
    return np.bincount(row_of_pair, minlength=breakdown.row_count)


def _resample_days(day_count: int, random: np.random.Generator) -> Floats:
    """Return how many times each day is drawn, by day and then by resample."""
    chances = np.full(day_count, 1 / day_count)
    return random.multinomial(day_count, chances, _RESAMPLES).T.astype(np.float64)


def _resampled_shares(outcome: Outcome, day_of: Ints, row: int, times_drawn: Floats) -> Floats:
    """Return one row's share called in time in each resample. The behaviours take turns."""
    people = np.flatnonzero(outcome.breakdown.row_of == row)
    day_count, turns = len(times_drawn), len(outcome.in_time)
    # These are whole numbers, which add up alike on any machine.
    came = np.bincount(day_of[people], minlength=day_count) @ times_drawn
    called = np.empty(_RESAMPLES)
    for turn, in_time in enumerate(outcome.in_time):
        daily = np.bincount(day_of[people], in_time[people], day_count)
        called[turn::turns] = daily @ times_drawn[:, turn::turns]
    shares: Floats = called / np.where(came > 0, came, np.nan)
    return shares


def _bounds(resampled: Floats, estimates: Floats, tail: float) -> tuple[Floats, Floats]:
    """Return the low and the high end for each scenario."""
    low, high = np.quantile(resampled, [tail, 1 - tail], axis=1)
    return np.minimum(low, estimates), np.maximum(high, estimates)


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
