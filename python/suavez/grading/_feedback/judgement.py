"""What became of one program, whoever wrote it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from suavez._printable import printable
from suavez.grading._feedback.notes import Feedback, Note, is_cut_short
from suavez.grading._grade import Grade
from suavez.grading._memo import digest
from suavez.grading._messages import Writer
from suavez.grading._running._inside.cells import cell_at
from suavez.grading._running.notebooks import as_handed_in
from suavez.grading._running.sources import Source

_BEHAVIOUR_DIGITS = 8


@dataclass(frozen=True)
class Judgement:
    verdict: str
    score: int | None
    feedback: Feedback
    mistake: str | None = None
    behaviour: str | None = None
    """It is equal for wrong programs that do the same on every case."""
    texts: tuple[bytes, bytes, bytes] | None = None
    """The failing input that the student sees, its answer, and what the program printed."""
    input_file: str | None = None
    letter: Feedback | None = None
    """What the student is told in place of `feedback`, where that shows a hidden test."""
    failed_tests: Sequence[str] = ()
    """Their ids, where tests have them."""

    @classmethod
    def unrun(cls, writer: Writer, verdict: str, reason: str = "") -> "Judgement":
        """A verdict that no run gave: MISSING, which scores 0, or one with no score."""
        note = Note(writer.say(f"verdict.{verdict}", reason=printable(reason)))
        score = 0 if verdict == "MISSING" else None
        return cls(verdict, score, Feedback([note]))

    def long_input(self) -> bytes | None:
        """The failing input, if the feedback cannot show it whole and it needs a file."""
        if self.texts is None:
            return None
        failing_input, _, _ = self.texts
        return failing_input if is_cut_short(failing_input) else None

    def pointing_to(self, input_file: str, writer: Writer) -> "Judgement":
        """Adds a note that the long input is in that file."""
        note = Note(writer.say("feedback.whole_input", file=input_file))

        def pointing(feedback: Feedback) -> Feedback:
            return replace(feedback, notes=[*feedback.notes, note])

        if self.letter:  # the input is the one that the letter shows
            return replace(self, letter=pointing(self.letter), input_file=input_file)
        return replace(self, feedback=pointing(self.feedback), input_file=input_file)

    def with_own_name(self, source: Source, writer: Writer) -> "Judgement":
        """Gives its errors the names that the student knows, of files and of cells."""

        def renamed(feedback: Feedback) -> Feedback:
            blocks = []
            for block in feedback.blocks:
                if block.heading == writer.say("feedback.errors"):
                    block = block._replace(text=_with_own_names(block.text, source))
                blocks.append(block)
            return replace(feedback, blocks=blocks)

        letter = renamed(self.letter) if self.letter else None
        return replace(self, feedback=renamed(self.feedback), letter=letter)

    def grade(self, student: str, problem: str) -> Grade:
        grade = Grade(
            student=student,
            problem=problem,
            verdict=self.verdict,
            score=self.score,
            mistake=self.mistake,
            feedback=(self.letter or self.feedback).as_text(),
            input_file=self.input_file,
        )
        if self.texts is None:
            return grade
        failing_input, expected, got = (
            text.decode(errors="backslashreplace") for text in self.texts
        )
        return replace(grade, input=failing_input, expected=expected, got=got)


def behaviour_of(*symptoms: object) -> str:
    """It starts with a letter, or a spreadsheet would take `0123e456` for a number."""
    return f"b{digest(*symptoms)[:_BEHAVIOUR_DIGITS]}"


def _with_own_names(errors: str, source: Source) -> str:
    files = {PurePosixPath(name).name: name for name in source.files}
    if len(source.files) == 1:  # a lone file is compiled under a fixed name
        files = dict.fromkeys(source.language.lone_names, *source.files)

    def renamed(mention: re.Match[str]) -> str:
        file = files[mention["name"]]
        name = printable(PurePosixPath(as_handed_in(file)).name)
        if not mention["line"]:
            return name
        cell, line = cell_at(source.files[file], int(mention["line"]))
        return f'{name}", cell {cell}, line {line}' if cell else f'{name}", line {line}'

    names = "|".join(map(re.escape, files))
    return re.sub(rf'(?<![\w.-])(?P<name>{names})\b(", line (?P<line>\d{{1,7}}))?', renamed, errors)


def input_path(student: str, problem: str) -> Path:
    """Where a long input lies within a folder of results."""
    return Path("inputs", student, f"{problem}.in")


def result_text(grade: Grade, title: str, writer: Writer) -> str:
    """The grade as a letter gives it: a heading, and the feedback."""
    result = [writer.say(f"word.{grade.verdict}")]
    if grade.score is not None:
        if grade.verdict in ("ERROR", "NOT_GRADED"):  # the score is the teacher's
            result = []
        result.append(f"{writer.number(grade.score)}/100")
    return f"== {title}: {', '.join(result)} ==\n{grade.feedback}"
