"""`stats`, `compare`, `staffing` and the live queue's `estimate`."""

import os
import pickle
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from support import DAY, run_python

from suavez import InputError, Policy, Visits, clinic_queue

RATES = {"06:30": 12, "07:00": 22, "10:00": 8, "13:00": 0}
PLAN = {"07:00": 4, "11:00": 2, "15:00": 0}


def clinic(days, seed, policy=None):
    policy = policy or Policy.brazil()
    return Visits.generate(days, RATES, 10, flags={"pregnant": 0.05}, policy=policy, seed=seed)


@pytest.mark.parametrize("by", [["group"], ["day"], ["weekday", "age"], ["hour", "group"]])
def test_stats_are_those_of_pandas(by):
    run = clinic(20, 1).replay(PLAN | {"12:00": 0, "15:00": 0}, patience=45)
    table = run.to_pandas()
    came = table["arrived"].dt
    table = table.assign(
        day=came.normalize(), weekday=came.day_of_week, hour=came.hour, age=table["age"] // 10
    )
    expected = table.groupby(by, observed=True).agg(
        count=("wait", "size"),
        served=("wait", "count"),
        left=("outcome", lambda outcomes: float((outcomes == "left").sum())),
        mean=("wait", "mean"),
        median=("wait", "median"),
        p90=("wait", lambda waits: waits.quantile(0.9)),
        max=("wait", "max"),
        within=("wait", lambda waits: (waits <= 20).mean()),
        overtaken=("overtaken", "mean"),
    )
    stats = run.stats(by, within=20)
    assert list(stats.to_dict()) == [*by, *expected]
    assert stats.to_pandas()[list(expected)].to_numpy() == pytest.approx(
        expected.to_numpy(float), nan_ok=True
    )
    assert stats.to_polars().to_dict(as_series=False) == stats.to_dict()


def test_the_labels_of_stats():
    log = Visits.from_frame(
        {"arrived": ["29/12/1969 23:59", "01/01/2023 00:00"], "age": [95, None]}
    )
    table = log.stats(["day", "weekday", "hour", "age"]).to_dict()
    assert [f"{day:%d/%m/%Y}" for day in table["day"]] == ["29/12/1969", "01/01/2023"]
    assert (table["weekday"], table["hour"]) == (["Monday", "Sunday"], [23, 0])
    assert (table["age"], table["within"], table["p90"]) == (
        ["90+", "unknown"],
        [None] * 2,
        [None] * 2,
    )
    with pytest.raises(ValueError, match="'group', 'day'"):
        log.stats("month")


def test_scenarios_share_their_draws_and_the_logs_groups():
    table = clinic(10, 2).replay(PLAN, patience=20).to_pandas()
    log = Visits.from_frame(table, ended="ended", policy=Policy.brazil())
    scenarios = {
        "seen": None,
        "law": {"desks": PLAN},
        "same": {"desks": PLAN},
        "fifo": {"desks": 3, "policy": Policy.fifo()},
    }
    result = log.compare(scenarios, by="group", within=15, seed=4).to_pandas()
    seen, law, same, fifo = (result[result["scenario"] == name].reset_index() for name in scenarios)
    for rows, run in (seen, log), (law, log.replay(PLAN, seed=4)), (same, log.replay(PLAN, seed=4)):
        expected = run.stats("group", 15).to_pandas()
        pd.testing.assert_frame_equal(rows[list(expected)], expected)
    assert fifo[["group", "count"]].equals(seen[["group", "count"]])
    assert fifo["gain"].tolist() == (fifo["within"] - seen["within"]).tolist()
    assert [law["desk_hours"][0], fifo["desk_hours"][0]] == [24, 72]
    assert list(result)[-6:] == [
        "desk_hours",
        "within_low",
        "within_high",
        "gain",
        "gain_low",
        "gain_high",
    ]


def test_too_few_days_give_no_interval():
    for days, by, has_interval in (6, None, False), (7, None, True), (30, "weekday", False):
        table = (
            clinic(days, 1)
            .compare({"a": {"desks": 3}, "b": {"desks": 4}}, by=by, within=9)
            .to_dict()
        )
        assert (table["gain_low"][-1] is not None, table["gain"][-1] > 0) == (has_interval, True)


