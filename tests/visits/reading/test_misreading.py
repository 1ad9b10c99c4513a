"""Logs that could be read wrongly. Each is read rightly, or is refused for that one fault."""

import json
import re
from datetime import UTC, date, datetime, time, timedelta, timezone
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from suavez import Group, InputError, Policy, Visits, clinic_queue

DAY = date(2024, 10, 1)
MINUTE = timedelta(minutes=1)


def doubted(words, frame, **options):
    """Return the rows of the error, which must tell of only one fault."""
    with pytest.raises(InputError, match=words) as caught:
        Visits.from_frame(frame, **options)
    assert str(caught.value).count("\n- ") == 1
    return caught.value.rows


def doubted_column(words, frame, **options):
    """Neither dropping its rows nor keeping them settles a doubt about a column."""
    rows = doubted(words, frame, **options)
    for errors in "drop", "keep":
        assert doubted(words, frame, errors=errors, **options) == rows
    return rows


def doubted_rows(words, frame, **options):
    rows = doubted(words, frame, **options)
    log = Visits.from_frame(frame, errors="drop", **options)
    assert log.dropped.to_dict()["row"] == rows
    assert len(Visits.from_frame(frame, errors="keep", **options)) == len(log) + len(rows)
    return rows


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
    one_call = CALLS | {"called": ["14:02:00", "0:00:00", "23:55:00"], "ended": [None] * 3}
    assert doubted_column(r'row 1: the call .* missing=\["0:00:00"\]', one_call, date=DAY) == [1]
    only_the_end = CALLS | {"called": ["14:02:00", "14:12:00", "23:55:00"]}
    assert doubted_column("the end is at 0:00:00", only_the_end, date=DAY) == [1]
    last_second = {"arrived": ["14:10:00"], "called": ["23:59:59"]}
    doubted_column(r'missing=\["23:59:59"\]', last_second, date=DAY)
    never_queued = {"arrived": ["9:00", "0:00", "0:00"], "called": ["9:01", "9:10", "9:20"]}
    assert doubted_rows("the arrival is at 0:00:00", never_queued, date=DAY) == [1, 2]
    in_the_morning = {"arrived": ["7:10:00"], "called": ["0:00:00"]}
    doubted_column(r'missing=\["0:00:00"\]', in_the_morning, date=DAY)
    assert doubted_column("the call is at 0:00:00", CALLS, date=DAY) == [1]


@pytest.mark.parametrize(
    ("never", "form", "marker"),
    [
        ("0:00:00", "%H:%M:%S", "0:00:00"),
        ("00:00", "%H:%M", "0:00:00"),
        ("NÃO ATENDIDO", "%H:%M", "NÃO ATENDIDO"),
        (0, "%H:%M", 0),
        ("99:99", "%H:%M", "99:99"),
        ("23:59", "%H:%M", "23:59:00"),
        ("00:00:01", "%H:%M", "0:00:01"),
        ("01/01/2020 00:00", "%d/%m/%Y %H:%M", "01/01/2020 00:00:00"),
        ("01/01/1900 00:00", "%d/%m/%Y %H:%M", "01/01/1900 00:00:00"),
        ("0001-01-01 00:00+03:00", "%Y-%m-%d %H:%M-03:00", "01/01/0001 00:00:00"),
        ("9999-12-31 23:59:59", "%d/%m/%Y %H:%M", "31/12/9999 23:59:59"),
    ],
)
@pytest.mark.parametrize("hours_later", [0, 6])
@pytest.mark.parametrize("has_ends", [False, True])
def test_whoever_left_is_never_dropped_for_how_never_is_written(
    never, form, marker, hours_later, has_ends
):
    clean = month() + timedelta(hours=hours_later)
    names = ["arrived", "called", "ended"] if has_ends else ["arrived", "called"]
    frame = {name: clean[name].dt.strftime(form).tolist() for name in names}
    frame["day"] = clean["arrived"].dt.date
    frame["called"][::10] = [never] * len(clean[::10])
    advice = re.escape(f"missing=[{json.dumps(marker, ensure_ascii=False)}]")
    assert doubted_column(advice, frame, date="day") == list(range(0, len(clean), 10))
    assert column("outcome", frame, date="day", missing=[marker]).count("left") == len(clean[::10])


