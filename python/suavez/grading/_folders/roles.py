"""The programs that come with an exercise: the role that each name tells, and each one's source."""

import re
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from suavez._core import decode_lossy
from suavez._optional import needs
from suavez.grading._errors import ExerciseFault
from suavez.grading._folders.files import HEADERS, ExerciseFolder, files_below, visible
from suavez.grading._running.languages import SCRIPTS
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source, extension, is_source, programs_in, source_of

_ROLES = "solution", "validator", "generator", "checker"
_NOT_PROGRAMS = "", ".md", ".txt", ".pdf", ".tex", ".exe", ".o", ".class", ".in", ".out"

_SHEBANG_OR_CODING_LINE = re.compile(r"\A#!.*|^#.*coding[:=].*", re.MULTILINE)
# What follows the # in C's `#include <stdio.h>` or `#define N 5`, or in Rust's `#[derive(Eq)]`.
_DIRECTIVE = r"include\s*[<\"]|(?:define|pragma|ifn?def|endif|undef)\b|!?\["
_DOCSTRING = r'^[ \t]*(?P<quotes>"{3}|\'{3})(?P<docstring>[\s\S]*?)(?P=quotes)'
_BLOCK_COMMENT = r"/\*(?P<block>[\s\S]*?)\*/"
_COMMENT_LINES = rf"(?P<lines>(?:^[ \t]*(?://|\#(?!{_DIRECTIVE})).*\n?)+)"
_COMMENT = re.compile(f"{_DOCSTRING}|{_BLOCK_COMMENT}|{_COMMENT_LINES}", re.MULTILINE)
_COMMENT_MARKS = re.compile(r"^[ \t]*[#/*]+", re.MULTILINE)


def find_programs(folder: ExerciseFolder) -> dict[str, Path]:
    """The file or the folder that is named after each role, where there is one."""
    path_by_role = {}
    for role in _ROLES:
        paths = [path for path in visible(folder.path) if _has_role(path, role)]
        if len(paths) > 1:
            names = " and ".join(path.name for path in paths)
            raise folder.fault(folder.path, f"there is more than one {role}: {names}; keep one")
        if paths:
            path_by_role[role] = paths[0]
    return path_by_role


def _has_role(path: Path, role: str) -> bool:
    # An editor may have saved solution.py as solution.py.txt.
    stem = path.name.lower().removesuffix(".txt").rsplit(".", 1)[0]
    return stem == role and _may_be_a_program(path)


def _may_be_a_program(path: Path) -> bool:
    return path.is_dir() or extension(path.name) not in (*_NOT_PROGRAMS, *HEADERS)


def wrong_programs(folder: ExerciseFolder) -> list[Path]:
    return [path for path in visible(folder.path / "wrong") if _may_be_a_program(path)]


def explanation_of(wrong: Path) -> str:
    for file in files_below(wrong):
        if comment := _first_comment(file.read_bytes()):
            return comment
    return ""


def _first_comment(source: bytes) -> str:
    """The first comment that is meant for people: a docstring, a block or a run of lines."""
    found = _COMMENT.search(_SHEBANG_OR_CODING_LINE.sub("", decode_lossy(source)))
    if not found:
        return ""
    comment = found["docstring"] or found["block"] or found["lines"] or ""
    return " ".join(_COMMENT_MARKS.sub("", comment).split())


def source_at(
    runner: Runner, path: Path, edit: Callable[[bytes], bytes] = lambda data: data
) -> Source:
    """The program at `path`, with `edit` applied to its files. Raises ValueError if it is none."""
    if path.suffix == ".ctd":
        script = _checktestdata_as_python(runner, path.name, edit(path.read_bytes()))
        return Source(runner.languages[".py"], {"main.py": script})
    if path.is_file():
        return _source_of_file(runner, path, edit)
    files = {}
    for file in sorted(path.rglob("*")):
        if file.is_file():
            files[file.relative_to(path).as_posix()] = edit(file.read_bytes())
    return _source_of_folder(runner, files)


def imports_digest(runner: Runner, path: Path) -> str | None:
    """A digest of a source file with all that it takes from beside it. None for any other path."""
    try:
        return source_of(path, runner.languages).digest
    except (OSError, ValueError):
        return None


def _source_of_file(runner: Runner, file: Path, edit: Callable[[bytes], bytes]) -> Source:
    """A source file with what it imports from beside it, or a shell script."""
    if is_source(file.name, runner.languages):
        source = source_of(file, runner.languages)
        return Source(source.language, {name: edit(data) for name, data in source.files.items()})
    script = edit(file.read_bytes())
    if not script.startswith(b"#!/bin/"):
        raise ValueError(f"no language has the extension {file.suffix}; see --languages")
    return Source(SCRIPTS, {"run": script})


def _source_of_folder(runner: Runner, files: Mapping[str, bytes]) -> Source:
    if "build" in files or "run" in files:
        return Source(SCRIPTS, files)
    sources = {name: data for name, data in files.items() if is_source(name, runner.languages)}
    programs = programs_in(sources, runner.languages)
    if not programs:
        raise ValueError("none of its files is in a known language; see --languages")
    # It starts in main or __main__ if it has one, and otherwise in a file that stands alone.
    mains = [found for found in programs if Path(found.paths[0]).stem.strip("_") == "main"]
    chosen = min(mains or programs, key=lambda found: found.is_part)
    start = chosen.paths[0]
    # A source starts in its first file.
    return Source(chosen.source.language, {start: b""} | dict(files))


def _checktestdata_as_python(runner: Runner, name: str, script: bytes) -> bytes:
    """A checktestdata script as a Python program that needs no package."""
    try:
        with needs("grading"):
            import checktestdata  # noqa: F401
    except ModuleNotFoundError as error:
        raise ValueError(error) from None
    original = runner.new_folder() / name
    original.write_bytes(script)
    converted = original.with_suffix(".py")
    command = [sys.executable, "-P", "-m", "checktestdata", "--convert"]
    done = subprocess.run([*command, str(converted), str(original)], capture_output=True)
    if done.returncode:
        raise ExerciseFault(f"checktestdata says {done.stderr.decode(errors='replace').strip()}")
    return converted.read_bytes()
