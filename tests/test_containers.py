"""What the three classes and their records share, and `sbc` and `lifeboat` themselves."""

import bisect
import copy
import datetime
import gc
import random
import weakref
from decimal import Decimal
from itertools import product

import oracle
import pytest
import support
from hypothesis import given
from hypothesis import strategies as st
from support import through_a_pickle

from suavez import Event, InputError, Person, clinic_queue, lifeboat, sbc


def add(container, i):
    if isinstance(container, sbc):
        return container.add(f"cause {i}", i, i * 7 % 11)
    if isinstance(container, lifeboat):
        return container.add(f"name {i}", "FM"[i % 2], i * 7 % 90)
    return container.join(f"01/01/{2017 - i * 7 % 90}", f"name {i}")


def filled(cls, size=12):
    container = cls("10/10/2018") if issubclass(cls, clinic_queue) else cls()
    for i in range(size):
        add(container, i)
    return container


each_class = pytest.mark.parametrize("cls", [sbc, lifeboat, clinic_queue])


@each_class
def test_indexing_and_slices_are_those_of_a_list(cls):
    container = filled(cls)
    records = list(container)
    assert len(container) == len(records) == 12
    assert list(reversed(container)) == records[::-1]
    assert [container[i] for i in range(-12, 12)] == records * 2
    ends = [None, 0, 3, -3, 99, -99, 10**30]
    for start, stop, step in product(ends, ends, [None, 2, -1, -5]):
        assert container[start:stop:step] == records[start:stop:step]
    for index in 12, -13, 10**30, -(10**30):
        with pytest.raises(IndexError):
            container[index]
    for index in "1", 1.0, None:
        with pytest.raises(TypeError):
            container[index]


@each_class
def test_membership(cls):
    container = filled(cls)
    assert all(record in container for record in container)
    assert add(filled(cls), 99) not in container
    assert not any(other in container for other in (None, "name 1", 1.5, True, [], 10**30))


@each_class
@pytest.mark.parametrize("duplicate", [lambda x: x.copy(), copy.copy, copy.deepcopy])
def test_copies_are_equal_and_independent(cls, duplicate):
    original = filled(cls)
    twin = duplicate(original)
    assert type(twin) is cls
    assert twin == original
    add(twin, 50)
    assert twin != original
    assert original == filled(cls) != list(original)


class Ward(clinic_queue):
    def __new__(cls, floor):
        return super().__new__(cls, "10/10/2018")

    def __init__(self, floor):
        self.floor = floor


@pytest.mark.parametrize("duplicate", [Ward.copy, copy.deepcopy, through_a_pickle])
def test_a_subclass_keeps_its_class_and_attributes(duplicate):
    ward = Ward(3)
    add(ward, 1)
    twin = duplicate(ward)
    assert (type(twin), twin.floor, twin) == (Ward, 3, ward)


class Ship(lifeboat):
    __slots__ = ("ship", "unset")

    def __init__(self, ship):
        super().__init__()
        self.ship = ship


class Paper(sbc):
    __slots__ = ("__dict__", "__price")

    def __init__(self, title, *, price):
        self.title = title
        self.__price = price


class Wing(clinic_queue):
    __slots__ = ("__dict__", "floor")


@pytest.mark.parametrize(
    "duplicate",
    [lambda x: x.copy(), copy.copy, copy.deepcopy, lambda x: through_a_pickle(x, protocol=0)],
)
def test_a_subclass_has_its_own_constructor_and_slots(duplicate):
    ship = Ship("Novotanic")
    paper = Paper("Folha", price=3)
    wing = Wing("10/10/2018")
    wing.floor = 2
    wing.nurse = "Ana"
    for original, attributes in [
        (ship, {"ship": "Novotanic"}),
        (paper, {"title": "Folha", "_Paper__price": 3}),
        (wing, {"floor": 2, "nurse": "Ana"}),
    ]:
        add(original, 1)
        twin = duplicate(original)
        assert (type(twin), twin, hasattr(twin, "unset")) == (type(original), original, False)
        assert {name: getattr(twin, name) for name in attributes} == attributes


@pytest.mark.parametrize("cls", [sbc, lifeboat, type("Plain", (lifeboat,), {})])
def test_arguments_that_nothing_takes_are_refused(cls):
    with pytest.raises(TypeError, match="takes no arguments"):
        cls([])
    with pytest.raises(TypeError, match="takes no arguments"):
        cls(seats=3)


def test_a_cycle_through_an_iterator_is_collected():
    ward = Ward(3)
    ward.cursor = iter(ward)
    alive = weakref.ref(ward)
    del ward
    gc.collect()
    assert alive() is None