def test_intervals_cover_the_truth_about_95_times_in_100():
    scenarios = {"now": {"desks": PLAN}, "more": {"desks": PLAN | {"07:00": 5}}}
    now, more = (
        clinic(20_000, 0).replay(**s).stats(within=30).to_dict()["within"][0]
        for s in scenarios.values()
    )
    covered = []
    for seed in range(1, 401):
        table = clinic(20, seed).compare(scenarios, within=30, seed=seed).to_dict()
        covered.append(
            (
                table["within_low"][0] <= now <= table["within_high"][0],
                table["gain_low"][1] <= more - now <= table["gain_high"][1],
            )
        )
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.03)


@pytest.mark.parametrize(
    ("scenarios", "error"),
    [
        ({}, InputError),
        ([{"desks": 1}], TypeError),
        ({"a": 4}, TypeError),
        ({"a": {"policy": None}}, TypeError),
        ({"a": {"desks": 1, "seed": 2}}, TypeError),
        ({"a": {"desks": 0}}, InputError),
    ],
)
def test_bad_scenarios(scenarios, error):
    with pytest.raises(error, match="scenario"):
        clinic(1, 1).compare(scenarios)


@pytest.mark.parametrize(
    ("goal", "options"),
    [
        ({"within": 30, "share": 0.9, "opens": "07:00", "closes": "14:00"}, {}),
        ({"within": 10, "share": 0.7, "opens": "06:30", "closes": "13:00"}, {"patience": 15}),
        ({"within": 0, "share": 1}, {"policy": Policy.exercise().alternating(1, 1)}),
        ({"within": 60, "share": 0.05, "opens": "07:00"}, {"service": 4}),
        ({"share": 0.95, "opens": "06:00", "closes": "24:00"}, {"policy": Policy.manchester()}),
    ],
)
def test_a_plan_meets_its_target_and_can_spare_no_desk(goal, options):
    log = Visits.generate(30, RATES, 10, triage={1: 0.02, 2: 0.18, 3: 0.8}, seed=3)

    def share(desks):
        return log.replay(desks, **options).stats(within=goal.get("within")).to_dict()["within"][0]

    plan = log.staffing(**goal, **options)
    hours = [hour for hour, desks in plan.items() if desks]
    assert hours[0] == goal.get("opens", "00:00")
    assert [int(hour[:2]) for hour in hours] == list(
        range(int(hours[0][:2]), int(hours[-1][:2]) + 1)
    )
    assert [hour for hour in plan if hour not in hours] == (
        [goal["closes"]] if "closes" in goal else []
    )
    assert share(plan) >= goal["share"]
    assert all(
        share(plan | {hour: plan[hour] - 1}) < goal["share"] for hour in hours if plan[hour] > 1
    )


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        (
            {"within": 5, "opens": "08:00"},
            r"no number of desks calls 90.0% .* before opening, at 08:00$",
        ),
        (
            {"within": 5, "closes": "11:00"},
            r"the most is 8\d.\d%, since \d+ of \d+ come after closing",
        ),
        ({}, 'the group "80\\+" has no target'),
        ({"within": 5, "share": 90}, "0.9 for 90%"),
        ({"within": 5, "opens": "17:00", "closes": "07:00"}, "must be before closing"),
    ],
)
def test_a_target_out_of_reach_says_why(goal, words):
    with pytest.raises(InputError, match=words):
        clinic(20, 1).staffing(**goal)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs to choose its cores")
def test_the_same_results_on_one_core_as_on_all():
    script = """
import os, suavez
log = suavez.Visits.generate(200, {"07:00": 30, "15:00": 0}, 10)
def answers():
    scenarios = {str(desks): {"desks": desks} for desks in range(4, 9)}
    return log.staffing(20, 0.9, "07:00", "16:00"), log.compare(scenarios, by="hour", within=20)
on_all = answers()
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(answers() == on_all)
"""
    assert run_python("-c", script, text=True).stdout == "True\n"


def live_day(rows, policy, on_joining=lambda queue, ticket, row: None):
    """Plays a replayed day on a live queue, which must call the very same people."""
    queue, rows = clinic_queue(rows["arrived"].iloc[0], policy=policy), list(rows.itertuples())
    steps = [(row.arrived, 0, at) for at, row in enumerate(rows)]
    steps += [(row.called, 1, at) for at, row in enumerate(rows) if row.outcome == "served"]
    called = set()
    for now, is_call, at in sorted(steps):
        if is_call:
            called.add((now, queue.serve(at=now).number - 1))
        else:
            born = now - pd.Timedelta(days=int(365.25 * rows[at].age) + 180)
            flags = "pregnant" if rows[at].group == "priority" else None
            on_joining(queue, queue.join(born, flags=flags, at=now), rows[at])
    assert called == {(now, at) for now, is_call, at in steps if is_call}
    return queue


