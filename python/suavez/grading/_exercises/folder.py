"""A teacher's folder as an exercise."""

import tomllib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from suavez.grading._errors import ExerciseFault
from suavez.grading._exercises.comparison import compare
from suavez.grading._exercises.exercise import (
    FAILURES,
    Case,
    Exercise,
    Labelled,
    Mistake,
    Ruling,
    allowed,
    by_size,
    generator_seed,
)
from suavez.grading._exercises.files import (
    Home,
    answers_beside,
    files_below,
    is_answer,
    is_input,
    visible,
)
from suavez.grading._exercises.helpers import VALID_EXITS, Helper, first_comment, source_at
from suavez.grading._memo import digest, once
from suavez.grading._running.languages import Language
from suavez.grading._running.process import OUTPUT_BYTES, Limits
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import extension
from suavez.grading._settings import DEFAULT_MEGABYTES, DEFAULT_SECONDS

_ROLES = "solution", "validator", "generator", "checker"
_NOT_PROGRAMS = "", ".md", ".txt", ".pdf", ".tex", ".exe", ".o", ".class", ".h", ".in", ".out"
_GENERATED = 20
_NUMBERS = int, float
_KEYS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "title": (lambda v: isinstance(v, str), "a text"),
    "aliases": (lambda v: isinstance(v, list) and {*map(type, v)} <= {str}, "a list of texts"),
    "time_limit": (lambda v: type(v) in _NUMBERS and 0 < v <= 3600, "seconds, up to 3600"),
    "memory_limit": (lambda v: type(v) is int and 16 <= v <= 1 << 20, "whole MB, from 16"),
    "tolerance": (lambda v: type(v) in _NUMBERS and v >= 0, "a number from 0"),
    "max_size": (lambda v: type(v) is int and v >= 1, "a whole number from 1"),
}


def load(runner: Runner, home: Home) -> Exercise:
    folder, keys = home.folder, _keys(home)
    stated = keys.get("time_limit", DEFAULT_SECONDS), keys.get("memory_limit", DEFAULT_MEGABYTES)

    def limits(language: Language | None) -> Limits:
        return allowed(runner.settings, language, *stated)

    def roomy(language: Language | None) -> Limits:
        return Limits(max(2, 2 * limits(language).cpu), max(1 << 30, limits(language).memory))

    def helper(path: Path, limits: Callable[[Language | None], Limits] = roomy) -> Helper:
        return Helper(runner, home.named(path), lambda: source_at(runner, path), limits)

    paths = [_program(runner, home, role) for role in _ROLES]
    solution, validator, generator, checker = (helper(path) if path else None for path in paths)
    if generator and not solution:
        raise home.fault(folder, "a generator needs a solution, to answer what it prints")
    tests = _tests(home, solution is not None)
    if not tests and not generator:
        raise home.fault(folder, "an exercise needs tests/NAME.in with NAME.ans, or a generator")
    max_size = keys.get("max_size", Exercise.max_size)

    def answer(input: bytes, name: str) -> bytes:
        assert solution is not None
        return solution.expect(solution.run(input), [0], f"on {name}").stdout

    def generate(seed: int, size: int) -> bytes:
        assert generator is not None
        if not (input := generator.output(b"", str(seed), str(size))):
            raise ExerciseFault(f"{generator.name} {seed} {size} prints nothing")
        if validator and (refusal := validator.refusal(input, VALID_EXITS)):
            raise ExerciseFault(f"{generator.name} {seed} {size} prints a bad input: {refusal}")
        return input

    def cases() -> Iterator[Case]:
        for file, given in tests.items():
            input, name = home.text(file), home.named(file)
            found = home.text(given) if given else answer(input, name)
            if len(found) > OUTPUT_BYTES // 2:
                raise home.fault(file, "its answer is above 8 MiB")
            yield Case(name, input, found)
        known = set()
        for turn in range(_GENERATED if generator else 0):
            seed = generator_seed(runner.settings.seed, turn)
            size = round(max_size ** (turn / (_GENERATED - 1)))
            if (input := generate(seed, size)) not in known:
                known.add(input)
                name = f"generated-{seed}-{size}"
                yield Case(name, input, answer(input, name), is_generated=True)

    def check(case: Case, output: bytes, language: Language | None) -> Ruling:
        if checker:
            return checker.ruling(case, output)
        return Ruling(compare(case.answer, output, keys.get("tolerance")), case.answer)

    wrongs = {
        path: helper(path, limits)
        for path in visible(folder / "wrong")
        if path.is_dir() or path.suffix not in _NOT_PROGRAMS
    }
    labelled = [Labelled(solution.name, "accepted", (), solution.program)] if solution else []
    labelled += [Labelled(h.name, "wrong", FAILURES, h.program) for h in wrongs.values()]
    # The class and the reports may lie in this folder too, and are no part of the exercise.
    modules = [f for f in visible(folder) if extension(f.name) in {*runner.languages, ".h"}]
    own = [*filter(None, [*paths, *tests, *tests.values()]), *modules, *wrongs]
    title = keys.get("title", home.name)
    exercise = Exercise(
        name=home.name,
        titles={"en": title},
        aliases=keys.get("aliases", ()),
        fingerprint=digest(home.fingerprint(*own), keys),
        cases=once(lambda: by_size(cases())),
        check=check,
        limits=limits,
        refusal=(lambda input, _: validator.refusal(input, VALID_EXITS)) if validator else None,
        generate=generate if generator else None,
        max_size=max_size,
        mistakes=[mistake(path, wrong, _explanation(path)) for path, wrong in wrongs.items()],
        labelled=labelled,
    )
    if not solution:
        return exercise
    return replace(exercise, solve=solution.output, reference_name=lambda: solution.name)


