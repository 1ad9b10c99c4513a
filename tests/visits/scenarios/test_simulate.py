"""`simulate` against theory and against SimPy."""

from datetime import UTC, date, datetime, time, timedelta

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import simpy
from support import DAY, days_before

from suavez import InputError, clinic_queue

CHILD, ELDER, ADULT = date(2015, 1, 1), date(1940, 1, 1), date(1990, 1, 1)


def simulate(births, arrivals, service, **options):
    return clinic_queue.simulate(DAY, births, arrivals, service, **options)


def test_mean_waits_match_cobhams_formula():
    rng = np.random.default_rng(7)
    size = 2_000_000
    load = 0.8
    # Children, elders and the others: their shares, and their least and greatest ages in days.
    shares = np.array([0.2, 0.3, 0.5])
    spans = np.array([[0, 2500], [24_000, 36_000], [2600, 23_000]])[rng.choice(3, size, p=shares)]
    births = days_before(rng.integers(spans[:, 0], spans[:, 1]))
    arrivals = rng.exponential(1 / load, size).cumsum()
    stats = simulate(births, arrivals, rng.exponential(1, size)).stats()
    # With exponential service of mean 1, an arrival finds `load` minutes of work at the desk.
    through = load * shares.cumsum()
    expected = load / ((1 - through + load * shares) * (1 - through))
    assert [group.mean for group in stats.groups.values()] == pytest.approx(expected, rel=0.04)
    assert stats.utilization == pytest.approx(load, rel=0.01)


@pytest.mark.parametrize("desks", [1, 2, 5])
@pytest.mark.parametrize("order", ["priority", "fifo"])
def test_single_waits_match_simpy(desks, order):
    rng = np.random.default_rng(desks)
    size = 1000
    thresholds = {"child_max_age": 12}
    births = days_before(1000 * rng.integers(0, 33, size)).tolist()
    arrivals = rng.uniform(0, size, size)
    service = rng.exponential(0.95 * desks, size)
    expected = np.empty(size)
    world = simpy.Environment()
    counter = simpy.PriorityResource(world, desks)

    def patient(row):
        yield world.timeout(arrivals[row])
        rank = oracle.priority(births[row], DAY, **thresholds) if order == "priority" else 0
        with counter.request(rank) as turn:
            yield turn
            expected[row] = world.now - arrivals[row]
            yield world.timeout(service[row])

    for row in range(size):
        world.process(patient(row))
    world.run()
    waits = simulate(births, arrivals, service, desks=desks, order=order, **thresholds)
    assert waits.wait == pytest.approx(expected, abs=1e-9)
    assert expected.max() > 10


def test_one_desk_calls_in_the_order_of_a_queue():
    births = days_before(500 * np.random.default_rng(8).integers(0, 70, 300))
    queue = clinic_queue.from_frame({"born": births}, DAY)
    assert simulate(births, np.zeros(300), 1).wait.tolist() == queue.to_dict()["position"]


def test_whoever_has_arrived_by_an_instant_is_in_the_queue():
    assert simulate([ADULT, ELDER, CHILD], [0, 0, 0], 5, desks=2).wait.tolist() == [5, 0, 0]
    assert simulate([ADULT, ADULT, CHILD], [0, 1, 5], 5).wait.tolist() == [0, 9, 0]
    assert simulate([ADULT, CHILD], [0, 0], 5, order="fifo").wait.tolist() == [0, 5]
    # In floating point, 0.7 + 0.1 falls short of 0.8.
    assert simulate([ADULT, ADULT, CHILD], [0.7, 0.7, 0.8], 0.1).wait.tolist() == [0, 0.2, 0]


# Clocks went forward in São Paulo in the middle of these.
INSTANTS = [datetime(2018, 11, 4, 2, 59, tzinfo=UTC) + timedelta(seconds=s) for s in (80, 0, 20)]
ZONED = pd.to_datetime(INSTANTS).tz_convert("America/Sao_Paulo")
DURATIONS = [timedelta(seconds=s) for s in (30, 80, 10)]


