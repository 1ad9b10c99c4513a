"""`demand` and `delay`: who comes in a scenario, and when they can be called."""

import numpy as np
import pandas as pd
import pytest
from support import through_a_pickle

from suavez import InputError, Policy, Visits
from suavez._visits.what_ifs.assumptions import assume

inf = float("inf")


def month():
    """Weekdays from 07:30, and Saturday mornings with older people and longer visits."""
    week = Visits.generate(28, {"07:30": 20, "10:00": 6, "16:00": 0}, 10, ages=[30]).to_pandas()
    week = week[week["arrived"].dt.day_of_week < 5]
    saturdays = Visits.generate(28, {"08:00": 9, "11:00": 0}, [25], ages=[70], seed=1).to_pandas()
    table = pd.concat([week, saturdays[saturdays["arrived"].dt.day_of_week == 5]])
    table["unit"] = np.where(table["age"] == 70, "elders", None)
    return Visits.from_frame(table, called=None, keep="unit", policy=Policy.brazil())


def test_newcomers_are_like_those_of_their_weekday_and_hour():
    log = month()
    run = through_a_pickle(log.replay(inf, demand=1.5))
    table = run.to_pandas()
    own, new = table[: len(log)], table[len(log) :]
    assert len(new) == round(len(log) / 2)
    assert own[["arrived", "service"]].equals(log.to_pandas()[["arrived", "service"]])
    assert set(new["arrived"].dt.date) == set(own["arrived"].dt.date)
    assert new["arrived"].dt.time.min() >= own["arrived"].dt.time.min()
    assert new["arrived"].isin(own["arrived"]).mean() < 0.02
    on_saturday = new[new["arrived"].dt.day_of_week == 5]
    assert set(on_saturday["service"]) == {25}
    assert set(on_saturday["unit"]) == {"elders"}
    assert set(on_saturday["arrived"].dt.hour) == {8, 9, 10}
    shares = [each["arrived"].dt.hour.value_counts(normalize=True) for each in (own, new)]
    assert (shares[0] - shares[1]).abs().max() < 0.04
    assert run.to_dict() == log.replay(inf, demand=1.5).to_dict()
    assert run.to_dict() != log.replay(inf, demand=1.5, seed=1).to_dict()


@pytest.mark.parametrize("demand", [0.6, 1.4])
def test_the_logs_own_people_keep_their_draws(demand):
    log = month()
    tables = [log.replay(inf, delay=5, demand=each).to_pandas() for each in (1, demand)]
    assert len(tables[1]) == round(demand * len(log))
    pairs = [set(zip(each["arrived"], each["wait"], strict=True)) for each in tables]
    assert min(pairs, key=len) < max(pairs, key=len)


@pytest.mark.parametrize("by", [None, "unit", ["day", "hour", "group"]], ids=repr)
def test_scenarios_with_other_people_have_the_same_rows(by):
    log = month()
    scenarios = {str(demand): {"desks": 4, "demand": demand} for demand in (1, 0.3, 1.6)}
    table = log.compare(scenarios, by=by, within=10).to_pandas()
    for name, settings in scenarios.items():
        expected = log.replay(**settings).stats(by, 10).to_pandas()
        rows = table[(table["scenario"] == name) & (table["count"] > 0)].reset_index()
        pd.testing.assert_frame_equal(rows[list(expected)], expected)
    assert table["scenario"].value_counts().nunique() == 1


@pytest.mark.parametrize("eve", ["2024-03-30", "2024-10-26"])
def test_newcomers_follow_a_change_of_the_clocks(eve):
    arrived = pd.Series(pd.date_range(eve, periods=2000, freq="7min", tz="Europe/Lisbon"))
    log = Visits.from_frame({"arrived": arrived, "service": [1] * 2000})
    run = through_a_pickle(log.replay({"00:00": 0, "09:00": inf}, demand=2)).to_pandas()
    early = run[run["arrived"].dt.hour.between(4, 8)]
    assert set(early["called"].dt.strftime("%H:%M")) == {"09:00"}


@pytest.mark.parametrize(
    ("demand", "error"),
    [(0, InputError), (-1, InputError), (115, InputError), (np.nan, InputError), ("2", TypeError)],
)
def test_a_bad_demand(demand, error):
    with pytest.raises(error, match="demand must be"):
        month().replay(4, demand=demand)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("policy", [Policy.fifo(), Policy.brazil().alternating(2, 1)], ids=repr)
def test_a_delayed_person_is_served_as_one_who_came_when_the_delay_ended(seed, policy):
    log = Visits.generate(3, {"07:00": 14, "12:00": 0}, 10, policy=policy, seed=seed)
    delays = assume(log._record, seed, delay=15).workload().delays
    table = log.to_pandas()
    later = table.assign(arrived=table["arrived"] + np.round(delays * 60e6).astype("m8[us]"))
    desks = {"07:30": 2, "12:20": 0}
    run = log.replay(desks, delay=15, patience=delays + 30, seed=seed).to_pandas()
    expected = Visits.from_frame(later, policy=policy).replay(desks, patience=30).to_pandas()
    assert delays.mean() == pytest.approx(15, rel=0.25)
    assert run[["called", "outcome", "group"]].equals(expected[["called", "outcome", "group"]])
    assert run["arrived"].equals(table["arrived"])
