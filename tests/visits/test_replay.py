"""Replays against a naive oracle, SimPy and queueing theory."""

import random
from datetime import datetime, timedelta
from math import factorial

import numpy as np
import oracle
import pytest
import simpy
import support

from suavez import InputError, Policy, Visits

START = datetime(2024, 2, 28)


def log_of(arrivals, service, start=START, policy=None, **columns):
    frame = {"arrived": [start + timedelta(minutes=at) for at in arrivals], "service": service}
    flags = "flags" if "flags" in columns else None
    return Visits.from_frame(frame | columns, flags=flags, policy=policy)


def random_plan(rng):
    """Minutes of the day and desks, with breaks, nights and closing."""
    starts = sorted(rng.sample(range(0, 1440, 60), rng.randint(1, 5)))
    plan = {start: rng.choice([0, 1, 1, 2, 3]) for start in starts}
    plan[rng.choice(starts)] = rng.randint(1, 3)
    return plan | rng.choice([{}, {}, {starts[-1] + rng.choice([20, 60]): 0}, {1440: 0}])


@pytest.mark.parametrize("seeds", [range(n, n + 60) for n in range(0, 240, 60)], ids=str)
def test_random_logs_match_a_minute_by_minute_oracle(seeds):
    seen = set()
    for seed in seeds:
        rng = random.Random(seed)
        policy, plan, people = support.random_policy(rng), random_plan(rng), []
        # Crowded around the changes of shift and midnight, in steps that make many ties.
        edges = [day * 1440 + minute for day in (0, 1, 3) for minute in (0, *plan)]
        for _ in range(rng.randint(1, 120)):
            age, flags = (
                rng.choice([3, 6, 7, 30, 64, 65, 85]),
                rng.sample(support.FLAGS, rng.randint(0, 1)),
            )
            if place := oracle.placing(policy, age, age, flags):
                arrival = max(0, rng.choice(edges) + 10 * rng.randint(-4, 4))
                service, patience = rng.choice([0, 10, 10, 30, 90]), rng.choice([None, 0, 10, 60])
                people.append((arrival, service, patience if seed % 3 else None, place, age, flags))
        arrivals, services, patience, places, ages, flags = (
            [p[at] for p in people] for at in range(6)
        )
        start = rng.choice([START, datetime(1969, 12, 31)])
        run = log_of(arrivals, services, start, age=ages, flags=flags).replay(
            {f"{minute // 60}:{minute % 60:02}": desks for minute, desks in plan.items()},
            policy=policy,
            patience=patience,
        )
        results, table = (
            oracle.replay(policy, [person[:4] for person in people], plan),
            run.to_dict(),
        )
        calls = [end if outcome == "served" else None for outcome, end in results]
        assert table["outcome"] == [outcome for outcome, _ in results], seed
        assert table["wait"] == [
            None if c is None else c - a for c, a in zip(calls, arrivals, strict=True)
        ], seed
        assert table["group"] == [policy.groups[place[0]].name for place in places]
        for row, (outcome, end) in enumerate(results):
            during = [
                ((arrivals[other], other) < (arrivals[row], row), call)
                for other, call in enumerate(calls)
                if other != row and call is not None and arrivals[row] <= call <= end
            ]
            assert table["ahead"][row] == sum(is_earlier for is_earlier, _ in during)
            passed = [call for is_earlier, call in during if not is_earlier]
            assert table["overtaken"][row] == sum(
                call < end or outcome != "served" for call in passed
            )
        seen |= set(table["outcome"])
    assert seen == {"served", "left", "unserved"}


@pytest.mark.parametrize("desks", [1, 4])
def test_a_trace_with_priorities_and_leaving_matches_simpy(desks):
    rng, size = np.random.default_rng(desks), 3000
    arrivals, service = rng.uniform(0, size, size), rng.exponential(1.05 * desks, size)
    levels, patience = rng.integers(1, 6, size), rng.exponential(30, size)
    world, expected = simpy.Environment(), np.full(size, np.nan)
    counter = simpy.PriorityResource(world, desks)

    def patient(row):
        yield world.timeout(arrivals[row])
        with counter.request(levels[row]) as turn:
            if turn in (yield turn | world.timeout(patience[row])):
                expected[row] = world.now - arrivals[row]
                yield world.timeout(service[row])

    for row in range(size):
        world.process(patient(row))
    world.run()
    log = log_of(arrivals, service, policy=Policy.manchester(), flags=levels)
    waits = log.replay(desks, patience=patience).to_pandas()["wait"]
    assert waits.to_numpy() == pytest.approx(expected, abs=1e-5, nan_ok=True)
    assert 0.05 < np.isnan(expected).mean() < 0.3


