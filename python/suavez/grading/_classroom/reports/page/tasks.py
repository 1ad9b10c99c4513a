"""What needs the teacher, each with what to do about it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from suavez.grading._classroom.reports.page.patterns import grouped, identical_programs
from suavez.grading._classroom.reports.results import Results
from suavez.grading._classroom.reports.uploads import is_for_moodle, left_out
from suavez.grading._classroom.store.records import GradeRecord


class Programs(NamedTuple):
    """Programs that are listed together."""

    records: Sequence[GradeRecord]
    remark: str = ""


class Task(NamedTuple):
    title: str
    advice: str
    programs: Sequence[Programs] = ()
    names: Sequence[str] = ()
    """People or files that have nothing to link to."""
    is_urgent: bool = False
    """Whether some mark is lacking or wrong until it is done."""


def tasks_of(results: Results) -> Iterator[Task]:
    """The urgent ones come first."""
    say = results.writer.say

    def task(name: str, count: int) -> Task:
        return Task(say(f"task.{name}", count=count), say(f"advice.{name}"))

    for problem, tests in results.never_passed():
        names = [f"{results.titles[problem]}: {test}" for test in tests]
        yield task("never_passed", len(tests))._replace(names=names, is_urgent=True)
    if failed := _with_verdict(results, "ERROR"):
        reasons = _grouped(failed, lambda record: _reason(results, record))
        yield task("unscored", len(failed))._replace(programs=reasons, is_urgent=True)
    ungraded = [record for record in _with_verdict(results, "NOT_GRADED") if not record.outdated]
    for name, records in ("ungraded", ungraded), ("stale", results.stale):
        if records:
            exercises = _grouped(records, lambda record: "")
            yield task(name, len(records))._replace(programs=exercises, is_urgent=True)
    if not results.conditions["sandboxed"]:
        yield task("no_sandbox", 0)
    for reason, names in left_out(results).items():
        advice = say(reason.replace("upload.", "advice."))
        yield Task(say(reason, count=len(names)), advice, names=names)
    if identical := [Programs(records) for records in identical_programs(results)]:
        yield task("identical", len(identical))._replace(programs=identical)
    if unmatched := results.roster.unmatched:
        yield task("unmatched", len(unmatched))._replace(names=unmatched)
    if is_for_moodle(results):
        yield Task(say("task.moodle"), say("upload.moodle"))


def _with_verdict(results: Results, verdict: str) -> list[GradeRecord]:
    return [record for record in results.records if record.grade.verdict == verdict]


def _reason(results: Results, record: GradeRecord) -> str:
    opening = results.writer.say("verdict.ERROR", reason="")
    return record.teachers_text.removeprefix(opening)


def _grouped(
    records: Sequence[GradeRecord], remark: Callable[[GradeRecord], str]
) -> list[Programs]:
    """The records of each exercise and remark."""
    return [Programs(members, said) for (_, said), members in grouped(records, remark).items()]
