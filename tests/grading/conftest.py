import io
from contextlib import AbstractContextManager
from functools import partial

import pytest
from tools import PAIRS, judge, make_class, need

# It is imported only when needed, and would then keep the `build` of `run_as_functions`.
from suavez.grading._programs.formats import authors_programs  # noqa: F401
from suavez.grading._running import building, sandbox
from suavez.grading._running.building.programs import Function


@pytest.fixture(name="judge")
def judge_on_any_system(judge):
    """The plugin's own fixture, which would refuse a source file where there is no sandbox."""
    return partial(judge, require_sandbox=False)


@pytest.fixture
def grade_sum(tmp_path):
    """Grades a source on the exercise of adding two numbers."""

    def grade(name, source, **settings):
        need(name)
        make_class(tmp_path, {name: source})
        return judge(make_class(tmp_path / "soma", PAIRS), tmp_path / name, **settings)

    return grade


@pytest.fixture
def no_sandbox(monkeypatch):
    monkeypatch.setattr(sandbox, "why_no_sandbox", lambda: "turned off")


class InProcess(Function, AbstractContextManager):
    def __exit__(self, *_):
        pass


@pytest.fixture
def run_as_functions(monkeypatch):
    """Runs one-file Python programs in this process, for tests of the floors above running."""
    real_build = building.build

    def build(runner, source, *, lenient=False):
        if source.language is not runner.languages[".py"] or "get_ipython" in source.text:
            return real_build(runner, source, lenient=lenient)

        def solve(text):
            lines = iter(text.splitlines())
            output = io.StringIO()
            exec(source.text, {"input": partial(next, lines), "print": partial(print, file=output)})
            return output.getvalue()

        return InProcess(solve, source.language)

    monkeypatch.setattr(building, "build", build)
