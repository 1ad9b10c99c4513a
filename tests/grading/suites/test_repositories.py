"""A teacher's repository as one assignment, with plain pytest as the oracle."""

import json
import os
import random
import shutil
import subprocess
import sys

import pytest
from shapes import RIGHT, exercise, graded, half_that, result
from tools import (
    AC,
    ERROR,
    grade_class,
    judge,
    make_class,
    notebook,
    read_grades,
    run_main,
    verdicts,
    zipped,
)

from suavez.grading._catalog import Catalog
from suavez.grading._errors import SetupError
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings

_PRICES = "def total(rows):\n    return sum(rows)\n"
_STOCK = "def left(have, sold):\n    return have - sold\n"
_STARTER = "def unwritten():\n    pass\n"
_DATA = {"data/rows.csv": "1\n2\n", "README.md": "Write both."}


def _tests(prices, stock, opening=""):
    return {
        "tests/test_prices.py": f"{opening}from {prices} import total\n"
        "def test_none(): assert total([]) == 0\n"
        "def test_data(): assert total(map(int, open('data/rows.csv'))) == 3",
        "tests/test_stock.py": f"{opening}import {stock} as stock\n"
        "def test_left(): assert stock.left(3, 1) == 2\ndef test_free(): pass",
    }


_RUNS = "import subprocess, sys\ndef test_it():\n    subprocess.check_call([sys.executable, '{}'])"
# Each has the folder of the students' modules, and the teacher's files.
_LAYOUTS = {
    "flat": ("", _tests("prices", "stock")),
    "a folder": ("src/", _tests("src.prices", "src.stock")),
    "pythonpath": (
        "code/",
        _tests("prices", "stock")
        | {"pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['code']"},
    ),
    "sys.path": ("lab/", _tests("prices", "stock", "import sys; sys.path.append('lab')\n")),
    "a package": (
        "src/shop/",
        _tests("shop.prices", "shop.stock")
        | {"src/shop/__init__.py": "", "pytest.ini": "[pytest]\npythonpath = src"},
    ),
    "scripts": (
        "",
        {"tests/a/test_1.py": _RUNS.format("prices.py"), "test_2.py": _RUNS.format("stock.py")},
    ),
}
_STATES = {
    "right": lambda code: code,
    "wrong": lambda code: code.replace("return", "return 1 +"),
    "unparsed": lambda code: code + "def",
    "raising": lambda code: code + "1 / 0",
    "absent": lambda code: None,
}


def _repository(folder, layout, *, solved=True):
    place, files = _LAYOUTS[layout]
    modules = {f"{place}prices.py": _PRICES, f"{place}stock.py": _STOCK}
    copies = modules if solved else dict.fromkeys(modules, _STARTER)
    return make_class(folder / "shop", files | _DATA | copies), modules


def _passing_under_pytest(folder):
    command = [sys.executable, "-m", "pytest", "-qrp", "--continue-on-collection-errors"]
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    return {line.split()[1] for line in done.stdout.splitlines() if line.startswith("PASSED")}


@pytest.mark.parametrize("layout", _LAYOUTS)
def test_each_test_ends_as_under_plain_pytest(tmp_path, layout):
    repository, modules = _repository(tmp_path, layout)
    every_test = _passing_under_pytest(repository)
    others = random.Random(layout).sample(sorted(_STATES), len(_STATES))
    expected = {}
    for states in [("right", "right"), *zip(_STATES, others, strict=True)]:
        student = "-".join(states)
        copy = tmp_path / "class" / student
        shutil.copytree(repository, copy, copy_function=shutil.copy, dirs_exist_ok=True)
        for (path, code), state in zip(modules.items(), states, strict=True):
            (copy / path).unlink()
            if text := _STATES[state](code):
                make_class(copy, {path: text})
        if set(states) != {"absent"}:
            expected[student] = _passing_under_pytest(copy)
    done = grade_class(tmp_path / "class", tmp_path / "out", "--problem", repository)
    records = json.loads((tmp_path / "out/grades.json").read_text())["kept"]["records"]
    passing = {one["entry"][0]: every_test - set(one.get("failed_tests", [])) for one in records}
    assert {student: passing[student] for student in expected} == expected
    assert every_test
    assert "matches no exercise" not in done.stderr or "absent-absent" in passing


