"""Runs one solution on an exercise's cases, and shrinks and explains its first failure."""

import os
import re
import signal
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from suavez._printable import printable
from suavez.grading._errors import ExerciseFault, MachineFault, SetupError, described
from suavez.grading._exercises.exercise import Exercise
from suavez.grading._exercises.trials import Trial
from suavez.grading._judging import audit, autopsy
from suavez.grading._judging.attempt import Attempt
from suavez.grading._judging.feedback import Block, Feedback, Note, case_blocks, excerpt
from suavez.grading._judging.hints import hints
from suavez.grading._judging.judgement import Judgement
from suavez.grading._judging.search import Search
from suavez.grading._memo import Memo, digest
from suavez.grading._messages import Writer
from suavez.grading._running import building, programs
from suavez.grading._running.process import Limits
from suavez.grading._running.programs import Program
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source, source_of
from suavez.grading._settings import Solution


class Judge:
    """Safe for many threads. With `sanitize`, a program that passes is examined too."""

    def __init__(self, runner: Runner, *, sanitize: bool = False) -> None:
        self._runner, self._settings, self._sanitize = runner, runner.settings, sanitize
        self.writer = Writer(runner.settings.lang)
        self._ready: Memo[tuple[Exercise, Search]] = Memo()
        self._toolchains: Memo[None] = Memo()

    def prepare(self, exercise: Exercise) -> tuple[Exercise, Search]:
        """Raises ExerciseFault for an exercise that cannot be trusted with a score."""

        def make() -> tuple[Exercise, Search]:
            ready = audit.ready(exercise)
            return ready, Search(ready, self._settings.seed, self._runner.seconds)

        return self._ready.get(exercise, make)

    def build(self, source: Source, *, lenient: bool = False) -> Program:
        return building.build(self._runner, source, lenient=lenient or self._settings.lenient)

    def judge(self, exercise: Exercise, solution: Solution) -> Judgement:
        """Of a source file, a command or a function."""
        runner = self._runner
        if isinstance(solution, str | os.PathLike):
            return self.judge_source(exercise, source_of(Path(solution), runner.languages))
        if self._settings.require_sandbox:
            raise SetupError("a sandbox is required, but only a source file can be isolated")
        if callable(solution):
            function = programs.function(solution, runner.languages[".py"])
            return self._guarded(lambda: self._run(exercise, function))
        if not isinstance(solution, list | tuple) or not solution:
            raise TypeError("a solution is a path, a command as a list of words, or a function")
        words = [os.fspath(word) for word in solution]
        return self._guarded(lambda: self._run(exercise, programs.command(runner, words)))

    def judge_source(
        self, exercise: Exercise, source: Source, built: Program | None = None
    ) -> Judgement:
        """`built` saves compiling it again."""
        self._runner.check_sandbox()
        built = None if built and built.is_for_windows and not self._settings.lenient else built

        def judge() -> Judgement:
            self.prepare(exercise)
            try:
                with built or self.build(source) as program, _steadied(program) as steady:
                    judgement = self._run(exercise, steady)
            except building.CompileError as error:
                judgement = self._uncompiled(error)
            if judgement.score == 0:
                # Before anyone gets a zero, make sure that it is not the machine's doing.
                language, runner = source.language, self._runner
                self._toolchains.get(language, lambda: building.check_toolchain(runner, language))
            return judgement

        return self._guarded(judge)

    def _guarded(self, judge: Callable[[], Judgement]) -> Judgement:
        try:
            return judge()
        except (ExerciseFault, MachineFault, OSError) as error:
            return Judgement.unrun(self.writer, "ERROR", described(error))

    def _uncompiled(self, error: building.CompileError) -> Judgement:
        writer, said = self.writer, error.outcome.stderr + error.outcome.stdout
        limit = f" {writer.say('feedback.compiler_limit')}" if error.outcome.limit else ""
        notes = [Note(writer.say("verdict.CE") + limit)]
        if finding := autopsy.from_compiler(said, error.files):
            notes.append(autopsy.note(writer, finding, error.files))
        return Judgement("CE", 0, Feedback(notes, self._errors(_without_warnings(said))))

    def _run(self, exercise: Exercise, program: Program) -> Judgement:
        exercise, search = self.prepare(exercise)
        attempt = Attempt(exercise, program, lenient=self._settings.lenient)
        attempt.run_all()
        writer, cases = self.writer, len(exercise.cases())
        earned = attempt.count("AC") + Fraction(str(self._settings.pe_credit)) * attempt.count("PE")
        forgiven = [*map(Note, self._forgiven(attempt))]
        if not (failures := [trial for trial in attempt.trials if trial.verdict != "AC"]):
            notes = [Note(writer.say("verdict.AC", count=cases)), *forgiven]
            return Judgement("AC", 100, Feedback([*notes, *self._passed_by_luck(attempt)]))
        first = min(failures, key=lambda trial: trial.verdict == "PE")
        failure, mistake = search.investigate(attempt, first)
        notes = [Note(" ".join([self._ending(failure, attempt.limits), *self._tally(attempt)]))]
        told = [writer.text(words) for words in mistake.explanations] if mistake else []
        told += [failure.ruling.message, first.case.hint]
        notes += [Note(printable(line)) for text in told for line in text.splitlines()]
        notes += hints(writer, attempt, failure, is_named=bool(mistake)) + forgiven
        notes += self._passed_by_luck(attempt) if not any(note.code for note in notes) else []
        errors = self._errors(failure.outcome.stderr) if failure.outcome.status else []
        cut = f"\n{writer.say('feedback.goes_on')}".encode() * failure.is_cut
        return Judgement(
            failure.verdict,
            100 * earned // cases,
            Feedback(notes, [*case_blocks(writer, failure), *errors]),
            mistake and mistake.name,
            digest(exercise.name, *(trial.behaviour for trial in attempt.trials))[:8],
            (failure.case.input, failure.ruling.answer, failure.outcome.stdout + cut),
        )

    def _ending(self, failure: Trial, limits: Limits) -> str:
        say, status = self.writer.say, failure.outcome.status
        if failure.outcome.limit == "processes":
            ending = say("feedback.processes")
        elif status - 128 in set(signal.Signals):
            ending = say("feedback.signal", signal=signal.Signals(status - 128).name)
        else:
            ending = say("feedback.status", status=status)
        sizes = {"megabytes": limits.memory >> 20, "output": round(limits.output / (1 << 20), 2)}
        return say(f"verdict.{failure.verdict}", seconds=float(limits.cpu), ending=ending, **sizes)

    def _tally(self, attempt: Attempt) -> Iterator[str]:
        say, cases = self.writer.say, len(attempt.exercise.cases())
        right, spaced = attempt.count("AC"), attempt.count("PE")
        credit = float(100 * Fraction(str(self._settings.pe_credit)))
        if cases > 1:
            yield say("feedback.passed", count=right + spaced * (credit > 0), cases=cases)
        if spaced:
            yield say(f"feedback.spacing{'' if credit else '_fails'}", count=spaced, credit=credit)
        if unrun := cases - len(attempt.trials):
            yield say("feedback.unrun", count=unrun)

    def _forgiven(self, attempt: Attempt) -> Iterator[str]:
        if attempt.program.is_for_windows:
            yield self.writer.say("forgiven.windows")
        if attempt.forgiven_prompt:
            yield self.writer.say("forgiven.prompt", prompt=attempt.forgiven_prompt)
        if attempt.forgiven_exit:
            yield self.writer.say("forgiven.exit")

    def _passed_by_luck(self, attempt: Attempt) -> list[Note]:
        program, inputs = attempt.program, [t.case.input for t in attempt.trials if t.passed]
        findings = autopsy.unset_variables(program)[:1] if inputs else []
        if self._sanitize and inputs:
            findings += filter(None, [autopsy.from_sanitizers(program, inputs, attempt.limits)])
        notes = [autopsy.note(self.writer, finding, program.files) for finding in findings]
        return [Note(self.writer.say("hint.luck")), *notes] if notes else []

    def _errors(self, said: bytes) -> list[Block]:
        rows = said.splitlines()
        # Python tells the error last.
        focus = len(rows) - 4 if b"Traceback" in said else 0
        text = excerpt(self.writer, rows, focus)
        return [Block(self.writer.say("feedback.errors"), text)] if rows else []


def _steadied(program: Program) -> Program:
    """Where a variable is read before it is set, chance and the compiler would pick the grade.

    Its variables then start at zero. Other programs are spared the time that this costs.
    """
    zeroed = program.probed("zeroed") if autopsy.unset_variables(program) else None
    return replace(zeroed, warnings=program.warnings) if zeroed else program


def _without_warnings(said: bytes) -> bytes:
    """A compiler's errors are what stopped it, and its warnings would crowd them out."""
    said = re.sub(rb"\S*/cc\w{6}\.o: ", b"", said)  # a name that changes from run to run
    return re.sub(rb"(?m)^\S+ (warning|note): .*\n(?: .*\n)*", b"", said) or said
