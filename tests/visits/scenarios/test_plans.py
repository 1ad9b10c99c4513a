"""Plans at midnight and through the night, and unlimited desks."""

import pickle
from datetime import date
from math import inf

import pytest

from suavez import InputError, Visits, clinic_queue

MONDAY = date(2024, 10, 21)
DAY_AND_NIGHT = {"07:00": 3, "19:00": 2}
BOTH_WAYS = 'add "00:00": 2 for a night shift, or else "00:00": 0'


def log_of(*arrivals, service=30):
    """Each arrival is a day of October 2024 and a time."""
    arrived = [f"2024-10-{arrival}" for arrival in arrivals]
    return Visits.from_frame({"arrived": arrived, "service": [service] * len(arrived)})


def waits(log, desks, **options):
    return log.replay(desks, **options).to_dict()["wait"]


def all_night():
    return Visits.generate(7, 4, 15, start=MONDAY, seed=1)


def recorded(desks):
    table = all_night().replay(desks).to_dict()
    return Visits.from_frame({name: table[name] for name in ("arrived", "called", "service")})


def queue_of_three():
    queue = clinic_queue(MONDAY)
    queue.join_many(["01/01/1990"] * 3, at=["10:00"] * 3)
    return queue


@pytest.mark.parametrize(
    ("desks", "wait"),
    [
        ({"00:00": 1, "24:00": 0}, 30),
        ({"00:00": 1, "06:00": 0, "22:00": 1, "24:00": 0}, 30),
        ({"00:00": 2, "12:00": 1, "24:00": 0}, 10),
        ({"mon": {"08:00": 1, "24:00": 0}, "tue": 1}, 30),
        ({"mon": {"08:00": 1, "24:00": 0}, "tue": 0, "22/10/2024": 1}, 30),
        ({"08:00": 1, "24:00": 0}, None),
        ({"mon": {"00:00": 1, "24:00": 0}}, None),
        ({"mon": {"00:00": 1, "24:00": 0}, "tue": {"08:00": 1}}, None),
        ({"00:00": 1, "23:55": 0, "24:00": 0}, None),
    ],
    ids=repr,
)
def test_whoever_waits_at_midnight_is_called_if_the_next_day_opens_then(desks, wait):
    assert waits(log_of("21 23:50", "21 23:50"), desks) == [0, wait]


def test_a_desk_from_midnight_to_midnight_never_closes():
    log = all_night()
    assert waits(log, {"00:00": 1, "24:00": 0}) == waits(log, 1)
    assert waits(log, {"00:00": 1, "24:00": 0}, extra=1) == waits(log, 2)
    year_long = log_of(*["21 10:00"] * 3, service=500_000)
    assert waits(year_long, {"00:00": 1, "24:00": 0}) == [0, 500_000, 1_000_000]
    quotes = [
        queue_of_three().estimate(3, log, desks, at="23:59")
        for desks in (1, {"00:00": 1, "24:00": 0})
    ]
    assert quotes[0] == quotes[1]


@pytest.mark.parametrize("shift", [None, 6])
def test_staffing_until_24_00_is_staffing_around_the_clock(shift):
    log = Visits.generate(8, {"00:00": 1, "21:00": 9}, 25, seed=2)
    plan = log.staffing(20, closes="24:00", shift=shift)
    assert plan == log.staffing(20, shift=shift) | {"24:00": 0}
    assert set(log.replay(plan).to_dict()["outcome"]) == {"served"}


@pytest.mark.parametrize(
    "desks",
    [
        DAY_AND_NIGHT,
        {"06:00": 3, "16:00": 2},
        {"07:00": 3, "15:00": 4, "23:00": 2},
        {"02:00": 1, "10:00": 3, "18:00": 2},
        {"22:00": 2},
        {"22:00": 2, "06:00": 0},
        {"22:00": 2, "02:00": 1, "06:00": 0},
        {"mon-sun": DAY_AND_NIGHT},
        {"mon-fri": DAY_AND_NIGHT, "sat-sun": 2},
        {"mon-sun": 2, "23/10/2024": DAY_AND_NIGHT, "24/10/2024": {"09:00": 1, "13:00": 0}},
    ],
    ids=repr,
)
def test_a_night_that_is_left_out_is_refused_wherever_desks_are_taken(desks):
    log = recorded(2)
    calls = [
        lambda: log.replay(desks),
        lambda: log.compare({"night": {"desks": desks}}),
        lambda: log.calibrate(15, desks=desks),
        lambda: queue_of_three().estimate(3, log, desks),
    ]
    for call in calls:
        with pytest.raises(InputError, match=BOTH_WAYS):
            call()


