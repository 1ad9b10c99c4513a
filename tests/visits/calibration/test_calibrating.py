"""`calibrate`, on logs whose truth is known: replays, and clinics that SimPy plays."""

import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import cache

import numpy as np
import pandas as pd
import pytest
from simpy_clinic import Clinic
from support import through_a_pickle

from suavez import InputError, Policy, Visits, clinic_queue

PLAN = {"07:00": 4, "11:00": 2, "16:00": 0}
USUAL = Clinic(days=25)
SLOW = replace(
    USUAL, service=45, per_hour=4.5, pause=4, break_length=30, visits_between_breaks=5, patience=300
)
"""Its waits are many times as long."""


@cache
def table_of(clinic):
    return clinic.table()


def log_of(clinic, **options):
    policy = Policy.brazil() if clinic.elders_first else Policy.fifo()
    return Visits.from_frame(table_of(clinic), **{"policy": policy} | options)


@cache
def fitted():
    return log_of(USUAL).calibrate(15)


def share(log, within):
    return log.stats(within=within).to_dict()["within"][0]


def visits(*rows, **columns):
    """Each row is a day of January, and the times of the arrival, the call and the end."""
    days, arrived, called, ended = zip(*rows, strict=True)
    table = {"arrived": arrived, "called": called, "ended": ended, **columns}
    return Visits.from_frame(table | {"day": [date(2024, 1, day) for day in days]}, date="day")


@pytest.mark.parametrize("pause", [0, 1.5, 4])
def test_the_pause_and_the_patience_of_a_replay_are_found(pause):
    arrivals = Visits.generate(60, {"07:00": 20, "11:00": 9, "14:00": 0}, 10, seed=1)
    patience = np.random.default_rng(1).exponential(50, len(arrivals))
    table = arrivals.replay(PLAN, pause=pause, patience=patience).to_pandas()
    # The table does not say when anyone left.
    found = Visits.from_frame(table).calibrate(10, desks=PLAN)
    assert found.desks == PLAN
    assert found.pause == pytest.approx(pause, abs=0.3)
    assert found.mean_patience == pytest.approx(50, rel=0.1)


def test_the_pause_is_found_where_everyone_is_in_time():
    run = Visits.generate(30, {"07:00": 14, "11:00": 0}, 10, seed=1).replay(PLAN, pause=3)
    assert share(run, 600) == 1
    assert run.calibrate(600, desks=PLAN).pause == pytest.approx(3, abs=0.1)


def test_patience_counts_the_time_of_those_who_were_served():
    served = (1, "08:00", "08:30", "08:40")
    assert visits(served, (1, "08:01", None, "08:11")).calibrate().mean_patience == 40
    assert visits(served).calibrate().mean_patience is None


def test_half_of_the_days_may_have_nobody_who_was_served():
    unanswered = [(1, f"08:{minute:02}", None, None) for minute in range(12)]
    served = [(2, f"08:{minute:02}", f"08:{minute + 5:02}", "08:30") for minute in range(12)]
    assert "at least 3 days" in visits(*unanswered, *served).calibrate().fit.verdict


def test_the_roster_that_a_log_shows():
    rows = [
        (1, "08:00", "08:00", "08:05"),
        (1, "08:00", "08:10", "08:18"),  # ends before the middle of its last quarter of an hour
        (1, "10:00", "10:10", "10:55"),  # waits for the doors to open
        (2, "23:00", "23:00", "23:20"),
        (2, "23:40", "07:00", "07:05"),  # waits through the night
        (4, "09:00", None, None),
    ]
    rest = {
        date(2024, 1, 2): {"23:00": 1, "23:15": 0, "23:45": 1},
        date(2024, 1, 3): {"07:00": 1, "07:15": 0},
        date(2024, 1, 4): {"00:00": 0},
    }
    for desks, at_eight in (["A", "B", "A", "C", "A", None], 2), (["A", " A", "", "-", "A", ""], 1):
        first_day = {"08:00": at_eight, "08:15": 0, "10:10": 1, "11:00": 0}
        assert visits(*rows, desk=desks).calibrate().desks == {date(2024, 1, 1): first_day} | rest


