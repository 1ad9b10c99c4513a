"""From the students and the exercises to works: what each student has for each exercise."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from suavez.grading._catalog import Catalog
from suavez.grading._classroom.intake import Download
from suavez.grading._classroom.intake.students import Student
from suavez.grading._classroom.intake.submissions import Doubt, Submission, read_submission
from suavez.grading._classroom.matching.names import How, by_name, in_folder_of
from suavez.grading._classroom.matching.placement import Match, Placement, by_the_only_choice, place
from suavez.grading._classroom.matching.works import Entry, Work
from suavez.grading._errors import MachineFault, described
from suavez.grading._exercise import Exercise
from suavez.grading._folders.files import is_answer, is_input
from suavez.grading._judge import Judge
from suavez.grading._memo import digest
from suavez.grading._running.pool import Pool
from suavez.grading._running.sources import Languages, Source


@dataclass(frozen=True, kw_only=True)
class Roster:
    """The class, with a work for each student and exercise."""

    students: Sequence[Student]
    exercises: Sequence[Exercise]
    works: Mapping[Entry, Work]
    unmatched: Sequence[str]
    """The files that are not graded. Their paths start in the class's folder."""


class Fitter:
    """Measures once how well a program fits an exercise. Safe for many threads.

    `earlier` has the fits that an earlier run `used`, and these are not measured again.
    `basis` is a digest of whatever could change a fit, besides the program and the exercise.
    """

    def __init__(self, judge: Judge, earlier: Mapping[str, float], basis: str) -> None:
        self._judge = judge
        self._known = dict(earlier)
        self._basis = basis
        self._faults: dict[str, str] = {}
        self.used: dict[str, float] = {}

    def fit(self, source: Source, exercise: Exercise) -> float:
        key = digest(source.digest, exercise.fingerprint, self._basis)
        if key not in self._known:
            try:
                self._known[key] = self._judge.fit(exercise, source)
            except (MachineFault, OSError) as error:
                self._faults[source.digest] = described(error)
                return 0
        self.used[key] = self._known[key]
        return self._known[key]

    def fault(self, source: Source) -> str | None:
        """Why the machine could not try that program, if it could not."""
        return self._faults.get(source.digest)


def match_class(
    download: Download,
    catalog: Catalog,
    required: Collection[str],
    languages: Languages,
    fitter: Fitter,
    pool: Pool,
) -> Roster:
    """If no exercise was asked for, the class has the `required` ones and any that someone sent."""
    students = download.students
    submissions = [read_submission(student.files, languages) for student in students]

    def placed(submission: Submission) -> Placement:
        return _placed(submission, catalog, fitter)

    placements = list(pool.map(placed, submissions))
    exercises = catalog.asked or _sent_or_required(catalog.known, placements, required)
    works = {}
    unmatched = list(download.strays)
    for student, submission, placement in zip(students, submissions, placements, strict=True):
        # Only now is it known whether the class has a single exercise.
        placement = by_the_only_choice(placement, exercises) or placement
        general_doubts = [*submission.doubts, *_unplaced_programs(placement, fitter)]
        for exercise in exercises:
            match = placement.matches.get(exercise)
            doubts = []
            if match is None:
                doubts = [*_named_for(exercise, submission, catalog.known), *general_doubts]
            elif exercise in placement.partial:
                # A file that cannot be read may be the module that is lacking.
                doubts = [one for one in submission.doubts if not exercise.shares(one.path, None)]
                doubts += [Doubt(path, "module") for path in placement.partial[exercise]]
                match = None if doubts else match
            work = Work(
                student=student,
                exercise=exercise,
                match=match,
                doubts=list(dict.fromkeys(doubts)),  # each once
                all_digests=[program.source.digest for program in submission.programs],
            )
            works[work.entry] = work
        unmatched += [f"{student.key}/{path}" for path in _unused_paths(submission, placement)]
    return Roster(students=students, exercises=exercises, works=works, unmatched=unmatched)


def _placed(submission: Submission, catalog: Catalog, fitter: Fitter) -> Placement:
    """An exercise of several files picks its own. The programs that are left go to the others."""
    gathered = {}
    for exercise in catalog.wanted:
        others = [other for other in catalog.known if other is not exercise]
        sources = {
            path: source
            for path, source in submission.sources.items()
            if not in_folder_of(path, others) or in_folder_of(path, [exercise])
        }
        if work := exercise.work_among(sources):
            gathered[exercise] = work
    used = {path for work in gathered.values() for one in work.programs for path in one.paths}
    programs = [
        program
        for program in submission.programs
        if program.paths[0] not in used and not _is_shared(program.paths[0], submission, gathered)
    ]
    known = [exercise for exercise in catalog.known if exercise not in gathered]
    wanted = [exercise for exercise in catalog.wanted if exercise not in gathered]
    placement = place(programs, known, wanted, fitter.fit)
    for exercise, work in gathered.items():
        placement = placement.with_match(exercise, Match(work.programs, How.EXACT_NAME))
    partial = {exercise: work.doubtful for exercise, work in gathered.items() if not work.is_whole}
    return replace(placement, partial=partial)


def _is_shared(path: str, submission: Submission, exercises: Iterable[Exercise]) -> bool:
    return any(exercise.shares(path, submission.contents.get(path)) for exercise in exercises)


def _sent_or_required(
    known: Sequence[Exercise], placements: Sequence[Placement], required: Collection[str]
) -> list[Exercise]:
    sent = {exercise for placement in placements for exercise in placement.matches}
    return [exercise for exercise in known if exercise in sent or exercise.name in required]


def _unplaced_programs(placement: Placement, fitter: Fitter) -> Iterator[Doubt]:
    for program in placement.unplaced:
        if fault := fitter.fault(program.source):
            yield Doubt(program.paths[0], "untried", fault)
        else:
            yield Doubt(program.paths[0], "unplaced")


def _named_for(
    exercise: Exercise, submission: Submission, known: Sequence[Exercise]
) -> Iterator[Doubt]:
    """The files with the exercise's name that are neither code nor a test, such as `soma.pdf`."""
    for path in submission.other_paths:
        file = PurePath(path)
        if is_input(file) or is_answer(file):
            continue
        naming = by_name(file.name, known)
        if naming and naming.exercise is exercise:
            yield Doubt(path, "format")


def _unused_paths(submission: Submission, placement: Placement) -> list[str]:
    used = {path for program in placement.matched_programs() for path in program.paths}
    unused = [path for path in submission.paths if path not in used]
    return [path for path in unused if not _is_shared(path, submission, placement.matches)]
