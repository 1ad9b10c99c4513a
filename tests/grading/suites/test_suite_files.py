"""A teacher's pytest files as an exercise: what goes with them, what stops them, and a class."""

import json
from pathlib import Path

import pytest
from shapes import AREA, HALF, RIGHT, TESTS, exercise, graded, half_that, result
from tools import (
    AC,
    ERROR,
    MISSING,
    PAIRS,
    SUM,
    grade_class,
    judge,
    make_class,
    run_main,
    verdicts,
    zipped,
)

from suavez.grading._catalog import Catalog
from suavez.grading._running import sandbox
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings

slow = pytest.mark.slow
_EXAMPLE = Path(__file__).parents[3] / "docs/example-pytest"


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
    "a package": ({"test_shapes.py": "import absent\n" + TESTS}, "neither here nor installed"),
    "not installed": ({"exercise.toml": 'packages = ["absent"]'}, "absent, which is not installed"),
    "a fixture": (
        {"test_shapes.py": "import shapes\ndef test_it(absent): pass"},
        "`absent`, which is no fixture",
    ),
    "another module": (
        {"test_shapes.py": TESTS.replace("shapes", "work"), "exercise.toml": "module = 'shapes'"},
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
    "a key": ({"exercise.toml": "tolerance = 1"}, "no key tolerance for this kind of exercise"),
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
        "5 tests, worth 5; the reference passes",
        "the student's: shapes.py\n",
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
        "saved by notepad/test_shapes.py": TESTS.encode("utf-16"),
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
        "saved by notepad": MISSING,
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
        assert [slot.path for slot in found.suite.places.slots] == [
            module.replace(".", "/") + ".py"
        ]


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


def test_the_marks_are_known_to_plain_pytest(pytestconfig):
    known = {line.partition(":")[0] for line in pytestconfig.getini("markers")}
    assert {"points(n)", "hidden"} <= known


@slow
def test_the_example_of_the_docs(tmp_path):
    done = grade_class(_EXAMPLE / "class", tmp_path, "--problem", _EXAMPLE / "waiting_room")
    page = (_EXAMPLE.parent / "pytest-files.md").read_text(encoding="utf-8")
    assert all(line.rstrip() in page for line in done.stdout.splitlines()[:5])
    letter = (tmp_path / "feedback/student-c.txt").read_text(encoding="utf-8")
    assert letter.partition("==\n")[2] in page
    letter = (tmp_path / "feedback/student-b.txt").read_text(encoding="utf-8")
    assert letter.split("\n\n")[2].splitlines() == [
        "test_the_only_patient_is_served:",
        "    Call:     TODAY = datetime.date(2018, 10, 10)",
        "              room = WaitingRoom(TODAY)",
        "              room.join(date(1940, 1, 1))",
        "              room.serve()",
        "    Expected: date(1940, 1, 1)",
        "    Got:      IndexError: pop index out of range (line 16 of waiting_room.py)",
    ]


def test_a_test_file_that_compiles_to_more_than_a_session_may_print(tmp_path):
    # The compiler works out each of these texts.
    tests = TESTS + "".join(f"\nrow = '{number:04}' * 1000" for number in range(2500))
    assert result(graded(tmp_path, RIGHT, tests)) == AC


def test_a_syntax_error_costs_only_the_tests_that_import_the_module(tmp_path):
    tests = "def test_free(): pass\ndef test_area():\n    from shapes import area"
    assert result(graded(tmp_path, RIGHT + "def", tests)) == ("RTE", 50)
