"""A class's results, as every report reads them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from suavez.grading._classroom.downloads import Identity, Student, alphabetical, identity_of
from suavez.grading._classroom.gradebooks import Gradebook
from suavez.grading._classroom.kept import Conditions, Record
from suavez.grading._classroom.marks import share
from suavez.grading._classroom.roster import Entry, Work
from suavez.grading._judging.judgement import Judgement
from suavez.grading._messages import Writer


class Row(NamedTuple):
    key: str
    name: str
    identity: Identity
    records: list[Record]
    share: Fraction | None
    """Of the full mark."""
    sent_nothing: bool


@dataclass(frozen=True)
class Book:
    conditions: Conditions
    titles: Mapping[str, str]
    """Of the exercises, in order."""
    rows: list[Row]
    works: Mapping[Entry, Work]
    """Of this run's students and exercises."""
    unmatched: list[str]
    stale: list[Record]
    """Scores that were not made again, though the submission or the settings changed."""
    weights: Mapping[str, Fraction]
    scale: float
    gradebook: Gradebook | None

    @property
    def records(self) -> list[Record]:
        return [record for row in self.rows for record in row.records]

    def uploaded(self) -> dict[Identity, Fraction]:
        marked = (row for row in self.rows if not row.sent_nothing)
        return {row.identity: row.share for row in marked if row.share is not None}

    def left_out_of_upload(self) -> Iterator[tuple[str, list[str]]]:
        """Keys of [upload] in messages.toml, each with whom it is about."""
        if not self.gradebook:
            return
        lines, marks = self.gradebook.lines, self.uploaded()
        sent = {row.identity: row.name for row in self.rows if not row.sent_nothing}
        names = {
            "sent_nothing": [line.name for who, line in lines.items() if who not in sent],
            "no_row": [name for who, name in sent.items() if who not in lines],
            "no_mark": [name for who, name in sent.items() if who in lines and who not in marks],
            "locked": [sent[who] for who, line in lines.items() if who in marks and line.is_locked],
        }
        yield from ((key, people) for key, people in names.items() if people)

    def notices(self) -> Iterator[str]:
        say = Writer("en").say
        for record in self.stale:
            yield f"{', '.join(record.entry)}: this score is from before a change; grade it again"
        for key, people in self.left_out_of_upload():
            yield f"{say(f'upload.{key}', count=len(people))}: {'; '.join(people)}"


def rows_of(
    students: Sequence[Student],
    problems: Collection[str],
    records: Sequence[Record],
    weights: Mapping[str, Fraction],
    conditions: Conditions,
) -> list[Row]:
    """Each student has a record for every exercise; one who has left keeps only their scores."""
    present, writer = {student.key: student for student in students}, Writer(conditions["lang"])
    counts, known = Counter(record.behaviour for record in records), dict[Entry, Record]()
    for record in records:
        if record.grade.student in present or record.grade.score is not None:
            # A grade shows its behaviour only where another program has it too.
            shared = record.behaviour if counts[record.behaviour] > 1 else None
            known[record.entry] = replace(record, grade=replace(record.grade, behaviour=shared))

    def unreached(entry: Entry) -> Record:
        grade, feedback = Judgement.unrun(writer, "NOT_GRADED").grade(*entry, writer, None)
        return Record(grade, conditions, feedback)

    rows = []
    for key in sorted({*present, *(e.student for e in known)}, key=alphabetical):
        own = [known.get(entry) or unreached(entry) for entry in (Entry(key, p) for p in problems)]
        mark = share([record.grade for record in own], weights)
        if not (student := present.get(key)):
            own = [record for record in own if record.entry in known]
            student = Student(key, own[0].name or key, own[0].identity or identity_of(key))
        own = [replace(record, name=student.name, identity=student.identity) for record in own]
        sent_nothing = not student.files and all(r.grade.verdict == "MISSING" for r in own)
        rows.append(Row(key, student.name, student.identity, own, mark, sent_nothing))
    return rows
