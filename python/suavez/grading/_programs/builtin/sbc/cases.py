"""Seeded cases, from the statement's bounds and from what programs tend to assume.

A seed must always give the same cases, so the order of the random draws cannot change.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, permutations, product
from random import Random
from string import punctuation

from suavez.grading._programs.builtin.sbc.statement import (
    HIGHEST_SHOCK,
    LONGEST_CAUSE,
    MOST_DEATHS,
    MOST_EVENTS,
    Row,
)

_Event = tuple[str, int, int]
"""Its cause, its deaths and its shock."""
_WORDS = ["raio", "fome", "queda", "selfie", "gripe", "enchente", "tedio", "susto", "abelhas"]
_ODD_CAUSES = [
    *("x", "0", "7", "2020", "6 10", "3 tigres", "covid 19", "H1N1", "-1 grau", "1.5 litro"),
    *("ATAQUE de Tubarao", "100% de azar", "%d %s", "{0}", "a\\n", 'um "susto"', "caixa d'agua"),
    *("susto!", "oi!!", "raio, chuva; vento.", "#1", "EOF", "fim", "1 pessoa morreu por nada"),
    # Whatever a format, a pattern or a template might act on.
    *(form.replace("@", mark) for mark, form in product(punctuation, ["@", "a@@b", "@1 a @"])),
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
        if not size:
            size = rng.randint(1, MOST_EVENTS)
        return events(rng.sample(range(1, highest + 1), size))

    def won_by(cause: str, deaths: int) -> list[_Event]:
        case = any_case(rng.randint(1, 3), 50)
        case.insert(rng.randint(0, len(case)), (cause, deaths, rng.randint(51, HIGHEST_SHOCK)))
        return case

    def two_events(shock: int) -> list[_Event]:
        """That shock and the one below it, in either order."""
        shocks = [shock - 1, shock]
        is_reversed = rng.choice([False, True])
        return events(reversed(shocks) if is_reversed else shocks)

    def singular_and_plural() -> list[list[_Event]]:
        cases = []
        for first, second, shocks, size in product([1, 2], [1, 2], [(1, 2), (2, 1)], [1, 2]):
            both = [(cause(), first, shocks[0]), (cause(), second, shocks[1])]
            cases.append(both[:size])
        return cases

    def repeated_causes() -> list[list[_Event]]:
        cases = []
        for causes in ["raio", "raio", "raio"], ["raio", "fome", "raio"]:
            for shocks in permutations([5, 6, 7]):
                cases.append(list(zip(causes, [7, 7, 7], shocks, strict=True)))
        return cases

    def longest_case() -> list[_Event]:
        shocks = rng.sample(range(91, 100), MOST_EVENTS)
        return [
            (long_cause(LONGEST_CAUSE), MOST_DEATHS - place, shock)
            for place, shock in enumerate(shocks)
        ]

    shark = ("ataque de tubarao", 6, 10)
    winner_last = any_case(MOST_EVENTS - 1, HIGHEST_SHOCK - 1) + events([HIGHEST_SHOCK])
    inputs: dict[str, Sequence[Sequence[_Event]]] = {
        "sample": [[shark], [shark, ("comer pipoca", 1, 20)]],
        "smallest": [[("a", 1, 1)]],
        "one-event": [[(rng.choice(_WORDS), rng.randint(2, 99), rng.randint(2, 98))]],
        "one-case": [any_case(5)],
        "three-events-in-every-order": [events(order) for order in permutations((20, 50, 80))],
        "winner-in-every-place": [winner_last[i:] + winner_last[:i] for i in range(MOST_EVENTS)],
        "falling-then-rising": [two_events(shock) for shock in (99, 60, 10, 2, 2, 30, 99)],
        "shrinking-cases": [any_case(size, 11 * size) for size in range(MOST_EVENTS, 0, -1)],
        "shock-digits": [events(pair) for pair in permutations((1, 2, 9, 10, 19, 98, 99), 2)],
        "singular": singular_and_plural(),
        "deaths": [won_by(cause(), count) for count in _ODD_DEATHS],
        "odd-causes": [won_by(odd, deaths()) for odd in _ODD_CAUSES],
        "repeats": repeated_causes() * 2,
        "longest": [longest_case(), longest_case(), longest_case(), any_case(2)],
        "every-length": [won_by(long_cause(n), deaths()) for n in rng.sample(range(1, 100), 99)],
        "random": [any_case() for _ in range(40)],
        "many-cases": [any_case() for _ in range(2000)],
    }
    for name, input in inputs.items():
        rows = []
        for number, case in enumerate(input):
            rows += [Row(number, cause, deaths, shock) for cause, deaths, shock in case]
        yield name, rows
