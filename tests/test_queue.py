"""The stateful queue against a naive model."""

import pickle
import random
from datetime import date, datetime, timedelta, timezone

import numpy as np
import oracle
import pandas as pd
import pyarrow as pa
import pytest
import support
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from support import DAY

from suavez import InputError, Ticket, clinic_queue


class QueueAgainstList(RuleBasedStateMachine):
    @initialize(day=support.days, ages=st.sampled_from([(6, 65), (0, 1), (17, 60)]))
    def open(self, day, ages):
        self.day, self.thresholds = day, {"child_max_age": ages[0], "elder_min_age": ages[1]}
        self.queue = clinic_queue(day, **self.thresholds)
        self.waiting, self.states, self.overtaken = [], [], []

    def ahead(self, born):
        mine = oracle.priority(born, self.day, **self.thresholds)
        return sum(
            oracle.priority(t.born, self.day, **self.thresholds) <= mine for t in self.waiting
        )

    def admit(self, born, name):
        group, ahead = oracle.group(born, self.day, **self.thresholds), self.ahead(born)
        ticket = Ticket(len(self.states) + 1, name, born, oracle.age(born, self.day), group, ahead)
        for behind in self.waiting[ahead:]:
            self.overtaken[behind.number - 1] += 1
        self.waiting.insert(ahead, ticket)
        self.states.append("waiting")
        self.overtaken.append(0)
        return ticket

    def dismiss(self, ticket, state):
        self.waiting.remove(ticket)
        self.states[ticket.number - 1] = state
        assert ticket not in self.queue
        assert ticket.number not in self.queue

    @rule(data=st.data(), name=st.none() | support.labels)
    def join(self, data, name):
        born = data.draw(support.births(self.day))
        assert self.queue.ahead(born) == self.ahead(born)
        assert self.queue.join(born, name) == self.admit(born, name)

    @rule(data=st.data(), name=st.none() | support.labels)
    def join_many(self, data, name):
        births = data.draw(st.lists(support.births(self.day), max_size=8))
        ahead = self.queue.join_many(births, name and [name] * len(births))
        assert ahead.tolist() == [self.admit(born, name).ahead for born in births]

    @precondition(lambda self: self.waiting)
    @rule()
    def serve(self):
        assert self.queue.peek() == self.queue.serve() == self.waiting[0]
        self.dismiss(self.waiting[0], "served")

    @precondition(lambda self: self.waiting)
    @rule(data=st.data(), by_number=st.booleans())
    def leave(self, data, by_number):
        ticket = data.draw(st.sampled_from(self.waiting))
        assert self.queue.leave(ticket.number if by_number else ticket) == ticket
        self.dismiss(ticket, "left")

    @rule()
    def go_on_from_a_pickle(self):
        restored = pickle.loads(pickle.dumps(self.queue))
        assert restored == self.queue
        self.queue = restored

    @invariant()
    def agrees(self):
        # On a copy, so that looking does not build the index of the queue under test.
        queue = self.queue.copy()
        table = queue.to_dict()
        assert (table["state"], table["overtaken"]) == (self.states, self.overtaken)
        assert (len(queue), list(queue)) == (len(self.waiting), self.waiting)
        for position, ticket in enumerate(self.waiting):
            assert queue.position(ticket) == table["position"][ticket.number - 1] == position
            why, groups = queue.explain(ticket), [t.group for t in self.waiting[:position]]
            assert [why.child, why.elder, why.general] == list(map(groups.count, oracle.GROUPS))


TestQueueAgainstList = QueueAgainstList.TestCase


def test_a_crowd_with_one_birth_date_leaving_from_the_middle():
    rng, queue = random.Random(4), clinic_queue(DAY)
    queue.join_many(["01/03/1980"] * 5000)
    waiting = list(range(1, 5001))
    for _ in range(6000):
        position = rng.randrange(len(waiting))
        assert (queue.position(waiting[position]), queue[position].number) == (
            position,
            waiting[position],
        )
        queue.leave(waiting.pop(position))
        if rng.random() < 0.4:
            waiting.append(queue.join("01/03/1980").number)
    assert [queue.serve().number for _ in waiting] == waiting


def test_a_long_batch_on_top_of_a_used_queue():
    births = np.datetime64(DAY) - np.random.default_rng(5).integers(0, 40_000, 600_000)
    queue = clinic_queue(DAY)
    queue.join_many(births[:10])
    queue.leave(queue.join(DAY))
    assert np.array_equal(queue.join_many(births[10:]), clinic_queue.ranks(DAY, births)[10:])
    assert queue[0].born == births.max().item()
    assert queue.position(queue[-1]) == 599_999


