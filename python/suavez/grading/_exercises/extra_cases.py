"""The cases that a teacher adds to exercises with `--extra-cases`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from suavez._core import InputError
from suavez.grading._errors import SetupError
from suavez.grading._exercises.exercise import Case, Exercise, by_size
from suavez.grading._exercises.files import Home, answers_beside
from suavez.grading._memo import digest, once
from suavez.grading._running.process import OUTPUT_BYTES


def with_extra_cases(
    own: Sequence[Exercise],
    built_in: Sequence[Exercise],
    folder: Path | None,
    meant: Callable[[str], Exercise | None],
) -> dict[Exercise, Exercise]:
    """Each exercise with the files whose path names it, or else that only it can be meant for."""
    extended = {exercise: exercise for exercise in [*own, *built_in]}
    if folder is None:
        return extended
    if not (files := sorted(folder.rglob("*.in"))):
        raise SetupError(f"{folder}: there is no NAME.in file here")
    home, found = Home(folder.name, folder, folder), dict[Exercise, list[tuple[Case, str]]]()
    for file in files:
        names = map(meant, [folder.name, *file.relative_to(folder).with_suffix("").parts])
        if not (candidates := [*filter(None, names)][-1:]) and len(own) > 1:
            raise SetupError(f"{file}: put it in a folder named after its exercise")
        refusals = []
        for exercise in candidates or own or built_in:
            try:
                case = _read(exercise, home, file)
                found.setdefault(exercise, []).append(case)
                break
            except InputError as error:
                refusals.append(f"as {exercise.name}, {error}")
        else:
            raise SetupError(f"{file}: {'; '.join(refusals)}")
    return extended | {exercise: _extended(exercise, extra) for exercise, extra in found.items()}


def _extended(exercise: Exercise, extra: list[tuple[Case, str]]) -> Exercise:
    cases = [case for case, _ in extra]
    return replace(
        exercise,
        fingerprint=digest(exercise.fingerprint, *(x for c in cases for x in (c.input, c.answer))),
        cases=once(lambda: by_size([*exercise.cases(), *cases])),
        warnings=[*exercise.warnings, *(warning for _, warning in extra if warning)],
    )


def _read(exercise: Exercise, home: Home, file: Path) -> tuple[Case, str]:
    """The case, and a warning if it is outside the statement."""
    text = home.text(file).rstrip() + b"\n" if exercise.rows else home.text(file)
    given = {answer: home.text(answer) for answer in answers_beside(file)}
    if not exercise.solve and not given:
        raise SetupError(f"{file}: it has no .ans, and {exercise.name} has no solution")
    answer = exercise.solve(text) if exercise.solve else next(iter(given.values()))
    if (exercise.rows and not answer) or len(answer) > OUTPUT_BYTES // 2:
        raise SetupError(f"{file}: a case's output must be neither empty nor above 8 MiB")
    case = Case(str(file), text, answer)
    for path, theirs in given.items():
        if exercise.check(case, theirs, None).verdict != "AC":
            raise SetupError(
                f"{path} is not what {exercise.reference_name()} gives for {file.name}"
            )
    try:
        return replace(case, rows=exercise.rows.parse(text) if exercise.rows else None), ""
    except InputError as error:
        return case, f"{file} is outside the statement: {error}"
