"""An exercise's files on disk."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from suavez._core import InputError, decode
from suavez.grading._archives import LITTER
from suavez.grading._errors import SetupError
from suavez.grading._memo import digest

HEADERS = ".h", ".hh", ".hpp"
_ANSWER_SUFFIXES = ".ans", ".out", ".sol"
_SECRET = re.compile(r"(?i)(?:test_)?(?:secret|hidden|ocult[oa])")


@dataclass(frozen=True, kw_only=True)
class ExerciseFolder:
    """The folder that holds an exercise's files, or a lone file that was given in its place."""

    name: str
    path: Path
    given_path: Path
    """The path that the teacher knows. For a zip, `path` is only where it was unpacked."""
    class_path: Path | None = None
    """Where the students' work is, if a class is being graded. It may lie inside this folder."""

    def shown(self, path: Path) -> str:
        """What a message calls a path within the folder."""
        return str(self.given_path / path.relative_to(self.path))

    def fault(self, path: Path, cause: object) -> SetupError:
        """An error of one line, which names the path."""
        return SetupError(f"{self.shown(path)}: {' '.join(str(cause).split())}")

    def text(self, file: Path) -> bytes:
        """The file as UTF-8 with LF: what the teacher's editor added is no part of a case."""
        try:
            text = decode(file.read_bytes())
        except InputError as error:
            raise self.fault(file, error) from None
        return text.replace("\r\n", "\n").replace("\r", "\n").encode()

    def contents(self, *places: Path) -> dict[str, bytes]:
        """The files at or below those places, by their paths in the folder."""
        files = [file for place in places for file in files_below(place)]
        return {file.relative_to(self.path).as_posix(): file.read_bytes() for file in files}

    def fingerprint(self, *places: Path) -> str:
        """A digest of the names and the contents of the files at or below those places."""
        parts: list[object] = []
        for place in places:
            for file in files_below(place):
                parts += [file.relative_to(self.path), file.read_bytes()]
        return digest(*parts)


def visible(folder: Path) -> list[Path]:
    """What is directly in the folder, if it exists, apart from editors' and tools' files."""
    if not folder.is_dir():
        return []
    return [path for path in sorted(folder.iterdir()) if not _is_litter(path.name)]


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.endswith("~") or name in LITTER


def files_below(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for inner in visible(path):
        yield from files_below(inner)


def is_input(file: PurePath) -> bool:
    return file.suffix.lower() == ".in"


def is_answer(file: PurePath) -> bool:
    return file.suffix.lower() in _ANSWER_SUFFIXES


def answers_beside(input: Path) -> list[Path]:
    candidates = []
    for suffix in _ANSWER_SUFFIXES:
        candidates += [input.with_suffix(suffix), input.with_suffix(suffix.upper())]
    return [file for file in candidates if file.is_file()]


def is_named_secret(names: Iterable[str], *, subject: str = "") -> bool:
    """Whether one of the names in a test's path says so.

    A name that only tells the `subject` does not: secret_santa_test.py is no secret.
    """
    plain = subject, f"test_{subject}.py", f"{subject}_test.py"
    return any(_SECRET.match(name) for name in names if name not in plain)
