"""From what a user calls an exercise to the exercise."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from suavez._core import folded
from suavez.grading._archives import BadArchive, Bounds, archive_stem, in_archive, is_archive
from suavez.grading._errors import SetupError
from suavez.grading._exercises import boca, builtin, kattis, teacher_folder
from suavez.grading._exercises.exercise import Exercise
from suavez.grading._exercises.extra_cases import with_extra_cases
from suavez.grading._exercises.files import ExerciseFolder, visible
from suavez.grading._exercises.suites import loading as suites
from suavez.grading._exercises.suites.files import holds_a_suite
from suavez.grading._running.machine import check_names
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Problem

_PACKAGE_BOUNDS = Bounds(files=100_000, megabytes=4096)


def names_of(exercise: Exercise) -> list[str]:
    return [folded(name) for name in (exercise.name, *exercise.aliases)]


def named(name: str, exercises: Iterable[Exercise]) -> Exercise | None:
    """The one that `name` means, in any letter case and with or without accents."""
    meant = [exercise for exercise in exercises if folded(name) in names_of(exercise)]
    if len(meant) > 1:  # an alias that several share means none of them
        meant = [exercise for exercise in meant if folded(exercise.name) == folded(name)]
    return meant[0] if meant else None


class Catalog:
    """The exercises of one run, each with its extra cases."""

    asked: list[Exercise]
    """Those that `problems` names: the built-in ones first, then the teacher's own."""
    known: list[Exercise]
    """Those that a student's file may be meant for."""

    def __init__(self, runner: Runner, problems: Sequence[Problem] = ()) -> None:
        built_in = builtin.exercises(runner.settings)

        asked = _find_all(runner, problems, built_in)
        own = [exercise for exercise in asked if exercise not in built_in]
        # A teacher's exercise hides the built-in one of its name, unless both were asked for.
        unhidden = [ours for ours in built_in if ours in asked or not named(ours.name, own)]
        _refuse_namesakes(unhidden + own)

        extended = with_extra_cases(
            runner,
            own=own,
            built_in=unhidden,
            named=lambda name: named(name, own + unhidden),
        )
        self.asked = [extended[exercise] for exercise in unhidden + own if exercise in asked]
        if own and own == asked:
            # Where only the teacher's exercises are set, a student's fila.c is not for our `fila`.
            self.known = list(self.asked)
        else:
            self.known = [extended[exercise] for exercise in unhidden + own]

    @property
    def wanted(self) -> list[Exercise]:
        """The exercises to grade: those that were asked for, or else any that is known."""
        return self.asked or self.known


def _find_all(
    runner: Runner, problems: Sequence[Problem], built_in: Sequence[Exercise]
) -> list[Exercise]:
    """Each exercise once, however many times and in whatever way it is asked for."""
    found: dict[Path | str, Exercise] = {}
    for problem in problems:
        if not isinstance(problem, str | os.PathLike):
            raise TypeError(f"an exercise is given by its name or its path, not as {problem!r}")
        ours = named(problem, built_in) if isinstance(problem, str) else None
        if ours:
            found[ours.name] = ours
            continue
        path = Path(problem)
        if not problem or not path.exists():
            names = ", ".join(", ".join(names_of(exercise)) for exercise in built_in)
            advice = f"give a folder, a zip or a test file, or one of {names}"
            raise SetupError(f"there is no exercise {str(problem)!r}; {advice}")
        if path.resolve() not in found:
            found[path.resolve()] = _load(runner, path)
    return list(found.values())


def _refuse_namesakes(exercises: Sequence[Exercise]) -> None:
    names = [folded(exercise.name) for exercise in exercises]
    for name in names:
        if names.count(name) > 1:
            raise SetupError(f"two exercises are called {name}; rename one")


def _load(runner: Runner, path: Path) -> Exercise:
    runner.hide(path.resolve())
    if path.suffix == ".py" and path.is_file():
        return suites.load_file(runner, path)
    if path.is_dir():
        name = Path(os.path.abspath(path)).name  # noqa: PTH100 (a link keeps its own name)
        folder = ExerciseFolder(name=name, path=path.resolve(), given_path=path)
    else:
        folder = _unzipped(runner, path)
    if (folder.path / "description/problem.info").is_file():
        return boca.load(runner, folder)
    if (folder.path / "problem.yaml").exists() or (folder.path / "data/secret").exists():
        return kattis.load(runner, folder)
    if holds_a_suite(runner, folder):
        return suites.load_folder(runner, folder)
    return teacher_folder.load(runner, folder)


def _unzipped(runner: Runner, archive: Path) -> ExerciseFolder:
    root = runner.new_folder()
    being_read = str(archive)
    try:
        for file in in_archive(archive.name, archive, _PACKAGE_BOUNDS):
            if file.read:
                being_read = f"{archive}/{file.path}"
                data = file.read()
                check_names(file.parts)
                target = root.joinpath(*file.parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(data)
            elif not file.is_folder:
                raise SetupError(f"{archive}/{file.path}: it is a link; give the unpacked folder")
    except BadArchive as error:
        raise SetupError(f"{being_read}: {error}") from None
    # A zip may hold the exercise's folder, or only what is in that folder.
    name = archive_stem(archive.name) if is_archive(archive.name) else archive.stem
    match visible(root):
        case [only] if only.is_dir() and only.name not in ("tests", "data"):
            return ExerciseFolder(name=name, path=only, given_path=archive / only.name)
    return ExerciseFolder(name=name, path=root, given_path=archive)
