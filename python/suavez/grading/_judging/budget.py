"""How long the search for a small failing input may go on."""

from collections.abc import Callable

from suavez.grading._memo import digest

_SECONDS, _INPUT_BYTES = 20, 20 << 20


class Budget:
    """Runs and bytes make the result repeatable; the seconds only guard against slow programs."""

    def __init__(self, runs: int, clock: Callable[[], float]) -> None:
        self._runs, self._bytes = runs, _INPUT_BYTES
        self._clock, self._deadline = clock, clock() + _SECONDS
        self._tried: set[str] = set()

    def remains(self) -> bool:
        return self._runs > 0 and self._bytes > 0 and self._clock() < self._deadline

    def spend(self, input: bytes) -> bool:
        """Whether to try `input`: it is new, and something is left."""
        if not self.remains() or (key := digest(input)) in self._tried:
            return False
        self._tried.add(key)
        self._runs -= 1
        self._bytes -= len(input)
        return True
