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
SHORT_DAY = {"08:00": 2, "10:00": 1, "12:00": 0}
STEP = 10
"""Every time in a random log is a multiple of so many minutes, which makes many ties."""


def log_of(arrivals, service, start=START, policy=None, **columns):
    frame = {"arrived": [start + timedelta(minutes=at) for at in arrivals], "service": service}
    return Visits.from_frame(frame | columns, policy=policy)


def random_plan(rng):
    """Return the desks from each minute of the day on, with breaks, nights and closing."""
    starts = sorted(rng.sample(range(0, 1440, 60), rng.randint(1, 5)))
    plan = {start: rng.choice([0, 1, 1, 2, 3]) for start in starts}
    plan[rng.choice(starts)] = rng.randint(1, 3)
    closing = rng.choice([None, None, starts[-1] + rng.choice([20, 60]), 1440])
    if closing is not None:
        plan[closing] = 0
    # A plan that may be a night shift must say what holds from midnight.
    return plan if plan[max(plan)] == 0 else {0: 0} | plan


def as_typed(plan):
    return {f"{minute // 60}:{minute % 60:02}": count for minute, count in plan.items()}


def random_visitors(rng, policy, plan, start=None):
    """Return the oracle's visitors, and the same people as a log."""
    visitors = []
    ages = []
    flags = []
    anyone_leaves = rng.random() < 2 / 3
    for _ in range(rng.randint(1, 120)):
        age = rng.choice([3, 6, 7, 30, 64, 65, 85])
        own_flags = rng.sample(support.FLAGS, rng.randint(0, 1))
        placing = oracle.placing(policy, years=age, days=age, flags=own_flags)
        if placing is None:
            continue
        # They crowd around midnight and the changes of shift.
        edge = rng.choice([0, 1, 3]) * 1440 + rng.choice([0, *plan])
        visitor = oracle.Visitor(
            arrival=max(0, edge + STEP * rng.randint(-4, 4)),
            service=rng.choice([0, 10, 10, 30, 90]),
            patience=rng.choice([None, 0, 10, 60]) if anyone_leaves else None,
            placing=placing,
        )
        visitors.append(visitor)
        ages.append(age)
        flags.append(own_flags)
    log = log_of(
        arrivals=[visitor.arrival for visitor in visitors],
        service=[visitor.service for visitor in visitors],
        start=start or rng.choice([START, datetime(1969, 12, 31)]),
        age=ages,
        flags=flags,
    )
    return visitors, log


def expected_rows(policy, visitors, plan):
    results = oracle.replay(policy, visitors, lambda day: plan, step=STEP)
    calls = {row: end for row, (outcome, end) in enumerate(results) if outcome == "served"}
    for row, (visitor, (outcome, end)) in enumerate(zip(visitors, results, strict=True)):
        ahead = overtaken = 0
        for other, call in calls.items():
            if other == row or not visitor.arrival <= call <= end:
                continue
            if (visitors[other].arrival, other) < (visitor.arrival, row):
                ahead += 1
            elif call < end or outcome != "served":
                overtaken += 1
        group, _ = visitor.placing
        yield {
            "outcome": outcome,
            "wait": end - visitor.arrival if outcome == "served" else None,
            "group": policy.groups[group].name,
            "ahead": ahead,
            "overtaken": overtaken,
        }


@pytest.mark.parametrize("first_seed", [0, 60])
def test_random_logs_match_a_step_by_step_oracle(first_seed):
    outcomes_seen = set()
    for seed in range(first_seed, first_seed + 60):
        rng = random.Random(seed)
        policy = support.random_policy(rng)
        plan = random_plan(rng)
        visitors, log = random_visitors(rng, policy, plan)
        patience = [visitor.patience for visitor in visitors]
        table = log.replay(as_typed(plan), policy=policy, patience=patience).to_dict()
        assert len(table["outcome"]) == len(visitors)
        for row, expected in enumerate(expected_rows(policy, visitors, plan)):
            assert {name: table[name][row] for name in expected} == expected, (seed, row)
        outcomes_seen |= set(table["outcome"])
    assert outcomes_seen == {"served", "left", "unserved"}


