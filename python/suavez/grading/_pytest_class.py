"""A class as a pytest session: an item for each student and exercise, and reports at the end.

Under pytest-xdist the workers grade and save, and the controller writes the reports.
"""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from suavez._printable import printable
from suavez.grading._classroom.engine import ClassRun
from suavez.grading._classroom.plan import Plan
from suavez.grading._classroom.roster import Entry
from suavez.grading._errors import SetupError, described
from suavez.grading._options import chosen
from suavez.grading._settings import Settings


class Submission(pytest.Item):
    def __init__(self, *, run: ClassRun, entry: Entry, **node: Any) -> None:
        super().__init__(**node)
        self._run, self._entry = run, entry

    def runtest(self) -> None:
        grade = self._run.grade(self._entry)
        if grade.verdict != "AC":
            pytest.fail(f"{grade.verdict}: {grade.feedback}", pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.nodeid


class ClassSession:
    def __init__(self, config: pytest.Config) -> None:
        options, worker, stack = config.option, getattr(config, "workerinput", None), ExitStack()
        config.add_cleanup(stack.close)
        self._run = stack.enter_context(
            ClassRun(
                options.suavez_submissions,
                options.suavez_grades,
                chosen(Settings, options, "suavez_"),
                chosen(Plan, options, "suavez_"),
                is_partial=bool(options.keyword or options.deselect or getattr(options, "lf", 0)),
                fits=worker and worker["suavez_fits"],
            )
        )
        self._entries = {"::".join(entry): entry for entry in self._run.entries}
        self._lines = [
            f"{path} selects nothing here; choose with -k" for path in options.file_or_dir
        ]
        self._leads = not (worker or options.collectonly)
        if self._leads:
            self._run.start()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["suavez_fits"] = self._run.fitter.used

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        session.config.args = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport:
        """Stands in for the walk over files, so that none is ever imported."""
        items: list[Any] = [
            Submission.from_parent(collector, name=name, nodeid=name, run=self._run, entry=entry)
            for name, entry in self._entries.items()
        ]
        return pytest.CollectReport(collector.nodeid, "passed", None, items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str) -> None:
        self._run.fail(self._entries[crashitem], "the worker that graded it crashed")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not (self._leads and self._run.out):
            return
        try:
            self._lines += [*self._run.finish().notices(), f"reports: {self._run.out}"]
        except (SetupError, OSError) as error:
            self._lines.append(f"the reports were not written: {described(error)}")
            session.exitstatus = pytest.ExitCode.INTERNAL_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for line in self._run.notices + self._lines:
            terminalreporter.write_line(f"suavez: {printable(line)}")
