"""Seeded cases, from the statement's bounds and from what programs tend to assume."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, permutations
from random import Random
from string import punctuation

from suavez.grading._exercises.builtin.sbc.statement import (
    HIGHEST_SHOCK,
    LONGEST_CAUSE,
    MOST_DEATHS,
    MOST_EVENTS,
    Row,
)

_Event = tuple[str, int, int]
_WORDS = ["raio", "fome", "queda", "selfie", "gripe", "enchente", "tedio", "susto", "abelhas"]
_ODD_CAUSES = [
    *("x", "0", "7", "2020", "6 10", "3 tigres", "covid 19", "H1N1", "-1 grau", "1.5 litro"),
    *("ATAQUE de Tubarao", "100% de azar", "%d %s", "{0}", "a\\n", 'um "susto"', "caixa d'agua"),
    *("susto!", "oi!!", "raio, chuva; vento.", "#1", "EOF", "fim", "1 pessoa morreu por nada"),
    # Whatever a format, a pattern or a template might act on.
    *(form.replace("@", mark) for mark in punctuation for form in ("@", "a@@b", "@1 a @")),
]
_ODD_DEATHS = [1, 2, 10, 11, 21, 101, 257, 1000, 32_768, 65_537, 10**6, 2**24 + 1, MOST_DEATHS]


def cases(rng: Random) -> Iterator[tuple[str, list[Row]]]:
    first_words = cycle(rng.sample(_WORDS, len(_WORDS)))

    def cause() -> str:
        """Neighbours start differently, so that a shrunk case shows which one won."""
        return next(first_words) + rng.choice(["", f" de {rng.choice(_WORDS)}"])

    def long_cause(length: int) -> str:
        return " ".join(rng.choices(_WORDS, k=length))[: length - 1] + "z"

    def deaths() -> int:
        return rng.choice([1, rng.randint(2, 99), rng.randint(2, MOST_DEATHS)])

    def events(shocks: Iterable[int]) -> list[_Event]:
        return [(cause(), deaths(), shock) for shock in shocks]

    def any_case(size: int = 0, highest: int = HIGHEST_SHOCK) -> list[_Event]:
        return events(rng.sample(range(1, highest + 1), size or rng.randint(1, MOST_EVENTS)))

    def won_by(cause: str, deaths: int) -> list[_Event]:
        case = any_case(rng.randint(1, 3), 50)
        case.insert(rng.randint(0, len(case)), (cause, deaths, rng.randint(51, HIGHEST_SHOCK)))
        return case

    shark = ("ataque de tubarao", 6, 10)
    winner_last = any_case(MOST_EVENTS - 1, HIGHEST_SHOCK - 1) + events([HIGHEST_SHOCK])
    inputs: dict[str, Sequence[Sequence[_Event]]] = {
        "sample": [[shark], [shark, ("comer pipoca", 1, 20)]],
        "smallest": [[("a", 1, 1)]],
        "one-event": [[(rng.choice(_WORDS), rng.randint(2, 99), rng.randint(2, 98))]],
        "one-case": [any_case(5)],
        "three-events-in-every-order": [events(order) for order in permutations((20, 50, 80))],
        "winner-in-every-place": [winner_last[i:] + winner_last[:i] for i in range(MOST_EVENTS)],
        "falling-then-rising": [
            events([s - 1, s][:: rng.choice([1, -1])]) for s in (99, 60, 10, 2, 2, 30, 99)
        ],
        "shrinking-cases": [any_case(size, 11 * size) for size in range(MOST_EVENTS, 0, -1)],
        "shock-digits": [events(pair) for pair in permutations((1, 2, 9, 10, 19, 98, 99), 2)],
        "singular": [
            [(cause(), first, shocks[0]), (cause(), second, shocks[1])][:size]
            for first, second in ((1, 1), (1, 2), (2, 1), (2, 2))
            for shocks in ((1, 2), (2, 1))
            for size in (1, 2)
        ],
        "deaths": [won_by(cause(), count) for count in _ODD_DEATHS],
        "odd-causes": [won_by(odd, deaths()) for odd in _ODD_CAUSES],
        "repeats": [
            [(c, 7, s) for c, s in zip(causes, order, strict=True)]
            for causes in (["raio"] * 3, ["raio", "fome", "raio"])
            for order in permutations((5, 6, 7))
        ]
        * 2,
        "longest": [
            [
                (long_cause(LONGEST_CAUSE), MOST_DEATHS - i, s)
                for i, s in enumerate(rng.sample(range(91, 100), MOST_EVENTS))
            ]
            for _ in range(3)
        ]
        + [any_case(2)],
        "every-length": [won_by(long_cause(n), deaths()) for n in rng.sample(range(1, 100), 99)],
        "random": [any_case() for _ in range(40)],
        "many-cases": [any_case() for _ in range(2000)],
    }
    for name, text in inputs.items():
        yield name, [Row(number, *event) for number, case in enumerate(text) for event in case]
