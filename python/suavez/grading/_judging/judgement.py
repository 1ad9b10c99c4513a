"""What became of one program, whoever wrote it."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from suavez._printable import printable
from suavez.grading._files import replace_files
from suavez.grading._grade import Grade
from suavez.grading._judging.feedback import Feedback, Note, is_cut_short
from suavez.grading._messages import Writer


@dataclass(frozen=True)
class Judgement:
    verdict: str
    score: int | None
    feedback: Feedback
    mistake: str | None = None
    behaviour: str | None = None
    """Equal for wrong programs that do the same on every case."""
    texts: tuple[bytes, bytes, bytes] | None = None
    """The failing input, its answer, and what the program printed."""

    @classmethod
    def unrun(cls, writer: Writer, verdict: str, reason: str = "") -> "Judgement":
        said = Note(writer.say(f"verdict.{verdict}", reason=printable(reason)))
        return cls(verdict, 0 if verdict == "MISSING" else None, Feedback([said]))

    def grade(
        self, student: str, problem: str, writer: Writer, out: Path | None
    ) -> tuple[Grade, Feedback]:
        """A long failing input is saved under `out`, or else in a temporary folder."""
        feedback, input_file = self.feedback, None
        if self.texts and is_cut_short(self.texts[0]):
            name = Path("inputs", student, f"{problem}.in")
            file = (out or Path(tempfile.mkdtemp(prefix="suavez-"))) / name
            replace_files({file: self.texts[0]})
            input_file = (name if student and out else file).as_posix()
            whole = Note(writer.say("feedback.whole_input", file=input_file))
            feedback = Feedback([*feedback.notes, whole], feedback.blocks)
        texts = [text.decode(errors="backslashreplace") for text in self.texts or ()]
        input, expected, got = texts or (None, None, None)
        result = self.verdict, self.score, self.mistake, feedback.as_text()
        return Grade(student, problem, *result, input, expected, got, input_file), feedback


def result_text(grade: Grade, title: str, writer: Writer) -> str:
    score = "" if grade.score is None else f", {grade.score}/100"
    return f"== {title}: {writer.say(f'word.{grade.verdict}')}{score} ==\n{grade.feedback}"
