"""What the readers of whole tables share: picking columns, flags, and naming a bad row."""

from collections.abc import Callable, Iterable, Mapping, Sized
from types import EllipsisType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez._core import InputError, read_answers, read_flags
from suavez._tables.columns import _column_names, column, frame_column

FlagColumn = tuple[list[str], NDArray[np.uint64]]
"""Names of flags, and each row's flags as bits of that list."""


def has_column(frame: Any, name: str) -> bool:
    return name in _column_names(frame)


def pick(frame: Any, name: str) -> Any:
    """The column of that name, as its library has it."""
    if not isinstance(name, str | int) or _column_names(frame).count(name) != 1:
        frame_column(frame, name)  # says what is wrong
    return frame[name]


def pick_flags(frame: Any, flags: str | Mapping[str, str] | EllipsisType | None) -> Any:
    """What `flag_column` takes, given by the columns' names. `...` is "flags", if that is one."""
    if flags is ...:
        flags = "flags" if has_column(frame, "flags") else None
    if isinstance(flags, Mapping):
        return {flag: pick(frame, name) for flag, name in flags.items()}
    return None if flags is None else pick(frame, flags)


def flag_column(*sources: Iterable[Any] | Mapping[str, Any] | None) -> FlagColumn | None:
    """Each source is a column that names each row's flags, or a yes-or-no column for each flag."""
    names: list[str] = []
    parts: list[NDArray[np.uint64]] = []
    for source in sources:
        if isinstance(source, Mapping):
            for flag, answers in source.items():
                names, bit = read_flags(column([flag], "flags"), names)
                has_flag = read_answers(column(answers, f"the flag {flag!r}"), str(flag))
                parts.append(has_flag.astype(np.uint64) * bit[0])
        elif source is not None:
            names, bits = read_flags(column(source, "flags"), names)
            parts.append(bits)
    for part in parts[1:]:
        check_lengths({"one column of flags": parts[0], "another": part})
    return (names, np.bitwise_or.reduce(parts)) if parts else None


def refusal(row: int, message: str) -> InputError:
    error = InputError(f"row {row}: {message}")
    error.row = row
    return error


def refuse_any(bad: NDArray[np.bool_], message: str | Callable[[int], str]) -> None:
    """Raises for the first bad row."""
    if count := np.count_nonzero(bad):
        row = int(bad.argmax())
        others = f" (and so in {count - 1:,} more)" if count > 1 else ""
        raise refusal(row, (message if isinstance(message, str) else message(row)) + others)


def check_lengths(columns: Mapping[str, Sized]) -> None:
    (first, rows), *others = ((name, len(values)) for name, values in columns.items())
    for other, length in others:
        if length != rows:
            fault = f"the columns differ in length: {first} has {rows} and {other} has {length}"
            raise refusal(min(rows, length), fault)
