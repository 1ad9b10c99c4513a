"""A live queue's whole day: updates, desks, ends, the night, and its table and log."""

import io
import random
from datetime import date, datetime, timedelta

import pandas as pd
import pytest

from suavez import InputError, Policy, Visits, clinic_queue

DAY = date(2024, 10, 10)
ADULT = "01/01/1990"


def at(hour, minute, day=10):
    return datetime(2024, 10, day, hour, minute)


def morning():
    """Ana is served, Bia leaves, Caio is a no-show, Davi gets worse, and Eva waits behind him."""
    queue = clinic_queue(DAY, policy=Policy.manchester())
    for minute, (name, colour) in enumerate(
        [("Ana", "red"), ("Bia", "green"), ("Caio", "yellow"), ("Davi", "blue"), ("Eva", "orange")]
    ):
        queue.join(ADULT, name, flags=colour, at=f"08:0{minute}")
    ana = queue.serve(at="08:05", desk=2)
    queue.leave(2, at="08:10")
    queue.no_show(queue.serve(3, at="08:15", desk=1), at="08:17")
    queue.finish(ana, at="08:20")
    queue.update(4, flags=["orange"], at="08:40")
    return queue


def test_an_update_keeps_the_number_and_the_arrival():
    queue = clinic_queue(DAY, policy=Policy.manchester())
    earlier, worse, later = (
        queue.join(ADULT, flags=flag) for flag in ("orange", "green", "orange")
    )
    updated = queue.update(worse, flags=["orange"])
    assert (updated.number, updated.group, updated.ahead, worse.group) == (2, "orange", 1, "green")
    assert list(queue) == [earlier, updated, later]
    assert (queue.position(worse), queue.stats().joined, queue.stats().left) == (1, 3, 0)


def test_a_crowd_that_keeps_changing_groups():
    rng = random.Random(3)
    colours = ["red", "orange", "yellow"]
    groups = {number: rng.choice([1, 2]) for number in range(1, 2001)}
    queue = clinic_queue(DAY, policy=Policy.manchester())
    queue.join_many([ADULT] * len(groups), flags=[colours[group] for group in groups.values()])
    for _ in range(8):
        for number in rng.sample(sorted(groups), 500):
            groups[number] = rng.randrange(3)
            queue.update(number, flags=colours[groups[number]])
            if rng.random() < 0.2:
                queue.recall(queue.no_show(number))
        order = sorted(groups, key=lambda number: (groups[number], number))
        assert [ticket.number for ticket in queue] == order
        assert [queue.position(number) for number in order] == list(range(len(order)))
        for number in order[:100]:
            assert queue.serve().number == number
            del groups[number]


def test_a_service_finishes_once():
    queue = morning()
    for call in queue.finish, queue.no_show, queue.recall:
        with pytest.raises(KeyError, match="ticket 1 is not"):
            call(1)
    assert repr(queue).endswith("2 waiting, 1 served, 1 left, 1 no-show>")


def test_the_table_and_the_log_lose_no_time():
    table = morning().to_dict()
    assert list(table)[-5:] == ["flags", "arrived", "called", "ended", "desk"]
    assert table["called"] == [at(8, 5), None, None, None, None]
    log = morning().to_visits().to_dict()
    assert log["outcome"] == ["served", "left", "left", "unserved", "unserved"]
    assert log["called"] == [at(8, 5), None, at(8, 15), None, None]
    assert log["ended"] == table["ended"] == [at(8, 20), at(8, 10), at(8, 15), None, None]
    assert (log["wait"][:3], log["service"][:3]) == ([5, None, None], [15, None, None])
    assert log["desk"] == table["desk"] == [2, None, 1, None, None]
    assert log["group"][3] == "orange"
    assert Visits.from_frame(log, triage="group", policy=Policy.manchester()).to_dict() == log


