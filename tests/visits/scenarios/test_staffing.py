"""Every kind of plan meets its target, and has nothing to spare."""

import json
from itertools import product

import numpy as np
import pytest
from support import through_a_pickle

from suavez import InputError, Policy, Visits

RATES = {"06:30": 12, "07:00": 22, "10:00": 8, "13:00": 0}
TRIAGE = {1: 0.05, 2: 0.15, 3: 0.8}
WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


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
    open_times = [time for time, desks in plan.items() if desks > 0]
    assert open_times[0] == goal.get("opens", "06:00")
    hours = [int(time[:2]) for time in open_times]
    assert hours == list(range(hours[0], hours[-1] + 1))
    closed_times = [time for time in plan if time not in open_times]
    assert closed_times == [goal.get("closes", "13:00")]
    assert share(plan) >= goal["share"]
    for time, desks in plan.items():
        if desks > 1:
            assert share(plan | {time: desks - 1}) < goal["share"]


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
        (
            {"within": 5, "share": 0.5, "opens": "07:00", "each": "hour", "by": "weekday"},
            "calls 50.0% in time in the hour from 06:00 on Monday; the most is",
        ),
        ({"within": 5, "shift": 25}, "at most 24 hours"),
    ],
)
def test_a_target_out_of_reach_says_why(goal, words):
    with pytest.raises(InputError, match=words):
        Visits.generate(20, RATES, 10, policy=Policy.brazil(), seed=1).staffing(**goal)


def works_whole_shifts(counts, hours, *, is_a_cycle):
    """Follow each desk from the hour in which it opens. The one that opened first closes first."""
    opened_at = []
    for hour, count in enumerate(counts * 3 if is_a_cycle else counts):
        opened_at += [hour] * (count - len(opened_at))
        while len(opened_at) > count:
            opened = opened_at.pop(0)
            was_open_before_the_cycle = is_a_cycle and opened == 0
            if hour - opened < hours and not was_open_before_the_cycle:
                return False
    return True


def check_plan(log, goal, **options):
    """Check a plan against replays, and against those with any stint of one desk taken out."""
    desks = log.staffing(**goal, **options)
    by = [goal["by"]] if "by" in goal else []
    each = goal.get("each", [])
    parts = [by] + [[*by, name] for name in ([each] if isinstance(each, str) else each)]
    shift = goal.get("shift", 1)
    plans = desks if by else {"mon-sun": desks}
    hours = [(day, time) for day, plan in plans.items() for time, count in plan.items() if count]
    is_a_cycle = "closes" not in goal

    def is_acceptable(counts):
        roster = {day: dict(plan) for day, plan in plans.items()}
        for (day, time), count in zip(hours, counts, strict=True):
            roster[day][time] = count
        days = [counts] if is_a_cycle else np.reshape(counts, (len(plans), -1)).tolist()
        if not all(works_whole_shifts(day, shift, is_a_cycle=is_a_cycle) for day in days):
            return False
        run = log.replay(roster, **options)
        shares = (run.stats(part, goal.get("within")).to_dict()["within"] for part in parts)
        return all(min(share) >= goal["share"] for share in shares)

    counts = [plans[day][time] for day, time in hours]
    assert is_acceptable(counts)
    tried = 0
    for first, length in product(range(len(hours)), range(1, shift + 2)):
        stint = [(first + step) % len(hours) for step in range(length)]
        is_in_one_day = stint[-1] >= first and hours[first][0] == hours[stint[-1]][0]
        if (is_a_cycle or is_in_one_day) and all(counts[hour] > 1 for hour in stint):
            assert not is_acceptable([count - (hour in stint) for hour, count in enumerate(counts)])
            tried += 1
    assert tried > 0
    return desks


