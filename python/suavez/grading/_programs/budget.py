"""How long the search for a small failing input may go on."""

from collections.abc import Callable

from suavez.grading._memo import digest

_SECONDS = 20
_INPUT_BYTES = 20 << 20


class Budget:
    """Runs and bytes make the result repeatable; the seconds only guard against slow programs."""

    def __init__(self, runs: int, clock: Callable[[], float]) -> None:
        self._runs_left = runs
        self._bytes_left = _INPUT_BYTES
        self._clock = clock
        self._deadline = clock() + _SECONDS
        self._tried: set[str] = set()

    def remains(self) -> bool:
        return self._runs_left > 0 and self._bytes_left > 0 and self._clock() < self._deadline

    def spend(self, input: bytes) -> bool:
        """Pays for a run on `input`. Returns False if it was tried before, or nothing is left."""
        if not self.remains():
            return False
        key = digest(input)
        if key in self._tried:
            return False
        self._tried.add(key)
        self._runs_left -= 1
        self._bytes_left -= len(input)
        return True
