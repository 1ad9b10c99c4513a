"""What a tool says of a program, as a line of the student's and a plain sentence."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from suavez._printable import printable
from suavez.grading._feedback.notes import Note, one_line
from suavez.grading._messages import Writer
from suavez.grading._running._inside.cells import cell_at
from suavez.grading._running.notebooks import as_handed_in

Files = Mapping[str, bytes]
"""A program's sources, by name."""

_MOST_LINE_LENGTH = 500


class Place(NamedTuple):
    file: str
    line: int
    """Counted from 1."""


class Finding(NamedTuple):
    cause: str
    """A key of [cause] in messages.toml."""
    place: Place | None
    said: str = ""
    """The tool's own words."""
    name: str = ""
    """The variable, function or package that it is about."""


def as_note(writer: Writer, finding: Finding, files: Files) -> Note:
    text = writer.say(f"cause.{finding.cause}", name=printable(finding.name))
    topic = writer.topic(f"cause.{finding.cause}")
    place = finding.place
    if not place:
        return Note(text, topic=topic)
    where = in_words(writer, place, files)
    code = one_line(files[place.file].splitlines()[place.line - 1].strip())
    if finding.said:
        code += "\n" + one_line(f"({finding.said})".encode())
    return Note(f"{where}: {text}", code, topic=topic, file=place.file, line=place.line)


def in_words(writer: Writer, place: Place, files: Files) -> str:
    """Such as "Line 3", or "Cell 2, line 1 of estoque.ipynb"."""
    cell, line = cell_at(files[place.file], place.line)
    where = writer.say("feedback.cell" if cell else "feedback.line", cell=cell, line=line)
    if len(files) == 1:
        return where
    return writer.say("feedback.place_in", where=where, file=printable(as_handed_in(place.file)))


def lines_of(said: bytes) -> list[str]:
    return [line[:_MOST_LINE_LENGTH] for line in said.decode(errors="replace").splitlines()]


def matched(table: Mapping[str, str], lines: Sequence[str], place: Place | None) -> Finding | None:
    """`table` goes from a tool's words to a key of [cause] in messages.toml. Its order counts."""
    for pattern, cause in table.items():
        for line in lines:
            if found := re.search(pattern, line):
                name = found.groupdict().get("name") or ""
                return Finding(cause, place, said=line.strip(), name=name)
    return None


def place_in(said: str, files: Files) -> Place | None:
    """The first mention of a line of the student's own."""
    if not files:
        return None
    by_base_name = {file.rpartition("/")[2]: file for file in files}
    base_names = "|".join(re.escape(name) for name in by_base_name)
    # Such as `main.c:12`, or Python's `main.py", line 12`.
    mention = rf'(?<![\w.-])(?P<name>{base_names})(?::|"?, line )(?P<line>\d{{1,7}})'
    for found in re.finditer(mention, said):
        place = Place(by_base_name[found["name"]], int(found["line"]))
        if 1 <= place.line <= len(files[place.file].splitlines()):
            return place
    return None
