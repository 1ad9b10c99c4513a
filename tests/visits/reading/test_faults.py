"""One error for all of a log's faults, `errors`, and a log that lacks some of its frame's rows."""

from datetime import date, time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import through_a_pickle

from suavez import Group, InputError, Policy, Visits

POLICY = Policy([Group("first", "pregnant", 60), Group("adult", min_age=18)])
OPTIONS = {"date": "day", "policy": POLICY}


def typed_by_hand():
    log = Visits.generate(12, {"13:00": 10, "17:00": 0}, [6, 9, 12], start="01/11/2024", seed=1)
    table = log.replay(2, pause=1).to_pandas()
    frame = {name: table[name].dt.strftime("%H:%M:%S") for name in ("arrived", "called", "ended")}
    frame["day"] = table["arrived"].dt.strftime("%d/%m/%Y")
    return pd.DataFrame(frame | {"age": "30", "flags": None}, dtype=object)


BAD = {
    3: ("arrived", None, "the arrival is missing"),
    5: ("arrived", "13:6O", "`arrived` cannot be read"),
    8: ("called", "12:00:00", "the call is before the arrival"),
    13: ("called", 45566.3, "`called` cannot be read"),
    21: ("ended", "12:00:00", "the end is before the call or arrival"),
    34: ("ended", True, "`ended` cannot be read"),
    55: ("day", "31/11/2024", "`date` cannot be read"),
    56: ("day", None, "the date is missing"),
    89: ("age", "-4", "`age` cannot be read"),
    90: ("age", None, "the policy has no group without an age"),
    91: ("age", "12", "the policy has no group"),
    92: ("flags", date(2024, 1, 1), "`flags` cannot be read"),
}
DOUBTFUL = {
    100: ("called", "00:55:00", "the call would be on the next day"),
    144: ("day", "04/11/2042", "the arrival is far from the rest"),
    233: ("flags", "pregnent", "the policy has no flag 'pregnent'"),
}


def spoilt(*faults):
    frame = typed_by_hand()
    for each in faults:
        for row, (name, value, _) in each.items():
            frame.loc[row, name] = value
    return frame


def refusal(frame, **options):
    with pytest.raises(InputError) as caught:
        Visits.from_frame(frame, **OPTIONS | options)
    return caught.value


def test_one_error_tells_each_kind_of_fault_once():
    error = refusal(spoilt(BAD, DOUBTFUL))
    assert (error.row, error.rows) == (3, [*BAD, *DOUBTFUL])
    _, bad, doubtful = str(error).split(" rows. Correct them")
    for section, rows in (bad, BAD), (doubtful, DOUBTFUL):
        assert section.count("\n- ") == len(rows)
        assert all(f"- 1 row, row {row}: " in section for row in rows)


def test_a_row_with_several_faults_is_told_of_for_each():
    frame = typed_by_hand()
    frame.loc[7, ["ended", "age", "flags", "called"]] = ["soon", "old", "pregnent", "12:00:00"]
    frame.loc[9, "ended"] = "late"
    error = refusal(frame)
    assert (error.rows, str(error).count("row 7: ")) == ([7, 9], 4)
    assert '2 rows, such as row 7: the end time "soon"' in str(error)
    assert 'the others are "late"' in str(error)


def test_the_faults_that_a_columns_doubt_would_hide():
    frame = spoilt({row: BAD[row] for row in (3, 8, 89)}, {100: DOUBTFUL[100]})
    frame["day"] = [f"{day[3:5]}/{int(day[:2]) + 5}/2024" for day in frame["day"]]
    frame.loc[200::10, ["called", "ended"]] = "0:00:00"
    frame.loc[205::10, ["called", "ended"]] = "DESISTIU"
    message = str(refusal(frame, missing="?"))
    assert '(month_first=True, missing=["?", "DESISTIU", "0:00:00"])' in message
    assert all(f"row {row}: " in message for row in (3, 8, 89, 100))
    advice = {"month_first": True, "missing": ["?", "DESISTIU", "0:00:00"], "errors": "drop"}
    log = Visits.from_frame(frame, **OPTIONS | advice)
    assert log.dropped.to_dict()["row"] == [3, 8, 89, 100]
    assert log.stats().to_dict()["left"] == [len(frame[200::5])]


def test_dates_that_cannot_be_read_hide_no_other_fault():
    frame = spoilt({8: BAD[8]})
    frame["day"] = [241100 + int(day[:2]) for day in frame["day"]]
    frame.loc[200::10, "called"] = "0:00:00"
    message = str(refusal(frame, ended=None))
    assert message.count("\n- ") == 3
    assert all(each in message for each in ("converted to dates", "0:00:00", "row 8: the call"))


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({}, {"arrived": "called", "called": "arrived"}, "before the arrival"),
        ({"age": None}, {}, "the age is missing"),
        ({"Service": "Cardiologia"}, {}, "pass service=None"),
    ],
)
def test_a_fault_in_most_rows_is_the_columns(change, options, words):
    error = refusal(typed_by_hand().assign(**change), errors="drop", **options)
    assert "Whole columns" in str(error)
    assert words in str(error)


