"""What a simulated result rests on, which its display tells."""

from enum import Enum
from typing import Any, NamedTuple, Self

from suavez.notebook._words import Words


class Grounds(Enum):
    """What a simulation's behaviour rests on. Each value is its title, and a pickle holds names."""

    FITTED = "fitted, and good to about {} points"
    UNSEEN_LOAD = "fitted, and good to about {} points, but the log has not seen this load"
    GIVEN = "not fitted"
    IDEAL = "ideal"
    TOO_SMALL = "ideal, as the log is too small to fit"


class Basis(NamedTuple):
    """How far a simulated result can be trusted."""

    grounds: Grounds
    error: float = 0.0

    def title(self, words: Words) -> str:
        return words.say(self.grounds.value, round(100 * self.error))

    def stored(self) -> tuple[str, float]:
        return self.grounds.name, self.error

    @classmethod
    def loaded(cls, stored: Any) -> Self:
        name, error = stored
        if not 0 <= error <= 1:
            raise ValueError("its error is impossible")
        return cls(Grounds[name], error)
