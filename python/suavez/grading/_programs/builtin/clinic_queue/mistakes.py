"""A solution with common mistakes to switch on, and hints for those that it cannot make."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any

from suavez.grading._messages import Message
from suavez.grading._programs.builtin.clinic_queue.statement import Row
from suavez.grading._programs.builtin.rules import ModelledMistake
from suavez.grading._programs.spec import Evidence

# As in scanf("%i", &day) or scanf_s("%2li", &day).
_SCANF_WITH_PERCENT_I = re.compile(r"scanf\w*\s*\([^;]*%\d*l*i")
_DAY_OR_MONTH_08_OR_09 = re.compile(rb"[ /]0[89]/")

_Age = Callable[[date, date], int]
"""A way to measure the time from a birth to the service day."""
_YOUNGER_FIRST = 1
_OLDER_FIRST = -1
_ELDERLY_MIN_AGE = 65
_SLOTS_IN_A_BLOCK = 128


def _years(born: date, day: date) -> int:
    if (day.month, day.day) < (born.month, born.day):
        return day.year - born.year - 1
    return day.year - born.year


def _days(born: date, day: date) -> int:
    return (day - born).days


def model(
    rows: Sequence[Row],
    *,
    years: _Age = _years,
    days: _Age = _days,
    child_max_age: int = 6,
    children_order: int = _YOUNGER_FIRST,
    elderly_order: int = _OLDER_FIRST,
    others_order: int = _OLDER_FIRST,
    counts_ties: bool = True,
    drops_repeats: bool = False,
    askers_join: bool = True,
    extra: int = 0,
    numbers_people: bool = False,
) -> str:
    """The output for the rows. With no switch given, it is the right one."""
    day = rows[0].day

    def precedence(born: date) -> tuple[int, int]:
        age = years(born, day)
        if age <= child_max_age:
            return 0, children_order * days(born, day)
        if age >= _ELDERLY_MIN_AGE:
            return 1, elderly_order * days(born, day)
        return 2, others_order * days(born, day)

    precedences = {born: precedence(born) for born in {row.born for row in rows}}
    slots = {value: slot for slot, value in enumerate(sorted(set(precedences.values())))}
    # Counts by slot and by block of slots: simple, and quick enough for the largest cases.
    in_slot = [0] * len(slots)
    in_block = [0] * (len(slots) // _SLOTS_IN_A_BLOCK + 1)
    lines: list[str] = []
    for person, (_, asks, born) in enumerate(rows, 1):
        slot = slots[precedences[born]]
        block = slot // _SLOTS_IN_A_BLOCK
        if asks:
            end = slot + 1 if counts_ties else slot
            ahead = sum(in_block[:block]) + sum(in_slot[block * _SLOTS_IN_A_BLOCK : end])
            number = person if numbers_people else len(lines) + 1
            lines.append(f"#{number}: {ahead + extra}\n")
        if asks and not askers_join:
            continue
        if drops_repeats and in_slot[slot]:
            continue
        in_slot[slot] += 1
        in_block[block] += 1
    return "".join(lines)


def _thirty_day_months(days_in_a_year: int) -> list[dict[str, Any]]:
    def days(born: date, day: date) -> int:
        from_years = (day.year - born.year) * days_in_a_year
        return from_years + (day.month - born.month) * 30 + day.day - born.day

    def years(born: date, day: date) -> int:
        return days(born, day) // days_in_a_year

    return [{"days": days}, {"days": days, "years": years}]


def _years_but_not_on_the_birthday(born: date, day: date) -> int:
    is_birthday = (born.month, born.day) == (day.month, day.day)
    return _years(born, day) - 1 if is_birthday else _years(born, day)


MISTAKES = [
    ModelledMistake("ties_ignored", [{"counts_ties": False}]),
    ModelledMistake("counts_itself", [{"extra": 1}]),
    ModelledMistake("numbered_by_person", [{"numbers_people": True}]),
    ModelledMistake(
        "set_drops_repeats",
        [{"drops_repeats": True}, {"drops_repeats": True, "counts_ties": False}],
    ),
    ModelledMistake("year_subtraction", [{"years": lambda born, day: day.year - born.year}]),
    ModelledMistake("days_over_365", [{"years": lambda born, day: _days(born, day) // 365}]),
    ModelledMistake(
        "days_over_365_25", [{"years": lambda born, day: int(_days(born, day) / 365.25)}]
    ),
    ModelledMistake(
        "birthday_a_day_late",
        [
            {"years": lambda born, day: _years(born, day - timedelta(1))},
            {"years": _years_but_not_on_the_birthday},
        ],
    ),
    ModelledMistake("child_under_6", [{"child_max_age": 5}]),
    ModelledMistake("older_child_first", [{"children_order": _OLDER_FIRST}]),
    ModelledMistake(
        "younger_adult_first",
        [
            {"others_order": _YOUNGER_FIRST},
            {"elderly_order": _YOUNGER_FIRST, "others_order": _YOUNGER_FIRST},
            {"elderly_order": _YOUNGER_FIRST},
        ],
    ),
    ModelledMistake("whole_years_compared", [{"days": _years}]),
    ModelledMistake("thirty_day_months", _thirty_day_months(365) + _thirty_day_months(360)),
    ModelledMistake("asker_never_joins", [{"askers_join": False}]),
]


def hint(evidence: Evidence) -> Message | None:
    """A hint for a mistake that has no model, but shows in which dates fail."""
    reads_octal = _SCANF_WITH_PERCENT_I.search(evidence.source)
    if reads_octal and all(_DAY_OR_MONTH_08_OR_09.search(case.input) for case in evidence.failed):
        return Message("hint.octal_date")
    return None
