"""Seeded cases, from the statement's bounds and from what programs tend to assume."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from random import Random
from string import punctuation

from suavez.grading._exercises.builtin.lifeboat.statement import MOST_PEOPLE, OLDEST, Row

_Traits = tuple[bool, int, bool, bool]
_FIRST = "Ana Bia Caio Davi Eva Fabio Gil Hugo Iara Joao Katia Leo Mara Nilo Olga Rui Sara Zeca"
_LAST = "Alves Braga Costa Dias Faria Gomes Lima Melo Nunes Porto Reis Souza Teles Vaz"
_ODD_NAMES = [
    *("F", "M", "S", "N", "x", "Joana D'Arc", "Ana-Luz", "Rui Vaz Jr.", "JOAO LIMA", "maria reis"),
    *("Pedro 2", "R2 D2", "7 Mares", "Ana", "Ana Maria", "Nome", "Silva, Rui", 'Rui "Ze" Vaz'),
    *(f"{first} {initial}" for first in ("Gil", "S", "F") for initial in "FMSN"),
    *(f"Leo{mark}{mark}s {mark}" for mark in punctuation.replace(";", "")),
    "Maria de Fatima dos Santos Albuquerque Cavalcanti e Carvalho",
]
_SAMPLE = [
    Row("Bill Gates", False, 65, False, True),
    Row("Manoel Joaquim", False, 25, False, False),
    Row("Maria Silva ", True, 45, False, False),
    Row("Drauzio Varela", False, 60, True, False),
    Row("Ada Lovelace", True, 50, False, True),
    Row("Jose Silva", False, 18, False, False),
    Row("Zezinho", False, 8, False, False),
]
_BOTH, _NO = (False, True), (False,)


def cases(rng: Random) -> Iterator[tuple[str, list[Row]]]:
    firsts, lasts = _FIRST.split(), _LAST.split()
    full_names = [f"{first} {a} {b}" for first, a, b in product(firsts, lasts, lasts)]

    def named(traits: Iterable[_Traits], names: Sequence[str] = ()) -> list[Row]:
        people = list(traits)
        names = names or rng.sample(firsts if len(people) <= 8 else full_names, len(people))
        return [Row(name, *person) for name, person in zip(names, people, strict=True)]

    def mixed(traits: Iterable[_Traits]) -> list[Row]:
        people = list(traits)
        return named(rng.sample(people, len(people)))

    everyone = list(product(_BOTH, range(OLDEST + 1), _BOTH, _BOTH))
    adult, older = rng.randint(20, 39), rng.randint(40, 79)
    in_order = sorted(
        rng.sample(everyone, 60), key=lambda t: (not t[0], t[1] > 12, not t[2], not t[3], t[1])
    )
    # Each odd name comes as a man and as a woman, with and without the professions.
    odd_traits = [
        (woman, age, skilled, skilled)
        for woman, skilled in product(_BOTH, _BOTH)
        for age in rng.sample(range(OLDEST + 1), len(_ODD_NAMES))
    ]
    yield "sample", _SAMPLE
    yield "one-person", named([(False, adult, False, False)])
    yield (
        "one-of-each",
        mixed(
            [
                (True, older, False, False),
                (False, 5, False, False),
                (False, older, True, False),
                (False, older, False, True),
                (False, adult, False, False),
            ]
        ),
    )
    yield "nobody-preferred", mixed(product(_NO, rng.sample(range(20, 90), 8), _NO, _NO))
    yield "only-women", mixed(product([True], (adult, older), _BOTH, _BOTH))
    yield "only-men", mixed(product(_NO, (adult, older), _BOTH, _BOTH))
    yield "only-children", mixed(product(_BOTH, (3, 7), _BOTH, _BOTH))
    yield "every-pair-of-criteria", mixed(product(_BOTH, (4, 8, adult, older), _BOTH, _BOTH))
    yield "end-of-childhood", mixed(product(_BOTH, (11, 12, 13, 14), _BOTH, _BOTH))
    yield "youngest-and-oldest", mixed(product(_BOTH, (0, 1, OLDEST - 1, OLDEST), _BOTH, _BOTH))
    yield "age-digits", mixed(product(_BOTH, (2, 9, 10, 19, 20, 99, 100, 101), _NO, _BOTH))
    yield "odd-names", named(odd_traits, _ODD_NAMES * 4)
    yield "namesakes", named(rng.sample(everyone, 12), rng.sample(firsts, 3) * 4)
    yield "in-order", named(in_order)
    yield "in-reverse", named(reversed(in_order))
    yield "random", named(rng.sample(everyone, 30))
    # Between them, the two largest hold every possible person.
    rng.shuffle(everyone)
    yield "largest-1", named(everyone[:MOST_PEOPLE])
    yield "largest-2", named(everyone[-MOST_PEOPLE:])
