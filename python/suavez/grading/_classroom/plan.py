"""What to do with a class, beyond the settings that a grade depends on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from suavez.grading._errors import SetupError
from suavez.grading._settings import DEFAULT_SCALE


@dataclass(frozen=True)
class Plan:
    problem: Sequence[str] = ()
    student: Sequence[str] = ()
    fresh: bool = False
    weights: str = ""
    scale: float = DEFAULT_SCALE
    gradebook: Path | None = None
    column: str | None = None
    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise SetupError("the number of jobs must be at least 1")
        if not 0 < self.scale < math.inf:
            raise SetupError("the scale must be above 0")
        if self.column and not self.gradebook:
            raise SetupError("a column is chosen in a gradebook, and none was given")

    @property
    def problems(self) -> list[str]:
        """One option may list several, between commas."""
        return [
            p for text in self.problem for p in ([text] if Path(text).exists() else text.split(","))
        ]
