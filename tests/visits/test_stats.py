"""`stats` against the same figures in plain pandas."""

import os
import pickle

import numpy as np
import pandas as pd
import pytest
from support import needs_affinity, on_one_core, run_python, through_a_pickle

from suavez import Group, InputError, Policy, Visits

POLICY = Policy(
    [Group("child", max_age=11, target=5), Group("old", min_age=60, target=20), Group("rest")]
)
KEPT = ["unit", "floor", "fee", "paid", "booked", "notice", "ticket", "code"]
KEYS = ["group", "age", "hour", "weekday", "day", "week", "month", "desk", *KEPT]
SEVERAL = [
    ["weekday", "hour"],
    ["month", "week", "day"],
    ["hour", "group", "unit"],
    ["fee", "booked", "paid"],
    ["code", "ticket"],
]
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
# Each log starts then, in that zone, and lasts ten days.
PERIODS = {
    "a year's end": ("2023-12-27", None),
    "into 1970": ("1969-12-24", None),
    "a leap day before 1970": ("1904-02-25", None),
    "clocks forward": ("2024-03-25", "Europe/Lisbon"),
    "clocks back over midnight": ("2018-02-12", "America/Sao_Paulo"),
}
WAITS = {
    "smooth": lambda rng, size: rng.exponential(12, size),
    "whole minutes": lambda rng, size: rng.poisson(6, size),
    "mostly zero": lambda rng, size: rng.exponential(9, size) * (rng.random(size) < 0.2),
    "all alike": lambda rng, size: np.full(size, 15),
    "of any scale": lambda rng, size: 10 ** rng.uniform(-7, 2.5, size),
}


def random_log(size, period="a year's end", waits="smooth", seed=0):
    rng = np.random.default_rng(seed)

    def minutes(values):
        return pd.Series(pd.to_timedelta(np.round(values * 60e6), "us"))

    def one_of(values, dtype=None):
        return pd.Series(values, dtype=dtype).take(rng.integers(len(values), size=size)).array

    start, zone = PERIODS[period]
    arrived = pd.Timestamp(start, tz=zone) + minutes(rng.integers(10 * 1440, size=size))
    outcome = rng.choice(["served", "left", "unserved"], size, p=[0.85, 0.1, 0.05])
    until = arrived + minutes(WAITS[waits](rng, size))
    frame = {
        "arrived": arrived,
        "called": until.where(outcome == "served"),
        "waited_until": until.where(outcome != "served"),
        "outcome": outcome,
        "service": one_of([None, 0.5, 3, 7.25, 20], float),
        "age": rng.integers(105, size=size),
        "desk": one_of([None, *range(1, 400)], "Int64"),
        "unit": one_of(["Sul", "Centro", None, "Norte"], "string"),
        "floor": one_of([-2, 0, 7, None], "Int8"),
        "fee": one_of([-np.inf, -2.5, -1, -0.0, 0, 1e-300, 0.1, 30, np.inf, None], float),
        "paid": one_of([True, False, None], "boolean"),
        "booked": one_of(["1950-06-01", "2024-01-01", "2023-05-05", None], "datetime64[us]"),
        "notice": one_of([-5 * 10**9, 0, 10**13], "timedelta64[us]"),
        "ticket": rng.permutation(size),
        "code": one_of([0, 5, 2**63 - 1, 2**63, 2**64 - 1], np.uint64),
    }
    return Visits.from_frame(pd.DataFrame(frame), keep=KEPT, policy=POLICY)


def in_pandas(log, by, within):
    table = log.to_pandas()
    came = table["arrived"].dt
    targets = table["group"].map({group.name: group.target for group in POLICY.groups})
    target = targets.astype(float) if within is None else pd.Series(within, table.index)
    bands = table["age"].clip(upper=90) // 10 * 10
    table = table.assign(
        everyone=0,
        age=bands.map(lambda age: "90+" if age == 90 else f"{age}-{age + 9}"),
        hour=came.hour,
        weekday=pd.Categorical(came.day_name(), WEEKDAYS),
        day=came.normalize(),
        week=came.to_period("W-SUN").dt.start_time,
        month=came.to_period("M").dt.start_time,
        left=table["outcome"] == "left",
        unserved=table["outcome"] == "unserved",
        in_time=table["wait"] <= target,
        has_no_target=target.isna(),
        service=table["service"].where(table["outcome"] == "served"),
    )
    rows = table.groupby(by or "everyone", observed=True, dropna=False)
    figures = {
        "count": rows.size(),
        "served": rows["wait"].count(),
        "left": rows["left"].sum(),
        "unserved": rows["unserved"].sum(),
        "mean": rows["wait"].mean(),
        "median": rows["wait"].median(),
        "p90": rows["wait"].quantile(0.9),
        "max": rows["wait"].max(),
        "within": rows["in_time"].mean().mask(rows["has_no_target"].any()),
        "overtaken": rows["overtaken"].mean(),
        "mean_service": rows["service"].mean(),
    }
    return pd.DataFrame(figures).reset_index(drop=not by)


def values(column):
    return [None if pd.isna(value) else value for value in column]


