"""Arrays go into a pickle as bytes, since numpy's own pickles name its private modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez._tables.frames import Labels, Table, with_gaps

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
    return {name: _unpacked_column(column) for name, column in packed.items()}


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
        return Labels(array, detail)
    if kind == "gaps":
        return with_gaps(array)
    if kind == "masked":
        return np.ma.array(array, mask=unpack(detail))
    return array
