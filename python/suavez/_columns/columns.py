"""Any library's column, reduced to one of the few shapes that the core reads."""

from collections.abc import Iterable, Mapping, Sized
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._columns.libraries import Texts, is_column, native, unwrap
from suavez._core import InputError, folded


class Column(NamedTuple):
    """What the core reads."""

    kind: Literal["days", "integers", "floats", "flags", "texts", "objects"]
    values: Any
    """`Texts` for texts, any iterable for objects, and otherwise an array."""
    missing: NDArray[np.uint8] | None = None


def column(values: Iterable[Any], what: str) -> Column:
    """Prepare a column for the core. `what` names it in a message."""
    unwrapped, missing = unwrap(values, what)
    return for_core(unwrapped, missing)


def for_core(values: Any, missing: NDArray[np.bool_] | None) -> Column:
    """Prepare what `unwrap` returned."""
    mask = None
    if missing is not None and missing.any():
        mask = native(missing, np.uint8)
    if isinstance(values, Texts):
        return Column("texts", values, mask)
    kind = dtype_kind(values)
    if kind == "M" and np.datetime_data(values.dtype)[0] not in ("Y", "M"):
        return Column("days", native(values, "datetime64[D]").view(np.int64), mask)
    if kind == "i" or (kind == "u" and values.max(initial=0) < 2**63):
        return Column("integers", native(values, np.int64), mask)
    if kind == "f":
        return Column("floats", native(values, np.float64), mask)
    if kind == "b":
        return Column("flags", native(values, np.uint8), mask)
    if mask is not None:
        values = np.ma.array(values, mask=mask.astype(bool))
    return Column("objects", values)


def dtype_kind(values: Any) -> str:
    """Return numpy's letter for the kind of an array, and "O", for objects, for anything else."""
    return values.dtype.kind if isinstance(values, np.ndarray) else "O"


def frame_column(frame: Any, name: str) -> Column:
    """Prepare the column of that name in a pandas, polars or pyarrow table, or in a dict."""
    return column(pick(frame, name), f"column {name!r}")


def column_if_any(frame: Any, name: str, *, any_case: bool = False) -> Any:
    """Return a column that the user did not name, as its library has it, or None.

    Whatever else has that name is left alone, and so is an iterator, which reading would use up.
    """
    names = names_like(frame, name, any_case=any_case)
    if len(names) != 1:
        return None
    values = frame[names[0]]
    return values if isinstance(values, Sized) and is_column(values) else None


def holds_booleans(column: Column) -> bool:
    if column.kind == "objects":
        return any(isinstance(value, bool | np.bool_) for value in column.values)
    return column.kind == "flags"


def pick(frame: Any, name: str) -> Any:
    """Return the column of that name, as its library has it. Exactly one must have the name.

    Case and accents count only if they tell two columns apart.
    """
    all_names = column_names(frame)
    if not isinstance(name, str | int):
        raise TypeError(f"a column is given by its name, not as {type(name).__name__}")
    names = names_like(frame, name) or names_like(frame, name, any_case=True)
    if len(names) != 1:
        fault = "is more than one column" if names else "is no column"
        listed = ", ".join(map(repr, all_names))
        raise InputError(f"there {fault} {name!r}; the columns are {listed}")
    return frame[names[0]]


def has_column(frame: Any, name: str) -> bool:
    return bool(names_like(frame, name, any_case=True))


def names_like(frame: Any, name: str | int, *, any_case: bool = False) -> list[Any]:
    """Return the columns that have that very name, or else those that have it with padding."""
    names = column_names(frame)
    if name in names or not isinstance(name, str):
        return [each for each in names if each == name]
    plain = folded if any_case else str.strip
    return [each for each in names if isinstance(each, str) and plain(each) == plain(name)]


def column_names(frame: Any) -> list[Any]:
    if isinstance(frame, Mapping):
        return list(frame)
    if hasattr(frame, "__getitem__") and hasattr(frame, "shape") and hasattr(frame, "columns"):
        # In a pyarrow table, `columns` holds the data and not the names.
        is_arrow = hasattr(type(frame), "column_names")
        names = frame.column_names if is_arrow else frame.columns
        # To go through an index of pandas one by one takes ten times as long.
        return list(names.tolist() if hasattr(names, "tolist") else names)
    advice = "; call .collect() on it first" if hasattr(frame, "collect") else ""
    raise TypeError(
        f"expected a DataFrame, a Table or a dict of columns, not {type(frame).__name__}{advice}"
    )