def test_nevers_that_make_no_long_wait_or_that_missing_cannot_name():
    late = [f"23:{minute}" for minute in range(10, 40)]
    frame = {"arrived": late, "called": ["0:00"] * 10 + late[10:]}
    assert doubted_column("0:00:00", frame, date=DAY) == list(range(10))
    frame = month()[["arrived", "called"]]
    frame.loc[::10, "called"] = frame["called"].dt.normalize()
    with pytest.raises(InputError, match="stands for a blank, empty those cells"):
        Visits.from_frame(frame, errors="drop")
    frame = month()[["arrived"]].assign(service=5.0)
    frame.loc[::10, "service"] = -1
    doubted_column(r"missing=\[-1.0\]", frame)


def test_a_stand_in_birth_date_gives_no_priority():
    frame = {"arrived": ["8:00"] * 8, "b": ["01/01/1990", "1900-01-01"] * 4}
    assert doubted_column(r'missing=\["01/01/1900"\]', frame, date=DAY, born="b") == [1, 3, 5, 7]
    assert column("age", frame, date=date(1999, 1, 1), born="b")[:2] == [9, 99]


def test_a_morning_of_people_who_are_all_called_at_once():
    frame = {"arrived": [f"7:{minute}" for minute in range(10, 30)], "called": ["13:00"] * 20}
    assert min(column("wait", frame, date=DAY)) == 331


def test_nevers_as_pandas_and_excel_hand_them_over():
    clean = month()[["arrived", "called"]]
    on_a_stand_in = pd.Timestamp("1900-01-01") + (clean["called"] - clean["called"].dt.normalize())
    for calls, never, marker in (
        (on_a_stand_in, pd.Timestamp("1900-01-01"), "0:00:00"),
        (clean["called"].astype(object), time(0), time(0)),
    ):
        frame = clean.assign(called=calls.mask(clean.index % 10 == 0, never))
        rows = doubted_column("pass missing=", frame)
        assert (
            column("outcome", frame, missing=[marker]).count("left")
            == len(rows)
            == len(clean[::10])
        )


def test_a_true_midnight_is_written_with_its_date():
    frame = {"arrived": ["14:00", "14:05", "14:10"], "called": ["14:02", "14:09", "0:00"]}
    doubted_column("write its date with it", frame, date=DAY)
    frame["called"][2] = "02/10/2024 0:00"
    assert column("wait", frame, date=DAY, errors="keep") == [2, 4, 590]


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
    doubted_column("time of day with no date", {"arrived": ["8:00"]})
    doubted_column("01/01/1900.* name the column of dates", {"arrived": frame["arrived"]})


def test_a_date_that_timestamps_contradict():
    frame = {"arrived": ["01/10/2024 23:00", "02/10/2024 01:00"]}
    assert doubted_rows("own date, 02/10/2024, is not", frame, date=DAY) == [1]
    assert column("arrived", frame, date=DAY, errors="keep")[1] == datetime(2024, 10, 2, 1)
    doubted_column("leave `date` out", month(), date=DAY)


