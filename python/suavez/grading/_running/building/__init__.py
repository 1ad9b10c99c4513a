"""From a source to a program, by the first of its recipes that compiles."""

import re
from dataclasses import replace

from suavez.grading._errors import MachineFault
from suavez.grading._memo import Memo
from suavez.grading._running import system
from suavez.grading._running.building.built import BuiltProgram
from suavez.grading._running.building.compiling import COMPILING
from suavez.grading._running.building.programs import Program
from suavez.grading._running.building.recipes import (
    CompileError,
    Recipe,
    first_recipes,
    most_telling,
    with_next_fix,
)
from suavez.grading._running.languages import SCRIPTS, Language
from suavez.grading._running.process import Outcome
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import SOURCE_BYTES, Source

# It cannot start a part of itself or write its output, or is too old; or it is Clang, and lacks
# a header or an extension of g++.
_COMPILERS_OWN_FAULT = re.compile(
    r"(?m)^[\w+.-]+: (fatal )?error: (CreateProcess|cannot execute|unrecognized command).*"
    r"|cannot open output file main\.exe: .*"
    r"|'ext/[\w/.]+' file not found"
    r"|\.cpp:\d+:\d+: error: variable-sized object may not be initialized"
    r"|a type specifier is required for all declarations(?=\n[\d |]*main *\()"
)
# What only a compiler for x86 has: its targets, its headers, its built-ins and its assembly.
_FOR_X86 = re.compile(
    r'target\("(no-)?(avx|s?sse|mmx|bmi|abm|fma|f16c|popcnt|lzcnt|pclmul|arch=|tune=).* not valid'
    r"|\b(\w+intrin|cpuid)\.h(: No such file|. file not found)"
    r"|only meant to be used on x86"
    r"|(error: |undefined reference to ).*\b__(builtin_ia32_\w+|builtin_cpu_\w+|float128)\b"
    r"|[Ee]rror: (unknown|unrecognized instruction) mnemonic.*"
    r"|error: (impossible|invalid \w+put) constraint.*"
)


def build(
    runner: Runner, source: Source, *, lenient: bool = False, steady: bool = True
) -> BuiltProgram:
    """If no recipe compiles, raises the CompileError of the one that was most likely meant."""
    if source.language is SCRIPTS:
        return BuiltProgram(runner, source, Recipe(source.files, units=["run"]))
    if any(len(data) > SOURCE_BYTES for data in source.files.values()):
        too_large = Outcome(b"", stderr=b"source file > 1 MiB", status=1)
        raise CompileError(Recipe(files={}, units=[]), too_large)
    fixes = [fix for fix in source.language.fixes if lenient or not fix.lenient]
    failures: list[CompileError] = []
    untried = [replace(way, is_steady=steady) for way in first_recipes(source, runner.languages)]
    while untried:
        recipe = untried.pop(0)
        try:
            return BuiltProgram(runner, source, recipe)
        except CompileError as error:
            if error.outcome.limit:
                raise
            failures.append(error)
        if fixed := with_next_fix(failures[-1], fixes):
            untried.insert(0, fixed)
    failure = most_telling(failures)
    if fault := _COMPILERS_OWN_FAULT.search(failure.errors):
        raise MachineFault(f"the compiler here is at fault, not the program: {fault[0]}")
    if system.HERE.is_arm and (need := _FOR_X86.search(failure.errors)):
        raise MachineFault(f"the program is for an x86 processor, and this one is ARM: {need[0]}")
    raise failure


def check_toolchain(runner: Runner, language: Language) -> None:
    """Raises MachineFault unless a program that does nothing builds and runs."""
    if language.empty_program is None:
        return
    source = Source(language, {"empty": language.empty_program.encode()})
    try:
        with build(runner, source) as program:
            outcome = program.run(b"", COMPILING)
    except CompileError as error:
        outcome = error.outcome
    if not outcome.succeeded:
        raise MachineFault(f"here even an empty {language.name} program {outcome.complaint}")


class Builder:
    """Builds the students' programs of one run. Safe for many threads."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._tried: Memo[BuiltProgram | None] = Memo()

    def to_try(self, source: Source) -> Program | None:
        """The program for matching, built once and leniently. None if it does not compile."""

        def built() -> BuiltProgram | None:
            try:
                return build(self._runner, source, lenient=True)
            except CompileError:
                return None

        return self._tried.get(source.digest, built)

    def to_grade(self, source: Source) -> BuiltProgram:
        """The caller owns it. It is the one from matching, unless that needed more lenience."""
        lenient = self._runner.settings.lenient
        tried = self._tried.pop(source.digest)
        if tried and (lenient or not tried.is_for_windows):
            return tried
        return build(self._runner, source, lenient=lenient)
