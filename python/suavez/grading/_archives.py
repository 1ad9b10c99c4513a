"""The files of a folder, a zip or a tar, listed alike and read only on demand."""

import io
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol

from suavez._core import decode_lossy
from suavez._printable import printable
from suavez.grading._messages import Message, Writer

LITTER = (".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini", ".pytest_cache", "__pycache__")

_HAS_PASSWORD = 0x1
_ABSOLUTE = re.compile("([A-Za-z]:)?/")
_NAME_IS_UTF_8 = 0x800
_MADE_ON_UNIX = 3
_WINDOWS_NAMES = "cp850"
_MEMBER_HEADER = b"PK\x01\x02"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
_ARCHIVE_ENDING = re.compile(r"(?i)\.(zip|tgz|tar(\.(gz|bz2|xz))?)$")


class BadArchive(Exception):
    """An archive is damaged, or past a limit. `fault` is a key of [archive] in messages.toml."""

    def __init__(self, fault: str, **values: object) -> None:
        self.message = Message(f"archive.{fault}", values)
        super().__init__(Writer("en").text(self.message))


@dataclass(frozen=True)
class Bounds:
    files: int
    megabytes: int
    """The size of all the files, once unpacked."""


class _Read(Protocol):
    def __call__(self, most: int = -1, /) -> bytes:
        """A file's content, or its first `most` bytes. Raises OSError or BadArchive."""


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    size: int = 0
    read: _Read | None = None
    """None for what is listed but never opened: a link, a tool's folder or an empty folder."""
    is_folder: bool = False

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_nested(self) -> bool:
        """Whether it lies inside some folder."""
        return len(self.parts) > 1

    def moved(self, *parts: str) -> "File":
        return replace(self, parts=parts)


def belongs_to_a_tool(name: str) -> bool:
    """Whether a name is like `.git` or `__pycache__`."""
    return name.startswith((".", "__")) and not name.endswith((".py", ".."))


def in_folder(folder: Path, is_skipped: Callable[[Path], bool]) -> list[File]:
    """Every file under `folder`. A link is followed only within the top-level folder it is in."""
    files = []
    for item in _items(folder):
        files += _walk(item, is_skipped, above=(), home=None)
    return files


def _walk(
    item: os.DirEntry[str],
    is_skipped: Callable[[Path], bool],
    above: tuple[str, ...],
    home: Path | None,
) -> list[File]:
    """The files in one item of a folder. `home` is the top-level folder that it lies in."""
    path = Path(item.path)
    parts = (*above, _as_text(os.fsencode(item.name)))
    try:
        if home and _leads_away(item, home):
            return [File(parts)]
        if item.is_file():
            return [File(parts, item.stat().st_size, partial(read_file, path))]
        if not item.is_dir() or is_skipped(path):
            return [File(parts)]
    except OSError as error:
        return [_unreadable(parts, error)]
    try:
        inner_items = _items(path)
    except OSError as error:
        return [_unreadable((*parts, "*"), error)]
    if not inner_items:
        return [File(parts, is_folder=True)]
    files = []
    for inner in inner_items:
        files += _walk(inner, is_skipped, above=parts, home=home or path.resolve())
    return files


def read_file(path: Path, most: int = -1) -> bytes:
    with path.open("rb") as stream:
        return stream.read(most)


