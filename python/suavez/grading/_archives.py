"""The files of a folder or a zip, listed alike and read only on demand."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from suavez._core import decode_lossy
from suavez._printable import printable
from suavez.grading._messages import Message, Writer

LITTER = (".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini", ".pytest_cache", "__pycache__")

_HAS_PASSWORD = 0x1
_NAME_IS_UTF_8 = 0x800
_MEMBER_HEADER = b"PK\x01\x02"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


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


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    size: int = 0
    read: Callable[[], bytes] | None = None
    """Gives the content, or raises OSError or BadArchive. It is None for what is listed but
    never opened: a link, a tool's folder or an empty folder."""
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
            return [File(parts, item.stat().st_size, path.read_bytes)]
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


def _items(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        return sorted(listing, key=lambda item: item.name)


def _leads_away(item: os.DirEntry[str], home: Path) -> bool:
    """Whether it is a link that could lead to a classmate's file, or to one of the teacher's."""
    if not item.is_symlink():
        return False
    return item.is_dir() or home not in Path(item.path).resolve().parents


def in_zip(archive: Path | bytes, bounds: Bounds) -> list[File]:
    too_many = BadArchive("files", files=bounds.files)
    # Listing a zip takes memory for each member, so their headers are counted first.
    if isinstance(archive, bytes) and archive.count(_MEMBER_HEADER) > bounds.files:
        raise too_many
    try:
        opened = zipfile.ZipFile(io.BytesIO(archive) if isinstance(archive, bytes) else archive)
    except _DAMAGE as error:
        raise BadArchive("no_zip") from error
    members = opened.infolist()
    if len(members) > bounds.files:
        raise too_many
    if sum(member.file_size for member in members) > bounds.megabytes << 20:
        raise BadArchive("unpacked", megabytes=bounds.megabytes)
    files = [_as_file(opened, member) for member in members]
    return [file for file in files if file.parts]


def _as_file(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    # zipfile takes an unmarked name for code page 437. Its bytes are decoded again, by their looks.
    encoding = "utf-8" if member.flag_bits & _NAME_IS_UTF_8 else "cp437"
    name = _as_text(member.filename.encode(encoding)).replace("\\", "/")
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if ".." in parts or name.startswith("/"):
        return _unreadable(parts, BadArchive("outside"))
    if name.endswith("/"):
        return File(parts, is_folder=True)
    unix_mode = member.external_attr >> 16
    if stat.S_ISLNK(unix_mode):
        return File(parts)
    return File(parts, member.file_size, partial(_read_member, archive, member))


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & _HAS_PASSWORD:
        raise BadArchive("password")
    # Only these two are unpacked a bounded piece at a time.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadArchive("packing")
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)
    except _DAMAGE as error:
        raise BadArchive("damaged") from error


def _as_text(name: bytes) -> str:
    """A name from a Windows zip may not be UTF-8."""
    return printable(decode_lossy(name))


def _unreadable(parts: tuple[str, ...], error: OSError | BadArchive) -> File:
    def read() -> bytes:
        raise error

    return File(parts, read=read)