@pytest.mark.parametrize("policy", [Policy.brazil(), Policy.brazil().alternating(2, 1)], ids=repr)
def test_nine_in_ten_are_called_by_their_p90_on_days_that_the_history_lacks(policy):
    history, held, halfway = clinic(100, 5), [], []
    table = clinic(150, 6, policy).to_pandas()

    def ask(queue, ticket, row):
        if row.group == "general" and row.wait != 0 and row.Index % 10 == 0:
            quote = queue.estimate(ticket, history, PLAN)
            wait = row.wait if row.outcome == "served" else np.inf
            held.append(wait <= quote.p90), halfway.append(wait <= quote.median)

    for _, rows in table.groupby(table["arrived"].dt.date):
        # Day by day, since a new queue starts a new cycle of calls.
        day = Visits.from_frame(
            rows.assign(pregnant=rows["group"] == "priority"),
            flags={"pregnant": "pregnant"},
            policy=policy,
        )
        live_day(day.replay(PLAN).to_pandas().set_index(rows.index), policy, ask)
    assert len(held) > 500
    assert 0.85 <= np.mean(held) <= 0.95
    assert 0.42 <= np.mean(halfway) <= 0.58


def test_quotes():
    queue, history = clinic_queue(DAY), clinic(50, 1)
    queue.join_many(["01/01/2004", "01/01/1930"], at=["06:00", "06:00"])
    teenager, elder = (queue.estimate(number, history, PLAN, at="06:10") for number in (1, 2))
    assert (
        teenager
        == queue.estimate(1, history, PLAN, at="06:10")
        != queue.estimate(1, history, PLAN, at="06:10", seed=1)
    )
    # One person is ahead, but nearly everyone who comes later will be.
    assert (teenager.ahead, elder.median) == (1, 50)
    assert 50 < teenager.median < teenager.p90 > 150
    assert str(elder).startswith("Ticket 2 has nobody ahead: about 50 min, and at most 5")
    closed = queue.estimate(2, history, PLAN, at="15:00")
    assert (closed.median, closed.unserved) == (np.inf, 1)
    assert str(closed) == "Ticket 2 has nobody ahead, and is unlikely to be called today."


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"at": None}, InputError, "give the time now"),
        ({"ticket": 2}, KeyError, "not waiting"),
        ({"history": []}, TypeError, "must be a Visits"),
        ({"history": Visits.generate(0, 5, 10)}, InputError, "no visits"),
        (
            {"history": Visits.from_frame({"arrived": [datetime(2018, 1, 1)]})},
            InputError,
            "no service",
        ),
    ],
)
def test_bad_questions(change, error, words):
    queue = clinic_queue(DAY)
    queue.join(DAY)
    with pytest.raises(error, match=words):
        queue.estimate(**{"ticket": 1, "history": clinic(1, 1), "desks": 1, "at": "08:00"} | change)


def test_a_live_day_becomes_the_log_that_it_came_from():
    policy = Policy.brazil().alternating(1, 1)
    table = clinic(1, 7, policy).replay(PLAN).to_pandas()
    log = pickle.loads(pickle.dumps(live_day(table, policy).to_visits()))
    same = ["arrived", "called", "wait", "age", "group", "outcome", "ahead", "overtaken"]
    pd.testing.assert_frame_equal(log.to_pandas()[same], table[same])
    assert log.replay(PLAN, service=table["service"]).to_pandas().equals(table)


def test_those_who_were_not_served_and_missing_times():
    queue = clinic_queue(DAY)
    assert len(queue.to_visits()) == 0
    queue.join_many([DAY] * 4, at=["08:00"] * 4)
    queue.no_show(queue.serve(at="08:10")), queue.leave(2), queue.serve(at="08:20")
    table = queue.to_visits().to_dict()
    assert (table["outcome"], table["wait"]) == (
        ["left", "left", "served", "unserved"],
        [None, None, 20, None],
    )
    queue.serve()
    with pytest.raises(InputError, match="ticket 4 was served with no time"):
        queue.to_visits()
