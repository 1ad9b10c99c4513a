"""The settings that a grade depends on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from suavez.grading._errors import SetupError

Problem = str | PathLike[str]
Solution = str | PathLike[str] | Sequence[str | PathLike[str]] | Callable[[str], str]

DEFAULT_SECONDS, DEFAULT_MEGABYTES = 3.0, 256
DEFAULT_SCALE = 10


@dataclass(frozen=True)
class Settings:
    time_limit: float | None = None
    """None leaves it, like the memory limit, to the exercise."""
    memory_limit: int | None = None
    seed: int = 0
    extra_cases: Path | None = None
    pe_credit: float = 1.0
    lang: str = "en"
    languages: Path | None = None
    require_sandbox: bool = False
    lenient: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.memory_limit, int | None) or not isinstance(self.seed, int):
            raise TypeError("the memory limit and the seed must be integers")
        for holds, rule in (
            (
                self.time_limit is None or 0 < self.time_limit <= 3600,
                "the time limit must be above 0 and at most 3600 seconds",
            ),
            (
                self.memory_limit is None or 16 <= self.memory_limit <= 1 << 20,
                "the memory limit must be from 16 to 1048576 MB",
            ),
            (0 <= self.pe_credit <= 1, "the credit for PE must be from 0 to 1"),
            (self.lang in ("en", "pt"), 'the language of the feedback must be "en" or "pt"'),
        ):
            if not holds:
                raise SetupError(rule)
        for name in "extra_cases", "languages":
            if (path := getattr(self, name)) is not None:
                object.__setattr__(self, name, Path(path).resolve())
