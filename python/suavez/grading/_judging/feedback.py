"""Feedback as data, and texts cut to a readable size."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import indent
from typing import NamedTuple

from suavez._printable import printable
from suavez.grading._exercises.comparison import lines
from suavez.grading._exercises.trials import Trial
from suavez.grading._messages import Writer

_MOST_LINES, _MOST_COLUMNS = 12, 160


class Note(NamedTuple):
    text: str
    code: str = ""
    """The student's line that it is about, and what a tool said of it."""


class Block(NamedTuple):
    heading: str
    text: str


@dataclass(frozen=True)
class Feedback:
    notes: Sequence[Note] = ()
    blocks: Sequence[Block] = ()

    def as_text(self) -> str:
        notes = [part for text, code in self.notes for part in (text, indent(code, "    ")) if part]
        blocks = [f"{heading}:\n{indent(text, '    ')}" for heading, text in self.blocks]
        return "\n\n".join(filter(None, ["\n".join(notes), *blocks]))


def is_cut_short(text: bytes) -> bool:
    rows = text.splitlines()
    return len(rows) > _MOST_LINES or any(len(row) > _MOST_COLUMNS for row in rows)


def case_blocks(writer: Writer, trial: Trial) -> list[Block]:
    """The input and both outputs; long outputs are shown where they first differ."""
    ours, theirs = lines(trial.ruling.answer), lines(trial.outcome.stdout)
    differs = (i for i, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
    focus = next(differs, min(len(ours), len(theirs)))
    if trial.is_cut:
        # Its last line may be half of one, and how many follow is not known.
        whole = theirs[:-1] or theirs
        got = excerpt(writer, whole, min(focus, len(whole)), ending=writer.say("feedback.goes_on"))
    else:
        got = excerpt(writer, theirs, focus)
    return [
        Block(writer.say("feedback.input"), excerpt(writer, trial.case.input.splitlines())),
        Block(writer.say("feedback.expected"), excerpt(writer, ours, focus)),
        Block(writer.say("feedback.got"), got),
    ]


def excerpt(writer: Writer, rows: Sequence[bytes], focus: int = 0, ending: str = "") -> str:
    start = 0 if focus < _MOST_LINES or len(rows) <= _MOST_LINES else focus - 2
    shown = [one_line(row) for row in rows[start : start + _MOST_LINES]]
    before, after = (
        [writer.say("feedback.skipped", count=count)] if count else []
        for count in (start, len(rows) - start - len(shown))
    )
    after = [ending] if ending else after
    return "\n".join(before + shown + after) or writer.say("feedback.nothing")


def one_line(row: bytes) -> str:
    return printable(row[:_MOST_COLUMNS].expandtabs()) + "..." * (len(row) > _MOST_COLUMNS)
