"""`suavez check`: one student's own program, with nobody else's."""

from pathlib import Path

from suavez.grading._classroom.placing import Placement
from suavez.grading._classroom.roster import Fitter
from suavez.grading._classroom.submissions import Submission
from suavez.grading._errors import SetupError
from suavez.grading._exercises.catalog import Catalog
from suavez.grading._grade import Grade
from suavez.grading._judging.judge import Judge
from suavez.grading._judging.judgement import result_text
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import FoundProgram, source_of
from suavez.grading._settings import Settings


def check(file: Path, problems: list[str], settings: Settings) -> tuple[Grade, str]:
    """The grade, and the text to show."""
    with Runner(settings) as runner:
        catalog, judge = Catalog(runner, problems), Judge(runner, sanitize=True)
        source = source_of(file, runner.languages, with_neighbours=True)
        exercises, fitter = catalog.asked or catalog.known, Fitter(judge, {}, "")
        path = "/".join(file.resolve().parts[-2:])
        placement = Placement(Submission([FoundProgram(source, (path,), is_part=False)]), exercises)
        placement.settle(exercises, fitter)
        if not placement.matches:
            cause = fitter.faults.get(source.digest)
            raise SetupError(cause or f"{file}: say which exercise it is for, with --problem")
        (exercise,) = placement.matches
        judgement = judge.judge_source(exercise, source, fitter.take_built(source))
        grade, _ = judgement.grade("", exercise.name, judge.writer, None)
        return grade, result_text(grade, exercise.title(judge.writer.lang), judge.writer)
