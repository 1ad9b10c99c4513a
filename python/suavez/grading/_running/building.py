"""From a source to a program, by the first of its recipes that compiles."""

import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from suavez.grading._errors import MachineFault
from suavez.grading._memo import Memo, once
from suavez.grading._running import binaries
from suavez.grading._running.compiling import COMPILING, Compiler, save
from suavez.grading._running.forking import may_fork
from suavez.grading._running.languages import SCRIPTS, Language, Probe, filled_command
from suavez.grading._running.process import Limits, Outcome
from suavez.grading._running.programs import Program
from suavez.grading._running.recipes import (
    Failure,
    Recipe,
    first_recipes,
    most_telling,
    with_next_fix,
)
from suavez.grading._running.runner import Python, Runner
from suavez.grading._running.sources import SOURCE_BYTES, Source
from suavez.grading._running.system import SHIMS
from suavez.grading._running.variables import Variable, without_values

_NO_PROBE = Probe()
_SMALLEST_HEAP_MEGABYTES = 16

# It cannot start a part of itself or write its output, or is too old; or it is Clang, and lacks
# a header or an extension of g++.
_COMPILERS_OWN_FAULT = re.compile(
    r"(?m)^[\w+.-]+: (fatal )?error: (CreateProcess|cannot execute|unrecognized command).*"
    r"|cannot open output file main\.exe: .*"
    r"|'ext/[\w/.]+' file not found"
    r"|\.cpp:\d+:\d+: error: variable-sized object may not be initialized"
    r"|a type specifier is required for all declarations(?=\n[\d |]*main *\()"
)


class CompileError(Exception):
    """Holds what the compiler did, and the files under the names that its errors use."""

    def __init__(self, outcome: Outcome, files: Mapping[str, bytes]) -> None:
        self.outcome = outcome
        self.files = files


def build(runner: Runner, source: Source, *, lenient: bool = False, steady: bool = True) -> Program:
    """If no recipe compiles, raises the CompileError of the one that was most likely meant."""
    if source.language is SCRIPTS:
        return _build_by(runner, source, Recipe(source.files, units=["run"]))
    if any(len(data) > SOURCE_BYTES for data in source.files.values()):
        raise CompileError(Outcome(b"", stderr=b"source file > 1 MiB", status=1), files={})
    fixes = [fix for fix in source.language.fixes if lenient or not fix.lenient]
    failures: list[Failure] = []
    untried = [replace(way, is_steady=steady) for way in first_recipes(source, runner.languages)]
    while untried:
        recipe = untried.pop(0)
        try:
            return _build_by(runner, source, recipe)
        except CompileError as error:
            if error.outcome.limit:
                raise
            failures.append(Failure(recipe, error.outcome))
        if fixed := with_next_fix(failures[-1], fixes):
            untried.insert(0, fixed)
    failure = most_telling(failures)
    if fault := _COMPILERS_OWN_FAULT.search(failure.errors):
        raise MachineFault(f"the compiler here is at fault, not the program: {fault[0]}")
    raise CompileError(failure.outcome, failure.recipe.files)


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


def _build_by(runner: Runner, source: Source, recipe: Recipe, probe: Probe = _NO_PROBE) -> Program:
    """Saves and compiles one recipe in a new folder, which the program then owns."""
    folder = runner.new_folder()
    try:
        warnings = b""
        if source.language.compile:
            outcome = Compiler(runner, source, recipe, probe).compile(folder)
            if not outcome.succeeded:
                raise CompileError(outcome, recipe.files)
            warnings = outcome.stderr
        else:
            save(recipe.files, folder)
        return _program_in(folder, runner, source, recipe=recipe, probe=probe, warnings=warnings)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _program_in(
    folder: Path, runner: Runner, source: Source, *, recipe: Recipe, probe: Probe, warnings: bytes
) -> Program:
    """The program that has just been compiled in `folder`."""
    language = source.language
    entry = recipe.units[0]
    main_class = binaries.main_class(folder, entry, source)
    unloadable_bytes = once(lambda: binaries.unloadable_bytes(runner, language, folder))
    python = Python() if may_fork(source) else None
    cleanup = ExitStack()
    cleanup.callback(shutil.rmtree, folder, ignore_errors=True)

    def run(
        input: bytes, limits: Limits, arguments: Sequence[str] = (), case: Path | None = None
    ) -> Outcome:
        heap = max(_SMALLEST_HEAP_MEGABYTES, (limits.memory >> 20) - language.extra_memory)
        command = filled_command(
            language.run,
            arguments=[*probe.run, entry],
            values={"source": entry, "main_class": main_class, "memory": str(heap)},
        )
        folders = {"program": folder}
        if probe.run:
            folders["shims"] = SHIMS
        if case:
            folders["case"] = case
        outcome = runner.run_isolated(
            language,
            [*command, *arguments],
            input=input,
            limits=limits,
            folders=folders,
            writable=["case"],
            python=python,
        )
        if outcome.signal and unloadable_bytes():
            return Outcome(b"", limit="memory")
        return outcome

    def with_probe(name: str) -> Program | None:
        chosen = language.probes.get(name)
        if not chosen or not re.search(chosen.when, source.text):
            return None
        try:
            return _build_by(runner, source, recipe, chosen)
        except CompileError:
            return None

    def optimised() -> Program:
        try:
            return cleanup.enter_context(
                _build_by(runner, source, replace(recipe, is_steady=False))
            )
        except CompileError:  # optimising may take the compiler past its limits
            return replace(program, optimised=None)

    has_variables = recipe.is_steady and bool(language.zeros)
    refills: Memo[Program | None] = Memo()

    def build_refilled(changed: Recipe) -> Program | None:
        try:
            return cleanup.enter_context(_build_by(runner, source, changed))
        except CompileError:
            return None

    def refilled(*, has_zeros: bool, but: Variable | None = None) -> Program | None:
        if not has_variables:
            return None
        changed = replace(recipe, has_zeros=has_zeros, but=but)
        return refills.get((has_zeros, but), lambda: build_refilled(changed))

    program = Program(
        run=run,
        language=language,
        files=recipe.files,
        warnings=warnings,
        is_for_windows=recipe.is_lenient,
        with_probe=with_probe,
        optimised=once(optimised) if recipe.is_steady and language.steady else None,
        refilled=refilled,
        without_values=once(lambda: without_values(recipe.files) if has_variables else []),
        remove=cleanup.close,
        unloadable_bytes=unloadable_bytes,
    )
    return program
