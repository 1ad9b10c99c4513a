"""From what a user calls an exercise to the exercise."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from suavez._core import folded
from suavez.grading._archives import BadArchive, Bounds, in_zip
from suavez.grading._errors import SetupError
from suavez.grading._exercises import boca, builtin, folder, kattis
from suavez.grading._exercises.exercise import Exercise
from suavez.grading._exercises.extra_cases import with_extra_cases
from suavez.grading._exercises.files import Home, visible
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Problem

_PACKAGE = Bounds(files=100_000, megabytes=4096)


def names_of(exercise: Exercise) -> list[str]:
    return [folded(name) for name in (exercise.name, *exercise.aliases)]


def named(name: str, exercises: Iterable[Exercise]) -> Exercise | None:
    """The one that `name` means, in any letter case and with or without accents."""
    return next((exercise for exercise in exercises if folded(name) in names_of(exercise)), None)


class Catalog:
    """The exercises that were asked for, and the built-in ones that they do not hide."""

    def __init__(self, runner: Runner, problems: Sequence[Problem] = ()) -> None:
        built_in = builtin.exercises(runner.settings)
        loaded: dict[Path, Exercise] = {}
        asked = []
        for problem in problems:
            if not isinstance(problem, str | os.PathLike):
                raise TypeError(f"an exercise is given by its name or its path, not as {problem!r}")
            if not (found := isinstance(problem, str) and named(problem, built_in)):
                path = Path(problem)
                if not problem or not path.exists():
                    ours = ", ".join(name for exercise in built_in for name in names_of(exercise))
                    advice = f"give a folder or zip, or one of {ours}"
                    raise SetupError(f"there is no exercise {str(problem)!r}; {advice}")
                if path.resolve() not in loaded:
                    loaded[path.resolve()] = _load(runner, path)
                found = loaded[path.resolve()]
            asked.append(found)
        own = list(loaded.values())
        shown = [e for e in built_in if e in asked or not named(e.name, own)]
        if len(names := [folded(e.name) for e in [*shown, *own]]) > len(set(names)):
            raise SetupError(f"two exercises are called {max(names, key=names.count)}; rename one")

        def meant(name: str) -> Exercise | None:
            return named(name, [*own, *shown])

        extended = with_extra_cases(own, shown, runner.settings.extra_cases, meant)
        # A student's fila.c is not for our `fila` where only the teacher's exercises are set.
        in_play = [] if own and all(exercise in own for exercise in asked) else shown
        self.known = [extended[exercise] for exercise in [*in_play, *own]]
        self.built_in_names = [exercise.name for exercise in built_in]
        self.asked = [extended[exercise] for exercise in [*shown, *own] if exercise in asked]


def _load(runner: Runner, path: Path) -> Exercise:
    runner.hide(path.resolve())
    name = Path(os.path.abspath(path)).name  # noqa: PTH100 (a link keeps its own name)
    home = Home(name, path.resolve(), path) if path.is_dir() else _unzipped(runner, path)
    if (home.folder / "description/problem.info").is_file():
        return boca.load(runner, home)
    if any((home.folder / mark).exists() for mark in ("problem.yaml", "data/secret")):
        return kattis.load(runner, home)
    return folder.load(runner, home)


def _unzipped(runner: Runner, archive: Path) -> Home:
    root = runner.new_folder()
    where = str(archive)
    try:
        for file in in_zip(archive, _PACKAGE):
            if file.read:
                where = f"{archive}/{file.path}"
                data, target = file.read(), root.joinpath(*file.parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(data)
            elif not file.is_folder:
                raise SetupError(f"{archive}/{file.path}: it is a link; give the unpacked folder")
    except BadArchive as error:
        raise SetupError(f"{where}: {error}") from None
    match visible(root):
        case [only] if only.is_dir() and only.name not in ("tests", "data"):
            return Home(archive.stem, only, archive / only.name)
    return Home(archive.stem, root, archive)
