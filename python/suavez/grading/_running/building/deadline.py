"""A time limit on Python code in this process."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from suavez.grading._running._inside.alarm import Alarm

_SHORTEST_WAIT = 0.01


class Late(BaseException):
    """The time is up. It is not an Exception, which the code under the limit might catch."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raises Late inside the block after `seconds`, not counting any wait for a core.

    It needs a signal, so it does nothing outside the main thread.
    """
    if threading.current_thread() != threading.main_thread():
        yield
        return
    end = _own_seconds() + seconds

    def ring(_frame: object) -> None:
        left = end - _own_seconds()
        if left < _SHORTEST_WAIT:
            raise Late
        alarm.set(left)

    alarm = Alarm(ring, counts_sleep=True)
    try:
        alarm.set(seconds)
        yield
    finally:
        alarm.close()


def _own_seconds() -> float:
    """A clock that stands still while this thread waits for a core, where Linux tells that."""
    with suppress(OSError):
        waited_nanoseconds = int(Path("/proc/thread-self/schedstat").read_text().split()[1])
        return time.monotonic() - waited_nanoseconds / 1e9
    return time.monotonic()
