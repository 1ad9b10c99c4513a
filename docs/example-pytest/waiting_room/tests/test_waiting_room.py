import csv
from datetime import date
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from waiting_room import WaitingRoom

from suavez import clinic_queue

TODAY = date(2018, 10, 10)


def test_the_only_patient_is_served():
    room = WaitingRoom(TODAY)
    room.join(date(1940, 1, 1))
    assert room.serve() == date(1940, 1, 1)


def test_one_morning():
    rows = csv.DictReader(Path("data/arrivals.csv").read_text().splitlines())
    room = WaitingRoom(TODAY)
    assert [room.join(date.fromisoformat(row["birth"])) for row in rows] == [0, 0, 1, 3]


@pytest.mark.points(3)
@example([date(1980, 5, 1), date(2011, 1, 1)])  # chance may never draw a seven-year-old
@given(st.lists(st.dates(date(1920, 1, 1), TODAY)))
def test_it_agrees_with_suavez(births):
    room, queue = WaitingRoom(TODAY), clinic_queue(TODAY)
    assert [room.join(birth) for birth in births] == [queue.join(birth).ahead for birth in births]
