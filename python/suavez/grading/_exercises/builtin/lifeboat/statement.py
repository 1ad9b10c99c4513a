"""The statement's format and bounds."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from suavez._core import lifeboat
from suavez.grading._exercises.builtin.exact import NUMBER, ExactReader, shorter

MOST_PEOPLE = 500
OLDEST = 120
"""The statement sets no bound on ages; the cases do."""


class Row(NamedTuple):
    name: str
    woman: bool
    age: int
    doctor: bool
    programmer: bool


def parse(lines: ExactReader) -> list[Row]:
    rows: list[Row] = []
    while lines.remain():
        pattern = f'([^;" ][^;]*);([FM]);{NUMBER};([SN]);([SN])'
        name, sex, age, doctor, programmer = lines.read(pattern, "name;F|M;age;S|N;S|N")
        rows.append(Row(name, sex == "F", int(age), doctor == "S", programmer == "S"))
        lines.bounded(len(rows), 1, MOST_PEOPLE, "the number of people")
    return rows


def render(rows: Sequence[Row]) -> str:
    return "".join(
        f"{name};{'MF'[woman]};{age};{'NS'[doctor]};{'NS'[programmer]}\n"
        for name, woman, age, doctor, programmer in rows
    )


def is_fair(rows: Sequence[Row]) -> bool:
    has_no_full_tie = len({row[1:] for row in rows}) == len(rows)
    return bool(rows) and has_no_full_tie and all(row.name.isascii() for row in rows)


def simpler(row: Row) -> Iterator[Row]:
    yield from (row._replace(name=name) for name in shorter(row.name))
    if row.doctor:
        yield row._replace(doctor=False)
    if row.programmer:
        yield row._replace(programmer=False)


def closest_answer(input: bytes, answer: bytes, got: bytes) -> bytes:
    """The answer with each full tie in the order of `got`: the statement leaves that open."""
    boat = lifeboat._from_text(input)
    printed = [b"".join(line.split()) for line in got.splitlines() if line.strip()]
    names = [line.partition(b" ")[2] for line in answer.splitlines()]
    lines: list[bytes] = []
    for _, tie in groupby(boat, key=lambda p: (p.sex, p.age, p.doctor, p.programmer)):
        tied = names[len(lines) : len(lines) + len(list(tie))]
        while tied:
            start, theirs = b"%d" % (len(lines) + 1), printed[len(lines) : len(lines) + 1]
            chosen = next((n for n in tied if [start + b"".join(n.split())] == theirs), tied[0])
            tied.remove(chosen)
            lines.append(b"%s %s\n" % (start, chosen))
    return b"".join(lines)
