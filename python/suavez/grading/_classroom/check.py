"""`suavez check`: one student's own program, with nobody else's."""

from pathlib import Path

from suavez.grading._catalog import Catalog
from suavez.grading._classroom.matching import Fitter
from suavez.grading._classroom.matching.placement import place
from suavez.grading._errors import SetupError
from suavez.grading._exercise import Exercise
from suavez.grading._feedback.judgement import result_text
from suavez.grading._grade import Grade
from suavez.grading._judge import Judge, lone_grade, source_for
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import FoundProgram, Source, source_of
from suavez.grading._settings import Settings


def check(file: Path, problems: list[str], settings: Settings) -> tuple[Grade, str]:
    """Gives the grade, and the text to show."""
    with Runner(settings) as runner:
        catalog = Catalog(runner, problems)
        judge = Judge(runner, thorough=True)
        exercise = catalog.wanted[0]
        if len(catalog.wanted) > 1:
            fitter = Fitter(judge, earlier={}, basis="")
            exercise = _exercise_for(file, source_of(file, runner.languages), catalog, fitter)
        source = source_for(exercise, file, runner.languages)
        judgement = judge.judge_source(exercise, source)
    writer = judge.writer
    grade = lone_grade(judgement.with_own_name(source, writer), exercise.name, writer)
    return grade, result_text(grade, exercise.title(writer.lang), writer)


def _exercise_for(file: Path, source: Source, catalog: Catalog, fitter: Fitter) -> Exercise:
    """Matches the program as in a class, where the name of its folder counts too."""
    folder_and_name = "/".join(file.resolve().parts[-2:])
    program = FoundProgram(source, (folder_and_name,), is_part=False)
    exercises = catalog.wanted
    placement = place([program], exercises, exercises, fitter.fit)
    if not placement.matches:
        advice = f"{file}: say which exercise it is for, with --problem"
        raise SetupError(fitter.fault(source) or advice)
    (exercise,) = placement.matches
    return exercise
