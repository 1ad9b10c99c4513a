"""Logs as people bring them, and made-up ones."""

import io
from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest

from suavez import InputError, Policy, Visits


def at(day, hour, minute):
    return datetime(2024, 10, day, hour, minute)


TABLE = {
    "arrived": [at(2, 8, 0), at(1, 23, 50), at(1, 23, 55), at(2, 8, 5)],
    "called": [at(2, 8, 30), at(2, 0, 10), None, at(2, 8, 5)],
    "ended": [at(2, 8, 40), at(2, 0, 15), None, at(2, 8, 30)],
    "wait": [30, 20, None, 0],
    "service": [10, 5, None, 25],
    "age": [59, 81, 15, 30],
    "group": ["general", "80+", "general", "priority"],
    "outcome": ["served", "served", "left", "served"],
    "ahead": [0, 0, 0, 0],
    "overtaken": [1, 0, 0, 0],
    "flags": [None, None, None, "gestante"],
}
TIMES = ("arrived", "called", "ended")
PLAIN = {name: TABLE[name] for name in (*TIMES, "age")} | {"g": [False, False, False, True]}
each_library = pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])


def read(table, **options):
    defaults = {"flags": {"gestante": "g"}, "policy": Policy.brazil()}
    return Visits.from_frame(table, **defaults | options)


def each(convert, name, blank=None):
    """Converts a column of the table, and puts `blank` in its gaps."""
    return [blank if value is None else convert(value) for value in TABLE[name]]


def written(form, blank=None):
    return {name: each(lambda time: time.strftime(form), name, blank) for name in TIMES}


