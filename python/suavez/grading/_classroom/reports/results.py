"""A class's results: the records, in a row for each student. Every report is made from these."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from suavez.grading._catalog import BUILT_IN_NAMES
from suavez.grading._classroom.intake.gradebooks import gradebook_in
from suavez.grading._classroom.intake.layouts import identity_from_key, key_of
from suavez.grading._classroom.intake.students import alphabetical
from suavez.grading._classroom.matching.works import Entry
from suavez.grading._classroom.reports.adjusting import Adjuster
from suavez.grading._classroom.reports.marks import share_earned, weight_of, written
from suavez.grading._classroom.reports.selecting import Target, rules_of
from suavez.grading._classroom.store.adjustments import Adjustment
from suavez.grading._classroom.store.records import GradeRecord, Kept
from suavez.grading._classroom.store.snapshot import ExerciseFacts, HandIn, Member, Snapshot
from suavez.grading._feedback.judgement import Judgement
from suavez.grading._feedback.notes import Feedback, Note
from suavez.grading._messages import Writer


@dataclass(frozen=True)
class StudentResults:
    student: Member
    records: Sequence[GradeRecord]
    share: Fraction | None = None
    """The share of the full mark that the student earned, or None while a score is lacking."""
    is_stale: bool = False
    """Whether a score that counts in the mark is from before a change."""
    sent_nothing: bool = True
    """It is False too once the teacher has given them points of their own."""
    comments: Sequence[str] = ()
    """The teacher's, on several exercises at once."""


