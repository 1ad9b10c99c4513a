"""A solution with common mistakes to switch on."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, product
from operator import mul
from typing import Any

from suavez.grading._exercises.lifeboat.statement import Row

_Met = tuple[bool, bool, bool, bool]
"""Woman, child, doctor, programmer."""


def model(
    rows: Sequence[Row],
    *,
    read: Callable[[Sequence[Row]], Iterable[Row]] = list,
    is_child: Callable[[int], bool] = lambda age: age <= 12,
    merit: Callable[[_Met], Any] = lambda met: met,
    tiebreak: Callable[[_Met, int], Any] = lambda met, age: age,
    name: Callable[[str], str] = str.strip,
) -> str:
    def met(row: Row) -> _Met:
        return row.woman, is_child(row.age), row.doctor, row.programmer

    people = sorted(read(rows), key=lambda row: tiebreak(met(row), row.age))
    people.sort(key=lambda row: merit(met(row)), reverse=True)
    return "".join(f"{position} {name(row.name)}\n" for position, row in enumerate(people, 1))


def _first_category(met: _Met) -> int:
    return -(*met, True).index(True)


def _age_for_the_rest(met: _Met, age: int) -> int:
    return 0 if any(met) else age


def _additive_weights() -> list[dict[str, Any]]:
    """One set of small weights for each wrong order that such sets can give."""
    everyone = list(product((False, True), repeat=4))
    orders = {}
    for weights in [(1, 1, 1, 1), *combinations(range(12, 0, -1), 4)]:
        # On equal points a child goes first anyway, being younger.
        sums = [(sum(map(mul, weights, met)), met[1]) for met in everyone]
        orders[tuple(map(sorted(sums).index, sums))] = weights
    del orders[tuple(range(len(everyone)))]
    return [{"merit": lambda met, w=w: sum(map(mul, w, met))} for w in orders.values()]


def _age_as_text(met: _Met, age: int) -> str:
    return str(age)


MISTAKES: dict[str, list[dict[str, Any]]] = {
    "child_under_12": [{"is_child": lambda age: age < 12}],
    "child_up_to_13": [{"is_child": lambda age: age <= 13}],
    "child_not_at_0": [{"is_child": lambda age: 0 < age <= 12}],
    "children_before_women": [{"merit": lambda met: (met[1], met[0], *met[2:])}],
    "only_first_category": [
        {"merit": _first_category},
        {"merit": _first_category, "tiebreak": _age_for_the_rest},
    ],
    "additive_weights": _additive_weights(),
    "age_only_for_the_rest": [{"tiebreak": _age_for_the_rest}],
    "ages_as_text": [
        {"tiebreak": _age_as_text},
        {"tiebreak": _age_as_text, "is_child": lambda age: str(age) <= "12"},
    ],
    "last_field_with_newline": [
        {"read": lambda rows: [row._replace(programmer=False) for row in rows]},
        # Where the input as a whole was stripped first, its last line is read right.
        {"read": lambda rows: [*(row._replace(programmer=False) for row in rows[:-1]), rows[-1]]},
    ],
    "name_cut_at_space": [
        {"name": lambda name: name.split()[0]},
        {"name": lambda name: name.split()[-1]},
    ],
    "keyed_by_name": [
        {"read": lambda rows: {row.name: row for row in rows}.values()},
        {"read": lambda rows: {row.name: row for row in reversed(rows)}.values()},
    ],
    "last_line_repeated": [{"read": lambda rows: [*rows, rows[-1]]}],
    "last_line_dropped": [{"read": lambda rows: rows[:-1]}],
}
