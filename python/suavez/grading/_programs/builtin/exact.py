"""A statement's exact format, and plainer values within it."""

import re
from collections.abc import Iterator
from typing import Any, NoReturn

from suavez._core import InputError

NUMBER = "(0|[1-9][0-9]{0,17})"
"""A whole number with no sign and no leading zero."""
_MOST_QUOTED = 60
_EASY_LENGTH = 12


class ExactReader:
    """Reads UTF-8 lines that each end in LF, against patterns. Raises InputError."""

    def __init__(self, text: bytes) -> None:
        *self._lines, unfinished = text.decode(errors="surrogateescape").split("\n")
        self.line_number = 0
        if unfinished or not self._lines:
            self.line_number = len(self._lines) + 1
            self.refuse("the line must end in a line feed" if unfinished else "the text is empty")

    def has_more(self) -> bool:
        return self.line_number < len(self._lines)

    def read(self, pattern: str, expected: str) -> tuple[str, ...]:
        """The pattern's groups in the next line. `expected` describes it for the error."""
        line = self._lines[self.line_number] if self.has_more() else ""
        self.line_number += 1
        quoted = line[:_MOST_QUOTED]
        if not line.isprintable():
            self.refuse(f"{quoted!r} holds a control character, such as CR, or is not UTF-8")
        if not (match := re.fullmatch(pattern, line)):
            self.refuse(f"expected exactly {expected}, not {quoted!r}")
        return match.groups()

    def bounded(self, value: Any, low: Any, high: Any, what: str) -> Any:
        """Returns the value, if it is within the bounds."""
        if not low <= value <= high:
            self.refuse(f"{what} is {value}; the statement allows {low} to {high}")
        return value

    def refuse(self, message: str) -> NoReturn:
        error = InputError(f"line {self.line_number}: {message}")
        error.line = self.line_number
        raise error


def shorter(text: str) -> Iterator[str]:
    """Beginnings of `text`, shortest first."""
    first_word = text.split()[0]
    for length in sorted({len(first_word), len(text) // 2, len(text) * 3 // 4, len(text) - 1}):
        # A short text is already easy to read, and half a word is not easier.
        if length < len(text) and (length > _EASY_LENGTH or text[length] == " "):
            yield text[:length].rstrip()
