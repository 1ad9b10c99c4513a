"""`suavez grade` and `suavez adjust` in a terminal."""

import io
import signal
import sys
from argparse import Namespace
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from suavez._optional import needs
from suavez._printable import printable
from suavez.grading._classroom.adjust import adjust
from suavez.grading._classroom.pipeline import ClassRun
from suavez.grading._classroom.plan import Plan
from suavez.grading._classroom.reports import notices
from suavez.grading._classroom.reports.results import Results
from suavez.grading._classroom.store.adjustments import COLUMNS
from suavez.grading._classroom.store.records import GradeRecord
from suavez.grading._errors import SetupError, described
from suavez.grading._options import from_options
from suavez.grading._settings import Settings

with needs("grading"):
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from suavez.cli._table import print_table


def grade_class(arguments: Namespace) -> int:
    """Returns 0 once everyone has a score, 130 after Ctrl-C, and otherwise 1."""
    settings = from_options(Settings, arguments)
    plan = from_options(Plan, arguments)
    output, errors = _consoles()
    # A request to end is taken as Ctrl-C, so that the grades so far are reported.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, signal.default_int_handler)

    graded: list[GradeRecord] = []
    is_interrupted = False
    with _progress_bar(errors) as bar, ExitStack() as stack:
        task = bar.add_task("Grading", total=None)
        try:
            draws_seed = arguments.seed is None
            run = stack.enter_context(
                ClassRun(
                    arguments.submissions, arguments.out, settings, plan, draws_seed=draws_seed
                )
            )
            run.start()
        except OSError as error:
            raise SetupError(described(error)) from error
        _tell(errors, run.notices)
        bar.update(task, total=len(run.chosen))

        def on_graded(record: GradeRecord) -> None:
            graded.append(record)
            bar.advance(task)

        try:
            run.grade_all(on_graded)
        except KeyboardInterrupt:
            is_interrupted = True

    results = run.finish()
    print_table(output, results)
    _tell(errors, notices.kept_scores(graded, run.kept))
    _tell_of_the_reports(results, arguments.out, output, errors)
    if is_interrupted:
        return 130
    return 0 if all(record.has_score for record in results.records) else 1


def adjust_class(arguments: Namespace) -> int:
    """Returns 0 once the row is saved, whoever may still lack a score."""
    output, errors = _consoles()
    cells = {column: getattr(arguments, column) for column in COLUMNS}
    results = adjust(arguments.out, cells, arguments.gradebook, arguments.column)
    for line in notices.newly_adjusted(results):
        output.print(printable(line), soft_wrap=True)
    _tell_of_the_reports(results, arguments.out, output, errors)
    return 0


def _consoles() -> tuple[Console, Console]:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # the locale may lack a letter of some name
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    output = Console(file=sys.stdout, markup=False, highlight=False, emoji=False)
    errors = Console(file=sys.stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
    return output, errors


def _tell_of_the_reports(results: Results, out: Path, output: Console, errors: Console) -> None:
    output.print(_where_the_reports_are(out), soft_wrap=True)
    for advice in notices.how_to_upload(results):
        output.print(advice, soft_wrap=True)
    _tell(errors, notices.about_results(results))
    _tell(errors, notices.errors(results))


def _progress_bar(console: Console) -> Progress:
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not console.is_terminal,
    )


def _tell(console: Console, lines: Iterable[str]) -> None:
    for line in lines:
        console.print(f"suavez: {printable(line)}")


def _where_the_reports_are(out: Path) -> str:
    others = ["marks.csv", "grades.csv", "grades.json"]
    if (out / "upload").exists():
        others.append("upload/")
    return f"Reports: {out / 'report.html'}, with {', '.join(others)} and feedback/"
