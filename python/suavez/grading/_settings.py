"""The settings that a grade depends on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from suavez.grading._errors import SetupError

Problem = str | PathLike[str]
Solution = str | PathLike[str] | Sequence[str | PathLike[str]] | Callable[[str], str]

DEFAULT_SECONDS = 3.0
DEFAULT_MEGABYTES = 256
DEFAULT_SCALE = 10


@dataclass(frozen=True)
class Settings:
    time_limit: float | None = None
    memory_limit: int | None = None
    """A limit of None leaves it to the exercise."""
    seed: int = 0
    extra_cases: Path | None = None
    pe_credit: float = 1.0
    lang: str = "en"
    languages: Path | None = None
    require_sandbox: bool | None = None
    """None requires one for students' programs, and not for the user's own."""
    lenient: bool = False
    hide_tests: bool | None = None
    """None hides the tests that their author marks as secret."""

    def __post_init__(self) -> None:
        if not isinstance(self.memory_limit, int | None) or not isinstance(self.seed, int):
            raise TypeError("the memory limit and the seed must be integers")
        if self.time_limit is not None and not 0 < self.time_limit <= 3600:
            raise SetupError("the time limit must be above 0 and at most 3600 seconds")
        if self.memory_limit is not None and not 16 <= self.memory_limit <= 1_048_576:
            raise SetupError("the memory limit must be from 16 to 1048576 MB")
        if not 0 <= self.pe_credit <= 1:
            raise SetupError("the credit for PE must be from 0 to 1")
        if self.lang not in ("en", "pt"):
            raise SetupError('the language of the feedback must be "en" or "pt"')
        # A caller may give these as text, and relative to a folder that it later leaves.
        if self.extra_cases is not None:
            object.__setattr__(self, "extra_cases", Path(self.extra_cases).resolve())
        if self.languages is not None:
            object.__setattr__(self, "languages", Path(self.languages).resolve())

    @property
    def must_isolate_students(self) -> bool:
        return self.require_sandbox is not False
