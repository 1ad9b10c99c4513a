"""A solution with common mistakes to switch on."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any

from suavez.grading._exercises.builtin.clinic_queue.statement import Row
from suavez.grading._exercises.builtin.rules import Modelled

_Span = Callable[[date, date], int]
"""From a birth to the service day."""
_BLOCK = 128


def _years(born: date, day: date) -> int:
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def _days(born: date, day: date) -> int:
    return (day - born).days


def model(
    rows: Sequence[Row],
    *,
    years: _Span = _years,
    days: _Span = _days,
    child_max_age: int = 6,
    children: int = 1,
    adults: tuple[int, int] = (-1, -1),
    counts_ties: bool = True,
    drops_repeats: bool = False,
    askers_join: bool = True,
    extra: int = 0,
    numbers_people: bool = False,
) -> str:
    def key(born: date) -> tuple[int, int]:
        age = years(born, rows[0].day)
        group = 0 if age <= child_max_age else 1 if age >= 65 else 2
        return group, (children, *adults)[group] * days(born, rows[0].day)

    keys = {born: key(born) for born in {row.born for row in rows}}
    slots = {key: slot for slot, key in enumerate(sorted(set(keys.values())))}
    # Counts by slot and by block of slots: simple, and quick enough for the largest cases.
    counts, blocks = [0] * len(slots), [0] * (len(slots) // _BLOCK + 1)
    lines: list[str] = []
    for person, (_, asks, born) in enumerate(rows, 1):
        slot = slots[keys[born]]
        if asks:
            ahead = sum(blocks[: slot // _BLOCK]) + sum(
                counts[slot - slot % _BLOCK : slot + counts_ties]
            )
            lines.append(f"#{person if numbers_people else len(lines) + 1}: {ahead + extra}\n")
        if (askers_join or not asks) and not (drops_repeats and counts[slot]):
            counts[slot] += 1
            blocks[slot // _BLOCK] += 1
    return "".join(lines)


def _thirty_day_months(year: int) -> list[dict[str, Any]]:
    def days(born: date, day: date) -> int:
        return (day.year - born.year) * year + (day.month - born.month) * 30 + day.day - born.day

    return [{"days": days}, {"days": days, "years": lambda born, day: days(born, day) // year}]


MISTAKES = [
    Modelled(
        "ties_ignored",
        [{"counts_ties": False}],
        en="People with the same birth date are not counted. Whoever arrived earlier is ahead.",
        pt="Pessoas com a mesma data de nascimento não são contadas. Quem chegou antes está à "
        "frente.",
    ),
    Modelled(
        "counts_itself",
        [{"extra": 1}],
        en="Every answer is one too high: the person who asks is counted too.",
        pt="Toda resposta tem um a mais: a pessoa que pergunta também é contada.",
    ),
    Modelled(
        "numbered_by_person",
        [{"numbers_people": True}],
        en="Answers are numbered by person. The number after # counts questions only.",
        pt="As respostas são numeradas por pessoa. O número após # conta só as perguntas.",
    ),
    Modelled(
        "set_drops_repeats",
        [{"drops_repeats": True}, {"drops_repeats": True, "counts_ties": False}],
        en="People with the same birth date are stored once, as in a set. Each of them counts.",
        pt="Pessoas com a mesma data de nascimento são guardadas uma só vez, como em um set. "
        "Cada uma conta.",
    ),
    Modelled(
        "year_subtraction",
        [{"years": lambda born, day: day.year - born.year}],
        en="Age is taken as one year minus the other. Subtract one more if the birthday has not "
        "come yet.",
        pt="A idade é calculada como um ano menos o outro. Subtraia mais um se o aniversário "
        "ainda não chegou.",
    ),
    Modelled(
        "days_over_365",
        [{"years": lambda born, day: _days(born, day) // 365}],
        en="Age is taken as days / 365, so leap years make a child turn 7 early. Compare month "
        "and day with the birthday.",
        pt="A idade é calculada como dias / 365, e os anos bissextos fazem a criança completar 7"
        " anos antes da hora. Compare mês e dia com o aniversário.",
    ),
    Modelled(
        "days_over_365_25",
        [{"years": lambda born, day: int(_days(born, day) / 365.25)}],
        en="Age is taken as days / 365.25, which is a day off on some birthdays. Compare month "
        "and day with the birthday.",
        pt="A idade é calculada como dias / 365,25, o que erra por um dia em alguns "
        "aniversários. Compare mês e dia com o aniversário.",
    ),
    Modelled(
        "birthday_a_day_late",
        [
            {"years": lambda born, day: _years(born, day - timedelta(1))},
            {
                "years": lambda born, day: (
                    _years(born, day) - (born.timetuple()[1:3] == day.timetuple()[1:3])
                )
            },
        ],
        en="A child turns 7 a day late. The new age starts on the birthday itself.",
        pt="A criança completa 7 anos com um dia de atraso. A nova idade começa no próprio "
        "aniversário.",
    ),
    Modelled(
        "child_under_6",
        [{"child_max_age": 5}],
        en="Six-year-olds are not treated as children. A child is 6 or under, until the seventh "
        "birthday.",
        pt="Quem tem 6 anos não é tratado como criança. Criança tem 6 anos ou menos, até o "
        "sétimo aniversário.",
    ),
    Modelled(
        "older_child_first",
        [{"children": -1}],
        en="Among children the older goes first. It is the younger.",
        pt="Entre as crianças, a mais velha vai primeiro. Deve ser a mais nova.",
    ),
    Modelled(
        "younger_adult_first",
        [{"adults": directions} for directions in ((-1, 1), (1, 1), (1, -1))],
        en="Among adults the younger goes first. Except for children, it is the older.",
        pt="Entre os adultos, o mais novo vai primeiro. Exceto para crianças, deve ser o mais "
        "velho.",
    ),
    Modelled(
        "whole_years_compared",
        [{"days": _years}],
        en="Ages are compared in whole years. They must be compared in days.",
        pt="As idades são comparadas em anos inteiros. Elas devem ser comparadas em dias.",
    ),
    Modelled(
        "thirty_day_months",
        _thirty_day_months(365) + _thirty_day_months(360),
        en="Every month is counted as 30 days, so some dates tie or swap. Compare year, month "
        "and day.",
        pt="Todo mês é contado como 30 dias, e algumas datas empatam ou trocam de ordem. Compare"
        " ano, mês e dia.",
    ),
    Modelled(
        "asker_never_joins",
        [{"askers_join": False}],
        en="People who ask never join the queue. They join right after asking.",
        pt="Quem pergunta nunca entra na fila. A pessoa entra logo após perguntar.",
    ),
]
