"""What is wrong with a log, gathered so that one error can tell it all."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._columns.frames import NO_LABEL, Labels
from suavez._core import InputError
from suavez._visits.skipped import NONE_SKIPPED, Skipped

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]
Errors = Literal["raise", "drop", "keep"]

FEW_ROWS = 3
STRAYS_ARE_ONE_IN = 50
"""Odd rows that are more than one in so many are no slips, but what the log is like."""
_FEWEST_TO_BLAME_A_COLUMN = 20
_LONGEST_VALUE = 60


class Scope(Enum):
    DOUBTFUL = auto()
    """The rows can be read, but are unlikely to mean what they say."""
    BAD = auto()
    """The rows cannot be true."""
    COLUMN = auto()
    """The rows show what a column is like. To drop or to keep them would bias the figures."""


class Fault(NamedTuple):
    scope: Scope
    reason: str
    """Names the kind of fault, as `log.dropped` does."""
    rows: Mask
    describe: Callable[[int], str]
    """Says what is wrong with a row, and then any remedy that is this kind's own."""
    marker: object = None
    """A value that settles it once it is in `missing`."""
    is_month_first: bool = False
    """Whether `month_first=True` settles it."""


def scope_by_count(rows: Mask) -> Scope:
    """For a doubt that is a slip if a few rows raise it, and else a habit."""
    are_many = np.count_nonzero(rows) > max(FEW_ROWS, len(rows) // STRAYS_ARE_ONE_IN)
    return Scope.COLUMN if are_many else Scope.DOUBTFUL


def are_most(rows: Mask) -> bool:
    """Whether they are too many to be bad each by itself."""
    if len(rows) < _FEWEST_TO_BLAME_A_COLUMN:
        return len(rows) > 1 and bool(rows.all())
    return bool(2 * np.count_nonzero(rows) > len(rows))


def refused_rows(error: Exception, reason: str, size: int, advice: str = "") -> Fault:
    """Make a fault of one of the core's errors. Raises it again if it is not about rows."""
    rows = getattr(error, "rows", None)
    if not rows:
        raise error
    is_refused = np.zeros(size, bool)
    is_refused[rows] = True
    _, _, words = str(error).partition(": ")
    return Fault(Scope.BAD, reason, is_refused, always(words + advice))


def typed(value: object) -> str:
    """Write a cell's value as it would be typed in a program."""
    text = f'"{value}"' if isinstance(value, str) and value.isprintable() else repr(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def always(words: str) -> Callable[[int], str]:
    """Describe every row alike."""
    return lambda _: words


def without_echoes(faults: Iterable[Fault], is_explained: Mask) -> Iterator[Fault]:
    """One slip may raise several doubts, of which the first is nearest to its cause."""
    for fault in faults:
        if fault.rows.any():
            if fault.scope is Scope.DOUBTFUL:
                fault = fault._replace(rows=fault.rows & ~is_explained)
            if fault.scope is not Scope.COLUMN:
                is_explained = is_explained | fault.rows
            yield fault


class _Kind(NamedTuple):
    """The faults of one scope and reason, by the rows of the frame."""

    rows: Rows
    example_row: int
    example: str


class Findings:
    """The faults that matter under one value of `errors`."""

    def __init__(self, errors: Errors) -> None:
        if errors not in ("raise", "drop", "keep"):
            raise InputError(f'errors must be "raise", "drop" or "keep", not {errors!r:.60}')
        self._errors = errors
        self._kinds: dict[tuple[Scope, str], _Kind] = {}

    def add(self, faults: Iterable[Fault], frame_rows: NDArray[np.uint32]) -> None:
        """`frame_rows` has the frame's row for each place in the faults' masks."""
        for scope, reason, rows, describe, *_ in faults:
            if not rows.any() or (scope is Scope.DOUBTFUL and self._errors == "keep"):
                continue
            first = int(rows.argmax())
            kind = _Kind(frame_rows[rows].astype(np.intp), int(frame_rows[first]), describe(first))
            if scope is Scope.BAD and are_most(rows):
                scope = Scope.COLUMN
                kind = kind._replace(example=f"{kind.example}; mend the column, or name another")
            elif scope is Scope.BAD and len(kind.rows) > max(
                _FEWEST_TO_BLAME_A_COLUMN, len(rows) / 10
            ):
                share = f"{len(kind.rows) / len(rows):.0%} of the log, so to drop them may bias it"
                kind = kind._replace(example=f"{kind.example}; they are {share}")
            if earlier := self._kinds.get((scope, reason)):
                kind = earlier._replace(rows=np.union1d(earlier.rows, kind.rows))
            self._kinds[scope, reason] = kind

    def unusable_rows(self) -> Rows:
        """Return the rows that are at fault themselves, and not for their column."""
        return _rows_of(self._of(Scope.BAD, Scope.DOUBTFUL))

    def skipped(self, blank_rows: Rows) -> Skipped:
        """A row with several faults gets the reason that was found first."""
        rows = np.union1d(blank_rows, self.unusable_rows())
        if len(rows) == 0:
            return NONE_SKIPPED
        reasons = list(dict.fromkeys(reason for _, reason in self._kinds))
        codes = np.full(len(rows), NO_LABEL, np.int32)
        for (_, reason), kind in reversed(self._kinds.items()):
            codes[np.searchsorted(rows, kind.rows)] = reasons.index(reason)
        return Skipped(rows, Labels(codes, reasons))

    def refuse_if_any(self, arguments: list[str]) -> None:
        """`arguments` are those that were found to settle a column, as the user would type them."""
        columns = self._of(Scope.COLUMN)
        bad, doubtful = self._of(Scope.BAD), self._of(Scope.DOUBTFUL)
        if self._errors == "drop":
            bad, doubtful = [], []
        if not (columns or bad or doubtful):
            return
        given = f" ({', '.join(arguments)})" if arguments else ""
        sections = {
            f"Whole columns, which `errors` does not settle. Do as each line says{given}:": columns,
            'Bad rows. Correct them, or pass errors="drop" to leave them out:': bad,
            'Doubtful rows. Correct them, or pass errors="drop", or errors="keep" if they are '
            "right:": doubtful,
        }
        rows = _rows_of(columns + bad + doubtful).tolist()
        lines = [f"the log has faults in {_counted(len(rows))}, which this error has as `.rows`."]
        for heading, kinds in sections.items():
            if kinds:
                lines += [heading, *map(_line, kinds)]
        error: Any = InputError("\n".join(lines))
        error.row, error.rows = rows[0], rows
        raise error

    def _of(self, *scopes: Scope) -> list[_Kind]:
        return [kind for (scope, _), kind in self._kinds.items() if scope in scopes]


def _rows_of(kinds: list[_Kind]) -> Rows:
    return np.unique(np.concatenate([np.empty(0, np.intp), *(kind.rows for kind in kinds)]))


def _counted(rows: int) -> str:
    return "1 row" if rows == 1 else f"{rows:,} rows"


def _line(kind: _Kind) -> str:
    such_as = "" if len(kind.rows) == 1 else " such as"
    return f"- {_counted(len(kind.rows))},{such_as} row {kind.example_row}: {kind.example}"
