"""A class's results: the records, in a row for each student. Every report is made from these."""

from collections import Counter
from collections.abc import Iterator, Sequence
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
from suavez.grading._classroom.store.records import GradeRecord, Kept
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


class Results:
    def __init__(
        self,
        kept: Kept,
        roster: Roster,
        basis: Basis,
        weights: Weights,
        scale: float,
        gradebook: Gradebook | None,
    ) -> None:
        self.roster = roster
        self.conditions = basis.conditions
        self.writer = Writer(basis.conditions["lang"])
        self.weights = weights
        self.scale = scale
        self.gradebook = gradebook
        self.set_aside: Sequence[Path] = ()
        """Where the reports went that could not be renewed."""
        self._basis = basis
        graded = [one for one in kept.records.values() if one.grade.verdict != "NOT_GRADED"]
        self.titles = _titles(graded, roster, self.writer.lang)
        """Each exercise's title by its name, in the order of the reports."""
        self.rows = list(self._rows(graded))

    @property
    def records(self) -> list[GradeRecord]:
        return [record for row in self.rows for record in row.records]

    @property
    def stale(self) -> list[GradeRecord]:
        """The records whose score was not made again, though what it rests on has changed."""
        return [record for record in self.records if record.outdated]

    def never_passed(self) -> Iterator[tuple[str, list[str]]]:
        """Each exercise with no solution to vouch for it, and its tests that everyone fails."""
        for exercise in self.roster.exercises:
            own = [record for record in self.records if record.grade.problem == exercise.name]
            failed = [record.failed_tests for record in own if record.scores_a_program]
            if failed and not exercise.is_proven:
                common = set(failed[0]).intersection(*failed)
                if tests := [test for test in failed[0] if test in common]:
                    yield exercise.name, tests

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

    def _rows(self, records: Sequence[GradeRecord]) -> Iterator[StudentResults]:
        """A student has a record for every exercise. One who has left keeps only their scores."""
        present = {student.key: student for student in self.roster.students}
        shown = {
            record.entry: record
            for record in _showing_shared_behaviours(records)
            if record.has_score or record.grade.student in present
        }
        for key in sorted(set(present) | {entry.student for entry in shown}, key=alphabetical):
            entries = [Entry(key, problem) for problem in self.titles]
            own = [shown.get(entry) or self._not_graded(entry) for entry in entries]
            student = present.get(key) or _student_who_left(own)
            # A kept record may have an earlier name of the student's, and is given today's.
            own = [replace(record, name=student.name, identity=student.identity) for record in own]
            own = [self._unless_outdated(record) for record in own]
            share = share_earned([record.grade for record in own], self.weights)
            stale = [record.grade.problem for record in own if record.outdated]
            is_stale = any(weight_of(problem, self.weights) for problem in stale)
            if key not in present:
                own = [record for record in own if record.has_score or record.outdated]
            yield StudentResults(student, own, share, is_stale)

    def _not_graded(self, entry: Entry) -> GradeRecord:
        judgement = Judgement.unrun(self.writer, "NOT_GRADED")
        grade = judgement.grade(*entry)
        return GradeRecord(grade=grade, conditions=self.conditions, feedback=judgement.feedback)

    def _unless_outdated(self, record: GradeRecord) -> GradeRecord:
        """The record, or what every report shows in place of an outdated score."""
        if not self._basis.is_outdated(record, self.roster):
            return record
        feedback = Feedback([Note(self.writer.say("feedback.outdated"))])
        grade = Judgement("NOT_GRADED", None, feedback).grade(*record.entry)
        return replace(record, grade=grade, feedback=feedback, behaviour=None, outdated=record)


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


def _student_who_left(records: Sequence[GradeRecord]) -> Student:
    record = next(one for one in records if one.has_score)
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
