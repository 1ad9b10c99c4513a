"""Grading with pytest files: hidden tests, notebooks, and a class ten times as large."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from grading import report_row, seconds, seconds_to_grade
from race import Board
from small_programs import race_the_sandboxes, write_files

_STUDENTS, _TESTS, _HIDDEN, _NOTEBOOKS = 60, 20, 2, 6
_ROUNDS = 3

_PYTEST_LOOP = """
for student in class/*; do
    PYTHONPATH=$student PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "$1" -m pytest -q add/test_add.py || true
done
"""
_OTTER_LOOP = """
mkdir -p results
for student in class/*; do
    "$1" -m otter run --no-logo -a otter/autograder.zip -o results "$student/sales.ipynb"
    mv results/results.json "results/${student#*/}.json"
done
"""
_CELLS = [
    "import pandas as pd\nimport matplotlib.pyplot as plt\n%matplotlib inline",
    "sales = pd.read_csv('sales.csv')\nsales.head()",
    "by_fruit = sales.groupby('fruit')['count'].sum()",
    "by_fruit.plot.bar()\nplt.show()",
    "def doubled(value_N):\n    return 2 * value_N",
]
_CHECKS = ["len(sales) == 300", "by_fruit['kiwi'] == 300", "len(by_fruit) == 3", "doubled(4) == 8"]
_SALES = "fruit,count\n" + "apple,1\npear,2\nkiwi,3\n" * 100
# The most memory of the grader itself, and of any one process below it.
_PEAK_MEMORY = """
import resource, sys
from suavez.cli import main
main(sys.argv[1:])
whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
print(sum(resource.getrusage(who).ru_maxrss for who in whose))
"""


def assignments(board: Board, folder: Path) -> None:
    board.table("Pytest files", ["Work", "Against", "suavez, s", "Peer, s", "Ratio", "Must"])
    work = f"{_STUDENTS} students on {_TESTS} tests, {_HIDDEN} of them hidden"
    _against_pytest(board, folder / "right", work, wrong=range(0))
    race_the_sandboxes(board, folder / "right", "pytest")
    work = "The same, with a third of them wrong"
    _against_pytest(board, folder / "mixed", work, wrong=range(0, _STUDENTS, 3))
    _against_otter(board, folder / "notebooks")

    board.table_of_bounds("Their growth")
    _write_class(folder / "large", 10 * _STUDENTS, wrong=range(0, 10 * _STUDENTS, 3))
    small, large = (_time_and_memory(folder / name) for name in ("mixed", "large"))
    board.at_most("Time per student with ten times the students", large[0] / small[0] / 10, 1.2)
    board.at_most("Peak memory with ten times the students", large[1] / small[1], 1.5)
    adjusting = _seconds_to_adjust(folder / "large")
    board.at_most("`suavez adjust` on that class, over grading it", adjusting / large[0], 0.1)


def _write_class(folder: Path, students: int, wrong: range) -> None:
    tests = "import pytest\nfrom add import add\n"
    for number in range(_TESTS):
        mark = "@pytest.mark.hidden\n" if number < _HIDDEN else ""
        tests += f"\n{mark}def test_{number}():\n    assert add({number}, 7) == {number + 7}\n"
    files = {"add/test_add.py": tests}
    for student in range(students):
        first = f"first_{student}"
        result = f"min({first}, {_TESTS - 3}) + second" if student in wrong else f"{first} + second"
        files[f"class/s{student}/add.py"] = f"def add({first}, second):\n    return {result}\n"
    write_files(folder, files)


def _against_pytest(board: Board, folder: Path, work: str, wrong: range) -> None:
    _write_class(folder, _STUDENTS, wrong)
    failing = {(f"s{student}", "add") for student in wrong}
    ours, theirs = _race(folder, "add", _PYTEST_LOOP, failing)
    report_row(board, work, peer="A loop over `pytest -q`", ours=ours, theirs=theirs, must=1.5)


def _against_otter(board: Board, folder: Path) -> None:
    tests = "from sales import *\n"
    files = {"sales/sales.csv": _SALES, "otter/sales.csv": _SALES}
    for number, check in enumerate(_CHECKS):
        tests += f"\ndef test_{number}():\n    assert {check}\n"
        case = {"code": f">>> bool({check})\nTrue"}
        test = {"name": f"q{number}", "suites": [{"type": "doctest", "cases": [case]}]}
        files[f"otter/tests/q{number}.py"] = f"OK_FORMAT = True\ntest = {test}"
    for student in range(_NOTEBOOKS):
        files[f"class/s{student}/sales.ipynb"] = _notebook(str(student))
    write_files(folder, files | {"sales/test_sales.py": tests})
    seconds([sys.executable, "-m", "otter", "generate", "sales.csv"], cwd=folder / "otter")
    ours, theirs = _race(folder, "sales", _OTTER_LOOP, failing=set())
    for results in folder.glob("results/*.json"):
        scores = [test.get("score") for test in json.loads(results.read_text())["tests"]]
        if scores.count(1) != len(_CHECKS):
            raise SystemExit(f"otter and suavez disagree on {results.stem}")
    work = f"{_NOTEBOOKS} notebooks with pandas and matplotlib"
    report_row(board, work, peer="`otter run` on each", ours=ours, theirs=theirs, must=3)


def _notebook(student: str) -> str:
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [blank | {"source": cell.replace("_N", student)} for cell in _CELLS]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    content = {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}}
    return json.dumps(content | {"cells": cells})


def _race(
    folder: Path, problem: str, loop: str, failing: set[tuple[str, str]]
) -> tuple[float, float]:
    """Our median seconds and the loop's."""
    options = ["--jobs=1", f"--problem={folder / problem}"]
    ours, theirs = [], []
    for turn in range(_ROUNDS):
        ours.append(seconds_to_grade(folder, f"out{turn}", *options, failing=failing))
        command = ["bash", "-ec", loop, "loop", sys.executable]
        theirs.append(seconds(command, cwd=folder, stderr=subprocess.DEVNULL))
    return median(ours), median(theirs)


def _seconds_to_adjust(folder: Path) -> float:
    """Each round changes the score and the letter of a third of the class."""
    command = [sys.executable, "-m", "suavez", "adjust", "measured", f"--when=test_{_TESTS - 1}"]
    return median(seconds([*command, "--add=1"], cwd=folder) for _ in range(_ROUNDS))


def _time_and_memory(folder: Path) -> tuple[float, int]:
    words = ["grade", "class", "--problem=add", "--jobs=1", "--out=measured"]
    start = perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", _PEAK_MEMORY, *words], cwd=folder)
    return perf_counter() - start, int(printed.split()[-1])
