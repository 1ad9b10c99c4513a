"""Guesses at which parts of an unknown input are lists, and which numbers count them.

A guess may be wrong: only the exercise's validator says whether its result is an input.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

Guess = tuple[object, ...]
"""Names a guess, and stays equal while the input shrinks, so that a wrong one is tried once."""

_OPENING_LINES = 3
_MOST_HEADERS = 24
_MOST_HEADER_COLUMNS = 200
_MOST_COUNTS_IN_A_HEADER = 4
_MOST_UNCOUNTED_LINES = 6
# Such as 12, but not -12, 1.2 or x12.
_WHOLE_NUMBER = re.compile(r"(?<![\w.-])\d{1,7}(?![\w.])")
_ONLY_NUMBERS = re.compile(r"[-\d .,;]*")
_LETTER_BY_LETTER = ""
"""The separator of a line in which each character is a value."""


class _CaseShape(NamedTuple):
    place: int
    """Which number of a test case's first line counts its items."""
    lines_each: int


class _BlockShape(NamedTuple):
    lines_each: int
    uncounted: int = 0
    """How many fewer items there are than the count says. A tree has one edge fewer."""


_CASE_SHAPES = [
    _CaseShape(place=0, lines_each=1),
    _CaseShape(place=1, lines_each=1),
    _CaseShape(place=0, lines_each=2),
]
_BLOCK_SHAPES = [
    _BlockShape(lines_each=1),
    _BlockShape(lines_each=1, uncounted=1),
    _BlockShape(lines_each=2),
    _BlockShape(lines_each=3),
]


class Listing(NamedTuple):
    """A part of the input that may be a list of `size` items."""

    guess: Guess
    size: int
    keeping: Callable[[Sequence[int]], list[str]]
    """Gives the input's lines with only the items at those places."""


class _Count(NamedTuple):
    """A whole number of the input, which may announce the size of a list."""

    line: int
    place: int
    """Which of its line's numbers it is."""
    start: int
    end: int
    value: int


def listings(lines: list[str]) -> Iterator[Listing]:
    """Every guess, the likeliest first."""
    edges = _edges(lines)
    counts = _likely_counts(lines, edges)
    if counts:
        yield from _test_cases(lines, counts[0])
    for count in counts:
        yield from _blocks(lines, count, edges)
        yield from _columns(lines, count)
    yield from _test_cases(lines, None)
    yield from _uncounted(lines)


def _edges(lines: list[str]) -> set[int]:
    """Where each run of lines with the same number of words starts, and where the last ends."""
    widths = [len(line.split()) for line in lines]
    changes = {i for i in range(1, len(lines)) if widths[i] != widths[i - 1]}
    return changes | {0, len(lines)}


def _likely_counts(lines: list[str], edges: set[int]) -> list[_Count]:
    """The numbers above zero in the opening lines, and in each line that ends a run."""
    likely_headers = []
    other_headers = []
    for i in range(len(lines)):
        ends_a_run = i + 1 in edges
        stands_alone = ends_a_run and i in edges
        if i < _OPENING_LINES or stands_alone:
            likely_headers.append(i)
        elif ends_a_run:
            other_headers.append(i)
    counts = []
    for i in (likely_headers + other_headers)[:_MOST_HEADERS]:
        counts += _counts_in(lines, i)[:_MOST_COUNTS_IN_A_HEADER]
    return [count for count in counts if count.value > 0]


def _counts_in(lines: list[str], i: int) -> list[_Count]:
    numbers = _WHOLE_NUMBER.finditer(lines[i][:_MOST_HEADER_COLUMNS])
    return [
        _Count(line=i, place=place, start=number.start(), end=number.end(), value=int(number[0]))
        for place, number in enumerate(numbers)
    ]


def _test_cases(lines: list[str], count: _Count | None) -> Iterator[Listing]:
    """Test cases of different lengths, each opening with the number of its own items."""
    for place, lines_each in _CASE_SHAPES:
        start = count.line + 1 if count else 0
        cases = []
        while start < len(lines):
            numbers = _counts_in(lines, start)
            if place >= len(numbers):
                break
            end = start + 1 + lines_each * numbers[place].value
            cases.append(range(start, end))
            start = end
        matches_the_count = count is None or len(cases) == count.value
        if start == len(lines) and len(cases) > 1 and matches_the_count:
            guess = "cases", count is not None, place, lines_each
            yield _of_lines(guess, lines, count, cases)


