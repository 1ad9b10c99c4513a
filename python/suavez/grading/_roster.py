"""Who is in the class, and what each student handed in."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from suavez._printable import printable
from suavez._problems import SOLVERS
from suavez.grading._settings import SetupError, problem, problem_named


@dataclass
class Roster:
    files: dict[str, dict[str, list[Path]]] = field(default_factory=dict)
    """By student, then by exercise."""
    problems: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    """Paths from the class's folder."""

    def entries(self) -> list[tuple[str, str]]:
        return [(student, problem) for student in self.files for problem in self.problems]


def read_roster(
    folder: Path, extensions: Collection[str], asked: Sequence[str], out: Path | None
) -> Roster:
    if not folder.is_dir():
        raise SetupError(f"{folder}: there is no such folder of submissions")
    roster = Roster()
    for home in sorted(folder.iterdir(), key=lambda path: (path.name.casefold(), path.name)):
        if home.name == ".pytest_cache":
            continue
        if out and out.is_relative_to(home):
            if any(problem_named(_shown(file.stem)) for file in home.glob("*.*")):
                raise SetupError(f"{out}: the reports cannot go in a student's folder")
            continue
        if not home.is_dir() or home.name.startswith((".", "__")):
            roster.unmatched.append(_shown(home.name))
            continue
        if _shown(home.name) in roster.files:
            raise SetupError(f"{folder}: two folders read as {_shown(home.name)}; rename one")
        submitted = roster.files[_shown(home.name)] = {}
        for file in _files(home):
            name = problem_named(_shown(file.stem))
            # A link could lead to a classmate's file, or to one of the teacher's.
            is_own = (
                file.parent == home
                and file.is_file()
                and file.resolve().is_relative_to(home.resolve())
            )
            if name and is_own and file.suffix.lower() in extensions:
                submitted.setdefault(name, []).append(file)
            else:
                roster.unmatched.append(_shown(file.relative_to(folder).as_posix()))
    wanted = {problem(name) for names in asked for name in names.split(",")}
    wanted = wanted or {name for submitted in roster.files.values() for name in submitted}
    roster.problems = [name for name in SOLVERS if name in wanted]
    if not roster.entries():
        found = (
            f"; these match nothing: {', '.join(roster.unmatched[:5])}" if roster.unmatched else ""
        )
        raise SetupError(
            f"{folder}: expected files such as STUDENT/sbc.c or STUDENT/fila.py{found}"
        )
    return roster


def _files(home: Path) -> list[Path]:
    """Every file below `home`; a link, or a folder of a tool's, counts as one."""
    found = []
    for parent, folders, names in os.walk(home):
        whole = [f for f in folders if f.startswith((".", "__")) or Path(parent, f).is_symlink()]
        folders[:] = set(folders) - set(whole)
        found += [Path(parent, name) for name in names + whole]
    return sorted(found)


def _shown(name: str) -> str:
    """A file's name as text. One from a Windows zip may not be UTF-8."""
    try:
        return printable(os.fsencode(name).decode())
    except UnicodeDecodeError:
        return printable(os.fsencode(name).decode("cp1252", "backslashreplace"))
