import pytest
from tools import PAIRS, make_class, need

from suavez.grading import judge
from suavez.grading._running import sandbox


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
