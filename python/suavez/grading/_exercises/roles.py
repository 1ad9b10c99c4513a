"""The programs of a teacher's folder, each known by its name."""

import re
from pathlib import Path

from suavez._core import decode_lossy
from suavez.grading._exercises.files import HEADERS, ExerciseFolder, files_below, visible
from suavez.grading._running.sources import extension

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
