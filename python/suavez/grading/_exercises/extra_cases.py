"""The cases that a teacher adds to exercises with `--extra-cases`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from suavez._core import InputError
from suavez.grading._errors import SetupError
from suavez.grading._exercises.exercise import Case, Exercise, by_size
from suavez.grading._exercises.files import ExerciseFolder, answers_beside, is_input
from suavez.grading._exercises.limits import MOST_ANSWER_BYTES
from suavez.grading._exercises.searching import Search
from suavez.grading._exercises.secrecy import is_named_secret
from suavez.grading._memo import digest, once
from suavez.grading._running.runner import Runner


class _Extra(NamedTuple):
    exercise: Exercise
    case: Case
    warning: str = ""


def with_extra_cases(
    runner: Runner,
    *,
    own: Sequence[Exercise],
    built_in: Sequence[Exercise],
    named: Callable[[str], Exercise | None],
) -> dict[Exercise, Exercise]:
    """Maps each exercise to itself with its share of the extra cases.

    A case belongs to the last exercise that its path names. If that names none, it belongs to the
    teacher's only exercise, or else to the first built-in one that can read it.
    """
    extras = []
    if path := runner.settings.extra_cases:
        folder = ExerciseFolder(name=path.name, path=path, given_path=path)
        files = [file for file in Search(runner, path).files_of_tests() if is_input(file)]
        if not files:
            raise SetupError(f"{path}: there is no NAME.in file here")
        for file in files:
            if exercise := _last_named(folder, file, named):
                candidates: Sequence[Exercise] = [exercise]
            elif len(own) > 1:
                raise SetupError(f"{file}: put it in a folder named after its exercise")
            else:
                candidates = own or built_in
            extras.append(_read_as_any(candidates, folder, file))
    extended = {}
    for exercise in [*own, *built_in]:
        its_extras = [extra for extra in extras if extra.exercise is exercise]
        extended[exercise] = _extended(exercise, its_extras)
    return extended


def extra_inputs(runner: Runner) -> list[Path]:
    folder = runner.settings.extra_cases
    if folder is None:
        return []
    return [file for file in Search(runner, folder).files if is_input(file)]


def _last_named(
    folder: ExerciseFolder, file: Path, named: Callable[[str], Exercise | None]
) -> Exercise | None:
    names = [folder.name, *file.relative_to(folder.path).with_suffix("").parts]
    for name in reversed(names):
        if exercise := named(name):
            return exercise
    return None


def _read_as_any(candidates: Sequence[Exercise], folder: ExerciseFolder, file: Path) -> _Extra:
    refusals = []
    for exercise in candidates:
        try:
            return _read(exercise, folder, file)
        except InputError as error:
            refusals.append(f"as {exercise.name}, {error}")
    raise SetupError(f"{file}: {'; '.join(refusals)}")


def _read(exercise: Exercise, folder: ExerciseFolder, file: Path) -> _Extra:
    """Raises InputError if a built-in exercise cannot solve the file."""
    if exercise.suite:
        raise SetupError(f"{file}: {exercise.name} has pytest files, and takes no inputs")
    input = folder.text(file)
    if exercise.parse:
        # Its exact format ends in one line feed, and a teacher's editor may not.
        input = input.rstrip() + b"\n"
    case = _answered(exercise, folder, file, input)
    if not exercise.parse:
        return _Extra(exercise, case)
    try:
        return _Extra(exercise, replace(case, rows=exercise.parse(input)))
    except InputError as error:
        return _Extra(exercise, case, f"{file} is outside the statement: {error}")


def _answered(exercise: Exercise, folder: ExerciseFolder, file: Path, input: bytes) -> Case:
    """The case with the reference's answer, which any answer beside the file must agree with."""
    given = {path: folder.text(path) for path in answers_beside(file)}
    if exercise.solve:
        answer = exercise.solve(input)
    elif given:
        answer = next(iter(given.values()))
    else:
        raise SetupError(f"{file}: it has no .ans, and {exercise.name} has no solution")
    if (exercise.parse and not answer) or len(answer) > MOST_ANSWER_BYTES:
        raise SetupError(f"{file}: a case's output must be neither empty nor above 8 MiB")
    names = [folder.name, *file.relative_to(folder.path).parts]
    is_secret = is_named_secret(names, subject=exercise.name)
    case = Case(str(file), input, answer, is_secret=is_secret)
    for path, text in given.items():
        if exercise.check(case, text, None).verdict != "AC":
            reference = exercise.reference_name()
            raise SetupError(f"{path} is not what {reference} gives for {file.name}")
    return case


def _extended(exercise: Exercise, extras: Sequence[_Extra]) -> Exercise:
    if not extras:
        return exercise
    cases = [extra.case for extra in extras]
    texts: list[object] = []
    for case in cases:
        texts += [case.input, case.answer, case.is_secret]
    warnings = [extra.warning for extra in extras if extra.warning]
    return replace(
        exercise,
        fingerprint=digest(exercise.fingerprint, *texts),
        cases=once(lambda: by_size([*exercise.cases(), *cases])),
        warnings=[*exercise.warnings, *warnings],
    )
