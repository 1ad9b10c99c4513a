"""How a notebook's script marks its cells."""

import re
from typing import NamedTuple

HEADING = re.compile(r"^# ==== Cell (\d+) ====$", re.MULTILINE)


class Cell(NamedTuple):
    number: int
    """It is 0 outside a notebook."""
    line: int


def heading_of(cell: int) -> str:
    return f"# ==== Cell {cell} ===="


def cell_at(script: bytes, line: int) -> Cell:
    above = script.splitlines()[: line - 1]
    for distance, text in enumerate(reversed(above), 1):
        if heading := HEADING.match(text.decode(errors="replace")):
            return Cell(int(heading[1]), distance)
    return Cell(0, line)
