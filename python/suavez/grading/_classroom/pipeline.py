"""The steps of grading a class, in order. The command and the pytest plugin both take them.

with ClassRun(...) as run:    # intake and matching
    run.start()
    run.grade_all(...)        # run and store; or `grade`, for one work at a time
run.finish()                  # reports
"""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from suavez.grading._catalog import Catalog
from suavez.grading._classroom import counting
from suavez.grading._classroom.intake import Download, read_download, with_namesakes_apart
from suavez.grading._classroom.intake.gradebooks import (
    Gradebook,
    as_listed,
    check_not_older,
    check_same_class,
    read_gradebook,
)
from suavez.grading._classroom.matching import Fitter, Roster, match_class
from suavez.grading._classroom.matching.works import Entry, Work
from suavez.grading._classroom.plan import Plan, chosen_students, read_weights
from suavez.grading._classroom.reports import notices, renew
from suavez.grading._classroom.reports.results import Results
from suavez.grading._classroom.run import Grader, copies_last
from suavez.grading._classroom.store.adjustments import AdjustmentsFile
from suavez.grading._classroom.store.folder import GradesFolder, NoFolder
from suavez.grading._classroom.store.records import GradeRecord
from suavez.grading._classroom.store.snapshot import HandIn, Snapshot, hand_in_of
from suavez.grading._classroom.store.staleness import basis_of
from suavez.grading._errors import SetupError
from suavez.grading._judge import Judge
from suavez.grading._running import sandbox
from suavez.grading._running.languages import languages_by_extension
from suavez.grading._running.machine import check_names
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings


