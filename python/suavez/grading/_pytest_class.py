"""A class as a pytest session: an item for each student and exercise, and reports at the end.

Under pytest-xdist the workers grade and save, and the controller writes the reports.
"""

from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from suavez._printable import printable
from suavez.grading._classroom.matching.works import Work
from suavez.grading._classroom.pipeline import ClassRun
from suavez.grading._classroom.plan import Plan
from suavez.grading._classroom.reports import notices
from suavez.grading._classroom.store.records import GradeRecord
from suavez.grading._errors import SetupError, described
from suavez.grading._options import from_options
from suavez.grading._settings import Settings


class _WorkItem(pytest.Item):
    def __init__(self, *, grade: Callable[[], GradeRecord], **node: Any) -> None:
        super().__init__(**node)
        self._grade = grade

    def runtest(self) -> None:
        record = self._grade()
        if record.grade.verdict != "AC":
            pytest.fail(f"{record.grade.verdict}: {record.teachers_text}", pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.nodeid


class ClassSession:
    def __init__(self, config: pytest.Config) -> None:
        options = config.option
        from_controller = getattr(config, "workerinput", {})
        options.suavez_seed = from_controller.get("suavez_seed", options.suavez_seed)
        cleanup = ExitStack()
        config.add_cleanup(cleanup.close)
        self._run = cleanup.enter_context(
            ClassRun(
                options.suavez_submissions,
                options.suavez_grades,
                from_options(Settings, options, prefix="suavez_"),
                from_options(Plan, options, prefix="suavez_"),
                is_partial=_selects_some(options),
                fits=from_controller.get("suavez_fits"),
                draws_seed=options.suavez_seed is None,
            )
        )
        self._works = {"::".join(work.entry): work for work in self._run.chosen}
        self._closing_notices = [
            f"{path} selects nothing here; choose with -k" for path in options.file_or_dir
        ]
        self._reports_folder: Path | None = None
        if not from_controller and not options.collectonly:
            self._run.start()
            if options.suavez_grades:
                self._reports_folder = options.suavez_grades.resolve()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """Every worker must have the controller's seed, and match the programs as it did."""
        node.workerinput["suavez_seed"] = self._run.runner.settings.seed
        node.workerinput["suavez_fits"] = dict(self._run.fits)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        session.config.args = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport:
        """Stands in for the walk over files, so that none is ever imported."""
        items: list[Any] = []
        for name, work in self._works.items():
            grade = partial(self._grade, work)
            items.append(_WorkItem.from_parent(collector, name=name, nodeid=name, grade=grade))
        return pytest.CollectReport(collector.nodeid, "passed", None, items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str) -> None:
        work = self._works[crashitem]
        record = self._run.grader.give_no_score(work, "the worker that graded it crashed")
        self._run.store.save(record)
        self._note_a_kept_score(record)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._reports_folder:
            return
        try:
            results = self._run.finish()
        except (SetupError, OSError) as error:
            self._closing_notices.append(f"the reports were not written: {described(error)}")
            session.exitstatus = pytest.ExitCode.INTERNAL_ERROR
        else:
            self._closing_notices += notices.about_results(results)
            self._closing_notices.append(f"reports: {self._reports_folder}")
            self._closing_notices += notices.how_to_upload(results)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for notice in self._run.notices + self._closing_notices:
            terminalreporter.write_line(f"suavez: {printable(notice)}")

    def _grade(self, work: Work) -> GradeRecord:
        record = self._run.grade(work)
        self._note_a_kept_score(record)
        return self._run.kept.standing(record)

    def _note_a_kept_score(self, record: GradeRecord) -> None:
        self._run.notices += notices.kept_scores([record], self._run.kept)


def _selects_some(options: Namespace) -> bool:
    """Whether `-k`, `--deselect` or `--last-failed` was given."""
    # The last of them is absent when pytest's cache plugin is off.
    return bool(options.keyword or options.deselect or getattr(options, "lf", False))