def test_a_desk_may_have_a_name():
    queue = clinic_queue(DAY)
    queue.join_many([ADULT] * 3)
    for desk in " Dra. Luz ", 2, "":
        queue.serve(desk=desk)
    assert queue.to_dict()["desk"] == ["Dra. Luz", "2", None]


def test_a_live_day_can_be_calibrated():
    """One desk takes 4 minutes for each visit, and loses 1 after it."""
    queue = clinic_queue(DAY, policy=Policy.fifo())
    steps = []
    for row in range(60):
        steps.append((3 * row, lambda at: queue.join(ADULT, at=at)))
        steps.append((5 * row + 0.1, lambda at: queue.serve(at=at, desk="A")))
        steps.append((5 * row + 4.1, lambda at, number=row + 1: queue.finish(number, at=at)))
    for minutes, step in sorted(steps, key=lambda step: step[0]):
        step(at(8, 0) + timedelta(minutes=minutes))
    fitted = queue.to_visits().calibrate(within=30)
    assert fitted.pause == pytest.approx(1, abs=0.15)
    assert fitted.desks == {DAY: {"08:00": 1, "13:00": 0}}


def through_a_csv(queue):
    return pd.read_csv(io.StringIO(queue.to_pandas().to_csv(index=False)))


@pytest.mark.parametrize(
    "way_out", [clinic_queue.to_dict, clinic_queue.to_pandas, clinic_queue.to_polars, through_a_csv]
)
def test_only_those_who_waited_wait_again(way_out):
    queue = morning()
    frame = way_out(queue)
    back = clinic_queue.from_frame(frame, DAY, policy=queue.policy)
    assert [(ticket.number, ticket.name) for ticket in back] == [(4, "Davi"), (5, "Eva")]
    assert (back.recall(3).name, back.join(ADULT, flags="red").number) == ("Caio", 6)

    timed = clinic_queue.from_frame(frame, DAY, policy=queue.policy, at="arrived")
    # A table has no time for an update, which was the last thing that this queue saw.
    last_seen = {"waited_until": [None] * 3 + [at(8, 20)] * 2}
    assert timed.to_visits().to_dict() == queue.to_visits().to_dict() | last_seen
    everyone = clinic_queue.from_frame(frame, DAY, policy=queue.policy, state=None)
    assert (len(everyone), everyone[0].name) == (5, None)


def test_only_the_desks_of_calls_are_read():
    frame = {"born": [ADULT] * 3, "state": ["waiting", "left", "served"], "desk": [0.5, 1.5, 2]}
    assert clinic_queue.from_frame(frame, DAY).to_dict()["desk"] == [None, None, 2]
    with pytest.raises(TypeError, match="row 1: the desk must be a whole number or a name"):
        clinic_queue.from_frame(frame | {"state": ["waiting", "no_show", "served"]}, DAY)


def test_a_column_of_other_states():
    frame = {"born": [ADULT] * 2, "name": ["Ana", "Bia"]}
    assert [t.name for t in clinic_queue.from_frame(frame | {"state": ["SP", "RJ"]}, DAY)] == [
        None
    ] * 2
    with pytest.raises(InputError, match=r"row 1: the state is none of waiting.*state=None"):
        clinic_queue.from_frame(frame | {"state": ["Waiting ", "done"]}, DAY)


def test_the_night_runs_past_midnight():
    queue = clinic_queue(DAY)
    queue.join(ADULT, at="23:50")
    queue.serve(at="00:10")
    with pytest.raises(InputError, match="never run backwards"):
        queue.join(ADULT, at="23:55")
    queue.join_many([ADULT] * 2, at=["00:20", "06:00"])
    assert queue.to_dict()["arrived"] == [at(23, 50), at(0, 20, day=11), at(6, 0, day=11)]
    assert queue.to_visits().to_dict()["wait"][0] == 20

    night = clinic_queue.from_frame({"born": [ADULT] * 2, "at": ["23:50", "00:10"]}, DAY, at="at")
    assert night.to_dict()["arrived"] == [at(23, 50), at(0, 10, day=11)]
