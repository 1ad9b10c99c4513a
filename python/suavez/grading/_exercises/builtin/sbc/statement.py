"""The statement's format and bounds."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from suavez.grading._exercises.builtin.exact import NUMBER, ExactReader, shorter

MOST_EVENTS, LONGEST_CAUSE, MOST_DEATHS, HIGHEST_SHOCK = 9, 99, 999_999_999, 99


class Row(NamedTuple):
    case: int
    cause: str
    deaths: int
    shock: int


def by_case(rows: Sequence[Row]) -> list[list[Row]]:
    return [list(events) for _, events in groupby(rows, key=lambda row: row.case)]


def parse(lines: ExactReader) -> list[Row]:
    rows = []
    while lines.remain():
        (count,), case, shocks = lines.read(NUMBER, "the number of events"), lines.number, set()
        for _ in range(lines.bounded(int(count), 1, MOST_EVENTS, "the number of events")):
            (cause,) = lines.read(r"(\S(?:.*\S)?)", "a cause with no padding")
            lines.bounded(len(cause.encode()), 1, LONGEST_CAUSE, "the cause's length")
            deaths, shock = map(int, lines.read(f"{NUMBER} {NUMBER}", "two whole numbers"))
            lines.bounded(deaths, 1, MOST_DEATHS, "the number of deaths")
            if lines.bounded(shock, 1, HIGHEST_SHOCK, "the shock") in shocks:
                lines.refuse(f"two events of this case have the shock {shock}")
            shocks.add(shock)
            rows.append(Row(case, cause, deaths, shock))
    return rows


def render(rows: Sequence[Row]) -> str:
    return "".join(
        f"{len(events)}\n" + "".join(f"{e.cause}\n{e.deaths} {e.shock}\n" for e in events)
        for events in by_case(rows)
    )


def is_fair(rows: Sequence[Row]) -> bool:
    return bool(rows) and all(row.cause.isascii() for row in rows)


def simpler(row: Row) -> Iterator[Row]:
    yield from (row._replace(cause=cause) for cause in shorter(row.cause))
    yield from (row._replace(deaths=deaths) for deaths in (2, 10) if row.deaths > 99)