@pytest.mark.parametrize("solved", [True, False], ids=["solutions", "starters"])
def test_the_ways_to_hand_it_in(tmp_path, solved):
    repository, modules = _repository(tmp_path, "a package", solved=solved)
    whole = {f"shop-main/{name}": code for name, code in modules.items()}
    work = {
        "loose/prices.py": _PRICES,
        "loose/Stock (1).py": "from .more import left",
        "loose/more.py": _STOCK,
        "one/prices.py": _PRICES,
        "zipped/work.zip": zipped(whole | {"shop-main/.github/a.yml": "", "shop-main/a.pdf": ""}),
        "renamed/first.py": _PRICES,
        "renamed/second.py": _STOCK,
        "notebook/all.ipynb": notebook(_PRICES, _STOCK),
        "own tests/prices.py": _PRICES.replace("sum(rows)", "0"),
        "own tests/tests/test_prices.py": "def test_data(): pass",
        "own tests/data/rows.csv": "0",
        "twice/a/prices.py": _PRICES + "# once",
        "twice/b/prices.py": _PRICES + "# again",
        "unreadable/prices.py": _PRICES,
        "unreadable/stock.ipynb": "{",
        "other work/game.py": "print(1)",
    }
    out = tmp_path / "out"
    done = grade_class(make_class(tmp_path / "class", work), out, "--problem", repository)
    assert {student: got for (student, _), got in verdicts(out).items()} == {
        **dict.fromkeys(["loose", "zipped", "renamed", "notebook"], AC),
        **dict.fromkeys(["twice", "unreadable", "other work"], ERROR),
        "one": ("RTE", 50),
        "own tests": ("WA", 25),
    }
    feedback = read_grades(out)["one", "shop"]["feedback"]
    assert feedback.endswith("You did not hand in src/shop/stock.py, which 2 tests need.")
    unmatched = [
        line.rpartition("/")[2] for line in done.stderr.splitlines() if "matches no" in line
    ]
    assert unmatched == ["rows.csv", "a.pdf"]
    for path in "loose", "zipped/work.zip", "notebook/all.ipynb":
        assert result(judge(repository, tmp_path / "class" / path)) == AC
    assert result(judge(repository, repository / "src/shop/stock.py"))[1] == (100 if solved else 25)


def test_an_absent_module_costs_only_its_own_tests_in_a_shared_file(tmp_path):
    tests = "import prices, stock\ndef test_total(): assert prices.total([1]) == 1\n"
    tests += "def test_left(): assert stock.left(1, 1) == 0\ndef test_there(): assert stock"
    files = {"tests/test_all.py": tests, "prices.py": _PRICES, "stock.py": _STOCK}
    work = make_class(tmp_path / "ana", {"prices.py": _PRICES})
    assert result(judge(make_class(tmp_path / "shop", files), work)) == ("RTE", 33)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["while True: pass", "import os; os._exit(0)"])
def test_an_import_that_ends_the_session_costs_only_its_own_tests(tmp_path, ending):
    repository, _ = _repository(tmp_path, "flat")
    shutil.copy(repository / "tests/test_prices.py", repository / "tests/test_prices_again.py")
    work = make_class(tmp_path / "ana", {"prices.py": _PRICES + ending, "stock.py": _STOCK})
    assert judge(repository, work, time_limit=0.2).score == 33


