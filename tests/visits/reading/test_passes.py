"""The core's passes over a log, against naive versions that sort."""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest

from suavez import _core
from suavez._columns.times import DAY, MINUTE

each_seed = pytest.mark.parametrize("seed", range(12))


def arrivals(rng, size, days):
    """To the minute, so that many are alike. They are in order, or nearly so, or not at all."""
    arrived = np.sort(rng.integers(-720, days * 1440, size)) * MINUTE
    return arrived[np.argsort(np.arange(size) + rng.choice([0, 5, 10**6]) * rng.random(size))]


@each_seed
def test_rows_by_arrival(seed):
    rng = np.random.default_rng(seed)
    arrived = arrivals(rng, 3000, days=2)
    arrived[rng.integers(0, 3000, seed % 3)] = 40_000 * DAY
    rows = _core.rows_by_arrival(arrived)
    expected = sorted(range(3000), key=arrived.__getitem__)
    assert (list(range(3000)) if rows is None else rows.tolist()) == expected


def test_near_midnight():
    offsets = np.array([-MINUTE - 1, -MINUTE, -1, 0, 1, MINUTE, MINUTE + 1, DAY / 2, np.nan])
    for day in -25_567, 0, 20_000:
        for margin in 0, MINUTE:
            is_near = _core.near_midnight(day * DAY + offsets, margin)
            assert is_near.tolist() == [abs(offset) <= margin for offset in offsets]


@each_seed
@pytest.mark.parametrize("longest_wait", [3, 2000])
def test_to_the_next_call(seed, longest_wait):
    rng = np.random.default_rng(seed)
    arrived = arrivals(rng, 1000, days=1)
    called = arrived + rng.integers(0, longest_wait, 1000) * MINUTE
    services = rng.choice([0, 5, np.nan], 1000)
    desks = rng.integers(-1, 3, 1000, np.int32)
    called[(desks < 0) & (services == 0)] = np.nan
    expected = np.full(1000, np.nan)
    for desk in range(3):
        rows = sorted(np.flatnonzero(desks == desk), key=lambda r: (called[r], services[r] > 0))
        for row, following in pairwise(rows):
            expected[row] = (called[following] - called[row]) / MINUTE
    by_arrival = _core.rows_by_arrival(arrived)
    minutes = _core.to_the_next_call(desks >= 0, desks, called, services, by_arrival)
    np.testing.assert_array_equal(minutes, expected)


def naive_repeats(visits):
    days = defaultdict(Counter)
    for visit in visits:
        days[visit[0] // DAY][visit] += 1
    seen = set()
    for visit in visits:
        counts = list(days[visit[0] // DAY].values())
        yield visit in seen and counts.count(2) >= max(10, 0.9 * len(counts))
        seen.add(visit)


@each_seed
def test_repeated_visits(seed):
    rng = np.random.default_rng(seed)
    arrived = arrivals(rng, 240, days=8)
    visits = np.stack(
        [arrived, arrived + rng.integers(0, 3, 240) * MINUTE, rng.integers(1, 3, 240)]
    )
    share_copied = np.array([1, 0.9, 0.85, 0.5, 0, 0.95, 0.9, 1, 1])[(arrived // DAY).astype(int)]
    visits = np.hstack([visits, visits[:, rng.random(240) < share_copied]])
    if seed % 2:
        visits = visits[:, np.argsort(visits[0], kind="stable")]
    arrived, called, services = np.ascontiguousarray(visits)
    has_no_day, by_arrival = np.zeros(len(arrived), bool), _core.rows_by_arrival(arrived)
    are_repeats = _core.repeated_visits(arrived, arrived, called, services, has_no_day, by_arrival)
    assert are_repeats.any()
    assert are_repeats.tolist() == list(naive_repeats(list(map(tuple, visits.T))))
