"""Arrays go into a pickle as bytes, since numpy's own pickles name its private modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez._columns.any_column import gaps
from suavez._columns.frames import NO_LABEL, Labels, Table, with_gaps
from suavez._core import check_lengths

Packed = tuple[str, bytes]
"""An array's dtype and its content."""
_PackedColumn = tuple[str, Packed, Any]
"""A column's kind, its array, and the names of its labels, its mask or None."""


def pack(array: NDArray[Any]) -> Packed:
    return array.dtype.str, array.tobytes()


def unpack(packed: Packed) -> NDArray[Any]:
    """Return the array in this machine's byte order. It may be read-only."""
    dtype, data = packed
    return np.frombuffer(data, dtype).astype(np.dtype(dtype).newbyteorder("="), copy=False)


def pack_table(table: Table) -> dict[str, _PackedColumn]:
    return {name: _packed_column(column) for name, column in table.items()}


def unpack_table(packed: dict[str, _PackedColumn]) -> Table:
    """Raises ValueError for columns that cannot be those of one table."""
    table = {name: _unpacked_column(column) for name, column in packed.items()}
    check_lengths({name: gaps(column) for name, column in table.items()})
    return table


def check_not_negative(columns: Table, *names: str) -> None:
    """Check those of the columns that are there. A gap is no fault."""
    for name in names:
        if name in columns and (np.ma.filled(columns[name], 0) < 0).any():
            raise ValueError(f"its column {name!r} has a negative value")


def _packed_column(column: Any) -> _PackedColumn:
    if isinstance(column, Labels):
        return "labels", pack(column.codes), list(column.names)
    if not isinstance(column, np.ma.MaskedArray):
        return "plain", pack(column), None
    if column.dtype.kind == "f":
        return "gaps", pack(column.data), None
    return "masked", pack(column.data), pack(np.ma.getmaskarray(column))


def _unpacked_column(packed: _PackedColumn) -> Any:
    kind, data, detail = packed
    array = unpack(data)
    if kind == "labels":
        if array.dtype.kind not in "iu" or ((array < NO_LABEL) | (array >= len(detail))).any():
            raise ValueError("a column has a label with no name")
        return Labels(array, detail)
    if kind == "gaps":
        return with_gaps(array)
    if kind == "masked":
        return np.ma.array(array, mask=unpack(detail))
    return array