_CHOOSES = (
    "import os\nif os.getenv('X'):\n    from correct.a import f\nelse:\n    from work.a import f"
)
_GIVEN = "def helps():\n    return 1\n"


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"tests/test_a.py": "import a", "tests/test_b.py": "import b"}, "a.py b.py"),
        ({"tests/test_1.py": "import a, b", "a.py": _GIVEN, "b.py": _GIVEN}, "a.py b.py"),
        ({"test_1.py": "import a, b", "a.py": _STARTER, "b.py": _GIVEN}, "a.py"),
        ({"tests/test_a.py": "import a, helpers", "a.py": _GIVEN, "helpers.py": _GIVEN}, "a.py"),
        ({"tests/test_a.py": "import a, fake", "tests/fake.py": _STARTER}, "a.py"),
        ({"tests/test_math.py": "import math, a", "a.py": _STARTER}, "a.py"),
        ({"test_a.py": "from a import Box\nBox.unit()"}, "a.py"),
        ({"tests/test_a.py": _CHOOSES, "correct/a.py": _GIVEN, "work/a.py": _GIVEN}, "work/a.py"),
        (
            {"test_1.py": "from p import f", "p/__init__.py": "from .a import f", "p/a.py": _GIVEN},
            "p/a.py",
        ),
        ({"test_1.py": "import a, b", "solution/a.py": _GIVEN, "solution/b.py": ""}, "a.py b.py"),
        ({"test_1.py": "import hw", "src/hw.ipynb": notebook("x = ...")}, "src/hw.py"),
        ({"test_1.py": "f'ex{n}.py'.strip()", "ex1.py": "1", "ex2.py": "2"}, "ex1.py ex2.py"),
        ({"test_1.py": "import_module(f'q{n}')", "q1.py": "1", "other.py": "2"}, "q1.py"),
        ({"test_1.py": "run(['python', '-m', 'p'])", "p/__main__.py": "1"}, "p/__main__.py"),
        ({"test_1.py": "from p import f", "p/__init__.py": ""}, "p/__init__.py"),
        ({"test_1.py": "import hw", "hw.ipynb": notebook("x = ...")}, "hw.py"),
        (
            {
                "one/test_a.py": "import a",
                "one/a.py": "",
                "two/test_b.py": "import a",
                "two/a.py": "",
            },
            "one/a.py two/a.py",
        ),
        ({"test_a.py": "import a", "old/ana/a.py": "", "old/ana/test_b.py": "import b"}, "a.py"),
        ({"test_1.py": "import a, b, c", "exercise.toml": "module = ['a', 'b.py']"}, "a.py b.py"),
    ],
)
def test_which_modules_are_the_students(tmp_path, files, students):
    with Runner(Settings()) as runner:
        (found,) = Catalog(runner, [make_class(tmp_path / "week", files)]).asked
        assert [slot.path for slot in found.suite.places.slots] == students.split()


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"test_1.py": "import a, b", "a.py": _GIVEN, "b.py": _GIVEN}, 'module = ["a", "b"]'),
        ({"tests/test_a.py": "import a", "a.py": "import b\n" + _GIVEN, "b.py": _GIVEN}, "whose b"),
        ({"test_1.py": "import a, b"}, "neither here nor installed"),
        ({"test_1.py": "import math"}, "no module that could be the student's"),
        ({"src/ShapeTest.java": "import org.junit.Test;"}, "cannot run JUnit tests"),
        ({"hw.ipynb": '{"cells": [{"metadata": {"nbgrader": {}}}]}'}, "an nbgrader notebook"),
        ({"tests/q1.py": "OK_FORMAT = True"}, "otter-grader's tests"),
    ],
)
def test_what_cannot_be_told_is_refused_with_its_remedy(tmp_path, files, said):
    folder = make_class(tmp_path / "week", files)
    for problem in [folder, *([folder / next(iter(files))] if len(files) == 1 else [])]:
        with pytest.raises(SetupError) as refusal:
            judge(problem, make_class(tmp_path, {"a.py": ""}) / "a.py")
        assert said in str(refusal.value)


def test_a_given_module_serves_unless_the_student_has_their_own(tmp_path):
    files = {
        "tests/test_a.py": "import a\ndef test_it(): assert a.f() == 2",
        "src/a.py": "import units\ndef f(): ...",
        "src/units.py": _GIVEN,
    }
    repository = make_class(tmp_path / "week", files)
    work = {
        "ana/a.py": "import units\ndef f(): return 2 * units.helps()",
        "bia/a.py": "import units\ndef f(): return units.helps()",
        "bia/units.py": _GIVEN.replace("1", "2"),
    }
    grade_class(make_class(tmp_path / "class", work), tmp_path / "out", "--problem", repository)
    assert list(verdicts(tmp_path / "out").values()) == [AC, AC]


