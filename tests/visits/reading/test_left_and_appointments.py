"""The arguments that change what a row's times mean."""

from datetime import date, time

import pandas as pd
import polars as pl
import pytest
from support import through_a_pickle

from suavez import InputError, Visits

DAY = date(2024, 10, 1)
TICKETS = {
    "arrived": ["8:00", "8:01", "8:02", "8:03"],
    "called": ["8:05", "8:15", None, "8:16"],
    "ended": ["8:15", "7:00", "8:09", "8:30"],
}


@pytest.mark.parametrize("library", [dict, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    ("statuses", "values"),
    [
        (["ATENDIDO", "Cancelado ", "NÃO VEIO", None], ["CANCELADO", "nao veio", "TRANSFERIDO"]),
        (["ok", "CANCELADO", "ok", "ok"], "CANCELADO"),
        ([1, 9, 9, None], [9]),
        (["1", "9", "9", "1"], [9]),
        ([False, True, False, False], True),
        (["ok", None, "ok", "ok"], [None]),
    ],
)
def test_a_cancelled_ticket_was_not_served(library, statuses, values):
    frame = library(TICKETS | {"status": statuses})
    log = through_a_pickle(Visits.from_frame(frame, date=DAY, left={"status": values}))
    table = log.to_dict()
    assert table["outcome"] == ["served", "left", "left", "served"]
    assert (table["wait"], table["service"]) == ([5, None, None, 13], [10, None, None, 14])
    assert [end.time() for end in table["ended"][1:3]] == [time(8, 15), time(8, 9)]
    assert log.stats(within=15).to_dict()["within"] == [0.5]
    assert Visits.from_frame(table).to_dict() == table


@pytest.mark.parametrize(
    ("left", "error", "words"),
    [
        ({"status": ["CANCELADA"]}, InputError, "if it is 'CANCELADO', write that"),
        ({"situação": ["CANCELADO"]}, InputError, "no column 'situação'"),
        ("status", TypeError, "must be a dict"),
    ],
)
def test_a_left_that_names_nothing(left, error, words):
    with pytest.raises(error, match=words):
        Visits.from_frame(TICKETS | {"status": ["CANCELADO"] * 4}, date=DAY, left=left)


BOOKED = {
    "arrived": ["8:00", "8:05", "9:20", "9:00", "9:05", "9:10"],
    "due": ["9:00", "10:00", "9:00", None, "11:00", "11:00"],
    "called": ["9:16", "9:40", "9:30", "9:03", None, None],
    "ended": ["9:20", "9:45", "9:35", "9:10", "9:50", None],
}


@pytest.mark.parametrize("day", ["", "01/10/2024 "])
def test_a_wait_counts_from_the_later_of_arrival_and_appointment(day):
    frame = BOOKED | {"due": [due and day + due for due in BOOKED["due"]]}
    log = through_a_pickle(Visits.from_frame(frame, date=DAY, appointment="due"))
    table = log.to_dict()
    assert table["wait"] == [16, 0, 10, 3, None, None]
    starts = [f"{start:%H:%M}" for start in table["arrived"]]
    assert starts == ["09:00", "09:40", "09:20", "09:00", "09:50", "11:00"]
    assert log.replay(9).to_dict()["called"] == table["arrived"]
    assert Visits.from_frame(table).to_dict() == table


def test_appointments_around_midnight_and_in_another_zone():
    frame = {"arrived": ["23:50", "00:10"], "due": ["00:10", "23:50"], "called": ["00:15"] * 2}
    assert Visits.from_frame(frame, date=DAY, appointment="due").to_dict()["wait"] == [5, 5]
    frame = {"arrived": ["08:00-03:00"], "due": ["2024-10-01 12:00Z"], "called": ["09:16"]}
    assert Visits.from_frame(frame, date=DAY, appointment="due").to_dict()["wait"] == [16]


@pytest.mark.parametrize(
    ("due", "words"),
    [
        ("0:00", r'missing=\["0:00:00"\]'),
        ("01/10/2025 09:00", "is far from the arrival"),
        ("01/09/2024 09:00", "is far from the arrival"),
        ("21:00", "is far from the arrival"),
        ("encaixe", "is not a time"),
    ],
)
def test_an_appointment_that_would_take_away_a_wait(due, words):
    frame = BOOKED | {"due": [due, *BOOKED["due"][1:]]}
    with pytest.raises(InputError, match=f"row 0: .*{words}") as caught:
        Visits.from_frame(frame, date=DAY, appointment="due")
    assert caught.value.rows == [0]
