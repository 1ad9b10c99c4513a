"""The live queue, case by case. test_queue_model.py holds it to a naive list."""

import copy
import pickle
import random
from collections import UserDict
from datetime import date, datetime, time, timedelta, timezone
from types import MappingProxyType

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import DAY, days_before, through_a_pickle

from suavez import InputError, Policy, Ticket, clinic_queue


def test_a_crowd_with_one_birth_date_leaving_from_the_middle():
    rng = random.Random(4)
    queue = clinic_queue(DAY)
    queue.join_many(["01/03/1980"] * 5000)
    waiting = list(range(1, 5001))
    for _ in range(6000):
        position = rng.randrange(len(waiting))
        assert queue.position(waiting[position]) == position
        assert queue[position].number == waiting[position]
        queue.leave(waiting.pop(position))
        if rng.random() < 0.4:
            waiting.append(queue.join("01/03/1980").number)
    assert [queue.serve().number for _ in waiting] == waiting


def test_a_long_batch_on_top_of_a_used_queue():
    births = days_before(np.random.default_rng(5).integers(0, 40_000, 600_000))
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
    queue = clinic_queue(DAY)
    other = clinic_queue(DAY)
    queue.join("01/01/1990", "Ana")
    queue.join(DAY)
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
            step(queue)
        return queue

    def join(queue):
        queue.join("01/01/1990")

    served_early = queue_after(join, clinic_queue.serve, join)
    assert served_early == queue_after(join, clinic_queue.serve, join)
    assert served_early != queue_after(join, lambda queue: queue.leave(1), join)
    assert served_early != queue_after(join, join, clinic_queue.serve)
    assert clinic_queue(DAY) != clinic_queue(DAY, elder_min_age=60)
    second_first = queue_after(join, join, lambda queue: queue.serve(2), clinic_queue.serve)
    assert second_first != queue_after(join, join, clinic_queue.serve, clinic_queue.serve)
    at_a_desk = queue_after(join, lambda queue: queue.serve(desk=1), join)
    assert served_early != at_a_desk != queue_after(join, lambda queue: queue.serve(desk=2), join)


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


ADULT = "01/01/1990"
ELDER = "01/01/1950"


def law(**options):
    return clinic_queue(DAY, policy=Policy.brazil(), **options)


def test_a_ticket_that_is_kept_never_changes():
    queue = law()
    kept = []
    for number in range(1, 20):
        if number % 3 != 0:
            assert queue.join(ADULT, f"passing {number}").ahead == number - 1
        else:
            kept.append(queue.join(ADULT, f"kept {number}"))
    assert kept == [Ticket(n, f"kept {n}", ADULT, 28, "general", n - 1) for n in range(3, 20, 3)]


def test_a_no_show_comes_back_to_their_old_place():
    queue = law()
    first = queue.join(ADULT)
    second = queue.join(ADULT)
    assert queue.no_show(queue.serve()) == first
    queue.no_show(second)
    queue.join(ADULT)
    queue.join(ELDER)
    assert repr(queue).endswith("2 waiting, 0 served, 0 left, 2 no-show>")
    assert queue.to_dict()["state"] == ["no_show", "no_show", "waiting", "waiting"]
    assert (queue.stats().no_show, queue.stats().joined) == (2, 4)
    assert (queue.recall(2), queue.recall(first)) == (second, first)
    assert [ticket.number for ticket in queue] == [4, 1, 2, 3]
    queue.leave(3)
    for call, number in (queue.recall, 1), (queue.recall, 3), (queue.no_show, 3), (queue.serve, 3):
        with pytest.raises(KeyError, match=f"ticket {number} is not"):
            call(number)