class ClassRun:
    """A class that has been read and matched. Leaving its block ends every program still running.

    `is_partial` says that the caller will grade only some works, whether or not they changed.
    `fits` is the attribute of that name from another process's run of the same class.
    With `draws_seed`, the folder's own seed takes the place of that of the settings.
    Raises SetupError for whatever would spoil the run.
    """

    def __init__(
        self,
        submissions: Path,
        out: Path | None,
        settings: Settings,
        plan: Plan,
        *,
        is_partial: bool = False,
        fits: Mapping[str, float] | None = None,
        draws_seed: bool = False,
    ) -> None:
        self._submissions = submissions = submissions.resolve()
        self._out = out = out.resolve() if out else None
        self._plan = plan
        why_no_sandbox = sandbox.check(is_required=settings.must_isolate_students)
        self.notices = [notices.no_sandbox(why_no_sandbox)] if why_no_sandbox else []
        download, self._gradebook = _take_in(submissions, out, plan, settings)
        self.store = GradesFolder(out, download.students) if out else NoFolder()
        self.kept = self.store.read()
        """What the store held before this run."""
        with ExitStack() as cleanup:
            if draws_seed:
                seed = self.kept.seed
                if seed is None:
                    seed = cleanup.enter_context(self.store.own_seed())
                settings = replace(settings, seed=seed)
            self.runner = cleanup.enter_context(Runner(settings, submissions, out, plan.gradebook))
            catalog = Catalog(self.runner, plan.problems, class_path=submissions)
            self._basis = basis_of(settings, catalog.extra_inputs, sandboxed=not why_no_sandbox)
            self._weights = read_weights(plan.weights, catalog, self.kept.problems)
            judge = Judge(self.runner, writes_letters=True)
            self.grader = Grader(judge, self._basis, self.store.input_file)
            fitter = Fitter(judge, {**self.kept.fits, **(fits or {})}, self._basis.digest)
            self._roster = self._matched(download, catalog, fitter)
            self.fits = fitter.used
            keys = chosen_students(plan.student, self._roster.students)
            self.chosen = [work for work in self._roster.works.values() if work.student.key in keys]
            """The works of the students that were asked for."""
            self._done = self._not_to_grade_again(is_partial or bool(plan.student))
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def start(self) -> None:
        """Raises now what would otherwise fail after some grading, and notes any warning.

        Where several processes share a class, only one of them calls it.
        """
        to_judge = [work for work in self.chosen if work.source and work.entry not in self._done]
        if isinstance(self.store, GradesFolder):
            self._check_against_the_last_run(self.store)
            if not self.store.is_all_reported():  # the snapshot may lack the tests' names
                to_judge = [work for work in self.chosen if work.source]
        else:
            self.notices += notices.unmatched_files(self._roster.unmatched)
        for exercise in self._roster.exercises:
            if any(work.exercise is exercise for work in to_judge):
                exercise.prepare()
            self.notices += [f"warning: {warning}" for warning in exercise.warnings]
        self.store.create()

    def grade(self, work: Work) -> GradeRecord:
        """Grades one work and saves its record at once, unless its kept record still holds."""
        if work.entry in self._done:
            return self.kept.records[work.entry]
        record = self.grader.grade(work)
        self.runner.check_open()  # a program that was ended by Ctrl-C has earned no verdict
        self.store.save(record)
        return record

    def grade_all(self, on_graded: Callable[[GradeRecord], object]) -> None:
        with self.runner.pool(self._plan.jobs) as pool:
            for record in pool.as_done(self.grade, copies_last(self.chosen)):
                on_graded(record)

    def finish(self) -> Results:
        """Writes `grades.json` and every report, with whatever any run has saved so far."""
        folder = self.store
        assert isinstance(folder, GradesFolder), "reports need a folder"
        with folder.merging() as saved:
            records = {
                entry: replace(record, was_outdated=self._basis.is_outdated(record, self._roster))
                for entry, record in saved.records.items()
            }
            kept = replace(saved, records=records, fits={**saved.fits, **self.fits})
            earlier = folder.snapshot()
            return renew(folder, kept, self._snapshot(earlier), earlier, self._adjustments(folder))

    def _check_against_the_last_run(self, folder: GradesFolder) -> None:
        earlier = folder.snapshot()
        if self._gradebook:
            check_not_older(self._gradebook.file, earlier.gradebook)
        if earlier.weights and not self._weights:
            self.notices.append("the last run had --weights, and this one has none")
        # A bad row is refused now. Only its `when` has to wait for the grades.
        if rows := self._adjustments(folder).rows:
            Results(self.kept, self._snapshot(earlier), earlier, rows)

    @cached_property
    def _hand_ins(self) -> dict[Entry, HandIn]:
        return {entry: hand_in_of(work) for entry, work in self._roster.works.items()}

    def _adjustments(self, folder: GradesFolder) -> AdjustmentsFile:
        return AdjustmentsFile(folder.adjustments_file, self.runner.settings.lang)

    def _snapshot(self, earlier: Snapshot) -> Snapshot:
        return earlier.with_class(self._roster, self._hand_ins, self.runner.settings.lang)._replace(
            conditions=self._basis.conditions,
            weights={problem: str(weight) for problem, weight in self._weights.items()},
            scale=self._plan.scale,
            gradebook=self._gradebook.file if self._gradebook else None,
        )

    def _matched(self, download: Download, catalog: Catalog, fitter: Fitter) -> Roster:
        kept, weights = self.kept, self._weights
        check_names(exercise.name for exercise in catalog.known)
        required = counting.required_by(weights, kept)
        with self.runner.pool(self._plan.jobs) as pool:
            roster = match_class(download, catalog, required, self.runner.languages, fitter, pool)
        counting.check_there_is_a_mark(self._submissions, kept, roster, weights)
        if not catalog.asked:
            counting.check_rarely_sent(roster, weights)
        if self._out:
            counting.check_earlier_exercises(self._out, kept, roster, weights)
        return roster

    def _not_to_grade_again(self, is_partial: bool) -> set[Entry]:
        """The entries whose kept score stays. The teacher is told what becomes of the others."""
        kept, roster, basis = self.kept, self._roster, self._basis
        if other_settings := notices.other_settings(kept, roster, basis):
            # Grading only some under other settings would mix grades that do not compare.
            if is_partial:
                advice = "grade everyone, or choose another folder"
                raise SetupError(f"{self._out}: {other_settings}; {advice}")
            self.notices.append(f"{other_settings}, so they are made again")
        self.notices += notices.from_earlier_runs(kept, roster, self._weights)
        if self._plan.fresh or is_partial:
            return set()
        gone = counting.programs_gone(kept, roster)
        self.notices += notices.programs_gone(gone)
        scored = [record for record in kept.records.values() if record.has_score]
        holding = {record.entry for record in scored if not basis.is_stale(record, roster.works)}
        return holding.union(gone)


def _take_in(
    submissions: Path, out: Path | None, plan: Plan, settings: Settings
) -> tuple[Download, Gradebook | None]:
    not_students = {Path(problem).resolve() for problem in plan.problems}
    if out and out.is_relative_to(submissions):
        not_students.add(_folder_holding_reports(submissions, out, settings))
    gradebook = read_gradebook(plan.gradebook, plan.column) if plan.gradebook else None
    download = read_download(submissions, not_students, gradebook.lines if gradebook else ())
    students = download.students
    if gradebook:
        check_same_class(gradebook, students)
        students = [as_listed(student, gradebook) for student in students]
    check_names(student.key for student in students)
    return replace(download, students=with_namesakes_apart(students)), gradebook


def _folder_holding_reports(submissions: Path, out: Path, settings: Settings) -> Path:
    """The class's subfolder that `out` lies in. It is skipped, so it must be no student's."""
    if out == submissions:
        raise SetupError("the reports need a folder other than the class's")
    folder = submissions / out.relative_to(submissions).parts[0]
    languages = languages_by_extension(settings.languages)
    if any(file.suffix in languages for file in folder.glob("*.*")):
        raise SetupError(f"{out}: the reports cannot go in a student's folder")
    return folder
