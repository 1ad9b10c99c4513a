"""What the readers of whole tables share: picking columns, flags, and naming a bad row."""

from collections.abc import Callable, Iterable, Mapping, Sized
from types import EllipsisType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._tables.any_column import any_column, says
from suavez._tables.columns import column, column_if_any, names_like, pick

FlagColumn = tuple[list[str], NDArray[np.uint64]]
"""Names of flags, and each row's flags as bits of that list."""


def pick_flags(frame: Any, flags: str | Mapping[str, str] | EllipsisType | None) -> Any:
    """Return a source for `flag_column`, given names. `...` means "flags", if that is a column."""
    if flags is ...:
        names = names_like(frame, "flags", any_case=True)
        flags = names[0] if names else None
    if isinstance(flags, Mapping):
        return {flag: pick(frame, name) for flag, name in flags.items()}
    return None if flags is None else pick(frame, flags)


def read_states(frame: Any, name: Any) -> list[str] | None:
    """Return each row's state. With `...`, a column "state" is used if it is a queue's."""
    if name is None:
        return None
    values = column_if_any(frame, "state") if name is ... else pick(frame, name)
    if values is None:
        return None
    states = any_column(values, "the states")
    is_in_state = np.array([says(states, state) for state in _core.STATES])
    if name is ... and not is_in_state.any():
        return None
    refuse_any(
        is_in_state.sum(axis=0) == 0,
        f"the state is none of {', '.join(_core.STATES)}; correct it, or pass state=None for "
        "everyone to wait",
    )
    return [_core.STATES[place] for place in is_in_state.argmax(axis=0)]


def flag_column(*sources: Iterable[Any] | Mapping[str, Any] | None) -> FlagColumn | None:
    """Read and merge the flags of several sources.

    A source is a column that names each row's flags, or a dict of a yes-or-no column for each flag.
    """
    names: list[str] = []
    parts: list[NDArray[np.uint64]] = []
    for source in sources:
        if isinstance(source, Mapping):
            for flag, answers in source.items():
                names, bits = _core.read_flags(column([flag], "flags"), names)
                has_flag = _core.read_answers(column(answers, f"the flag {flag!r}"), str(flag))
                parts.append(np.where(has_flag, bits[0], np.uint64(0)))
        elif source is not None:
            names, bits = _core.read_flags(column(source, "flags"), names)
            parts.append(bits)
    if not parts:
        return None
    for part in parts[1:]:
        check_lengths({"one column of flags": parts[0], "another": part})
    return names, np.bitwise_or.reduce(parts)


def refuse_any(bad: NDArray[np.bool_], message: str | Callable[[int], str]) -> None:
    """Raise InputError for the first bad row, if any. `message` may be a function of that row."""
    count = np.count_nonzero(bad)
    if not count:
        return
    row = int(bad.argmax())
    fault = message if isinstance(message, str) else message(row)
    others = f" (and so in {count - 1:,} more)" if count > 1 else ""
    error = _core.InputError(f"row {row}: {fault}{others}")
    error.row = row
    error.rows = np.flatnonzero(bad).tolist()
    raise error


def check_lengths(columns: Mapping[str, Sized]) -> None:
    """Raise InputError unless all the columns are of one length."""
    _core.check_lengths([(name, len(values)) for name, values in columns.items()])