@pytest.mark.parametrize(
    "at",
    ["08:05", "8h05", "8:05 AM", time(8, 5), datetime(2018, 10, 10, 8, 5), "10/10/2018 08:05",
     pd.Timestamp("2018-10-10 08:05", tz="America/Sao_Paulo"), np.datetime64("2018-10-10T08:05"),
     timedelta(hours=8, minutes=5), pa.scalar(time(8, 5))],
    ids=repr,
)  # fmt: skip
def test_every_kind_of_time(at):
    one = law()
    many = law()
    one.join(ADULT, at=at)
    many.join_many([ADULT], at=[at])
    assert one == many
    assert one.to_dict()["arrived"] == [datetime(2018, 10, 10, 8, 5)]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda q: q.join(ADULT, at="08:04"), InputError, "never run backwards"),
        (lambda q: q.serve(at="08:04"), InputError, "08:04 is before 10/10/2018 08:05"),
        (lambda q: q.leave(1, at="08:04"), InputError, "backwards"),
        (lambda q: q.no_show(1, at="08:04"), InputError, "backwards"),
        (lambda q: q.join_many([ADULT] * 2, at=["09:00", "08:30"]), InputError, "row 1: .*backw"),
        (lambda q: q.join_many([ADULT] * 2, at=["09:00"]), InputError, "births has 2 and at has 1"),
        (lambda q: q.join(ADULT, at="10/10/2019 09:00"), InputError, "not on the service day"),
        (lambda q: q.join(ADULT, at="25:00"), InputError, "not a time"),
        (lambda q: q.join(ADULT, at=9), TypeError, "time of day"),
        (lambda q: q.join(ADULT, flags=["vip"]), InputError, '"vip"; it knows pregnant, lact'),
        (lambda q: q.ahead(ADULT, flags=1), InputError, 'no flag "1"'),
        (lambda q: q.join(ADULT, flags=True), TypeError, "a flag is a name"),
        (lambda q: q.join_many([ADULT] * 2, flags=[None, "vip"]), InputError, "row 1: .*vip"),
        (lambda q: q.join_many([ADULT], flags={"vip": [False]}), InputError, "vip"),
        (lambda q: q.join_many([ADULT], flags={"autism": ["maybe"]}), InputError, "row 0"),
        (lambda q: q.update(1, flags="autism", at="08:04"), InputError, "backwards"),
        (lambda q: q.update(1, flags="gestante e vip"), InputError, 'no flag "vip"'),
        (lambda q: q.update(2, flags="autism"), KeyError, "ticket 2 is not waiting"),
        (lambda q: q.update(1), TypeError, "flags"),
        (lambda q: q.finish(1), KeyError, "ticket 1 is not being served"),
        (lambda q: q.serve(desk=1.5), TypeError, "a whole number or a name"),
        (lambda q: q.explain(1, lang="fr"), ValueError, '"en" or "pt"'),
    ],
)
def test_bad_flags_and_times_change_nothing(call, error, words):
    queue = law()
    queue.join(ADULT, at="08:05")
    before = pickle.dumps(queue)
    running = iter(queue)
    with pytest.raises(error, match=words):
        call(queue)
    assert (pickle.dumps(queue), next(running).number) == (before, 1)


@pytest.mark.parametrize("mapping", [dict, UserDict, MappingProxyType])
def test_a_flag_answered_no_gives_no_priority(mapping):
    answers = mapping({"pregnant": False, "blood_donor": "sim"})
    queue = law()
    queue.join(ADULT, flags=answers)
    queue.join_many([ADULT], flags=[answers])
    assert queue.to_dict()["flags"] == ["blood_donor"] * 2


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_flags_times_and_blank_names_from_a_frame(frame):
    expected = law()
    expected.join(ADULT, "Ana", at="08:00")
    expected.join(ADULT, flags=["pregnant", "autism"], at="08:01")
    expected.join(ADULT, flags="blood_donor")
    table = frame(
        {
            "born": [ADULT] * 3,
            "name": ["Ana", "", " "],
            "at": ["08:00", "08:01", None],
            "lists": [[], ["autism", "Gestante"], ["doador"]],
            "texts": ["", "pregnant; autism", "blood donor"],
            "g": ["N", "Sim", None],
            "a": [0, 1, 0],
            "d": [False, False, True],
        }
    )
    options = {"name": "name", "policy": Policy.brazil()}
    for flags in "lists", "texts", {"gestante": "g", "autism": "a", "blood_donor": "d"}:
        assert clinic_queue.from_frame(table, DAY, flags=flags, at="at", **options) == expected
    for out in expected.to_pandas(), expected.to_polars(), expected.to_dict():
        assert clinic_queue.from_frame(out, DAY, flags="flags", at="arrived", **options) == expected