def _items(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        return sorted(listing, key=lambda item: item.name)


def _leads_away(item: os.DirEntry[str], home: Path) -> bool:
    """Whether it is a link that could lead to a classmate's file, or to one of the teacher's."""
    if not item.is_symlink():
        return False
    return item.is_dir() or home not in Path(item.path).resolve().parents


def is_archive(name: str) -> bool:
    return bool(_ARCHIVE_ENDING.search(name))


def archive_stem(name: str) -> str:
    return _ARCHIVE_ENDING.sub("", name)


def in_archive(name: str, archive: Path | bytes, bounds: Bounds) -> list[File]:
    """It is taken for a zip, unless its name is a tar's."""
    is_tar = is_archive(name) and not name.lower().endswith(".zip")
    files = _in_tar(archive, bounds) if is_tar else _in_zip(archive, bounds)
    return [file for file in files if file.parts]


def _in_zip(archive: Path | bytes, bounds: Bounds) -> list[File]:
    too_many = BadArchive("files", files=bounds.files)
    # Listing a zip takes memory for each member, so their headers are counted first.
    if isinstance(archive, bytes) and archive.count(_MEMBER_HEADER) > bounds.files:
        raise too_many
    stream = io.BytesIO(archive) if isinstance(archive, bytes) else archive
    try:
        opened = zipfile.ZipFile(stream, metadata_encoding=_WINDOWS_NAMES)
    except _DAMAGE as error:
        raise BadArchive("no_zip") from error
    members = opened.infolist()
    if len(members) > bounds.files:
        raise too_many
    if sum(member.file_size for member in members) > bounds.megabytes << 20:
        raise BadArchive("unpacked", megabytes=bounds.megabytes)
    files = []
    for member in members:
        name = _zip_name(member).replace("\\", "/")
        is_link = stat.S_ISLNK(member.external_attr >> 16)
        read = None if is_link else partial(_read_member, opened, member)
        files.append(_member(name, member.file_size, read, is_folder=name.endswith("/")))
    return files


def _zip_name(member: zipfile.ZipInfo) -> str:
    """Unless a name is marked as UTF-8, the system that made the zip tells how it is written."""
    if member.create_system == _MADE_ON_UNIX and not member.flag_bits & _NAME_IS_UTF_8:
        return _as_text(member.orig_filename.encode(_WINDOWS_NAMES))
    return printable(member.filename)


def _in_tar(archive: Path | bytes, bounds: Bounds) -> list[File]:
    data = archive if isinstance(archive, bytes) else archive.read_bytes()
    files: list[File] = []
    size = 0
    try:
        opened = tarfile.open(fileobj=io.BytesIO(data), encoding="utf-8")  # noqa: SIM115
        # Getting to the next member unpacks this one, so the bounds are checked on the way.
        for member in opened:
            size += member.size
            if len(files) == bounds.files:
                raise BadArchive("files", files=bounds.files)
            if size > bounds.megabytes << 20:
                raise BadArchive("unpacked", megabytes=bounds.megabytes)
            name = _as_text(member.name.encode(errors="surrogateescape"))
            read = partial(_read_tar_member, opened, member) if member.isfile() else None
            files.append(_member(name, member.size, read, is_folder=member.isdir()))
    except BadArchive:
        raise
    except Exception as error:  # each kind of packing has errors of its own
        raise BadArchive("damaged") from error
    return files


def _member(name: str, size: int, read: _Read | None, *, is_folder: bool) -> File:
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if ".." in parts or _ABSOLUTE.match(name):
        return _unreadable(parts, BadArchive("outside"))
    if is_folder or not read:
        return File(parts, is_folder=is_folder)
    return File(parts, size, read)


def _read_tar_member(archive: tarfile.TarFile, member: tarfile.TarInfo, most: int = -1) -> bytes:
    try:
        stream = archive.extractfile(member)
        assert stream is not None
        return stream.read(most)
    except Exception as error:
        raise BadArchive("damaged") from error


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, most: int = -1) -> bytes:
    if member.flag_bits & _HAS_PASSWORD:
        raise BadArchive("password")
    # Only these two are unpacked a bounded piece at a time.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadArchive("packing")
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1 if most < 0 else most)
    except _DAMAGE as error:
        raise BadArchive("damaged") from error


def _as_text(name: bytes) -> str:
    """A name from another system may not be UTF-8."""
    return printable(decode_lossy(name))


def _unreadable(parts: tuple[str, ...], error: OSError | BadArchive) -> File:
    def read(most: int = -1) -> bytes:
        raise error

    return File(parts, read=read)
