"""Programming languages, as data."""

import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from suavez._core import decode
from suavez.grading._errors import MachineFault, SetupError


@dataclass(frozen=True)
class Fix:
    """Options to add to the compiler's when its complaint matches `when`."""

    when: str
    add: list[str]
    lenient: bool = False


@dataclass(frozen=True)
class Probe:
    """An experiment on a failing program whose source matches `when`: words for its commands."""

    when: str = ""
    compile: list[str] = field(default_factory=list)
    run: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    extensions: list[str]
    run: list[str]
    sources: list[str] = field(default_factory=list)
    standards: list[str] = field(default_factory=list)
    compile: list[str] = field(default_factory=list)
    locate: list[str] = field(default_factory=list)
    remove: str = ""
    time_factor: float = 1
    extra_memory: int = 0
    empty_program: str | None = None
    entry: str = ""
    headers: list[str] = field(default_factory=list)
    defines: str = ""
    precompiled: str = ""
    fixes: list[Fix] = field(default_factory=list)
    probes: dict[str, Probe] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for key in "extensions", "run", "sources", "standards", "compile", "locate", "headers":
            words = getattr(self, key)
            if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
                raise TypeError(f"{self.name}.{key} must be a list of strings")
        if not (self.run and self.extensions and self.time_factor > 0 and self.extra_memory >= 0):
            raise ValueError("run and extensions cannot be empty, nor allowances negative")
        for pattern in self.remove, self.entry, self.defines, *(fix.when for fix in self.fixes):
            re.compile(pattern)

    @cached_property
    def tools(self) -> dict[str, Path]:
        """The file of each installed program that the commands start with."""
        words = {command[0] for command in (self.compile, self.run) if command}
        return {word: self._find(word) for word in words if not word.startswith("./")}

    def _find(self, word: str) -> Path:
        if word == "{python}":
            # Not this virtual environment's, in which the answers could be imported.
            return Path(getattr(sys, "_base_executable", sys.executable)).resolve()
        found = shutil.which(word)
        if found and self.locate:
            # A version manager's shim would not work inside the sandbox.
            asked = subprocess.run(self.locate, capture_output=True, text=True, timeout=60)
            if asked.returncode:
                raise MachineFault(f"{word} is not installed, or does not start")
            folders = [Path(asked.stdout.strip(), sub, word) for sub in ("", "bin")]
            found = next((str(tool) for tool in folders if asked.stdout and tool.is_file()), found)
        if not found:
            raise MachineFault(f"{word} is not installed")
        # A link such as clang++ acts by its own name, and the system's links work in the sandbox.
        linked = Path(found).parent.resolve() / Path(found).name
        return linked if linked.is_relative_to("/usr") else linked.resolve()


SCRIPTS = Language("script", [".sh"], ["./run"], compile=["sh", "-c", "[ ! -f build ] || ./build"])
"""For an exercise's own programs: `build` and `run` files, taken as they are."""


def languages_by_extension(extra: Path | None) -> dict[str, Language]:
    """The built-in languages, with the additions and changes of a teacher's file."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    try:
        for name, table in tomllib.loads(decode(extra.read_bytes()) if extra else "").items():
            tables[name] = tables.pop(name, {}) | table
        languages = [_language(name, **table) for name, table in tables.items()]
    except (OSError, AttributeError, TypeError, ValueError, re.error) as error:
        raise SetupError(f"{extra}: {error}") from error
    return {
        f".{e.lstrip('.').lower()}": language for language in languages for e in language.extensions
    }


def _language(name: str, **table: Any) -> Language:
    table["fixes"] = [Fix(**fix) for fix in table.get("fixes", [])]
    table["probes"] = {key: Probe(**probe) for key, probe in table.get("probes", {}).items()}
    return Language(name, **table)