def random_roster(rng):
    """Return `desks` by day, and the plan of each day from `START`, which is a Wednesday."""
    closed = {0: 0}
    weekdays, thursday, friday, second_day = (
        closed | rng.choice([random_plan(rng)] * 5 + [closed]) for _ in range(4)
    )
    saturday = {0: rng.randint(1, 2)}
    desks = {
        "mon-wed": as_typed(weekdays),
        "qui": as_typed(thursday),
        "Sábado": saturday[0],
        "sun": 0,
    }
    plans = [weekdays, thursday, closed, saturday, closed, weekdays, weekdays]
    if rng.random() < 0.5:
        desks |= {"fri": as_typed(friday), "29/02/2024": as_typed(second_day)}
        plans[2] = friday
        return desks, lambda day: second_day if day == 1 else plans[day % 7]
    return desks | {"01/03/2024": 0}, lambda day: plans[day % 7]


def test_pauses_extra_desks_and_rosters_by_day_match_the_oracle():
    for seed in range(80):
        rng = random.Random(seed)
        policy = support.random_policy(rng)
        desks, plan_of_day = random_roster(rng)
        visitors, log = random_visitors(rng, policy, plan_of_day(0), START)
        pause = rng.choice([0, 10, 20])
        extra = rng.choice([{0: 0}, {0: 1}, random_plan(rng)])
        patience = [visitor.patience for visitor in visitors]
        run = log.replay(
            desks, policy=policy, patience=patience, pause=pause, extra=as_typed(extra)
        )
        results = oracle.replay(policy, visitors, plan_of_day, STEP, pause, extra)
        table = run.to_dict()
        assert table["outcome"] == [outcome for outcome, _ in results], seed
        assert table["wait"] == [
            end - visitor.arrival if outcome == "served" else None
            for visitor, (outcome, end) in zip(visitors, results, strict=True)
        ], seed
        assert table["service"] == [visitor.service for visitor in visitors]


@pytest.mark.parametrize(
    ("extra", "same_as"),
    [
        (-1, {"08:00": 1, "10:00": 0, "12:00": 0}),
        ({"09:00": -3, "09:30": 0}, {"08:00": 2, "09:00": 0, "09:30": 2, "10:00": 1, "12:00": 0}),
        ({"06:00": 2, "14:00": 0}, {"08:00": 4, "10:00": 3, "12:00": 0}),
        ({"wed": 1}, {"wed": {"08:00": 3, "10:00": 2, "12:00": 0}, "thu": SHORT_DAY}),
        ({START.date(): 1}, {"wed": {"08:00": 3, "10:00": 2, "12:00": 0}, "thu": SHORT_DAY}),
    ],
    ids=repr,
)
def test_extra_desks_are_a_change_to_the_plan(extra, same_as):
    log = log_of(range(300, 2400, 7), [20] * 300)
    assert log.replay(SHORT_DAY, extra=extra).to_dict() == log.replay(same_as).to_dict()


def test_dates_of_any_library_and_the_mean_desk_hours_of_a_day():
    log = log_of([0, 0, 1440, 1440], [5] * 4)
    for day in "2024-02-29", datetime(2024, 2, 29), np.datetime64("2024-02-29"):
        scenario = {"desks": {"mon-sun": 1, day: 2}}
        assert log.replay(**scenario).to_dict()["wait"] == [0, 5, 0, 0]
        assert log.compare({"by day": scenario}).to_dict()["desk_hours"] == [36]


@pytest.mark.parametrize("desks", [1, 4])
def test_a_trace_with_priorities_and_leaving_matches_simpy(desks):
    rng = np.random.default_rng(desks)
    size = 3000
    arrivals = rng.uniform(0, size, size)
    service = rng.exponential(1.05 * desks, size)
    levels = rng.integers(1, 6, size)
    patience = rng.exponential(30, size)
    expected = np.full(size, np.nan)
    world = simpy.Environment()
    counter = simpy.PriorityResource(world, desks)

    def patient(row):
        yield world.timeout(arrivals[row])
        with counter.request(levels[row]) as turn:
            what_came_first = yield turn | world.timeout(patience[row])
            if turn in what_came_first:
                expected[row] = world.now - arrivals[row]
                yield world.timeout(service[row])

    for row in range(size):
        world.process(patient(row))
    world.run()
    log = log_of(arrivals, service, policy=Policy.manchester(), flags=levels)
    waits = log.replay(desks, patience=patience).to_pandas()["wait"]
    assert waits.to_numpy() == pytest.approx(expected, abs=1e-5, nan_ok=True)
    assert 0.05 < np.isnan(expected).mean() < 0.3