def test_a_folder_of_solutions_is_the_reference_and_stays_out_of_reach(tmp_path):
    repository, modules = _repository(tmp_path, "a folder", solved=False)
    make_class(repository / "solution", modules)
    make_class(repository / "wrong", {"adds.py": "# It adds.\n" + _STOCK.replace("-", "+")})
    said = run_main("verify", repository).stdout
    assert "the reference passes\nnote     the student's: src/prices.py, src/stock.py\n" in said
    assert "adds.py: it fails 1 test" in said
    work = {"prices.py": "from solution.src.prices import *", "stock.py": _STOCK}
    assert judge(repository, make_class(tmp_path / "ana", work)).score == 50


def test_a_lone_file_is_run_from_the_root_of_its_repository(tmp_path):
    tests = "from src.prices import total\nNAME = total.__name__\n"
    tests += "def test_it(rows): assert total(rows) == 3 and NAME == 'total'"
    fixture = "import pytest\n@pytest.fixture\ndef rows(): return map(int, open('data/rows.csv'))"
    repository, _ = _repository(tmp_path, "a folder")
    make_class(repository, {"tests/unit/test_sum.py": tests, "conftest.py": fixture})
    work = make_class(tmp_path, {"ana/mine.py": _PRICES, "bia/mine.py": _STARTER})
    assert result(judge(repository / "tests/unit/test_sum.py", work / "ana/mine.py")) == AC
    assert judge(repository / "tests/unit/test_sum.py", work / "bia/mine.py").score == 0


def test_a_scripts_error_is_told_with_its_line(tmp_path):
    feedback = graded(tmp_path, "\n1 / 0", _RUNS.format("shapes.py")).feedback
    assert "Line 2: This divides by zero." in feedback
    assert "Call: python shapes.py\n" in feedback


def test_the_options_that_choose_or_change_tests_are_followed(tmp_path):
    tests = """import pytest, shapes
def test_it(request): assert shapes.half(int(request.config.getoption("side"))) == 2
@pytest.mark.slow
def test_slow(): assert False"""
    files = {
        "pytest.ini": "[pytest]\naddopts = -x --side=4 -m 'not slow' --ignore test_old.py --cov",
        "conftest.py": "def pytest_addoption(parser): parser.addoption('--side', default='0')",
        "test_old.py": "def test_old(): assert False",
    }
    assert result(graded(tmp_path, RIGHT, tests, files)) == AC


def test_a_notebook_runs_in_the_folder_of_its_starter(tmp_path):
    tests = "import hw\ndef test_it(): assert hw.rows == open('data/rows.csv').read()"
    files = {"tests/test_hw.py": tests, "src/hw.ipynb": notebook("rows = ..."), **_DATA}
    work = make_class(
        tmp_path / "ana", {"hw.ipynb": notebook("rows = open('../data/rows.csv').read()")}
    )
    assert result(judge(make_class(tmp_path / "week", files), work)) == AC


def test_the_decorators_of_gradescope(tmp_path):
    tests = """import unittest, shapes
from gradescope_utils.autograder_utils.decorators import partial_credit, visibility, weight
class Shapes(unittest.TestCase):
    @weight(2)
    def test_area(self): self.assertEqual(shapes.area(2, 3), 6)
    @partial_credit(8)
    @visibility("visible")
    def test_half(self, set_score=None): set_score(4 * shapes.half(4))
"""
    scores = [graded(tmp_path, half_that(f"return {n}"), tests).score for n in (0, 1, 2)]
    assert scores == [20, 60, 100]


@pytest.mark.parametrize("files", [{}, {"solution.py": RIGHT}], ids=["alone", "with a solution"])
def test_a_test_that_nobody_passes_is_first_under_needs_you(tmp_path, files):
    work = {"ana/a.py": half_that("return 0"), "bia/a.py": half_that("return 1"), "caio/a.c": ""}
    options = "--problem", exercise(tmp_path, files=files)
    for _ in "graded", "kept":
        done = grade_class(make_class(tmp_path / "class", work), tmp_path / "out", *options)
        page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
        assert ("such as test_shapes.py::test_half[4-2]" in done.stderr) == (not files)
        assert (0 < page.find("Nobody passes 1 test") < page.find("has no score")) == (not files)
