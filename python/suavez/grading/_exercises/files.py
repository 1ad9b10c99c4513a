"""An exercise's files on disk."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from suavez._core import InputError, decode
from suavez.grading._archives import LITTER
from suavez.grading._errors import SetupError
from suavez.grading._memo import digest

_ANSWERS = ".ans", ".out", ".sol"


@dataclass(frozen=True)
class Home:
    """Where an exercise's files are, and where the teacher knows them to be: a zip is unpacked."""

    name: str
    folder: Path
    shown: Path

    def named(self, path: Path) -> str:
        return str(self.shown / path.relative_to(self.folder))

    def fault(self, path: Path, cause: object) -> SetupError:
        return SetupError(f"{self.named(path)}: {' '.join(str(cause).split())}")

    def text(self, file: Path) -> bytes:
        try:
            return clean(file)
        except InputError as error:
            raise self.fault(file, error) from None

    def fingerprint(self, *places: Path) -> str:
        files = [file for place in places for file in files_below(place)]
        return digest(*(x for f in files for x in (f.relative_to(self.folder), f.read_bytes())))


def visible(folder: Path) -> list[Path]:
    """What is directly in it, if it exists, apart from editors' and tools' files."""
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    return [p for p in paths if not (p.name[0] == "." or p.name[-1] == "~" or p.name in LITTER)]


def files_below(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for inner in visible(path):
        yield from files_below(inner)


def clean(file: Path) -> bytes:
    """As UTF-8 with LF: what the teacher's editor added is no part of a case."""
    return decode(file.read_bytes()).replace("\r\n", "\n").replace("\r", "\n").encode()


def is_input(file: PurePath) -> bool:
    return file.suffix.lower() == ".in"


def is_answer(file: PurePath) -> bool:
    return file.suffix.lower() in _ANSWERS


def answers_beside(input: Path) -> list[Path]:
    suffixes = [form for suffix in _ANSWERS for form in (suffix, suffix.upper())]
    return [file for file in map(input.with_suffix, suffixes) if file.is_file()]
