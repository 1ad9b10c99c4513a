"""A Moodle worksheet or a Canvas export: whom it lists, and where each one's mark goes.

To add a system, write a function like `_canvas_columns`, list it in `_COLUMNS`, and let
`_system_of` and `_NAME` know its titles. Both systems here have numbers for ids: `read_gradebook`
and `_lines` go by an id's digits, and must change for one that has user names.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from suavez._core import InputError, decode, folded
from suavez._printable import printable
from suavez.grading._classroom.intake.sheets import Row, Sheet, sheet_in, text_at
from suavez.grading._classroom.intake.students import Identity, Student
from suavez.grading._errors import SetupError

_MOODLE_ID = ("identifier", "identificador")
_MOODLE_MARK = ("grade", "nota")
_MOODLE_MAXIMUM = ("maximum grade", "nota maxima")
_CAN_CHANGE = ("grade can be changed", "nota pode ser alterada", "a nota pode ser alterada.")
_MOODLE_SCALE = ("scale", "escala")
# In the order that its importer needs.
_CANVAS_STUDENT = (
    "student", "lastname", "firstname", "id", "sis user id", "sis login id", "integration id",
    "root account", "section",
)  # fmt: skip
_NAME = ("full name", "nome completo", "student")
# Moodle's "Submitted for grading - 2 days late". What is only overdue is worded otherwise.
_LATE = re.compile(r"\b(late|atrasado)\b")

# "Lista 1 (777)"
_CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*\((?P<id>\d+)\)", re.DOTALL)
# "Participant 11", or "11.0" once a spreadsheet has saved it.
_ID = re.compile(r"\D*?(?P<digits>\d+)(?:[.,]0+)?")
# Three digits after the last sign may be thousands, so they never count as decimals.
_NUMBER = re.compile(r"(?P<whole>\d[\d.,]*?)(?:(?P<sign>[.,])(?P<decimals>\d{1,2}|\d{4,}))?")


class Line(NamedTuple):
    """One student's row."""

    name: str
    cells: Row
    """Its cells under `Gradebook.heading`."""
    mark: str
    """What the course system has, as it is written."""
    maximum: Fraction
    is_locked: bool
    """The student is excused, or the mark is not to be changed."""
    is_late: bool


class GradebookFile(NamedTuple):
    path: str
    text: str
    assignment: str | None
    """The teacher's `--column`."""
    modified: float = 0


@dataclass(frozen=True, kw_only=True)
class Gradebook:
    file: GradebookFile
    system: str
    heading: Sequence[Row]
    """The rows that an upload starts with. They have only the columns that an import needs."""
    mark_column: int
    lines: Mapping[Identity, Line]
    separator: str
    decimal_sign: str

    def is_anothers_row(self, identity: Identity, name: str) -> bool:
        """A group's folder in Moodle has the group's id, which may be some student's too."""
        line = self.lines.get(identity)
        if self.system != "moodle" or line is None:
            return False
        return not _is_one_person(in_download=name, in_gradebook=line.name)


class _Columns(NamedTuple):
    """Where a system's sheet keeps what is needed."""

    id: int
    mark: int
    maximum: Callable[[Row], str]
    """Gives the highest mark of a student's row, as it is written."""
    uploaded: Sequence[int]
    """Any other would undo what the teacher has entered there since the download."""
    heading: Sequence[Row]


def read_gradebook(file: Path, assignment: str | None) -> Gradebook:
    try:
        text = decode(file.read_bytes())
    except InputError as error:
        raise SetupError(f"{file}: {error}") from None
    return gradebook_in(GradebookFile(str(file.absolute()), text, assignment, file.stat().st_mtime))


def gradebook_in(file: GradebookFile) -> Gradebook:
    sheet = sheet_in(file.text, _system_of, strict=False)
    if not sheet:
        raise SetupError(
            f"{file.path}: expected a Moodle worksheet (with the column Identifier or "
            "Identificador) or a Canvas export (with Student and ID), saved as CSV"
        )
    system = _system_of(set(map(folded, sheet.titles)))
    try:
        columns = _COLUMNS[system](sheet, file.assignment)
        rows = [row for row in sheet.rows.values() if re.search(r"\d", text_at(row, columns.id))]
        if found := _CANVAS_ASSIGNMENT.fullmatch(sheet.titles[columns.mark]):
            file = file._replace(assignment=found["id"])  # a later export may have more of them
        return Gradebook(
            file=file,
            system=system,
            heading=[_uploaded(row, columns) for row in columns.heading],
            mark_column=columns.uploaded.index(columns.mark),
            lines=_lines(system, sheet, columns, rows),
            # Moodle's own is the comma, in every language. Canvas takes either.
            separator=";" if (system, sheet.separator) == ("canvas", ";") else ",",
            decimal_sign=_decimal_sign(sheet, columns, rows),
        )
    except ValueError as error:
        raise SetupError(f"{file.path}: {error}") from None


