"""The pytest plugin. Until `--submissions` or the fixture asks, it adds only options and marks."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pytest

from suavez.grading._errors import SetupError, described
from suavez.grading._grade import Grade
from suavez.grading._options import CLASS, PYTEST_ONLY, SETTINGS, from_options
from suavez.grading._settings import Problem, Settings, Solution


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("suavez", "grading students' programs")
    for name, option in PYTEST_ONLY.items():
        group.addoption(f"--{name}", dest=f"suavez_{name}", **option)
    for name, option in (CLASS | SETTINGS).items():
        setting = option.get("dest", name.replace("-", "_"))
        group.addoption(f"--suavez-{name}", **option | {"dest": f"suavez_{setting}"})


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    options = early_config.known_args_namespace
    if options.suavez_submissions:
        # Before any collection, pytest imports conftest.py from every folder named test*.
        options.noconftest = True
        if options.suavez_jobs is not None:
            args.insert(0, f"--numprocesses={options.suavez_jobs}")


def pytest_configure(config: pytest.Config) -> None:
    # A teacher also runs their own tests, with these marks, under plain pytest.
    config.addinivalue_line("markers", "points(n): what the test is worth when suavez grades by it")
    config.addinivalue_line("markers", "hidden: suavez keeps the test out of the students' letters")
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
    from suavez.grading._judge import grade_one

    def grade(problem: Problem, solution: Solution, **settings: Any) -> Grade:
        from_command_line = from_options(Settings, pytestconfig.option, prefix="suavez_")
        all_settings = replace(from_command_line, **settings)
        return grade_one(problem, solution, all_settings, tmp_path_factory.mktemp("suavez"))

    return grade