@pytest.mark.parametrize(
    "desks",
    [{"07:10": 4}, {"07:00": 4, "09:00": 0, "09:30": 4}, {"07:00": 4, "09:20": 0, "10:20": 4}],
    ids=repr,
)
def test_opening_and_lunch_are_not_taken_for_a_pause(desks):
    arrivals = Visits.generate(30, {"06:45": 15, "12:00": 0}, [6, 8, 10, 16], seed=3)
    found = arrivals.replay(desks, pause=1.5).calibrate(15)
    true_gain = share(arrivals.replay(desks, pause=1.5, extra=1), 15) - share(found, 15)
    assert found.pause == pytest.approx(1.5, abs=0.4)
    assert share(found.replay(extra=1), 15) - share(found.replay(), 15) == pytest.approx(
        true_gain, abs=0.02
    )

    queue = clinic_queue("01/01/2025", policy=Policy.fifo())
    reopens = datetime.strptime(max(desks), "%H:%M")
    at = (reopens - timedelta(minutes=12)).time()
    assert queue.estimate(queue.join("01/01/1990"), found, at=at).median >= 11


def test_blank_ends_add_no_desk_and_no_pause():
    table = Clinic(desks=2, per_hour=8, pause=0, break_length=0, slowest=1, patience=None).table()
    table["ended"][::4] = np.datetime64("NaT", "us")
    found = Visits.from_frame(table).calibrate()
    assert max(desks for plan in found.desks.values() for desks in plan.values()) == 2
    assert found.pause < 0.3


def test_times_rounded_to_the_minute_add_no_desk_and_refuse_no_row():
    table = Clinic(service=3, per_hour=60, pause=0, break_length=0, days=10).table()
    table["ended"][7] = table["called"][7]
    table |= {name: table[name].astype("M8[m]") for name in ("arrived", "called", "ended")}
    found = Visits.from_frame(table).calibrate()
    assert max(desks for plan in found.desks.values() for desks in plan.values()) == 4
    assert found.pause < 0.2

    calls = [f"08:{minute:02}" for minute in range(0, 40, 2)] + ["09:00", "09:00", "10:00"]
    ends = [*calls[1:20], "08:40", "09:50", "09:00", "10:02"]
    assert len(visits(*zip([1] * 23, calls, calls, ends, strict=True), desk=["A"] * 23)) == 23


def test_a_desk_that_is_idle_or_on_a_break_is_still_in_the_roster():
    found = log_of(
        replace(USUAL, per_hour=9, break_length=45, visits_between_breaks=10)
    ).calibrate()
    at_noon = [
        [desks for at, desks in plan.items() if at <= "12:00"][-1] for plan in found.desks.values()
    ]
    assert np.mean(at_noon) > 3.8


def test_a_calibrated_log_has_the_same_rows_and_its_fit_as_defaults():
    log = log_of(USUAL)
    before = log.desks, log.pause, log.delay, log.mean_patience, log.fit
    assert before == (None, 0, 0, None, None)
    found = through_a_pickle(fitted())
    assert found.to_dict() == log.to_dict()
    assert found.stats() == log.stats()
    own = {"pause": found.pause, "delay": found.delay, "mean_patience": found.mean_patience}
    assert found.replay(found.desks, **own).to_dict() == fitted().replay().to_dict()
    ideal = found.replay(4, pause=0, delay=0, patience=float("inf"))
    assert ideal.to_dict() == log.replay(4, pause=0).to_dict()
    assert found.replay().stats() == found.replay().stats() != found.replay(seed=1).stats()
    found.desks.clear()
    assert len(found.desks) == USUAL.days


def test_given_desks_are_kept_in_plain_values():
    desks = {"mon-sun": {time(8): np.int64(4)}, np.datetime64("2024-04-02"): 4}
    found = through_a_pickle(log_of(USUAL).calibrate(15, desks=desks))
    assert found.desks == {"mon-sun": {"08:00:00": 4}, "2024-04-02": 4}


def test_scenarios_are_changes_to_the_fitted_replay():
    scenarios = {"today": {}, "same": {"extra": 0}, "more": {"extra": {"08:00": 1, "11:00": 0}}}
    table = fitted().compare(scenarios, within=15).to_dict()
    assert table["within"][0] == share(fitted().replay(), 15)
    assert table["gain"][0] == table["gain"][1] == 0 < table["gain_low"][2]
    assert table["desk_hours"][2] - table["desk_hours"][0] == pytest.approx(3, abs=0.1)
    # The simulator's own error is then on one side of the gain, and so in its interval.
    table = fitted().compare({"seen": None, "today": {}}).to_dict()
    assert table["gain_low"][1] < -0.03 < 0.03 < table["gain_high"][1]


def test_the_fit_is_a_table_with_a_verdict():
    fit = fitted().fit
    table = fit.to_dict()
    recorded = log_of(USUAL).stats(within=15).to_dict()
    assert table.pop("scenario") == ["recorded", "replayed"]
    assert {name: column[:1] for name, column in table.items()} == recorded
    assert table["within"][1] == pytest.approx(table["within"][0], abs=0.03)
    assert "Trust the what-ifs to about" in fit.verdict
    assert fit.verdict in " ".join(repr(fit).split())
    assert fit.verdict in fit._repr_html_()


