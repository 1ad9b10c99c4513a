"""The statement's format and bounds."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from suavez._core import lifeboat
from suavez.grading._programs.builtin.exact import NUMBER, ExactReader, shorter
from suavez.grading._programs.comparison import squeezed

MOST_PEOPLE = 500
OLDEST = 120
"""The statement sets no bound on ages; the cases do."""
# Such as Ana Lima;F;30;N;S
_PERSON = f'([^;" ][^;]*);([FM]);{NUMBER};([SN]);([SN])'


class Row(NamedTuple):
    name: str
    woman: bool
    age: int
    doctor: bool
    programmer: bool


def parse(lines: ExactReader) -> list[Row]:
    rows: list[Row] = []
    while lines.has_more():
        name, sex, age, doctor, programmer = lines.read(_PERSON, "name;F|M;age;S|N;S|N")
        rows.append(Row(name, sex == "F", int(age), doctor == "S", programmer == "S"))
        lines.bounded(len(rows), 1, MOST_PEOPLE, "the number of people")
    return rows


def render(rows: Sequence[Row]) -> str:
    lines = []
    for row in rows:
        sex = "F" if row.woman else "M"
        doctor = "S" if row.doctor else "N"
        programmer = "S" if row.programmer else "N"
        lines.append(f"{row.name};{sex};{row.age};{doctor};{programmer}\n")
    return "".join(lines)


def is_fair(rows: Sequence[Row]) -> bool:
    traits = {(row.woman, row.age, row.doctor, row.programmer) for row in rows}
    has_no_full_tie = len(traits) == len(rows)
    return bool(rows) and has_no_full_tie and all(row.name.isascii() for row in rows)


def simpler(row: Row) -> Iterator[Row]:
    for name in shorter(row.name):
        yield row._replace(name=name)
    if row.doctor:
        yield row._replace(doctor=False)
    if row.programmer:
        yield row._replace(programmer=False)


def closest_answer(input: bytes, answer: bytes, got: bytes) -> bytes:
    """The answer with each full tie in the order of `got`: the statement leaves that open."""
    boat = lifeboat._from_text(input)
    printed = (squeezed(line) for line in got.splitlines() if line.strip())
    names = (line.partition(b" ")[2] for line in answer.splitlines())
    lines: list[bytes] = []
    for _, tie in groupby(boat, key=lambda p: (p.sex, p.age, p.doctor, p.programmer)):
        tied = [next(names) for _ in tie]
        while tied:
            position = b"%d" % (len(lines) + 1)
            their_line = next(printed, None)
            matching = (name for name in tied if position + squeezed(name) == their_line)
            chosen = next(matching, tied[0])
            tied.remove(chosen)
            lines.append(b"%s %s\n" % (position, chosen))
    return b"".join(lines)
