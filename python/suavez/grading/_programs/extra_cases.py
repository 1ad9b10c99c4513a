"""A case that a teacher adds with `--extra-cases`."""

from dataclasses import replace
from pathlib import Path

from suavez._core import InputError
from suavez.grading._errors import SetupError
from suavez.grading._folders.files import ExerciseFolder, answers_beside, is_named_secret
from suavez.grading._programs.spec import MOST_ANSWER_BYTES, Case, Spec


def extra_case(spec: Spec, folder: ExerciseFolder, file: Path) -> tuple[Case, list[str]]:
    """The case, and any warning about it. Raises InputError if a built-in one cannot solve it."""
    input = folder.text(file)
    if not spec.parse:
        return _answered(spec, folder, file, input), []
    # Its exact format ends in one line feed, and a teacher's editor may not.
    case = _answered(spec, folder, file, input.rstrip() + b"\n")
    try:
        return replace(case, rows=spec.parse(case.input)), []
    except InputError as error:
        return case, [f"{file} is outside the statement: {error}"]


def _answered(spec: Spec, folder: ExerciseFolder, file: Path, input: bytes) -> Case:
    """The case with the reference's answer, which any answer beside the file must agree with."""
    given = {path: folder.text(path) for path in answers_beside(file)}
    if spec.solve:
        answer = spec.solve(input)
    elif given:
        answer = next(iter(given.values()))
    else:
        raise SetupError(f"{file}: it has no .ans, and {spec.name} has no solution")
    if (spec.parse and not answer) or len(answer) > MOST_ANSWER_BYTES:
        raise SetupError(f"{file}: a case's output must be neither empty nor above 8 MiB")
    names = [folder.name, *file.relative_to(folder.path).parts]
    is_secret = is_named_secret(names, subject=spec.name)
    case = Case(str(file), input, answer, is_secret=is_secret)
    for path, text in given.items():
        if spec.check(case, text, None).verdict != "AC":
            reference = spec.reference_name()
            raise SetupError(f"{path} is not what {reference} gives for {file.name}")
    return case
