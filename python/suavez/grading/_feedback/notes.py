"""Feedback as data, and texts cut to a readable size."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import indent
from typing import NamedTuple

from suavez._printable import printable
from suavez.grading._messages import Message, Writer

_MOST_LINES = 12
_MOST_COLUMNS = 160
_LINES_BEFORE_THE_FOCUS = 2
_LAST_LINES_OF_A_TRACEBACK = 4
_INDENT = "    "


class Note(NamedTuple):
    text: str
    code: str = ""
    """The student's line that it is about, and what a tool said of it."""
    topic: str = ""
    """The mistake that it tells of, in a phrase that is the same for every student."""
    file: str = ""
    line: int = 0
    """Where in the program the fault is, if that is known. Lines count from 1."""
    name: str = ""
    """What an adjustment calls its topic, unless that is one of messages.toml."""


class Block(NamedTuple):
    heading: str
    text: str


@dataclass(frozen=True)
class Feedback:
    notes: Sequence[Note] = ()
    blocks: Sequence[Block] = ()

    def as_text(self) -> str:
        notes = []
        for note in self.notes:
            if note.text:
                notes.append(note.text)
            if note.code:
                notes.append(indent(note.code, _INDENT))
        paragraphs = ["\n".join(notes)] if notes else []
        paragraphs += [f"{block.heading}:\n{indent(block.text, _INDENT)}" for block in self.blocks]
        return "\n\n".join(paragraphs)


def unexplained(writer: Writer, mistake: str) -> str:
    """The topic of a known mistake of which only the name is known."""
    return writer.say("report.known_mistake", name=printable(mistake).replace("_", " "))


def mistake_note(writer: Writer, name: str, explanation: Message | str) -> Note:
    """The explanation's first sentence is its topic."""
    text = printable(writer.text(explanation))
    first_sentence = text.partition(". ")[0].removesuffix(".")
    return Note(text, topic=first_sentence or unexplained(writer, name), name=name)


def is_cut_short(text: bytes) -> bool:
    rows = text.splitlines()
    return len(rows) > _MOST_LINES or any(len(row) > _MOST_COLUMNS for row in rows)


def error_blocks(writer: Writer, errors: bytes) -> list[Block]:
    """One block with the error output, or none if there is none."""
    rows = errors.splitlines()
    if not rows:
        return []
    # Python tells the error last.
    focus = len(rows) - _LAST_LINES_OF_A_TRACEBACK if b"Traceback" in errors else 0
    return [Block(writer.say("feedback.errors"), excerpt(writer, rows, focus))]


def excerpt(writer: Writer, rows: Sequence[bytes], focus: int = 0, ending: str = "") -> str:
    """A few rows, the one at `focus` among them. `ending` replaces the count of later ones."""
    start = 0
    if len(rows) > _MOST_LINES and focus >= _MOST_LINES:
        start = focus - _LINES_BEFORE_THE_FOCUS
    end = start + _MOST_LINES
    shown = []
    if start > 0:
        shown.append(writer.say("feedback.skipped", count=start))
    shown += [one_line(row) for row in rows[start:end]]
    if ending:
        shown.append(ending)
    elif len(rows) > end:
        shown.append(writer.say("feedback.skipped", count=len(rows) - end))
    return "\n".join(shown) or writer.say("feedback.nothing")


def one_line(row: bytes) -> str:
    shown = printable(row[:_MOST_COLUMNS].expandtabs())
    return f"{shown}..." if len(row) > _MOST_COLUMNS else shown
