"""Logs in which the clocks go forward or back."""

import random
from datetime import date, datetime, time, timedelta

import pandas as pd
import pytest
from matplotlib.dates import num2date
from matplotlib.figure import Figure
from support import through_a_pickle

from suavez import Policy, Visits, clinic_queue

DAY = date(2024, 10, 1)
MINUTE = timedelta(minutes=1)


def test_the_true_order_as_the_clocks_go_back():
    arrivals = [f"2024-10-27 {clock}" for clock in ("01:40+01:00", "01:50+01:00", "01:05+00:00")]
    log = through_a_pickle(Visits.from_frame({"arrived": arrivals, "service": [30] * 3}))
    table = log.replay(1).to_dict()
    assert (table["wait"], table["ahead"]) == ([0, 20, 35], [0, 0, 1])
    assert [arrival.time() for arrival in table["arrived"]] == [
        time(1, 40),
        time(1, 50),
        time(1, 5),
    ]
    assert log[[False, True, True]].replay(1).to_dict()["wait"] == [0, 15]


@pytest.mark.parametrize("eve", ["2024-03-30", "2024-10-26"])
def test_a_change_of_the_clocks_does_not_lengthen_the_plotted_queue(eve):
    arrived = pd.Series(pd.date_range(f"{eve} 22:00", periods=60, freq="7min", tz="Europe/Lisbon"))
    log = Visits.from_frame({"arrived": arrived, "called": arrived + 20 * MINUTE})
    ax = log.plot("length", Figure().subplots())
    assert ax.dataLim.ymax == 3
    assert num2date(ax.get_xlim()[0]).time() == time(22)


def test_an_hour_that_comes_twice_does_not_double_its_desks():
    times = pd.date_range("2024-10-20", "2024-11-03", freq="10min", tz="Europe/Lisbon")
    called = pd.Series(times)
    log = Visits.from_frame({"arrived": called, "called": called, "ended": called + 9 * MINUTE})
    plans = log.calibrate(within=10).desks.values()
    assert max(desks for plan in plans for desks in plan.values()) == 1


def in_london(arrivals_in_utc, service):
    arrived = pd.Series(arrivals_in_utc).dt.tz_localize("UTC").dt.tz_convert("Europe/London")
    return Visits.from_frame({"arrived": arrived, "service": service}, policy=Policy.fifo())


@pytest.mark.parametrize("eve", [datetime(2024, 3, 30), datetime(2024, 10, 26)])
def test_a_change_of_the_clocks_changes_no_wait_and_no_shift(eve):
    rng = random.Random(eve.month)
    arrivals = [eve + rng.randrange(3 * 1440) * MINUTE for _ in range(400)]
    service = [rng.randrange(20) for _ in arrivals]
    log = in_london(arrivals, service)
    in_utc = Visits.from_frame({"arrived": arrivals, "service": service})
    same = ["wait", "ahead", "overtaken"]
    assert log.replay(1).to_pandas()[same].equals(in_utc.replay(1).to_pandas()[same])

    # Where nobody comes near the change, the zone is as good as none.
    table = log.to_pandas()
    is_by_day = table["arrived"].dt.hour.between(6, 17)
    by_day = log[is_by_day]
    plain = Visits.from_frame(table[is_by_day][["arrived", "service"]])
    desks = {"07:00": 1, "12:00": 2, "19:00": 0}
    assert by_day.replay(desks).to_dict() == plain.replay(desks).to_dict()
    assert by_day.stats(["day", "hour"]) == plain.stats(["day", "hour"])
    goal = {"within": 5, "opens": "06:00", "closes": "19:00", "each": "hour"}
    assert by_day.staffing(**goal) == plain.staffing(**goal)
    fits = [each.replay(desks).calibrate(within=10, desks=desks) for each in (by_day, plain)]
    assert fits[0].fit == fits[1].fit
    queue = clinic_queue(DAY, policy=Policy.fifo())
    queue.join_many([DAY] * 3, at=["11:00"] * 3)
    assert queue.estimate(3, fits[0]) == queue.estimate(3, fits[1])

    plan = log.staffing(within=5, each="hour")
    assert min(log.replay(plan).stats("hour", within=5).to_dict()["within"]) >= 0.9
