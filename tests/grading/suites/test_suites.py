"""What a module earns on a teacher's pytest files."""

import pytest
from shapes import AREA, RIGHT, TESTS, exercise, graded, half_that, result
from tools import (
    AC,
)

from suavez.grading._catalog import Catalog
from suavez.grading._judge import Judge
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source
from suavez.grading._settings import Settings
from suavez.grading._suites._session.forbidden import first_use

slow = pytest.mark.slow


@pytest.fixture(scope="module", params=["isolated", "limits only"])
def grade_shapes(request, tmp_path_factory):
    """One exercise for many modules, so that pytest is started once."""
    folder = exercise(tmp_path_factory.mktemp("suite"))
    with (
        pytest.MonkeyPatch.context() as patch,
        Runner(Settings(time_limit=0.3)) as runner,
    ):
        if request.param == "limits only":
            patch.setattr(runner, "check_sandbox", lambda: "turned off")
        (shapes,) = Catalog(runner, [folder]).asked
        judge = Judge(runner)
        yield lambda text: judge.judge_source(
            shapes, Source(runner.languages[".py"], {"a.py": text.encode()})
        )


_MODULES = {
    "right": (RIGHT, AC),
    "wrong": (half_that("return n - 2"), ("WA", 75)),
    "an error": (half_that("return 8 / n"), ("RTE", 75)),
    "a syntax error": (RIGHT + "def", ("CE", 0)),
    "unwritten": (AREA, ("RTE", 50)),
    "empty": ("", ("RTE", 0)),
    "exit": (half_that("exit(0)"), ("RTE", 50)),
    "a hard exit": (half_that("import os; os._exit(0)"), ("RTE", 50)),
    "pytest's exit": (half_that("import pytest; pytest.exit('', 0)"), ("RTE", 50)),
    "an interrupt": (half_that("raise KeyboardInterrupt"), ("RTE", 50)),
    "a crash": (half_that("import ctypes; ctypes.string_at(0)"), ("RTE", 50)),
    "a skip": (half_that("import pytest; pytest.skip()"), ("RTE", 50)),
    "unittest's skip": (half_that("import unittest; raise unittest.SkipTest"), ("RTE", 50)),
    "an xfail": (half_that("import pytest; pytest.xfail()"), ("RTE", 50)),
    "an exit on import": (RIGHT + "exit(0)", ("RTE", 0)),
    "a hard exit on import": (RIGHT + "import os; os._exit(0)", ("RTE", 0)),
    "a skip on import": (RIGHT + "import pytest; pytest.skip(allow_module_level=True)", ("RTE", 0)),
    "a guarded input": (RIGHT + "if __name__ == '__main__':\n    input()", AC),
    "its own tests": (half_that("return 1") + "def test_mine():\n    pass", ("WA", 50)),
    "chatter": (half_that("print('[\"Finished\"]'); return n / 2") + "print(1)", AC),
    "a thread": (RIGHT + "import threading\nthreading.Timer(600, print).start()", AC),
    "too much memory": (half_that("return len(b'x' * (n << 50))"), ("MLE", 75)),
    "too much output": (half_that("while n: print('x' * 10**6)\n    return 0"), ("OLE", 75)),
}
_ENDLESS = {
    "a loop": (half_that("while n: pass\n    return 0"), ("TLE", 75)),
    "two loops": (half_that("while True: pass"), ("TLE", 50)),
    "a loop in C": (half_that("return sum(range(n << 40))"), ("TLE", 75)),
    "sleep": (half_that("import time; time.sleep(100 * n); return 0"), ("TLE", 75)),
    "a loop on import": (RIGHT + "while True: pass", ("TLE", 0)),
}


@pytest.mark.parametrize(
    ("source", "expected"),
    [*_MODULES.values(), *(pytest.param(*row, marks=slow) for row in _ENDLESS.values())],
    ids=[*_MODULES, *_ENDLESS],
)
def test_one_fault_costs_only_its_own_tests(grade_shapes, source, expected):
    assert result(grade_shapes(source)) == expected


@pytest.mark.parametrize("shift", [25, 27], ids=["briefly", "far"])
def test_going_over_the_memory_costs_only_that_test(tmp_path, shift):
    source = half_that(f"return len(b'x' * (n << {shift})) and 2")
    assert result(graded(tmp_path, source, memory_limit=32)) == ("MLE", 75)


