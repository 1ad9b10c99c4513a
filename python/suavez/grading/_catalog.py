"""From what a user calls an exercise to the exercise."""

import os
from collections.abc import Sequence
from pathlib import Path

from suavez._core import InputError, folded
from suavez.grading._archives import BadArchive, Bounds, archive_stem, in_archive, is_archive
from suavez.grading._errors import SetupError
from suavez.grading._exercise import Exercise, named, names_of
from suavez.grading._folders.files import ExerciseFolder, is_input, visible
from suavez.grading._folders.searching import Search
from suavez.grading._programs import exercise as programs
from suavez.grading._programs.builtin import RULES
from suavez.grading._running.machine import check_names
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Problem
from suavez.grading._suites import loading as suites

_LOADERS = [
    programs.load_package,
    suites.load,
    programs.load_folder,
]
"""Each gives None for what is not of its kind. The last takes any folder, so it must stay last."""

BUILT_IN_NAMES = [rules.name for rules in RULES]
_PACKAGE_BOUNDS = Bounds(files=100_000, megabytes=4096)


class Catalog:
    """The exercises of one run. No file under `class_path` is ever taken for part of one."""

    asked: list[Exercise]
    """The exercises that `problems` names: the built-in ones first, then the teacher's own."""
    known: list[Exercise]
    """The exercises that a student's file may be meant for."""
    extra_inputs: Sequence[Path] = ()
    """The files of `--extra-cases`, which the exercises have taken."""

    def __init__(
        self, runner: Runner, problems: Sequence[Problem] = (), class_path: Path | None = None
    ) -> None:
        self._runner = runner
        self._class_path = class_path
        built_in = programs.built_in(runner)
        asked = self._find_all(problems, built_in)
        own = [exercise for exercise in asked if exercise not in built_in]
        # A teacher's exercise hides the built-in one of its name, unless both were asked for.
        unhidden = [ours for ours in built_in if ours in asked or not named(ours.name, own)]
        _refuse_namesakes(unhidden + own)
        self.asked = [exercise for exercise in unhidden + own if exercise in asked]
        # Where only the teacher's exercises are set, a student's fila.c is not for our `fila`.
        self.known = own if own and own == asked else unhidden + own
        if path := runner.settings.extra_cases:
            self.extra_inputs = self._inputs_in(path)
            folder = ExerciseFolder(name=path.name, path=path, given_path=path)
            for file in self.extra_inputs:
                _add_case(folder, file, own=own, built_in=unhidden)

    @property
    def wanted(self) -> list[Exercise]:
        """The exercises to grade: those that were asked for, or else any that is known."""
        return self.asked or self.known

    def _find_all(self, problems: Sequence[Problem], built_in: list[Exercise]) -> list[Exercise]:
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
                found[path.resolve()] = self._load(path)
        return list(found.values())

    def _load(self, path: Path) -> Exercise:
        self._runner.hide(path.resolve())
        name = Path(os.path.abspath(path)).name  # noqa: PTH100 (a link keeps its own name)
        place = path.resolve() if path.is_dir() else path.absolute()
        folder = ExerciseFolder(name=name, path=place, given_path=path, class_path=self._class_path)
        # A file that no kind takes as it is may be a packed folder.
        exercise = self._of_any_kind(folder) or self._of_any_kind(_unzipped(self._runner, path))
        assert exercise is not None
        return exercise

    def _of_any_kind(self, folder: ExerciseFolder) -> Exercise | None:
        for load in _LOADERS:
            if exercise := load(self._runner, folder):
                return exercise
        return None

    def _inputs_in(self, path: Path) -> list[Path]:
        files = Search(path, self._runner.languages, self._class_path).files_of_tests()
        inputs = [file for file in files if is_input(file)]
        if not inputs:
            raise SetupError(f"{path}: there is no NAME.in file here")
        return inputs


def _add_case(
    folder: ExerciseFolder, file: Path, *, own: list[Exercise], built_in: list[Exercise]
) -> None:
    """It belongs to the last exercise that its path names.

    If that names none, it belongs to the teacher's only exercise, or else to the first built-in one
    that can read it.
    """
    names = [folder.name, *file.relative_to(folder.path).with_suffix("").parts]
    meant = [exercise for name in names if (exercise := named(name, own + built_in))]
    if not meant and len(own) > 1:
        raise SetupError(f"{file}: put it in a folder named after its exercise")
    refusals = []
    for exercise in meant[-1:] or own or built_in:
        try:
            exercise.add_case(folder, file)
        except InputError as error:
            refusals.append(f"as {exercise.name}, {error}")
        else:
            return
    raise SetupError(f"{file}: {'; '.join(refusals)}")


def _refuse_namesakes(exercises: Sequence[Exercise]) -> None:
    names = [folded(exercise.name) for exercise in exercises]
    for name in names:
        if names.count(name) > 1:
            raise SetupError(f"two exercises are called {name}; rename one")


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
