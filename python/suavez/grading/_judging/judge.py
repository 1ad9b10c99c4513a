"""Runs one solution on an exercise's cases, and shrinks and explains its first failure."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from suavez._core import decode_lossy
from suavez.grading._errors import ExerciseFault, MachineFault, SetupError, described
from suavez.grading._exercises.exercise import Exercise
from suavez.grading._exercises.secrecy import hidden_among
from suavez.grading._exercises.suites.suite import Suite
from suavez.grading._judging.attempt import Attempt
from suavez.grading._judging.audit import audited
from suavez.grading._judging.fitting import fit_on_samples
from suavez.grading._judging.judgement import Judgement
from suavez.grading._judging.scoring import Scorer
from suavez.grading._judging.search import FailureSearch
from suavez.grading._judging.showing import Explained, first_failure, without_hidden_tests
from suavez.grading._judging.suites import SuiteJudge
from suavez.grading._memo import Memo
from suavez.grading._messages import Writer
from suavez.grading._running import building, sandbox
from suavez.grading._running.building import BuiltProgram
from suavez.grading._running.building.programs import Command, Function, Program
from suavez.grading._running.languages import Language
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source, source_of
from suavez.grading._settings import Solution


class Judge:
    """Safe for many threads. With `sanitize`, a program that passes is examined too.

    It `writes_letters` if its feedback goes to someone other than the user.
    """

    def __init__(
        self, runner: Runner, *, sanitize: bool = False, writes_letters: bool = False
    ) -> None:
        self._writes_letters = writes_letters
        self.writer = Writer(runner.settings.lang)
        self._runner = runner
        self._settings = runner.settings
        self._scorer = Scorer(
            self.writer,
            pe_credit=self._settings.pe_credit,
            sanitize=sanitize,
            hide_tests=self._settings.hide_tests,
        )
        self._suites = SuiteJudge(self.writer, self._settings)
        self._audited: Memo[Exercise] = Memo()
        self._searches: Memo[FailureSearch] = Memo()
        self._checked_toolchains: Memo[None] = Memo()

    def prepare(self, exercise: Exercise) -> Exercise:
        """Audits the exercise, once. Raises ExerciseFault if it cannot be trusted with a score."""
        return self._audited.get(exercise, lambda: audited(exercise))

    def build(self, source: Source, *, lenient: bool = False) -> BuiltProgram:
        return building.build(self._runner, source, lenient=lenient or self._settings.lenient)

    def judge(self, exercise: Exercise, solution: Solution) -> Judgement:
        """Judges a source file, a command or a function."""
        runner = self._runner
        if isinstance(solution, str | os.PathLike):
            source = source_of(Path(solution), runner.languages)
            sandbox.check(is_required=self._settings.require_sandbox is not False)
            return self.judge_source(exercise, source).with_own_name(source, self.writer)
        if exercise.suite:
            raise SetupError(f"{exercise.name} has pytest files, so give the path of a Python file")
        if self._settings.require_sandbox:
            raise SetupError("a sandbox is required, but only a source file can be isolated")
        if callable(solution):
            function = Function(solution, runner.languages[".py"])
            return self._or_error(lambda: self._run(exercise, function))
        if not isinstance(solution, list | tuple) or not solution:
            raise TypeError("a solution is a path, a command as a list of words, or a function")
        words = [os.fspath(word) for word in solution]
        return self._or_error(lambda: self._run(exercise, Command(runner, words)))

    def judge_source(
        self, exercise: Exercise, source: Source, built: BuiltProgram | None = None
    ) -> Judgement:
        """`built` saves compiling it again."""
        self._runner.check_sandbox()
        if built and built.is_for_windows and not self._settings.lenient:
            built = None  # it compiled only with a lenience that this run does not grant
        return self._or_error(lambda: self._build_and_run(exercise, source, built))

    def fit(
        self, exercise: Exercise, source: Source, built: Callable[[], BuiltProgram | None]
    ) -> float:
        """How likely it is, from 0 to 1, that the program is meant for the exercise."""
        ready = self.prepare(exercise)
        if not ready.suite:
            program = built()
            return fit_on_samples(ready, program) if program else 0
        if not self._is_python(source):
            return 0
        return self._suites.fit(ready.suite, source)

    def _or_error(self, judge: Callable[[], Judgement]) -> Judgement:
        """A fault that is not the student's gives ERROR, and no score."""
        try:
            return judge()
        except ExerciseFault as error:
            judgement = Judgement.unrun(self.writer, "ERROR", described(error))
            if not self._writes_letters:
                return judgement
            # Its words may quote a secret test, or the seed.
            vague = Judgement.unrun(self.writer, "ERROR", self.writer.say("doubt.exercise"))
            return replace(judgement, letter=vague.feedback)
        except (MachineFault, OSError) as error:
            return Judgement.unrun(self.writer, "ERROR", described(error))

    def _build_and_run(
        self, exercise: Exercise, source: Source, built: BuiltProgram | None
    ) -> Judgement:
        self.prepare(exercise)  # a broken exercise gives ERROR, even where CE would follow
        try:
            if exercise.suite:
                return self._run_suite(exercise.name, exercise.suite, source)
            with built or self.build(source) as program:
                judgement = self._run(exercise, program)
        except building.CompileError as error:
            judgement = self._scorer.uncompiled(error)
        if judgement.score == 0:
            # Before anyone gets a zero, make sure that it is not the machine's doing.
            self._check_toolchain(source.language)
        return judgement

    def _run_suite(self, name: str, suite: Suite, source: Source) -> Judgement:
        if not self._is_python(source):
            return Judgement.unrun(self.writer, "ERROR", self.writer.say("suite.not_python"))
        module = suite.place.module_first(source)
        with self.build(module):  # for its syntax errors
            return self._suites.judge(name, suite, module)

    def _is_python(self, source: Source) -> bool:
        return source.language is self._runner.languages[".py"]

    def _check_toolchain(self, language: Language) -> None:
        self._checked_toolchains.get(
            language, lambda: building.check_toolchain(self._runner, language)
        )

    def _run(self, exercise: Exercise, program: Program) -> Judgement:
        ready = self.prepare(exercise)
        attempt = Attempt(ready, program, lenient=self._settings.lenient)
        attempt.run_all()
        _check_failures_are_its_own(attempt)
        first = first_failure(attempt.trials)
        if not first:
            return self._scorer.accepted(attempt)
        search = self._searches.get(ready, lambda: FailureSearch(ready, self._runner.seconds))
        shown, mistake = search.explain(attempt, first)
        explained = Explained(shown, mistake, first.case.hint)
        judgement = self._scorer.failed(attempt, explained)
        hidden = hidden_among(ready.cases(), self._settings.hide_tests)
        if not hidden:
            return judgement
        # An author writes a secret case's hint for whoever fails it, and only the option hides it.
        hint = "" if self._settings.hide_tests and first.case in hidden else first.case.hint
        public = without_hidden_tests(attempt, explained._replace(authors_hint=hint), hidden)
        if public == explained:
            return judgement
        return self._scorer.hiding(judgement, attempt, public, hint)


def _check_failures_are_its_own(attempt: Attempt) -> None:
    """Raises if the exercise or the sandbox may have cost the program a case."""
    failed = [trial for trial in attempt.trials if not trial.passed]
    for trial in failed:
        if flaw := attempt.exercise.invalid.get(trial.case):
            raise ExerciseFault(f"{flaw}, and the program fails it; mend the test or the validator")
    if failed and (files := attempt.program.files):
        errors = b"\n".join(trial.outcome.stderr for trial in failed)
        sandbox.check_blameless(
            decode_lossy(b"\n".join(files.values())), errors=decode_lossy(errors)
        )
