"""A class's results: the records, in a row for each student. Every report is made from these."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from suavez.grading._classroom.intake.gradebooks import Gradebook
from suavez.grading._classroom.intake.layouts import identity_from_key
from suavez.grading._classroom.intake.students import Student, alphabetical
from suavez.grading._classroom.matching import Roster
from suavez.grading._classroom.matching.works import Entry
from suavez.grading._classroom.reports.marks import Weights, share_earned, weight_of, written
from suavez.grading._classroom.store.records import Conditions, Record
from suavez.grading._classroom.store.staleness import Basis
from suavez.grading._exercises import builtin
from suavez.grading._judging.judgement import Judgement
from suavez.grading._messages import Writer


@dataclass(frozen=True)
class Row:
    student: Student
    records: Sequence[Record]
    share: Fraction | None
    """The share of the full mark that the student earned, or None while a score is lacking."""
    is_stale: bool = False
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
    rows: Sequence[Row]
    stale: Sequence[Record]
    """The scores that were not made again, though something that they rest on has changed."""
    weights: Weights
    scale: float
    gradebook: Gradebook | None

    @property
    def records(self) -> list[Record]:
        return [record for row in self.rows for record in row.records]

    @property
    def writer(self) -> Writer:
        return Writer(self.conditions["lang"])

    def was_sent(self, record: Record) -> bool:
        """Whether the student handed in something for that exercise."""
        if record.grade.verdict == "NOT_GRADED":
            work = self.roster.works.get(record.entry)
            return bool(work and (work.match or work.doubts))
        return record.grade.verdict != "MISSING"

    def mark(self, share: Fraction | None) -> str:
        """A share of the full mark, written on the class's scale. No share gives an empty text."""
        if share is None:
            return ""
        return written(share, self.scale, self.writer.decimal_sign)


def results_of(
    stored: Iterable[Record],
    roster: Roster,
    basis: Basis,
    *,
    weights: Weights,
    scale: float,
    gradebook: Gradebook | None,
) -> Results:
    records = [record for record in stored if record.grade.verdict != "NOT_GRADED"]
    titles = _titles(records, roster, basis.conditions["lang"])
    # A record with no fingerprint is too old to tell whether anything has changed.
    stale = [
        record for record in records if record.fingerprint and basis.is_stale(record, roster.works)
    ]
    outdated = {
        record.grade.student for record in stale if weight_of(record.grade.problem, weights)
    }
    rows = _rows(records, roster.students, titles, weights, basis.conditions)
    return Results(
        roster=roster,
        conditions=basis.conditions,
        titles=titles,
        rows=[replace(row, is_stale=row.student.key in outdated) for row in rows],
        stale=stale,
        weights=weights,
        scale=scale,
        gradebook=gradebook,
    )


def _titles(records: Sequence[Record], roster: Roster, lang: str) -> dict[str, str]:
    """Today's exercises, and any other that someone has a score in. Built-in ones come first."""
    titles = {}
    for record in records:
        if record.has_score:
            titles[record.grade.problem] = record.title or record.grade.problem
    for exercise in roster.exercises:
        titles[exercise.name] = exercise.title(lang)
    built_in = [rules.name for rules in builtin.RULES if rules.name in titles]
    others = sorted(problem for problem in titles if problem not in built_in)
    return {problem: titles[problem] for problem in built_in + others}


def _rows(
    records: Sequence[Record],
    students: Sequence[Student],
    problems: Collection[str],
    weights: Weights,
    conditions: Conditions,
) -> list[Row]:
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
        share = share_earned([record.grade for record in own], weights)
        if key in present:
            rows.append(_row(present[key], own, share))
        else:
            scored = [record for record in own if record.has_score]
            rows.append(_row(_student_who_left(scored[0]), scored, share))
    return rows


def _row(student: Student, records: Sequence[Record], share: Fraction | None) -> Row:
    """A kept record may have an earlier name of the student's, and is given today's."""
    named = [replace(record, name=student.name, identity=student.identity) for record in records]
    return Row(student, named, share)


def _student_who_left(record: Record) -> Student:
    key = record.grade.student
    return Student(key, record.name or key, record.identity or identity_from_key(key))


def _showing_shared_behaviours(records: Sequence[Record]) -> list[Record]:
    """A grade shows its `behaviour` only where another program has it too."""
    counts = Counter(record.behaviour for record in records)
    showing = []
    for record in records:
        behaviour = record.behaviour if counts[record.behaviour] > 1 else None
        showing.append(replace(record, grade=replace(record.grade, behaviour=behaviour)))
    return showing


def _not_graded(entry: Entry, conditions: Conditions) -> Record:
    judgement = Judgement.unrun(Writer(conditions["lang"]), "NOT_GRADED")
    grade = judgement.grade(entry.student, entry.problem)
    return Record(grade=grade, conditions=conditions, feedback=judgement.feedback)