def check_same_class(gradebook: Gradebook, students: Sequence[Student]) -> None:
    """Refuses a gradebook that lists none of the students."""
    refusal = f"{gradebook.file.path} matches nobody"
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
    if all(gradebook.is_anothers_row(one.identity, one.name) for one in listed):
        in_gradebook = gradebook.lines[listed[0].identity].name
        raise SetupError(
            f"{refusal}: the id of {listed[0].name} is that of {in_gradebook} there; "
            "the marks of groups cannot be filled in"
        )


def check_not_older(file: GradebookFile, last: GradebookFile | None) -> None:
    """An older download lacks the marks that were given since, and would replace them."""
    if last and file.modified < last.modified and file.text != last.text:
        raise SetupError(
            f"{file.path} is older than {last.path}, which this folder has used; give that one, "
            "or download the gradebook again"
        )


def as_listed(student: Student, gradebook: Gradebook) -> Student:
    """Canvas's download runs each name into one word, and Moodle's does not tell what is late."""
    line = gradebook.lines.get(student.identity)
    if line is None or gradebook.is_anothers_row(student.identity, student.name):
        return student
    if gradebook.system == "canvas":
        return replace(student, name=line.name)
    return replace(student, is_late=line.is_late)


def number_in(text: str) -> Fraction | None:
    """None unless it is plainly one number, in any language."""
    number = _NUMBER.fullmatch(text)
    if not number or not _has_one_reading(number["whole"], number["sign"]):
        return None
    digits = re.sub("[.,]", "", number["whole"])
    return Fraction(f"{digits}.{number['decimals'] or 0}")


def _system_of(titles: set[str]) -> str:
    if titles.intersection(_MOODLE_ID):
        return "moodle"
    if "id" in titles and ("student" in titles or {"lastname", "firstname"} <= titles):
        return "canvas"
    return ""


def _moodle_columns(sheet: Sheet, assignment: str | None) -> _Columns:
    if assignment:
        raise ValueError("a Moodle worksheet has one assignment, so it takes no column")
    has_scale = sheet.find_column(*_MOODLE_SCALE) is not None
    if has_scale and sheet.find_column(*_MOODLE_MAXIMUM) is None:
        raise ValueError("its assignment is graded on a scale of words; scales cannot be filled in")
    needed = (*_MOODLE_ID, *_NAME, *_MOODLE_MARK, *_MOODLE_MAXIMUM)
    # The importer asks for "Last modified (grade)" too, which each language words in its own way.
    uploaded = [
        column
        for column, title in enumerate(sheet.titles)
        if folded(title) in needed or title.endswith(")")
    ]
    return _Columns(
        id=sheet.column(*_MOODLE_ID),
        mark=sheet.column(*_MOODLE_MARK),
        maximum=lambda row: text_at(row, sheet.column(*_MOODLE_MAXIMUM)),
        uploaded=uploaded,
        heading=[sheet.titles],
    )


def _canvas_columns(sheet: Sheet, assignment: str | None) -> _Columns:
    id_column = sheet.column("id")
    mark_column = _canvas_assignment(sheet, assignment)
    points = _points_possible(sheet, id_column, mark_column)
    of_the_student = [sheet.find_column(title) for title in _CANVAS_STUDENT]
    return _Columns(
        id=id_column,
        mark=mark_column,
        maximum=lambda row: text_at(points, mark_column),
        uploaded=[*(column for column in of_the_student if column is not None), mark_column],
        heading=[sheet.titles, points],
    )


_COLUMNS = {"moodle": _moodle_columns, "canvas": _canvas_columns}


def _uploaded(row: Row, columns: _Columns) -> list[str]:
    return [text_at(row, column) for column in columns.uploaded]


def _points_possible(sheet: Sheet, id_column: int, mark_column: int) -> Row:
    """That row is known, in any language, as the first with a number and no id."""
    for row in sheet.rows.values():
        if not text_at(row, id_column) and _NUMBER.fullmatch(text_at(row, mark_column)):
            return row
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
    status_column = sheet.find_column("status", "estado")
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
        mark = text_at(row, columns.mark)
        is_fixed = folded(text_at(row, can_change_column)) in ("no", "nao")
        maximum = number_in(columns.maximum(row))
        if not maximum:
            written = columns.maximum(row)
            raise ValueError(f"the highest grade, {written!r}, is not plainly a number above 0")
        cells = _uploaded(row, columns)
        cells[columns.uploaded.index(columns.id)] = id_text[: found.end("digits")]
        lines[identity] = Line(
            name=name,
            cells=cells,
            mark="" if mark == "-" else mark,
            maximum=maximum,
            is_locked=folded(mark) == "ex" or is_fixed,
            is_late=bool(_LATE.search(folded(text_at(row, status_column)))),
        )
    return lines


def _decimal_sign(sheet: Sheet, columns: _Columns, student_rows: Sequence[Row]) -> str:
    # Moodle in English reads 7,50 as 7, whatever a spreadsheet has made of the file.
    if sheet.find_column("identifier") is not None:
        return "."
    for row in student_rows:
        for text in columns.maximum(row), text_at(row, columns.mark):
            number = _NUMBER.fullmatch(text)
            if number and number["sign"]:
                return number["sign"]
    # A spreadsheet drops the ",00" that showed the sign.
    is_portuguese = sheet.find_column("identificador") is not None
    return "," if is_portuguese or sheet.separator == ";" else "."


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
