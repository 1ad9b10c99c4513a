"""What `Visits.stats` and `Visits.compare` return."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from suavez._stored import Stored
from suavez._tables.frames import Labels, Table, to_dict, with_gaps
from suavez._tables.packing import pack, unpack
from suavez._tables.tabular import Tabular
from suavez.notebook import _html

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["Comparison", "Figures"]

_ROWS = 60


class Figures(Stored, Tabular):
    """A table of waits in minutes. Read it with `to_pandas`, `to_polars` or `to_dict`.

    `mean`, `median`, `p90` and `max` are of those served; `within`, a share from 0 to 1, and the
    mean `overtaken` are of everyone who came. The constructor is not public.
    """

    def __init__(self, table: Table, setting: str, within: float | None) -> None:
        self._columns, self._setting, self._within = table, setting, within

    def __len__(self) -> int:
        return len(self._columns["count"])

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == other.to_dict() if isinstance(other, Figures) else NotImplemented

    def _table(self, count: int | None = None) -> Table:
        """All copies, so that editing a frame changes nothing here."""
        return {
            name: column._replace(codes=column.codes[:count].copy())
            if isinstance(column, Labels)
            else column[:count].copy()
            for name, column in self._columns.items()
        }

    def _in_time(self) -> str:
        return "their group's target" if self._within is None else f"{self._within:g} min"

    def _caption(self) -> str:
        has_shares = not np.ma.getmaskarray(self._columns["within"]).all()
        shares = f"; within: called within {self._in_time()}" if has_shares else ""
        return f"Waits in minutes, {self._setting}{shares}"

    def _shown(self) -> dict[str, list[Any]]:
        """The first rows as people read them, with each interval beside its figure."""
        columns = to_dict(self._table(_ROWS))
        for name in "within", "gain":
            ends = (columns.pop(f"{name}_{end}", [None] * _ROWS) for end in ("low", "high"))
            if name in columns:
                rows = zip(columns[name], *ends, strict=False)
                columns[name] = [_share("+" if name == "gain" else "", *row) for row in rows]
        return {
            name: [_html.readable(name, value) for value in column]
            for name, column in columns.items()
        }

    def __repr__(self) -> str:
        columns = [
            [name, *("-" if v is None else _html.shortened(str(v)) for v in column)]
            for name, column in self._shown().items()
        ]
        widths = [max(map(len, column)) for column in columns]
        rows = ["  ".join(map(str.rjust, row, widths)) for row in zip(*columns, strict=True)]
        more = [f"... and {len(self) - _ROWS:,} more"] if len(self) > _ROWS else []
        return "\n".join([self._caption(), *rows, *more])

    def _repr_html_(self) -> str:
        groups = self._columns["group"].names if "group" in self._columns else ()
        return _html.table_html(self._caption(), self._shown(), len(self), groups)

    def _store(self) -> dict[str, Any]:
        def packed(column: Any) -> tuple[str, Any, Any]:
            if isinstance(column, Labels):
                return "labels", pack(column.codes), list(column.names)
            has_gaps = isinstance(column, np.ma.MaskedArray)
            return "gaps" if has_gaps else "plain", pack(np.ma.getdata(column)), None

        columns = {name: packed(column) for name, column in self._columns.items()}
        return {"columns": columns, "setting": self._setting, "within": self._within}

    def _load(self, state: dict[str, Any]) -> None:
        def unpacked(kind: str, array: Any, names: Any) -> Any:
            return (
                Labels(array, names)
                if kind == "labels"
                else with_gaps(array)
                if kind == "gaps"
                else array
            )

        columns = {
            name: unpacked(kind, unpack(data), names)
            for name, (kind, data, names) in state["columns"].items()
        }
        Figures.__init__(self, columns, state["setting"], state["within"])


def _share(sign: str, value: float | None, *ends: Any) -> str | None:
    if value is None:
        return None
    # The first scenario's gain over itself needs no interval.
    if None in ends or (sign and not any(ends)):
        return _html.Number(f"{value:{sign}.1%}")
    low, high = (f"{100 * end:{sign}.1f}" for end in ends)
    return _html.Number(f"{value:{sign}.1%} ({low} to {high})")


class Comparison(Figures):
    """`Figures` for each scenario, with its `desk_hours` in a day.

    `within_low` and `within_high` are a 95% interval of `within`. `gain` is `within` less that of
    the first scenario, with its own. A row that covers fewer than seven days has no interval.
    """

    def plot(self, ax: Axes | None = None, *, share: float | None = 0.9) -> Axes:
        """Plot the share called in time, with intervals and a line at `share`.

        Where there is no target, it plots the wait that nine in ten stay under.
        """
        from suavez.notebook._visit_plots import plot_comparison

        return plot_comparison(self._columns, self._in_time(), share, ax)