def test_explanations_follow_the_policy_in_either_language():
    queue = law()
    queue.join_many(["01/01/1930", ELDER, ELDER, ADULT, ADULT], [None] * 4 + ["Clara"])
    assert queue.explain(5).groups == {"80+": 1, "priority": 2, "donor": 0, "general": 1}
    assert str(queue.explain(4)) == (
        "Ticket 4 has 3 people ahead: 1 in the 80+ group and 2 in the priority group."
    )
    assert str(queue.explain(5, lang="pt")) == (
        "A senha 5 (Clara) tem 4 pessoas à frente: 1 no grupo 80+, 2 no grupo prioritário e 1 no "
        "grupo geral."
    )
    assert str(queue.explain(1, "pt")) == "A senha 1 é a próxima: não há ninguém à frente."
    assert queue.stats().to_dict()["count"] == [1, 2, 0, 2]


def test_a_policy_or_thresholds_but_not_both():
    assert (law().policy, law().child_max_age) == (Policy.brazil(), None)
    assert clinic_queue(DAY, policy=Policy.exercise(12)) == clinic_queue(DAY, child_max_age=12)
    with pytest.raises(TypeError, match="not both"):
        law(child_max_age=12)
    with pytest.raises(TypeError, match="Policy"):
        clinic_queue(DAY, policy="brazil")


class ByInit(clinic_queue):
    __slots__ = ("ward",)

    def __init__(self, ward, day=DAY):
        super().__init__(day, policy=Policy.brazil())
        self.ward = ward


class ByNew(clinic_queue):
    def __new__(cls, ward, day=DAY):
        queue = super().__new__(cls, day, policy=Policy.brazil())
        queue.ward = ward
        return queue


@pytest.mark.parametrize("cls", [ByInit, ByNew])
@pytest.mark.parametrize("arguments", [("B",), ("B", DAY), ("01/01/2000",)])
def test_a_subclass_may_have_its_own_constructor_and_slots(cls, arguments):
    queue = cls(*arguments)
    queue.join(ADULT, flags="pregnant")
    for twin in queue.copy(), copy.deepcopy(queue), through_a_pickle(queue):
        assert (type(twin), twin.ward, twin.day, twin) == (cls, arguments[0], DAY, queue)


def test_a_subclass_that_leaves_the_day_to_new():
    class Counted:
        def __init__(self, day):
            self.opened = day

    class Mixed(clinic_queue, Counted):
        pass

    class Silent(clinic_queue):
        def __init__(self, *_):
            super().__init__()

    assert (Mixed(DAY).opened, Mixed(DAY).day, Silent(DAY).day) == (DAY, DAY, DAY)
    forgetful = Silent("no day")
    assert repr(forgetful) == "<Silent with no service day>"
    for use in (
        lambda: forgetful.day,
        lambda: forgetful.join(date.min),
        lambda: forgetful.join(ADULT, flags="pregnant"),
        lambda: forgetful.join_many([]),
        lambda: pickle.dumps(forgetful),
        forgetful.to_dict,
        forgetful.stats,
    ):
        with pytest.raises(InputError, match="must pass the day"):
            use()
    with pytest.raises(TypeError, match=r"clinic_queue\(\) missing 1 required"):
        clinic_queue()
