"""`report.html`: the exercises, what needs the teacher, mistakes, marks, and every program."""

from base64 import b64encode
from functools import partial
from hashlib import sha256
from pathlib import Path

from suavez._optional import needs
from suavez.grading._classroom.reports.mistakes import is_not_started
from suavez.grading._classroom.reports.page.commands import command, names_to_type
from suavez.grading._classroom.reports.page.figures import exercise_lines, spread_of
from suavez.grading._classroom.reports.page.patterns import (
    behaviour_groups,
    failing_tests,
    mistakes_in,
)
from suavez.grading._classroom.reports.page.programs import ShownProgram, case_headings
from suavez.grading._classroom.reports.page.tasks import tasks_of
from suavez.grading._classroom.reports.results import Results
from suavez.grading._classroom.reports.uploads import Upload
from suavez.grading._classroom.store.records import GradeRecord

with needs("grading"):
    import jinja2

_HERE = Path(__file__).parent
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_HERE),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def page(results: Results, upload: Upload, out: Path) -> str:
    script = (_HERE / "report.js").read_text(encoding="utf-8")
    records = results.records
    anchors = {record.entry: f"p{number}" for number, record in enumerate(records)}
    groups = behaviour_groups(records)

    def program_of(record: GradeRecord) -> ShownProgram:
        return ShownProgram(record, results.hand_in(record), anchors[record.entry], results.writer)

    return _TEMPLATES.get_template("report.html.jinja").render(
        results=results,
        say=results.writer.say,
        number=results.writer.number,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        anchors=anchors,
        stale={record.entry for record in results.stale + results.withheld},
        not_started={one.entry for one in records if is_not_started(one, results.hand_in(one))},
        kept_marks=upload.kept,
        exercises=exercise_lines(results),
        tasks=tasks_of(results, upload),
        mistakes=mistakes_in(results),
        tests=failing_tests(results),
        groups=groups,
        group_of={record.entry: group for group in groups for record in group.records},
        spread=spread_of(results),
        case_headings=case_headings(results.writer),
        program_of=program_of,
        command=partial(command, out),
        typed=names_to_type(results.members.values()),
    )
