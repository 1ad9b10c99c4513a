"""A Kattis problem package, legacy or 2025-09, as an exercise."""

import math
import platform
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

from suavez.grading._errors import CannotRun, ExerciseFault, MachineFault
from suavez.grading._folders.files import ExerciseFolder, visible
from suavez.grading._folders.roles import source_at
from suavez.grading._memo import digest, once
from suavez.grading._programs.comparison import TokenComparison
from suavez.grading._programs.formats.authors_programs import (
    KATTIS_YES,
    VALID_EXITS,
    AuthorsProgram,
)
from suavez.grading._programs.formats.kattis_files import Flags, Package
from suavez.grading._programs.shrinking.text import TextShrinker
from suavez.grading._programs.spec import (
    FAILURES,
    FIRST_ANSWER,
    Case,
    CheckResult,
    LabelledSolution,
    Spec,
    Verdict,
    by_size,
)
from suavez.grading._programs.trials import judged
from suavez.grading._running.building.programs import Program
from suavez.grading._running.languages import Language
from suavez.grading._running.process import Limits, as_stated, with_allowance
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source

_VERDICTS_BY_LABEL: dict[str, Sequence[Verdict]] = {
    "accepted": (),
    "wrong_answer": ("WA",),
    "time_limit_exceeded": ("TLE", "OLE"),  # an endless loop that prints meets either limit first
    "run_time_error": ("RTE", "MLE"),
    "brute_force": ("TLE", "OLE", "RTE", "MLE"),
    "rejected": FAILURES,
}
_FOR_STUDENTS = [
    "problem.yaml", "statement", "problem_statement", "attachments", "data/sample",
    "data/testdata.yaml", "data/test_group.yaml",
]  # fmt: skip
_AUTHORS_PROGRAMS_MEMORY = 2 << 30
_SECONDS_WHILE_TIMING = 60
_LEAST_TIMED_SECONDS = 0.001
_QUICK_LANGUAGES = ".c", ".C", ".cc", ".cpp"

_PYTHON_SHEBANG = re.compile(rb"#!.*(?:python|pypy)(?P<version>[23])")
_ONLY_PYTHON_2 = re.compile(
    rb"(?:^|[:;])[ \t]*print[ \t]+[^\s(=]"  # print x
    rb"|^[ \t]*print[ \t]*$"  # print, alone on its line
    rb"|^[ \t]*except \w+, *\w+:"  # except ValueError, error:
    rb"|(?<![\w.])(?:raw_input|xrange)\b(?! *=)"  # unless it defines that name itself
    rb"|\.(?:iteritems|itervalues|has_key)\(",
    re.MULTILINE,
)
# It calls readline(), and imports nothing that could define it.
_ONLY_SPIDERMONKEY = re.compile(rb"\A(?!.*\b(?:require|import)\b).*\breadline\(\)", re.DOTALL)