@each_library
@pytest.mark.parametrize(
    ("change", "options"),
    [
        ({}, {}),
        (written("%d/%m/%Y %H:%M", ""), {}),
        (written("%d.%m.%Y, %H:%M:%S", "NA"), {}),
        (written("%Y-%m-%dT%H:%M:%S.000-03:00", "NULL"), {}),
        (written("%d/%m/%Y %I:%M:%S %p", " "), {}),
        (written("%Y%m%d %Hh%M", "-"), {}),
        (written("%d de out. de %Y %H:%M"), {}),
        (written("%d%b%Y:%H:%M:%S"), {}),
        (
            written("%H:%M") | {"d": ["02/10/2024", "1/10/2024", "2024-10-01", "20241002"]},
            {"date": "d"},
        ),
        ({name: each(datetime.time, name) for name in ("called", "ended")}, {}),
        ({"s": TABLE["service"]}, {"ended": None, "service": "s"}),
        ({"s": ["10,0", "5", "", "25.0"]}, {"ended": None, "service": "s"}),
        ({"s": ["00:10:00", "0:05:00", None, "00:25:00"]}, {"ended": None, "service": "s"}),
        (
            {"s": each(lambda minutes: timedelta(minutes=minutes), "service")},
            {"ended": None, "service": "s"},
        ),
        ({"b": ["03/10/1964", "19431001", "02/10/2008", "01/01/1994 12:00:00 AM"]}, {"born": "b"}),
        ({"age": ["59,9", "81", " 15 ", "30.0"], "g": ["Não", None, "", "x"]}, {}),
        ({"f": [None, "", "other", "PcD, autista"]}, {"flags": "f"}),
        ({"flags": [None, None, None, "pregnant"]}, {"flags": ...}),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_every_way_to_write_one_log(frame, change, options):
    table = read(frame(PLAIN | change), **options).to_dict()
    # The flags keep the spelling that they were given.
    flags = change.get("flags", TABLE["flags"])
    if "f" in change:
        flags = [None, None, "other", "PcD, autista"]
    assert table == TABLE | {"flags": flags}
    assert list(table) == list(TABLE)


@pytest.mark.parametrize("reader", [pd.read_csv, pl.read_csv, pyarrow.csv.read_csv])
def test_a_csv_file(reader):
    text = pd.DataFrame(PLAIN | written("%d/%m/%Y %H:%M")).to_csv(index=False)
    assert read(reader(io.BytesIO(text.encode()))).to_dict() == TABLE


@pytest.mark.parametrize("export", ["to_dict", "to_pandas", "to_polars"])
def test_what_goes_out_comes_back_and_editing_it_changes_nothing(export):
    log = read(PLAIN)
    frame = getattr(log, export)()
    assert Visits.from_frame(frame).to_dict() == TABLE | {"group": ["general"] * 4}
    if export == "to_pandas":
        frame.loc[0, ["wait", "service", "group", "outcome"]] = [1.0, 1.0, "80+", "left"]
    assert log.to_dict() == TABLE


@pytest.mark.parametrize(
    "convert", [pd.DataFrame, pl.from_pandas, pa.table, lambda df: df.to_dict("list")]
)
def test_a_wait_across_a_change_of_the_clocks(convert):
    in_utc = pd.to_datetime(["2018-11-04 02:50Z", "2018-11-04 03:10Z"])
    instants = in_utc.tz_convert("America/Sao_Paulo")
    frame = pd.DataFrame({"arrived": instants[:1], "called": instants[1:]})
    table = Visits.from_frame(convert(frame)).to_dict()
    assert (table["arrived"], table["wait"]) == ([datetime(2018, 11, 3, 23, 50)], [20])


@pytest.mark.parametrize(
    ("zone", "minutes"),
    [
        ("GMT+1", 60),
        ("UTC-2", -120),
        ("GMT-3", -180),
        ("GMT+5:30", 330),
        ("+0545", 345),
        ("-03", -180),
    ],
)
def test_a_written_zone_has_its_offset(zone, minutes):
    table = {"arrived": [f"01/10/2024 08:00 {zone}"], "called": ["01/10/2024 20:00 UTC"]}
    assert Visits.from_frame(table).to_dict()["wait"] == [720 + minutes]


def test_an_age_is_that_of_the_visits_own_day():
    frame = {"arrived": ["28/02/2011 09:00", "01/03/2011 09:00", "01/01/2064 09:00"]}
    log = Visits.from_frame(frame | {"b": ["29/02/2004"] * 3}, born="b", policy=Policy.exercise())
    table = log.to_dict()
    assert (table["age"], table["group"]) == ([6, 7, 59], ["child", "general", "general"])
    assert table["outcome"] == ["unserved"] * 3


@each_library
@pytest.mark.parametrize("levels", [[3, 1], [3.0, 1.0], ["3", "1"], ["Amarelo", "VERMELHO"]])
def test_triage_needs_no_age_and_one_date_may_stand_for_all(frame, levels):
    table = frame({"arrived": [time(8), time(9)], "called": ["9:00", "9:01"], "cor": levels})
    log = Visits.from_frame(table, date=date(2024, 1, 1), triage="cor", policy=Policy.manchester())
    stats = log.stats("group").to_dict()
    assert (stats["group"], stats["within"]) == (["red", "yellow"], [0, 1])


def test_whoever_left_was_there_until_the_end_of_their_visit():
    change = {"ended": [*TABLE["ended"][:2], at(2, 0, 20), TABLE["ended"][3]]}
    table = read(PLAIN | change).to_dict()
    assert (table["outcome"][2], table["service"][2], table["ahead"][2]) == ("left", None, 1)


def second(name, value):
    """A change that puts the value in the second row of that column."""
    return {name: [value if row == 1 else old for row, old in enumerate(PLAIN[name])]}


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (second("arrived", None), {}, "the arrival time is missing"),
        (
            second("called", at(1, 23, 49)),
            {},
            "call, at 01/10/2024 23:49:00, is before the arrival",
        ),
        (second("ended", at(2, 0, 9)), {}, "the end, at .* is before the call"),
        (second("ended", datetime(2204, 10, 2)), {}, "more than a year"),
        (second("arrived", "10/13/2024 08:00"), {}, "day first"),
        (second("arrived", "01/10/24 08:00"), {}, "four digits"),
        (second("called", "late"), {}, '"late" is not a time'),
        (second("called", np.datetime64("20000-01-01T00:00")), {}, "outside the years"),
        ({"called": ["8:30", "23:45", None, "8:05"]}, {}, "before the arrival"),
        (second("age", None), {}, "the age is missing"),
        (second("age", -1), {}, "negative"),
        (second("g", "talvez"), {}, "neither"),
        ({"b": ["01/01/2000", "02/10/2024", None, None]}, {"born": "b"}, "after the service day"),
        ({"s": [10, -2, 3, 25]}, {"service": "s"}, "negative"),
        ({"t": [1, 6, 2, 3]}, {"triage": "t", "policy": Policy.manchester()}, "matches no group"),
        *(({name: PLAIN[name][:1]}, {}, "differ in length") for name in ("called", "age", "g")),
    ],
    ids=lambda value: repr(value)[-40:],
)
def test_a_bad_row_is_named(change, options, words):
    with pytest.raises(InputError, match=f"row 1: .*{words}") as caught:
        read(PLAIN | change, **options)
    assert caught.value.row == 1


