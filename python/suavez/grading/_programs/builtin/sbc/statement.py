"""The statement's format and bounds."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from suavez.grading._programs.builtin.exact import NUMBER, ExactReader, shorter

MOST_EVENTS = 9
LONGEST_CAUSE = 99
MOST_DEATHS = 999_999_999
HIGHEST_SHOCK = 99


class Row(NamedTuple):
    """One event."""

    case: int
    """A number shared by the events of one case of the input."""
    cause: str
    deaths: int
    shock: int


def by_case(rows: Sequence[Row]) -> list[list[Row]]:
    return [list(events) for _, events in groupby(rows, key=lambda row: row.case)]


def parse(lines: ExactReader) -> list[Row]:
    rows = []
    while lines.has_more():
        rows += _parse_case(lines)
    return rows


def _parse_case(lines: ExactReader) -> list[Row]:
    (count,) = lines.read(NUMBER, "the number of events")
    lines.bounded(int(count), 1, MOST_EVENTS, "the number of events")
    case = lines.line_number
    events: list[Row] = []
    for _ in range(int(count)):
        (cause,) = lines.read(r"(\S(?:.*\S)?)", "a cause with no padding")
        lines.bounded(len(cause.encode()), 1, LONGEST_CAUSE, "the cause's length")
        deaths, shock = map(int, lines.read(f"{NUMBER} {NUMBER}", "two whole numbers"))
        lines.bounded(deaths, 1, MOST_DEATHS, "the number of deaths")
        lines.bounded(shock, 1, HIGHEST_SHOCK, "the shock")
        if any(event.shock == shock for event in events):
            lines.refuse(f"two events of this case have the shock {shock}")
        events.append(Row(case, cause, deaths, shock))
    return events


def render(rows: Sequence[Row]) -> str:
    parts = []
    for events in by_case(rows):
        parts.append(f"{len(events)}\n")
        parts += [f"{event.cause}\n{event.deaths} {event.shock}\n" for event in events]
    return "".join(parts)


def is_fair(rows: Sequence[Row]) -> bool:
    return bool(rows) and all(row.cause.isascii() for row in rows)


def simpler(row: Row) -> Iterator[Row]:
    for cause in shorter(row.cause):
        yield row._replace(cause=cause)
    if row.deaths > 99:
        yield row._replace(deaths=2)
        yield row._replace(deaths=10)