def _blocks(lines: list[str], count: _Count, edges: set[int]) -> Iterator[Listing]:
    """Runs of lines: one, two or three for each item, or one fewer than counted, as in a tree."""
    below = count.line + 1
    # The header's other numbers may count a list that comes before this one, or after it.
    in_header = _counts_in(lines, count.line)[:_MOST_COUNTS_IN_A_HEADER]
    others = [other.value for other in in_header if other != count]
    starts = [below, *(below + other for other in others), below + 1]
    ends = edges | {len(lines) - other for other in others}
    for lines_each, uncounted in _BLOCK_SHAPES:
        size = count.value - uncounted
        length = lines_each * size
        start_if_last = len(lines) - length
        for turn, start in enumerate(dict.fromkeys([*starts, start_if_last])):
            end = start + length
            if not (below <= start < end <= len(lines) and end in ends):
                continue
            guess = "block", count.line, count.place, lines_each, uncounted, turn
            items = [range(i, i + lines_each) for i in range(start, end, lines_each)]
            yield _of_lines(guess, lines, count, items)
            if lines_each > 1:
                # Parallel lists, one after the other: an item has a line in each.
                items = [range(i, end, size) for i in range(start, start + size)]
                yield _of_lines((*guess, "apart"), lines, count, items)


def _columns(lines: list[str], count: _Count) -> Iterator[Listing]:
    """Values or letters within lines: in one line, in all of that width, or in a square."""
    guess = "columns", count.line, count.place
    size = count.value
    if count.start == 0 and len(lines[count.line].split()) == size + 1:
        # The values follow their count, on its own line.
        yield _of_values(guess, lines, count, rows=[count.line], separator=" ", size=size, skip=1)
    if size < 2:
        return
    later = range(count.line + 1, len(lines))
    for separator, values_each in (" ", 1), (" ", 2), (",", 1), (";", 1), (_LETTER_BY_LETTER, 1):
        rows = [i for i in later if len(_split(lines[i], separator)) == values_each * size]
        if not rows:
            continue
        if len(rows) == size and values_each == 1:
            yield _square((*guess, separator, "square"), lines, count, rows, separator)
        choices = [rows]
        if len(rows) > 1:
            choices += [rows[:1], rows[-1:]]
        for turn, chosen in enumerate(choices):
            own_guess = *guess, separator, values_each, turn
            yield _of_values(own_guess, lines, count, rows=chosen, separator=separator, size=size)


def _uncounted(lines: list[str]) -> Iterator[Listing]:
    """Lists that nothing announces: all the lines, singly or in pairs, or the values of one."""
    for lines_each in 1, 2:
        starts = range(0, len(lines), lines_each)
        items = [range(start, min(start + lines_each, len(lines))) for start in starts]
        yield _of_lines(("lines", lines_each), lines, None, items)
    for i, line in enumerate(lines[:_MOST_UNCOUNTED_LINES]):
        for separator in _separators(line):
            guess = "values", i, separator
            size = len(_split(line, separator))
            yield _of_values(guess, lines, None, rows=[i], separator=separator, size=size)


def _of_lines(
    guess: Guess, lines: list[str], count: _Count | None, items: Sequence[range]
) -> Listing:
    """A list in which each item is some whole lines."""

    def keeping(kept: Sequence[int]) -> list[str]:
        dropped: set[int] = set()
        for item in set(range(len(items))) - set(kept):
            dropped.update(items[item])
        recounted = _recounted(lines, count, fewer=len(items) - len(kept))
        return [line for i, line in enumerate(recounted) if i not in dropped]

    return Listing(guess, len(items), keeping)


def _of_values(
    guess: Guess,
    lines: list[str],
    count: _Count | None,
    *,
    rows: Sequence[int],
    separator: str,
    size: int,
    skip: int = 0,
) -> Listing:
    """A list in which each item is some values in each of `rows`, after the first `skip`."""

    def keeping(kept: Sequence[int]) -> list[str]:
        shorter = _recounted(lines, count, fewer=size - len(kept))
        for i in rows:
            values = _split(shorter[i], separator)
            values_each = (len(values) - skip) // size
            left = values[:skip]
            for item in kept:
                start = skip + item * values_each
                left += values[start : start + values_each]
            shorter[i] = separator.join(left)
        return shorter

    return Listing(guess, size, keeping)


def _square(
    guess: Guess, lines: list[str], count: _Count, rows: list[int], separator: str
) -> Listing:
    """A table in which each item is both a column and a row."""
    columns = _of_values(guess, lines, count, rows=rows, separator=separator, size=len(rows))
    items = [range(i, i + 1) for i in rows]

    def keeping(kept: Sequence[int]) -> list[str]:
        narrower = columns.keeping(kept)
        return _of_lines(guess, narrower, None, items).keeping(kept)

    return Listing(guess, len(rows), keeping)


def _recounted(lines: list[str], count: _Count | None, *, fewer: int) -> list[str]:
    """A copy of the lines, in which the count, if there is one, announces that many fewer."""
    recounted = lines.copy()
    if count:
        line = lines[count.line]
        recounted[count.line] = f"{line[: count.start]}{count.value - fewer}{line[count.end :]}"
    return recounted


def _separators(line: str) -> list[str]:
    separators = [separator for separator in " ,;" if separator in line.strip()]
    if len(line) > 1 and not _ONLY_NUMBERS.fullmatch(line):
        separators.append(_LETTER_BY_LETTER)
    return separators


def _split(line: str, separator: str) -> list[str]:
    if separator == _LETTER_BY_LETTER:
        return list(line)
    if separator == " ":
        return line.split()
    return line.split(separator)