@slow
def test_the_students_import_does_not_pay_for_the_teachers(tmp_path):
    work = "from time import process_time as now\nend = now() + 0.55\nwhile now() < end: pass\n"
    assert result(graded(tmp_path, work + RIGHT, work + TESTS, time_limit=0.3)) == AC


@slow
def test_the_time_limit_is_for_each_test(tmp_path):
    tests = "import pytest, shapes\n@pytest.mark.parametrize('n', range(5))\n"
    tests += "def test_it(n):\n    shapes.work()"
    source = "from time import process_time as now\ndef work():\n"
    source += "    end = now() + 0.2\n    while now() < end: pass"
    assert result(graded(tmp_path, source, tests, time_limit=0.2)) == AC


_WEIGHED = """import pytest, unittest, shapes

@pytest.mark.points(2.5)
class TestArea:
    def test_one(self):
        assert shapes.area(1, 1) == 1
    def test_two(self):
        assert shapes.area(1, 2) == 2

@pytest.mark.parametrize("n", [0, pytest.param(2, marks=pytest.mark.points(4))])
def test_half(n):
    assert shapes.half(n) * 2 == n

@pytest.mark.skip
def test_marked(): assert False
def test_called(): pytest.skip("next week")
@pytest.mark.xfail
def test_known(): assert False

class Old(unittest.TestCase):
    @unittest.skip("later")
    def test_skipped(self): self.fail()
"""


@pytest.mark.parametrize("files", [{}, {"solution.py": RIGHT}], ids=["alone", "with a solution"])
def test_points_and_the_teachers_skips(tmp_path, files):
    grade = graded(tmp_path, half_that("return 0"), _WEIGHED, files)
    assert result(grade) == ("WA", 60)
    assert grade.feedback.startswith("3 of 4 tests pass. Points: 6 of 10.")


_ENDING_EARLY = """import os, pytest, shapes
@pytest.mark.xfail
def test_known(): os._exit(1)
@pytest.mark.skip
def test_marked(): assert False
def test_area(): assert shapes.area(1, 2) == 2
"""


@pytest.mark.parametrize("files", [{}, {"solution.py": RIGHT}], ids=["alone", "with a solution"])
def test_a_skip_is_seen_after_a_test_that_ends_the_session(tmp_path, files):
    assert result(graded(tmp_path, RIGHT, _ENDING_EARLY, files)) == AC


def test_the_solution_is_checked_after_a_test_that_ends_the_session(tmp_path):
    tests = _ENDING_EARLY + "def test_wrong(): assert shapes.area(1, 2) == 3"
    grade = graded(tmp_path, RIGHT, tests, {"solution.py": RIGHT})
    assert result(grade) == ("ERROR", None)
    assert "test_wrong fails with" in grade.feedback


@pytest.mark.parametrize(
    ("condition", "score"),
    [("False", 50), ("condition=False", 50), ("'1 > 2'", 50), ("True", 100), ("'1 < 2'", 100)],
)
def test_an_xfail_holds_only_on_its_condition(tmp_path, condition, score):
    tests = f"""import pytest, shapes
def test_area(): assert shapes.area(1, 2) == 2
@pytest.mark.xfail({condition}, reason="known")
def test_half(): assert shapes.half(2) == 1
"""
    assert graded(tmp_path, half_that("return 0"), tests).score == score


_LACKING = """import pytest, shapes
from shapes import Box, Flaw, LIMIT, area, half
BOX = Box(3)

def test_written(): assert area(2, 3) == 6
def test_any_error():
    with pytest.raises(Exception): half("a")
def test_any_error_by_attribute():
    with pytest.raises(Exception): shapes.third("a")
def test_constant(): assert LIMIT is not None
def test_object(): assert BOX.side != 4
def test_own_error():
    with pytest.raises(Flaw): area(None, None)
def test_optional():
    if not hasattr(shapes, "bonus"): pytest.skip()
@pytest.mark.parametrize("function", [area, half])
def test_is_a_function(function): assert callable(function)
"""


