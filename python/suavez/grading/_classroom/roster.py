"""The class, with what each student has for each exercise."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from suavez.grading._classroom.downloads import Student
from suavez.grading._classroom.placing import Match, Placement, by_name
from suavez.grading._classroom.submissions import Doubt, read_submission
from suavez.grading._errors import MachineFault, described
from suavez.grading._exercises.exercise import Exercise
from suavez.grading._exercises.files import is_answer, is_input
from suavez.grading._judging.fitting import fit
from suavez.grading._judging.judge import Judge
from suavez.grading._memo import Memo, digest
from suavez.grading._running.building import CompileError
from suavez.grading._running.programs import Program
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import FoundProgram, Source


class Entry(NamedTuple):
    student: str
    problem: str


@dataclass(frozen=True, eq=False)
class Work:
    """One student's, for one exercise. With neither a match nor a doubt, it is missing."""

    student: Student
    exercise: Exercise
    match: Match | None = None
    doubts: Sequence[Doubt] = ()
    holds: Sequence[str] = ()
    """The digests of all the student's programs."""

    @property
    def found(self) -> FoundProgram | None:
        return self.match.programs[0] if self.match and len(self.match.programs) == 1 else None


@dataclass
class Roster:
    students: list[Student]
    exercises: list[Exercise] = field(default_factory=list)
    works: dict[Entry, Work] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)
    """Paths from the class's folder."""


class Fitter:
    """Tries programs on samples. `known` results are reused, and new ones added to them."""

    def __init__(self, judge: Judge, known: dict[str, float], conditions: str) -> None:
        self._judge, self._known, self._conditions = judge, known, conditions
        self._built: Memo[Program | None] = Memo()
        self.used: dict[str, float] = {}
        self.faults: dict[str, str] = {}
        """By digest, why a program could not be tried."""

    def __call__(self, source: Source, exercise: Exercise) -> float:
        key = digest(source.digest, exercise.fingerprint, self._conditions)
        try:
            if key not in self._known:
                program = self._built.get(source.digest, lambda: self._build(source))
                ready, _ = self._judge.prepare(exercise)
                self._known[key] = fit(ready, program) if program else 0
        except (MachineFault, OSError) as error:
            self.faults[source.digest] = described(error)
            return 0
        return self.used.setdefault(key, self._known[key])

    def take_built(self, source: Source) -> Program | None:
        return self._built.pop(source.digest)

    def _build(self, source: Source) -> Program | None:
        try:
            return self._judge.build(source, lenient=True)
        except CompileError:
            return None


def make_roster(
    runner: Runner,
    students: list[Student],
    known: Sequence[Exercise],
    asked: Sequence[Exercise],
    required: Sequence[Exercise],
    fitter: Fitter,
    each: Callable[[Callable[[Placement], None], list[Placement]], Iterator[None]],
) -> Roster:
    """Without `asked`, the exercises are the `required` and the `known` that anyone submitted."""
    submissions = [read_submission(student.files, runner.languages) for student in students]
    placements = [Placement(submission, known) for submission in submissions]
    list(each(lambda placement: placement.settle(asked or known, fitter), placements))
    submitted = {*required, *(e for placement in placements for e in placement.matches)}
    roster = Roster(students, list(asked) or [e for e in known if e in submitted])
    for student, submission, placement in zip(students, submissions, placements, strict=True):
        placement.take_the_only(roster.exercises)
        doubts = submission.doubts + [
            Doubt(found.paths[0], "untried" if cause else "unplaced", cause)
            for found in placement.unplaced
            for cause in [fitter.faults.get(found.source.digest, "")]
        ]
        paths = [PurePath(path) for path in submission.unknown]
        named = {str(p): by_name(p.name, known) for p in paths if not (is_input(p) or is_answer(p))}
        holds = [found.source.digest for found in submission.programs]
        for exercise in roster.exercises:
            own = [Doubt(path, "format") for path, to in named.items() if to and to[0] is exercise]
            match = placement.matches.get(exercise)
            reasons = () if match else list(dict.fromkeys(own + doubts))
            roster.works[Entry(student.key, exercise.name)] = Work(
                student, exercise, match, reasons, holds
            )
        used = {p for m in placement.matches.values() for f in m.programs for p in f.paths}
        roster.unmatched += [f"{student.key}/{p}" for p in submission.paths if p not in used]
    return roster
