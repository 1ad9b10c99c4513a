"""Columns of flags. A row has any number of them, as the bits of one number."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from operator import call
from types import EllipsisType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._columns.columns import Column, column, names_like, pick
from suavez._columns.frames import NO_LABEL, Labels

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


def flag_column(
    *sources: Iterable[Any] | Mapping[str, Any] | None,
    attempt: Callable[[Callable[[Column], Any], Column], Any] = call,
) -> FlagColumn | None:
    """Read and merge the flags of several sources.

    A source is a column that names each row's flags, or a dict of a yes-or-no column for each flag.
    `attempt` applies a reader to a column, and may deal with its errors.
    """
    names: list[str] = []
    parts: list[NDArray[np.uint64]] = []
    for source in sources:
        if isinstance(source, Mapping):
            for flag, answers in source.items():
                names, bits = _core.read_flags(column([flag], "flags"), names)
                read_answers = partial(_core.read_answers, what=str(flag))
                has_flag = attempt(read_answers, column(answers, f"the flag {flag!r}"))
                parts.append(np.where(has_flag, bits[0], np.uint64(0)))
        elif source is not None:
            names, bits = attempt(partial(_core.read_flags, names=names), column(source, "flags"))
            parts.append(bits)
    if not parts:
        return None
    for part in parts[1:]:
        _core.check_lengths({"one column of flags": parts[0], "another": part})
    return names, reduce(np.bitwise_or, parts)


def flag_labels(bits: NDArray[np.uint64], names: Sequence[str], *, by_name: bool) -> Labels:
    """Write each row's flags as in "pregnant, autism": in the order of `names`, or alphabetical."""
    # A crowd has few combinations of flags, so each is written once.
    combinations, combination_of = np.unique(bits, return_inverse=True)
    texts: list[str] = []
    codes = np.full(len(combinations), NO_LABEL)
    for place, combination in enumerate(combinations.tolist()):
        flags = [name for bit, name in enumerate(names) if combination & (1 << bit)]
        if flags:
            codes[place] = len(texts)
            texts.append(", ".join(sorted(flags) if by_name else flags))
    return Labels(codes[combination_of], texts)
