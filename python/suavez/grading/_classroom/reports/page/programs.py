"""A student's program as the page lists it, and the mentions that lead to its lines."""

import re
from collections.abc import Collection, Iterator, Sequence
from posixpath import basename
from typing import NamedTuple

from suavez._printable import printable
from suavez.grading._classroom.store.records import GradeRecord
from suavez.grading._classroom.store.snapshot import HandIn, SourceFile
from suavez.grading._feedback.notes import Block, Note
from suavez.grading._messages import Writer

_MOST_CHARACTERS = 20_000
_LONGEST_LINE = 1000
_LINES_AROUND_A_FAULT = 5


class Words(NamedTuple):
    """A part of a text."""

    text: str
    anchor: str = ""
    """That of the line which it mentions."""


class ShownLine(NamedTuple):
    number: int
    text: str
    anchor: str
    """Only a line that is mentioned has one."""
    is_at_fault: bool
    follows_a_gap: bool


class ShownFile(NamedTuple):
    path: str
    lines: Sequence[ShownLine]
    is_cut: bool


class ShownProgram:
    """`anchor` is the program's own."""

    def __init__(self, record: GradeRecord, hand_in: HandIn, anchor: str, writer: Writer) -> None:
        self.matched = hand_in.matched
        self.has_changed = bool(hand_in.files) and record.submission not in (None, hand_in.digest)
        """Whether the listings are of a later program than the one that was graded."""
        self._anchor = anchor
        self._writer = writer
        self._files = hand_in.files
        self._lines = {file: re.split(r"\r\n?|\n", file.text) for file in self._files}
        self._mentioned: set[tuple[SourceFile, int]] = set()
        notes = record.feedback.notes if record.feedback else ()
        blocks = record.feedback.blocks if record.feedback else ()
        self.notes = [(self._with_link(note), note.code) for note in notes if note.text]
        self._at_fault = {(self._file_of(note), note.line) for note in notes}
        self.blocks = [(block.heading, self._with_links(block)) for block in blocks]
        self.listings = [self._listing(file) for file in self._files]

    def _file_of(self, note: Note) -> SourceFile | None:
        return next((file for file in self._files if file.name in ("", note.file)), None)

    def _link(self, file: SourceFile | None, line: int) -> str:
        if not file or self.has_changed or not 1 <= line <= len(self._lines[file]):
            return ""
        self._mentioned.add((file, line))
        return f"{self._anchor}-{self._files.index(file)}-{line}"

    def _with_link(self, note: Note) -> list[Words]:
        """A note about a line starts with its place."""
        if not note.line:
            return [Words(note.text)]
        place, colon, rest = note.text.partition(": ")
        return [Words(place, self._link(self._file_of(note), note.line)), Words(colon + rest)]

    def _with_links(self, block: Block) -> list[list[Words]]:
        lines = block.text.split("\n")
        if block.heading in case_headings(self._writer) or not self._files:
            return [[Words(line)] for line in lines]
        return [list(self._mentions_in(line)) for line in lines]

    def _mentions_in(self, text: str) -> Iterator[Words]:
        """A compiler's `a.c:3`, Python's `a.py", line 3`, or our own `(line 3 of a.py)`."""
        by_name = {basename(file.path): file for file in self._files}
        name = "|".join(map(re.escape, by_name))
        line = self._writer.say("feedback.line", line="").lower()
        pattern = (
            rf'(?<![\w.-])({name})(?::|", line )(\d{{1,7}})'
            rf"|(?<=\(){line}(\d{{1,7}})(?: \w+ (?:\S*/)?({name}))?(?=\))"
        )
        start = 0
        for found in re.finditer(pattern, text):
            file = by_name.get(found[1] or found[4], self._files[0])
            yield Words(text[start : found.start()])
            yield Words(found[0], self._link(file, int(found[2] or found[3])))
            start = found.end()
        yield Words(text[start:])

    def _listing(self, file: SourceFile) -> ShownFile:
        at_fault = [line for own, line in self._at_fault if own == file and self._link(file, line)]
        mentioned = [line for own, line in self._mentioned if own == file]
        lines = self._lines[file]
        numbers = _numbers_to_show(lines, mentioned)
        shown = []
        for number in sorted(numbers):
            text = lines[number - 1].rstrip().expandtabs(4)
            line = ShownLine(
                number=number,
                text=printable(text[:_LONGEST_LINE]) + ("..." if text[_LONGEST_LINE:] else ""),
                anchor=self._link(file, number) if number in mentioned else "",
                is_at_fault=number in at_fault,
                follows_a_gap=number > 1 and number - 1 not in numbers,
            )
            shown.append(line)
        return ShownFile(file.path, shown, is_cut=len(lines) not in numbers)


def case_headings(writer: Writer) -> list[str]:
    """Those of the blocks that hold a case's input and outputs."""
    return [writer.say(f"feedback.{name}") for name in ("input", "expected", "got")]


def _numbers_to_show(lines: Sequence[str], mentioned: Collection[int]) -> set[int]:
    numbers = set()
    characters = 0
    for number, line in enumerate(lines, 1):
        if characters > _MOST_CHARACTERS:
            break
        characters += len(line) + 1
        numbers.add(number)
    for number in mentioned:
        around = range(number - _LINES_AROUND_A_FAULT, number + _LINES_AROUND_A_FAULT + 1)
        numbers.update(near for near in around if 1 <= near <= len(lines))
    return numbers
