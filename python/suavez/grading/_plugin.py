"""The pytest plugin. Until `--submissions` or the fixture asks for it, it only adds options."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from suavez.grading._errors import SetupError, described
from suavez.grading._grade import Grade
from suavez.grading._options import CLASS, SETTINGS, chosen
from suavez.grading._settings import Problem, Settings, Solution


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("suavez", "grading students' programs")
    for name, metavar, help in (
        ("submissions", "CLASS", "grade this folder or download instead of collecting tests"),
        ("grades", "OUT", "write the reports to this folder"),
    ):
        group.addoption(f"--{name}", dest=f"suavez_{name}", metavar=metavar, type=Path, help=help)
    for name, option in (CLASS | SETTINGS).items():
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
        from suavez.grading._pytest_class import ClassSession

        config.pluginmanager.register(ClassSession(config), "suavez-class")
    except (SetupError, ModuleNotFoundError, OSError) as error:
        raise pytest.UsageError(described(error)) from error


@pytest.fixture
def judge(
    pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory
) -> Callable[..., Grade]:
    """judge(problem, solution) grades a path, a command or a function, and returns a Grade."""
    from suavez.grading._judging.single import grade_one

    def grade(problem: Problem, solution: Solution, **settings: Any) -> Grade:
        all_settings = replace(chosen(Settings, pytestconfig.option, "suavez_"), **settings)
        return grade_one(problem, solution, all_settings, tmp_path_factory.mktemp("suavez"))

    return grade
