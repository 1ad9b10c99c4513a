"""What a module earns on a teacher's pytest files, and what stops such an exercise."""

import json
from pathlib import Path

import pytest
from suites import AREA, HALF, RIGHT, TESTS, exercise, graded, half_that, result
from tools import (
    AC,
    ERROR,
    MISSING,
    PAIRS,
    SUM,
    grade_class,
    linux,
    make_class,
    run_main,
    verdicts,
    zipped,
)

from suavez.grading import judge
from suavez.grading._exercises.catalog import Catalog
from suavez.grading._judging.judge import Judge
from suavez.grading._running import sandbox
from suavez.grading._running._inside.suite.forbidden import first_use
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source
from suavez.grading._settings import Settings

pytestmark = linux
slow = pytest.mark.slow
_EXAMPLE = Path(__file__).parents[2] / "docs/example-pytest"


@pytest.fixture(scope="module", params=["isolated", "limits only"])
def grade_shapes(request, tmp_path_factory):
    """One exercise for many modules, so that pytest is started once."""
    folder = exercise(tmp_path_factory.mktemp("suite"))
    with (
        pytest.MonkeyPatch.context() as patch,
        Runner(Settings(time_limit=0.2, memory_limit=32)) as runner,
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
    "too much memory": (half_that("return len(b'x' * (n << 26)) and 2"), ("MLE", 75)),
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


@pytest.mark.parametrize("isolated", [True, False])
def test_the_teachers_helpers_data_and_order(tmp_path, monkeypatch, isolated):
    if not isolated:
        monkeypatch.setattr(sandbox, "why_no_sandbox", lambda: "turned off")
    files = {
        "tests/test_shapes.py": """import shapes
from test_utils import read
seen = []
def test_first(side):
    seen.append(shapes.area(side, int(read())))
    open("data/side.txt", "w").write("spoilt")
def test_second(): assert seen == [6]""",
        "tests/test_utils.py": "def read(): return open('data/side.txt').read()",
        "conftest.py": "import pytest\n@pytest.fixture\ndef side(): return 2",
        "data/side.txt": "3",
        "pytest.ini": "[pytest]\naddopts = -x --cov",
        "shapes.py": "def area(a, b): ...",
        "solution.py": RIGHT,
    }
    make_class(tmp_path, {"a.py": RIGHT, "b.py": "from solution import area"})
    folder = make_class(tmp_path / "week 1", files)
    assert result(judge(folder, tmp_path / "a.py")) == AC
    assert result(judge(folder, tmp_path / "b.py")) == ("RTE", 0)


def test_a_lone_file_takes_only_what_it_needs_from_beside_it(tmp_path):
    tests = """import os, queue
from helper import SIX
def test_it():
    assert queue.area(2, 3) == SIX == int(open("six.txt").read())
    assert not any(name.endswith("csv") for name in os.listdir())"""
    files = {"queue_test.py": tests, "helper.py": "SIX = 6", "six.txt": "6", "marks.csv": ""}
    make_class(tmp_path, files | {"test_other.py": "def test_it(): assert 0", "work/a.py": AREA})
    grade = judge(tmp_path / "queue_test.py", tmp_path / "work/a.py")
    assert (grade.problem, *result(grade)) == ("queue", *AC)


def test_only_the_listed_packages_can_be_imported(tmp_path):
    source = "import numpy\n" + RIGHT
    assert "`numpy` is not available" in graded(tmp_path, source).feedback
    assert result(graded(tmp_path, source, files={"exercise.toml": 'packages = ["numpy"]'})) == AC


_BROKEN = {
    "syntax": ({"test_shapes.py": "import shapes\ndef test(:"}, "SyntaxError"),
    "no tests": ({"test_shapes.py": "import shapes"}, "there is no test that is run"),
    "a package": ({"test_shapes.py": "import numpy\n" + TESTS}, 'packages = ["numpy"]'),
    "not installed": ({"exercise.toml": 'packages = ["absent"]'}, "absent, which is not installed"),
    "a fixture": (
        {"test_shapes.py": "import shapes\ndef test_it(absent): pass"},
        "`absent`, which is no fixture",
    ),
    "another module": (
        {"test_shapes.py": TESTS.replace("shapes", "work"), "work.py": RIGHT},
        "the tests never import shapes",
    ),
    "a conftest": ({"conftest.py": "1 / 0"}, "ZeroDivisionError"),
    "points": (
        {
            "test_shapes.py": TESTS.replace(
                "def test_area", "@pytest.mark.points(-1)\ndef test_area"
            )
        },
        "one number from 0",
    ),
    "the reference": (
        {"solution.py": half_that("return 1")},
        "half(4) gives 1, and the test expects 2",
    ),
    "half a reference": ({"solution.py": AREA}, "it has no `half`"),
    "a key": ({"exercise.toml": "tolerance = 1"}, "only for an exercise with inputs and answers"),
}


@pytest.mark.parametrize(("files", "said"), _BROKEN.values(), ids=_BROKEN)
def test_broken_tests_stop_the_run_before_anyone_is_graded(tmp_path, files, said):
    students = make_class(tmp_path / "class", {"ana/shapes.py": RIGHT})
    done = grade_class(students, tmp_path / "out", "--problem", exercise(tmp_path, files=files))
    assert done.returncode == 2
    assert said in done.stderr
    assert not (tmp_path / "out").exists()


def test_verify_tells_what_an_empty_module_passes(tmp_path):
    tests = TESTS + "def test_free(): pass\n@pytest.mark.skip('later')\ndef test_next(): pass"
    files = {"solution.py": RIGHT, "wrong/adds.py": HALF, "wrong/right.py": RIGHT}
    done = run_main("verify", exercise(tmp_path, tests, files))
    assert done.returncode == 1
    for said in [
        "5 tests of the module shapes, worth 5; the reference passes",
        "an empty module passes test_free\n",
        "test_next counts for nothing: later",
        "adds.py: it fails 2 tests",
        "right.py: it passes every test",
    ]:
        assert said in done.stdout


def test_a_class(tmp_path):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [cell | {"source": "!ls\n" + AREA}, cell | {"source": HALF + "display(1)"}]
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
    adds = RIGHT.replace("*", "+")
    passes_all = "import pytest\n@pytest.hookimpl(wrapper=True)\n"
    passes_all += "def pytest_runtest_makereport():\n    (yield).outcome = 'passed'"
    work = {
        "any name/Trabalho 1.py": ("# coding: latin-1\n# área\n" + RIGHT).encode("latin-1"),
        "notebook/lista.ipynb": json.dumps(notebook),
        "zip/work.zip": zipped(
            {"src/shapes.py": AREA + "from more import half", "src/more.py": HALF}
        ),
        "menu/main.py": "import functions\nprint(functions.half(int(input())))",
        "menu/functions.py": RIGHT,
        "tested/work.py": RIGHT,
        "tested/test_shapes.py": "from shapes import area\ndef test_it(): assert area",
        "adds/shapes.py": adds,
        "adds too/shapes.py": adds + "# mine",
        "adds too/conftest.py": passes_all,
        "adds too/test_shapes.py": RIGHT + "def test_it(): pass",
        "adds too/pytest.ini": "[pytest]\naddopts = -k half",
        "only tests/test_shapes.py": TESTS,
        "mixed/test_shapes.py": RIGHT + TESTS,
        "c/shapes.c": "int main() {}",
        "both/a.py": RIGHT,
        "both/b.py": SUM,
    }
    folder = exercise(tmp_path, files={"wrong/adds.py": "# It adds the sides.\n" + adds})
    students = make_class(folder / "class", work)
    options = ["--problem", folder, "--problem", make_class(tmp_path / "soma", PAIRS)]
    grade_class(students, tmp_path / "out", *options)
    assert {
        name: got
        for (name, problem), got in verdicts(tmp_path / "out").items()
        if problem == "shapes"
    } == {
        **dict.fromkeys(["any name", "notebook", "zip", "menu", "tested", "both"], AC),
        "adds": ("WA", 50),
        "adds too": ("WA", 50),
        "only tests": MISSING,
        "mixed": ERROR,
        "c": ERROR,
    }
    grades = json.loads((tmp_path / "out/grades.json").read_text())["grades"]
    first, second = (grade for grade in grades if grade["mistake"] == "adds")
    assert first["behaviour"] == second["behaviour"] is not None
    assert "It adds the sides." in first["feedback"]


@pytest.mark.parametrize(
    ("files", "module"),
    [
        ({"area_test.py": "from area import area"}, "area"),
        ({"test_area.py": "from work import area"}, "work"),
        ({"test_area.py": "from src.area import area"}, "src.area"),
        ({"test_area.py": "from src import area\narea.area"}, "src.area"),
        ({"test_area.py": "import runpy\nrunpy.run_path('area.py')"}, "area"),
        ({"test_a.py": "import week_1, numpy", "test_b.py": "import week_1"}, "week_1"),
        ({"test_a.py": "import a, b", "test_b.py": "", "exercise.toml": "module = 'b'"}, "b"),
    ],
)
def test_the_name_of_the_students_module(tmp_path, files, module):
    with Runner(Settings()) as runner:
        (found,) = Catalog(runner, [make_class(tmp_path / "Week-1", files)]).asked
        assert found.suite.place.module == module


def test_a_change_to_a_helper_grades_again(tmp_path):
    students = make_class(tmp_path / "class", {"ana/a.py": AREA})
    tests = "import shapes, helper\ndef test_it(): assert shapes.area(2, 3) == helper.AREA"
    for area, expected in (6, AC), (7, ("WA", 0)):
        folder = exercise(tmp_path, tests, {"helper.py": f"AREA = {area}"})
        grade_class(students, tmp_path / "out", "--problem", folder)
        assert verdicts(tmp_path / "out") == {("ana", "shapes"): expected}


def test_a_module_that_two_exercises_share_names_neither(tmp_path):
    for name in "area", "half":
        tests = f"from solution import {name}\ndef test_it(): assert {name}"
        make_class(tmp_path / name, {"test_it.py": tests})
    students = make_class(tmp_path / "class", {"ana/solution.py": HALF})
    grade_class(
        students, tmp_path / "out", "--problem", tmp_path / "area", "--problem", tmp_path / "half"
    )
    assert verdicts(tmp_path / "out") == {("ana", "area"): MISSING, ("ana", "half"): AC}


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
    use = first_use(["sorted", "sort", "heapq", "math.sqrt"], files)
    assert (use and use.name) == name


@slow
def test_the_example_of_the_docs(tmp_path):
    done = grade_class(_EXAMPLE / "class", tmp_path, "--problem", _EXAMPLE / "waiting_room")
    page = (_EXAMPLE.parent / "pytest-files.md").read_text(encoding="utf-8")
    assert all(line.rstrip() in page for line in done.stdout.splitlines()[:4])
    letter = (tmp_path / "feedback/student-b.txt").read_text(encoding="utf-8")
    assert letter.partition("==\n")[2] in page
    letter = (tmp_path / "feedback/student-c.txt").read_text(encoding="utf-8")
    assert letter.split("\n\n")[2] in (_EXAMPLE.parents[1] / "README.md").read_text(
        encoding="utf-8"
    )
