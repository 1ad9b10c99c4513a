"""The mistakes that a program makes: each as the report words it, and as an adjustment names it."""

from typing import NamedTuple

from suavez.grading._classroom.store.records import GradeRecord
from suavez.grading._classroom.store.snapshot import HandIn
from suavez.grading._feedback.notes import unexplained
from suavez.grading._messages import Writer

_OVER_A_LIMIT = "TLE", "MLE", "OLE"


class Mistake(NamedTuple):
    name: str
    phrase: str
    explanation: str = ""


def is_not_started(record: GradeRecord, hand_in: HandIn) -> bool:
    is_graded = record.scores_a_program and record.submission == hand_in.digest
    return hand_in.likeness.is_starter and is_graded and record.graders.verdict != "AC"


def mistakes_of(record: GradeRecord, hand_in: HandIn, writer: Writer) -> list[Mistake]:
    """A program that fails has at least one."""
    grade = record.graders
    if is_not_started(record, hand_in):
        return [Mistake("not_started", writer.say("outcome.not_started"))]
    by_name: dict[str, Mistake] = {}
    for note in record.feedback.notes if record.feedback else ():
        if note.topic:
            name = note.name or writer.name_of_topic(note.topic)
            by_name.setdefault(name, Mistake(name, note.topic, note.text))
    mistakes = list(by_name.values())
    if not mistakes and grade.mistake:  # an older folder kept only their names
        mistakes = [Mistake(name, unexplained(writer, name)) for name in grade.mistake.split("+")]
    if grade.verdict in _OVER_A_LIMIT:
        mistakes.append(Mistake(grade.verdict, writer.say(f"outcome.{grade.verdict}")))
    if not mistakes and record.scores_a_program and grade.verdict != "AC":
        phrase = writer.say("report.unrecognised", outcome=writer.say(f"outcome.{grade.verdict}"))
        mistakes.append(Mistake(f"unrecognised.{grade.verdict}", phrase))
    return mistakes
