"""Seeded cases, from the statement's bounds and from what programs tend to assume.

A seed must always give the same cases, so the order of the random draws cannot change.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from random import Random
from string import punctuation

from suavez.grading._programs.builtin.lifeboat.statement import MOST_PEOPLE, OLDEST, Row

_Traits = tuple[bool, int, bool, bool]
"""A row without its name: woman, age, doctor and programmer."""
_FIRST = "Ana Bia Caio Davi Eva Fabio Gil Hugo Iara Joao Katia Leo Mara Nilo Olga Rui Sara Zeca"
_LAST = "Alves Braga Costa Dias Faria Gomes Lima Melo Nunes Porto Reis Souza Teles Vaz"
_ODD_NAMES = [
    *("F", "M", "S", "N", "x", "Joana D'Arc", "Ana-Luz", "Rui Vaz Jr.", "JOAO LIMA", "maria reis"),
    *("Pedro 2", "R2 D2", "7 Mares", "Ana", "Ana Maria", "Nome", "Silva, Rui", 'Rui "Ze" Vaz'),
    *(f"{first} {initial}" for first, initial in product(["Gil", "S", "F"], "FMSN")),
    *(f"Leo{mark}{mark}s {mark}" for mark in punctuation.replace(";", "")),
    "Maria de Fatima dos Santos Albuquerque Cavalcanti e Carvalho",
]
_SAMPLE = [
    Row("Bill Gates", woman=False, age=65, doctor=False, programmer=True),
    Row("Manoel Joaquim", woman=False, age=25, doctor=False, programmer=False),
    Row("Maria Silva ", woman=True, age=45, doctor=False, programmer=False),
    Row("Drauzio Varela", woman=False, age=60, doctor=True, programmer=False),
    Row("Ada Lovelace", woman=True, age=50, doctor=False, programmer=True),
    Row("Jose Silva", woman=False, age=18, doctor=False, programmer=False),
    Row("Zezinho", woman=False, age=8, doctor=False, programmer=False),
]
_BOTH = (False, True)
_YES = (True,)
_NO = (False,)
_MOST_WITH_SHORT_NAMES = 8


def _every_mix(
    ages: Iterable[int],
    *,
    woman: Iterable[bool] = _BOTH,
    doctor: Iterable[bool] = _BOTH,
    programmer: Iterable[bool] = _BOTH,
) -> list[_Traits]:
    return list(product(woman, ages, doctor, programmer))


def _boarding_order(traits: _Traits) -> tuple[bool, bool, bool, bool, int]:
    woman, age, doctor, programmer = traits
    return not woman, age > 12, not doctor, not programmer, age


def cases(rng: Random) -> Iterator[tuple[str, list[Row]]]:
    firsts, lasts = _FIRST.split(), _LAST.split()
    full_names = [f"{first} {a} {b}" for first, a, b in product(firsts, lasts, lasts)]

    def named(traits: Iterable[_Traits], names: Sequence[str] = ()) -> list[Row]:
        people = list(traits)
        if not names:
            pool = firsts if len(people) <= _MOST_WITH_SHORT_NAMES else full_names
            names = rng.sample(pool, len(people))
        return [Row(name, *person) for name, person in zip(names, people, strict=True)]

    def shuffled(people: list[_Traits]) -> list[Row]:
        return named(rng.sample(people, len(people)))

    everyone = _every_mix(range(OLDEST + 1))
    adult = rng.randint(20, 39)
    older = rng.randint(40, 79)
    in_order = sorted(rng.sample(everyone, 60), key=_boarding_order)
    # Each odd name comes as a man and as a woman, with and without the professions.
    odd_traits = []
    for woman, skilled in product(_BOTH, _BOTH):
        ages = rng.sample(range(OLDEST + 1), len(_ODD_NAMES))
        odd_traits += [(woman, age, skilled, skilled) for age in ages]
    a_woman = True, older, False, False
    a_child = False, 5, False, False
    a_doctor = False, older, True, False
    a_programmer = False, older, False, True
    a_man = False, adult, False, False

    yield "sample", _SAMPLE
    yield "one-person", named([a_man])
    yield "one-of-each", shuffled([a_woman, a_child, a_doctor, a_programmer, a_man])
    men = _every_mix(rng.sample(range(20, 90), 8), woman=_NO, doctor=_NO, programmer=_NO)
    yield "nobody-preferred", shuffled(men)
    yield "only-women", shuffled(_every_mix([adult, older], woman=_YES))
    yield "only-men", shuffled(_every_mix([adult, older], woman=_NO))
    yield "only-children", shuffled(_every_mix([3, 7]))
    yield "every-pair-of-criteria", shuffled(_every_mix([4, 8, adult, older]))
    yield "end-of-childhood", shuffled(_every_mix([11, 12, 13, 14]))
    yield "youngest-and-oldest", shuffled(_every_mix([0, 1, OLDEST - 1, OLDEST]))
    yield "age-digits", shuffled(_every_mix([2, 9, 10, 19, 20, 99, 100, 101], doctor=_NO))
    yield "odd-names", named(odd_traits, _ODD_NAMES * 4)
    yield "namesakes", named(rng.sample(everyone, 12), rng.sample(firsts, 3) * 4)
    yield "in-order", named(in_order)
    yield "in-reverse", named(reversed(in_order))
    yield "random", named(rng.sample(everyone, 30))
    # Between them, the two largest hold every possible person.
    rng.shuffle(everyone)
    yield "largest-1", named(everyone[:MOST_PEOPLE])
    yield "largest-2", named(everyone[-MOST_PEOPLE:])