def mistake(path: Path, wrong: Helper, message: str = "") -> Mistake:
    return Mistake(path.stem, [message], [lambda case: wrong.run(case.input)])


def _explanation(path: Path) -> str:
    return next(filter(None, (first_comment(f.read_bytes()) for f in files_below(path))), "")


def _keys(home: Home) -> dict[str, Any]:
    if not (file := home.folder / "exercise.toml").exists():
        return {}
    try:
        keys = tomllib.loads(home.text(file).decode())
    except tomllib.TOMLDecodeError as error:
        raise home.fault(file, error) from None
    for key, value in keys.items():
        if key not in _KEYS:
            raise home.fault(file, f"there is no key {key}; the keys are {', '.join(_KEYS)}")
        if not _KEYS[key][0](value):
            raise home.fault(file, f"{key} must be {_KEYS[key][1]}, not {value!r}")
    return keys


def _program(runner: Runner, home: Home, role: str) -> Path | None:
    found = [
        path
        for path in visible(home.folder)
        if path.name.lower().removesuffix(".txt").rsplit(".", 1)[0] == role
        and (path.is_dir() or extension(path.name) not in _NOT_PROGRAMS)
    ]
    if len(found) > 1:
        names = " and ".join(path.name for path in found)
        raise home.fault(home.folder, f"there is more than one {role}: {names}; keep one")
    return found[0] if found else None


def _tests(home: Home, has_solution: bool) -> dict[Path, Path | None]:
    """Each input's answer. Without `tests/`, the pairs may lie anywhere in the folder."""
    root = home.folder / "tests" if (home.folder / "tests").is_dir() else home.folder
    marks = [*root.rglob("grades.json"), *root.rglob(".unmerged")]
    reports = {mark.parent for mark in marks}
    files, tests = [f for f in files_below(root) if reports.isdisjoint(f.parents)], {}
    for file in filter(is_input, files):
        answers = answers_beside(file)
        if len({home.text(answer) for answer in answers}) > 1:
            raise home.fault(file, "the answers beside it differ; keep one")
        if not answers and not has_solution:
            raise home.fault(file, "it has no .ans, .out or .sol, and there is no solution")
        tests[file] = answers[0] if answers else None
    inputs = {file.with_suffix("") for file in tests}
    for file in filter(is_answer, files):
        # a.out is what a compiler leaves.
        if file.with_suffix("") not in inputs and file.name != "a.out":
            raise home.fault(file, f"this answer has no {file.stem}.in")
    return tests
