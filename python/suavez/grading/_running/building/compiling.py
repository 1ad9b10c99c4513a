"""Running a compiler on one recipe, with the cache's precompiled header where that is safe."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from posixpath import dirname

from suavez.grading._memo import digest
from suavez.grading._running.building.recipes import Recipe
from suavez.grading._running.building.variables import Variable, with_fills, without_values
from suavez.grading._running.languages import Probe, filled_command
from suavez.grading._running.machine import check_free_space, check_names
from suavez.grading._running.process import Limits, Outcome
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source, extension
from suavez.grading._running.system import SHIMS

COMPILING = Limits(cpu=20, memory=2 << 30, file=256 << 20)
EXECUTABLE = "main"
"""The file that a compiler to machine code is told to write."""

_SPACES_AND_COMMENTS = r"(?:\s|//[^\n]*\n|/\*.*?\*/)*+"


def save(files: Mapping[str, bytes], folder: Path) -> None:
    check_names(files)
    for name, data in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        file.chmod(0o755)  # it may be a script


class Compiler:
    """The language's compiler, with the options of one recipe and one probe."""

    def __init__(self, runner: Runner, source: Source, recipe: Recipe, probe: Probe) -> None:
        self._runner = runner
        self._source = source
        self._language = source.language
        self._recipe = recipe
        self._options = [*recipe.options, *probe.compile]
        self._steady = self._language.steady if recipe.is_steady else []
        if recipe.has_zeros:
            self._steady = self._language.zeros

    def compile(self, folder: Path) -> Outcome:
        """Saves the recipe's files in `folder`, and compiles them."""
        variables = (
            without_values(self._recipe.files) if self._steady and self._language.fill else []
        )
        # GCC's garbage for a bool is false, which is just what a flag that was never set needs.
        flags = [one for one in variables if one.is_bool and not one.is_set_first]
        outcome = self._compile_filling(flags, folder)
        # An old compiler refuses a steady option by its name.
        known = [option for option in self._steady if option.encode() not in outcome.stderr]
        if not outcome.succeeded and known != self._steady:
            self._steady = known
            outcome = self._compile_filling(variables, folder)
        if not outcome.succeeded and b"No space left on device" in outcome.stderr:
            check_free_space(folder, COMPILING.file)
        return outcome

    def _compile_filling(self, variables: Sequence[Variable], folder: Path) -> Outcome:
        """Statements of ours fill those variables. No error is ever told of a changed source."""
        recipe = self._recipe
        is_zero = dict.fromkeys(variables, recipe.has_zeros)
        if recipe.but:
            is_zero[recipe.but] = not recipe.has_zeros
        save(with_fills(recipe.files, self._language.fill, is_zero), folder)
        outcome = self._compile_once(folder)
        if is_zero and not outcome.succeeded:
            save(recipe.files, folder)
            outcome = self._compile_once(folder)
        return outcome

    def _compile_once(self, folder: Path) -> Outcome:
        if self._can_use_precompiled_header():
            return self._compile_with_cache(folder)
        return self._run(self._recipe.units, {"program": folder})

    def _can_use_precompiled_header(self) -> bool:
        language, recipe = self._language, self._recipe
        if not language.precompiled:
            return False
        # A header is large, so one is kept only for the options that most programs compile with.
        if recipe.options or recipe.standard not in ["", *language.standards[:1]]:
            return False
        # Anything that comes before the header could change what it means.
        opening = rf"{_SPACES_AND_COMMENTS}#\s*include\s*<{re.escape(language.precompiled)}>"
        opens_with_it = re.match(opening, self._source.text, re.DOTALL)
        return bool(opens_with_it) and "-include" not in self._options

    def _compile_with_cache(self, folder: Path) -> Outcome:
        """The cache never fails a program: after a failure, it is compiled again without it."""
        cache, units = self._runner.cache, self._recipe.units
        key = self._header_key()
        header = cache.get_if_popular(key, self._precompile_header)
        if header:
            outcome = self._run(units, {"program": folder, "header": header}, ["-I{header}"])
            if outcome.succeeded:
                return outcome
        outcome = self._run(units, {"program": folder})
        if header and outcome.succeeded:
            cache.drop(key)  # the header was at fault
        return outcome

    def _header_key(self) -> str:
        language = self._language
        options = [*language.compile, *self._steady, *self._options, self._recipe.standard]
        return f"header-{digest(options, language.toolchain)}"

    def _precompile_header(self, folder: Path) -> None:
        name = self._language.precompiled
        (folder / "all.h").write_text(f"#include <{name}>\n")
        if not self._run(["all.h"], {"program": folder}, ["-xc++-header"]).succeeded:
            raise OSError("the header does not compile")
        header = folder / f"{name}.gch"
        header.parent.mkdir(exist_ok=True)
        (folder / EXECUTABLE).rename(header)

    def _run(
        self, units: Sequence[str], folders: Mapping[str, Path], more_options: Sequence[str] = ()
    ) -> Outcome:
        options = [*self._steady, *self._options, *self._header_folder_options(), *more_options]
        command = filled_command(
            self._language.compile,
            arguments=[*options, *units],
            values={"source": self._recipe.units[0], "standard": self._recipe.standard},
        )
        return self._runner.run_isolated(
            self._language,
            command,
            input=b"",
            limits=COMPILING,
            folders={**folders, "shims": SHIMS},
            writable=["program"],
        )

    def _header_folder_options(self) -> list[str]:
        """They let `#include "name.h"` find the student's headers in any of their folders."""
        headers = [name for name in self._recipe.files if extension(name) in self._language.headers]
        return [f"-iquote./{folder}" for folder in sorted({dirname(name) for name in headers})]