def test_dates_that_may_be_month_first():
    stamps = {"arrived": [f"11/{day}/2019 8:00 AM" for day in (1, 2, 3)]}
    apart = {"arrived": ["8:00"] * 3, "d": ["11/1/2019", "11/4/2019 0:00", "11052019"]}
    for frame, options in (stamps, {}), (apart, {"date": "d"}):
        assert doubted_column("pass month_first=True", frame, **options) == [0, 1, 2]
        arrivals = column("arrived", frame, month_first=False, **options)
        assert arrivals[0] == datetime(2019, 1, 11, 8)
        arrivals = column("arrived", frame, month_first=True, **options)
        assert {arrival.month for arrival in arrivals} == {11}

    frame = {"arrived": ["11/13/2019 8:00"], "called": ["2019-11-13 8:05"], "b": ["12/1/1959"]}
    table = Visits.from_frame(frame, born="b", month_first=True).to_dict()
    assert (table["wait"], table["age"]) == ([5], [59])
    doubted_column("only if the month comes first; pass month_first=True", frame)
    one_slip = {"arrived": ["01/10/2024 8:00", "02/10/2024 8:00", "10/13/2024 8:00"]}
    assert doubted(r"Bad rows.*\n.*no month 13.* pass month_first=True", one_slip) == [2]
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
    assert doubted_rows(f"2 rows, such as row 7: .*{words}", frame) == [7, 70]


def test_a_call_just_before_its_arrival_across_midnight():
    frame = {"arrived": ["23:40", "00:02", "00:05"], "called": ["23:50", "23:59", "00:20"]}
    assert doubted_rows("the wait lasts 24 hours", frame, date=DAY) == [1]


@pytest.mark.parametrize("slips", [[7], list(range(0, 500, 12))])
@pytest.mark.parametrize("name", ["called", "ended"])
def test_an_afternoon_typed_as_the_small_hours(name, slips):
    clean = month() + timedelta(hours=5)
    frame = clean.apply(lambda times: times.dt.strftime("%H:%M")).assign(
        day=clean["arrived"].dt.date
    )
    frame.loc[slips, name] = [f"00:{10 + place}" for place in range(len(slips))]
    words = "at 00:10:00 would be on the next day"
    assert doubted_rows(words, frame, date="day") == slips


def test_a_lone_call_typed_as_the_small_hours():
    frame = {"arrived": ["13:05"], "called": ["01:00"], "ended": ["13:20"]}
    assert doubted_rows("would be on the next day, after 12 hours", frame, date=DAY) == [0]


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
    words = "disagree.* divide seconds"
    assert doubted_rows(words, frame | {"service": [3.9, 180]}, date=DAY) == [1]
    assert doubted_column(words, frame | {"service": [170, 180]}, date=DAY) == [0, 1]


def at_desks(desks=2):
    """A clean log of mornings, in which each desk serves one person at a time."""
    frames = []
    for desk in range(desks):
        log = Visits.generate(10, {"08:00": 5, "12:00": 0}, [4, 7, 9, 12, 18], seed=desk)
        frames.append(log.replay(1).to_pandas()[["arrived", "called", "ended"]].assign(desk=desk))
    return pd.concat(frames, ignore_index=True)


def minutes_served(frame):
    return (frame["ended"] - frame["called"]) / MINUTE


@pytest.mark.parametrize("desks", [1, 3])
def test_a_service_in_seconds_while_its_desk_goes_on_calling(desks):
    frame = at_desks(desks)
    frame["service"] = 60 * minutes_served(frame)
    rows = doubted_column("in seconds.* divide it by 60", frame, ended=None)
    assert len(rows) == len(Visits.from_frame(frame, ended=None, desk=None)) == len(frame)


@pytest.mark.parametrize("one_in", [8, 40])
@pytest.mark.parametrize("closed_at", ["14:00:00", "20:00:00"])
@pytest.mark.parametrize("options", [{}, {"desk": None}, {"ended": None, "service": "minutes"}])
def test_tickets_that_the_system_closed(one_in, closed_at, options):
    frame = at_desks()
    frame.loc[::one_in, "ended"] = frame["called"].dt.normalize() + pd.Timedelta(closed_at)
    frame.loc[one_in, "called"] = pd.NaT
    frame["minutes"] = minutes_served(frame)
    with pytest.raises(InputError, match=f"ends at {closed_at}.* blank those ends") as caught:
        Visits.from_frame(frame, **options)
    # With no ends, nothing says when the one who was never called left.
    expected = [row for row in frame.index[::one_in] if row != one_in or "ended" not in options]
    assert caught.value.rows == expected


