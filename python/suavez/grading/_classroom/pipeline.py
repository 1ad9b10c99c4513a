"""The steps of grading a class, in order. The command and the pytest plugin both take them.

with prepared(...) as run:    # intake and matching
    start(run)
    grade_all(run, ...)       # run and store; or `grade`, for one work at a time
finish(run)                   # reports
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from suavez.grading._catalog import Catalog
from suavez.grading._classroom import counting
from suavez.grading._classroom.intake import Download, read_download, with_namesakes_apart
from suavez.grading._classroom.intake.gradebooks import (
    Gradebook,
    check_same_class,
    read_gradebook,
    with_full_name,
)
from suavez.grading._classroom.matching import Fitter, Roster, match_class
from suavez.grading._classroom.matching.works import Entry, Work
from suavez.grading._classroom.plan import Plan, chosen_students, read_weights
from suavez.grading._classroom.reports import left_behind, notices, report_files, set_aside
from suavez.grading._classroom.reports.marks import Weights, weight_of
from suavez.grading._classroom.reports.results import Results, results_of
from suavez.grading._classroom.run import Grader, copies_last
from suavez.grading._classroom.store.folder import GradesFolder, NoFolder
from suavez.grading._classroom.store.formats import write_grades
from suavez.grading._classroom.store.records import GradeRecord, Kept
from suavez.grading._classroom.store.staleness import Basis, basis_of
from suavez.grading._errors import SetupError
from suavez.grading._files import replace_files
from suavez.grading._judge import Judge
from suavez.grading._running import sandbox
from suavez.grading._running.languages import languages_by_extension
from suavez.grading._running.machine import check_names
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings

_MOST_FILES_NAMED = 5


@dataclass(frozen=True, kw_only=True)
class ClassRun:
    """A class that is ready to be graded."""

    plan: Plan
    basis: Basis
    roster: Roster
    gradebook: Gradebook | None
    weights: Weights
    fits: Mapping[str, float]
    """How well programs did on samples in this run's matching; see `Fitter`."""
    store: GradesFolder | NoFolder
    kept: Kept
    """What the store held before this run."""
    chosen: Sequence[Work]
    """The works of the students that were asked for."""
    done: Collection[Entry]
    """The entries whose kept score is not to be made again."""
    notices: Sequence[str]
    runner: Runner
    grader: Grader


@contextmanager
def prepared(
    submissions: Path,
    out: Path | None,
    settings: Settings,
    plan: Plan,
    *,
    is_partial: bool = False,
    fits: Mapping[str, float] | None = None,
    draws_seed: bool = False,
) -> Iterator[ClassRun]:
    """Reads and matches the class. Raises SetupError for whatever would spoil the run.

    `is_partial` says that the caller will grade only some works, whether or not they changed.
    `fits` is the field of that name from another process's run of the same class.
    With `draws_seed`, the folder's own seed takes the place of that of the settings.
    Leaving the block ends every program that is still running.
    """
    submissions = submissions.resolve()
    if out:
        out = out.resolve()
    is_partial = is_partial or bool(plan.student)
    why_no_sandbox = sandbox.check(is_required=settings.must_isolate_students)
    download, gradebook = _take_in(submissions, out, plan, settings)
    store = GradesFolder(out, download.students) if out else NoFolder()
    kept = store.read()
    with ExitStack() as stack:
        if draws_seed:
            seed = stack.enter_context(store.own_seed()) if kept.seed is None else kept.seed
            settings = replace(settings, seed=seed)
        runner = stack.enter_context(Runner(settings, submissions, out, plan.gradebook))
        catalog = Catalog(runner, plan.problems, class_path=submissions)
        check_names(exercise.name for exercise in catalog.known)
        basis = basis_of(settings, catalog.extra_inputs, sandboxed=not why_no_sandbox)
        kept_problems = [entry.problem for entry in kept.records]
        weights = read_weights(plan.weights, catalog, kept_problems)

        judge = Judge(runner, writes_letters=True)
        fitter = Fitter(judge, {**kept.fits, **(fits or {})}, basis.digest)
        with runner.pool(plan.jobs) as pool:
            roster = match_class(
                download,
                catalog,
                required=counting.required_by(weights, kept),
                languages=runner.languages,
                fitter=fitter,
                pool=pool,
            )
        _check_there_is_a_mark(submissions, roster, kept_problems, weights)
        if not catalog.asked:
            counting.check_rarely_sent(roster, weights)
        if out:
            counting.check_earlier_exercises(out, kept, roster, weights)
        keys = chosen_students(plan.student, roster.students)

        told = [notices.no_sandbox(why_no_sandbox)] if why_no_sandbox else []
        if other_settings := notices.other_settings(kept, roster, basis):
            # Grading only some under other settings would mix grades that do not compare.
            if is_partial:
                raise SetupError(
                    f"{out}: {other_settings}; grade everyone, or choose another folder"
                )
            told.append(f"{other_settings}, so they are made again")
        told += notices.unmatched_files(roster)
        told += notices.from_earlier_runs(kept, roster, weights)

        done = set()
        if not plan.fresh and not is_partial:
            gone = _programs_gone(kept, roster)
            told += notices.programs_gone(gone)
            done = {*_still_holding(kept, roster, basis), *gone}
        yield ClassRun(
            plan=plan,
            basis=basis,
            roster=roster,
            gradebook=gradebook,
            weights=weights,
            fits=fitter.used,
            store=store,
            kept=kept,
            chosen=[work for work in roster.works.values() if work.student.key in keys],
            done=done,
            notices=told,
            runner=runner,
            grader=Grader(judge, basis, store.input_file),
        )


