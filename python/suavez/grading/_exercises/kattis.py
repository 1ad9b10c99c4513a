"""A Kattis problem package, legacy or 2025-09, as an exercise."""

import math
import platform
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from suavez.grading._errors import ExerciseFault, MachineFault
from suavez.grading._exercises.comparison import Tokens
from suavez.grading._exercises.exercise import (
    FAILURES,
    Case,
    Exercise,
    Labelled,
    Ruling,
    Verdict,
    allowed,
    as_stated,
    by_size,
)
from suavez.grading._exercises.files import Home, visible
from suavez.grading._exercises.folder import mistake
from suavez.grading._exercises.helpers import VALID_EXITS, CannotRun, Helper, source_at
from suavez.grading._exercises.kattis_files import Options, Package
from suavez.grading._exercises.trials import judged
from suavez.grading._memo import digest, once
from suavez.grading._running.languages import Language
from suavez.grading._running.process import Limits
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source

_LABELS: dict[str, Sequence[Verdict]] = {
    "accepted": (),
    "wrong_answer": ("WA",),
    "time_limit_exceeded": ("TLE",),
    "run_time_error": ("RTE", "MLE"),
    "brute_force": ("TLE", "RTE", "MLE"),
    "rejected": FAILURES,
}
_ONLY_PYTHON_2 = re.compile(
    rb"(?m)(?:^|[:;])[ \t]*print[ \t]+[^\s(=]|^[ \t]*print[ \t]*$|^[ \t]*except \w+, *\w+:"
    rb"|(?<![\w.])(?:raw_input|xrange)\b(?! *=)|\.(?:iteritems|itervalues|has_key)\("
)
_ONLY_SPIDERMONKEY = re.compile(rb"(?s)\A(?!.*\b(?:require|import)\b).*\breadline\(\)")


def load(runner: Runner, home: Home) -> Exercise:
    package, settings = Package(home), runner.settings
    roomy = Limits(package.limit("validation_time", 60), 2 << 30)
    memory, output = (int(package.limit(*key)) << 20 for key in (("memory", 2048), ("output", 16)))

    def helper(path: Path, limits: Callable[[Language | None], Limits] = lambda _: roomy) -> Helper:
        return Helper(runner, home.named(path), lambda: _source(runner, package, path), limits)

    def limits(language: Language | None) -> Limits:
        seconds = settings.time_limit or package.limit("time_limit", 0) or derived()
        stated = Limits(seconds or allowed(settings, language).cpu, memory, output)
        return as_stated(settings, language, stated)

    solutions = {
        label: {path: helper(path) for path in visible(home.folder / "submissions" / label)}
        for label in _LABELS
    }
    validators = {path: helper(path) for path in package.input_validators}
    checkers = [helper(path) for path in package.output_validators]
    cases = by_size(package.cases(has_checker=bool(checkers)))

    def check(case: Case, output: bytes, language: Language | None) -> Ruling:
        flags = (case.options or package.options).output
        if not checkers:
            is_right = Tokens.from_flags(flags).match(case.answer, output)
            return Ruling("AC" if is_right else "WA", case.answer)
        rulings = [checker.ruling(case, output, flags) for checker in checkers]
        return min(rulings, key=lambda ruling: ruling.verdict == "AC")

    def refusal(input: bytes, options: Options | None) -> str | None:
        for path, validator in validators.items():
            flags = (options or package.options).for_validator(path)
            valid = VALID_EXITS if path.suffix == ".ctd" else (42,)
            if said := validator.refusal(input, valid, flags):
                return said
        return None

    def slowest_accepted() -> float:
        """Of those that run here and pass. `verify` tells of the others."""
        slowest = 0.0
        for solution in _runnable(list(solutions["accepted"].values())):
            program, seconds = solution.program(), 0.001
            for case in cases:
                outcome = program.run(case.input, Limits(60, memory, output))
                if not judged(exercise, case, outcome, program.language).passed:
                    break
                seconds = max(seconds, outcome.cpu)
            else:
                slowest = max(slowest, seconds)
        return slowest

    def derive() -> float:
        # Remembered, so that a late submission is held to the same limit as the rest.
        key = f"limit-{digest(exercise.fingerprint, platform.node())}"
        if runner.measures_anew:
            runner.cache.drop(key)
        if kept := runner.cache.get(key):
            with suppress(OSError, ValueError):
                return float((kept / "seconds").read_text())
        step = package.limit("time_resolution", 1)
        seconds = math.ceil(slowest_accepted() * package.multiplier / step) * step
        if seconds:
            runner.cache.put(key, lambda made: (made / "seconds").write_text(str(seconds)))
        return seconds

    derived = once(derive)
    reference = once(lambda: _reference(home, solutions["accepted"]))
    wrongs = {path: helper(path, limits) for path in solutions["wrong_answer"]}
    exercise = Exercise(
        name=home.name,
        titles=package.titles,
        fingerprint=home.fingerprint(*package.parts),
        cases=lambda: cases,
        check=check,
        limits=limits,
        refusal=refusal if validators else None,
        # Their comments are for the jury, so a student is told nothing of them.
        mistakes=[mistake(path, wrong) for path, wrong in wrongs.items()],
        labelled=[
            Labelled(solution.name, label, _LABELS[label], solution.program)
            for label, found in solutions.items()
            for solution in found.values()
        ],
        reference_name=lambda: reference().name,
        warnings=package.warnings,
    )
    if not solutions["accepted"]:
        return exercise
    return replace(exercise, solve=lambda input: reference().output(input))


def _runnable(helpers: Sequence[Helper]) -> Iterator[Helper]:
    for helper in helpers:
        with suppress(ExerciseFault):
            helper.program()
            yield helper


def _reference(home: Home, accepted: dict[Path, Helper]) -> Helper:
    """The likeliest to be quick, of those that can run."""
    paths = sorted(accepted, key=lambda path: path.suffix not in (".c", ".cc", ".cpp"))
    for solution in _runnable([accepted[path] for path in paths]):
        return solution
    raise CannotRun(f"{home.named(paths[0].parent)}: none of these can be run here")


def _source(runner: Runner, package: Package, path: Path) -> Source:
    source = source_at(runner, path, package.with_constants)
    start = next(iter(source.files.values()))
    if source.language.name == "javascript" and _ONLY_SPIDERMONKEY.search(start):
        raise ValueError("it is written for SpiderMonkey's readline(), which Node.js lacks")
    if source.language.name != "python" or not package.is_legacy or path.suffix == ".ctd":
        return source
    # Many old packages have no shebang, though the format asks for one.
    shebang = re.match(rb"#!.*(?:python|pypy)([23])", start)
    if not (shebang[1] == b"2" if shebang else _ONLY_PYTHON_2.search(start)):
        return source
    try:
        _ = (python_2 := runner.languages[".py2"]).tools
    except MachineFault:
        raise ValueError("it is Python 2, which is not installed") from None
    return Source(python_2, source.files)
