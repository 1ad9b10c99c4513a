"""`suavez grade`: the pytest run, with a progress bar and a table in place of pytest's output."""

import io
import os
import signal
import sys
import tempfile
from argparse import Namespace
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from suavez._optional import needs
from suavez.grading._gradebook import Gradebook
from suavez.grading._settings import OPTIONS, SetupError

with needs("grading"):
    import pytest
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress
    from rich.table import Table
    from rich.text import Text

    from suavez.grading._class_run import ClassRun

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
    watcher, words, said = _Watcher(bar, errors), _pytest_words(arguments), io.StringIO()
    # No configuration, plugin or module from the class's folder or the environment may take part.
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS="", PYTEST_PLUGINS="")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="suavez-") as empty, chdir(empty), bar:
        Path("pytest.ini").touch()
        with redirect_stdout(said), redirect_stderr(said):
            status = pytest.main(words, [watcher])
    if not watcher.run:
        raise SetupError(said.getvalue().rpartition("ERROR: ")[2].strip())
    if status == pytest.ExitCode.INTERNAL_ERROR:
        errors.print(said.getvalue())
    book = watcher.run.gradebook()
    console.print(_table(book))
    console.print(
        f"Reports: {arguments.out / 'report.html'}, with grades.csv, grades.json and feedback/",
        soft_wrap=True,
    )
    for grade in book.grades:
        if grade.verdict == "ERROR":
            errors.print(f"suavez: {grade.student}, {grade.problem}: {grade.feedback}")
    if status == pytest.ExitCode.INTERRUPTED:
        return 130
    return int(status > pytest.ExitCode.TESTS_FAILED or any(g.score is None for g in book.grades))


def _pytest_words(arguments: Namespace) -> list[str]:
    if arguments.jobs is not None and arguments.jobs < 1:
        raise SetupError("the number of jobs must be at least 1")
    words = ["-p", "suavez.grading._plugin", "-p", "no:cacheprovider", "--capture=no", "--color=no"]
    words += [
        f"--submissions={arguments.submissions.resolve()}",
        f"--grades={arguments.out.resolve()}",
    ]
    if (jobs := arguments.jobs or _cores()) > 1:
        with needs("grading"):
            import xdist  # noqa: F401
        words += ["-p", "xdist.plugin", f"--numprocesses={jobs}", "--dist=worksteal"]
    for name in OPTIONS.keys() - {"jobs"}:
        match getattr(arguments, name.replace("-", "_")):
            case None | False:
                pass
            case True:
                words.append(f"--suavez-{name}")
            case list(values):
                words += [f"--suavez-{name}={value}" for value in values]
            case value:
                words.append(
                    f"--suavez-{name}={value.resolve() if isinstance(value, Path) else value}"
                )
    return words


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1


class _Watcher:
    """A pytest plugin that moves the bar."""

    def __init__(self, bar: Progress, errors: Console) -> None:
        self._bar, self._errors, self._task = bar, errors, bar.add_task("Grading", total=None)
        self.run: ClassRun | None = None

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.run = session.config.pluginmanager.get_plugin("suavez-class-run")
        assert self.run is not None
        self._bar.update(self._task, total=len(self.run.roster.entries()))
        for notice in self.run.notices():
            self._errors.print(f"suavez: {notice}")

    def pytest_runtest_logfinish(self) -> None:
        self._bar.advance(self._task)


def _table(book: Gradebook) -> Table:
    students = book.by_student()
    table = Table(box=None)
    for heading in "student", *(grade.problem for grade in next(iter(students.values()))):
        table.add_column(heading, overflow="fold")
    for student, grades in students.items():
        cells = [
            Text.assemble(
                (f"{g.verdict:3}", _COLOURS.get(g.verdict, "red")),
                "" if g.score is None else f" {g.score:3}",
                (f"\n{g.mistake}" if g.mistake else "", "dim"),
            )
            for g in grades
        ]
        table.add_row(Text(student), *cells)
    return table
