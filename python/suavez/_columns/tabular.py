"""Gives `to_dict`, `to_pandas` and `to_polars` to any class that has a `_table`."""

from __future__ import annotations

TYPE_CHECKING = False  # importing typing would slow the command's start
if TYPE_CHECKING:
    from typing import Any

    import pandas as pd
    import polars as pl

    from suavez._columns.frames import Table


class Tabular:
    __slots__ = ()

    def _table(self) -> Table:
        raise NotImplementedError

    def to_dict(self) -> dict[str, list[Any]]:
        """Return the table as lists of plain Python values, by column."""
        from suavez._columns.frames import to_dict

        return to_dict(self._table())

    def to_pandas(self) -> pd.DataFrame:
        """Return the table as a pandas DataFrame."""
        from suavez._columns.frames import to_pandas

        return to_pandas(self._table())

    def to_polars(self) -> pl.DataFrame:
        """Return the table as a polars DataFrame."""
        from suavez._columns.frames import to_polars

        return to_polars(self._table())
