"""Who is in a class and which files are whose, in any layout that a teacher downloads."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from suavez._core import folded
from suavez.grading._archives import LITTER, BadArchive, Bounds, File, in_folder, in_zip, is_a_tools
from suavez.grading._errors import SetupError

_DOWNLOAD = Bounds(files=200_000, megabytes=16 << 10)
_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_(?:file|onlinetext)_?(.*)")
_CANVAS = re.compile(r"([^_\s]+)(?:_LATE|_late)?_(\d+)_(?:\d+_(.+)|((?:text|link)\.html))")
_VPL, _ATTEMPT = re.compile(r"(.+) (\d+) (\S+)"), re.compile(r"\d{4}(-\d\d){5}")
_LIBRARIES = "node_modules", "site-packages", "venv", "CMakeFiles", "target"


class Identity(NamedTuple):
    system: str
    """moodle, canvas, vpl, or folder for a plain one."""
    id: str


@dataclass
class Student:
    key: str
    """The `student` of the grades: the name of their folder."""
    name: str
    identity: Identity
    files: list[File] = field(default_factory=list)
    """From that folder."""


def identity_of(key: str) -> Identity:
    """Of a grade that was stored with only its folder's name."""
    if found := _MOODLE.fullmatch(key):
        return Identity("moodle", found[2])
    return Identity("folder", key)


def alphabetical(key: str) -> tuple[str, str]:
    return folded(key), key


def tell_namesakes_apart(students: Sequence[Student]) -> None:
    names = Counter(student.name for student in students)
    for student in students:
        student.name += f" ({student.identity.id})" * (names[student.name] > 1)


def is_opened(folder: str) -> bool:
    return not is_a_tools(folder) and folder not in _LIBRARIES


def without_litter(files: Iterable[File]) -> list[File]:
    """A tool's folder counts as one file, and what systems drop everywhere as none."""
    kept: dict[tuple[object, ...], File] = {}
    for number, file in enumerate(files):
        if not any(part in LITTER or part.startswith("._") for part in file.parts):
            closed = [at for at, part in enumerate(file.parts[:-1]) if not is_opened(part)]
            whole = File(file.parts[: closed[0] + 1]) if closed else file
            kept[whole.parts if closed else (number,)] = whole
    return list(kept.values())


def read_class(place: Path, skips: Callable[[Path], bool]) -> tuple[list[Student], list[str]]:
    """The students in order, and the paths that are nobody's."""
    if place.is_dir():
        files = without_litter(in_folder(place, lambda p: skips(p) or not is_opened(p.name)))
    elif place.is_file():
        try:
            files = without_litter(in_zip(place, _DOWNLOAD))
        except BadArchive as error:
            raise SetupError(f"{place}: {error}") from None
    else:
        raise SetupError(f"{place}: there is no such folder of submissions, or zip")
    files = _unwrapped(
        [f for f in files if not (f.is_folder and place.is_file() and f.parts[1:])], place
    )
    attempts = _last_attempts(files)
    has_folders = any(file.parts[1:] for file in files)
    students: dict[Identity, Student] = {}
    strays = []
    for file in files:
        owner, parts = _owner(file, attempts, has_folders)
        if not owner:
            strays.append(file.path)
            continue
        student = students.setdefault(owner.identity, owner)
        student.files += [file.moved(*parts)] if parts and not file.is_folder else []
    return sorted(students.values(), key=lambda student: alphabetical(student.key)), strays


def _unwrapped(files: list[File], place: Path) -> list[File]:
    """A download is often inside one more folder, and a zipped class always is."""
    inner = [file.moved(*file.parts[1:]) for file in files if file.parts[1:]]
    tops = {file.parts[0] for file in files if file.parts[1:]}
    if len(tops) != 1 or _MOODLE.fullmatch(min(tops)) or _last_attempts(files):
        return files
    is_download = _last_attempts(inner) or any(
        _MOODLE.fullmatch(file.parts[0]) or _CANVAS.fullmatch(file.path) for file in inner
    )
    is_class = any(file.parts[1:] or file.path.lower().endswith(".zip") for file in inner)
    beside = [file for file in files if not (file.parts[1:] or file.is_folder)]
    return inner + beside if is_download or (place.is_file() and is_class) else files


def _last_attempts(files: Iterable[File]) -> dict[str, str]:
    """By VPL student's folder."""
    last: dict[str, str] = defaultdict(str)
    for top, attempt in (file.parts[:2] for file in files if file.parts[1:]):
        if _ATTEMPT.fullmatch(attempt) and _VPL.fullmatch(top):
            last[top] = max(last[top], attempt)
    return last


def _owner(
    file: File, attempts: dict[str, str], has_folders: bool
) -> tuple[Student | None, Sequence[str]]:
    """Whose it is, and its path from their folder; that is empty if it does not count."""
    top, *rest = file.parts
    if found := _MOODLE.fullmatch(top):
        name, id, flat = found.groups()
        key = f"{name}_{id}_assignsubmission_file"
        return Student(key, name, Identity("moodle", id)), [flat, *rest] if flat else rest
    if top in attempts and (found := _VPL.fullmatch(top)):
        is_last = rest[:1] == [attempts[top]]
        return Student(top, found[1], Identity("vpl", found[2])), rest[1:] if is_last else []
    if not rest and file.read and (found := _CANVAS.fullmatch(top)):
        name, id = found[1], found[2]
        return Student(f"{name}_{id}", name, Identity("canvas", id)), [found[3] or found[4]]
    if (rest or file.is_folder) and top != ".." and not is_a_tools(top):
        return Student(top, top, Identity("folder", top)), rest
    if not has_folders and top.lower().endswith(".zip") and not is_a_tools(top):
        return Student(top[:-4], top[:-4], Identity("folder", top[:-4])), [top]
    return None, []
