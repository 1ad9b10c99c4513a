"""One solution on an exercise of any kind. A fault that is not the student's gives no score."""

import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from suavez._files import replace_files
from suavez.grading._archives import is_archive
from suavez.grading._catalog import Catalog
from suavez.grading._errors import ExerciseFault, ForTheTeacher, MachineFault, SetupError, described
from suavez.grading._exercise import Exercise, named
from suavez.grading._feedback.errors import uncompiled
from suavez.grading._feedback.judgement import Judgement, input_path
from suavez.grading._grade import Grade
from suavez.grading._memo import Memo
from suavez.grading._messages import Writer
from suavez.grading._running import sandbox
from suavez.grading._running.building import Builder, check_toolchain
from suavez.grading._running.building.programs import Command, Function
from suavez.grading._running.building.recipes import CompileError
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import (
    FoundProgram,
    Languages,
    Source,
    programs_in,
    source_of,
    sources_below,
)
from suavez.grading._settings import Problem, Settings, Solution

_NO_STUDENT = ""


class Judge:
    """Safe for many threads. If `thorough`, a program that passes is examined too.

    It `writes_letters` if its feedback goes to someone other than the user.
    """

    def __init__(
        self, runner: Runner, *, thorough: bool = False, writes_letters: bool = False
    ) -> None:
        self.writer = Writer(runner.settings.lang)
        self._runner = runner
        self._thorough = thorough
        self._writes_letters = writes_letters
        self._builder = Builder(runner)
        self._checked_toolchains: Memo[None] = Memo()

    def judge(self, exercise: Exercise, solution: Solution) -> Judgement:
        """Judges a source file, a command or a function."""
        runner = self._runner
        if isinstance(solution, str | os.PathLike):
            source = source_for(exercise, Path(solution), runner.languages)
            sandbox.check(is_required=runner.settings.must_isolate_students)
            return self.judge_source(exercise, source).with_own_name(source, self.writer)
        if runner.settings.require_sandbox:
            raise SetupError("a sandbox is required, but only a source file can be isolated")
        if callable(solution):
            function = Function(solution, runner.languages[".py"])
            return self._or_error(lambda: exercise.judge_program(function))
        if not isinstance(solution, list | tuple) or not solution:
            raise TypeError("a solution is a path, a command as a list of words, or a function")
        words = [os.fspath(word) for word in solution]
        return self._or_error(lambda: exercise.judge_program(Command(runner, words)))

    def judge_source(self, exercise: Exercise, source: Source) -> Judgement:
        self._runner.check_sandbox()
        return self._or_error(lambda: self._judged(exercise, source))

    def fit(self, exercise: Exercise, source: Source) -> float:
        exercise.prepare()
        return exercise.fit(source, self._builder)

    def _judged(self, exercise: Exercise, source: Source) -> Judgement:
        exercise.prepare()  # a broken exercise gives ERROR, even where CE would follow
        try:
            judgement = exercise.judge(source, self._builder, thorough=self._thorough)
        except CompileError as error:
            judgement = uncompiled(self.writer, error)
        if judgement.score == 0:
            # Before anyone gets a zero, make sure that it is not the machine's doing.
            language = source.language
            self._checked_toolchains.get(language, lambda: check_toolchain(self._runner, language))
        return judgement

    def _or_error(self, judge: Callable[[], Judgement]) -> Judgement:
        try:
            return judge()
        except ExerciseFault as error:
            judgement = Judgement.unrun(self.writer, "ERROR", described(error))
            if not self._writes_letters:
                return judgement
            # Its words may quote a secret test, or the seed.
            vague = Judgement.unrun(self.writer, "ERROR", self.writer.say("doubt.exercise"))
            return replace(judgement, letter=vague.feedback)
        except ForTheTeacher as error:
            letter = Judgement.unrun(self.writer, "ERROR", self.writer.say("doubt.for_the_teacher"))
            judgement = Judgement.unrun(self.writer, "ERROR", str(error))
            return replace(judgement, letter=letter.feedback) if self._writes_letters else judgement
        except (MachineFault, OSError) as error:
            return Judgement.unrun(self.writer, "ERROR", described(error))


def source_for(exercise: Exercise, path: Path, languages: Languages) -> Source:
    """The work at `path`: a folder or a zip of it, or one of its files."""
    if not path.is_dir() and not is_archive(path.name):
        return exercise.with_its_siblings(path, source_of(path, languages))
    sources = sources_below(path, languages)
    programs: Sequence[FoundProgram] = programs_in(sources, languages)
    if work := exercise.work_among(sources):
        programs = work.programs
    elif len(programs) > 1:
        programs = [one for one in programs if named(Path(one.paths[0]).stem, [exercise])]
    if len(programs) != 1:
        raise SetupError(
            f"{path}: it is not clear which file is for {exercise.name}; give that file"
        )
    return programs[0].source


def grade_one(
    problem: Problem, solution: Solution, settings: Settings, out: Path | None = None
) -> Grade:
    """One solution outside any class, from the name of its exercise to its grade."""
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
