"""`report.html`: the exercises, what needs the teacher, mistakes, marks, and every program."""

from base64 import b64encode
from functools import partial
from hashlib import sha256
from pathlib import Path

from suavez._optional import needs
from suavez.grading._classroom.reports.page.figures import exercise_lines, spread_of
from suavez.grading._classroom.reports.page.patterns import alike_groups, mistakes_in
from suavez.grading._classroom.reports.page.programs import program_of
from suavez.grading._classroom.reports.page.tasks import tasks_of
from suavez.grading._classroom.reports.results import Results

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


def page(results: Results) -> str:
    script = (_HERE / "report.js").read_text(encoding="utf-8")
    records = results.records
    groups = alike_groups(records)
    group_of = {}
    for group in groups:
        for record in group.records:
            group_of[record.entry] = group
    return _TEMPLATES.get_template("report.html.jinja").render(
        results=results,
        say=results.writer.say,
        number=results.writer.number,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        anchors={record.entry: f"p{number}" for number, record in enumerate(records)},
        stale={record.entry for record in results.stale},
        exercises=exercise_lines(results),
        tasks=tasks_of(results),
        mistakes=mistakes_in(records, results.writer),
        groups=groups,
        group_of=group_of,
        spread=spread_of(results),
        program_of=partial(program_of, results),
    )