@pytest.mark.parametrize(
    ("change", "options", "error", "words"),
    [
        ({}, {"called": "chamada"}, InputError, "no column 'chamada'; the columns are 'arrived'"),
        (written("%H:%M"), {}, InputError, "name the column of dates"),
        (written("%H:%M"), {"date": date.max, "ended": None}, InputError, "row 1: .* the years"),
        (written("%d/%m/%Y"), {}, TypeError, "a time of day is missing"),
        ({"arrived": np.array(PLAIN["arrived"], "M8[D]")}, {}, TypeError, "time of day is missing"),
        ({"arrived": [45566.3] * 4}, {}, TypeError, "not a number"),
        ({"s": [-1, -2, 3, -4]}, {"service": "s"}, InputError, "3 rows, .* is negative"),
        ({"s": ["12:30"] * 4}, {"service": "s"}, InputError, "hours or minutes"),
        ({}, {"age": "age", "born": "age"}, TypeError, "not both"),
        (second("arrived", "08:00"), {}, InputError, "row 1: .* mixes"),
    ],
)
def test_a_bad_column_is_explained(change, options, error, words):
    with pytest.raises(error, match=words):
        read(PLAIN | change, **options)


def test_a_misspelt_flag_is_refused():
    with pytest.raises(InputError, match="if it is 'pregnant'") as caught:
        read(PLAIN, flags={"pregnent": "g"})
    assert caught.value.rows == [3]


def test_a_generated_log_follows_its_arguments():
    def generate(seed):
        return Visits.generate(
            400,
            {"07:00": 30, "11:00": 8, "17:00": 0},
            [5, None, 20],
            ages=[10, 30],
            flags={"pregnant": 0.05},
            triage={"red": 0.1, 4: 0.9},
            policy=Policy.brazil(),
            start="01/03/2025",
            seed=seed,
        )

    log = generate(1)
    table = log.to_pandas()
    by_hour = log.stats("hour").to_dict()
    assert by_hour["hour"] == list(range(7, 17))
    assert by_hour["count"] == pytest.approx([400 * 30] * 4 + [400 * 8] * 6, rel=0.06)
    assert (set(table["service"]), set(table["age"])) == ({5, 20}, {10, 30})
    assert table["arrived"].min().date() == date(2025, 3, 1)
    assert (table["group"] == "priority").mean() == pytest.approx(0.05, rel=0.06)
    colours = log.replay(9, policy=Policy.manchester()).to_pandas()["group"]
    assert (colours == "red").mean() == pytest.approx(0.1, rel=0.06)
    assert table.equals(generate(1).to_pandas())
    assert not table.equals(generate(2).to_pandas())


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"days": -1}, "days must be from 0"),
        ({"per_hour": float("nan")}, "rate per hour"),
        ({"per_hour": {}}, "at least one"),
        ({"per_hour": 1e9}, "past the limit"),
        ({"service": []}, "no service time"),
        ({"ages": [None]}, "no age"),
        ({"flags": {"pregnant": 5}}, "from 0 to 1"),
        ({"triage": {"red": 0.5}}, "add up to 1"),
    ],
)
def test_bad_arguments_to_generate(change, words):
    with pytest.raises(InputError, match=words):
        Visits.generate(**{"days": 1, "per_hour": 5, "service": 10} | change)


def test_a_long_column_of_text_is_read_across_its_pieces(monkeypatch):
    monkeypatch.setattr("suavez._columns.libraries._TEXTS_IN_A_PIECE", 2)
    arrived = [f"{day}/10/2024 8:05" for day in (1, 20, 3, 4, 15)]
    called = ["1/10/2024 8:15", "20/10/2024 08:07", None, None, "15/10/2024 8h06"]
    log = Visits.from_frame(pl.DataFrame({"arrived": arrived, "called": called}))
    assert log.to_dict()["wait"] == [10, 2, None, None, 1]