@pytest.mark.parametrize(
    ("arrivals", "service"),
    [
        (INSTANTS, DURATIONS),
        (list(ZONED), list(pd.to_timedelta(DURATIONS))),
        (list(ZONED.tz_convert(None).to_numpy()), list(np.array(DURATIONS, "m8[s]"))),
        (ZONED.tz_convert(None).to_numpy().astype(">M8[ns]"), np.array(DURATIONS, ">m8[ms]")),
        (pd.Series(ZONED), pd.Series(DURATIONS)),
        (pl.from_pandas(pd.Series(ZONED)), pl.Series(DURATIONS)),
        (pa.array(ZONED), pa.array(DURATIONS)),
        (ZONED - ZONED[1], (duration / timedelta(minutes=1) for duration in DURATIONS)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_timestamps_and_durations_give_minutes(arrivals, service):
    assert simulate([CHILD, ADULT, ADULT], arrivals, service).wait.tolist() == [0, 0, 1.5]


def test_arrays_of_nanoseconds_are_read_to_the_microsecond():
    nanos = np.array([1700, 900, 2000], "m8[ns]")
    table = simulate([ADULT] * 3, np.datetime64(DAY) + nanos, nanos).to_dict()
    assert table["arrival"] == table["service"] == [1 / 60e6, 0, 2 / 60e6]


def test_numbers_count_from_opening_and_times_from_the_first_arrival():
    assert simulate([ADULT] * 2, ["7", "5"], 1).to_dict()["arrival"] == [7, 5]
    assert simulate([ADULT] * 2, ["08:07", "08:05"], 1).to_dict()["arrival"] == [2, 0]


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize(
    "arrivals",
    [
        ["01/10/2018 23:55", "02/10/2018 00:05", "02/10/2018 00:06"],
        ["2018-10-01T23:55:00-03:00", "2018-10-02T01:05:00-02:00", "2018-10-02 03:06Z"],
        ["1/10/2018 11:55:00 PM", "2/10/2018 12:05:00 AM", "2/10/2018 12:06 am"],
        ["7:55", "08:05:00", "8h06"],
        [time(7, 55), time(8, 5), time(8, 6)],
    ],
)
def test_arrivals_as_text_or_times_of_day(column, arrivals):
    waits = simulate([ADULT] * 3, column(arrivals), column(["00:12:00"] * 3))
    assert (waits.to_dict()["arrival"], waits.wait.tolist()) == ([0, 10, 11], [0, 2, 13])


@pytest.mark.parametrize("arrival", ["10/10/2028 08:00", datetime(2008, 10, 10, 8)])
def test_timestamps_far_from_the_day_of_the_ages_are_refused(arrival):
    with pytest.raises(InputError, match=r"90 days from 2018-10-10.* suavez\.Visits") as caught:
        simulate([date(2000, 1, 1)] * 3, [arrival, "10/10/2018 08:00", arrival], 5)
    assert caught.value.rows == [0, 2]


def test_timestamps_up_to_90_days_from_the_day_are_served():
    assert simulate([ADULT] * 2, ["12/07/2018 00:00", "08/01/2019 23:59"], 5).wait.tolist() == [
        0,
        0,
    ]


@pytest.mark.parametrize(
    "service", [2, np.float32(2), timedelta(minutes=2), np.timedelta64(120, "s")]
)
def test_one_service_time_for_all(service):
    assert simulate([ADULT] * 3, [0, 0, 0], service).wait.tolist() == [0, 2, 4]


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"arrivals": [0, -1]}, InputError, "row 1: the arrival time -1 is negative"),
        ({"arrivals": [0, None]}, InputError, "row 1: the arrival time is missing"),
        ({"arrivals": [pd.NaT, INSTANTS[0]]}, InputError, "row 0: the arrival time is missing"),
        ({"arrivals": [0, float("inf")]}, InputError, "row 1: .* past the limit"),
        ({"arrivals": [0]}, InputError, "births has 2 and arrivals has 1"),
        ({"arrivals": [INSTANTS[0], 5]}, TypeError, "row 1: .* arrival times mixes"),
        ({"arrivals": ["08:00", "10/10/2018 08:00"]}, TypeError, "row 1: .* arrival times mixes"),
        ({"arrivals": ["10/10/2018 08:00", "10/13/2018 08:00"]}, InputError, "row 1: .* day first"),
        ({"arrivals": ["08:00", "8 o'clock"]}, InputError, "row 1: .* is not a time"),
        ({"arrivals": [DAY, DAY]}, TypeError, "not a date"),
        ({"arrivals": np.array([DAY, DAY], "M8[D]")}, TypeError, "not a date"),
        ({"arrivals": ["08:07", ""]}, InputError, "row 1: the arrival time is missing"),
        ({"arrivals": np.array([DAY, DAY], "M8[M]")}, TypeError, "not a date"),
        ({"service": ["12:30", "10:00"]}, InputError, "hours or minutes"),
        ({"desks": -float("inf")}, InputError, "at least 1"),
        ({"arrivals": 0}, TypeError, "one column"),
        ({"service": [1, 2, 3]}, InputError, "births has 2 and service has 3"),
        ({"service": np.array([1, np.nan])}, InputError, "row 1: the service time is missing"),
        ({"service": timedelta(minutes=-1)}, InputError, "from 0 up, not -1 day"),
        ({"service": None}, InputError, "from 0 up, not None"),
        ({"service": "5"}, TypeError, "must be a number"),
        ({"service": INSTANTS[:2]}, TypeError, "must be a number"),
        ({"desks": 0}, InputError, "at least 1"),
        ({"desks": -(10**30)}, InputError, "desks must be at least 1$"),
        ({"desks": 1.5}, TypeError, "integer"),
        ({"order": "lifo"}, ValueError, '"priority" or "fifo"'),
    ],
    ids=repr,
)
def test_bad_settings(change, error, words):
    with pytest.raises(error, match=words):
        simulate(**{"births": [ADULT, CHILD], "arrivals": [0, 1], "service": 1} | change)


def test_the_table_and_statistics():
    waits = simulate([ADULT, ADULT, ADULT, CHILD], [10, 10, 10, 28], [4, 6, 4, 2], desks=2)
    table = waits.to_dict()
    stats = waits.stats()
    assert (table["start"], table["desk"]) == ([10, 10, 14, 28], [1, 2, 1, 2])
    assert waits.to_polars().to_dict(as_series=False) == table
    assert stats.utilization == 16 / (2 * 20)
    assert vars(stats.groups["general"]) == pytest.approx(
        {"count": 3, "mean": 4 / 3, "median": 0, "p95": 3.6, "max": 4}
    )
    assert stats.to_dict()["max"] == [0, None, 4]
    frame = waits.to_pandas()
    frame.loc[0, ["wait", "group"]] = [99.0, "elder"]
    assert waits.to_dict() == table


def test_nobody_and_more_desks_than_people():
    assert simulate([], [], 5).stats().utilization == 0
    assert simulate([ADULT], [0], 0).stats().utilization == 0
    assert simulate([ADULT] * 2, [0, 0], 5, desks=10**12).wait.tolist() == [0, 0]
