"""A student's program as the page lists it, with the lines at fault."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from suavez._core import decode_lossy
from suavez._printable import printable
from suavez.grading._classroom.reports.results import Results
from suavez.grading._classroom.store.records import GradeRecord

_MOST_CHARACTERS = 20_000


class ShownFile(NamedTuple):
    path: str
    lines: Sequence[str]
    at_fault: Container[int]
    is_cut: bool


class ShownProgram(NamedTuple):
    listings: Sequence[ShownFile] = ()
    matched: str = ""
    """How it was matched to its exercise: a key of [matched] in messages.toml."""
    has_changed: bool = False
    """Whether the listings are of a later program than the one that was graded."""


def program_of(results: Results, record: GradeRecord) -> ShownProgram:
    work = results.roster.works.get(record.entry)
    if not work or not work.match:
        return ShownProgram()
    has_changed = record.submission not in (None, work.digest)
    notes = record.feedback.notes if record.feedback and not has_changed else ()
    listings = []
    for program in work.match.programs:
        files = program.source.files
        for path, name in zip(program.paths, files, strict=True):
            # A lone file was compiled under another name.
            at_fault = [note.line for note in notes if note.file == name or len(files) == 1]
            listings.append(_shown_file(path, files[name], at_fault))
    return ShownProgram(listings, work.match.how.key, has_changed)


def _shown_file(path: str, data: bytes, at_fault: Container[int]) -> ShownFile:
    text = decode_lossy(data).rstrip()
    lines = re.split(r"\r\n?|\n", text[:_MOST_CHARACTERS])
    shown = [printable(line.rstrip().expandtabs(4)) for line in lines]
    return ShownFile(path, shown, at_fault, is_cut=len(text) > _MOST_CHARACTERS)