def test_a_ticket_that_its_desk_closed_late():
    frame = at_desks()
    frame.loc[[3, 50], "ended"] += timedelta(hours=2)
    assert doubted_rows("the same desk goes on calling", frame) == [3, 50]
    frame.loc[[3, 50], "ended"] = pd.NaT
    assert len(Visits.from_frame(frame)) == len(frame)


def test_a_name_for_no_desk():
    frame = at_desks()
    frame["desk"] = frame["desk"].map({0: "Ana", 1: "Bia"})
    frame.loc[::10, ["called", "desk"]] = pd.NaT, "NO_SERVER"
    assert len(Visits.from_frame(frame)) == len(frame)
    frame.loc[1, "desk"] = "NO_SERVER"
    doubted_column(r'missing=\["NO_SERVER"\]', frame)
    assert set(column("desk", frame, missing="NO_SERVER")) == {"Ana", "Bia", None}


def test_desks_that_overlap_with_no_fault():
    frame = at_desks(6)
    frame["service"] = minutes_served(frame)
    shared_name = frame.assign(desk="Recepção")
    sees_several = shared_name.assign(service=10 * frame["service"])
    rounded = frame.assign(called=frame["called"].dt.round("5min") + 3 * MINUTE)
    for each in shared_name, sees_several, rounded:
        assert len(Visits.from_frame(each, ended=None)) == len(frame)


@pytest.mark.parametrize("library", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("zone", [UTC, timezone(timedelta(hours=-3))])
def test_one_column_with_no_zone(library, zone):
    arrived = datetime(2024, 10, 1, 8)
    called = datetime(2024, 10, 1, 8, 10, tzinfo=zone)
    one = library({"arrived": [arrived], "called": [called]})
    doubted_column("no time zone in `arrived`", one)
    both = library({"arrived": [arrived.replace(tzinfo=zone)], "called": [called]})
    assert column("wait", both) == [10]


def test_zones_on_times_of_day():
    frame = {
        "arrived": ["08:00-03:00", "22:00-03:00"],
        "called": ["11:10Z", time(1, 5, tzinfo=UTC)],
    }
    table = Visits.from_frame(frame | {"ended": ["08:15", "22:30"]}, date=DAY).to_dict()
    assert (table["wait"], table["service"]) == ([10, 5], [5, 25])
    for called in "11:10Z", "2024-10-01T11:10Z":
        frame = {"arrived": ["08:00"], "called": [called]}
        doubted_column("no time zone in `arrived`", frame, date=DAY)


@pytest.mark.parametrize("name", ["arrived", "called", "ended"])
@pytest.mark.parametrize(
    ("write", "day"),
    [
        *product(
            [
                lambda clock: clock,
                lambda clock: f"{clock:%H:%M}",
                lambda clock: timedelta(hours=clock.hour, minutes=clock.minute),
            ],
            [DAY, date(1899, 12, 30), date(1900, 1, 1)],
        ),
        (lambda clock: datetime.combine(date(1899, 12, 31), clock), DAY),
    ],
)
def test_a_cell_with_a_date_among_times_of_day(name, day, write):
    minutes = {"arrived": [0, 1, 2], "called": [5, 15, 25], "ended": [15, 25, 30]}
    frame = {each: [write(time(8, minute)) for minute in minutes[each]] for each in minutes}
    expected = Visits.from_frame(frame, date=DAY).to_dict()
    frame[name][1] = datetime.combine(day, time(8, minutes[name][1]))
    assert Visits.from_frame(frame, date=DAY).to_dict() == expected


def test_a_cell_among_times_of_day_may_have_the_wrong_date():
    frame = {"arrived": ["8:00"] * 3, "called": [time(8, 5), datetime(2024, 11, 1, 8, 9), "8:20"]}
    assert doubted_rows("the wait lasts 31 days", frame, date=DAY) == [1]


def test_headings_in_any_case():
    frame = {"CHEGADA": ["8:00"], "CALLED": ["8:05"], "Ended": ["8:09"], "GUICHÊ ": ["A"]}
    table = Visits.from_frame(frame, "chegada", desk="guiche", date=DAY).to_dict()
    assert (table["wait"], table["service"], table["desk"]) == ([5], [4], ["A"])
    assert column("wait", frame | {"called": ["8:07"]}, arrived="CHEGADA", date=DAY) == [7]
    with pytest.raises(InputError, match="more than one column 'called'"):
        Visits.from_frame(frame | {"Called": ["8:07"]}, "chegada", date=DAY)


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
        ([None, "pcd/gestnte"], "no flag 'gestnte'.* if it is 'pregnant'"),
        ([None, "gestante 32 semanas"], "if it is 'pregnant'"),
        (["Não", "Sim"], "'Sim' is an answer and not a flag"),
        ([0, 1], "'1' is an answer"),
    ],
)
def test_flags_that_would_be_passed_over(flags, words):
    frame = {"arrived": ["8:00"] * 2, "age": [30, 30], "flags": flags}
    options = {"date": DAY, "policy": Policy.brazil()}
    assert doubted_rows(words, frame, **options) == [1]
    often = {name: values * 4 for name, values in frame.items()}
    assert doubted_column(words, often, **options) == [1, 3, 5, 7]
    assert len(Visits.from_frame(often, other_flags=[flags[1]], **options)) == 8


