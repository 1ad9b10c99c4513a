"""`suavez grade`: the engine, with a progress bar and a table."""

import signal
import sys
from argparse import Namespace
from contextlib import ExitStack

from suavez._optional import needs
from suavez._printable import printable
from suavez.grading._classroom.book import Book
from suavez.grading._classroom.engine import ClassRun
from suavez.grading._classroom.plan import Plan
from suavez.grading._errors import SetupError, described
from suavez.grading._options import chosen
from suavez.grading._settings import Settings

with needs("grading"):
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress
    from rich.table import Table
    from rich.text import Text

_COLOURS = {
    "AC": "green",
    "PE": "yellow",
    "MISSING": "dim",
    "ERROR": "magenta",
    "NOT_GRADED": "dim",
}


def grade_class(arguments: Namespace) -> int:
    """Returns 0 once everyone has a score, 130 after Ctrl-C, and otherwise 1."""
    console = Console(file=sys.stdout, markup=False, highlight=False, emoji=False)
    errors = Console(file=sys.stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=errors,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not errors.is_terminal,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    def tell(notices: list[str]) -> None:
        while notices:
            errors.print(f"suavez: {printable(notices.pop(0))}")

    with bar:
        task, is_interrupted = bar.add_task("Grading", total=None), False
        with _started(arguments) as run:
            tell(run.notices)
            bar.update(task, total=len(run.entries))
            try:
                run.grade_all(lambda: bar.advance(task))
            except KeyboardInterrupt:
                is_interrupted = True
    book = run.finish()
    console.print(_table(book))
    uploads = ", upload/" * (arguments.out / "upload").exists()
    console.print(
        f"Reports: {arguments.out / 'report.html'}, with marks.csv, grades.csv, grades.json"
        f"{uploads} and feedback/",
        soft_wrap=True,
    )
    failed = [
        (row.name, r.grade) for row in book.rows for r in row.records if r.grade.verdict == "ERROR"
    ]
    tell(
        [
            *run.notices,
            *book.notices(),
            *(f"{name}, {g.problem}: {g.feedback}" for name, g in failed),
        ]
    )
    return 130 if is_interrupted else int(any(r.grade.score is None for r in book.records))


def _started(arguments: Namespace) -> ClassRun:
    settings, plan = chosen(Settings, arguments), chosen(Plan, arguments)
    try:
        with ExitStack() as on_failure:
            run = on_failure.enter_context(
                ClassRun(arguments.submissions, arguments.out, settings, plan)
            )
            run.start()
            on_failure.pop_all()
    except OSError as error:
        raise SetupError(described(error)) from error
    return run


def _table(book: Book) -> Table:
    table = Table(box=None)
    for heading in "student", *book.titles:
        table.add_column(Text(heading), overflow="fold")
    for row in book.rows:
        cells = {
            g.problem: Text.assemble(
                (f"{g.verdict:3}", _COLOURS.get(g.verdict, "red")),
                "" if g.score is None else f" {g.score:3}",
                (f"\n{printable(g.mistake)}" if g.mistake else "", "dim"),
            )
            for g in (record.grade for record in row.records)
        }
        table.add_row(Text(row.name), *map(cells.get, book.titles))
    return table
