"""What a student has for an exercise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from suavez.grading._classroom.intake.students import Student
from suavez.grading._classroom.intake.submissions import Doubt
from suavez.grading._classroom.matching.placement import Match
from suavez.grading._exercise import Exercise
from suavez.grading._running.sources import Source


class Entry(NamedTuple):
    """A place in the class's table of grades: a student's key and an exercise's name."""

    student: str
    problem: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Work:
    """One student's work on one exercise. With neither a match nor a doubt, it is missing."""

    student: Student
    exercise: Exercise
    match: Match | None = None
    doubts: Sequence[Doubt] = ()
    all_digests: Sequence[str] = ()
    """The digests of all the student's programs, whichever exercise they are for."""

    @property
    def entry(self) -> Entry:
        return Entry(self.student.key, self.exercise.name)

    @property
    def source(self) -> Source | None:
        """The program to grade, if exactly one was matched."""
        if self.match and len(self.match.programs) == 1:
            return self.match.programs[0].source
        return None

    @property
    def digest(self) -> str:
        """It is equal for works whose matched programs are identical, and empty with no match."""
        if not self.match:
            return ""
        return "+".join(program.source.digest for program in self.match.programs)
