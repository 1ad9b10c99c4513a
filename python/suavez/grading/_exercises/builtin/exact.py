"""A statement's exact format, and plainer values within it."""

import re
from collections.abc import Iterator
from typing import Any, NoReturn

from suavez._core import InputError

NUMBER = "(0|[1-9][0-9]{0,17})"


class ExactReader:
    """UTF-8 lines that each end in LF, read against patterns."""

    def __init__(self, text: bytes) -> None:
        *self._lines, unfinished = text.decode(errors="surrogateescape").split("\n")
        self.number = 0
        if unfinished or not self._lines:
            self.number = len(self._lines) + 1
            self.refuse("the line must end in a line feed" if unfinished else "the text is empty")

    def remain(self) -> bool:
        return self.number < len(self._lines)

    def read(self, pattern: str, expected: str) -> tuple[str, ...]:
        line = self._lines[self.number] if self.remain() else ""
        self.number += 1
        if not line.isprintable():
            self.refuse(f"{line[:60]!r} holds a control character, such as CR, or is not UTF-8")
        if not (match := re.fullmatch(pattern, line)):
            self.refuse(f"expected exactly {expected}, not {line[:60]!r}")
        return match.groups()

    def bounded(self, value: Any, low: Any, high: Any, what: str) -> Any:
        if not low <= value <= high:
            self.refuse(f"{what} is {value}; the statement allows {low} to {high}")
        return value

    def refuse(self, message: str) -> NoReturn:
        error = InputError(f"line {self.number}: {message}")
        error.line = self.number
        raise error


def shorter(text: str) -> Iterator[str]:
    """Beginnings of `text`, shortest first."""
    for length in sorted({len(text.split()[0]), len(text) // 2, len(text) * 3 // 4, len(text) - 1}):
        # A short text is already easy to read, and half a word is not easier.
        if length < len(text) and (length > 12 or text[length] == " "):
            yield text[:length].rstrip()
