"""A teacher's folder as an exercise."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from suavez.grading._errors import ExerciseFault
from suavez.grading._folders import roles
from suavez.grading._folders.files import (
    ExerciseFolder,
    answers_beside,
    is_answer,
    is_input,
    is_named_secret,
    visible,
)
from suavez.grading._folders.keys import Key, is_list_of_texts, is_number, limits_from, read_keys
from suavez.grading._folders.searching import Search
from suavez.grading._memo import digest, once
from suavez.grading._programs.comparison import OutputComparison
from suavez.grading._programs.formats.authors_programs import VALID_EXITS, AuthorsProgram
from suavez.grading._programs.shrinking.text import TextShrinker
from suavez.grading._programs.spec import (
    FAILURES,
    FIRST_ANSWER,
    MOST_ANSWER_BYTES,
    Case,
    CheckResult,
    LabelledSolution,
    Spec,
    by_size,
    generator_seed,
)
from suavez.grading._running.languages import Language
from suavez.grading._running.process import Limits
from suavez.grading._running.runner import Runner

_SAMPLE = re.compile(r"(?i)(^|/)(sample|example|exemplo)")
_STARTER = re.compile(r"(?i)(starter|template|esqueleto)(\.|$)")
_FOR_STUDENTS = re.compile(rf"{_STARTER.pattern}|(readme|statement|enunciado)(\.|$)|exercise\.toml")
_GENERATED_CASES = 20
_LEAST_FOR_AUTHORS_PROGRAMS = Limits(cpu=2, memory=1 << 30)
_IGNORABLE = "case", "punctuation", "accents"


def _is_pattern(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(re.compile(value).pattern)
    except re.error:
        return False


_KEYS = {
    "tolerance": Key("a number from 0", lambda value: is_number(value) and value >= 0),
    "max_size": Key("a whole number from 1", lambda value: type(value) is int and value >= 1),
    "ignore": Key(
        f"a list of some of {', '.join(_IGNORABLE)}",
        lambda value: is_list_of_texts(value) and set(value) <= set(_IGNORABLE),
    ),
    "match": Key("a regular expression", _is_pattern),
}


class TeacherFolder:
    def __init__(self, runner: Runner, folder: ExerciseFolder) -> None:
        self._runner = runner
        self._folder = folder
        self._keys = read_keys(folder, _KEYS)
        self._max_size = self._keys.get("max_size", Spec.max_size)

        self._path_by_role = roles.find_programs(folder)
        programs = {
            role: AuthorsProgram(runner, folder, path, self._generous_limits)
            for role, path in self._path_by_role.items()
        }
        self._solution = programs.get("solution")
        self._validator = programs.get("validator")
        self._generator = programs.get("generator")
        self._checker = programs.get("checker")
        if self._generator and not self._solution:
            raise folder.fault(
                folder.path, "a generator needs a solution, to answer what it prints"
            )

        self._comparison = OutputComparison(
            tolerance=self._keys.get("tolerance"),
            ignored=self._keys.get("ignore", ()),
            pattern=self._keys.get("match"),
        )
        if self._checker and (self._comparison.ignored or self._comparison.pattern):
            raise folder.fault(
                folder.path,
                "its checker compares the outputs, so `ignore` and `match` would do nothing",
            )

        # Without tests/, the pairs may lie anywhere in the folder.
        tests = folder.path / "tests"
        root = tests if tests.is_dir() else folder.path
        files = Search(root, runner.languages, folder.class_path).files_of_tests()
        self._tests = _pairs(folder, files, has_solution=self._solution is not None)
        if not self._tests and not self._generator:
            raise folder.fault(
                folder.path,
                "an exercise needs tests/NAME.in with NAME.ans, a generator, or a test_NAME.py",
            )

        self._wrong = {
            path: AuthorsProgram(runner, folder, path, self._limits)
            for path in roles.wrong_programs(folder)
        }

    def spec(self) -> Spec:
        solution = self._solution
        return Spec(
            name=self._folder.name,
            titles={"en": self._keys.get("title", self._folder.name)},
            aliases=self._keys.get("aliases", ()),
            fingerprint=self._fingerprint(),
            cases=once(self._cases),
            check=self._check,
            limits=self._limits,
            solve=solution.output if solution else None,
            reference_name=lambda: solution.name if solution else FIRST_ANSWER,
            refusal=self._refusal if self._validator else None,
            generate=self._generate if self._generator else None,
            max_size=self._max_size,
            shrinker=TextShrinker(self._runner.settings.seed),
            mistakes=[
                wrong.as_mistake(path.stem, roles.explanation_of(path))
                for path, wrong in self._wrong.items()
            ],
            labelled=list(self._labelled()),
            starters=self._folder.contents(*self._starters()),
            handout=self._handout,
        )

    def _starters(self) -> list[Path]:
        return [path for path in visible(self._folder.path) if _STARTER.match(path.name)]

    def _handout(self) -> dict[str, bytes]:
        folder = self._folder
        places = [path for path in visible(folder.path) if _FOR_STUDENTS.match(path.name)]
        if checker := self._path_by_role.get("checker"):
            places.append(checker)
        files = folder.contents(*places)
        for starter in self._starters():
            program = AuthorsProgram(self._runner, folder, starter, self._limits)
            if self._passes_every_test(program):
                raise folder.fault(starter, "it passes every test, so it is a solution")
        for input_file, case in zip(self._tests, self._test_cases(), strict=True):
            name = input_file.relative_to(folder.path).with_suffix("").as_posix()
            if not case.is_secret:
                files |= {f"{name}.in": case.input, f"{name}.ans": case.answer}
        return files

    def _passes_every_test(self, author: AuthorsProgram) -> bool:
        with suppress(ExerciseFault):  # a starter need not compile
            outputs = ((case, author.run(case.input).stdout) for case in self._cases())
            return all(self._check(case, output, None).verdict == "AC" for case, output in outputs)
        return False

    def _limits(self, language: Language | None) -> Limits:
        return limits_from(self._keys, self._runner.settings, language)

    def _generous_limits(self, language: Language | None) -> Limits:
        students = self._limits(language)
        return Limits(
            cpu=max(_LEAST_FOR_AUTHORS_PROGRAMS.cpu, 2 * students.cpu),
            memory=max(_LEAST_FOR_AUTHORS_PROGRAMS.memory, students.memory),
        )

    def _fingerprint(self) -> str:
        """Covers what is read or run, and nothing else that may lie in the folder."""
        answers = [answer for answer in self._tests.values() if answer]
        programs = [*self._path_by_role.values(), *self._wrong]
        return digest(
            self._keys,
            self._folder.fingerprint(*self._tests, *answers, *programs),
            [roles.imports_digest(self._runner, path) for path in programs],
        )

    def _cases(self) -> list[Case]:
        cases = by_size([*self._test_cases(), *self._generated_cases()])
        if self._comparison.pattern and not any(
            self._comparison.kept(case.answer) for case in cases
        ):
            file = self._folder.shown(self._folder.path / "exercise.toml")
            raise ExerciseFault(
                f"{file}: `match` finds nothing in any answer, so even no output would pass"
            )
        return cases

    def _test_cases(self) -> Iterator[Case]:
        folder = self._folder
        for input_file, answer_file in self._tests.items():
            name = folder.shown(input_file)
            input = folder.text(input_file)
            answer = folder.text(answer_file) if answer_file else self._answer(input, name)
            if len(answer) > MOST_ANSWER_BYTES:
                raise folder.fault(input_file, "its answer is above 8 MiB")
            path = input_file.relative_to(folder.path)
            is_example = bool(_SAMPLE.search(path.as_posix()))
            is_secret = is_named_secret(path.parts)
            yield Case(name, input, answer, is_example=is_example, is_secret=is_secret)

    def _generated_cases(self) -> Iterator[Case]:
        """Their sizes grow by a constant factor, from 1 to `max_size`."""
        if not self._generator:
            return
        seen = set()
        for turn in range(_GENERATED_CASES):
            seed = generator_seed(self._runner.settings.seed, turn)
            size = round(self._max_size ** (turn / (_GENERATED_CASES - 1)))
            input = self._generate(seed, size)
            if input not in seen:
                seen.add(input)
                name = f"generated-{seed}-{size}"
                yield Case(name, input, self._answer(input, name), is_generated=True)

    def _generate(self, seed: int, size: int) -> bytes:
        assert self._generator is not None
        input = self._generator.output(b"", str(seed), str(size))
        command = f"{self._generator.name} {seed} {size}"
        if not input:
            raise ExerciseFault(f"{command} prints nothing")
        if refusal := self._refusal(input, None):
            raise ExerciseFault(f"{command} prints a bad input: {refusal}")
        return input

    def _answer(self, input: bytes, case_name: str) -> bytes:
        assert self._solution is not None
        outcome = self._solution.run(input)
        self._solution.require_exit(outcome, [0], detail=f"on {case_name}")
        return outcome.stdout

    def _refusal(self, input: bytes, options: object) -> str | None:
        return self._validator.refusal(input, VALID_EXITS) if self._validator else None

    def _check(self, case: Case, output: bytes, language: Language | None) -> CheckResult:
        if self._checker:
            return self._checker.check(case, output)
        return CheckResult(self._comparison.verdict(case.answer, output), case.answer)

    def _labelled(self) -> Iterator[LabelledSolution]:
        if right := self._solution:
            yield LabelledSolution(right.name, "accepted", expects=(), program=right.program)
        for wrong in self._wrong.values():
            yield LabelledSolution(wrong.name, "wrong", expects=FAILURES, program=wrong.program)


def _pairs(
    folder: ExerciseFolder, files: list[Path], *, has_solution: bool
) -> dict[Path, Path | None]:
    """Maps each input among the files to its answer."""
    tests = {}
    for input in filter(is_input, files):
        answers = answers_beside(input)
        if len({folder.text(answer) for answer in answers}) > 1:
            raise folder.fault(input, "the answers beside it differ; keep one")
        if not answers and not has_solution:
            raise folder.fault(input, "it has no .ans, .out or .sol, and there is no solution")
        tests[input] = answers[0] if answers else None

    names = {input.with_suffix("") for input in tests}
    for answer in filter(is_answer, files):
        # a.out is what a compiler leaves.
        if answer.with_suffix("") not in names and answer.name != "a.out":
            raise folder.fault(answer, f"this answer has no {answer.stem}.in")
    return tests
