"""What-ifs on recorded logs: what they assume, and how they hold under another load."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from simpy_clinic import Clinic
from support import through_a_pickle

from suavez import InputError, Policy, Visits, clinic_queue

PLAIN = Clinic(pause=0, break_length=0, slowest=1, patience=None)
DELAYED = replace(PLAIN, desks=3, per_hour=11, share_delayed=1 / 3)
EVERYTHING = Clinic(per_hour=16, share_delayed=1 / 3)
CHANGES = {"today": {}, "more": {"extra": 1}, "fewer": {"extra": -1}, "busier": {"demand": 1.2}}


@cache
def table_of(clinic):
    return clinic.table()


def log_of(clinic):
    return Visits.from_frame(table_of(clinic))


@cache
def fitted(clinic=EVERYTHING):
    return log_of(clinic).calibrate()


def share(log, within=15):
    return log.stats(within=within).to_dict()["within"][0]


def quote(history, desks=None, at="10:00"):
    queue = clinic_queue("06/05/2024", policy=Policy.fifo())
    return queue.estimate(queue.join("01/01/1990", at="10:00"), history, desks, at=at)


def test_a_delay_is_not_taken_for_a_pause():
    assert fitted(DELAYED).delay == pytest.approx(10 / 3, abs=0.7)
    assert fitted(DELAYED).pause < 0.4
    paused = fitted(replace(DELAYED, share_delayed=0, pause=2))
    assert paused.delay < 0.3
    assert paused.pause == pytest.approx(2, abs=0.4)


def test_a_step_that_takes_everyone_as_long_is_a_delay():
    found = fitted(replace(PLAIN, per_hour=16, registration=8))
    assert found.delay == pytest.approx(8, abs=2)
    assert found.pause < 0.6


@pytest.mark.parametrize("clinic", [DELAYED, EVERYTHING], ids=["delayed", "everything"])
def test_quiet_days_predict_busy_ones_and_the_reverse(clinic):
    quiet = replace(clinic, per_hour=0.75 * clinic.per_hour, seed=1)
    busy = replace(clinic, per_hour=1.25 * clinic.per_hour, seed=2)
    assert share(log_of(quiet)) > share(log_of(busy)) + 0.15
    for source, other in (quiet, busy), (busy, quiet):
        predicted = share(log_of(other).replay(like=fitted(source)))
        assert predicted == pytest.approx(share(log_of(other)), abs=0.08)


@pytest.mark.slow
@pytest.mark.parametrize("clinic", [DELAYED, EVERYTHING], ids=["delayed", "everything"])
def test_gains_are_near_the_truth_and_their_intervals_hold_it(clinic):
    long_run = replace(clinic, days=250, seed=99)
    changes = [{}, {"desks": clinic.desks + 1}, {"desks": clinic.desks - 1}]
    changes.append({"per_hour": 1.2 * clinic.per_hour})
    today, *changed = [share(replace(long_run, **change).log()) for change in changes]
    truth = np.subtract(changed, today)
    months = [replace(clinic, seed=seed).log() for seed in range(10, 17)]
    tables = [month.compare(CHANGES, within=15).to_pandas()[1:] for month in months]
    gains, lows, highs = (
        np.array([table[name] for table in tables]) for name in ("gain", "gain_low", "gain_high")
    )
    assert np.abs(gains - truth).mean(axis=0).max() < 0.05
    assert ((lows <= truth) & (truth <= highs)).mean() >= 0.9
    assert (highs - lows).mean() < 0.18


def test_the_fit_does_not_depend_on_the_unit_of_time_or_the_target():
    run = Visits.generate(20, {"08:00": 150, "08:40": 0}, 1).replay(4, pause=0.2, delay=0.3)
    table = run.to_pandas()[["arrived", "called", "ended"]]
    opening = table["arrived"].dt.normalize() + pd.Timedelta(hours=8)
    slower = table.apply(lambda times: opening + 10 * (times - opening))
    quick, slow = (Visits.from_frame(each).calibrate(desks=4) for each in (table, slower))
    assert (slow.pause, slow.delay) == pytest.approx((10 * quick.pause, 10 * quick.delay), rel=0.01)
    assert (slow.pause, slow.delay) == pytest.approx((2, 3), rel=0.3)
    assert log_of(EVERYTHING).calibrate(2).replay().to_dict() == fitted().replay().to_dict()


def test_a_recorded_log_is_calibrated_on_first_need():
    log = log_of(EVERYTHING)
    stored = pickle.dumps(log)
    assert log.replay(5).to_dict() == fitted().replay(5).to_dict()
    assert log.compare(CHANGES, within=15) == fitted().compare(CHANGES, within=15)
    assert log.staffing(30) == fitted().staffing(30)
    assert quote(log) == quote(fitted())
    assert share(log.replay()) == pytest.approx(share(log), abs=0.04)
    # Asking changes nothing in the log.
    assert (log.fit, pickle.dumps(log)) == (None, stored)
    assert share(log.replay(pause=0)) > share(log) + 0.15


def test_a_log_with_no_queue_is_refused_on_first_need_too():
    log = log_of(replace(DELAYED, desks=40))
    with pytest.raises(InputError, match=r"shows no queue.*pause=0"):
        log.replay(1)
    assert share(log.replay(40, pause=0)) == 1


def test_a_delay_that_grows_through_the_day_is_no_queue():
    table = Visits.generate(30, {"08:00": 40, "16:00": 0}, 10).to_pandas()[["arrived", "service"]]
    since_opening = table["arrived"] - table["arrived"].dt.normalize() - pd.Timedelta(hours=8)
    by_chance = np.random.default_rng(0).uniform(0.05, 0.15, len(table))
    log = Visits.from_frame(table.assign(called=table["arrived"] + since_opening * by_chance))
    assert "shows no queue" in log.calibrate().fit.verdict


@pytest.mark.parametrize("clerks", [1, 3])
def test_a_queue_for_registration_is_not_one_for_the_desks(clerks):
    arrivals = Visits.generate(30, {"08:00": 17, "16:00": 0}, 3 * clerks)
    registered = arrivals.replay(clerks).to_pandas()
    minutes = np.random.default_rng(0).gamma(3, 3, len(registered))
    table = {"arrived": registered["arrived"], "called": registered["ended"], "service": minutes}
    with pytest.raises(InputError, match="wait for a desk to come free"):
        Visits.from_frame(table).compare(CHANGES, within=15)


@pytest.mark.parametrize("has_a_call", [True, False])
def test_those_who_leave_whatever_the_wait_still_do_with_more_desks(has_a_call):
    table = pd.DataFrame(table_of(PLAIN)).assign(status="OK")
    others = pd.DataFrame(table_of(replace(PLAIN, seed=1))).sample(len(table) // 4, random_state=0)
    absent = others.assign(status="gone", ended=pd.NaT)
    if not has_a_call:
        absent["called"] = pd.NaT
    log = through_a_pickle(
        Visits.from_frame(pd.concat([table, absent]), left={"status": ["gone"]}).calibrate(15)
    )
    assert share(log.replay()) == pytest.approx(share(log), abs=0.03)
    assert share(log.replay(30)) == pytest.approx(0.8, abs=0.03)
    assert share(log.replay(30, patience=float("inf"))) == 1
    with pytest.raises(InputError, match="leave however soon they are called"):
        log.staffing(share=0.9)


def test_the_impatient_are_not_taken_for_absent():
    table = dict(table_of(replace(PLAIN, per_hour=22, patience=20)))
    table["ended"] = np.where(np.isnat(table["called"]), table["called"], table["ended"])
    assert share(Visits.from_frame(table).replay(30)) > 0.99


def test_a_mean_far_above_the_fitted_one_does_not_take_its_shape():
    found = fitted(PLAIN)
    for change in {"delay": 10}, {"pause": 2}:
        by_hand = log_of(PLAIN).replay(found.desks, **{"pause": found.pause} | change)
        assert share(found.replay(**change)) == pytest.approx(share(by_hand), abs=0.01)
        assert share(by_hand) < share(found) - 0.1


def test_a_pause_that_fits_nothing_is_not_compared_with_a_fit():
    log = log_of(EVERYTHING)
    with pytest.raises(InputError, match=r"'half' gives `pause`.* calibrate\(\)"):
        log.compare({"today": {}, "half": {"pause": 1}})
    assert log.compare({"today": {}, "ideal": {"pause": 0}}, within=15).to_dict()["gain"][1] > 0.1


def test_a_priority_that_the_policy_lacks_widens_the_intervals():
    table = table_of(replace(PLAIN, per_hour=20, elders_first=True))
    widths = []
    for policy in Policy.brazil(), Policy.fifo():
        gains = Visits.from_frame(table, policy=policy).compare(CHANGES, within=15).to_dict()
        widths.append(gains["gain_high"][2] - gains["gain_low"][2])
        assert gains["gain_high"][2] < 0 < gains["gain_low"][1]
    assert widths[1] > widths[0] + 0.06


def test_some_of_the_people_of_one_queue_are_no_clinic_of_their_own():
    table = pd.DataFrame(table_of(EVERYTHING))
    with pytest.raises(InputError, match="only some of the people"):
        through_a_pickle(fitted()[table["age"] > 60]).replay()
    assert "good to" in repr(fitted()[table.index % 50 > 0].replay())
    # Two units may both have a desk 1.
    both = pd.concat([table, pd.DataFrame(table_of(replace(EVERYTHING, seed=1)))])
    first = Visits.from_frame(both)[np.arange(len(both)) < len(table)]
    assert first.replay().stats() == fitted().replay().stats()


def test_a_queue_is_seen_where_busy_days_have_more_desks():
    small, large = (
        replace(PLAIN, desks=desks, per_hour=rate, days=12) for desks, rate in [(2, 9), (12, 50)]
    )
    small_days, large_days = pd.DataFrame(table_of(small)), pd.DataFrame(table_of(large))
    table = pd.concat([small_days.query("day % 2 == 0"), large_days.query("day % 2 == 1")])
    assert "Trust the what-ifs" in Visits.from_frame(table).calibrate().fit.verdict


def test_every_result_says_what_it_rests_on():
    points = fitted().fit.verdict.split("Trust the what-ifs to ")[1].split(",")[0]
    run = through_a_pickle(fitted().replay())
    comparison = through_a_pickle(fitted().compare({"today": {}}, within=15))
    for result in run, run.stats(), comparison, quote(fitted()):
        assert f"good to {points}" in repr(result)
        assert f"good to {points}" in result._repr_html_()
    assert f"good to {points}" in repr(fitted().staffing(30))
    assert f"good to {points}" in run.plot(ax=Figure().subplots()).get_title()
    assert "calibrado, com erro" in comparison.plot(Figure().subplots(), lang="pt").get_title()

    small = log_of(replace(EVERYTHING, days=2))
    generated = Visits.generate(9, 10, 10)
    for result, words in [
        (small.replay(), "ideal, as the log has too few days or waits to fit"),
        (
            small.compare({"four": {"desks": 4}}),
            "ideal, as the log has too few days or waits to fit",
        ),
        (small.staffing(30), "ideal, as the log has too few days or waits to fit"),
        (quote(small, 4), "ideal, as the log has too few days or waits to fit"),
        (generated.replay(3), "; ideal)"),
        (generated.replay(3, demand=1.2), "; +20% people; ideal)"),
        (run.replay(4).stats(), "; ideal\n"),
        (log_of(EVERYTHING).replay(pause=0), "; ideal)"),
        (log_of(EVERYTHING).replay(pause=1), "; not fitted)"),
    ]:
        assert words in repr(result)
    assert small.replay(4).to_dict() == small.replay(4, pause=0).to_dict()


def test_a_load_that_the_log_has_not_seen_is_told():
    scenarios = {
        "today": {},
        "all day": {"desks": 4},
        "double": {"demand": 2},
        "idle": {"extra": 9},
    }
    *_, seen, unseen = repr(fitted().compare(scenarios, within=15)).splitlines()
    assert seen.startswith("today, all day: fitted")
    assert unseen.startswith("double, idle: ")
    assert unseen.endswith("the log has not seen this load.")


def test_no_interval_on_a_recorded_log_is_a_point():
    scenarios = {
        "seen": None,
        "today": {},
        "many": {"desks": 30},
        "ideal": {"desks": 30, "pause": 0},
    }
    table = log_of(replace(PLAIN, days=10)).compare(scenarios, within=600).to_dict()
    assert table["within"][0] == table["within"][2] == table["within"][3] == 1
    assert max(table["within_low"]) < 0.999
    assert table["within_low"][2] < 0.98


def test_intervals_span_the_rival_fits():
    def width(log):
        table = log.compare({"today": {}, "fewer": {"extra": -1}}, within=15).to_dict()
        return table["within_high"][1] - table["within_low"][1]

    doubtful = through_a_pickle(fitted())
    model = doubtful._record.model
    assert len(set(model.rivals)) > 5
    doubtful._record.model = model._replace(rivals=(model.behaviour._replace(pause=0),))
    assert width(doubtful) > width(fitted()) + 0.1


def test_the_desk_that_goes_may_be_a_quick_one():
    def widths(slowest):
        log = log_of(replace(PLAIN, per_hour=15, slowest=slowest))
        table = log.compare(CHANGES, within=10).to_pandas()
        return (table["gain_high"] - table["gain_low"]).tolist()

    *_, fewer, busier = np.subtract(widths(3), widths(1))
    assert fewer > 0.08 > 0.04 > abs(busier)


def test_last_months_behaviour_on_next_months_arrivals():
    arrivals = Visits.generate(30, {"08:00": 16, "15:00": 0}, 10)
    run = arrivals.replay({"08:00": 4}, like=log_of(EVERYTHING))
    assert "good to about" in repr(run)
    assert share(run) < share(arrivals.replay({"08:00": 4})) - 0.1
    scenario = {"desks": {"08:00": 4}, "like": fitted()}
    table = arrivals.compare({"next": scenario}, within=15).to_dict()
    assert table["within"] == [share(run)]
    assert sum(arrivals.staffing(30, like=fitted()).values()) > sum(arrivals.staffing(30).values())
    for like, words in (arrivals, "not a recorded log"), (log_of(replace(PLAIN, days=2)), "3 days"):
        with pytest.raises(InputError, match=words):
            arrivals.replay(4, like=like)
    with pytest.raises(TypeError, match="like must be a Visits"):
        arrivals.replay(4, like=2.5)


def test_mean_patience_is_the_one_that_calibrate_reports():
    def left(log):
        return log.stats().to_dict()["left"][0]

    log, found = log_of(EVERYTHING), fitted()
    by_hand = log.replay(pause=found.pause, delay=found.delay, mean_patience=found.mean_patience)
    assert left(by_hand) == pytest.approx(left(log), rel=0.2)
    assert left(found.replay(mean_patience=float("inf"))) == 0
    with pytest.raises(TypeError, match="not both"):
        found.replay(patience=5, mean_patience=5)


def test_within_carries_over_from_calibrate():
    found = through_a_pickle(log_of(EVERYTHING).calibrate(30))
    assert found.staffing() == found.staffing(30) != found.staffing(40)
    assert found.compare(CHANGES) == found.compare(CHANGES, within=30)
    assert found.replay().stats() == found.replay().stats(within=30)
    assert log_of(PLAIN).staffing(like=found) == log_of(PLAIN).staffing(30, like=found)
    assert fitted().compare({"today": {}}).to_dict()["within"] == [None]


def test_a_quote_has_what_is_left_of_the_delay():
    history = fitted(replace(PLAIN, per_hour=16, registration=8))
    assert quote(history, 40).median == pytest.approx(8, abs=3)
    assert quote(history, 40, at="10:20").median < 1
