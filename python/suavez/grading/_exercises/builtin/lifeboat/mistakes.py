"""A solution with common mistakes to switch on."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, product
from operator import mul
from typing import Any

from suavez.grading._exercises.builtin.lifeboat.statement import Row
from suavez.grading._exercises.builtin.rules import Modelled

_Met = tuple[bool, bool, bool, bool]
"""Woman, child, doctor, programmer."""


def model(
    rows: Sequence[Row],
    *,
    read: Callable[[Sequence[Row]], Sequence[Row]] = list,
    split: Callable[[Sequence[Row]], Sequence[Row]] = list,
    keep: Callable[[Sequence[Row]], Iterable[Row]] = list,
    children_first: bool = False,
    is_child: Callable[[int], bool] = lambda age: age <= 12,
    merit: Callable[[_Met], Any] = lambda met: met,
    tiebreak: Callable[[_Met, int], Any] = lambda met, age: age,
    name: Callable[[str], str] = str.strip,
) -> str:
    def met(row: Row) -> _Met:
        first, second = (row.woman, is_child(row.age))[:: -1 if children_first else 1]
        return first, second, row.doctor, row.programmer

    people = sorted(keep(split(read(rows))), key=lambda row: tiebreak(met(row), row.age))
    people.sort(key=lambda row: merit(met(row)), reverse=True)
    return "".join(f"{position} {name(row.name)}\n" for position, row in enumerate(people, 1))


def _first_category(met: Sequence[bool]) -> int:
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


MISTAKES = [
    Modelled(
        "child_under_12",
        [{"is_child": lambda age: age < 12}],
        en="Twelve-year-olds are treated as adults. A child is 0 to 12, inclusive.",
        pt="Quem tem 12 anos é tratado como adulto. Criança é de 0 a 12 anos, inclusive.",
    ),
    Modelled(
        "child_up_to_13",
        [{"is_child": lambda age: age <= 13}],
        en="Thirteen-year-olds are treated as children. A child is 0 to 12.",
        pt="Quem tem 13 anos é tratado como criança. Criança é de 0 a 12 anos.",
    ),
    Modelled(
        "child_not_at_0",
        [{"is_child": lambda age: 0 < age <= 12}],
        en="A baby aged 0 is not treated as a child. A child is 0 to 12, inclusive.",
        pt="Um bebê de 0 anos não é tratado como criança. Criança é de 0 a 12 anos, inclusive.",
    ),
    Modelled(
        "children_before_women",
        [{"children_first": True}],
        en="Children are put before women. Women come first.",
        pt="As crianças vêm antes das mulheres. As mulheres vêm primeiro.",
    ),
    Modelled(
        "only_first_category",
        [
            {"merit": _first_category},
            {"merit": _first_category, "tiebreak": _age_for_the_rest},
        ],
        en="Only the first category that a person belongs to counts. Each later criterion must "
        "break the ties of the one before.",
        pt="Só conta a primeira categoria a que a pessoa pertence. Cada critério seguinte deve "
        "desempatar o anterior.",
    ),
    Modelled(
        "only_first_category",
        [{"merit": lambda met: (met[0], _first_category(met[1:]))}],
        en="Women come first, but within each sex only the first category that a person belongs "
        "to counts. Each later criterion must break the ties of the one before.",
        pt="As mulheres vêm primeiro, mas em cada sexo só conta a primeira categoria a que a "
        "pessoa pertence. Cada critério seguinte deve desempatar o anterior.",
    ),
    Modelled(
        "additive_weights",
        _additive_weights(),
        en="The criteria are added up as points, so later ones together can match or outweigh an"
        " earlier one. Compare them one at a time.",
        pt="Os critérios são somados como pontos, e os últimos, juntos, podem igualar ou superar"
        " um anterior. Compare um de cada vez.",
    ),
    Modelled(
        "age_only_for_the_rest",
        [{"tiebreak": _age_for_the_rest}],
        en="Age is used only for people in no category. It breaks the ties in every category.",
        pt="A idade só é usada para quem não está em nenhuma categoria. Ela desempata em todas.",
    ),
    Modelled(
        "ages_as_text",
        [
            {"tiebreak": _age_as_text},
            {"tiebreak": _age_as_text, "is_child": lambda age: str(age) <= "12"},
        ],
        en='Ages are compared as text, where "10" comes before "9". Convert them to numbers.',
        pt='As idades são comparadas como texto, em que "10" vem antes de "9". Converta-as em '
        "números.",
    ),
    Modelled(
        "last_field_with_newline",
        [
            {"split": lambda rows: [row._replace(programmer=False) for row in rows]},
            # Where the input as a whole was stripped first, its last line is read right.
            {
                "split": lambda rows: [
                    *(r._replace(programmer=False) for r in rows[:-1]),
                    *rows[-1:],
                ]
            },
        ],
        en="Programmers are not recognised. The usual cause is that the last field still holds "
        'its line end, so it never equals "S".',
        pt="Os programadores não são reconhecidos. A causa usual é o último campo ainda conter o"
        ' fim de linha, e nunca ser igual a "S".',
    ),
    Modelled(
        "name_cut_at_space",
        [
            {"name": lambda name: name.split()[0]},
            {"name": lambda name: name.split()[-1]},
        ],
        en="Names are cut at a space. A name runs up to the first semicolon.",
        pt="Os nomes são cortados em um espaço. O nome vai até o primeiro ponto e vírgula.",
    ),
    Modelled(
        "keyed_by_name",
        [
            {"keep": lambda rows: {row.name: row for row in rows}.values()},
            {"keep": lambda rows: {row.name: row for row in reversed(rows)}.values()},
        ],
        en="People with the same name are merged into one. Keep them in a list, not in a map by "
        "name.",
        pt="Pessoas com o mesmo nome viram uma só. Guarde-as em uma lista, não em um mapa por "
        "nome.",
    ),
    Modelled(
        "last_line_repeated",
        [{"read": lambda rows: [*rows, rows[-1]]}],
        en="The last person is counted twice. Test whether the read succeeded, not whether the "
        "file had ended before it.",
        pt="A última pessoa é contada duas vezes. Teste se a leitura deu certo, e não se o "
        "arquivo tinha acabado antes dela.",
    ),
    Modelled(
        "last_line_dropped",
        [{"read": lambda rows: rows[:-1]}],
        en="The last person of the input is left out.",
        pt="A última pessoa da entrada fica de fora.",
    ),
]
