"""A solution with common mistakes to switch on."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any

from suavez.grading._exercises.clinic_queue.statement import Row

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
    directions: tuple[int, int, int] = (1, -1, -1),
    counts_ties: bool = True,
    drops_repeats: bool = False,
    askers_join: bool = True,
    extra: int = 0,
    numbers_people: bool = False,
) -> str:
    def key(born: date) -> tuple[int, int]:
        age = years(born, rows[0].day)
        group = 0 if age <= child_max_age else 1 if age >= 65 else 2
        return group, directions[group] * days(born, rows[0].day)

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


MISTAKES: dict[str, list[dict[str, Any]]] = {
    "ties_ignored": [{"counts_ties": False}],
    "counts_itself": [{"extra": 1}],
    "numbered_by_person": [{"numbers_people": True}],
    "set_drops_repeats": [{"drops_repeats": True}, {"drops_repeats": True, "counts_ties": False}],
    "year_subtraction": [{"years": lambda born, day: day.year - born.year}],
    "days_over_365": [{"years": lambda born, day: _days(born, day) // 365}],
    "days_over_365_25": [{"years": lambda born, day: int(_days(born, day) / 365.25)}],
    "birthday_a_day_late": [
        {"years": lambda born, day: _years(born, day - timedelta(1))},
        {
            "years": lambda born, day: (
                _years(born, day) - (born.timetuple()[1:3] == day.timetuple()[1:3])
            )
        },
    ],
    "child_under_6": [{"child_max_age": 5}],
    "older_child_first": [{"directions": (-1, -1, -1)}],
    "younger_adult_first": [{"directions": d} for d in ((1, -1, 1), (1, 1, 1), (1, 1, -1))],
    "whole_years_compared": [{"days": _years}],
    "thirty_day_months": _thirty_day_months(365) + _thirty_day_months(360),
    "asker_never_joins": [{"askers_join": False}],
}
