"""Arrays go into a pickle as bytes, since numpy's own pickles name its private modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Packed = tuple[str, bytes]
"""An array's dtype and its content."""


def pack(array: NDArray[Any]) -> Packed:
    return array.dtype.str, array.tobytes()


def unpack(packed: Packed) -> NDArray[Any]:
    """Return the array in this machine's byte order. It may be read-only."""
    dtype, data = packed
    return np.frombuffer(data, dtype).astype(np.dtype(dtype).newbyteorder("="), copy=False)
