"""One solution outside any class, from the name of its exercise to its grade."""

import tempfile
from pathlib import Path

from suavez.grading._exercises.catalog import Catalog
from suavez.grading._files import replace_files
from suavez.grading._grade import Grade
from suavez.grading._judging.judge import Judge
from suavez.grading._judging.judgement import Judgement, input_path
from suavez.grading._messages import Writer
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Problem, Settings, Solution

_NO_STUDENT = ""


def grade_one(
    problem: Problem, solution: Solution, settings: Settings, out: Path | None = None
) -> Grade:
    with Runner(settings) as runner:
        (exercise,) = Catalog(runner, [problem]).asked
        judge = Judge(runner)
        judgement = judge.judge(exercise, solution)
    return lone_grade(judgement, exercise.name, judge.writer, out)


def lone_grade(
    judgement: Judgement, problem: str, writer: Writer, out: Path | None = None
) -> Grade:
    """A long failing input is saved under `out`, or else in a new temporary folder."""
    if long_input := judgement.long_input():
        folder = out or Path(tempfile.mkdtemp(prefix="suavez-"))
        file = folder / input_path(_NO_STUDENT, problem)
        replace_files({file: long_input})
        judgement = judgement.pointing_to(file.as_posix(), writer)
    return judgement.grade(_NO_STUDENT, problem)