def daily(run, figure, within=None):
    """The mean of a figure over everyone, and its standard error from batches of ten days."""
    table = run.stats("day", within).to_pandas()
    counts, sums = (np.reshape(x, (-1, 10)).sum(1) for x in (table["count"], figure(table)))
    mean = sums.sum() / counts.sum()
    return mean, (sums - mean * counts).std(ddof=1) / counts.mean() / len(counts) ** 0.5


def assert_close(measured, expected):
    mean, error = measured
    assert abs(mean - expected) < 3 * error < 0.06 * expected


RATE, SERVICE, DESKS = 0.4, 10, 5


def test_erlang_c():
    load = RATE * SERVICE
    all_busy = load**DESKS / factorial(DESKS) * DESKS / (DESKS - load)
    waits = all_busy / (all_busy + sum(load**n / factorial(n) for n in range(DESKS)))
    drain = DESKS / SERVICE - RATE
    run = Visits.generate(3000, 60 * RATE, SERVICE, seed=1).replay(DESKS)
    assert_close(daily(run, lambda t: t["count"] * t["mean"]), waits / drain)
    for minutes in 0, 15:
        late = daily(run, lambda t: t["count"] * (1 - t["within"]), minutes)
        assert_close(late, waits * np.exp(-drain * minutes))


def test_erlang_a():
    patience, rate, present = 20, 0.55, np.arange(1, 200)
    in_line = np.maximum(present - DESKS, 0)
    weights = np.cumprod(rate / (np.minimum(present, DESKS) / SERVICE + in_line / patience))
    chances = weights / (1 + weights.sum())
    log = Visits.generate(500, 60 * rate, SERVICE, seed=2)
    run = log.replay(DESKS, patience=np.random.default_rng(3).exponential(patience, len(log)))
    assert_close(daily(run, lambda t: t["left"]), chances @ in_line / patience / rate)
    assert_close(
        daily(run, lambda t: t["count"] * (1 - t["within"]), 0), chances[DESKS - 1 :].sum()
    )


def test_people_who_queue_before_the_doors_open_wait():
    log = log_of([360, 390, 420], [10] * 3)
    assert log.replay({"07:00": 1}).to_dict()["wait"] == [60, 40, 20]


def test_a_desk_in_overtime_counts_against_the_next_shift():
    run = log_of([0, 0, 61], [90, 70, 5]).replay({"00:00": 2, "01:00": 1})
    assert run.to_dict()["wait"] == [0, 0, 29]


def test_missing_services_are_drawn_from_the_log_by_seed():
    log = log_of(range(40), [3, 7, None, None] * 10)
    first, again, other = (log.replay(1, seed=seed).to_dict()["service"] for seed in (1, 1, 2))
    assert first == again != other
    assert (set(first), first[::4]) == ({3, 7}, [3] * 10)
    assert log.replay(1, service=timedelta(seconds=90)).to_dict()["wait"][:3] == [0, 0.5, 1]


def test_nobody_and_desks_for_everybody():
    assert log_of([], []).replay({"08:00": 1}).stats().to_dict()["count"] == [0]
    assert (
        log_of([0] * 3, [5] * 3).replay({"00:00": 10**15, "09:00": 0}).to_dict()["wait"] == [0] * 3
    )


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"desks": 0}, InputError, "at least 1"),
        ({"desks": float("inf")}, InputError, "finite"),
        ({"desks": 2.5}, TypeError, "integer"),
        ({"desks": {}}, InputError, "at least 1"),
        ({"desks": {"07:00": 0}}, InputError, "at least 1"),
        ({"desks": {"07:00": -1}}, InputError, "at least 0"),
        ({"desks": {"7:00": 1, "07:00": 2}}, InputError, "07:00 are given twice"),
        ({"desks": {"24:00": 1}}, InputError, "only close"),
        ({"desks": {"soon": 1}}, InputError, "not a time"),
        ({"desks": {7: 1}}, TypeError, "time of day"),
        ({"patience": -1}, InputError, "from 0 up"),
        ({"patience": float("nan")}, InputError, "from 0 up"),
        ({"patience": [1, -1]}, InputError, "row 1: .* negative"),
        ({"patience": [1]}, InputError, "differ in length"),
        ({"service": float("inf")}, InputError, "more than a year"),
        ({"service": [None, None]}, InputError, "no service times"),
        ({"policy": "fifo"}, TypeError, "must be a Policy"),
        ({"policy": Policy.brazil()}, InputError, 'row 1: the age is missing, and the group "80'),
        ({"policy": Policy.manchester()}, InputError, "row 1: .* matches no group"),
        ({"seed": None}, TypeError, "integer"),
    ],
    ids=repr,
)
def test_bad_settings(change, error, words):
    with pytest.raises(error, match=words):
        log_of([5, 0], [1, 1]).replay(**{"desks": 1} | change)