class KattisProblem:
    def __init__(self, runner: Runner, folder: ExerciseFolder) -> None:
        self._runner = runner
        self._folder = folder
        self._package = package = Package(folder)
        self._validation_seconds = package.limit("validation_time", default=60)
        self._memory = int(package.limit("memory", default=2048)) << 20
        self._output = int(package.limit("output", default=16)) << 20

        self._solutions = {
            label: self._programs(visible(folder.path / "submissions" / label))
            for label in _VERDICTS_BY_LABEL
        }
        self._validators = self._programs(package.input_validators)
        self._checkers = self._programs(package.output_validators)
        self._cases = by_size(package.cases())
        self._reference = once(self._choose_reference)
        self.spec = self._make_spec()
        self._limit_key = key = f"limit-{digest(self.spec.fingerprint, platform.node())}"
        # It is remembered, so that a late submission is held to the same limit as the rest.
        self._derived_seconds = once(lambda: runner.cache.recall(key, None, self._derive_seconds))

    def _make_spec(self) -> Spec:
        has_reference = bool(self._solutions["accepted"])
        return Spec(
            name=self._folder.name,
            titles=self._package.titles,
            fingerprint=self._folder.fingerprint(*self._package.graded_parts),
            cases=lambda: self._cases,
            check=self._check,
            limits=self._limits,
            forget_limits=lambda: self._runner.cache.drop(self._limit_key),
            solve=self._solve if has_reference else None,
            reference_name=lambda: self._reference().name if has_reference else FIRST_ANSWER,
            refusal=self._refusal if self._validators else None,
            shrinker=TextShrinker(self._runner.settings.seed),
            # Their comments are for the jury, so a student is told nothing of them.
            mistakes=[
                self._program(path, self._limits).as_mistake(path.stem)
                for path in self._solutions["wrong_answer"]
            ],
            labelled=list(self._labelled()),
            warnings=self._package.warnings,
            handout=self._handout,
        )

    def _handout(self) -> dict[str, bytes]:
        """The time limit is stated, since the solutions that it comes from stay behind."""
        places = [self._folder.path / name for name in _FOR_STUDENTS]
        files = self._folder.contents(*places, *self._checkers)
        return files | {".timelimit": f"{self._limits(None).cpu:g}\n".encode()}

    def _program(self, path: Path, limits: Callable[[Language | None], Limits]) -> AuthorsProgram:
        return AuthorsProgram(self._runner, self._folder, path, limits, self._source)

    def _programs(self, paths: Iterable[Path]) -> dict[Path, AuthorsProgram]:
        generous = Limits(cpu=self._validation_seconds, memory=_AUTHORS_PROGRAMS_MEMORY)
        return {path: self._program(path, lambda language: generous) for path in paths}

    def _source(self, runner: Runner, path: Path) -> Source:
        source = source_at(runner, path, edit=self._package.with_constants)
        if next(iter(source.files)).endswith(".C"):  # in a package, that is always C++
            files = {re.sub(r"\.C$", ".cpp", name): data for name, data in source.files.items()}
            return Source(runner.languages[".cpp"], files)
        language = source.language.name
        start = next(iter(source.files.values()))
        if language == "javascript" and _ONLY_SPIDERMONKEY.search(start):
            raise ValueError("it is written for SpiderMonkey's readline(), which Node.js lacks")
        may_be_python_2 = (
            language == "python" and self._package.is_legacy and path.suffix not in (".ctd", ".py3")
        )
        if may_be_python_2 and _is_python_2(start):
            return Source(_installed_python_2(runner), source.files)
        return source

    def _labelled(self) -> Iterator[LabelledSolution]:
        for label, expects in _VERDICTS_BY_LABEL.items():
            for solution in self._solutions[label].values():
                yield LabelledSolution(solution.name, label, expects, solution.program)
        for path in visible(self._folder.path / "submissions"):
            if path.is_dir() and path.name not in _VERDICTS_BY_LABEL:
                name = self._folder.shown(path)
                yield LabelledSolution(name, path.name, (), partial(_skip, name))

    def _check(self, case: Case, output: bytes, language: Language | None) -> CheckResult:
        flags = (case.options or self._package.flags).for_output
        if not self._checkers:
            is_right = TokenComparison.from_flags(flags).accepts(case.answer, output)
            return CheckResult("AC" if is_right else "WA", case.answer)
        results = [checker.check(case, output, flags) for checker in self._checkers.values()]
        refusals = [result for result in results if result.verdict != "AC"]
        return refusals[0] if refusals else results[0]

    def _refusal(self, input: bytes, options: Flags | None) -> str | None:
        flags = options or self._package.flags
        for path, validator in self._validators.items():
            valid = VALID_EXITS if path.suffix == ".ctd" else [KATTIS_YES]
            if refusal := validator.refusal(input, valid, flags.for_input_validator(path)):
                return refusal
        return None

    def _solve(self, input: bytes) -> bytes:
        return self._reference().output(input)

    def _choose_reference(self) -> AuthorsProgram:
        """The accepted solution that is likeliest to be quick, of those that can run."""
        accepted = self._solutions["accepted"]
        paths = sorted(accepted, key=lambda path: path.suffix not in _QUICK_LANGUAGES)
        for path in paths:
            if _builds(accepted[path]):
                return accepted[path]
        raise CannotRun(f"{self._folder.shown(paths[0].parent)}: none of these can be run here")

    def _limits(self, language: Language | None) -> Limits:
        settings = self._runner.settings
        # The first of these that is set, since deriving a limit takes many runs.
        seconds = (
            settings.time_limit
            or self._package.time_limit
            or self._derived_seconds()
            or with_allowance(settings, language).cpu
        )
        stated = Limits(cpu=seconds, memory=self._memory, output=self._output)
        return as_stated(settings, language, stated)

    def _derive_seconds(self) -> float:
        """The time limit that the solutions imply, or 0 if no accepted one passes here."""
        step = self._package.limit("time_resolution", default=1)
        slowest = self._slowest("accepted")
        if slowest and not self._package.is_legacy:
            slowest = max(slowest, self._slowest("wrong_answer"), self._slowest("run_time_error"))
        return math.ceil(slowest * self._package.time_multiplier / step) * step

    def _slowest(self, label: str) -> float:
        programs = [one.program() for one in self._solutions[label].values() if _builds(one)]
        return max((self._time(program, label) for program in programs), default=0)

    def _time(self, program: Program, label: str) -> float:
        """The seconds of its slowest case, or 0 if it breaks its label, which `verify` tells."""
        limits = Limits(cpu=_SECONDS_WHILE_TIMING, memory=self._memory, output=self._output)
        slowest = _LEAST_TIMED_SECONDS
        for case in self._cases:
            outcome = program.run(case.input, limits)
            trial = judged(self.spec, case, outcome, program.language)
            if not trial.passed and trial.verdict not in _VERDICTS_BY_LABEL[label]:
                return 0
            slowest = max(slowest, outcome.cpu)
        return slowest


def _skip(folder: str) -> NoReturn:
    raise CannotRun(f"{folder} is skipped; the labels are {', '.join(_VERDICTS_BY_LABEL)}")


def _builds(solution: AuthorsProgram) -> bool:
    try:
        solution.program()
    except ExerciseFault:
        return False
    return True


def _is_python_2(source: bytes) -> bool:
    if shebang := _PYTHON_SHEBANG.match(source):
        return shebang["version"] == b"2"
    # Many old packages have no shebang, though the format asks for one.
    return bool(_ONLY_PYTHON_2.search(source))


def _installed_python_2(runner: Runner) -> Language:
    python_2 = runner.languages[".py2"]
    try:
        _ = python_2.tools
    except MachineFault:
        raise ValueError("it is Python 2, which is not installed") from None
    return python_2
