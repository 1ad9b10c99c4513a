"""A CSV file as a spreadsheet saves it in any language, and text that none takes for a formula."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from suavez._core import folded

_MOST_ROWS_TO_THE_TITLES = 20
_LONGEST_CELL = 1 << 30  # a Moodle worksheet holds each student's online text
# A formula may also start within a cell, in a spreadsheet that splits at the other separator.
_CELL_START = r"(^|[,;\r\n])"
_FORMULA = r"""(?=['"\s]*[=+\-@])"""

Row = Sequence[str]


@dataclass(frozen=True)
class Sheet:
    separator: str
    titles: Row
    rows: dict[int, Row]
    """The rows under the titles, without the empty ones, each by the line that it starts on."""

    def find_column(self, *names: str) -> int | None:
        """The first column whose title, in lower case and without accents, is one of `names`."""
        for column, title in enumerate(self.titles):
            if folded(title) in names:
                return column
        return None

    def column(self, *names: str) -> int:
        """Like `find_column`, for a column that must be there."""
        column = self.find_column(*names)
        if column is None:
            raise ValueError(f"there is no column called {' or '.join(names)}")
        return column


def text_at(row: Row, column: int | None) -> str:
    """The cell's text, or nothing if the row has no such cell."""
    if column is None or column >= len(row):
        return ""
    return row[column].strip()


def sheet_in(text: str, is_titles: Callable[[set[str]], object], *, strict: bool) -> Sheet | None:
    """The separator is the one that gives a row of titles, which `is_titles` gets folded.

    If `strict`, a quote that is out of place raises ValueError.
    """
    csv.field_size_limit(_LONGEST_CELL)
    for separator in ",;\t":
        rows = _rows(text, separator, strict=False)
        for line in list(rows)[:_MOST_ROWS_TO_THE_TITLES]:
            if is_titles(set(map(folded, rows[line]))):
                if strict:
                    _rows(text, separator, strict=True)
                below = {later: row for later, row in rows.items() if later > line}
                return Sheet(separator, [title.strip() for title in rows[line]], below)
    return None


def _rows(text: str, separator: str, *, strict: bool) -> dict[int, Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    rows: dict[int, Row] = {}
    line = 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                rows[line] = row
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(f"line {line}: a quote is never closed, or has text after it") from None
    return rows


def as_csv(table: Iterable[Sequence[object]], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(table)
    return text.getvalue()


def excels_separator(lang: str) -> str:
    return ";" if lang == "pt" else ","


def never_a_formula(text: str) -> str:
    return re.sub(_CELL_START + _FORMULA, r"\1'", text)


def as_typed(cell: str) -> str:
    """Undoes `never_a_formula`."""
    return re.sub(f"{_CELL_START}'{_FORMULA}", r"\1", cell)