def start(run: ClassRun) -> list[str]:
    """Raises now what would otherwise fail after some grading, and gives the exercises' warnings.

    Where several processes share a class, only one of them calls it.
    """
    needed = {work.exercise for work in run.chosen if work.source and work.entry not in run.done}
    warnings = []
    for exercise in run.roster.exercises:
        if exercise in needed:
            exercise.prepare()
        warnings += [f"warning: {warning}" for warning in exercise.warnings]
    run.store.create()
    return warnings


def grade(run: ClassRun, work: Work) -> GradeRecord:
    """Grades one work and saves its record at once, unless its kept record still holds."""
    if work.entry in run.done:
        return run.kept.records[work.entry]
    record = run.grader.grade(work)
    run.runner.check_open()  # a program that was ended by Ctrl-C has earned no verdict
    run.store.save(record)
    return record


def grade_all(run: ClassRun, on_graded: Callable[[GradeRecord], object]) -> None:
    with run.runner.pool(run.plan.jobs) as pool:
        for record in pool.as_done(partial(grade, run), copies_last(run.chosen)):
            on_graded(record)


def finish(run: ClassRun) -> Results:
    """Writes `grades.json` and every report, with whatever any run has saved so far."""
    folder = run.store
    assert isinstance(folder, GradesFolder), "reports need a folder"
    with folder.merging() as kept:
        results = results_of(
            kept.records.values(),
            run.roster,
            run.basis,
            weights=run.weights,
            scale=run.plan.scale,
            gradebook=run.gradebook,
        )
        fits = {**kept.fits, **run.fits}
        grades = write_grades(results.records, results.conditions, run.roster.unmatched, fits)
        reports = report_files(results, folder.path)
        outdated = left_behind(folder.path, reports)
        replace_files({folder.grades_file: grades} | reports)
        return replace(results, set_aside=[set_aside(folder.path, file) for file in outdated])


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
        students = [with_full_name(student, gradebook) for student in students]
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


def _check_there_is_a_mark(
    submissions: Path, roster: Roster, kept_problems: Sequence[str], weights: Weights
) -> None:
    """Refuses a class with nothing to grade, or with no exercise that counts."""
    if not roster.works:
        message = (
            f"{submissions}: expected a download, or a folder for each student with programs "
            "for a built-in exercise or for those of --problem"
        )
        if roster.unmatched:
            message += f"; these match nothing: {', '.join(roster.unmatched[:_MOST_FILES_NAMED])}"
        raise SetupError(message)
    problems = [*kept_problems, *(exercise.name for exercise in roster.exercises)]
    if all(weight_of(problem, weights) == 0 for problem in problems):
        raise SetupError("the weights cannot all be 0")


def _programs_gone(kept: Kept, roster: Roster) -> list[Entry]:
    """A download of late work may lack a program that has a score, which must not become 0."""
    return [
        entry
        for entry, work in roster.works.items()
        if not work.match and not work.doubts
        if entry in kept.records and kept.records[entry].scores_a_program
    ]


def _still_holding(kept: Kept, roster: Roster, basis: Basis) -> set[Entry]:
    return {
        entry
        for entry, record in kept.records.items()
        if record.has_score and not basis.is_stale(record, roster.works)
    }
