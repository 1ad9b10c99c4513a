"""A class as a pytest session: an item for each student and exercise, and reports at the end.

Under pytest-xdist the workers grade, and their reports carry the grades to the controller.
"""

import tempfile
from collections.abc import Generator, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from suavez._printable import printable
from suavez._problems import SOLVERS
from suavez.grading._grade import Grade
from suavez.grading._gradebook import Gradebook, bounded, earlier_grades
from suavez.grading._judge import Judge
from suavez.grading._reports import stale_letters, write_reports
from suavez.grading._roster import read_roster
from suavez.grading._settings import Settings, SetupError


class Submission(pytest.Item):
    def __init__(self, *, run: "ClassRun", student: str, problem: str, **node: Any) -> None:
        super().__init__(**node)
        self._run, self._entry = run, (student, problem)
        self.grade: Grade | None = None

    def runtest(self) -> None:
        self.grade = grade = self._run.grade(*self._entry)
        if grade.verdict != "AC":
            pytest.fail(f"{grade.verdict}: {grade.feedback}", pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.nodeid


class ClassRun:
    def __init__(self, config: pytest.Config) -> None:
        options = config.option
        folder: Path = options.suavez_submissions.resolve()
        self.out: Path | None = options.suavez_grades and options.suavez_grades.resolve()
        if self.out == folder:
            raise SetupError("the reports need a folder other than the class's")
        settings = Settings.from_options(options)
        self._judge = Judge(settings, [folder, *filter(None, [self.out])], self.out)
        self.roster = read_roster(
            folder, self._judge.languages, options.suavez_problem or [], self.out
        )
        self.no_sandbox = self._judge.check_sandbox()
        self._entries = {f"{s}::{p}": (s, p) for s, p in self.roster.entries()}
        self._grades: dict[tuple[str, str], Grade] = {}
        self._selected: set[str] = set()
        self._paths: list[str] = options.file_or_dir
        self._earlier: list[Grade] = []
        self._writes = self.out and not (hasattr(config, "workerinput") or options.collectonly)
        if self.out and self._writes:
            # Fail now rather than after the grading.
            self.out.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.out).close()
            if options.keyword or options.deselect or getattr(options, "lf", False):
                self._earlier = earlier_grades(
                    self.out / "grades.json", settings, not self.no_sandbox
                )

    def grade(self, student: str, problem: str) -> Grade:
        judge, files = self._judge, self.roster.files[student].get(problem, [])
        if not files:
            return judge.unrun(student, problem, "MISSING")
        try:
            if len(files) == 1:
                return bounded(judge.grade(problem, files[0], student))
            reason = judge.writer.say(
                "feedback.several_files", files=", ".join(f.name for f in files)
            )
        except Exception as error:  # one broken submission must not cost the others their grades
            reason = f"{type(error).__name__}: {error}"
        return judge.unrun(student, problem, "ERROR", reason=printable(reason))

    def gradebook(self) -> Gradebook:
        """Everyone has a row. Those whom this run did not select keep their earlier grade."""
        selected = {self._entries.get(name) for name in self._selected}
        kept = {
            (g.student, g.problem): g
            for g in self._earlier
            if (g.student, g.problem) not in selected
        }
        known = kept | self._grades
        problems = {*self.roster.problems, *(problem for _, problem in kept)}
        entries = [(s, p) for s in self.roster.files for p in SOLVERS if p in problems]
        grades = [known.get(entry) or self._judge.unrun(*entry, "NOT_GRADED") for entry in entries]
        return Gradebook(self._judge.settings, not self.no_sandbox, grades, self.roster.unmatched)

    def notices(self) -> list[str]:
        notices = [f"not graded, matches no exercise: {path}" for path in self.roster.unmatched]
        extra_cases = [case for cases in self._judge.extra_cases.values() for case in cases]
        notices += [f"warning: {case.warning}" for case in extra_cases if case.warning]
        notices += [f"{path} selects nothing here; choose with -k" for path in self._paths]
        for file in stale_letters(self.out, self.roster.files) if self.out else []:
            notices.append(f"not updated, matches no student: {printable(str(file))}")
        if self.no_sandbox:
            notices.append(
                f"no sandbox: {self.no_sandbox}. Programs run with limits only, not isolated."
            )
        return notices

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        session.config.args = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport:
        """Stands in for the walk over files, so that none is ever imported."""
        items: list[Any] = [
            Submission.from_parent(
                collector, name=name, nodeid=name, run=self, student=s, problem=p
            )
            for name, (s, p) in self._entries.items()
        ]
        return pytest.CollectReport(collector.nodeid, "passed", None, items)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._selected.update(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Iterable[str]) -> None:
        self._selected.update(ids)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: Submission) -> Generator[None, Any, Any]:
        report = yield
        if report.when == "call" and item.grade:
            report.suavez_grade = asdict(item.grade)
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        entry = self._entries[report.nodeid]
        if fields := getattr(report, "suavez_grade", None):
            self._grades[entry] = Grade(**fields)
        elif report.failed:
            reason = printable(report.longreprtext[-200:])
            self._grades[entry] = self._judge.unrun(*entry, "ERROR", reason=reason)

    def pytest_sessionfinish(self) -> None:
        # A run that graded nobody leaves earlier reports alone.
        if self.out and self._writes and (self._grades or not (self.out / "grades.json").exists()):
            write_reports(self.gradebook(), self.out)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for line in self.notices() + ([f"reports: {self.out}"] if self._writes else []):
            terminalreporter.write_line(f"suavez: {line}")
