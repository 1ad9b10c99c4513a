"""Exercises that are a teacher's pytest file, and modules graded on them."""

from contextlib import contextmanager

from tools import judge, make_class

from suavez.grading._catalog import Catalog
from suavez.grading._judge import Judge
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import programs_in, sources_in
from suavez.grading._settings import Settings

TESTS = """import pytest
from shapes import area, half

def test_area():
    assert area(2, 3) == 6

@pytest.mark.parametrize(("whole", "expected"), [(4, 2), (0, 0)])
def test_half(whole, expected):
    assert half(whole) == expected

def test_square():
    assert area(5, 5) == 25
"""
AREA = "def area(a, b):\n    return a * b\n"
HALF = "def half(n):\n    return n / 2\n"
RIGHT = AREA + HALF


def exercise(folder, tests=TESTS, files=None):
    return make_class(folder / "shapes", {"test_shapes.py": tests, **(files or {})})


def graded(folder, source, tests=TESTS, files=None, **settings):
    make_class(folder, {"work/mine.py": source})
    return judge(exercise(folder, tests, files), folder / "work/mine.py", **settings)


def result(grade):
    return grade.verdict, grade.score


def half_that(body):
    return f"{AREA}def half(n):\n    {body}\n"


@contextmanager
def grader_of(folder, **settings):
    """Judges many sources on one exercise, as in a class, so that pytest is started once."""
    with Runner(Settings(**settings)) as runner:
        (exercise,) = Catalog(runner, [folder]).asked
        judge = Judge(runner, writes_letters=True)

        def grade(text, name="a.py"):
            files = sources_in(name, text.encode(), runner.languages)
            (program, *_) = programs_in(files, runner.languages)
            return judge.judge_source(exercise, program.source)

        yield grade


def letter_of(judgement):
    return judgement.grade("", "").feedback
