"""A program that has been compiled from its source."""

import re
import shutil
from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path

from suavez.grading._memo import Memo
from suavez.grading._running.building.compiling import Compiler, save
from suavez.grading._running.building.forking import may_fork
from suavez.grading._running.building.java import main_class
from suavez.grading._running.building.programs import Program
from suavez.grading._running.building.recipes import CompileError, Recipe
from suavez.grading._running.building.variables import Variable, without_values
from suavez.grading._running.languages import Probe, filled_command
from suavez.grading._running.process import Limits, Outcome
from suavez.grading._running.runner import Python, Runner
from suavez.grading._running.sources import Source
from suavez.grading._running.system import SHIMS

_NO_PROBE = Probe()
_SMALLEST_HEAP_MEGABYTES = 16


class BuiltProgram(Program, AbstractContextManager["BuiltProgram"]):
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
                    raise CompileError(recipe, outcome)
                self.warnings = outcome.stderr
            else:
                save(recipe.files, self._folder)
            self._main_class = main_class(self._folder, recipe.units[0], source)
            self._cleanup = cleanup.pop_all()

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
