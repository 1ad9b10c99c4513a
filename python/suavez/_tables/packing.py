"""Arrays in a pickle: as bytes, since numpy's own pickles name paths that are private to it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Packed = tuple[str, bytes]


def pack(array: NDArray[Any]) -> Packed:
    return array.dtype.str, array.tobytes()


def unpack(packed: Packed) -> NDArray[Any]:
    """Read-only, and in this machine's byte order."""
    dtype, data = packed
    return np.frombuffer(data, dtype).astype(np.dtype(dtype).newbyteorder("="), copy=False)