def test_a_flag_for_another_policy_is_kept_for_its_replay():
    frame = {"arrived": ["8:00"] * 2, "age": [30, 30], "flags": ["veterano", "gestantes-risco"]}
    log = Visits.from_frame(frame, date=DAY, policy=Policy.brazil(), other_flags="Gestantes-Risco")
    other = Policy([Group("risk", "gestantes-risco"), Group("veteran", "veterano"), Group("rest")])
    assert log.replay(1, policy=other, service=5).to_dict()["group"] == ["veteran", "risk"]


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_misspelt_flag_in_a_made_up_log(share):
    options = {"flags": {"pregnent": share}, "policy": Policy.brazil()}
    with pytest.raises(InputError, match=r"if it is 'pregnant'.* other_flags=\['pregnent'\]"):
        Visits.generate(1, 5, 10, **options)
    table = Visits.generate(1, 5, 10, other_flags=["pregnent"], **options).to_dict()
    assert ("flags" in table) == (share > 0)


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


def a_week():
    run = Visits.generate(7, {"08:00": 8, "17:00": 0}, 10).replay({"08:00": 2}, patience=20)
    return run.to_pandas()[["arrived", "called", "ended"]]


@pytest.mark.parametrize("errors", ["raise", "drop", "keep"])
def test_a_twelve_hour_clock_is_a_fault_of_the_column(errors):
    table = a_week()
    written = table.apply(lambda times: times.dt.strftime("%I:%M")).assign(
        day=table["arrived"].dt.date
    )
    with pytest.raises(InputError, match="twelve-hour clock"):
        Visits.from_frame(written, date="day", errors=errors)
    market = Visits.generate(7, {"01:00": 8, "13:00": 0}, 10)
    assert len(Visits.from_frame(market.to_dict(), errors=errors)) == len(market)


def test_days_that_two_exports_both_have():
    table = a_week()
    twice = pd.concat([table, table[table["arrived"].dt.day > 5]])
    with pytest.raises(InputError, match="an earlier row has the same times") as caught:
        Visits.from_frame(twice)
    assert caught.value.rows == list(range(len(table), len(twice)))
    assert Visits.from_frame(twice, errors="drop").to_dict() == Visits.from_frame(table).to_dict()
    # Some come and go together, as families do.
    assert len(Visits.from_frame(pd.concat([table, table[::3]]))) > len(table)
