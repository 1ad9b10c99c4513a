"""`stats`, `compare` and the live queue's `estimate`."""

import pickle
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from support import DAY, needs_affinity, on_one_core, through_a_pickle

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
    table["service"] = table["service"].where(table["outcome"] == "served")
    expected = table.groupby(by, observed=True).agg(
        count=("wait", "size"),
        served=("wait", "count"),
        left=("outcome", lambda outcomes: float((outcomes == "left").sum())),
        unserved=("outcome", lambda outcomes: float((outcomes == "unserved").sum())),
        mean=("wait", "mean"),
        median=("wait", "median"),
        p90=("wait", lambda waits: waits.quantile(0.9)),
        max=("wait", "max"),
        within=("wait", lambda waits: (waits <= 20).mean()),
        overtaken=("overtaken", "mean"),
        mean_service=("service", "mean"),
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
    assert table["weekday"] == ["Monday", "Sunday"]
    assert table["hour"] == [23, 0]
    assert table["age"] == ["90+", "unknown"]
    assert table["within"] == table["p90"] == [None, None]
    with pytest.raises(ValueError, match="'group', 'hour', 'weekday', 'day', 'week', 'month'"):
        log.stats("year")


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


@pytest.mark.parametrize(
    ("days", "by", "has_interval"), [(6, None, False), (7, None, True), (30, "weekday", False)]
)
def test_too_few_days_give_no_interval(days, by, has_interval):
    scenarios = {"a": {"desks": 3}, "b": {"desks": 4}}
    table = clinic(days, 1).compare(scenarios, by=by, within=9).to_dict()
    assert table["gain"][-1] > 0
    assert (table["gain_low"][-1] is not None) == has_interval


def test_intervals_cover_the_truth_about_95_times_in_100():
    scenarios = {"now": {"desks": PLAN}, "more": {"desks": PLAN | {"07:00": 5}}}
    many_days = clinic(4000, 0)

    def true_share(scenario):
        waits = many_days.replay(**scenarios[scenario]).to_pandas()["wait"]
        return (waits <= 30).mean()

    share = true_share("now")
    gain = true_share("more") - share
    covers_share = []
    covers_gain = []
    for seed in range(1, 201):
        table = clinic(20, seed).compare(scenarios, within=30, seed=seed).to_dict()
        covers_share.append(table["within_low"][0] <= share <= table["within_high"][0])
        covers_gain.append(table["gain_low"][1] <= gain <= table["gain_high"][1])
    assert np.mean(covers_share) == pytest.approx(0.95, abs=0.03)
    assert np.mean(covers_gain) == pytest.approx(0.95, abs=0.03)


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


@needs_affinity
def test_the_same_results_on_one_core_as_on_all():
    log = Visits.generate(200, {"07:00": 30, "15:00": 0}, 10)
    scenarios = {str(desks): {"desks": desks} for desks in range(4, 9)}

    def answers():
        plan = log.staffing(within=20, share=0.9, opens="07:00", closes="16:00")
        week = log.staffing(within=20, opens="07:00", closes="16:00", by="weekday", shift=3)
        fitted = log.replay(6, pause=1, patience=30).calibrate(20)
        return plan, week, log.compare(scenarios, by="hour", within=20), pickle.dumps(fitted)

    with on_one_core():
        on_one = answers()
    assert answers() == on_one


def rows_of(log):
    table = log.to_dict()
    return [dict(zip(table, values, strict=True)) for values in zip(*table.values(), strict=True)]


def live_day(rows, policy, on_joining=lambda queue, ticket, row: None):
    """Play a replayed day on a live queue, which must call the very same people."""
    queue = clinic_queue(rows[0]["arrived"], policy=policy)
    arrivals = [(row["arrived"], "arrival", place) for place, row in enumerate(rows)]
    calls = [(row["called"], "call", place) for place, row in enumerate(rows) if row["called"]]
    live_calls = []
    # At one instant, arrivals sort before calls.
    for now, step, place in sorted(arrivals + calls):
        if step == "call":
            live_calls.append((now, "call", queue.serve(at=now).number - 1))
            continue
        row = rows[place]
        born = now - timedelta(days=int(365.25 * row["age"]) + 180)
        flags = "pregnant" if row["group"] == "priority" else None
        on_joining(queue, queue.join(born, flags=flags, at=now), row)
    assert sorted(live_calls) == sorted(calls)
    return queue


@pytest.mark.parametrize("policy", [Policy.brazil(), Policy.brazil().alternating(2, 1)], ids=repr)
def test_nine_in_ten_are_called_by_their_p90_on_days_that_the_history_lacks(policy):
    history = clinic(100, 5)
    by_p90 = []
    by_median = []

    def ask(queue, ticket, row):
        if row["group"] == "general" and row["wait"] != 0 and ticket.number % 10 == 0:
            quote = queue.estimate(ticket, history, PLAN)
            wait = row["wait"] if row["outcome"] == "served" else np.inf
            by_p90.append(wait <= quote.p90)
            by_median.append(wait <= quote.median)

    # Each day is replayed alone, since a new queue starts a new cycle of calls.
    for seed in range(1000, 1150):
        day = clinic(1, seed, policy).replay(PLAN)
        live_day(rows_of(day), policy, ask)
        if len(by_p90) > 500:
            break
    assert len(by_p90) > 500
    assert 0.85 <= np.mean(by_p90) <= 0.95
    assert 0.42 <= np.mean(by_median) <= 0.58


def test_quotes():
    history = clinic(50, 1)
    queue = clinic_queue(DAY)
    queue.join_many(["01/01/2004", "01/01/1930"], at=["06:00", "06:00"])
    teenager, elder = (queue.estimate(number, history, PLAN, at="06:10") for number in (1, 2))
    assert teenager == queue.estimate(1, history, PLAN, at="06:10")
    assert teenager != queue.estimate(1, history, PLAN, at="06:10", seed=1)
    # One person is ahead, but nearly everyone who comes later will be.
    assert (teenager.ahead, elder.median) == (1, 50)
    assert 50 < teenager.median < teenager.p90
    assert teenager.p90 > 150
    assert str(elder).startswith("Ticket 2 has nobody ahead: about 50 min, and at most 5")
    assert str(elder) in elder._repr_html_()
    unsure = replace(elder, p90=np.inf, unserved=0.25)
    assert str(unsure).endswith("about 50 min, with a 25% chance of no call today.")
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
    run = clinic(1, 7, policy).replay(PLAN)
    table = run.to_pandas()
    log = through_a_pickle(live_day(rows_of(run), policy).to_visits())
    same = ["arrived", "called", "wait", "age", "group", "outcome", "ahead", "overtaken"]
    pd.testing.assert_frame_equal(log.to_pandas()[same], table[same])
    # `live_day` gives each person a flag for their group, and not the ones that they had.
    again = log.replay(PLAN, service=table["service"]).to_pandas()
    assert again.drop(columns="flags").equals(table.drop(columns="flags"))


def test_those_who_were_not_served_and_missing_times():
    queue = clinic_queue(DAY)
    assert len(queue.to_visits()) == 0
    queue.join_many([DAY] * 4, at=["08:00"] * 4)
    queue.no_show(queue.serve(at="08:10"))
    queue.leave(2)
    queue.serve(at="08:20")
    table = queue.to_visits().to_dict()
    assert table["outcome"] == ["left", "left", "served", "unserved"]
    assert table["wait"] == [None, None, 20, None]
    queue.serve()
    with pytest.raises(InputError, match="ticket 4 was served with no time"):
        queue.to_visits()
