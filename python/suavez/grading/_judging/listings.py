"""Guesses at which parts of an unknown input are lists, and which numbers count them.

A guess may be wrong: only the exercise's validator says whether its result is an input.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

_MOST_HEADERS, _MOST_UNCOUNTED = 24, 6
_WHOLE_NUMBER = re.compile(r"(?<![\w.-])\d{1,7}(?![\w.])")


class Listing(NamedTuple):
    guess: tuple[object, ...]
    """Stays equal while the input shrinks, so that a wrong guess is tried once."""
    size: int
    keeping: Callable[[Sequence[int]], list[str]]
    """The input's lines with only those items."""


class _Count(NamedTuple):
    line: int
    place: int
    """Among the line's numbers."""
    start: int
    end: int
    value: int

    def lowered(self, lines: list[str], by: int) -> list[str]:
        line = lines[self.line]
        lowered = f"{line[: self.start]}{self.value - by}{line[self.end :]}"
        return [*lines[: self.line], lowered, *lines[self.line + 1 :]]


def listings(lines: list[str]) -> Iterator[Listing]:
    """The likeliest first."""
    widths = [len(line.split()) for line in lines]
    edges = {0, len(lines), *(i for i in range(1, len(lines)) if widths[i] != widths[i - 1])}
    headers = [i for i in range(len(lines)) if i < 3 or {i, i + 1} <= edges or i + 1 in edges]
    headers.sort(key=lambda i: i >= 3 and i not in edges)
    counts = [count for i in headers[:_MOST_HEADERS] for count in _counts(lines, i)[:4]]
    counts = [count for count in counts if count.value]
    for count in counts[:1]:
        yield from _cases(lines, count)
    for count in counts:
        yield from _blocks(lines, count, edges)
        yield from _columns(lines, count)
    yield from _cases(lines, None)
    for step in 1, 2:
        groups = [range(i, min(i + step, len(lines))) for i in range(0, len(lines), step)]
        yield _of_lines(("lines", step), lines, None, groups)
    for i in range(min(len(lines), _MOST_UNCOUNTED)):
        for separator in _separators(lines[i]):
            size = len(_split(lines[i], separator))
            yield _of_values(("values", i, separator), lines, None, [i], separator, size)


def _counts(lines: list[str], i: int) -> list[_Count]:
    numbers = enumerate(_WHOLE_NUMBER.finditer(lines[i][:200]))
    return [_Count(i, place, *found.span(), int(found[0])) for place, found in numbers]


def _blocks(lines: list[str], count: _Count, edges: set[int]) -> Iterator[Listing]:
    """Runs of lines: one, two or three for each item, or one fewer than counted, as in a tree."""
    below, value = count.line + 1, count.value
    others = [other.value for other in _counts(lines, count.line)[:4] if other != count]
    starts = [below, *(below + other for other in others), below + 1]
    ends = edges | {len(lines) - other for other in others}
    for step, size in (1, value), (1, value - 1), (2, value), (3, value):
        for turn, start in enumerate(dict.fromkeys([*starts, len(lines) - step * size])):
            end = start + step * size
            if size and below <= start < end <= len(lines) and end in ends:
                guess = "block", *count[:2], step, value - size, turn
                groups = [range(i, i + step) for i in range(start, end, step)]
                yield _of_lines(guess, lines, count, groups)
                if step > 1:  # lists side by side, one after the other
                    groups = [range(i, end, size) for i in range(start, start + size)]
                    yield _of_lines((*guess, "apart"), lines, count, groups)


def _cases(lines: list[str], count: _Count | None) -> Iterator[Listing]:
    """Test cases of different lengths, each opening with the number of its own lines."""
    for place, step in (0, 1), (1, 1), (0, 2):
        at, groups = count.line + 1 if count else 0, []
        while at < len(lines) and len(numbers := _counts(lines, at)) > place:
            groups.append(range(at, at := at + 1 + step * numbers[place].value))
        is_counted = not count or len(groups) == count.value
        if at == len(lines) and len(groups) > 1 and is_counted:
            yield _of_lines(("cases", bool(count), place, step), lines, count, groups)


def _columns(lines: list[str], count: _Count) -> Iterator[Listing]:
    """Values or letters within lines: in one line, in all of that width, or in a square."""
    guess, value = ("columns", *count[:2]), count.value
    if not count.start and len(lines[count.line].split()) == value + 1:
        yield _of_values(guess, lines, count, [count.line], " ", value, first=1)
    for separator, step in (" ", 1), (" ", 2), (",", 1), (";", 1), ("", 1):
        later = range(count.line + 1, len(lines))
        rows = [i for i in later if len(_split(lines[i], separator)) == step * value]
        if not rows or value < 2:
            continue
        if len(rows) == value and step == 1:
            yield _square((*guess, separator, "square"), lines, count, rows, separator)
        for turn, chosen in enumerate([rows, rows[:1], rows[-1:]][: 3 if len(rows) > 1 else 1]):
            yield _of_values(
                (*guess, separator, step, turn), lines, count, chosen, separator, value
            )


def _of_lines(
    guess: tuple[object, ...], lines: list[str], count: _Count | None, groups: Sequence[range]
) -> Listing:
    def keeping(kept: Sequence[int]) -> list[str]:
        dropped = {i for item in {*range(len(groups))} - {*kept} for i in groups[item]}
        counted = count.lowered(lines, len(groups) - len(kept)) if count else lines
        return [line for i, line in enumerate(counted) if i not in dropped]

    return Listing(guess, len(groups), keeping)


def _of_values(
    guess: tuple[object, ...],
    lines: list[str],
    count: _Count | None,
    rows: Sequence[int],
    separator: str,
    size: int,
    first: int = 0,
) -> Listing:
    def keeping(kept: Sequence[int]) -> list[str]:
        shorter = count.lowered(lines, size - len(kept)) if count else lines.copy()
        for i in rows:
            values = _split(shorter[i], separator)
            step = (len(values) - first) // size
            left = [values[first + item * step + at] for item in kept for at in range(step)]
            shorter[i] = separator.join(values[:first] + left)
        return shorter

    return Listing(guess, size, keeping)


def _square(
    guess: tuple[object, ...], lines: list[str], count: _Count, rows: list[int], separator: str
) -> Listing:
    columns = _of_values(guess, lines, count, rows, separator, len(rows))
    groups = [range(i, i + 1) for i in rows]
    return columns._replace(
        keeping=lambda kept: _of_lines(guess, columns.keeping(kept), None, groups).keeping(kept)
    )


def _separators(line: str) -> list[str]:
    found = [separator for separator in " ,;" if separator in line.strip()]
    return found + [""] * (len(line) > 1 and not re.fullmatch(r"[-\d .,;]*", line))


def _split(line: str, separator: str) -> list[str]:
    return line.split() if separator == " " else line.split(separator) if separator else [*line]