@each_class
def test_changing_while_iterating_raises(cls):
    container = filled(cls)
    running = iter(container)
    finished = iter(container)
    next(running)
    list(finished)
    add(container, 50)
    with pytest.raises(RuntimeError, match="changed during iteration"):
        next(running)
    assert list(finished) == []


@each_class
def test_repr_is_bounded_and_containers_are_unhashable(cls):
    assert cls.__name__ in repr(filled(cls, 0))
    assert len(repr(filled(cls, 5000))) < 100
    with pytest.raises(TypeError, match="unhashable"):
        hash(filled(cls))


@each_class
def test_records_are_values(cls):
    first, second = filled(cls)[:2]
    rebuilt = type(first)(*(getattr(first, field) for field in first.__match_args__))
    assert len({first, rebuilt, filled(cls)[0], second}) == 2
    assert eval(repr(first), {"datetime": datetime, type(first).__name__: type(first)}) == first
    with pytest.raises(AttributeError):
        setattr(first, first.__match_args__[0], 1)
    with pytest.raises(TypeError):
        sorted([first, second])


shocks = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([0.0, -0.0, 1.0])


@support.fewer_examples
@given(
    st.lists(st.tuples(support.labels, st.integers(0, 3), shocks), min_size=1), st.integers(1, 20)
)
def test_sbc_agrees_with_the_oracle(events, looks_every):
    news = sbc()
    for count, event in enumerate(events, 1):
        assert news.add(*event) == Event(*event)
        if count % looks_every == 0:
            assert news.headline() == oracle.headline(events[:count])
    assert list(news) == [Event(*event) for event in sorted(events, key=lambda event: -event[2])]


@support.fewer_examples
@given(st.lists(support.people), st.integers(1, 20))
def test_lifeboat_agrees_with_the_oracle(people, looks_every):
    boat = lifeboat()
    for count, person in enumerate(people, 1):
        boat.add(*person)
        if count % looks_every == 0:
            assert boat[-1] == Person(*oracle.boarding_order(people[:count])[-1])
    assert list(boat) == [Person(*person) for person in oracle.boarding_order(people)]


def test_no_events_no_headline():
    with pytest.raises(IndexError, match="no events"):
        sbc().headline()


def test_values_are_normalised():
    ada = lifeboat().add(" Ada\xa0", "feminino", 0.92, doctor="N", programmer=1)
    assert ada == Person("Ada", "F", 0, doctor=False, programmer=True)
    assert Event("a", Decimal(2**53 + 1), Decimal("0.5")) == Event("a", 2**53 + 1, 0.5)
    assert hash(Event("a", 1.0, -0.0)) == hash(Event("a", 1, 0))


@pytest.mark.parametrize(
    ("cls", "arguments", "error"),
    [
        (sbc, ("", 1, 1), InputError),
        (sbc, ("a\nb", 1, 1), InputError),
        (sbc, ("\ud800", 1, 1), InputError),
        (sbc, ("a", -1, 1), InputError),
        (sbc, ("a", 1.5, 1), InputError),
        (sbc, ("a", 10**400, 1), InputError),
        (sbc, ("a", 1, float("nan")), InputError),
        (sbc, ("a", 1, float("inf")), InputError),
        (sbc, (1, 1, 1), TypeError),
        (sbc, ("a", "1", 1), TypeError),
        (sbc, ("a", True, 1), TypeError),
        (lifeboat, ("a", "X", 1), InputError),
        (lifeboat, ("a", "F", -1), InputError),
        (lifeboat, ("a", "F", 151), InputError),
        (lifeboat, ("a", "F", None), InputError),
        (lifeboat, ("a", "F", 1, 2), InputError),
        (lifeboat, ("a", "F", 1, None), InputError),
        (lifeboat, ("a", 1, 1), TypeError),
        (lifeboat, ("a", "F", "1"), TypeError),
        (lifeboat, ("a", "F", 1, []), TypeError),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_record_changes_nothing(cls, arguments, error):
    container = filled(cls)
    running = iter(container)
    with pytest.raises(error):
        container.add(*arguments)
    assert list(running) == list(filled(cls))


def test_adding_and_reading_in_turn_agrees_with_a_sorted_list():
    rng = random.Random(7)
    news = sbc()
    expected = []
    for row in range(12_000):
        event = news.add(f"cause {row}", row, rng.choice([rng.randrange(5), rng.random(), row]))
        bisect.insort(expected, event, key=lambda event: -event.shock)
        if rng.random() < 0.5:
            rank = rng.randrange(len(expected))
            assert (news[0], news[rank], event in news) == (expected[0], expected[rank], True)
        if row % 3000 == 0:
            # The original stays alive, so the copy shares its memory until it changes.
            original = news
            news = original.copy()
    assert list(news) == expected
    assert news == sbc.from_frame(news.to_dict()) == through_a_pickle(news)
