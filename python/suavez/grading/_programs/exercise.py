"""An exercise with inputs and answers, as the rest of the grader sees it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath

from suavez._core import InputError, decode_lossy
from suavez.grading._errors import ExerciseFault, SetupError
from suavez.grading._exercise import Exercise, Remark
from suavez.grading._feedback.judgement import Judgement
from suavez.grading._folders.files import (
    ExerciseFolder,
    answers_beside,
    files_below,
    is_input,
    is_named_secret,
)
from suavez.grading._memo import digest, once
from suavez.grading._programs.audit import audited, verify
from suavez.grading._programs.builtin import RULES
from suavez.grading._programs.examining import Examiner
from suavez.grading._programs.formats import boca, kattis, teacher_folder
from suavez.grading._programs.hints.mistakes import FailureSearch
from suavez.grading._programs.scoring import Scorer
from suavez.grading._programs.spec import MOST_ANSWER_BYTES, Case, Spec, by_size
from suavez.grading._programs.trials import Trial
from suavez.grading._running import sandbox
from suavez.grading._running.building import Builder
from suavez.grading._running.building.programs import Program
from suavez.grading._running.pool import Pool
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source

_MOST_SAMPLES = 5
_SHORTEST_ANSWER_TO_RESEMBLE = 20
_COMPARED_BYTES = 1000
_BEST_FIT_OF_A_WRONG_ANSWER = 0.9


class ProgramExercise(Exercise):
    graded_by = "inputs and answers"

    def __init__(self, runner: Runner, spec: Spec) -> None:
        super().__init__(
            spec.name, titles=spec.titles, aliases=spec.aliases, fingerprint=spec.fingerprint
        )
        self.warnings += spec.warnings
        self.starters = spec.starters
        self._settings = runner.settings
        self._extra_cases: list[Case] = []
        self.spec = replace(spec, cases=once(lambda: self._with_extra_cases(spec.cases())))
        self._audited = once(self._audit)
        self._search = once(lambda: FailureSearch(self._audited(), runner.seconds))

    def prepare(self) -> None:
        self._audited()

    def fit(self, source: Source, builder: Builder) -> float:
        program = builder.to_try(source)
        return _fit_on_samples(self._audited(), program) if program else 0

    def judge(self, source: Source, builder: Builder, *, thorough: bool) -> Judgement:
        with builder.to_grade(source) as program:
            return self.judge_program(program, sanitize=thorough)

    def judge_program(self, program: Program, *, sanitize: bool = False) -> Judgement:
        examiner = Examiner(self._audited(), program, lenient=self._settings.lenient)
        examiner.run_all()
        _check_failures_are_its_own(examiner)
        return Scorer(examiner, self._settings, sanitize=sanitize).judgement(self._search())

    def verify(self, pool: Pool) -> Iterator[Remark]:
        return verify(self.spec, pool)

    def handout(self) -> Mapping[str, bytes]:
        cases = self.spec.cases()
        if all(case.is_secret or case.is_generated for case in cases):
            raise SetupError(f"{self.name} has no test that students may see; add a sample")
        if self.spec.handout:
            return self.spec.handout()
        files = {}
        for number, case in enumerate([case for case in cases if case.is_sample], 1):
            files[f"tests/sample-{number}.in"] = case.input
            files[f"tests/sample-{number}.ans"] = case.answer
        return files

    def add_case(self, folder: ExerciseFolder, file: Path) -> None:
        input = folder.text(file)
        if parse := self.spec.parse:
            # Its exact format ends in one line feed, and a teacher's editor may not.
            case = _answered(self.spec, folder, file, input.rstrip() + b"\n")
            try:
                case = replace(case, rows=parse(case.input))
            except InputError as error:
                self.warnings.append(f"{file} is outside the statement: {error}")
        else:
            case = _answered(self.spec, folder, file, input)
        self._extra_cases.append(case)
        self.fingerprint = digest(self.fingerprint, case.input, case.answer, case.is_secret)

    def write_cases(self, out: Path) -> int:
        cases = self.spec.cases()
        out.mkdir(parents=True, exist_ok=True)
        digits = max(2, len(str(len(cases))))
        for number, case in enumerate(cases, 1):
            name = PurePosixPath(case.name).name.removesuffix(".in")
            stem = f"{number:0{digits}}-{name}"
            (out / f"{stem}.in").write_bytes(case.input)
            (out / f"{stem}.ans").write_bytes(case.answer)
        return len(cases)

    def validator(self) -> Callable[[bytes], str | None] | None:
        refusal = self.spec.refusal
        return (lambda input: refusal(input, None)) if refusal else None

    def _with_extra_cases(self, cases: Sequence[Case]) -> Sequence[Case]:
        return by_size([*cases, *self._extra_cases]) if self._extra_cases else cases

    def _audit(self) -> Spec:
        sound, warnings = audited(self.spec)
        self.warnings += warnings
        return sound


def built_in(runner: Runner) -> list[Exercise]:
    return [ProgramExercise(runner, rules.spec(runner.settings)) for rules in RULES]


def load_package(runner: Runner, folder: ExerciseFolder) -> Exercise | None:
    if (folder.path / "description/problem.info").is_file():
        return ProgramExercise(runner, boca.load(runner, folder))
    has_secret_inputs = any(map(is_input, files_below(folder.path / "data/secret")))
    if (folder.path / "problem.yaml").exists() or has_secret_inputs:
        return ProgramExercise(runner, kattis.KattisProblem(runner, folder).spec)
    return None


def load_folder(runner: Runner, folder: ExerciseFolder) -> Exercise | None:
    """It takes any folder, and says what an exercise needs if that holds none."""
    if not folder.path.is_dir():
        return None
    return ProgramExercise(runner, teacher_folder.TeacherFolder(runner, folder).spec())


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


def _check_failures_are_its_own(examiner: Examiner) -> None:
    """Raises if the exercise or the sandbox may have cost the program a case."""
    failed = [trial for trial in examiner.trials if not trial.passed]
    for trial in failed:
        if flaw := examiner.spec.invalid.get(trial.case):
            raise ExerciseFault(f"{flaw}, and the program fails it; mend the test or the validator")
    if failed and (files := examiner.program.files):
        errors = b"\n".join(trial.outcome.stderr for trial in failed)
        sandbox.check_blameless(
            decode_lossy(b"\n".join(files.values())), errors=decode_lossy(errors)
        )


def _fit_on_samples(spec: Spec, program: Program) -> float:
    """It is 1 if every sample passes. A wrong answer counts as far as it is like the right one."""
    cases = spec.cases()
    samples = [case for case in cases if case.is_sample] or cases
    samples = samples[:_MOST_SAMPLES]
    examiner = Examiner(spec, program, lenient=True)
    # On another exercise's input, many programs never end.
    examiner.limits = replace(examiner.limits, cpu=examiner.limits.cpu / 3, output=1 << 20)
    total = 0.0
    for case in samples:
        try:
            trial = examiner.run(case)
        except ExerciseFault:  # a checker need not survive another exercise's output
            break
        if trial.passed:
            total += 1
        elif len(case.answer) >= _SHORTEST_ANSWER_TO_RESEMBLE:
            total += _BEST_FIT_OF_A_WRONG_ANSWER * _resemblance(examiner, trial)
        if trial.outcome.limit:
            break
    return round(total / len(samples), 3)


def _resemblance(examiner: Examiner, trial: Trial) -> float:
    """How alike the words of the output and of the answer are, from 0 to 1."""
    answer = trial.case.answer[:_COMPARED_BYTES]
    output, _ = examiner.prompts.removed(trial.outcome.stdout[: 4 * _COMPARED_BYTES], answer)
    # A program that runs on after its answers is known by how its output starts.
    length = len(answer) if trial.outcome.limit else _COMPARED_BYTES
    return SequenceMatcher(None, answer.split(), output[:length].split()).ratio()