def test_the_refusal_names_the_day_and_each_remedy_works():
    log = log_of("22 00:30")
    with pytest.raises(InputError, match=r"entry for 19:00 .* at 00:30 on Tuesday 22/10/2024"):
        log.replay({"22/10/2024": DAY_AND_NIGHT})
    assert waits(log, DAY_AND_NIGHT | {"00:00": 2}) == [0]
    assert waits(log, DAY_AND_NIGHT | {"00:00": 0}) == [390]


@pytest.mark.parametrize(
    ("arrival", "desks", "wait"),
    [
        ("22 06:30", DAY_AND_NIGHT, 30),
        ("22 04:00", DAY_AND_NIGHT, 180),
        ("22 06:00", {"14:00": 3, "19:00": 2}, 480),
        ("22 01:00", DAY_AND_NIGHT | {"22:00": 0}, 360),
        ("22 01:00", DAY_AND_NIGHT | {"24:00": 0}, 360),
        ("22 01:00", {"07:00": 1, "09:00": 3}, 360),
        ("22 01:00", {"13:00": 2, "08:00": 3, "18:00": 0}, 420),
        ("26 01:00", {"mon-fri": DAY_AND_NIGHT, "sat": 1}, 0),
        ("22 01:00", {"mon-fri": DAY_AND_NIGHT, "22/10/2024": 1}, 0),
        ("22 01:00", {"mon": {"07:00": 1, "17:00": 0}, "tue": DAY_AND_NIGHT}, 360),
    ],
    ids=repr,
)
def test_a_plan_that_is_plainly_meant_is_replayed(arrival, desks, wait):
    assert waits(log_of(arrival), desks) == [wait]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_fitted_roster_is_replayed_though_a_night_starts_with_no_desk():
    frame = {
        "arrived": ["21/10/2024 23:30", "22/10/2024 23:30", "23/10/2024 00:10"],
        "called": ["21/10/2024 23:30", "22/10/2024 23:30", "23/10/2024 02:00"],
        "service": [60, 30, 30],
    }
    log = Visits.from_frame(frame)
    desks = log.calibrate().desks
    assert "00:00" not in desks[date(2024, 10, 23)]
    assert waits(log, desks) == waits(log, None)


@pytest.mark.parametrize("by", [None, "weekday"])
@pytest.mark.parametrize("opens", ["06:30", "07:00"])
def test_a_plan_from_staffing_is_replayed_though_people_come_all_night(opens, by):
    log = all_night()
    plan = log.staffing(30, share=0.4, opens=opens, by=by)
    assert log.replay(plan).stats(within=30).to_dict()["within"][0] >= 0.4


@pytest.mark.parametrize(
    ("desks", "extra", "expected", "title"),
    [
        (inf, None, [0, 0, 0], "unlimited desks"),
        (inf, -1, [0, 0, 0], "unlimited desks"),
        (1, inf, [0, 0, 0], "unlimited desks"),
        ({"mon": inf}, None, [0, 0, 0], "unlimited desks"),
        ({"08:00": inf, "17:00": 0}, None, [10, 10, 10], "unlimited desks"),
        ({"07:00": 1, "08:00": inf, "17:00": 0}, None, [0, 10, 10], "1 to unlimited desks"),
    ],
    ids=repr,
)
def test_nobody_queues_at_unlimited_desks(desks, extra, expected, title):
    run = log_of(*["21 07:50"] * 3).replay(desks, extra=extra, pause=5)
    assert run.to_dict()["wait"] == expected
    assert f"({title}," in repr(run)
    assert repr(pickle.loads(pickle.dumps(run))) == repr(run)


def test_unlimited_desks_in_a_comparison():
    scenarios = {"two": {"desks": 2}, "all": {"desks": inf}}
    comparison = all_night().compare(scenarios, within=0)
    table = pickle.loads(pickle.dumps(comparison)).to_dict()
    assert (table["desk_hours"], table["within"][1]) == ([48, inf], 1)


def test_unlimited_desks_in_a_quote():
    quote = queue_of_three().estimate(3, all_night(), inf)
    assert (quote.median, quote.p90, quote.unserved) == (0, 0, 0)
    assert queue_of_three().estimate(3, all_night(), {"10:20": inf, "17:00": 0}).p90 == 20


def test_unlimited_desks_in_a_simulated_day():
    day = clinic_queue.simulate(MONDAY, ["01/01/1990"] * 3, [0] * 3, 10, desks=inf)
    day = pickle.loads(pickle.dumps(day))
    assert (day.wait.tolist(), day.stats().utilization) == ([0, 0, 0], 0)
    assert "3 served, unlimited desks," in repr(day)


@pytest.mark.parametrize("desks", [inf, {"00:00": 2, "08:00": inf}])
def test_unlimited_desks_explain_no_recorded_wait(desks):
    with pytest.raises(InputError, match="leave `desks` out"):
        recorded(2).calibrate(15, desks=desks)
