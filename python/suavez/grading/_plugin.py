"""The pytest plugin. Until `--submissions` or the fixture asks for it, it only adds options."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from suavez.grading._grade import Grade
from suavez.grading._settings import OPTIONS, Settings, SetupError, Solution


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("suavez", "grading students' programs")
    for name, metavar, help in (
        ("submissions", "CLASS", "grade CLASS/STUDENT/PROBLEM.ext instead of collecting tests"),
        ("grades", "OUT", "write the reports to this folder"),
    ):
        group.addoption(f"--{name}", dest=f"suavez_{name}", metavar=metavar, type=Path, help=help)
    for name, option in OPTIONS.items():
        group.addoption(f"--suavez-{name}", **option)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    options = early_config.known_args_namespace
    if options.suavez_submissions:
        # Before any collection, pytest imports conftest.py from every folder named test*.
        options.noconftest = True
        if options.suavez_jobs is not None:
            args[:0] = [f"--numprocesses={options.suavez_jobs}"]


def pytest_configure(config: pytest.Config) -> None:
    if not config.option.suavez_submissions:
        if config.option.suavez_grades:
            raise pytest.UsageError("--grades needs --submissions")
        return
    try:
        from suavez.grading._class_run import ClassRun

        config.pluginmanager.register(ClassRun(config), "suavez-class-run")
    except (SetupError, ModuleNotFoundError, OSError) as error:
        raise pytest.UsageError(str(error)) from error


@pytest.fixture
def judge(
    pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory
) -> Callable[..., Grade]:
    """judge(problem, solution) grades a path, a command or a function, and returns a Grade."""
    from suavez.grading._judge import Judge

    def grade(problem: str, solution: Solution, **settings: Any) -> Grade:
        chosen = replace(Settings.from_options(pytestconfig.option), **settings)
        return Judge(chosen, out=tmp_path_factory.mktemp("suavez")).grade(problem, solution)

    return grade
