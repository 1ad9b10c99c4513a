"""The shape that the three exercises share: an input is a list of rows."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Generic, NoReturn, TypeVar

from suavez._core import InputError
from suavez._problems import SOLVERS

Row = TypeVar("Row")
NUMBER = "(0|[1-9][0-9]{0,17})"


@dataclass(frozen=True)
class Exercise(Generic[Row]):
    name: str
    parse: Callable[["Lines"], list[Row]]
    """Holds the text to the statement's exact format and bounds."""
    render: Callable[[Sequence[Row]], str]
    is_fair: Callable[[Sequence[Row]], bool]
    """Whether rows within the bounds make a valid input with no point left open."""
    simpler: Callable[[Row], Iterable[Row]]
    """Plainer rows to try in a row's place, each closer to one that has none."""
    cases: Callable[[Random], Iterator[tuple[str, list[Row]]]]
    model: Callable[..., str]
    """The output for the rows, with mistakes switched on by keyword."""
    mistakes: Mapping[str, Sequence[Mapping[str, Any]]]
    """For each mistake, the model's switches for each way of making it."""
    closest_answer: Callable[[bytes, bytes, bytes], bytes] = lambda input, answer, got: answer
    """Of the answers that the statement allows, the one to compare an output with."""

    def solve(self, text: bytes) -> bytes:
        return SOLVERS[self.name](text).encode()

    def validate(self, text: bytes) -> list[Row]:
        """The rows of a text in the statement's exact format; raises InputError for any other."""
        self.solve(text)
        return self.parse(Lines(text))


class Lines:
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
