"""A Moodle worksheet or a Canvas export: whom it lists, and where each one's mark goes.

To add a system, write a function like `_canvas_columns`, list it in `_COLUMNS`, and let
`_system_of` and `_NAME` know its titles. Both systems here have numbers for ids: `read_gradebook`
and `_lines` go by an id's digits, and must change for one that has user names.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from suavez._core import InputError, decode, folded
from suavez._printable import printable
from suavez.grading._classroom.intake.sheets import Cell, Row, Sheet, split_rows, text_at
from suavez.grading._classroom.intake.students import Identity, Student
from suavez.grading._errors import SetupError

_MOODLE_ID = ("identifier", "identificador")
_MOODLE_MARK = ("grade", "nota")
_MOODLE_MAXIMUM = ("maximum grade", "nota maxima")
_CAN_CHANGE = ("grade can be changed", "nota pode ser alterada", "a nota pode ser alterada.")
_MOODLE_SCALE = ("scale", "escala")
_NAME = ("full name", "nome completo", "student")
_MOST_ROWS_TO_THE_TITLES = 20

# "Lista 1 (777)"
_CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*\((?P<id>\d+)\)", re.DOTALL)
# "Participant 11", or "11.0" once a spreadsheet has saved it.
_ID = re.compile(r"\D*?(?P<digits>\d+)(?:[.,]0+)?")
# Three digits after the last sign may be thousands, so they never count as decimals.
_NUMBER = re.compile(r"(?P<whole>\d[\d.,]*?)(?:(?P<sign>[.,])(?P<decimals>\d{1,2}|\d{4,}))?")


class Line(NamedTuple):
    """One student's row."""

    name: str
    cell: Cell
    """Where the mark goes."""
    maximum: Fraction
    is_locked: bool
    """The student is excused, or the mark is not to be changed."""


@dataclass(frozen=True, kw_only=True)
class Gradebook:
    file: Path
    data: bytes
    system: str
    lines: Mapping[Identity, Line]
    separator: str
    decimal_sign: str

    def is_anothers_row(self, student: Student) -> bool:
        """A group's folder in Moodle has the group's id, which may be some student's too."""
        line = self.lines.get(student.identity)
        if self.system != "moodle" or line is None:
            return False
        return not _is_one_person(in_download=student.name, in_gradebook=line.name)


class _Columns(NamedTuple):
    """Where a system's sheet keeps what is needed."""

    id: int
    mark: int
    maximum: Callable[[Row], str]
    """Gives the highest mark of a student's row, as it is written."""


def read_gradebook(file: Path, assignment: str | None) -> Gradebook:
    """`assignment` is the teacher's `--column`."""
    try:
        data = file.read_bytes()
        text = decode(data)
        # UTF-16 cannot be changed byte by byte, and neither system asks for it.
        if b"\0" in data:
            data = BOM_UTF8 + text.encode()
        system, sheet = _recognised(data)
        columns = _COLUMNS[system](sheet, assignment)
        student_rows = [row for row in sheet.rows if re.search(r"\d", text_at(row, columns.id))]
        return Gradebook(
            file=file,
            data=data,
            system=system,
            lines=_lines(system, sheet, columns, student_rows),
            separator=sheet.separator,
            decimal_sign=_decimal_sign(sheet, columns, student_rows),
        )
    except (InputError, ValueError) as error:
        raise SetupError(f"{file}: {error}") from None


def check_same_class(gradebook: Gradebook, students: Sequence[Student]) -> None:
    """Refuses a gradebook that lists none of the students."""
    refusal = f"{gradebook.file} matches nobody"
    if any(student.identity.system == "anonymous" for student in students):
        raise SetupError(f"{refusal}: the download is anonymous; download it with the names shown")
    if not any(student.identity.system == gradebook.system for student in students):
        system = gradebook.system.title()
        raise SetupError(
            f"{refusal}: it takes its ids from a {system} download, and this class is not one"
        )
    listed = [student for student in students if student.identity in gradebook.lines]
    if not listed:
        raise SetupError(
            f"{refusal}: none of its ids is in the download; are both of the same assignment?"
        )
    if all(gradebook.is_anothers_row(student) for student in listed):
        in_gradebook = gradebook.lines[listed[0].identity].name
        raise SetupError(
            f"{refusal}: the id of {listed[0].name} is that of {in_gradebook} there; "
            "the marks of groups cannot be filled in"
        )


def with_full_name(student: Student, gradebook: Gradebook) -> Student:
    """A Canvas download runs each name into one word, and its gradebook has the name whole."""
    if gradebook.system == "canvas" and student.identity in gradebook.lines:
        return replace(student, name=gradebook.lines[student.identity].name)
    return student


def _recognised(data: bytes) -> tuple[str, Sheet]:
    """Finds the separator and the row of titles, which tells the system."""
    for separator in ",;\t":
        rows = list(split_rows(data, separator))
        for at, row in enumerate(rows[:_MOST_ROWS_TO_THE_TITLES]):
            titles = [cell.text for cell in row]
            if system := _system_of(titles):
                filled = [below for below in rows[at + 1 :] if any(cell.text for cell in below)]
                return system, Sheet(separator, titles, filled)
    raise ValueError(
        "expected a Moodle worksheet (with the column Identifier or Identificador) "
        "or a Canvas export (with Student and ID), saved as CSV"
    )


def _system_of(titles: Sequence[str]) -> str | None:
    names = {folded(title) for title in titles}
    if names.intersection(_MOODLE_ID):
        return "moodle"
    if "id" in names and ("student" in names or {"lastname", "firstname"} <= names):
        return "canvas"
    return None


