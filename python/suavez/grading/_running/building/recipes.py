"""The ways to compile a source, in the order to try them, and which failure to tell the student.

Nothing here runs a compiler.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath

from suavez._core import decode_lossy
from suavez.grading._running.building.variables import Variable
from suavez.grading._running.languages import Fix, Language, filled
from suavez.grading._running.process import Outcome
from suavez.grading._running.sources import Languages, Source, extension, is_source

# "main.c:12" or a linker's error. A compiler that does not know a standard says neither.
_POINTS_AT_THE_SOURCE = re.compile(rb":\d|undefined reference")


@dataclass(frozen=True)
class Recipe:
    """One way to compile a source."""

    files: Mapping[str, bytes]
    """The files as they are saved for the compiler. The program starts in the first."""
    units: Sequence[str]
    """The files that the compiler's command names."""
    standard: str = ""
    fixes: Sequence[Fix] = ()
    """The fixes applied so far, in order."""
    is_steady: bool = False
    """Whether it takes the language's `steady` options."""
    has_zeros: bool = False
    """Whether it takes the language's `zeros` in their place."""
    but: Variable | None = None
    """The one variable that starts the other way: with garbage among zeros, or the reverse."""

    @property
    def options(self) -> list[str]:
        return [option for fix in self.fixes for option in fix.add]

    @property
    def is_lenient(self) -> bool:
        return any(fix.lenient for fix in self.fixes)


class CompileError(Exception):
    """A recipe that did not compile, and what the compiler did with it."""

    def __init__(self, recipe: Recipe, outcome: Outcome) -> None:
        self.recipe = recipe
        self.outcome = outcome
        self.errors = outcome.stderr.decode(errors="replace")


def first_recipes(source: Source, languages: Languages) -> list[Recipe]:
    """Each layout under each standard, before any fix."""
    return [
        replace(layout, standard=standard)
        for layout in layouts(source, languages)
        for standard in standards(source.language)
    ]


def standards(language: Language) -> list[str]:
    """The values to try for `{standard}`. A command that does not use it is tried once."""
    if language.standards and any("{standard}" in word for word in language.compile):
        return language.standards
    return [""]


def layouts(source: Source, languages: Languages) -> list[Recipe]:
    """The ways to save the files and name them to the compiler, the plainest first."""
    if len(source.files) > 1:
        return _layouts_of_several_files(source, languages)
    (data,) = source.files.values()
    code = as_utf_8(data, remove=source.language.remove)
    return [Recipe(files={name: code}, units=[name]) for name in source.language.lone_names]


def _layouts_of_several_files(source: Source, languages: Languages) -> list[Recipe]:
    language = source.language

    def saved(remove: str) -> dict[str, bytes]:
        return {
            name: as_utf_8(data, remove) if is_source(name, languages) else data
            for name, data in source.files.items()
        }

    files = saved(remove=language.remove)
    entry = next(iter(files))
    # "./" keeps a name from being read as an option.
    found = [Recipe(files, units=[f"./{entry}"])]
    units = [
        f"./{name}"
        for name in files
        if languages.get(extension(name)) is language and not _is_included(name, source)
    ]
    if language.defines and len(units) > 1:
        found.append(Recipe(files, units))
        if language.remove:
            # In Java, `remove` deletes `public`, which a class in another package needs.
            found.append(Recipe(saved(remove="") | {entry: files[entry]}, units))
    return found


def as_utf_8(data: bytes, remove: str) -> bytes:
    """The text without what `remove` matches, unless its group `keep` did."""

    def left_of(found: re.Match[str]) -> str:
        # Each line keeps the number that the student knows.
        return found.groupdict().get("keep") or "\n" * found[0].count("\n")

    return re.sub(remove, left_of, decode_lossy(data)).encode()


def _is_included(name: str, source: Source) -> bool:
    """Whether an `#include "..."` already brings this file in."""
    file_name = re.escape(PurePosixPath(name).name)
    return bool(re.search(rf'include\s*"[^"]*{file_name}"', source.text))


def with_next_fix(failure: CompileError, fixes: Sequence[Fix]) -> Recipe | None:
    """The recipe with the first unused fix that its errors call for, if there is one."""
    recipe, errors = failure.recipe, failure.errors
    for fix in fixes:
        for found in re.finditer(fix.when, errors):
            called_for = replace(fix, add=[filled(word, found.groupdict("")) for word in fix.add])
            if called_for not in recipe.fixes:
                return replace(recipe, fixes=[*recipe.fixes, called_for])
    return None


def most_telling(failures: Sequence[CompileError]) -> CompileError:
    """The failure of the recipe that was most likely meant. They come in the order tried."""
    unmended = [failure for failure, after in pairwise(failures) if not _was_mended(failure, after)]
    return min([*unmended, failures[-1]], key=_rank)


def _was_mended(failure: CompileError, after: CompileError) -> bool:
    """Whether the next try added a fix, and the error that called for it went away."""
    if not after.recipe.fixes:
        return False
    fix = after.recipe.fixes[-1]
    for line in failure.errors.splitlines():
        if re.search(fix.when, line):
            return bool(line) and line not in after.errors
    return False


def _rank(failure: CompileError) -> tuple[int, bool, int]:
    """Prefers more files, then a standard that the compiler knows, then fewer errors."""
    said = failure.outcome.stderr
    refused_the_standard = not _POINTS_AT_THE_SOURCE.search(said)
    return -len(failure.recipe.units), refused_the_standard, said.count(b"error")
