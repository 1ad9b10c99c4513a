"""A solution with common mistakes to switch on."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import combinations, compress, product
from typing import Any

from suavez.grading._programs.builtin.lifeboat.statement import Row
from suavez.grading._programs.builtin.rules import ModelledMistake

_Criteria = tuple[bool, bool, bool, bool]
"""Whether a person is a woman, a child, a doctor and a programmer."""
_CHILD = 1
"""Its place among the criteria."""
_HIGHEST_WEIGHT = 12


def model(
    rows: Sequence[Row],
    *,
    read: Callable[[Sequence[Row]], Sequence[Row]] = list,
    split: Callable[[Sequence[Row]], Sequence[Row]] = list,
    keep: Callable[[Sequence[Row]], Iterable[Row]] = list,
    children_first: bool = False,
    is_child: Callable[[int], bool] = lambda age: age <= 12,
    merit: Callable[[_Criteria], Any] = lambda criteria: criteria,
    tiebreak: Callable[[_Criteria, int], Any] = lambda criteria, age: age,
    name: Callable[[str], str] = str.strip,
) -> str:
    """The output for the rows. With no switch given, it is the right one.

    `read`, `split` and `keep` stand for reading the lines, splitting them and storing the people.
    """

    def criteria(row: Row) -> _Criteria:
        if children_first:
            return is_child(row.age), row.woman, row.doctor, row.programmer
        return row.woman, is_child(row.age), row.doctor, row.programmer

    people = sorted(keep(split(read(rows))), key=lambda row: tiebreak(criteria(row), row.age))
    people.sort(key=lambda row: merit(criteria(row)), reverse=True)
    return "".join(f"{position} {name(row.name)}\n" for position, row in enumerate(people, 1))


def _first_category(criteria: Sequence[bool]) -> int:
    """A merit that is the higher the earlier the first criterion that is met."""
    first_met = criteria.index(True) if True in criteria else len(criteria)
    return -first_met


def _first_category_in_each_sex(criteria: _Criteria) -> tuple[bool, int]:
    is_woman, *others = criteria
    return is_woman, _first_category(others)


def _age_for_the_rest(criteria: _Criteria, age: int) -> int:
    return 0 if any(criteria) else age


def _age_as_text(criteria: _Criteria, age: int) -> str:
    return str(age)


def _points(weights: Sequence[int], criteria: Sequence[bool]) -> int:
    return sum(compress(weights, criteria))


def _additive_weights() -> list[dict[str, Any]]:
    """One set of small weights for each wrong order that such sets can give."""
    everyone = list(product((False, True), repeat=4))
    falling_weights = combinations(range(_HIGHEST_WEIGHT, 0, -1), 4)
    weights_by_order = {}
    for weights in [(1, 1, 1, 1), *falling_weights]:
        # On equal points a child goes first anyway, being younger.
        merits = [(_points(weights, criteria), criteria[_CHILD]) for criteria in everyone]
        ranked = sorted(merits)
        order = tuple(ranked.index(merit) for merit in merits)
        weights_by_order[order] = weights
    right_order = tuple(range(len(everyone)))
    del weights_by_order[right_order]
    return [{"merit": partial(_points, weights)} for weights in weights_by_order.values()]


def _no_programmers(rows: Sequence[Row]) -> list[Row]:
    return [row._replace(programmer=False) for row in rows]


MISTAKES = [
    ModelledMistake("child_under_12", [{"is_child": lambda age: age < 12}]),
    ModelledMistake("child_up_to_13", [{"is_child": lambda age: age <= 13}]),
    ModelledMistake("child_not_at_0", [{"is_child": lambda age: 0 < age <= 12}]),
    ModelledMistake("children_before_women", [{"children_first": True}]),
    ModelledMistake(
        "only_first_category",
        [{"merit": _first_category}, {"merit": _first_category, "tiebreak": _age_for_the_rest}],
    ),
    ModelledMistake(
        "only_first_category",
        [{"merit": _first_category_in_each_sex}],
        message_key="only_first_category_in_each_sex",
    ),
    ModelledMistake("additive_weights", _additive_weights()),
    ModelledMistake("age_only_for_the_rest", [{"tiebreak": _age_for_the_rest}]),
    ModelledMistake(
        "ages_as_text",
        [
            {"tiebreak": _age_as_text},
            {"tiebreak": _age_as_text, "is_child": lambda age: str(age) <= "12"},
        ],
    ),
    ModelledMistake(
        "last_field_with_newline",
        [
            {"split": _no_programmers},
            # Where the input as a whole was stripped first, its last line is read right.
            {"split": lambda rows: [*_no_programmers(rows[:-1]), *rows[-1:]]},
        ],
    ),
    ModelledMistake(
        "name_cut_at_space",
        [{"name": lambda name: name.split()[0]}, {"name": lambda name: name.split()[-1]}],
    ),
    ModelledMistake(
        "keyed_by_name",
        [
            {"keep": lambda rows: {row.name: row for row in rows}.values()},
            {"keep": lambda rows: {row.name: row for row in reversed(rows)}.values()},
        ],
    ),
    ModelledMistake("last_line_repeated", [{"read": lambda rows: [*rows, rows[-1]]}]),
    ModelledMistake("last_line_dropped", [{"read": lambda rows: rows[:-1]}]),
]