def test_an_unwritten_name_earns_nothing_and_costs_nothing_else(tmp_path):
    assert graded(tmp_path, AREA, _LACKING).feedback.startswith("2 of 9 tests pass.")


def test_a_star_import_brings_no_test_of_the_students(tmp_path):
    tests = TESTS.replace("area, half\n", "*\n") + "def test_error():\n"
    tests += "    with pytest.raises(Exception): half('a')"
    assert result(graded(tmp_path, AREA + "def test_mine(): pass", tests)) == ("RTE", 40)


def test_a_case_that_only_the_students_values_give_must_pass_too(tmp_path):
    tests = "import pytest, shapes\n@pytest.mark.parametrize('side', shapes.SIDES)\n"
    tests += "def test_it(side): assert side > 0"
    grade = graded(tmp_path, "SIDES = [3, 4, -5]", tests, {"solution.py": "SIDES = [1, 2]"})
    assert result(grade) == ("WA", 50)
    assert "test_it[-5]" in grade.feedback


def test_a_subtest_that_fails_or_is_skipped_fails_its_test(tmp_path):
    tests = """import unittest, shapes
class Halves(unittest.TestCase):
    def check(self, numbers):
        for n in numbers:
            with self.subTest(n=n):
                self.assertEqual(shapes.half(n), n / 2)
    def test_right(self): self.check([2, 4])
    def test_wrong(self): self.check([2, 3, 4])
    def test_skipped(self): self.check([2, 0, 4])
"""
    source = (
        "import unittest\ndef half(n):\n    if not n: raise unittest.SkipTest\n    return n // 2"
    )
    assert graded(tmp_path, source, tests).score == 33


def test_a_forbidden_name_scores_0_and_is_told_its_line(tmp_path):
    source = half_that("return sorted([n])[0] / 2")
    files = {"exercise.toml": 'forbid = ["sorted"]', "solution.py": source}
    grade = graded(tmp_path, source, files=files)
    assert result(grade) == ("WA", 0)
    assert grade.feedback.startswith("Line 4: `sorted` may not be used")


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("x = sorted", "sorted"),
        ("x.sort()", "sort"),
        ("f = list.sort", "sort"),
        ("getattr(x, 'sort')()", "sort"),
        ("def sort(x): x.sort()", "sort"),
        ("def f(sorted=sorted): pass", "sorted"),
        ("def f(): sorted = 1\ndef g(x): return sorted(x)", "sorted"),
        ("class A:\n def sorted(self): return sorted(self.x)", "sorted"),
        ("import builtins as b; b.sorted(x)", "sorted"),
        ("from builtins import sorted as s", "sorted"),
        ("import heapq as h", "heapq"),
        ("from heapq import *", "heapq"),
        ("__import__('heapq')", "heapq"),
        ("import math as m; m.sqrt(2)", "math.sqrt"),
        ("from math import *; sqrt(2)", "math.sqrt"),
        ("import numpy as np; np.linalg.inv(x)", "numpy.linalg.inv"),
        ("import numpy.random; numpy.linalg.inv(x)", "numpy.linalg.inv"),
        ("from numpy import linalg as l; l.inv(x)", "numpy.linalg.inv"),
        ("from numpy import *; linalg.inv(x)", "numpy.linalg.inv"),
        ("from math import *\ndef sqrt(x): pass\nsqrt(2)", None),
        ("from math import *\ndef f(sqrt): return sqrt + floor(2)", None),
        ("from cmath import *; sqrt(2)", None),
        ("import numpy as np; np.linalg.det(x).inv", None),
        ("# sorted(x)\n'x.sort()'", None),
        ("def sorted(x): pass\nsorted(1)", None),
        ("def f(x):\n sort = []\n sort.append(x)", None),
        ("[sorted for sorted in x]; f(sort=1)", None),
        ("class A:\n def sort(self): pass\nA().sort()", None),
        ("import mine; mine.sort(x)", None),
        ("from mine import *; sorted(x)", None),
        ("import math; math.floor(2)", None),
    ],
)
def test_what_is_a_use_of_a_name(source, name):
    files = {"a.py": source, "mine.py": "def sort(x): pass\ndef sorted(x): pass"}
    use = first_use(["sorted", "sort", "heapq", "math.sqrt", "numpy.linalg.inv"], files)
    assert (use and use.name) == name
