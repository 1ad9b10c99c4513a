"""`adjustments.csv`, which is the teacher's. It is stored data: no column changes its meaning."""

import re
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from suavez._core import InputError, decode, folded
from suavez.grading._classroom.intake.sheets import (
    Sheet,
    as_csv,
    as_typed,
    excels_separator,
    never_a_formula,
    sheet_in,
    text_at,
)
from suavez.grading._errors import SetupError

COLUMNS = "student", "problem", "when", "score", "add", "comment"
_POINTS = re.compile(r"[+-]?(\d{1,3}([.,]\d{1,2})?|[.,]\d{1,2})")


class Adjustment(NamedTuple):
    place: str
    """What an error calls it: the file and the line."""
    student: str
    problem: str
    when: str
    score: Fraction | None
    add: Fraction | None
    comment: str
    is_new: bool = False
    """Whether `suavez adjust` is adding it now."""

    @property
    def has_points(self) -> bool:
        return self.score is not None or self.add is not None

    def fault(self, words: str) -> SetupError:
        return SetupError(f"{self.place}: {words}")


class AdjustmentsFile:
    """Raises SetupError for a row that cannot be read. Whom a row means is not its concern."""

    def __init__(self, path: Path, lang: str) -> None:
        self.path = path
        self._sheet = Sheet(excels_separator(lang), COLUMNS, {})
        self._is_changed = not path.exists()
        try:
            text = decode(path.read_bytes()) if path.exists() else ""
            if text.strip():
                self._sheet = _sheet_in(text)
        except (InputError, ValueError) as error:
            raise SetupError(f"{path}: {error}") from None
        self.rows = [self._row_on(line) for line in self._sheet.rows]

    def add(self, cells: Mapping[str, str]) -> None:
        """Adds a row, which is saved only with `changes`."""
        self.rows.append(_adjustment("nothing was changed", cells)._replace(is_new=True))
        sheet = self._sheet
        lacking = [column for column in COLUMNS if sheet.find_column(column) is None]
        titles = [*sheet.titles, *lacking]
        row = [_as_a_cell(folded(title), cells, sheet.separator) for title in titles]
        line = max(sheet.rows, default=1) + 1
        self._sheet = Sheet(sheet.separator, titles, sheet.rows | {line: row})
        self._is_changed = True

    def changes(self) -> dict[Path, bytes]:
        if not self._is_changed:
            return {}
        sheet = self._sheet
        text = as_csv([sheet.titles, *sheet.rows.values()], sheet.separator)
        return {self.path: text.encode("utf-8-sig", "replace")}

    def _row_on(self, line: int) -> Adjustment:
        sheet, place = self._sheet, f"{self.path}, line {line}"
        row = sheet.rows[line]
        if any(cell.strip() and not text_at(sheet.titles, at) for at, cell in enumerate(row)):
            advice = f'put a text that holds "{sheet.separator}" in quotes'
            raise SetupError(f"{place}: it has a cell under no title; {advice}")
        cells = {column: as_typed(text_at(row, sheet.find_column(column))) for column in COLUMNS}
        return _adjustment(place, cells)


def _sheet_in(text: str) -> Sheet:
    # A column of the teacher's own is taken only beside all of ours, or it may be one misspelt.
    def is_titles(titles: set[str]) -> bool:
        return titles.issuperset(COLUMNS) or titles <= {*COLUMNS, ""}

    sheet = sheet_in(text, is_titles, strict=True)
    above = re.sub(r"(?i)^sep=.", "", text).lstrip(',;\t\r\n "')
    if not sheet or not above.startswith(next(filter(None, sheet.titles))):
        raise ValueError(f"line 1: expected the titles {', '.join(COLUMNS)}, each in its own cell")
    for column in COLUMNS:
        if list(map(folded, sheet.titles)).count(column) > 1:
            raise ValueError(f"line 1: there are two columns called {column}")
    return sheet


def _adjustment(place: str, cells: Mapping[str, str]) -> Adjustment:
    def points(column: str, lowest: int) -> Fraction | None:
        text = cells[column].strip().replace("\N{MINUS SIGN}", "-")
        if not text:
            return None
        number = Fraction(text.replace(",", ".")) if _POINTS.fullmatch(text) else None
        if number is None or not lowest <= number <= 100:
            wanted = f"a number from {lowest} to 100, with up to two decimals"
            raise SetupError(f"{place}: `{column}` must be {wanted}, not {text!r}")
        return number

    row = Adjustment(
        place=place,
        student=cells["student"].strip(),
        problem=cells["problem"].strip(),
        when=cells["when"].strip(),
        score=points("score", lowest=0),
        add=points("add", lowest=-100),
        comment="\n".join(cells["comment"].strip().splitlines()),
    )
    if row.score is not None and row.add is not None:
        raise row.fault("give `score` or `add`, not both")
    if not row.has_points and not row.comment:
        raise row.fault("give a `score`, points to `add` or a `comment`")
    return row


def _as_a_cell(column: str, cells: Mapping[str, str], separator: str) -> str:
    text = cells.get(column, "").strip()
    if column not in ("score", "add"):
        return never_a_formula(text)
    # Where Excel splits at semicolons, it would take 7.5 for text or a date.
    return re.sub("[.,]", "," if separator == ";" else ".", text)
