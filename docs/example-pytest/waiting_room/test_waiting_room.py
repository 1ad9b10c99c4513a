"""Write the class WaitingRoom. Children of up to 6 go first, the youngest first. Then come the
others, the oldest first. People who were born on the same day keep their order of arrival."""

from datetime import date

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from waiting_room import WaitingRoom

from suavez import clinic_queue

TODAY = date(2018, 10, 10)


def test_the_first_has_nobody_ahead():
    assert WaitingRoom(TODAY).join(date(1980, 5, 1)) == 0


def test_a_child_goes_before_an_elder():
    room = WaitingRoom(TODAY)
    room.join(date(1940, 1, 1))
    room.join(date(2015, 10, 10))
    assert room.serve() == date(2015, 10, 10)


@pytest.mark.hidden
@pytest.mark.parametrize(("day", "ahead"), [(10, 1), (11, 0)])
def test_childhood_ends_on_the_seventh_birthday(day, ahead):
    room = WaitingRoom(TODAY)
    room.join(date(1980, 5, 1))
    assert room.join(date(2011, 10, day)) == ahead


@pytest.mark.points(4)
@example([date(1980, 5, 1), date(2011, 1, 1)])  # chance may never draw a seven-year-old
@given(st.lists(st.dates(date(1920, 1, 1), TODAY)))
def test_it_agrees_with_suavez(births):
    room, queue = WaitingRoom(TODAY), clinic_queue(TODAY)
    assert [room.join(birth) for birth in births] == [queue.join(birth).ahead for birth in births]
