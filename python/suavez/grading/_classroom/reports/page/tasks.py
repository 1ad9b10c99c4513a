"""What needs the teacher, each with what to do about it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from suavez.grading._classroom.reports.page.patterns import look_alikes
from suavez.grading._classroom.reports.results import Results
from suavez.grading._classroom.reports.selecting import LATE
from suavez.grading._classroom.reports.uploads import Upload
from suavez.grading._classroom.store.records import GradeRecord


class Programs(NamedTuple):
    """Programs that are listed together."""

    title: str
    records: Sequence[GradeRecord]
    remark: str = ""


class Task(NamedTuple):
    title: str
    advice: str
    programs: Sequence[Programs] = ()
    names: Sequence[str] = ()
    """People or files that have nothing to link to."""
    when: str = ""
    """What selects them all in an adjustment, if anything does."""
    is_urgent: bool = False
    """Whether some mark is lacking or wrong until it is done."""


def tasks_of(results: Results, upload: Upload) -> Iterator[Task]:
    """The urgent ones come first."""
    say = results.writer.say

    def task(name: str, count: int) -> Task:
        return Task(say(f"task.{name}", count=count), say(f"advice.{name}"))

    for problem, tests in results.never_passed():
        names = [f"{results.titles[problem]}: {test}" for test in tests]
        yield task("never_passed", len(tests))._replace(names=names, is_urgent=True)
    if unscored := _unscored(results):
        count = sum(len(programs.records) for programs in unscored)
        yield task("unscored", count)._replace(programs=unscored, is_urgent=True)
    ungraded = [
        record
        for record in results.records
        if not (record.has_score or record.outdated or record.withheld is not None)
        if record.grade.verdict == "NOT_GRADED"
    ]
    lacking = {"withheld": results.withheld, "ungraded": ungraded, "stale": results.stale}
    for name, records in lacking.items():
        if records:
            programs = _by_exercise(results, records)
            yield task(name, len(records))._replace(programs=programs, is_urgent=True)
    if idle := [row.when for row in results.adjuster.idle]:
        yield task("idle", len(idle))._replace(names=idle)
    if not results.conditions["sandboxed"]:
        yield task("no_sandbox", 0)
    for reason, names in upload.to_check.items():
        advice = say(reason.replace("upload.", "advice."))
        yield Task(say(reason, count=len(names)), advice, names=names)
    if late := [row.student.name for row in results.rows if row.student.is_late]:
        yield task("late", len(late))._replace(names=late, when=LATE)
    if alike := list(_look_alikes(results)):
        yield task("alike", len(alike))._replace(programs=alike)
    if unmatched := results.unmatched:
        yield task("unmatched", len(unmatched))._replace(names=unmatched)
    if results.is_for_moodle:
        yield Task(say("task.moodle"), say("upload.moodle"))
    if results.gradebook:
        yield Task(say("task.again"), say("upload.again"))


def _unscored(results: Results) -> list[Programs]:
    """A student stands once for each reason, however many exercises it has cost."""
    opening = results.writer.say("verdict.ERROR", reason="")
    by_student = defaultdict(list)
    for record in results.unscored:
        by_student[record.grade.student, record.teachers_text.removeprefix(opening)].append(record)
    together = defaultdict(list)
    for (_, reason), records in by_student.items():
        titles = ", ".join(results.titles[record.grade.problem] for record in records)
        together[titles, reason].append(records[0])
    return [Programs(titles, records, reason) for (titles, reason), records in together.items()]


def _by_exercise(results: Results, records: Sequence[GradeRecord]) -> list[Programs]:
    groups = defaultdict(list)
    for record in records:
        groups[record.grade.problem].append(record)
    return [Programs(results.titles[problem], own) for problem, own in groups.items()]


def _look_alikes(results: Results) -> Iterator[Programs]:
    for records, are_identical in look_alikes(results):
        remark = results.writer.say("report.identical" if are_identical else "report.renamed")
        yield Programs(results.titles[records[0].grade.problem], records, remark)
