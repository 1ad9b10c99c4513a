"""The engine: runs one solution on the cases, and shrinks and explains its first failure."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from suavez._printable import printable
from suavez.grading import _diagnosis
from suavez.grading._attempt import Attempt
from suavez.grading._cases import generated, read_extra_cases
from suavez.grading._diagnosis import Trial
from suavez.grading._feedback import Writer, block, is_cut_short
from suavez.grading._grade import Grade
from suavez.grading._running import programs
from suavez.grading._running.languages import Language, MissingTool, languages_by_extension
from suavez.grading._running.process import check_system
from suavez.grading._running.programs import CompileError, Program
from suavez.grading._running.sandbox import why_no_sandbox
from suavez.grading._settings import Settings, SetupError, Solution, problem

_MOST_TIMEOUTS = 2


class Judge:
    """`secrets` are folders that no program may see. Long failing inputs are saved under `out`."""

    def __init__(
        self, settings: Settings, secrets: Sequence[Path] = (), out: Path | None = None
    ) -> None:
        self.settings, self.writer, self._out = settings, Writer(settings.lang), out
        self.languages = languages_by_extension(settings.languages)
        self.extra_cases = read_extra_cases(settings.extra_cases)
        self._secrets = [*secrets, *filter(None, [settings.extra_cases])]
        self._working: set[Language] = set()

    def check_sandbox(self) -> str | None:
        """Why programs will not be isolated, unless that is reason to stop."""
        check_system()
        if (reason := why_no_sandbox()) and self.settings.require_sandbox:
            raise SetupError(f"a sandbox is required, but {reason}")
        return reason

    def grade(self, name: str, solution: Solution, student: str = "") -> Grade:
        blank = Grade(student, problem(name), "ERROR", None)
        try:
            if isinstance(solution, str | os.PathLike):
                return self._grade_file(blank, Path(solution))
            with self._unisolated(solution) as program:
                return self._grade_program(blank, program)
        except MissingTool as error:
            return self.unrun(student, blank.problem, "ERROR", reason=printable(str(error)))

    def unrun(self, student: str, problem: str, verdict: str, **values: object) -> Grade:
        feedback = self.writer.say(f"verdict.{verdict}", **values)
        return Grade(student, problem, verdict, 0 if verdict == "MISSING" else None, None, feedback)

    def _unisolated(self, solution: Any) -> AbstractContextManager[Program]:
        if self.settings.require_sandbox:
            raise SetupError("a sandbox is required, but only a source file can be isolated")
        if callable(solution):
            return nullcontext(programs.function(solution, self.settings, self.languages[".py"]))
        if not isinstance(solution, list | tuple) or not solution:
            raise TypeError("a solution is a path, a command as a list of words, or a function")
        return programs.command([os.fspath(word) for word in solution], self.settings)

    def _grade_file(self, blank: Grade, file: Path) -> Grade:
        if not (language := self.languages.get(file.suffix.lower())):
            raise SetupError(f"{file}: the extension must be one of {', '.join(self.languages)}")
        self.check_sandbox()
        try:
            source = programs.read_source(file)
            with programs.compiled(source, language, self.settings, self._secrets) as program:
                grade = self._grade_program(blank, program)
        except CompileError as error:
            said = (error.outcome.stderr + error.outcome.stdout).splitlines()
            parts = [self.writer.say("verdict.CE")]
            parts += [self.writer.say("feedback.compiler_limit")] if error.outcome.limit else []
            feedback = f"{' '.join(parts)}\n\n{self._errors(said)}".strip()
            grade = replace(blank, verdict="CE", score=0, feedback=feedback)
        if grade.score == 0 and language not in self._working:
            # Before anyone gets a zero, make sure that it is not the machine's doing.
            programs.check_toolchain(language, self.settings, self._secrets)
        self._working.add(language)
        return grade

    def _grade_program(self, blank: Grade, program: Program) -> Grade:
        cases = generated(blank.problem, self.settings.seed) + self.extra_cases[blank.problem]
        attempt = Attempt(blank.problem, program)
        for case in sorted(cases, key=lambda case: len(case.input)):
            if attempt.count("TLE") < _MOST_TIMEOUTS:
                attempt.run(case)
        earned = attempt.count("AC") + Fraction(str(self.settings.pe_credit)) * attempt.count("PE")
        grade = replace(blank, score=100 * earned // len(cases))
        failures = [trial for trial in attempt.trials if trial.verdict != "AC"]
        if not failures:
            return replace(
                grade, verdict="AC", feedback=self.writer.say("verdict.AC", cases=len(cases))
            )
        tally = [self.writer.say("feedback.passed", passed=attempt.count("AC"), cases=len(cases))]
        if spaced := attempt.count("PE"):
            tally.append(self.writer.say("feedback.spacing", spaced=spaced))
        if unrun := len(cases) - len(attempt.trials):
            tally.append(self.writer.say("feedback.unrun", unrun=unrun))
        first = min(failures, key=lambda trial: trial.verdict == "PE")
        return self._explain(grade, attempt, first, " ".join(tally))

    def _explain(self, grade: Grade, attempt: Attempt, first: Trial, tally: str) -> Grade:
        writer, program = self.writer, attempt.program
        failure, mistake = attempt.investigate(first)
        input, outcome = failure.case.input, failure.outcome
        summary = [f"{writer.failure(failure.verdict, outcome, program.limits)} {tally}"]
        if mistake:
            summary.append(writer.say(f"mistake.{mistake}"))
        elif hint := _diagnosis.hint(grade.problem, failure, attempt.trials, program.source):
            summary.append(writer.say(f"hint.{hint[0]}", **hint[1]))
        input_file = self._save(grade, input) if is_cut_short(input) else None
        summary += [writer.say("feedback.whole_input", file=input_file)] if input_file else []
        parts = [
            "\n".join(summary),
            *(block(*t) for t in writer.case(input, failure.answer, outcome.stdout)),
        ]
        parts += [self._errors(outcome.stderr.splitlines())] if outcome.status else []
        texts = input, failure.answer, outcome.stdout
        input_text, expected, got = (text.decode(errors="backslashreplace") for text in texts)
        return replace(
            grade,
            verdict=failure.verdict,
            mistake=mistake,
            feedback="\n\n".join(filter(None, parts)),
            input=input_text,
            expected=expected,
            got=got,
            input_file=input_file,
        )

    def _errors(self, said: list[bytes]) -> str:
        return block(self.writer.say("feedback.errors"), self.writer.excerpt(said)) if said else ""

    def _save(self, grade: Grade, input: bytes) -> str:
        """Returns the file's path: from `out`, or else in full."""
        name = Path("inputs", grade.student, f"{grade.problem}.in")
        file = (self._out or Path(tempfile.mkdtemp(prefix="suavez-"))) / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(input)
        return (name if grade.student else file).as_posix()