def test_an_empty_queue():
    queue = clinic_queue(DAY)
    for call in queue.peek, queue.serve:
        with pytest.raises(IndexError, match="nobody is waiting"):
            call()
    assert queue.join_many([]).dtype == clinic_queue.ranks(DAY, []).dtype == np.int64
    assert (queue.day, queue.child_max_age, queue.elder_min_age, bool(queue)) == (DAY, 6, 65, False)


@pytest.mark.parametrize("method", ["position", "leave", "explain"])
def test_a_ticket_that_is_not_waiting_here(method):
    queue, other = clinic_queue(DAY), clinic_queue(DAY)
    queue.join("01/01/1990", "Ana"), queue.join(DAY)
    for ticket in other.join("01/01/1990", "Bia"), queue.serve(), 2, 0, -1, 3, 2**32 + 1, 10**30:
        with pytest.raises(KeyError, match="not waiting here"):
            getattr(queue, method)(ticket)
    for wrong in "1", 1.0, True, None:
        with pytest.raises(TypeError):
            getattr(queue, method)(wrong)
    assert np.int64(1) in queue


def test_equality_covers_the_history():
    def queue_after(*steps):
        queue = clinic_queue(DAY)
        for step in steps:
            queue.join("01/01/1990") if step == "join" else step(queue)
        return queue

    served_early = queue_after("join", clinic_queue.serve, "join")
    assert served_early == queue_after("join", clinic_queue.serve, "join")
    assert served_early != queue_after("join", lambda queue: queue.leave(1), "join")
    assert served_early != queue_after("join", "join", clinic_queue.serve)
    assert clinic_queue(DAY) != clinic_queue(DAY, elder_min_age=60)


@pytest.mark.parametrize(
    ("thresholds", "error"),
    [
        ({"child_max_age": 65}, ValueError),
        ({"elder_min_age": 6}, ValueError),
        ({"child_max_age": -1}, ValueError),
        ({"elder_min_age": 10**30}, ValueError),
        ({"child_max_age": 6.5}, TypeError),
        ({"child_max_age": "6"}, TypeError),
    ],
)
def test_bad_thresholds(thresholds, error):
    with pytest.raises(error):
        clinic_queue(DAY, **thresholds)
    with pytest.raises(error):
        clinic_queue.ranks(DAY, [], **thresholds)


@pytest.mark.parametrize(
    "born",
    [
        datetime(1969, 5, 2, 23, 59),
        datetime(1969, 5, 2, 23, tzinfo=timezone(timedelta(hours=-3))),
        pd.Timestamp("1969-05-02 23:00", tz="America/Sao_Paulo"),
        np.datetime64("1969-05-02T23:59:59", "ns"),
        np.str_("02/05/1969"),
        pa.scalar(date(1969, 5, 2)),
        " 2.5.1969 ",
        "02/05/1969 00:00",
        "1969-05-02T23:30:00.5-03:00",
    ],
    ids=repr,
)
def test_every_kind_of_date(born):
    assert clinic_queue(DAY).join(born).born == clinic_queue(born).day == date(1969, 5, 2)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["11/10/2018"], InputError),
        (["01/01/1990 25:00"], InputError),
        (["01/01/1990 or so"], InputError),
        ([pd.NaT], InputError),
        ([np.datetime64("20000-01-01")], InputError),
        ([pd.Timestamp(np.datetime64("20000-01-01", "s"))], InputError),
        (["01/01/1990", " "], InputError),
        ([19900101], TypeError),
        ([np.datetime64("1990")], TypeError),
        (["01/01/1990", 7], TypeError),
    ],
    ids=repr,
)
def test_a_bad_patient_changes_nothing(arguments, error):
    queue = clinic_queue(DAY)
    with pytest.raises(error):
        queue.join(*arguments)
    assert queue == clinic_queue(DAY)


def test_the_ends_of_the_calendar():
    assert clinic_queue(date.min).join(date.min).age == 0
    assert clinic_queue(date.max).join("31/12/9849").age == 150
    with pytest.raises(InputError, match="before the year 1"):
        clinic_queue(date.min).join(np.datetime64("0000-12-31"))


@pytest.mark.parametrize("number", [-1, 2**32, 10**30, -(10**30)])
def test_an_impossible_ticket_number_gets_the_range(number):
    with pytest.raises(KeyError, match="numbers run from 1 to 4294967295"):
        clinic_queue("10/10/2018").leave(number)
