"""What the teacher is told in the terminal, before the grading and after it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from suavez.grading._classroom.matching import Roster
from suavez.grading._classroom.matching.works import Entry
from suavez.grading._classroom.reports.marks import Weights, weight_of
from suavez.grading._classroom.reports.results import Results
from suavez.grading._classroom.reports.uploads import Upload
from suavez.grading._classroom.store.records import GradeRecord, Kept
from suavez.grading._classroom.store.staleness import Basis
from suavez.grading._messages import Writer

_MOST_EDITED_FILES_NAMED = 5
_MOST_ADJUSTED_NAMED = 20


def no_sandbox(reason: str) -> str:
    return f"no sandbox: {reason}. Programs run with limits only, not isolated."


def other_settings(kept: Kept, roster: Roster, basis: Basis) -> str | None:
    """Names the options that the stale scores were made with, if any differ from today's."""
    changes = []
    for record in kept.records.values():
        if basis.is_stale(record, roster.works):
            changes += [change for change in basis.changes_since(record) if change not in changes]
    if not changes:
        return None
    return f"the kept grades were made with other settings ({'; '.join(changes)})"


def unmatched_files(paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        yield f"not graded, matches no exercise: {path}"


def from_earlier_runs(kept: Kept, roster: Roster, weights: Weights) -> Iterator[str]:
    """The kept scores that this run will not make again."""
    scored = [entry for entry, record in kept.records.items() if record.has_score]
    todays_problems = {exercise.name for exercise in roster.exercises}
    for problem in sorted({entry.problem for entry in scored} - todays_problems):
        if weight_of(problem, weights) > 0:
            yield f"{problem}, from an earlier run, counts in the marks unless its weight is 0"
    todays_students = {student.key for student in roster.students}
    for key in sorted({entry.student for entry in scored} - todays_students):
        yield f"not in this class, but their grades are kept: {key}"


def programs_gone(entries: Iterable[Entry]) -> Iterator[str]:
    for student, problem in entries:
        yield (
            f"{student}, {problem}: the program that was graded is not in this download; put it "
            "back, or name the student with --student to score it as missing"
        )


def kept_scores(new_records: Iterable[GradeRecord], kept: Kept) -> Iterator[str]:
    """Where grading failed this time, and an earlier score stands."""
    for record in new_records:
        if kept.standing(record) is not record:
            grade = record.grade
            yield f"{grade.student}, {grade.problem} keeps its score: {record.teachers_text}"


def about_results(results: Results) -> Iterator[str]:
    yield from unmatched_files(results.unmatched)
    for problem, tests in results.never_passed():
        count = Writer("en").say("task.never_passed", count=len(tests)).lower()
        yield f"{problem}: {count}, such as {tests[0]}. {Writer('en').say('advice.never_passed')}"
    for record in results.stale:
        student, problem = record.entry
        yield f"{student}, {problem}: this score is from before a change, and is left out"
    for file in results.set_aside:
        yield f"out of date, so it was moved to {file}"
    yield from _about_the_teachers_work(results)
    for reason, names in Upload(results).to_check.items():
        yield f"{Writer('en').say(reason, count=len(names))}: {'; '.join(names)}"


def newly_adjusted(results: Results) -> Iterator[str]:
    """What the row that was just added has come to."""
    records = [one for one in results.records if one.entry in results.adjuster.newly_selected]
    for record in records[:_MOST_ADJUSTED_NAMED]:
        graded, score = (_in_words(grade.score) for grade in (record.graders, record.grade))
        yield f"{record.name}, {record.grade.problem}: {score} (the grader gave {graded})"
    if len(records) > _MOST_ADJUSTED_NAMED:
        yield f"and {len(records) - _MOST_ADJUSTED_NAMED} more"


def _in_words(score: float | None) -> str:
    return "no score" if score is None else str(score)


def _about_the_teachers_work(results: Results) -> Iterator[str]:
    for record in results.withheld:
        yield (
            f"{record.name}, {record.grade.problem}: this is not the work that you gave "
            f"{record.withheld}, so it has no score until you set one again with `suavez adjust`"
        )
    for row in results.adjuster.idle:
        yield f"{row.place}: {row.when!r} no longer selects anyone, so this row does nothing"
    if results.edited:
        names = ", ".join(file.name for file in results.edited[:_MOST_EDITED_FILES_NAMED])
        more = " and more" if len(results.edited) > _MOST_EDITED_FILES_NAMED else ""
        yield (
            f"edited by hand, or written by an earlier version, so a copy is in "
            f"{results.edited[0].parent}: {names}{more}. To change a mark, use `suavez adjust`"
        )


def how_to_upload(results: Results) -> Iterator[str]:
    if results.is_for_moodle:
        yield Writer("en").say("upload.moodle")
    if results.gradebook:
        if not Path(path := results.gradebook.file.path).is_file():
            yield f"{path} is gone, so the upload rests on the copy that was kept of it."
        yield Writer("en").say("upload.again")


def errors(results: Results) -> Iterator[str]:
    """A file that cannot be graded is told once, however many exercises it may be for."""
    problems = defaultdict(list)
    for record in results.unscored:
        problems[record.name, record.teachers_text].append(record.grade.problem)
    for (name, reason), own in problems.items():
        yield f"{name}, {', '.join(own)}: {reason}"