def _moodle_columns(sheet: Sheet, assignment: str | None) -> _Columns:
    if assignment:
        raise ValueError("a Moodle worksheet has one assignment, so it takes no column")
    has_scale = sheet.find_column(*_MOODLE_SCALE) is not None
    if has_scale and sheet.find_column(*_MOODLE_MAXIMUM) is None:
        raise ValueError("its assignment is graded on a scale of words; scales cannot be filled in")
    return _Columns(
        id=sheet.column(*_MOODLE_ID),
        mark=sheet.column(*_MOODLE_MARK),
        maximum=lambda row: text_at(row, sheet.column(*_MOODLE_MAXIMUM)),
    )


def _canvas_columns(sheet: Sheet, assignment: str | None) -> _Columns:
    id_column = sheet.column("id")
    mark_column = _canvas_assignment(sheet, assignment)
    points = _points_possible(sheet, id_column, mark_column)
    return _Columns(id=id_column, mark=mark_column, maximum=lambda row: points)


_COLUMNS = {"moodle": _moodle_columns, "canvas": _canvas_columns}


def _points_possible(sheet: Sheet, id_column: int, mark_column: int) -> str:
    """That row is known, in any language, as the first with a number and no id."""
    for row in sheet.rows:
        points = text_at(row, mark_column)
        if not text_at(row, id_column) and _NUMBER.fullmatch(points):
            return points
    raise ValueError("it has no Points Possible for that assignment, so its scale is not known")


def _canvas_assignment(sheet: Sheet, wanted: str | None) -> int:
    """The column of the assignment that `wanted` names by its title, its id or both."""
    assignments = []
    chosen = []
    for column, title in enumerate(sheet.titles):
        if found := _CANVAS_ASSIGNMENT.fullmatch(title):
            assignments.append(title)
            names = [folded(title), folded(found["title"]), folded(found["id"])]
            if not wanted or folded(wanted) in names:
                chosen.append(column)
    if not assignments:
        raise ValueError("it has no assignment's column, such as `Lista 1 (777)`")
    if len(chosen) != 1:
        raise ValueError(f"choose one with --column: {'; '.join(assignments)}")
    return chosen[0]


def _lines(
    system: str, sheet: Sheet, columns: _Columns, student_rows: Sequence[Row]
) -> dict[Identity, Line]:
    name_column = sheet.find_column(*_NAME)
    name_part_columns = sheet.find_column("lastname"), sheet.find_column("firstname")
    can_change_column = sheet.find_column(*_CAN_CHANGE)
    lines = {}
    for row in student_rows:
        id_text = text_at(row, columns.id)
        found = _ID.fullmatch(id_text)
        if not found:
            raise ValueError(f"the id {id_text!r} was changed; export the gradebook again")
        identity = Identity(system, found["digits"])
        name_parts = [text_at(row, column) for column in name_part_columns]
        from_parts = ", ".join(part for part in name_parts if part)
        name = printable(text_at(row, name_column) or from_parts or id_text)
        if identity in lines:
            raise ValueError(f"the row of {name} stands twice")
        if not columns.mark < len(row) <= len(sheet.titles):
            raise ValueError(f"the row of {name} does not fit the header's columns")
        cell = row[columns.mark]
        is_excused = folded(cell.text) == "ex"
        is_fixed = folded(text_at(row, can_change_column)) in ("no", "nao")
        maximum = _highest_mark(columns.maximum(row))
        lines[identity] = Line(name, cell, maximum, is_locked=is_excused or is_fixed)
    return lines


def _decimal_sign(sheet: Sheet, columns: _Columns, student_rows: Sequence[Row]) -> str:
    # Moodle in English reads 7,50 as 7, whatever a spreadsheet has made of the file.
    if sheet.find_column("identifier") is not None:
        return "."
    for row in student_rows:
        for text in columns.maximum(row), row[columns.mark].text:
            number = _NUMBER.fullmatch(text)
            if number and number["sign"]:
                return number["sign"]
    # A spreadsheet drops the ",00" that showed the sign.
    is_portuguese = sheet.find_column("identificador") is not None
    return "," if is_portuguese or sheet.separator == ";" else "."


def _highest_mark(text: str) -> Fraction:
    number = _NUMBER.fullmatch(text)
    if number and _has_one_reading(number["whole"], number["sign"]):
        digits = re.sub("[.,]", "", number["whole"])
        value = Fraction(f"{digits}.{number['decimals'] or 0}")
        if value > 0:
            return value
    raise ValueError(f"the highest grade, {text!r}, is not plainly a number above 0")


def _has_one_reading(whole: str, decimal_sign: str | None) -> bool:
    """`1.000` is a thousand or one, while `1,000.00` can only be a thousand."""
    if whole.isdigit():
        return True
    return decimal_sign is not None and decimal_sign not in whole


def _is_one_person(*, in_download: str, in_gradebook: str) -> bool:
    """Either may leave out a middle name, and the download may add a user's or a group's."""
    download_words = _words(in_download)
    gradebook_words = _words(in_gradebook)
    if download_words in ({"participant"}, {"participante"}):  # the marking is blind
        return True
    if download_words == gradebook_words:
        return True
    shared = download_words & gradebook_words
    return len(shared) > 1 and shared in (download_words, gradebook_words)


def _words(name: str) -> set[str]:
    """Moodle drops apostrophes and the like from a name, to make a folder's."""
    return set(re.findall(r"[^\W\d_]+", re.sub(r"[^\w\s-]", "", folded(name))))
