"""A student's zips and tars, opened in memory and within bounds that hold for them together."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from suavez.grading._archives import BadArchive, Bounds, File, in_archive, is_archive
from suavez.grading._classroom.intake.litter import without_litter

_BOUNDS = Bounds(files=2000, megabytes=256)
_MOST_PACKED_MEGABYTES = 64
_MOST_NESTED = 3


class UnopenedZip(NamedTuple):
    path: str
    error: OSError | BadArchive


class Unpacker:
    """Opens the zips of one student."""

    def __init__(self) -> None:
        self._files = 0
        self._bytes = 0

    def flattened(self, files: Iterable[File], depth: int = 0) -> Iterator[File | UnopenedZip]:
        """The files, with each zip replaced by its members, as if it were a folder."""
        for file in files:
            if not file.read or not is_archive(file.path):
                yield file
                continue
            try:
                members = self._members(file, depth)
            except (OSError, BadArchive) as error:
                yield UnopenedZip(file.path, error)
            else:
                yield from self.flattened(members, depth + 1)

    def _members(self, archive: File, depth: int) -> list[File]:
        assert archive.read is not None
        if depth == _MOST_NESTED:
            raise BadArchive("nested", depth=_MOST_NESTED)
        if archive.size > _MOST_PACKED_MEGABYTES << 20:
            raise BadArchive("large", megabytes=_MOST_PACKED_MEGABYTES)
        self._check_totals()
        members = in_archive(archive.path, archive.read(), _BOUNDS)
        self._files += len(members)
        self._bytes += sum(member.size for member in members)
        self._check_totals()
        kept = without_litter(member for member in members if not member.is_folder)
        return [member.moved(*archive.parts, *member.parts) for member in kept]

    def _check_totals(self) -> None:
        if self._files > _BOUNDS.files or self._bytes > _BOUNDS.megabytes << 20:
            raise BadArchive("together", files=_BOUNDS.files, megabytes=_BOUNDS.megabytes)