def test_births_and_services_that_cannot_be():
    frame = {
        "arrived": ["01/10/2024 08:00"] * 7,
        "service": ["00:05:00", "-1 days +23:59:00", "12:30", 5, "400 days", "00:06:00", None],
        "b": ["01/01/1990"] * 4 + ["30/02/1990", "01/01/2030", "01/01/1990"],
    }
    log = Visits.from_frame(frame, born="b", policy=Policy.brazil(), errors="drop")
    assert log.dropped.to_dict() == {
        "row": [1, 2, 3, 4, 5],
        "reason": [
            "the service is negative",
            *["`service` cannot be read"] * 2,
            "`born` cannot be read",
            "the birth date does not fit the visit",
        ],
    }


def test_drop_says_why_and_leaves_the_log_of_the_other_rows():
    frame, faults = spoilt(BAD, DOUBTFUL), BAD | DOUBTFUL
    log = Visits.from_frame(frame, errors="drop", **OPTIONS)
    expected = {"row": list(faults), "reason": [reason for *_, reason in faults.values()]}
    assert log.to_dict() == Visits.from_frame(frame.drop(index=list(faults)), **OPTIONS).to_dict()
    fitted = log.calibrate(within=10)
    for each in log, through_a_pickle(log), through_a_pickle(fitted), fitted.replay():
        assert each.dropped.to_dict() == expected
        assert repr(each).endswith("; 15 rows dropped>")
    dropped = through_a_pickle(log.dropped)
    assert dropped == log.dropped
    assert dropped.to_pandas().to_dict("list") == expected
    assert dropped.to_polars().to_dict(as_series=False) == expected
    assert repr(dropped).startswith("15 rows dropped\nrow 3: the arrival is missing\n")
    assert "the policy has no flag &#x27;pregnent" in dropped._repr_html_()
    assert "15 rows dropped" in log._repr_html_()


def test_a_clean_log_has_dropped_nothing():
    for log in Visits.from_frame(typed_by_hand(), **OPTIONS), Visits.generate(1, 5, 10):
        assert log.dropped.to_dict() == {"row": [], "reason": []}
        assert len(log.dropped.to_pandas()) == len(log.dropped.to_polars()) == 0
        assert "dropped" not in repr(log)


def test_keep_takes_doubtful_rows_as_written_and_no_bad_one():
    log = Visits.from_frame(spoilt(DOUBTFUL), errors="keep", **OPTIONS)
    table = log.to_dict()
    assert (table["called"][100].time(), table["arrived"][144].year) == (time(0, 55), 2042)
    assert len(log.dropped) == 0
    assert refusal(spoilt(BAD, DOUBTFUL), errors="keep").rows == list(BAD)
    assert 'must be "raise", "drop" or "keep"' in str(refusal(spoilt(), errors="ignore"))


def test_a_faulty_column_may_be_an_iterator():
    frame = {"arrived": iter(["8:00", "soon", "8:02"]), "flags": iter(["pcd", None, "tea"])}
    log = Visits.from_frame(frame, date=date(2024, 1, 1), errors="drop")
    assert log.to_dict()["flags"] == ["pcd", "tea"]


WITH_GAPS = {
    "arrived": ["01/10/2024 08:20", "", "soon", "01/10/2024 08:00", None, "01/10/2024 08:10"],
    "unit": ["a", None, "a", "b", " ", "a"],
    "minutes": [1.0, None, -9.0, 15.0, None, 20.0],
}
each_library = pytest.mark.parametrize("library", [dict, pd.DataFrame, pl.DataFrame, pa.table])


@each_library
def test_rows_that_are_all_blank_are_no_visits(library):
    frame = {name: values[:2] + values[3:] for name, values in WITH_GAPS.items()}
    log = Visits.from_frame(library(frame))
    assert (len(log), len(log.dropped), "dropped" in repr(log)) == (3, 0, False)
    frame["unit"][1] = "a"
    with pytest.raises(InputError, match="the arrival time is missing") as caught:
        Visits.from_frame(library(frame))
    assert caught.value.rows == [1]


@each_library
def test_a_column_may_be_for_the_frames_rows_or_for_the_logs(library):
    frame = library(WITH_GAPS)
    log = through_a_pickle(Visits.from_frame(frame, errors="drop"))
    for each in log, log.replay(9, service=1):
        for service in frame["minutes"], [1, 15, 20]:
            assert each.replay(1, service=service).to_dict()["wait"] == [15, 0, 5]
        run = each.replay(1, service=15, patience=frame["minutes"])
        assert run.to_dict()["outcome"] == ["left", "served", "served"]
    with pytest.raises(InputError, match="differ in length"):
        log.replay(1, service=[1, 2, 3, 4])
    with pytest.raises(InputError, match="negative") as caught:
        log.replay(1, service=[1, 1, 1, 1, 1, -1])
    assert caught.value.rows == [5]


def test_a_mask_of_the_frame_gives_the_log_of_that_part_of_it():
    frame = pl.DataFrame(WITH_GAPS)
    log = Visits.from_frame(frame, errors="drop")
    is_a = frame["unit"] == "a"
    part, expected = log[is_a], Visits.from_frame(frame.filter(is_a), errors="drop")
    assert (part.to_dict(), part.dropped) == (expected.to_dict(), expected.dropped)
    assert part.dropped.to_dict()["row"] == [1]
    assert part.replay(1, service=frame.filter(is_a)["minutes"]).to_dict()["service"] == [1, 20]
    by_its_own_rows = log[np.array([True, False, True])]
    assert (by_its_own_rows.to_dict(), len(by_its_own_rows.dropped)) == (part.to_dict(), 0)
    for each in part, by_its_own_rows:
        with pytest.raises(InputError, match="differ in length"):
            each.replay(1, service=frame["minutes"].abs())
