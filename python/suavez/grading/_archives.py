"""The files of a folder or a zip, listed alike and read only on demand."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from suavez._core import decode_lossy
from suavez._printable import printable
from suavez.grading._messages import Message, Writer

LITTER = ".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini", ".pytest_cache", "__pycache__"
_NAME_IS_UTF_8 = 0x800
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError


class BadArchive(Exception):
    """It is damaged, or past a limit. `fault` is a key of [archive] in messages.toml."""

    def __init__(self, fault: str, **values: object) -> None:
        self.message = Message(f"archive.{fault}", values)
        super().__init__(Writer("en").text(self.message))


@dataclass(frozen=True)
class Bounds:
    files: int
    megabytes: int
    """Unpacked."""


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    size: int = 0
    read: Callable[[], bytes] | None = None
    """None for what is listed but never opened: a link, a tool's folder or an empty folder.
    It raises OSError or BadArchive."""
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


def is_a_tools(name: str) -> bool:
    return name.startswith((".", "__")) and not name.endswith((".py", ".."))


def shown(name: bytes) -> str:
    """A file's name as text. One from a Windows zip may not be UTF-8."""
    return printable(decode_lossy(name))


def in_folder(
    folder: Path, skips: Callable[[Path], bool], home: Path | None = None, *above: str
) -> Iterator[File]:
    """A link is followed only within the top-level folder that it is in."""
    try:
        with os.scandir(folder) as listing:
            items = sorted(listing, key=lambda item: item.name)
    except OSError as error:
        if not above:
            raise
        yield File((*above, "*"), read=partial(_fail, error))
        return
    if above and not items:
        yield File(above, is_folder=True)
    for item in items:
        path, parts = Path(item.path), (*above, shown(os.fsencode(item.name)))
        try:
            is_folder = item.is_dir()
            # It could lead to a classmate's file, or to one of the teacher's.
            strays = (
                home and item.is_symlink() and (is_folder or home not in path.resolve().parents)
            )
            if strays or (is_folder and skips(path)) or not (is_folder or item.is_file()):
                yield File(parts)
            elif is_folder:
                yield from in_folder(path, skips, home or path.resolve(), *parts)
            else:
                yield File(parts, item.stat().st_size, path.read_bytes)
        except OSError as error:
            yield File(parts, read=partial(_fail, error))


def in_zip(archive: Path | bytes, bounds: Bounds) -> list[File]:
    too_many = BadArchive("files", files=bounds.files)
    # Listing a zip takes memory for each member, so their headers are counted first.
    if isinstance(archive, bytes) and archive.count(b"PK\x01\x02") > bounds.files:
        raise too_many
    try:
        opened = zipfile.ZipFile(io.BytesIO(archive) if isinstance(archive, bytes) else archive)
    except _DAMAGE as error:
        raise BadArchive("no_zip") from error
    if len(opened.infolist()) > bounds.files:
        raise too_many
    if sum(member.file_size for member in opened.infolist()) > bounds.megabytes << 20:
        raise BadArchive("unpacked", megabytes=bounds.megabytes)
    return [file for member in opened.infolist() if (file := _member(opened, member)).parts]


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    name = shown(member.filename.encode("utf-8" if member.flag_bits & _NAME_IS_UTF_8 else "cp437"))
    name = name.replace("\\", "/")
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if ".." in parts or (parts and name.startswith("/")):
        return File(parts, read=partial(_fail, BadArchive("outside")))
    if name.endswith("/") or stat.S_ISLNK(member.external_attr >> 16):
        return File(parts, is_folder=name.endswith("/"))

    def read() -> bytes:
        if member.flag_bits & 1:
            raise BadArchive("password")
        # Only these two are unpacked a bounded piece at a time.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadArchive("packing")
        try:
            with archive.open(member) as stream:
                return stream.read(member.file_size + 1)
        except _DAMAGE as error:
            raise BadArchive("damaged") from error

    return File(parts, member.file_size, read)


def _fail(error: Exception) -> bytes:
    raise error
