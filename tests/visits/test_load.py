"""`load`, against pandas counting every minute."""

import numpy as np
import pandas as pd
import pytest
from support import through_a_pickle

from suavez import Visits

MINUTE = pd.Timedelta(minutes=1)
FIGURES = ["arrivals", "busy", "desks", "utilization", "mean_queue", "max_queue"]
BY = [None, "hour", "weekday", "day", "week", "month", ["weekday", "hour"], ["hour", "month"]]


def random_frame(seed, start, zone, is_evening):
    """Ten days in whole minutes. An evening clinic skips two days, and works on past midnight."""
    rng = np.random.default_rng(seed)
    minutes = rng.integers(0, 10 * 1440, 2500)
    if is_evening:
        minutes = minutes[(minutes % 1440 > 20 * 60) & ~np.isin(minutes // 1440, [3, 4])]
    arrived = pd.Series(pd.Timestamp(start, tz=zone) + minutes * MINUTE)
    until = arrived + rng.integers(0, 70, len(minutes)) * MINUTE
    is_served = rng.random(len(minutes)) < 0.8
    ended = until + is_served * rng.integers(0, 90, len(minutes)) * MINUTE
    return pd.DataFrame({"arrived": arrived, "called": until.where(is_served), "ended": ended})


def plain_load(frame, plans, by):
    first, last = frame["arrived"].min(), frame["ended"].max()
    day = pd.Timedelta(days=2)
    minutes = pd.date_range(first - day, last + day, freq="min")

    def count(times):
        return times.value_counts().reindex(minutes, fill_value=0)

    served = frame.dropna()
    wall = minutes.tz_localize(None)
    changes = {
        pd.Timestamp(f"{date} {time}"): desks
        for date in pd.unique(wall.date)
        for time, desks in ({"00:00": 0} | plans(date)).items()
    }
    by_minute = pd.DataFrame(
        {
            "arrivals": count(frame["arrived"]),
            "calls": count(served["called"]),
            "busy": (count(served["called"]) - count(served["ended"])).cumsum(),
            "queue": (
                count(frame["arrived"]) - count(frame["called"].fillna(frame["ended"]))
            ).cumsum(),
            "desks": pd.Series(changes).sort_index().reindex(wall, method="ffill").to_numpy(),
            "wall": wall,
        }
    )
    by_minute["open"] = by_minute["desks"] > 0
    hours = by_minute.groupby(minutes.as_unit("s").asi8 // 3600).agg(
        arrivals=("arrivals", "sum"),
        calls=("calls", "sum"),
        busy=("busy", "mean"),
        desks=("desks", "mean"),
        open=("open", "mean"),
        mean_queue=("queue", "mean"),
        max_queue=("queue", "max"),
        wall=("wall", "first"),
    )
    hours["desks"] = hours[["desks", "busy"]].max(axis=1)
    hours["open"] = np.maximum(hours["open"], hours["busy"].clip(upper=1))
    hours["used"] = hours[["arrivals", "calls", "busy", "mean_queue"]].any(axis=1)
    when = hours["wall"].dt
    hours = hours.assign(
        hour=when.hour,
        weekday=when.day_of_week,
        day=when.normalize(),
        week=when.to_period("W"),
        month=when.to_period("M"),
        everything=0,
    )
    hours = hours[hours.groupby("day")["used"].transform("any")]
    hours["has_arrivals"] = hours.groupby("day")["arrivals"].transform("any")
    rows = []
    for _, part in hours.groupby(by or ["everything"]):
        if not part["used"].any():
            continue
        days = part[part["has_arrivals"]] if part["has_arrivals"].any() else part
        if "hour" in by:
            means = part[["busy", "desks", "mean_queue"]].sum() / len(days)
        else:
            used = part[part["used"]]
            means = used[["busy", "desks"]].sum() / (used["open"].sum() or np.nan)
            means["mean_queue"] = used["mean_queue"].mean()
        rows.append(
            {
                **means,
                "arrivals": part["arrivals"].sum() / days["day"].nunique(),
                "utilization": means["busy"] / means["desks"] if means["desks"] else np.nan,
                "max_queue": part.groupby("day")["max_queue"].max().sum() / days["day"].nunique(),
            }
        )
    return pd.DataFrame(rows)[FIGURES]


def check(log, frame, plans):
    for by in BY:
        names = [by] if isinstance(by, str) else by or []
        ours = log.load(by).to_pandas()
        assert list(ours) == [*names, *FIGURES]
        pd.testing.assert_frame_equal(ours[FIGURES], plain_load(frame, plans, names), obj=str(by))


@pytest.mark.parametrize(
    ("start", "zone", "is_evening"),
    [
        ("2024-12-26", None, False),
        ("1969-12-27", None, True),
        ("2018-02-12", "America/Sao_Paulo", False),  # 23:00 comes twice
        ("2018-10-29", "America/Sao_Paulo", False),  # a day has no midnight
        ("2024-10-21", "Europe/Lisbon", False),
        ("2024-03-25", "Europe/Lisbon", False),
    ],
)
def test_a_recorded_log_has_the_load_that_pandas_counts(start, zone, is_evening):
    frame = random_frame(int(start[:4]), start, zone, is_evening)
    log = Visits.from_frame(frame, errors="keep")
    seen = log.calibrate().desks
    check(log, frame, lambda date: seen.get(date, {}))


@pytest.mark.parametrize("seed", range(2))
def test_a_replay_has_the_desks_that_it_was_given(seed):
    frame = random_frame(seed, "2024-01-29", None, is_evening=True)
    plan = {"00:00": 9, "01:20": 0, "20:30": 5, "22:45": 8}
    run = Visits.from_frame(frame, errors="keep").replay(plan, pause=0, patience=40)
    table = run.to_pandas()
    table["ended"] = table["ended"].fillna(table["waited_until"])
    check(run, table[["arrived", "called", "ended"]], lambda _: plan)
    assert through_a_pickle(run).load() == run.load()


DAY = {
    "arrived": ["01/10/2024 08:00", "01/10/2024 08:10", "01/10/2024 08:30"],
    "called": ["08:00", "08:30", "09:00"],
    "ended": ["08:30", "09:00", "09:30"],
}


def test_a_small_day_worked_out_in_full():
    assert Visits.from_frame(DAY).load().to_dict() == {
        "hour": [8, 9],
        "arrivals": [3, 0],
        "busy": [1, 0.5],
        "desks": [1, 0.5],
        "utilization": [1, 1],
        "mean_queue": [pytest.approx(50 / 60), 0],
        "max_queue": [1, 0],
    }


def test_closed_time_does_not_dilute_a_days_desks():
    assert Visits.from_frame(DAY).load("day").to_dict()["desks"] == [1]


def test_what_a_log_does_not_show_is_missing():
    def known(log):
        return [name for name, column in log.load(None).to_dict().items() if column != [None]]

    assert known(Visits.from_frame(DAY, ended=None)) == ["arrivals", "mean_queue", "max_queue"]
    assert known(Visits.from_frame(DAY, called=None, ended=None)) == ["arrivals"]
    assert known(Visits.generate(2, 5, 10)) == ["arrivals"]
    some = Visits.from_frame(DAY | {"desk": [1, 1, 1]})[[True, False, True]]
    assert known(some) == ["arrivals", "busy", "mean_queue", "max_queue"]
    assert len(Visits.generate(0, 5, 10).load()) == 0


def test_a_missing_end_is_a_service_of_the_mean_length():
    log = Visits.from_frame(DAY | {"ended": ["08:30", None, "09:30"]})
    assert log.load().to_dict()["busy"] == [1, 0.5]


def test_given_extra_and_unlimited_desks():
    log = Visits.from_frame(DAY)
    assert log.calibrate(desks={"08:00": 1, "09:45": 0}).load().to_dict()["desks"] == [1, 0.75]
    assert log.replay(1, extra={"08:30": 2}).load().to_dict()["desks"] == [2]
    unlimited = through_a_pickle(log.replay(float("inf"))).load().to_dict()
    assert (unlimited["desks"], unlimited["utilization"]) == ([np.inf], [0])


def test_rows_from_several_zones_are_each_on_their_own_clock():
    frame = {
        "arrived": ["2024-10-01T08:00-03:00", "2024-10-01T08:00-04:00", "2024-10-01T10:00-03:00"],
        "called": ["2024-10-01T08:30-03:00", "2024-10-01T08:30-04:00", "2024-10-01T10:15-03:00"],
    }
    table = Visits.from_frame(frame).load().to_dict()
    assert (table["hour"], table["mean_queue"]) == ([8, 10], [1, 0.25])


def test_it_shows_as_a_table_and_takes_only_units_of_time():
    log = Visits.from_frame(DAY)
    assert repr(log.load("month")).splitlines()[2].split()[:2] == ["10/2024", "3.0"]
    assert "100.0%" in log.load()._repr_html_()
    for by in "group", ["hour", "desk"], 3:
        with pytest.raises(ValueError, match=r"by must be among 'hour'.*log\[mask\]"):
            log.load(by)