class Results:
    """`earlier` is the snapshot that the last reports were made from.

    Raises SetupError for an adjustment whose student or exercise is not in the class.
    """

    def __init__(
        self, kept: Kept, snapshot: Snapshot, earlier: Snapshot, adjustments: Sequence[Adjustment]
    ) -> None:
        self.snapshot = snapshot
        self.ledger = kept.ledger
        self.conditions = snapshot.conditions
        self.writer = Writer(self.conditions["lang"])
        self.weights = {problem: Fraction(weight) for problem, weight in snapshot.weights.items()}
        self.scale = snapshot.scale
        self.gradebook = gradebook_in(snapshot.gradebook) if snapshot.gradebook else None
        self.set_aside: Sequence[Path] = ()
        """Where the reports went that could not be renewed."""
        self.edited: Sequence[Path] = ()
        """Where those went that had been edited by hand."""

        graded = [one for one in kept.records.values() if one.grade.verdict != "NOT_GRADED"]
        self.members = self._everyone(list(kept.records.values()))
        exercises = {one.grade.problem: ExerciseFacts(one.title) for one in graded if one.has_score}
        exercises |= snapshot.exercises
        self._rules = rules_of(adjustments, list(self.members.values()), exercises)
        self.titles = _titles(exercises, graded, {rule.problem for rule in self._rules})
        """Each exercise's title by its name, in the order of the reports."""
        self._senders = {one.grade.student for one in graded if one.grade.verdict != "MISSING"}
        targets = self._targets(graded)
        self._sent_nothing = {key for key, own in targets.items() if self._has_nothing(own)}
        everyones = [target for own in targets.values() for target in own]
        self.adjuster = Adjuster(
            self._rules, everyones, self._sent_nothing, kept.ledger, snapshot, earlier
        )
        self.rows = [self._row(own) for own in targets.values()]
        self.records = [record for row in self.rows for record in row.records]

    @property
    def stale(self) -> list[GradeRecord]:
        """The records whose score was not made again, though what it rests on has changed."""
        return [one for one in self.records if _is_stale(one) and one.withheld is None]

    @property
    def is_for_moodle(self) -> bool:
        return any(row.student.identity.system == "moodle" for row in self.rows)

    @property
    def withheld(self) -> list[GradeRecord]:
        return [record for record in self.records if record.withheld is not None]

    @property
    def unscored(self) -> list[GradeRecord]:
        return [one for one in self.records if one.grade.verdict == "ERROR" and not one.has_score]

    @cached_property
    def whole_class(self) -> list[StudentResults]:
        """The rows, and one with no mark for whoever is only in the gradebook."""
        rows = {row.student.key: row for row in self.rows}
        listed = self.gradebook.lines if self.gradebook else {}
        for key, member in self.members.items():
            if key not in rows and member.identity in listed:
                missing = [self._unrun(Entry(key, problem), "MISSING") for problem in self.titles]
                rows[key] = StudentResults(member, missing)
        return [rows[key] for key in sorted(rows, key=alphabetical)]

    @cached_property
    def unmatched(self) -> list[str]:
        """The files that are not graded, and that no record tells of."""
        told = set()
        for key, member in self.members.items():
            for hand_in in member.hand_ins.values():
                paths = [*hand_in.doubtful, *(file.path for file in hand_in.files)]
                told |= {f"{key}/{path}" for path in paths}
        return [path for path in self.snapshot.unmatched if path not in told]

    def never_passed(self) -> Iterator[tuple[str, list[str]]]:
        """Each exercise with no solution to vouch for it, and its tests that everyone fails."""
        for problem, facts in self.snapshot.exercises.items():
            own = [record for record in self.records if record.grade.problem == problem]
            failed = [record.failed_tests for record in own if record.scores_a_program]
            if failed and facts.is_current and not facts.is_proven:
                common = set(failed[0]).intersection(*failed)
                if tests := [test for test in failed[0] if test in common]:
                    yield problem, tests

    def student_of(self, record: GradeRecord) -> Member:
        return self.members[record.grade.student]

    def hand_in(self, record: GradeRecord) -> HandIn:
        return self.student_of(record).hand_in(record.grade.problem)

    def was_sent(self, record: GradeRecord) -> bool:
        """Whether the student handed in something for that exercise."""
        if record.graders.verdict != "NOT_GRADED":
            return record.graders.verdict != "MISSING"
        if record.grade.problem not in self.student_of(record).hand_ins and record.outdated:
            return self.was_sent(record.outdated)
        hand_in = self.hand_in(record)
        return bool(hand_in.files or hand_in.doubtful)

    def mark(self, share: Fraction | None) -> str:
        """A share of the full mark, written on the class's scale. No share gives an empty text."""
        if share is None:
            return ""
        return written(share, self.scale, self.writer.decimal_sign)

    def _everyone(self, records: Sequence[GradeRecord]) -> dict[str, Member]:
        """All whom a run, a record or the gradebook knows, by their keys."""
        members = {member.identity: member for member in self.snapshot.members}
        keys = {member.key for member in self.snapshot.members}
        for record in records:
            key = record.grade.student
            identity = record.identity or identity_from_key(key)
            if key not in keys and (record.has_score or identity not in members):
                members[identity] = Member(key, record.name or key, identity)
        for identity, line in self.gradebook.lines.items() if self.gradebook else ():
            members.setdefault(identity, Member(key_of(line.name, identity), line.name, identity))
        return {member.key: member for member in members.values()}

    def _targets(self, records: Sequence[GradeRecord]) -> dict[str, list[Target]]:
        """One for every exercise. Who has left with no score, and is on no list, is dropped."""
        by_entry = {record.entry: record for record in _showing_shared_behaviours(records)}
        keys = {rule.student for rule in self._rules if rule.student}
        keys |= {key for key, member in self.members.items() if member.is_present}
        listed = self.gradebook.lines if self.gradebook else {}
        for record in records:
            if record.has_score or record.identity in listed:
                keys.add(record.grade.student)
        targets = defaultdict(list)
        for key in sorted(keys & self.members.keys(), key=alphabetical):
            member = self.members[key]
            is_only_listed = not member.hand_ins and key not in self._senders
            for problem in self.titles:
                entry = Entry(key, problem)
                verdict = "MISSING" if is_only_listed else "NOT_GRADED"
                record = by_entry.get(entry) or self._unrun(entry, verdict)
                # A kept record may have an earlier name of the student's, and is given today's.
                record = replace(record, name=member.name, identity=member.identity)
                targets[key].append(Target(member, self._unless_outdated(record)))
        return targets

    def _has_nothing(self, targets: Sequence[Target]) -> bool:
        member = targets[0].member
        own = [rule.row for rule in self._rules if rule.student == member.key]
        is_all_missing = all(target.record.grade.verdict == "MISSING" for target in targets)
        return is_all_missing and not member.has_files and not any(row.has_points for row in own)

    def _row(self, targets: Sequence[Target]) -> StudentResults:
        member = targets[0].member
        records = [self.adjuster.adjusted(target) for target in targets]
        share = share_earned([record.grade for record in records], self.weights)
        stale = [record.grade.problem for record in records if _is_stale(record)]
        if not member.is_present:
            records = [
                one
                for one in records
                if one.grade.verdict != "NOT_GRADED" or one.outdated or one.graded
            ]
        return StudentResults(
            student=member,
            records=records,
            share=share,
            is_stale=any(weight_of(problem, self.weights) for problem in stale),
            sent_nothing=member.key in self._sent_nothing,
            comments=self.adjuster.general_comments.get(member.key, ()),
        )

    def _unrun(self, entry: Entry, verdict: str) -> GradeRecord:
        judgement = Judgement.unrun(self.writer, verdict)
        grade = judgement.grade(*entry)
        return GradeRecord(grade=grade, conditions=self.conditions, feedback=judgement.feedback)

    def _unless_outdated(self, record: GradeRecord) -> GradeRecord:
        """The record, or what every report shows in place of an outdated score."""
        if not record.was_outdated:
            return record
        feedback = Feedback([Note(self.writer.say("feedback.outdated"))])
        grade = Judgement("NOT_GRADED", None, feedback).grade(*record.entry)
        return replace(
            record, grade=grade, feedback=feedback, behaviour=None, failed_tests=(), outdated=record
        )


def _is_stale(record: GradeRecord) -> bool:
    return record.withheld is not None or bool(record.outdated and not record.has_score)


def _titles(
    exercises: dict[str, ExerciseFacts], records: Sequence[GradeRecord], adjusted: Collection[str]
) -> dict[str, str]:
    """Today's exercises, and any other that someone has a score in. Built-in ones come first."""
    shown = {record.grade.problem for record in records if record.has_score}
    shown |= {name for name, facts in exercises.items() if facts.is_current or name in adjusted}
    built_in = [name for name in BUILT_IN_NAMES if name in shown]
    others = sorted(shown.difference(built_in))
    return {problem: exercises[problem].title or problem for problem in built_in + others}


def _showing_shared_behaviours(records: Sequence[GradeRecord]) -> list[GradeRecord]:
    """A grade shows its `behaviour` only where another program has it too."""
    counts = Counter(record.behaviour for record in records)
    showing = []
    for record in records:
        behaviour = record.behaviour if counts[record.behaviour] > 1 else None
        showing.append(replace(record, grade=replace(record.grade, behaviour=behaviour)))
    return showing
