"""Running the tests in copies of a session, so that a crash does not mean collecting them again."""

import mmap
import os
import random
import struct
import sys
from collections.abc import Callable

from .events import Died

SESSION_IS_OVER = 86
"""A worker exits with it if no other is to follow."""

_COUNT = struct.Struct("q")


class Workers:
    def __init__(self) -> None:
        self._shared = mmap.mmap(-1, _COUNT.size)

    def reach(self, position: int) -> None:
        """A worker says where its successor is to start, should it die now."""
        _COUNT.pack_into(self._shared, 0, position)

    def fork_in_turn(self, count: int, on_death: Callable[[Died], None]) -> int:
        """Returns only in a worker, with the position of its first test among the `count`."""
        assert sys.platform != "win32"
        chance = random.getstate()
        position = 0
        while position < count:
            worker = os.fork()
            if not worker:
                random.setstate(chance)  # a fork seeds it anew
                return position
            status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
            on_death(Died(signal=-status if status < 0 else None))
            (reached,) = _COUNT.unpack_from(self._shared)
            if status == SESSION_IS_OVER or reached == position:
                break
            position = reached
        os._exit(0)
