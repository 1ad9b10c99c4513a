"""One solution, from the name of its exercise to its grade."""

from pathlib import Path

from suavez.grading._exercises.catalog import Catalog
from suavez.grading._grade import Grade
from suavez.grading._judging.judge import Judge
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Problem, Settings, Solution


def grade_one(
    problem: Problem, solution: Solution, settings: Settings, out: Path | None = None
) -> Grade:
    with Runner(settings) as runner:
        (exercise,), judge = Catalog(runner, [problem]).asked, Judge(runner)
        return judge.judge(exercise, solution).grade("", exercise.name, judge.writer, out)[0]
