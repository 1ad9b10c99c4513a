"""A Moodle worksheet or a Canvas export, filled in with every other byte left as it was."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from suavez._core import InputError, decode, decode_lossy, folded
from suavez._printable import printable
from suavez.grading._classroom.downloads import Identity, Student
from suavez.grading._classroom.marks import written
from suavez.grading._errors import SetupError

_MOODLE_ID = "identifier", "identificador"
_GRADE = "grade", "nota"
_MAXIMUM = "maximum grade", "nota maxima"
_CAN_CHANGE = "grade can be changed", "nota pode ser alterada"
_NAME = "full name", "nome completo", "student"
_ASSIGNMENT = re.compile(r"(?s)(.*?)\s*\((\d+)\)")
_NUMBER = re.compile(r"(\d[\d.,]*?)(?:([.,])(\d{1,2}|\d{4,}))?")


class _Cell(NamedTuple):
    """The csv module would lose each cell's quotes and place, so cells are found here."""

    start: int
    end: int
    text: str


class Line(NamedTuple):
    """A student's."""

    name: str
    cell: _Cell
    maximum: Fraction
    is_locked: bool
    """Excused, or not to be changed."""


@dataclass(frozen=True)
class Gradebook:
    file: Path
    system: str
    lines: Mapping[Identity, Line]
    _data: bytes
    _separator: str
    _decimal_sign: str

    def introduce(self, students: Sequence[Student]) -> None:
        """Refuses a class that it knows nobody of, and lends Canvas's students their names."""
        matched = [student for student in students if student.identity in self.lines]
        if not matched:
            why = (
                f"it takes its ids from a {self.system.title()} download, and this class is not one"
            )
            if any(student.identity.system == self.system for student in students):
                why = "none of its ids is in the download; are both of the same assignment?"
            raise SetupError(f"{self.file} matches nobody: {why}")
        # A group's folder has the group's id, which may be some student's too.
        names = [(student.name, self.lines[student.identity].name) for student in matched]
        if self.system == "moodle" and not any(_may_be_one(*pair) for pair in names):
            ours, theirs = names[0]
            raise SetupError(
                f"{self.file} matches nobody: the id of {ours} is that of {theirs} there; "
                "the marks of groups cannot be filled in"
            )
        # That download runs each name into one word.
        for student in matched if self.system == "canvas" else []:
            student.name = self.lines[student.identity].name

    def filled(self, shares: Mapping[Identity, Fraction]) -> bytes:
        pieces, done = [], 0
        for identity, line in self.lines.items():
            if identity in shares and not line.is_locked:
                mark = written(shares[identity], line.maximum, self._decimal_sign)
                cell = f'"{mark}"' if self._separator in mark else mark
                pieces += [self._data[done : line.cell.start], cell.encode()]
                done = line.cell.end
        return b"".join([*pieces, self._data[done:]])


def read_gradebook(file: Path, column: str | None) -> Gradebook:
    try:
        data = file.read_bytes()
        text = decode(data)
        # UTF-16 cannot be changed byte by byte, and neither system asks for it.
        data = BOM_UTF8 + text.encode() if b"\0" in data else data
        for separator in ",;\t":
            rows = list(_rows(data, separator))
            for at, header in enumerate([folded(cell.text) for cell in row] for row in rows[:20]):
                if {*header} & {*_MOODLE_ID} or {"student", "id"} <= {*header}:
                    return _Table(rows[at], rows[at + 1 :]).read(file, column, data, separator)
        raise ValueError(
            "expected a Moodle worksheet (with the column Identifier or Identificador) "
            "or a Canvas export (with Student and ID), saved as CSV"
        )
    except (InputError, ValueError) as error:
        raise SetupError(f"{file}: {error}") from None


