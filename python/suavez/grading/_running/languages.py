"""Reads languages.toml, in which each programming language is one table.

docs/languages.md describes the keys, which are the fields of `Language`.
"""

import os
import re
import shutil
import subprocess
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from suavez._core import decode
from suavez.grading._errors import MachineFault, SetupError
from suavez.grading._memo import digest
from suavez.grading._running import system

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Fix:
    """Options to add to the compiler's command when its errors match the pattern `when`.

    In the options, `{NAME}` stands for what the pattern's group of that name matched.
    """

    when: str
    add: list[str]
    lenient: bool = False
    """Whether it applies only under `--lenient`."""


@dataclass(frozen=True)
class Probe:
    """An experiment on a failing program whose source matches the pattern `when`.

    The program is built again, with these words before `{source}` in its two commands.
    """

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
    steady: list[str] = field(default_factory=list)
    zeros: list[str] = field(default_factory=list)
    fill: str = ""
    sign: str = ""

    def __post_init__(self) -> None:
        for key in [each.name for each in fields(self) if each.type == list[str]]:
            words = getattr(self, key)
            if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
                raise TypeError(f"{self.name}.{key} must be a list of strings")
        if not (self.run and self.extensions and self.time_factor > 0 and self.extra_memory >= 0):
            raise ValueError("run and extensions cannot be empty, nor allowances negative")
        # A bad pattern is refused now, before anyone is graded.
        for pattern in self.remove, self.entry, self.defines, self.sign:
            re.compile(pattern)
        for fix in self.fixes:
            re.compile(fix.when)
        for probe in self.probes.values():
            re.compile(probe.when)

    @property
    def lone_names(self) -> list[str]:
        """The names to try saving a program of one file under."""
        return self.sources or [f"main.{self.extensions[0].lstrip('.')}"]

    def has_its_sign(self, code: str) -> bool:
        """Whether code whose name does not tell its language looks like this one."""
        return bool(self.sign and re.search(self.sign, code))

    @cached_property
    def toolchain(self) -> str | None:
        """A digest that changes when a tool is replaced. None if one is not installed."""
        try:
            stats = [tool.stat() for _, tool in sorted(self.tools.items())]
        except (MachineFault, OSError):
            return None
        return digest([(stat.st_size, stat.st_mtime_ns) for stat in stats])

    @cached_property
    def tools(self) -> dict[str, Path]:
        """The file of each installed program that the commands start with."""
        words = {command[0] for command in (self.compile, self.run) if command}
        return {word: self._find(word) for word in words if not word.startswith("./")}

    def _find(self, word: str) -> Path:
        if word == "{python}":
            return system.base_python()
        on_path = shutil.which(word)
        if not on_path:
            raise MachineFault(f"{word} is not installed")
        tool = self._behind_version_manager(word) or Path(on_path)
        # A link such as clang++ acts by its own name, and the system's links work in the sandbox.
        link = tool.parent.resolve() / tool.name
        return link if link.is_relative_to("/usr") else link.resolve()

    def _behind_version_manager(self, word: str) -> Path | None:
        """The real tool, by the `locate` command. A manager's stand-in fails in the sandbox."""
        if not self.locate:
            return None
        try:
            answer = subprocess.run(self.locate, capture_output=True, timeout=60)
        except subprocess.TimeoutExpired:
            raise MachineFault(f"{word} did not answer in a minute") from None
        if answer.returncode:
            raise MachineFault(f"{word} is not installed, or does not start")
        if not answer.stdout:
            return None
        folder = Path(os.fsdecode(answer.stdout.strip()))
        for name in word, f"bin/{word}", f"{word}.exe", f"bin/{word}.exe":
            if (folder / name).is_file():
                return folder / name
        return None


SCRIPTS = Language(
    name="script",
    extensions=[".sh"],
    compile=["sh", "-c", "[ ! -f build ] || ./build"],
    run=["sh", "-c", 'exec ./run "$@"', "run"],
)
"""The language of an exercise's own program that comes as `build` and `run` files."""


def languages_by_extension(teachers_file: Path | None) -> dict[str, Language]:
    """The built-in languages, with the additions and changes of a teacher's file."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    try:
        if teachers_file:
            for name, table in tomllib.loads(decode(teachers_file.read_bytes())).items():
                # The teacher's tables move to the end, so they win an extension that two claim.
                tables[name] = tables.pop(name, {}) | table
        languages = [_language(name, **table) for name, table in tables.items()]
    except (OSError, AttributeError, TypeError, ValueError, re.error) as error:
        raise SetupError(f"{teachers_file}: {error}") from error
    by_extension = {}
    for language in languages:
        for extension in language.extensions:
            by_extension[f".{extension.lstrip('.').lower()}"] = language
    return by_extension


def _language(name: str, **table: Any) -> Language:
    table["fixes"] = [Fix(**fix) for fix in table.get("fixes", [])]
    table["probes"] = {key: Probe(**probe) for key, probe in table.get("probes", {}).items()}
    by_system = table.pop("system", {})
    own_options = by_system.get(system.HERE.name, [])
    if system.HERE.is_arm:
        own_options = [*own_options, *by_system.get("arm", [])]
    if "{system}" in table.get("compile", []):
        place = table["compile"].index("{system}")
        table["compile"][place : place + 1] = own_options
    return Language(name, **table)


def filled(word: str, values: Mapping[str, str]) -> str:
    """The word with each `{name}` replaced by its value. Other names stay as they are."""
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), word)


def filled_command(
    command: Sequence[str], *, arguments: Sequence[str], values: Mapping[str, str]
) -> list[str]:
    """The command with `arguments` in place of the word `{source}`, and its other words filled."""
    words: list[str] = []
    for word in command:
        if word == "{source}":
            words += arguments
        else:
            words.append(filled(word, values))
    return words