@pytest.mark.parametrize("by", [{}, {"by": "weekday"}], ids=repr)
@pytest.mark.parametrize(
    "kind",
    [
        {},
        {"each": "group"},
        {"each": "hour"},
        {"shift": 4},
        {"each": ["group", "hour"], "shift": 3},
    ],
    ids=repr,
)
def test_every_kind_of_plan_for_a_clinic_that_closes(by, kind):
    log = Visits.generate(9, RATES, 10, triage=TRIAGE, policy=Policy.manchester(), seed=4)
    goal = {"share": 0.8, "opens": "06:00", "closes": "13:30"} | by | kind
    desks = check_plan(log, goal, pause=2, patience=90)
    assert (list(desks) == WEEKDAYS) == bool(by)


@pytest.mark.parametrize(
    "kind",
    [{"shift": 6}, {"by": "weekday"}, {"by": "weekday", "each": "hour", "shift": 5}],
    ids=repr,
)
def test_queues_and_shifts_that_run_past_midnight(kind):
    log = Visits.generate(8, {"00:00": 1, "21:00": 9}, 25, seed=2)
    check_plan(log, {"within": 20, "share": 0.8} | kind)


def test_only_the_weekdays_that_have_visits_are_planned():
    log = Visits.generate(2, RATES, 10, start="06/01/2024")
    assert list(log.staffing(15, by="weekday")) == ["sat", "sun"]


@pytest.mark.parametrize(
    "arrived",
    [
        [
            "2024-10-07 09:00-03:00",
            "2024-10-07 13:00Z",
            "2024-10-07 11:00-03:00",
            "2024-10-08 01:00Z",
        ],
        [
            "2024-10-07 12:00Z",
            "2024-10-07 10:00-03:00",
            "2024-10-07 14:00Z",
            "2024-10-07 22:00-03:00",
        ],
    ],
)
def test_weekdays_that_several_zones_leave_in_doubt_are_refused(arrived):
    log = Visits.from_frame({"arrived": arrived, "service": [5] * 4})
    with pytest.raises(InputError, match="several time zones"):
        log.staffing(10, by="weekday")


def test_a_plan_tells_of_a_neglected_group_and_is_a_dict_all_the_same():
    log = Visits.generate(20, RATES, 10, triage=TRIAGE, policy=Policy.manchester())
    plan = log.staffing(share=0.9)
    assert "% of the group 'red' in time; pass each=" in repr(plan)
    assert eval(repr(plan)) == json.loads(json.dumps(plan)) == plan
    assert type(through_a_pickle(plan)) is dict
    assert "#" not in repr(log.staffing(share=0.9, each="group"))


@pytest.mark.parametrize("kind", [{}, {"by": "weekday", "each": "hour", "shift": 2}], ids=repr)
def test_a_plan_allows_for_delays_and_for_more_people(kind):
    log = Visits.generate(9, RATES, 10, seed=4)
    goal = {"within": 20, "share": 0.7, "opens": "06:00", "closes": "14:00"} | kind
    check_plan(log, goal, delay=3, pause=1, mean_patience=90, demand=1.3)
    with pytest.raises(InputError, match="are delayed too long by something that no desk shortens"):
        log.staffing(5, delay=10)


def test_a_plan_is_for_the_hours_in_which_people_come():
    nights = Visits.generate(20, {"00:00": 9, "04:00": 0, "21:00": 9}, 10)
    plan = nights.staffing(15)
    assert list(plan) == ["00:00", "01:00", "02:00", "03:00", "04:00", "21:00", "22:00", "23:00"]
    assert [time for time, desks in plan.items() if desks == 0] == ["04:00"]
    assert nights.replay(plan).stats(within=15).to_dict()["within"][0] >= 0.9
    assert min(list(nights.staffing(15, opens="00:00", closes="24:00").values())[:-1]) == 1