class _Table:
    def __init__(self, header: list[_Cell], rows: list[list[_Cell]]) -> None:
        self._titles = [cell.text for cell in header]
        self._rows = [row for row in rows if any(cell.text for cell in row)]

    def read(self, file: Path, column: str | None, data: bytes, separator: str) -> Gradebook:
        is_moodle = self._find(_MOODLE_ID) is not None
        system, id_at = (
            ("moodle", self._at(_MOODLE_ID)) if is_moodle else ("canvas", self._at(["id"]))
        )
        if is_moodle and column:
            raise ValueError("a Moodle worksheet has one assignment, so it takes no column")
        grade_at = self._at(_GRADE) if is_moodle else self._assignment(column)
        points = "" if is_moodle else self._points_possible(id_at, grade_at)
        lines, numbers = {}, [points]
        for row in self._rows:
            if not (id := re.fullmatch(r"\D*?(\d+)(?:[.,]0+)?", said := _text(row, id_at))):
                if re.search(r"\d", said):
                    raise ValueError(f"the id {said!r} was changed; export the gradebook again")
                continue
            name, identity = (
                printable(_text(row, self._find(_NAME)) or said),
                Identity(system, id[1]),
            )
            if identity in lines or len(row) <= grade_at or len(row) > len(self._titles):
                fault = "stands twice" if identity in lines else "does not fit the header's columns"
                raise ValueError(f"the row of {name} {fault}")
            numbers += [maximum := points or _text(row, self._at(_MAXIMUM)), row[grade_at].text]
            is_locked = folded(_text(row, self._find(_CAN_CHANGE))) in ("no", "nao")
            is_locked |= folded(row[grade_at].text) == "ex"
            lines[identity] = Line(name, row[grade_at], _maximum(maximum), is_locked)
        signs = [found[2] for found in map(_NUMBER.fullmatch, numbers) if found and found[2]]
        # A spreadsheet drops the ",00" that showed the sign.
        is_portuguese = self._find(["identificador"]) is not None
        sign = signs[0] if signs else "," if is_portuguese or separator == ";" else "."
        return Gradebook(file, system, lines, data, separator, sign)

    def _find(self, names: Sequence[str]) -> int | None:
        return next((at for at, title in enumerate(self._titles) if folded(title) in names), None)

    def _at(self, names: Sequence[str]) -> int:
        if (at := self._find(names)) is None:
            raise ValueError(f"there is no column called {' or '.join(names)}")
        return at

    def _assignment(self, column: str | None) -> int:
        found = {at: m for at, t in enumerate(self._titles) if (m := _ASSIGNMENT.fullmatch(t))}
        chosen = [
            at
            for at, m in found.items()
            if not column or folded(column) in map(folded, m.group(0, 1, 2))
        ]
        if not found:
            raise ValueError("it has no assignment's column, such as `Lista 1 (777)`")
        if len(chosen) != 1:
            raise ValueError(f"choose one with --column: {'; '.join(m[0] for m in found.values())}")
        return chosen[0]

    def _points_possible(self, id_at: int, grade_at: int) -> str:
        for row in self._rows:
            if not _text(row, id_at) and _NUMBER.fullmatch(points := _text(row, grade_at)):
                return points
        raise ValueError("it has no Points Possible for that assignment, so its scale is not known")


def _may_be_one(folder: str, row: str) -> bool:
    """Under blind marking either side says only "Participant"."""
    ours, theirs = ({*re.findall(r"[^\W\d]{2,}", folded(name))} for name in (folder, row))
    return bool(ours & theirs or (ours | theirs) & {"participant", "participante"})


def _text(row: list[_Cell], at: int | None) -> str:
    return row[at].text if at is not None and at < len(row) else ""


def _maximum(text: str) -> Fraction:
    found = _NUMBER.fullmatch(text)
    # "1.000" is a thousand or one; "1,000.00" has one reading.
    is_clear = found and (found[1].isdigit() or (found[2] and found[2] not in found[1]))
    value = found and is_clear and Fraction(f"{re.sub('[.,]', '', found[1])}.{found[3] or 0}")
    if not value:
        raise ValueError(f"the highest grade, {text!r}, is not plainly a number above 0")
    return value


def _rows(data: bytes, separator: str) -> Iterator[list[_Cell]]:
    mark, row = separator.encode(), []
    cell = re.compile(rb'(?: *"((?:[^"]|"")*+)" *|([^%s\r\n]*))(%s|\r\n?|\n|\Z)' % (mark, mark))
    for found in cell.finditer(data, len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0):
        raw = found[2] if found[1] is None else found[1].replace(b'""', b'"')
        row.append(_Cell(found.start(), found.start(3), decode_lossy(raw).strip()))
        if found[3] != mark:
            yield row
            row = []
