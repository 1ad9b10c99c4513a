"""Logs that could be read wrongly. Each is read rightly, or gets one warning about its rows."""

from datetime import UTC, date, datetime, time, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from suavez import Group, InputError, Policy, Visits, clinic_queue

DAY = date(2024, 10, 1)
MINUTE = timedelta(minutes=1)


def warned(words, call, *arguments, **options):
    """Return the call's result and the rows of its only warning."""
    with pytest.warns(UserWarning, match=words) as caught:
        result = call(*arguments, **options)
    (warning,) = caught
    assert warning.filename == __file__
    return result, warning.message.rows


def doubted(words, frame, **options):
    return warned(words, Visits.from_frame, frame, **options)


def column(name, frame, **options):
    return Visits.from_frame(frame, **options).to_dict()[name]


def month():
    """A clean log of 30 days, with waits of up to two hours."""
    log = Visits.generate(30, {"08:00": 5, "12:00": 0}, service=10, start=DAY, seed=2)
    return (
        log.replay({"08:00": 1})
        .to_pandas()[["arrived", "called", "ended"]]
        .map(lambda instant: instant.floor("s"))
    )


CALLS = {
    "arrived": ["14:00:00", "14:10:00", "23:50:00"],
    "called": ["14:02:00", "0:00:00", "0:00:00"],
    "ended": ["14:05:00", "0:00:00", "0:07:00"],
}


def test_a_midnight_that_means_never():
    _, rows = doubted(r'row 1: the call .* missing=\["0:00:00"\]', CALLS, date=DAY)
    assert rows == [1]
    only_the_end = CALLS | {"called": ["14:02:00", "14:12:00", "23:55:00"]}
    assert doubted("the end is at 0:00:00", only_the_end, date=DAY)[1] == [1]
    last_second = {"arrived": ["14:10:00"], "called": ["23:59:59"]}
    doubted(r'missing=\["23:59:59"\]', last_second, date=DAY)
    never_queued = {"arrived": ["9:00", "0:00", "0:00"], "called": ["9:01", "9:10", "9:20"]}
    assert doubted("the arrival is at 0:00:00", never_queued, date=DAY)[1] == [1, 2]
    with pytest.raises(InputError, match=r"before the arrival.* name it in `missing`"):
        Visits.from_frame({"arrived": ["7:10:00"], "called": ["0:00:00"]}, date=DAY)


@pytest.mark.parametrize(
    ("calls", "missing"),
    [
        (["14:02:00", "0:00:00"], ["0:00:00"]),
        (["14:02", " 00:00 "], "0:00:00"),
        ([time(14, 2), time(0)], ["0:00:00"]),
        (pd.to_timedelta(["14:02:00", "0:00:00"]), [time(0)]),
        (pd.to_datetime(["14:02:00", "0:00:00"], format="%H:%M:%S"), ["0:00:00"]),
        (pl.Series(["14:02", "NÃO ATENDIDO"]), ["-1", "não atendido"]),
        (["14:02", 0], [0]),
        (pd.to_datetime(["2024-10-01 14:02", "1900-01-01 00:00"]), ["01/01/1900"]),
        (["2024-10-01 14:02:00", "0000-00-00 00:00:00"], None),
        (["01/10/2024 14:02", "00/00/0000"], None),
        (["14:02", "--:--"], None),
    ],
)
def test_markers_are_blanks(calls, missing):
    frame = {"arrived": ["14:00", "14:10"], "called": calls}
    table = Visits.from_frame(frame, date=DAY, missing=missing).to_dict()
    assert (table["outcome"], table["wait"]) == (["served", "left"], [2, None])


def test_markers_in_the_other_columns():
    frame = {"arrived": ["8:00", "8:01"], "service": [5, -1], "age": [-1, 40], "desk": ["NO", "A"]}
    table = Visits.from_frame(frame, date=DAY, missing=[-1, "no"]).to_dict()
    assert (table["service"], table["age"], table["desk"]) == ([5, None], [None, 40], [None, "A"])
    frame = {"arrived": frame["arrived"], "b": ["1900-01-01", "0000-00-00"], "desk": [0, 3]}
    table = Visits.from_frame(frame, date=DAY, born="b", missing=["01/01/1900", 0]).to_dict()
    assert (table["age"], table["desk"]) == ([None, None], [None, 3])


def test_padded_headings_and_one_desk_in_several_spellings():
    desks = ["Guichê 1", "guiche\u0302\xa01", "GUICHE  1 "]
    frame = {"arrived ": ["8:00"] * 3, " called": ["8:05"] * 3, " desk": desks, "age": [30] * 3}
    frame["Flags"] = ["pcd"] * 3
    table = Visits.from_frame(frame, date=DAY, policy=Policy.brazil()).to_dict()
    assert (table["wait"], table["group"]) == ([5] * 3, ["priority"] * 3)
    assert (len(set(table["desk"])), table["desk"][0].lower()[:5]) == (1, "guich")


