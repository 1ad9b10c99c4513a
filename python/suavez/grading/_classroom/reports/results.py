"""A class's results: the records, in a row for each student. Every report is made from these."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from suavez.grading._catalog import BUILT_IN_NAMES
from suavez.grading._classroom.intake.gradebooks import Gradebook
from suavez.grading._classroom.intake.layouts import identity_from_key
from suavez.grading._classroom.intake.students import Student, alphabetical
from suavez.grading._classroom.matching import Roster
from suavez.grading._classroom.matching.works import Entry
from suavez.grading._classroom.reports.marks import Weights, share_earned, weight_of, written
from suavez.grading._classroom.store.records import Conditions, GradeRecord
from suavez.grading._classroom.store.staleness import Basis
from suavez.grading._feedback.judgement import Judgement
from suavez.grading._feedback.notes import Feedback, Note
from suavez.grading._messages import Writer


@dataclass(frozen=True)
class StudentResults:
    student: Student
    records: Sequence[GradeRecord]
    share: Fraction | None
    """The share of the full mark that the student earned, or None while a score is lacking."""
    is_stale: bool
    """Whether a score that counts in the mark is stale."""

    @property
    def sent_nothing(self) -> bool:
        is_all_missing = all(record.grade.verdict == "MISSING" for record in self.records)
        return is_all_missing and not self.student.files


@dataclass(frozen=True, kw_only=True)
class Results:
    roster: Roster
    conditions: Conditions
    titles: Mapping[str, str]
    """Each exercise's title by its name, in the order of the reports."""
    rows: Sequence[StudentResults]
    weights: Weights
    scale: float
    gradebook: Gradebook | None
    set_aside: Sequence[Path] = ()
    """Where the reports went that could not be renewed."""

    @property
    def records(self) -> list[GradeRecord]:
        return [record for row in self.rows for record in row.records]

    @property
    def stale(self) -> list[GradeRecord]:
        """The records whose score was not made again, though what it rests on has changed."""
        return [record for record in self.records if record.outdated]

    @property
    def writer(self) -> Writer:
        return Writer(self.conditions["lang"])

    def was_sent(self, record: GradeRecord) -> bool:
        """Whether the student handed in something for that exercise."""
        if record.grade.verdict == "NOT_GRADED":
            work = self.roster.works.get(record.entry)
            if not work and record.outdated:
                return self.was_sent(record.outdated)
            return bool(work and (work.match or work.doubts))
        return record.grade.verdict != "MISSING"

    def mark(self, share: Fraction | None) -> str:
        """A share of the full mark, written on the class's scale. No share gives an empty text."""
        if share is None:
            return ""
        return written(share, self.scale, self.writer.decimal_sign)


def results_of(
    stored: Iterable[GradeRecord],
    roster: Roster,
    basis: Basis,
    *,
    weights: Weights,
    scale: float,
    gradebook: Gradebook | None,
) -> Results:
    records = [record for record in stored if record.grade.verdict != "NOT_GRADED"]
    titles = _titles(records, roster, basis.conditions["lang"])
    stale = {record.entry for record in records if basis.is_outdated(record, roster)}
    rows = _rows(records, roster.students, titles, weights, basis.conditions, stale)
    return Results(
        roster=roster,
        conditions=basis.conditions,
        titles=titles,
        rows=rows,
        weights=weights,
        scale=scale,
        gradebook=gradebook,
    )


def _titles(records: Sequence[GradeRecord], roster: Roster, lang: str) -> dict[str, str]:
    """Today's exercises, and any other that someone has a score in. Built-in ones come first."""
    titles = {}
    for record in records:
        if record.has_score:
            titles[record.grade.problem] = record.title or record.grade.problem
    for exercise in roster.exercises:
        titles[exercise.name] = exercise.title(lang)
    built_in = [name for name in BUILT_IN_NAMES if name in titles]
    others = sorted(problem for problem in titles if problem not in built_in)
    return {problem: titles[problem] for problem in built_in + others}


def _rows(
    records: Sequence[GradeRecord],
    students: Sequence[Student],
    problems: Collection[str],
    weights: Weights,
    conditions: Conditions,
    stale: Collection[Entry],
) -> list[StudentResults]:
    """A student has a record for every exercise. One who has left keeps only their scores."""
    present = {student.key: student for student in students}
    shown = {
        record.entry: record
        for record in _showing_shared_behaviours(records)
        if record.has_score or record.grade.student in present
    }
    keys = set(present) | {entry.student for entry in shown}
    rows = []
    for key in sorted(keys, key=alphabetical):
        entries = [Entry(key, problem) for problem in problems]
        own = [shown.get(entry) or _not_graded(entry, conditions) for entry in entries]
        student = present.get(key) or _student_who_left(next(one for one in own if one.has_score))
        # A kept record may have an earlier name of the student's, and is given today's.
        own = [replace(record, name=student.name, identity=student.identity) for record in own]
        own = [_withheld(one, conditions) if one.entry in stale else one for one in own]
        share = share_earned([record.grade for record in own], weights)
        is_stale = any(one.outdated and weight_of(one.grade.problem, weights) for one in own)
        if key not in present:
            own = [record for record in own if record.has_score or record.outdated]
        rows.append(StudentResults(student, own, share, is_stale))
    return rows


def _withheld(stale: GradeRecord, conditions: Conditions) -> GradeRecord:
    """What every report shows in place of an outdated score."""
    feedback = Feedback([Note(Writer(conditions["lang"]).say("feedback.outdated"))])
    grade = Judgement("NOT_GRADED", None, feedback).grade(*stale.entry)
    return replace(stale, grade=grade, feedback=feedback, behaviour=None, outdated=stale)


def _student_who_left(record: GradeRecord) -> Student:
    key = record.grade.student
    return Student(key, record.name or key, record.identity or identity_from_key(key))


def _showing_shared_behaviours(records: Sequence[GradeRecord]) -> list[GradeRecord]:
    """A grade shows its `behaviour` only where another program has it too."""
    counts = Counter(record.behaviour for record in records)
    showing = []
    for record in records:
        behaviour = record.behaviour if counts[record.behaviour] > 1 else None
        showing.append(replace(record, grade=replace(record.grade, behaviour=behaviour)))
    return showing


def _not_graded(entry: Entry, conditions: Conditions) -> GradeRecord:
    judgement = Judgement.unrun(Writer(conditions["lang"]), "NOT_GRADED")
    grade = judgement.grade(entry.student, entry.problem)
    return GradeRecord(grade=grade, conditions=conditions, feedback=judgement.feedback)
