"""A time limit on Python code in this process."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_SHORTEST_WAIT = 0.01


class Late(BaseException):
    """The time is up. It is not an Exception, which the code under the limit might catch."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raises Late inside the block after `seconds`, not counting any wait for a core.

    It needs an alarm signal, so it does nothing on Windows or outside the main thread.
    """
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return
    end = _own_seconds() + seconds

    def on_alarm(*_: object) -> None:
        left = end - _own_seconds()
        if left < _SHORTEST_WAIT:
            raise Late
        signal.setitimer(signal.ITIMER_REAL, left)

    earlier_handler = signal.signal(signal.SIGALRM, on_alarm)
    earlier_timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *earlier_timer)
        signal.signal(signal.SIGALRM, earlier_handler)


def _own_seconds() -> float:
    """A clock that stands still while this thread waits for a core."""
    with suppress(OSError):
        waited_nanoseconds = int(Path("/proc/thread-self/schedstat").read_text().split()[1])
        return time.monotonic() - waited_nanoseconds / 1e9
    return time.monotonic()