def test_each_half_of_the_days_is_replayed_with_the_fit_of_the_other():
    def days(count, per_hour, pause, start):
        arrivals = Visits.generate(count, {"07:00": per_hour, "11:00": 0}, 10, start=start)
        return arrivals.replay(4, pause=pause).to_pandas()

    busy = days(6, 23, 0, "15/01/2024")
    found = Visits.from_frame(pd.concat([days(12, 12, 7, "01/01/2024"), busy])).calibrate(
        15, desks=4
    )
    as_if_slow = Visits.from_frame(busy).replay(4, pause=7).stats("day", 15).to_dict()["within"]
    assert share(Visits.from_frame(busy), 15) > np.mean(as_if_slow) + 0.3
    assert np.mean(found.fit._by_day["replayed"][12:]) == pytest.approx(
        np.mean(as_if_slow), abs=0.15
    )
    assert "Do not trust" in found.fit.verdict


@pytest.mark.parametrize(("clinic", "within"), [(USUAL, 15), (SLOW, 60)], ids=["usual", "slow"])
@pytest.mark.parametrize("desk", ["desk", None])
def test_predicted_gains_are_within_five_points_of_the_truth(clinic, within, desk):
    def shares_by_group(changed):
        log = log_of(changed, policy=Policy.brazil())
        return np.array(log.stats("group", within).to_dict()["within"])

    found = log_of(clinic, desk=desk, keep="work").calibrate(within)
    scenarios = {"today": {}, "more": {"extra": 1}}
    gain = found.compare(scenarios, within=within).to_dict()["gain"][1]
    true_gain = share(log_of(replace(clinic, desks=5)), within) - share(log_of(clinic), within)
    assert true_gain > 0.1
    assert gain == pytest.approx(true_gain, abs=0.05)

    law = replace(clinic, elders_first=True)
    scenarios = {"today": {}, "arrival order": {"policy": Policy.fifo()}}
    found = log_of(law, desk=desk).calibrate(within)
    gains = found.compare(scenarios, by="group", within=within).to_dict()["gain"][2:]
    true_gains = shares_by_group(clinic) - shares_by_group(law)
    assert true_gains[0] < -0.1
    assert gains == pytest.approx(true_gains, abs=0.05)


def test_the_shape_of_patience_is_learnt_where_a_third_leave():
    overloaded = replace(USUAL, per_hour=30, slowest=1, days=15, seed=904)
    found = log_of(overloaded).calibrate(15)
    gain = share(found.replay(extra=1), 15) - share(found.replay(), 15)
    true_gain = share(log_of(replace(overloaded, desks=5)), 15) - share(found, 15)
    assert gain == pytest.approx(true_gain, abs=0.05)
    assert "another `mean_patience`" in found.fit.verdict
    assert "another `mean_patience`" not in fitted().fit.verdict

    table = dict(table_of(overloaded))
    table["ended"] = np.where(np.isnat(table["called"]), table["called"], table["ended"])
    untimed = Visits.from_frame(table).calibrate(15)
    assert promised(untimed) >= 100 * np.isnat(table["called"]).mean() / 3 > promised(found)


def promised(log):
    return int(re.search(r"to about (\d+) points", log.fit.verdict)[1])


def two_kinds_of_day():
    quick = table_of(replace(USUAL, days=8, pause=0, break_length=0))
    slow = table_of(replace(USUAL, days=8, pause=8))
    table = {name: np.where(quick["day"] % 2, quick[name], slow[name]) for name in quick}
    return Visits.from_frame(table)


WEEK = replace(USUAL, days=7)


PURE_DELAY = replace(USUAL, desks=40, share_delayed=1, delay=15)