def check(log, by, within):
    # A copy has not yet counted who overtakes whom, which the table does in another way.
    ours = through_a_pickle(log).stats(by, within).to_pandas()
    expected = in_pandas(log, by, within)
    assert list(ours) == list(expected)
    for name in by:
        assert values(ours[name]) == values(expected[name]), (by, name)
    for name in list(expected)[len(by) :]:
        np.testing.assert_allclose(ours[name], expected[name], rtol=1e-12, err_msg=f"{by} {name}")


@pytest.mark.parametrize("size", [1, 7, 1500])
def test_every_key(size):
    log = random_log(size, seed=size)
    for by in [], *([key] for key in KEYS), *SEVERAL:
        check(log, by, within=None if "group" in by else 15)


@pytest.mark.parametrize("period", PERIODS)
def test_the_calendar(period):
    log = random_log(3000, period)
    for by in ["week"], ["month"], ["day", "weekday", "hour"], ["paid", "week", "month", "hour"]:
        check(log, by, within=10)


@pytest.mark.parametrize("waits", WAITS)
def test_a_large_log_with_any_shape_of_waits(waits):
    log = random_log(70_000, waits=waits)
    for by, within in ([], 15), (["day"], 0), (["group"], None), (["desk"], 6), (["ticket"], 3):
        check(log, by, within)


def test_rows_of_every_small_size():
    sizes = np.arange(1, 140)
    unit = np.repeat(sizes, sizes)
    rng = np.random.default_rng(0)
    arrived = pd.Series(pd.date_range("2024-01-01", periods=len(unit), freq="min"))
    called = arrived + pd.to_timedelta(rng.integers(600, size=len(unit)), "s")
    frame = {"arrived": arrived, "called": called, "age": unit % 100, "unit": unit}
    check(Visits.from_frame(frame, keep="unit", policy=POLICY), ["unit"], 5)


def test_no_visits():
    log = random_log(5)[[False] * 5]
    assert log.stats(within=5).to_dict()["count"] == [0]
    assert log.stats(within=5).to_dict()["median"] == [None]
    for by in KEYS + SEVERAL:
        assert len(log.stats(by)) == 0


def crowded_log(size, longest, seed=0):
    """Ten come in each minute, and wait for up to `longest` whole minutes, in no order."""
    rng = np.random.default_rng(seed)
    arrived = np.datetime64("2024-01-01T00:00") + (np.arange(size) // 10).astype("m8[m]")
    until = arrived + rng.integers(longest + 1, size=size).astype("m8[m]")
    is_served = rng.random(size) < 0.8
    never = np.datetime64("NaT", "m")
    frame = {
        "arrived": arrived,
        "called": np.where(is_served, until, never),
        "waited_until": np.where(is_served, never, until),
        "person": np.arange(size),
    }
    return Visits.from_frame(frame, keep="person"), until, is_served


@pytest.mark.parametrize(
    ("size", "longest"), [(33, 3), (900, 0), (900, 40), (9000, 700), (70_000, 5), (70_000, 900)]
)
def test_who_is_overtaken_in_short_queues_and_long_ones(size, longest):
    log, until, is_served = crowded_log(size, longest)
    overtaken = log.stats("person").to_dict()["overtaken"]
    for person in range(0, size, 1 + size // 1000):
        calls = until[person + 1 :][is_served[person + 1 :]]
        is_before = calls < until[person] if is_served[person] else calls <= until[person]
        assert overtaken[person] == is_before.sum(), person
    assert overtaken == log.to_dict()["overtaken"]


@needs_affinity
def test_the_very_same_figures_on_one_core_and_without_avx2():
    stored = pickle.dumps(random_log(140_000))
    by = [None, "day", "unit"]
    with on_one_core():
        expected = list(map(pickle.loads(stored).stats, by))
    assert list(map(pickle.loads(stored).stats, by)) == expected
    script = (
        "import pickle, sys; log = pickle.load(sys.stdin.buffer);"
        f"pickle.dump(list(map(log.stats, {by})), sys.stdout.buffer)"
    )
    done = run_python("-c", script, input=stored, env=os.environ | {"SUAVEZ_NO_AVX2": "1"})
    assert pickle.loads(done.stdout) == expected


def keeping(name):
    frame = {"arrived": ["01/10/2024 08:00"] * 3, "service": [5] * 3, name: ["b", "a", "b"]}
    return Visits.from_frame(frame, keep=name)


@pytest.mark.parametrize("name", ["week", "month"])
def test_a_kept_column_wins_over_a_unit_of_time(name):
    log = keeping(name)
    for table in log.stats(name), log.stats([name, "day"]), log.compare({"a": None}, by=name):
        assert (table.to_dict()[name], table.to_dict()["count"]) == (["a", "b"], [1, 2])


@pytest.mark.parametrize("name", ["unserved", "mean_service"])
def test_a_column_with_the_name_of_a_figure_can_be_kept_but_is_no_key(name):
    log = keeping(name)
    assert log.to_dict()[name] == ["b", "a", "b"]
    assert log.stats("day").to_dict()["count"] == [3]
    with pytest.raises(InputError, match=f"own '{name}'; rename"):
        log.stats(["day", name])
    with pytest.raises(InputError, match=f"own '{name}'; rename"):
        log.compare({"a": None}, by=name)
