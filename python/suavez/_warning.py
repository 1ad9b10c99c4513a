"""Warnings about the user's input, which point at the user's own line."""

import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from types import FrameType

_PACKAGE = Path(__file__).parent
_ROWS_NAMED = 3


def warn(message: str, rows: Sequence[int] = ()) -> None:
    """Give a UserWarning. One about rows starts by naming them, and has them all as `.rows`."""
    warning = UserWarning(f"{_named(rows)}: {message}" if rows else message)
    vars(warning)["rows"] = list(rows) if rows else None
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and Path(frame.f_code.co_filename).is_relative_to(_PACKAGE):
        frame = frame.f_back
        level += 1
    warnings.warn(warning, stacklevel=level)


def _named(rows: Sequence[int]) -> str:
    """Return "row 4", "rows 4 and 7", or "rows 4, 7, 9 and 1,200 more"."""
    if len(rows) == 1:
        return f"row {rows[0]}"
    words = [str(row) for row in rows[:_ROWS_NAMED]]
    if len(rows) > _ROWS_NAMED:
        words.append(f"{len(rows) - _ROWS_NAMED:,} more")
    return f"rows {', '.join(words[:-1])} and {words[-1]}"
