"""Values that stand for a blank, such as a midnight that means never."""

import json
import re
from datetime import date, time, timedelta

import pandas as pd
import polars as pl
import pytest
from doubting import DAY, column, doubted_column, doubted_rows, month

from suavez import InputError, Visits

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
