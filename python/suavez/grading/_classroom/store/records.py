"""A grade with all that a class keeps beside it, and when a new one replaces an old one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from suavez.grading._classroom.intake.students import Identity
from suavez.grading._classroom.matching.works import Entry
from suavez.grading._feedback.notes import Feedback
from suavez.grading._grade import Grade

Conditions = Mapping[str, Any]
"""The settings that a grade was made with, its seed, and whether it was `sandboxed`."""
LATER_SETTINGS = {"lenient": False, "languages": None, "hide_tests": False, "no_hide_tests": False}
"""What a grade from before each of them was made with."""


@dataclass(frozen=True, kw_only=True)
class GradeRecord:
    """The oldest folders stored only `grade` and `conditions`, so the rest may be unset."""

    grade: Grade
    conditions: Conditions
    feedback: Feedback | None = None
    fingerprint: str | None = None
    """A digest of everything that the grade rests on."""
    submission: str | None = None
    """The `digest` of the work that was graded."""
    exercise: str | None = None
    """The fingerprint of the exercise that a program was graded on."""
    behaviour: str | None = None
    failed_tests: Sequence[str] = ()
    name: str = ""
    """The student's name."""
    title: str = ""
    """The exercise's title."""
    identity: Identity | None = None
    protected_submissions: Sequence[str] | None = None
    """For a record with no score: the submissions whose earlier score it must not erase.

    It is None where that cannot be told, and then no score is erased.
    """
    long_input: bytes | None = None
    """What a store is to write to `grade.input_file`. It is not read back."""
    was_outdated: bool = False
    """Whether the last run found it stale. A run without its exercise cannot tell."""
    outdated: "GradeRecord | None" = None
    """In a report, the stale record that this one stands in for."""
    graded: Grade | None = None
    """In a report, the grader's own grade, where some row of the teacher's applies."""
    comments: Sequence[str] = ()
    withheld: float | None = None
    """The teacher's score, if it was set for another program than today's."""

    @property
    def entry(self) -> Entry:
        return Entry(self.grade.student, self.grade.problem)

    @property
    def has_score(self) -> bool:
        return self.grade.score is not None

    @property
    def graders(self) -> Grade:
        """The grade before any adjustment."""
        return self.graded or self.grade

    @property
    def is_adjusted(self) -> bool:
        return self.has_score and self.grade.score != self.graders.score

    @property
    def scores_a_program(self) -> bool:
        return self.graders.score is not None and self.graders.verdict != "MISSING"

    @property
    def teachers_text(self) -> str:
        """The feedback with whatever the letter leaves out."""
        return self.feedback.as_text() if self.feedback else self.graders.feedback

    def replaces(self, old: "GradeRecord | None") -> bool:
        """A failure to grade erases a score only if the program that earned it is gone."""
        if self.has_score:
            return True
        if old is None or not old.has_score or old.grade.verdict == "MISSING":
            return True  # there is nothing to lose
        if self.protected_submissions is None or old.submission is None:
            return False  # the program may still be there
        return old.submission not in self.protected_submissions


@dataclass(frozen=True)
class Ledger:
    """What a folder remembers of the teacher's rows, and of its own uploads."""

    scores: Mapping[str, tuple[int, str]] = field(default_factory=dict)
    """By student, exercise and score: how many rows set it, and for which program's digest."""
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By a row's student, exercise and `when`: the digests of the programs that it has selected."""
    uploaded: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By student: the marks of ours that the course system may have, oldest first."""


@dataclass(frozen=True)
class Kept:
    """What a folder has from the runs so far."""

    records: Mapping[Entry, GradeRecord] = field(default_factory=dict)
    fits: Mapping[str, float] = field(default_factory=dict)
    """How well programs did on samples, from 0 to 1, so that matching need not run them again."""
    seed: int | None = None
    """The seed of the latest run."""
    ledger: Ledger = Ledger()

    @property
    def problems(self) -> list[str]:
        return [entry.problem for entry in self.records]

    def standing(self, record: GradeRecord) -> GradeRecord:
        """The record that counts once `record` has been saved: itself, or the one before."""
        if record.replaces(self.records.get(record.entry)):
            return record
        return self.records[record.entry]
