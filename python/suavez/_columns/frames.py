"""A table as a dict, a pandas frame or a polars frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._optional import needs

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


_CROWD = 100_000
_SECONDS_IN_A_DAY = 86_400
NO_LABEL = -1
"""The code of a gap among `Labels`. As an index, it finds a None that is put after the names."""


class Labels(NamedTuple):
    """A categorical column."""

    codes: NDArray[np.integer[Any]]
    names: Sequence[str]


Table = dict[str, Any]
"""Columns by name: `Labels`, a list of strings or None, or an array, masked where it has gaps."""


def with_gaps(values: NDArray[np.float64]) -> Any:
    """Return the column with each NaN masked, so that it comes out as a missing value."""
    return np.ma.array(values, mask=np.isnan(values))


def take(column: Any, rows: Any) -> Any:
    """Return a copy of those rows of an array or of `Labels`."""
    if isinstance(column, Labels):
        return Labels(take(column.codes, rows), column.names)
    return column[rows].copy() if isinstance(rows, slice) else column[rows]


def to_dict(table: Table) -> dict[str, list[Any]]:
    def convert(column: Any) -> Any:
        if isinstance(column, Labels):
            # numpy converts any other type of index in a buffer, and crashes if memory is short.
            column = np.array([*column.names, None], dtype=object)[column.codes.astype(np.intp)]
        elif isinstance(column, list):
            return column
        elif type(column) is np.ndarray and column.dtype == "M8[D]" and len(column) > _CROWD:
            # A crowd shares few birth dates, so each is made once.
            first = column.min()
            dates = np.arange(first, column.max() + np.timedelta64(1, "D")).astype(object)
            column = dates[(column - first).view(np.int64)]
        return column.tolist()

    return {name: convert(column) for name, column in table.items()}


def to_pandas(table: Table) -> pd.DataFrame:
    with needs("notebook"):
        import pandas as pd

    def convert(column: Any) -> Any:
        if isinstance(column, Labels):
            return pd.Categorical.from_codes(column.codes, pd.Index(column.names), ordered=True)
        if isinstance(column, list):
            dtype = pd.StringDtype()
            is_arrow = dtype.storage == "pyarrow"
            return _through_arrow(column, dtype) if is_arrow else pd.array(column, dtype)
        if isinstance(column, np.ma.MaskedArray):
            if column.dtype.kind == "f":
                return column.filled(np.nan)
            if column.dtype.kind in "Mm":
                return column.filled(_not_a_time(column))
            if column.dtype.kind == "b":
                return pd.arrays.BooleanArray(column.data, np.ma.getmaskarray(column))
            return pd.arrays.IntegerArray(column.data, np.ma.getmaskarray(column))
        if column.dtype == "datetime64[D]":
            # pandas has no unit of days, and this is quicker than its own conversion.
            return (column.view(np.int64) * _SECONDS_IN_A_DAY).view("datetime64[s]")
        return column

    return pd.DataFrame({name: convert(column) for name, column in table.items()}, copy=False)


def _through_arrow(texts: list[str | None], dtype: Any) -> Any:
    """pandas would check each text first, which takes several times as long."""
    import pyarrow as pa

    return dtype.__from_arrow__(pa.array(texts, pa.large_string()))


def to_polars(table: Table) -> pl.DataFrame:
    with needs("notebook"):
        import polars as pl

    def convert(column: Any) -> pl.Series:
        if isinstance(column, Labels):
            return pl.Series([*column.names, None], dtype=pl.Enum(column.names)).gather(
                column.codes
            )
        if isinstance(column, list):
            return pl.Series(column, dtype=pl.String)
        if isinstance(column, np.ma.MaskedArray):
            if column.dtype.kind in "Mm":
                return pl.Series(column.filled(_not_a_time(column)))
            return pl.Series(column.data).set(pl.Series(np.ma.getmaskarray(column)), None)
        return pl.Series(column)

    return pl.DataFrame({name: convert(column) for name, column in table.items()})


def _not_a_time(column: NDArray[Any]) -> Any:
    """NaT in the column's own unit, since NumPy deprecates a time without one."""
    return np.array("NaT", column.dtype)[()]
