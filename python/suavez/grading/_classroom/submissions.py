"""What one student handed in: programs, and whatever might be one but cannot be read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from suavez.grading._archives import BadArchive, Bounds, File, in_zip
from suavez.grading._classroom.downloads import without_litter
from suavez.grading._errors import described
from suavez.grading._messages import Message
from suavez.grading._running.sources import (
    SOURCE_BYTES,
    FoundProgram,
    Languages,
    extension,
    is_source,
    most_bytes,
    programs_in,
    unpacked,
)

_ZIPS = Bounds(files=2000, megabytes=256)
_ZIP_BYTES, _MOST_NESTED = 64 << 20, 3
_MOST_SOURCES, _MOST_SOURCE_BYTES = 500, 64 << 20
_OTHER_ARCHIVES = ".rar .7z .tar .gz .tgz .bz2 .xz .jar"
_OTHER_LANGUAGES = (
    ".cs .go .kt .pas .pp .rb .php .hs .scala .swift .ts .lua .r .jl .m .pl .dart .ml .lisp .rkt "
    ".f90 .vb .alg .por .c++ .pyw .asm"
)
_DOCUMENTS = ".pdf .doc .docx .odt .rtf .html .png .jpg .jpeg .exe .class"
_SHORT_BYTES = 1 << 16
_IS_CODE = re.compile(rb"[^\0]*?(#\s*include\s*<|\b(main|print|input|console\.log) ?\()[^\0]*\Z")


class Doubt(NamedTuple):
    """A reason not to call an exercise missing."""

    path: str
    kind: str
    """A key of [doubt] in messages.toml."""
    cause: str | Message = ""


@dataclass
class Submission:
    programs: list[FoundProgram] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    """Of every file, those in zips too."""
    unknown: list[str] = field(default_factory=list)
    """Of files that could be read, but are no source."""


def read_submission(files: Iterable[File], languages: Languages) -> Submission:
    submission, sources = Submission(), dict[str, bytes]()
    unpacker, total, maybe = _Unpacker(submission.doubts), 0, []
    for file in unpacker.flattened(files):
        path, kind = file.path, extension(file.path)
        if not file.read or file.parts[-1].startswith("."):
            submission.paths.append(path)
            continue
        try:
            if not is_source(path, languages):
                submission.paths.append(path)
                submission.unknown.append(path)
                if kind in f"{_OTHER_ARCHIVES} {_OTHER_LANGUAGES}".split():
                    submission.doubts.append(Doubt(path, "format"))
                elif kind in _DOCUMENTS.split():
                    maybe.append(Doubt(path, "format"))
                # One that could not even be listed has no size, and reading it says why.
                elif kind != ".md" and file.size < _SHORT_BYTES and _IS_CODE.match(file.read()):
                    submission.doubts.append(Doubt(path, "format"))
                continue
            # A source past its limit is a compilation error, whatever it holds.
            is_long = file.size > most_bytes(path)
            found = unpacked(path, b" " * (SOURCE_BYTES + 1) if is_long else file.read())
        except (OSError, BadArchive) as error:
            submission.paths += [path] * (path not in submission.paths[-1:])
            submission.doubts.append(_unread(path, error))
            continue
        total += sum(map(len, found.values()))
        if len(sources) >= _MOST_SOURCES or total > _MOST_SOURCE_BYTES:
            fault = BadArchive("sources", files=_MOST_SOURCES, megabytes=_MOST_SOURCE_BYTES >> 20)
            return Submission([], [_unread(path, fault)], [*submission.paths, path])
        for name, data in found.items():
            # Canvas lets a student upload two files of one name.
            while sources.get(name, data) != data:
                name = f"_/{name}"
            sources[name] = data
            submission.paths.append(name)
    submission.programs = [f for f in programs_in(sources, languages) if not _is_tooling(f)]
    submission.paths += unpacker.unopened
    if not submission.programs:
        submission.doubts += maybe + [Doubt(p, "format") for p in sources if not p.endswith(".py")]
    return submission


def _is_tooling(found: FoundProgram) -> bool:
    """A repository's tests and set-up, which solve nothing."""
    is_test = re.search(r"(?m)^(import|from) (pytest|unittest)\b", found.source.text)
    name = found.paths[0].rpartition("/")[2]
    return name in ("conftest.py", "setup.py", "__init__.py") or bool(is_test and "test" in name)


def _unread(path: str, error: OSError | BadArchive) -> Doubt:
    if isinstance(error, BadArchive):
        return Doubt(path, "archive", error.message)
    return Doubt(path, "unreadable", described(error))


class _Unpacker:
    """Opens a student's zips in memory, within bounds that hold for all of them together."""

    def __init__(self, doubts: list[Doubt]) -> None:
        self._doubts, self._files, self._bytes = doubts, 0, 0
        self.unopened: list[str] = []

    def flattened(self, files: Iterable[File], depth: int = 0) -> Iterator[File]:
        for file in files:
            if not (file.read and extension(file.path) == ".zip"):
                yield file
                continue
            try:
                members = self._members(file, depth)
            except (OSError, BadArchive) as error:
                self._doubts.append(_unread(file.path, error))
                self.unopened.append(file.path)
            else:
                yield from self.flattened(members, depth + 1)

    def _members(self, archive: File, depth: int) -> list[File]:
        assert archive.read is not None
        if depth == _MOST_NESTED:
            raise BadArchive("nested", depth=_MOST_NESTED)
        if archive.size > _ZIP_BYTES:
            raise BadArchive("large", megabytes=_ZIP_BYTES >> 20)
        self._check_totals()
        members = in_zip(archive.read(), _ZIPS)
        self._files += len(members)
        self._bytes += sum(member.size for member in members)
        self._check_totals()
        kept = without_litter(member for member in members if not member.is_folder)
        return [member.moved(*archive.parts, *member.parts) for member in kept]

    def _check_totals(self) -> None:
        if self._files > _ZIPS.files or self._bytes > _ZIPS.megabytes << 20:
            raise BadArchive("together", files=_ZIPS.files, megabytes=_ZIPS.megabytes)
