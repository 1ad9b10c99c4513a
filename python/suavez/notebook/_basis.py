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
    TOO_SMALL = "ideal, as the log has too few days or waits to fit"


class Basis(NamedTuple):
    """How far a simulated result can be trusted."""

    grounds: Grounds
    error: float = 0.0
    demand: float = 1.0
    within: float | None = None
    """As `calibrate` was given it, for the result's own figures."""

    def title(self, words: Words) -> str:
        title = words.say(self.grounds.value, round(100 * self.error))
        if self.demand == 1:
            return title
        return f"{words.say('{:+.0%} people', self.demand - 1)}; {title}"

    def stored(self) -> dict[str, Any]:
        return self._asdict() | {"grounds": self.grounds.name}

    @classmethod
    def loaded(cls, stored: dict[str, Any]) -> Self:
        basis = cls(Grounds[stored["grounds"]], stored["error"], stored["demand"], stored["within"])
        if not (0 <= basis.error <= 1 and basis.demand > 0 and (basis.within or 0) >= 0):
            raise ValueError("what it rests on is impossible")
        return basis