def test_durations_as_pandas_and_python_write_them():
    lengths = pd.Series([timedelta(minutes=120.5), timedelta(hours=26), None], dtype="m8[ns]")
    for texts in (
        lengths.astype(str),
        ["2:00:30", "1 day, 2:00:00", ""],
        ["2:00:30", "26:00:00", ""],
    ):
        frame = {"arrived": ["8:00"] * 3, "service": texts}
        assert column("service", frame, date=DAY) == [120.5, 1560, None]
    assert column("service", {"arrived": ["8:00"], "service": ["0 days 00:12:30"]}, date=DAY) == [
        12.5
    ]
    as_times_of_day = {"arrived": ["0 days 08:00:00"], "called": ["0 days 08:12:30"]}
    assert column("wait", as_times_of_day, date=DAY) == [12.5]


@pytest.mark.parametrize("stand_in", ["1900-01-01", "1899-12-30", "1970-01-01", "2026-05-05"])
def test_a_date_replaces_a_stand_in(stand_in):
    clean = month()
    frame = clean.apply(lambda times: pd.Timestamp(stand_in) + (times - times.dt.normalize()))
    frame["day"] = clean["arrived"].dt.date
    assert Visits.from_frame(frame, date="day").to_dict() == Visits.from_frame(clean).to_dict()


def test_stand_ins_past_midnight_and_without_a_date():
    frame = {
        "arrived": ["1900-01-01 23:50", "1900-01-01 23:55"],
        "called": ["1900-01-01 00:10", "1900-01-02 00:15"],
        "ended": ["1900-01-02 00:20", "1900-01-01 00:30"],
    }
    table = Visits.from_frame(frame, date=DAY).to_dict()
    assert (table["wait"], table["service"]) == ([20, 20], [10, 15])
    doubted("01/01/1900.* name the column of dates", {"arrived": frame["arrived"]})


def test_a_date_that_timestamps_contradict():
    frame = {"arrived": ["01/10/2024 23:00", "02/10/2024 01:00"]}
    log, rows = doubted("own date, 02/10/2024, is used", frame, date=DAY)
    assert (rows, log.to_dict()["arrived"][1]) == ([1], datetime(2024, 10, 2, 1))


def test_dates_that_may_be_month_first():
    stamps = {"arrived": [f"11/{day}/2019 8:00 AM" for day in (1, 2, 3)]}
    apart = {"arrived": ["8:00"] * 3, "d": ["11/1/2019", "11/4/2019 0:00", "11052019"]}
    for frame, options in (stamps, {}), (apart, {"date": "d"}):
        log, rows = doubted("pass month_first=True", frame, **options)
        assert (rows, log.to_dict()["arrived"][0]) == ([0, 1, 2], datetime(2019, 1, 11, 8))
        assert column("arrived", frame, month_first=False, **options) == log.to_dict()["arrived"]
        arrivals = column("arrived", frame, month_first=True, **options)
        assert {arrival.month for arrival in arrivals} == {11}

    frame = {"arrived": ["11/13/2019 8:00"], "called": ["2019-11-13 8:05"], "b": ["12/1/1959"]}
    table = Visits.from_frame(frame, born="b", month_first=True).to_dict()
    assert (table["wait"], table["age"]) == ([5], [59])
    with pytest.raises(InputError, match=r"no month 13.* pass month_first=True"):
        Visits.from_frame(frame)
    with pytest.raises(InputError, match="no month 13, and dates are month first"):
        Visits.from_frame({"arrived": ["13/11/2019 8:00"]}, month_first=True)


@pytest.mark.parametrize(
    "days",
    [
        ["01/11/2019", "02/11/2019", "11/11/2019"],
        ["2019-01-11", "2019-02-11", "2019-03-11"],
        ["11/01/2019", "11/02/2019", "13/02/2019"],
        ["05/03/2019", "05/10/2019"],
    ],
)
def test_dates_that_leave_no_doubt(days):
    assert len(Visits.from_frame({"arrived": [f"{day} 8:00" for day in days]})) == len(days)


@pytest.mark.parametrize(
    ("names", "days", "words"),
    [
        (["ended"], 30, "the service lasts 30 days"),
        (["ended"], 1, "the service lasts 24 hours"),
        (["arrived"], -3650, "the wait lasts 3,650 days"),
        (["called", "ended"], 1, "the wait lasts 2. hours"),
        (["arrived", "called", "ended"], -365, "2023, far from the rest"),
    ],
)
def test_a_mistyped_date(names, days, words):
    frame = month()
    frame.loc[[7, 70], names] += timedelta(days)
    assert doubted(f"rows 7 and 70: .*{words}", frame)[1] == [7, 70]


def test_a_call_just_before_its_arrival_across_midnight():
    frame = {"arrived": ["23:40", "00:02", "00:05"], "called": ["23:50", "23:59", "00:20"]}
    assert doubted("the wait lasts 24 hours", frame, date=DAY)[1] == [1]


