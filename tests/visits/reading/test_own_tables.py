"""A log's own table, read back."""

from datetime import time

import numpy as np
import pytest
from doubting import DAY, column, doubted, doubted_column

from suavez import Group, Policy, Visits


@pytest.mark.parametrize("way_out", ["to_dict", "to_pandas", "to_polars"])
@pytest.mark.parametrize("policy", [Policy.brazil(), Policy.manchester()])
def test_a_replays_table_is_the_same_log(way_out, policy):
    shares = {"flags": {"pcd": 0.1, "doador": 0.1}, "triage": {"red": 0.2, "green": 0.8}}
    log = Visits.generate(5, {"07:30": 15, "12:30": 0}, 10, policy=policy, seed=4, **shares)
    desks = {"08:00": 2, "12:00": 0}
    run = log.replay(desks, patience=40)
    assert set(run.to_dict()["outcome"]) == {"served", "left", "unserved"}
    for original in log, run:
        back = Visits.from_frame(getattr(original, way_out)(), policy=policy)
        assert back.to_dict() == original.to_dict()
        assert back.replay(desks, patience=40, pause=0).to_dict() == run.to_dict()


def test_a_table_has_the_flags_that_people_had_and_no_others():
    frame = {"arrived": ["8:00"] * 3, "age": [62, 30, 85], "flags": [None, "pcd", "tea, gestante"]}
    table = Visits.from_frame(frame, date=DAY, policy=Policy.brazil()).to_dict()
    assert table["flags"] == [None, "pcd", "gestante, tea"]
    groups = column("group", table, flags=None, policy=Policy.brazil())
    assert groups == ["priority", "general", "80+"]
    stricter = Policy([Group("first", "pregnant"), Group("priority", "pcd", 65), Group("general")])
    run = Visits.from_frame(table, policy=Policy.brazil()).replay(1, policy=stricter, service=5)
    assert run.to_dict()["group"] == ["general", "priority", "first"]


def test_a_table_that_has_lost_its_flags():
    frame = {"arrived": ["8:05", "8:00", "8:00"], "age": [30, 62, 30], "flags": ["pcd", None, None]}
    table = Visits.from_frame(frame, date=DAY, policy=Policy.brazil()).to_dict()
    del table["flags"]
    assert doubted_column("the table has no flags", table, policy=Policy.brazil()) == [0]


def test_a_table_says_how_long_those_waited_who_were_never_called():
    frame = {"arrived": ["8:00", "8:01", "8:02", "9:30"], "service": [90] * 4}
    log = Visits.from_frame(frame, date=DAY)
    table = log.replay({"08:00": 1, "09:00": 0}, patience=[5, 10, 600, 5]).to_dict()
    assert table["outcome"] == ["served", "left", "unserved", "unserved"]
    assert [end and end.time() for end in table["waited_until"]] == [
        None,
        time(8, 11),
        time(9),
        None,
    ]
    assert "waited_until" not in log.replay(1).to_dict()


def test_a_replay_that_is_read_back_shows_the_same_patience():
    run = Visits.generate(10, {"08:00": 25, "12:00": 0}, 10, seed=3).replay(4, patience=20)
    back = Visits.from_frame(run.to_pandas())
    assert back.calibrate(15, desks=4).mean_patience == run.calibrate(15, desks=4).mean_patience


@pytest.mark.parametrize("policy", [Policy.fifo(), Policy.brazil()])
def test_centuries_of_service_are_leapt_over(policy):
    """Changing the shift in each minute that this takes would not end."""
    people = 7000
    frame = {"arrived": ["01/01/0224 08:00"] * people, "age": [30] * people}
    desks = {f"{hour}:{minute:02}": 1 for hour in range(24) for minute in range(60)}
    run = Visits.from_frame(frame, policy=policy).replay(desks, service=500_000)
    assert run.stats().to_dict()["max"] == pytest.approx([500_000 * (people - 1)])


def test_a_plan_for_services_of_many_days_has_no_desk_to_spare():
    frame = Visits.generate(20, {"07:00": 20, "10:00": 0}, service=5).to_pandas()
    frame.loc[0, "arrived"] = np.datetime64("0224-01-01T08:00")
    doubted("0224, far from the rest", frame)
    log = Visits.from_frame(frame, errors="keep")
    plan = log.staffing(within=15, opens="07:00", closes="10:00", service=60_000)

    def share(desks):
        return log.replay(desks, service=60_000).stats(within=15).to_dict()["within"][0]

    assert share(plan) >= 0.9
    for hour in "07:00", "08:00", "09:00":
        assert plan[hour] == 1 or share(plan | {hour: plan[hour] - 1}) < 0.9