@pytest.mark.parametrize("by", [None, "weekday"])
def test_a_plan_staffs_no_recurring_closure(by):
    lunch = {"08:00": 4, "11:40": 0, "12:20": 4}
    arrivals = Visits.generate(28, {"08:00": 17, "16:00": 0}, 10, seed=5)
    log = Visits.from_frame(arrivals.replay(lunch, pause=1).to_pandas())
    for hours in {}, {"opens": "08:00", "closes": "17:00"}:
        desks = log.staffing(20, 0.8, by=by, **hours)
        plan = desks["tue"] if by else desks
        assert (plan["11:40"], plan["12:20"] > 0, "12:00" in plan) == (0, True, False)
        assert log.replay(desks).stats(within=20).to_dict()["within"][0] >= 0.8
    with pytest.raises(InputError, match="while it is closed, from 11:40 to 12:20") as caught:
        log.staffing(20, 0.99, by=by)
    assert "`opens` and `closes`" in caught.value.__notes__[0]
    through_lunch = log.staffing(20, 0.99, by=by, opens="08:00", closes="17:00")
    assert "It is open when the clinic is not" in repr(through_lunch)


def test_rare_overtime_is_no_part_of_a_plan():
    run = Visits.generate(30, {"08:00": 22, "17:00": 0}, 10, seed=3).replay({"08:00": 4})
    table = run.to_pandas()
    assert table["called"].dt.hour.max() >= 18
    assert list(Visits.from_frame(table).staffing(15))[-2:] == ["17:00", "18:00"]


def test_a_calibrated_log_is_planned_for_its_own_hours():
    table = Visits.generate(14, RATES, 10, seed=1).replay({"07:00": 6}, pause=2).to_pandas()
    is_saturday_noon = (table["arrived"].dt.day_of_week == 5) & (table["arrived"].dt.hour > 8)
    fitted = Visits.from_frame(table[~is_saturday_noon]).calibrate(15)
    week = fitted.staffing(30, by="weekday")
    assert {min(plan) for plan in week.values()} == {"07:00"}
    assert max(week["sat"]) <= "10:00" < "13:00" <= max(week["mon"])
    earlier = fitted.staffing(each="hour")
    assert min(earlier) == "06:00"
    assert "come too long before opening" in repr(earlier)
    assert len(fitted.staffing(opens="00:00", closes="24:00")) == 25


@pytest.mark.parametrize(
    ("change", "error"),
    [({"by": "hour"}, ValueError), ({"each": "day"}, ValueError), ({"shift": "4"}, TypeError)],
)
def test_a_bad_kind_of_plan(change, error):
    with pytest.raises(error, match=next(iter(change))):
        Visits.generate(1, RATES, 10).staffing(15, **change)


def call_centre():
    """It serves from 07:00 until midnight. Some call at night and hang up, and one was served."""
    people = Visits.generate(14, {"00:00": 1, "07:00": 30}, 4, seed=2)
    table = people.replay({"00:00": 0, "07:00": 3}, patience=10).to_pandas()
    table = table[["arrived", "called", "ended"]]
    stray = table.index[table["arrived"].dt.hour == 3][0]
    table.loc[stray, ["called", "ended"]] = table.loc[stray, "arrived"]
    return Visits.from_frame(table, errors="keep")


@pytest.mark.parametrize("by", [None, "weekday"])
def test_a_stray_call_does_not_open_the_night_and_replay_takes_the_plan(by):
    log = call_centre()
    plan = log.staffing(5, share=0.8, by=by, pause=0, patience=10, shift=4)
    for day in plan.values() if by else [plan]:
        assert min(time for time, desks in day.items() if desks > 0) == "07:00"
    assert log.replay(plan, pause=0, patience=10).stats(within=5).to_dict()["within"][0] >= 0.8


@pytest.mark.parametrize("seed", range(6))
def test_one_busy_desk_on_a_quiet_night_is_no_closure(seed):
    people = Visits.generate(28, {"00:00": 6, "07:00": 18, "22:00": 6}, [7, 9, 11, 14], seed=seed)
    log = Visits.from_frame(people.replay({"00:00": 1, "07:00": 4, "22:00": 1}).to_pandas())
    for day in log.staffing(15, by="weekday", pause=0).values():
        assert 0 not in day.values()
