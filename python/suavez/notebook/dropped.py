"""What `Visits.dropped` returns."""

from typing import Any

from suavez._columns.frames import to_dict
from suavez._columns.packing import check_not_negative, pack_table, unpack_table
from suavez.notebook import _html
from suavez.notebook._result_table import ResultTable

__all__ = ["Dropped"]

_ROWS_SHOWN = 20


class Dropped(ResultTable):
    """The rows that `from_frame` left out: each one's `row` in the frame, from 0, and `reason`.

    Read it with `to_pandas`, `to_polars` or `to_dict`. The constructor is not public.
    """

    def _caption(self) -> str:
        return "1 row dropped" if len(self) == 1 else f"{len(self):,} rows dropped"

    def __repr__(self) -> str:
        shown = to_dict(self._table(_ROWS_SHOWN))
        lines = [self._caption()]
        lines += [f"row {row}: {reason}" for row, reason in zip(*shown.values(), strict=True)]
        if len(self) > _ROWS_SHOWN:
            lines.append(f"... and {len(self) - _ROWS_SHOWN:,} more")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        shown = to_dict(self._table(_ROWS_SHOWN))
        return _html.table_html(self._caption(), shown, total=len(self), longest=100)

    def _store(self) -> dict[str, Any]:
        return {"columns": pack_table(self._columns)}

    def _load(self, state: dict[str, Any]) -> None:
        self._columns = unpack_table(state["columns"])
        if list(self._columns) != ["row", "reason"]:
            raise ValueError("it lacks a column")
        check_not_negative(self._columns, "row")
