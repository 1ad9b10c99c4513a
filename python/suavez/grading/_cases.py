"""The cases of a run: generated from the seed, and the teacher's own."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

from suavez._core import InputError
from suavez.grading._exercises import EXERCISES
from suavez.grading._exercises.base import Exercise
from suavez.grading._running.process import OUTPUT_BYTES
from suavez.grading._settings import SetupError, problem_named
from suavez.grading._verdicts import compare


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    input: bytes
    answer: bytes
    rows: Sequence[Any] | None
    """None for a teacher's case outside the statement's format: it is not shrunk or modelled."""
    warning: str | None = None


def case_of(exercise: Exercise[Any], rows: Sequence[Any], name: str = "shrunk") -> Case:
    text = exercise.render(rows).encode()
    return Case(name, text, exercise.solve(text), rows)


@lru_cache(maxsize=len(EXERCISES))
def generated(problem: str, seed: int) -> list[Case]:
    """From small to large."""
    exercise = EXERCISES[problem]
    cases = [
        case_of(exercise, rows, name) for name, rows in exercise.cases(Random(f"{problem} {seed}"))
    ]
    return sorted(cases, key=lambda case: len(case.input))


def write_cases(problem: str, seed: int, folder: Path) -> int:
    """Writes NAME.in and NAME.ans, numbered in running order, and returns how many."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, case in enumerate(cases := generated(problem, seed), 1):
        (folder / f"{number:02}-{case.name}.in").write_bytes(case.input)
        (folder / f"{number:02}-{case.name}.ans").write_bytes(case.answer)
    return len(cases)


def read_extra_cases(folder: Path | None) -> dict[str, list[Case]]:
    """By exercise: the one that a file's path names, or else the one that can read it."""
    found: dict[str, list[Case]] = {problem: [] for problem in EXERCISES}
    if folder is None:
        return found
    if not (files := sorted(folder.rglob("*.in"))):
        raise SetupError(f"{folder}: there is no NAME.in file here")
    for file in files:
        names = map(problem_named, [folder.name, *file.relative_to(folder).with_suffix("").parts])
        refusals = []
        for problem in [name for name in names if name][-1:] or EXERCISES:
            try:
                found[problem].append(_read_case(EXERCISES[problem], file))
                break
            except InputError as error:
                refusals.append(f"as {problem}, {error}")
        else:
            raise SetupError(f"{file}: {'; '.join(refusals)}")
    return found


def _read_case(exercise: Exercise[Any], file: Path) -> Case:
    # What the teacher's editor added is no part of the case.
    text = b"\n".join(file.read_bytes().removeprefix(BOM_UTF8).rstrip().splitlines()) + b"\n"
    answer, given = exercise.solve(text), file.with_suffix(".ans")
    if not answer or len(answer) > OUTPUT_BYTES // 2:
        raise SetupError(f"{file}: a case's output must be neither empty nor above 8 MiB")
    if given.exists():
        theirs = given.read_bytes().removeprefix(BOM_UTF8)
        if compare(exercise.closest_answer(text, answer, theirs), theirs) != "AC":
            raise SetupError(
                f"{given} is not what `suavez solve {exercise.name}` gives for {file.name}"
            )
    try:
        return Case(file.stem, text, answer, exercise.validate(text))
    except InputError as error:
        return Case(file.stem, text, answer, None, f"{file} is outside the statement: {error}")
