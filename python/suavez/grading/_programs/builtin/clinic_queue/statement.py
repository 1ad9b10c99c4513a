"""The statement's format and bounds."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from suavez.grading._programs.builtin.exact import NUMBER, ExactReader

MOST_PEOPLE = 200_000
FIRST_BIRTH, LAST_BIRTH = date(1901, 1, 1), date(2017, 12, 31)
FIRST_DAY, LAST_DAY = date(2018, 1, 1), date(2025, 12, 31)
_DATE = "([0-9]{2})/([0-9]{2})/([0-9]{4})"
_PLAIN_BIRTH = date(1990, 1, 1)


class Row(NamedTuple):
    day: date
    """The service day, the same in every row."""
    asks: bool
    born: date


def parse(lines: ExactReader) -> list[Row]:
    def read(pattern: str, expected: str) -> tuple[int, date]:
        first, day, month, year = map(int, lines.read(f"{pattern} {_DATE}", expected))
        return first, date(year, month, day)

    count, day = read(NUMBER, "N dd/mm/yyyy")
    lines.bounded(count, 1, MOST_PEOPLE, "the number of people")
    lines.bounded(day, FIRST_DAY, LAST_DAY, "the service day")
    rows = []
    while lines.has_more():
        asks, born = read("([01])", "0 or 1, a space and dd/mm/yyyy")
        lines.bounded(born, FIRST_BIRTH, LAST_BIRTH, "the birth")
        rows.append(Row(day, bool(asks), born))
    if not any(row.asks for row in rows):
        lines.refuse("nobody asks; the statement promises at least one 1")
    return rows


def render(rows: Sequence[Row]) -> str:
    lines = [("1 " if asks else "0 ") + _written(born) for _, asks, born in rows]
    return f"{len(rows)} {_written(rows[0].day)}{''.join(lines)}"


@cache  # a crowd shares few dates
def _written(when: date) -> str:
    return f"{when.day:02}/{when.month:02}/{when.year}\n"


def is_open_point(day: date, born: date) -> bool:
    """Whether someone born on 29 February may or may not be turning seven."""
    return (born.month, born.day) == (2, 29) and day in (date(2019, 2, 28), date(2023, 2, 28))


def is_fair(rows: Sequence[Row]) -> bool:
    if not any(row.asks for row in rows):
        return False
    births = {row.born for row in rows}
    return not any(is_open_point(rows[0].day, born) for born in births)


def simpler(row: Row) -> Iterator[Row]:
    if row.asks:
        yield row._replace(asks=False)
    if row.born != _PLAIN_BIRTH:
        yield row._replace(born=_PLAIN_BIRTH)