@pytest.mark.parametrize("size", [30, 300, 30_000])
def test_a_wards_long_stays_are_no_mistake(size):
    rng = np.random.default_rng(size)
    minutes = np.timedelta64(1, "m")
    arrived = np.datetime64("2024-01-01T00:00") + rng.integers(0, 500_000, size) * minutes
    called = arrived + rng.lognormal(4, 1, size).astype(int) * minutes
    stays = rng.lognormal(7, 1.2, size).astype(int)
    frame = {"arrived": arrived, "called": called, "ended": called + stays * minutes}
    assert max(column("service", frame)) == stays.max() > 5 * 1440


def test_a_service_that_disagrees_with_the_times():
    frame = {"arrived": ["8:00"] * 2, "called": ["8:05"] * 2, "ended": ["8:08"] * 2}
    _, rows = doubted("disagree.* divide seconds", frame | {"service": [3.9, 180]}, date=DAY)
    assert rows == [1]


@pytest.mark.parametrize("library", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("zone", [UTC, timezone(timedelta(hours=-3))])
def test_one_column_with_no_zone(library, zone):
    arrived = datetime(2024, 10, 1, 8)
    called = datetime(2024, 10, 1, 8, 10, tzinfo=zone)
    doubted("no time zone in `arrived`", library({"arrived": [arrived], "called": [called]}))
    both = library({"arrived": [arrived.replace(tzinfo=zone)], "called": [called]})
    assert column("wait", both) == [10]


@pytest.mark.parametrize(
    "written",
    [
        "gestante/pcd",
        "Gestante e PcD",
        "gestante + pcd",
        "pregnant and disability",
        "gestante pcd",
        "\uff30\uff43\uff24, gestante",
        "['gestante', 'pcd']",
        "['gestante' 'pcd']",
        '["grávida/pcd"]',
        "{gestante,pcd}",
        "('gestante', 'pcd')",
    ],
)
def test_flags_as_people_and_programs_join_them(written):
    frame = {"arrived": ["8:00"] * 2, "age": [30, 30], "flags": [written, "[]"]}
    assert column("group", frame, date=DAY, policy=Policy.brazil()) == ["priority", "general"]
    queue = clinic_queue(DAY, policy=Policy.brazil())
    queue.join(DAY, flags=written)
    queue.join_many([DAY], flags=[written])
    assert queue.to_dict()["flags"] == ["pregnant, disability"] * 2


def test_a_flag_may_have_a_connector_in_its_name_and_a_denial_is_none():
    policy = Policy(
        [Group("both", "dor e febre"), Group("one", ["dor", "pregnant"]), Group("rest")]
    )
    flags = ["dor e febre", "dor/tosse", "não gestante", "n/a"]
    frame = {"arrived": ["8:00"] * 4, "flags": flags}
    assert column("group", frame, date=DAY, policy=policy) == ["both", "one", "rest", "rest"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([None, "pcd/gestnte"], "no flag 'gestnte'.* is it 'pregnant'"),
        ([None, "gestante 32 semanas"], "is it 'pregnant'"),
        (["Não", "Sim"], "'Sim' is an answer and not a flag"),
        ([0, 1], "'1' is an answer"),
    ],
)
def test_flags_that_would_be_passed_over(flags, words):
    frame = {"arrived": ["8:00"] * 2, "age": [30, 30], "flags": flags}
    assert doubted(words, frame, date=DAY, policy=Policy.brazil())[1] == [1]


def test_a_night_shift_that_stops_at_midnight_is_refused():
    log = Visits.from_frame({"arrived": ["01:00"], "service": [5]}, date=DAY)
    night = {"22:00": 2, "06:00": 0}

    def refused(call, *arguments, **options):
        with pytest.raises(
            InputError, match='add "00:00": 2 for a night shift, or else "00:00": 0'
        ):
            call(*arguments, **options)

    refused(log.replay, night)
    refused(log.replay, dict(sorted(night.items())))
    refused(log.replay, {"mon-sun": night})
    refused(log.replay, 1, extra=night)
    refused(log.compare, {"night": {"desks": night}})
    refused(Visits.generate, 1, night, service=5)
    refused(log.replay, {"08:00": 2, "02:00": 0})
    refused(log.replay, {"07:00": 4, "19:00": 2})
    assert log.replay({"00:00": 2} | night).to_dict()["wait"] == [0]
    assert log.replay({"00:00": 0} | night).to_dict()["wait"] == [21 * 60]
    assert log.replay({"07:00": 4}).to_dict()["wait"] == [6 * 60]
    assert log.replay({"06:00": 0, "07:00": 4}).to_dict()["wait"] == [6 * 60]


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
    assert doubted("the table has no flags", table, policy=Policy.brazil())[1] == [0]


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
    log, _ = doubted("0224, far from the rest", frame)
    plan = log.staffing(within=15, opens="07:00", closes="10:00", service=60_000)

    def share(desks):
        return log.replay(desks, service=60_000).stats(within=15).to_dict()["within"][0]

    assert share(plan) >= 0.9
    for hour in "07:00", "08:00", "09:00":
        assert plan[hour] == 1 or share(plan | {hour: plan[hour] - 1}) < 0.9
