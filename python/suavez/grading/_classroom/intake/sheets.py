"""A CSV file as cells that know where they lie, so that one can be changed and no other byte."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from suavez._core import decode_lossy, folded

_CELL = rb"""
    (?P<cell> [ ]* " (?P<quoted> (?:[^"]|"")*+ ) " [ ]*  |  [^%(separator)s\r\n]* )
    (?P<end> [%(separator)s] | \r\n? | \n | \Z )
"""


class Cell(NamedTuple):
    start: int
    end: int
    """The cell is `data[start:end]`, with its quotes."""
    text: str


Row = Sequence[Cell]


@dataclass(frozen=True)
class Sheet:
    separator: str
    titles: Sequence[str]
    rows: Sequence[Row]
    """The rows under the titles, without the empty ones."""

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
    return row[column].text


def split_rows(data: bytes, separator: str) -> Iterator[Row]:
    """The csv module would lose each cell's quotes and place, so cells are found here."""
    pattern = re.compile(_CELL % {b"separator": separator.encode()}, re.VERBOSE)
    start = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
    row = []
    for found in pattern.finditer(data, start):
        content = found["cell"]
        if found["quoted"] is not None:
            content = found["quoted"].replace(b'""', b'"')
        row.append(Cell(found.start("cell"), found.end("cell"), decode_lossy(content).strip()))
        if found["end"] != separator.encode():
            yield row
            row = []