def check_mean(values, expected):
    """The mean is within three standard errors of the theory, and those are less than 6% of it.

    Neighbours in a queue fare alike, so the error comes from the means of long batches.
    """
    batches = np.array([batch.mean() for batch in np.array_split(values, 50)])
    error = batches.std(ddof=1) / len(batches) ** 0.5
    assert abs(values.mean() - expected) < 3 * error < 0.06 * expected


def waits_of(run):
    return run.to_pandas()["wait"].to_numpy()


SERVICE = 10
DESKS = 5


def test_erlang_c():
    per_minute = 0.4
    load = per_minute * SERVICE
    all_busy = load**DESKS / factorial(DESKS) * DESKS / (DESKS - load)
    some_free = sum(load**busy / factorial(busy) for busy in range(DESKS))
    chance_of_waiting = all_busy / (all_busy + some_free)
    drain = DESKS / SERVICE - per_minute
    waits = waits_of(Visits.generate(3000, 60 * per_minute, SERVICE, seed=1).replay(DESKS))
    check_mean(waits, chance_of_waiting / drain)
    for minutes in 0, 15:
        check_mean(waits > minutes, chance_of_waiting * np.exp(-drain * minutes))


def test_erlang_a():
    per_minute = 0.55
    patience = 20
    present = np.arange(1, 200)
    in_line = np.maximum(present - DESKS, 0)
    weights = np.cumprod(per_minute / (np.minimum(present, DESKS) / SERVICE + in_line / patience))
    chances = weights / (1 + weights.sum())
    log = Visits.generate(500, 60 * per_minute, SERVICE, seed=2)
    run = log.replay(DESKS, patience=np.random.default_rng(3).exponential(patience, len(log)))
    waits = waits_of(run)
    has_left = np.isnan(waits)
    check_mean(has_left, chances @ in_line / patience / per_minute)
    check_mean(has_left | (waits > 0), chances[present >= DESKS].sum())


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


def test_a_replay_has_its_own_policy_and_figures():
    log = log_of([0, 0], [5, 5], age=[30, 70])
    run = log.replay(1, policy=Policy.brazil())
    assert (log.policy, run.policy) == (Policy.fifo(), Policy.brazil())
    assert run.stats() != log.stats()
    assert run.stats() != run.stats().to_dict()


def test_nobody_and_desks_for_everybody():
    assert log_of([], []).replay({"08:00": 1}).stats().to_dict()["count"] == [0]
    run = log_of([0] * 3, [5] * 3).replay({"00:00": 10**15, "09:00": 0})
    assert run.to_dict()["wait"] == [0] * 3


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"desks": 0}, InputError, "at least 1"),
        ({"desks": -float("inf")}, InputError, "at least 1"),
        ({"desks": 2.5}, TypeError, "integer"),
        ({"desks": {}}, InputError, "at least 1"),
        ({"desks": {"07:00": 0}}, InputError, "at least 1"),
        ({"desks": {"07:00": -1}}, InputError, "at least 0"),
        ({"desks": {"7:00": 1, "07:00": 2}}, InputError, "07:00 are given twice"),
        ({"desks": {"24:00": 1}}, InputError, "only close"),
        ({"desks": {"soon": 1}}, InputError, "not a time"),
        ({"desks": {7: 1}}, TypeError, "time of day"),
        ({"desks": None}, TypeError, "give `desks`"),
        ({"desks": {"thu": 1}}, InputError, "no entry for Wednesday 28/02/2024"),
        ({"desks": {"mon-fri": 1, "qua": 2}}, InputError, "on Wednesday are given twice"),
        ({"desks": {"28/02/2024": 1, START: 2}}, InputError, "on 28/02/2024 are given twice"),
        ({"desks": {"wed": 1, "08:00": 2}}, InputError, '"08:00" is not a day'),
        ({"desks": {"wed": 0}}, InputError, "at least 1"),
        ({"desks": {"wed": {"mon": 1}}}, InputError, "mon"),
        ({"extra": -1}, InputError, "takes away every desk"),
        ({"extra": 0.5}, TypeError, "integer"),
        ({"pause": -1}, InputError, "from 0 up"),
        ({"pause": float("inf")}, InputError, "more than a year"),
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
        ({"seed": -1}, InputError, "0 or more"),
    ],
    ids=repr,
)
def test_bad_settings(change, error, words):
    with pytest.raises(error, match=words):
        log_of([5, 0], [1, 1]).replay(**{"desks": 1} | change)