@pytest.mark.parametrize(
    ("log", "options", "words"),
    [
        (lambda: log_of(WEEK), {"desks": 8}, "up to 8 open, but the log never shows more than 4"),
        (lambda: log_of(WEEK), {"desks": 2}, "points off. Check `desks`"),
        (
            lambda: log_of(replace(WEEK, newest_first=True, per_hour=28, patience=None)),
            {},
            "no queue|Check the policy",
        ),
        (lambda: log_of(PURE_DELAY), {}, "shows no queue"),
        (lambda: log_of(PURE_DELAY, desk=None), {}, "shows no queue"),
        (lambda: log_of(replace(PURE_DELAY, per_hour=0.4, days=300)), {}, "shows no queue"),
        (
            lambda: log_of(replace(PURE_DELAY, share_delayed=0, registration=9)),
            {},
            "shows no queue",
        ),
        (
            lambda: log_of(replace(WEEK, per_hour=23), policy=Policy.brazil()),
            {},
            "of the group 'priority' .* really follows",
        ),
        (two_kinds_of_day, {}, "apart|kind of day by itself"),
        (lambda: log_of(replace(USUAL, days=1)), {}, "at least 3 days"),
        (lambda: log_of(replace(WEEK, per_hour=3)), {}, "had to wait"),
    ],
)
def test_a_fit_that_cannot_be_trusted_answers_nothing(log, options, words):
    found = through_a_pickle(log().calibrate(15, **options))
    assert re.search(f"Do not trust the what-ifs: .*({words})", found.fit.verdict)
    assert "not to be trusted" in repr(found)
    queue = clinic_queue("01/01/2025", policy=Policy.fifo())
    ticket = queue.join("01/01/1990", at="10:00")
    for ask in (
        found.replay,
        lambda: found.replay(4, pause=0),
        lambda: found.compare({"today": {}}),
        found.staffing,
        lambda: queue.estimate(ticket, found, 4),
        lambda: log_of(WEEK).replay(like=found),
    ):
        with pytest.raises(InputError, match=words):
            ask()


def test_days_that_are_far_off_are_not_averaged_away():
    clinic = replace(USUAL, break_length=0, per_hour=16)
    usual, stalled = table_of(clinic), table_of(replace(clinic, pause=20))
    is_stalled = np.isin(usual["day"], [3, 11])
    table = {name: np.where(is_stalled, stalled[name], usual[name]) for name in usual}
    found = Visits.from_frame(table).calibrate(15, desks={"08:00": 4})
    assert re.search(r"far off on .*04/04/2024 \(\d+% for \d+%\)", found.fit.verdict)
    assert "12/04/2024" in found.fit.verdict
    assert promised(found) >= 15 > promised(log_of(clinic).calibrate(15))


def test_the_verdict_notes_what_limits_some_questions():
    log = log_of(replace(USUAL, elders_first=True), desk=None, policy=Policy.fifo())
    verdict = log.calibrate(15).fit.verdict
    assert "may go unseen" in verdict
    assert "comparing policies" in verdict
    assert fitted().fit.verdict.endswith("those in the log.")


@pytest.mark.parametrize(
    ("log", "options", "words"),
    [
        (Visits.generate(0, 5, 10), {}, "no visits"),
        (Visits.generate(1, 5, 10), {}, "nobody in this log was called"),
        (visits((1, "08:00", "08:10", None)), {}, "no service times"),
        (visits((1, "08:00", "08:10", "08:20")), {"desks": {"tue": 1}}, "no entry for Monday"),
    ],
)
def test_a_log_that_cannot_be_calibrated_says_why(log, options, words):
    with pytest.raises(InputError, match=words):
        log.calibrate(**{"within": 15} | options)


def test_quotes_hold_nine_times_in_ten_on_other_days():
    clinic = replace(USUAL, pause=3, per_hour=15, break_length=20, visits_between_breaks=10)
    history = log_of(clinic).calibrate(15)
    table = table_of(replace(clinic, seed=1))
    waits = (table["called"] - table["arrived"]) / np.timedelta64(1, "m")
    wait_ends = np.where(np.isnan(waits), table["ended"], table["called"])
    holds = []
    for row in np.flatnonzero(waits > 0)[::8]:
        now = table["arrived"][row]
        queue = clinic_queue(now, policy=Policy.fifo())
        queue.join_many(["01/01/1990"] * (1 + np.count_nonzero(wait_ends[:row] > now)))
        holds.append(waits[row] <= queue.estimate(len(queue), history, 4, at=now).p90)
    assert len(holds) > 150
    assert 0.85 <= np.mean(holds) <= 0.95


def test_a_quote_takes_the_fitted_desks_and_does_not_stretch_the_time_until_opening():
    def quote(day, at, desks=None, number=6):
        queue = clinic_queue(day, policy=Policy.fifo())
        queue.join_many(["01/01/1990"] * 6)
        return queue.estimate(number, fitted(), desks, at=at)

    in_the_log = date(2024, 4, 2)
    assert quote(in_the_log, "10:00") == quote(in_the_log, "10:00", fitted().desks[in_the_log])
    later = in_the_log + timedelta(weeks=50)
    assert quote(later, "10:00") == quote(later, "10:00", 4)
    # On some days the desks had gone by then, but only because nobody waited.
    assert quote(later, "15:01", number=1).median < 10
    assert quote(later, "18:00", number=1).unserved == 1
    assert quote(later, "05:50", {"08:00": 6}).p90 == 130
    with pytest.raises(InputError, match="no entry for Tuesday"):
        quote(datetime(2024, 4, 2), "10:00", {"mon": 1})
