"""From a source to a program, by the first of its recipes that compiles."""

import re
import shutil
from collections.abc import Hashable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Self

from suavez.grading._errors import MachineFault
from suavez.grading._memo import Memo
from suavez.grading._running.building.compiling import COMPILING, Compiler, save
from suavez.grading._running.building.forking import may_fork
from suavez.grading._running.building.java import main_class
from suavez.grading._running.building.programs import Program
from suavez.grading._running.building.recipes import (
    FailedRecipe,
    Recipe,
    first_recipes,
    most_telling,
    with_next_fix,
)
from suavez.grading._running.building.variables import Variable, without_values
from suavez.grading._running.languages import SCRIPTS, Language, Probe, filled_command
from suavez.grading._running.process import Limits, Outcome
from suavez.grading._running.runner import Python, Runner
from suavez.grading._running.sources import SOURCE_BYTES, Source
from suavez.grading._running.system import SHIMS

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


class BuiltProgram(Program):
    """One recipe, saved and compiled in a new folder. Raises CompileError.

    It is a context manager. Leaving it removes the folder, and all that was built again from it.
    """

    def __init__(
        self, runner: Runner, source: Source, recipe: Recipe, probe: Probe = _NO_PROBE
    ) -> None:
        self.language = language = source.language
        self.files = recipe.files
        self.is_for_windows = recipe.is_lenient
        self.is_steady = recipe.is_steady and bool(language.steady)
        self._has_garbage = recipe.is_steady and bool(language.zeros)
        self._runner = runner
        self._source = source
        self._recipe = recipe
        self._probe = probe
        self._python = Python() if "{python}" in language.run and may_fork(source) else None
        self._variants: Memo[Program | None] = Memo()
        self._folder = runner.new_folder()
        with ExitStack() as cleanup:
            cleanup.callback(shutil.rmtree, self._folder, ignore_errors=True)
            if language.compile:
                outcome = Compiler(runner, source, recipe, probe).compile(self._folder)
                if not outcome.succeeded:
                    raise CompileError(outcome, recipe.files)
                self.warnings = outcome.stderr
            else:
                save(recipe.files, self._folder)
            self._main_class = main_class(self._folder, recipe.units[0], source)
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def run(
        self, input: bytes, limits: Limits, arguments: Sequence[str] = (), case: Path | None = None
    ) -> Outcome:
        """`case` is a folder that the program may write to. An argument names it as `{case}`."""
        language = self._source.language
        entry = self._recipe.units[0]
        heap = max(_SMALLEST_HEAP_MEGABYTES, (limits.memory >> 20) - language.extra_memory)
        command = filled_command(
            language.run,
            arguments=[*self._probe.run, entry],
            values={"source": entry, "main_class": self._main_class, "memory": str(heap)},
        )
        folders = {"program": self._folder}
        if self._probe.run:
            folders["shims"] = SHIMS
        if case:
            folders["case"] = case
        return self._runner.run_isolated(
            language,
            [*command, *arguments],
            input=input,
            limits=limits,
            folders=folders,
            writable=["case"],
            python=self._python,
        )

    def with_probe(self, name: str) -> Program | None:
        probe = self._source.language.probes.get(name)
        if not probe or not re.search(probe.when, self._source.text):
            return None
        return self._variant(name, self._recipe, probe)

    def optimised(self) -> Program:
        recipe = replace(self._recipe, is_steady=False)
        # Optimising may take the compiler past its limits.
        return self._variant(None, recipe) or self

    def refilled(self, *, has_zeros: bool, but: Variable | None = None) -> Program | None:
        if not self._has_garbage:
            return None
        recipe = replace(self._recipe, has_zeros=has_zeros, but=but)
        return self._variant((has_zeros, but), recipe)

    def without_values(self) -> Sequence[Variable]:
        return without_values(self.files) if self._has_garbage else []

    def _variant(self, key: Hashable, recipe: Recipe, probe: Probe = _NO_PROBE) -> Program | None:
        """The source as built in another way, once for each key. None if that does not compile."""

        def built() -> Program | None:
            try:
                variant = BuiltProgram(self._runner, self._source, recipe, probe)
            except CompileError:
                return None
            return self._cleanup.enter_context(variant)

        return self._variants.get(key, built)


def build(
    runner: Runner, source: Source, *, lenient: bool = False, steady: bool = True
) -> BuiltProgram:
    """If no recipe compiles, raises the CompileError of the one that was most likely meant."""
    if source.language is SCRIPTS:
        return BuiltProgram(runner, source, Recipe(source.files, units=["run"]))
    if any(len(data) > SOURCE_BYTES for data in source.files.values()):
        raise CompileError(Outcome(b"", stderr=b"source file > 1 MiB", status=1), files={})
    fixes = [fix for fix in source.language.fixes if lenient or not fix.lenient]
    failures: list[FailedRecipe] = []
    untried = [replace(way, is_steady=steady) for way in first_recipes(source, runner.languages)]
    while untried:
        recipe = untried.pop(0)
        try:
            return BuiltProgram(runner, source, recipe)
        except CompileError as error:
            if error.outcome.limit:
                raise
            failures.append(FailedRecipe(recipe, error.outcome))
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
