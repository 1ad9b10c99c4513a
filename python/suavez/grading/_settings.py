"""A run's settings, and the options that give them to the command and to pytest."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, Self

from suavez._problems import SOLVERS

Solution = str | PathLike[str] | Sequence[str | PathLike[str]] | Callable[[str], str]

_ALIASES = {"midia": "sbc", "naufragio": "lifeboat", "fila": "clinic_queue"}


class SetupError(ValueError):
    """The run cannot start as it was asked to. Nobody has been graded."""


def problem_named(name: str) -> str | None:
    """The exercise that `name` means, in any letter case and with or without accents."""
    letters = unicodedata.normalize("NFD", name.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return plain if plain in SOLVERS else _ALIASES.get(plain)


def problem(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f'an exercise is given by its name, such as "sbc", not as {name!r}')
    if found := problem_named(name):
        return found
    raise SetupError(
        f"there is no exercise {name!r}; choose from {', '.join([*SOLVERS, *_ALIASES])}"
    )


@dataclass(frozen=True)
class Settings:
    time_limit: float = 3.0
    memory_limit: int = 256
    seed: int = 0
    extra_cases: Path | None = None
    pe_credit: float = 1.0
    lang: str = "en"
    languages: Path | None = None
    require_sandbox: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.memory_limit, int) or not isinstance(self.seed, int):
            raise TypeError("the memory limit and the seed must be integers")
        for holds, rule in (
            (
                0 < self.time_limit <= 3600,
                "the time limit must be above 0 and at most 3600 seconds",
            ),
            (16 <= self.memory_limit <= 1 << 20, "the memory limit must be from 16 to 1048576 MB"),
            (0 <= self.pe_credit <= 1, "the credit for PE must be from 0 to 1"),
            (self.lang in ("en", "pt"), 'the language of the feedback must be "en" or "pt"'),
        ):
            if not holds:
                raise SetupError(rule)
        for name in "extra_cases", "languages":
            if (path := getattr(self, name)) is not None:
                object.__setattr__(self, name, Path(path).resolve())

    @classmethod
    def from_options(cls, options: object) -> Self:
        """From pytest's options."""
        return cls(**{f.name: getattr(options, f"suavez_{f.name}") for f in fields(cls)})


def _option(help: str, metavar: str, kind: type, default: object = None) -> dict[str, Any]:
    help += "" if default is None else f" (default: {default})"
    return {"help": help, "metavar": metavar, "type": kind, "default": default}


OPTIONS: dict[str, dict[str, Any]] = {
    "problem": _option("grade this exercise, not all that were submitted; may repeat", "NAME", str)
    | {"action": "append"},
    "time-limit": _option(
        "CPU time a case, before the language's allowance", "SECONDS", float, Settings.time_limit
    ),
    "memory-limit": _option(
        "memory, before the language's allowance", "MB", int, Settings.memory_limit
    ),
    "seed": _option("the same seed gives the same cases", "N", int, Settings.seed),
    "extra-cases": _option("your own cases: DIR/PROBLEM/NAME.in", "DIR", Path),
    "pe-credit": _option(
        "what a case with only wrong spacing earns, 0 to 1", "SHARE", float, Settings.pe_credit
    ),
    "lang": _option("language of the feedback and the report", "{en,pt}", str, Settings.lang),
    "languages": _option("a TOML file that adds or changes programming languages", "FILE", Path),
    "jobs": _option("how many programs to grade at once", "N", int),
    "require-sandbox": {"help": "refuse to run without bubblewrap", "action": "store_true"},
}
