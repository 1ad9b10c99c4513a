"""Grading: a few right programs against a shell loop, and a whole class against the clock."""

import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle, product
from pathlib import Path
from runpy import run_path
from statistics import median
from time import perf_counter
from typing import Any

from race import Board, print_row

_TEST_PROGRAMS = run_path(str(Path(__file__).parents[1] / "tests/grading/wrong_programs.py"))
_write_program = _TEST_PROGRAMS["write"]

_PROBLEMS = "sbc", "lifeboat", "clinic_queue"
_EXTENSIONS = ".c", ".cpp", ".py", ".java", ".js", ".rs"
_STUDENTS, _WRONG_STUDENTS = 60, 20
_LOOP = """
for source in "$1"/*/*; do
    problem=$(basename "${source%.*}")
    case $source in
        *.c) gcc -O2 -o main "$source" -lm; run=(./main);;
        *.cpp) g++ -O2 -std=gnu++17 -o main "$source"; run=(./main);;
        *.py) run=("$2" "$source");;
    esac
    for input in cases/$problem/*.in; do
        "${run[@]}" < "$input" | diff -qZ - "${input%.in}.ans"
    done
done
"""

Entries = set[tuple[str, str]]
"""Pairs of a student and a problem."""


def grading(board: Board, folder: Path) -> None:
    board.table("Grading", ["Work", "Against", "suavez, s", "Peer, s", "Ratio", "Must"])
    _few_right_programs(board, folder / "few")
    failing = _write_class(folder / "class")
    first = seconds_to_grade(folder, "out", "--jobs=2", failing=failing)
    again = seconds_to_grade(folder, "out", "--jobs=2", failing=failing)
    work = "180 programs again, nothing changed"
    report_row(board, work, peer="Their first run", ours=again, theirs=first, must=20)
    board.table_of_bounds("Grading time")
    board.at_most("Seconds for 180 programs, 60 of them wrong, on two cores", first, 300)


def _few_right_programs(board: Board, folder: Path) -> None:
    for student, (extension, copy) in enumerate(product([".c", ".cpp", ".py"], [0, 1])):
        for problem in _PROBLEMS:
            _, file = _write_program(folder / f"class/s{student}", f"{problem}/right{extension}")
            # No two are the same, so each is compiled and run.
            file.write_text(file.read_text() + "\n" * copy)
    for problem in _PROBLEMS:
        cases = folder / "cases" / problem
        seconds([sys.executable, "-m", "suavez", "cases", problem, "--out", cases])
    loop = ["bash", "-ec", _LOOP, "loop", "class", Path(sys.executable).resolve()]
    cold = seconds_to_grade(folder, "cold", "--jobs=1", failing=set())
    their_times, our_times = [], []
    for turn in range(3):
        their_times.append(seconds(loop, cwd=folder))
        our_times.append(seconds_to_grade(folder, f"out{turn}", "--jobs=1", failing=set()))
    theirs = median(their_times)
    work = "18 right C, C++ and Python programs, one job"
    report_row(board, work, peer="A shell loop", ours=median(our_times), theirs=theirs, must=1.3)
    work = "The same, with an empty cache"
    report_row(board, work, peer="A shell loop", ours=cold, theirs=theirs, must=None)


def report_row(
    board: Board, work: str, *, peer: str, ours: float, theirs: float, must: float | None
) -> None:
    ratio = theirs / ours
    target = board.target(work, ratio >= must, f"{must}x") if must else ""
    print_row(work, peer, f"{ours:.1f}", f"{theirs:.1f}", f"{ratio:.2f}x", target)


def seconds(command: list[str | Path], **options: Any) -> float:
    start = perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)
    return perf_counter() - start


def seconds_to_grade(
    folder: Path, out: str, *options: str, failing: Entries, path: str = os.environ["PATH"]
) -> float:
    """Grades the class in `folder`, whose cache starts empty, and checks who failed."""
    command = [sys.executable, "-m", "suavez", "grade", folder / "class"]
    command += ["--out", folder / out, *options]
    taken = seconds(
        command, env=os.environ | {"XDG_CACHE_HOME": str(folder / "cache"), "PATH": path}
    )
    grades = json.loads((folder / out / "grades.json").read_text())["grades"]
    failed = {(grade["student"], grade["problem"]) for grade in grades if grade["score"] < 100}
    if failed != failing:
        raise SystemExit(f"these were graded wrongly: {sorted(failed ^ failing)}")
    return taken


def _write_class(folder: Path) -> Entries:
    """Sixty students in three exercises and six languages. Returns the third that is wrong."""
    rng = random.Random(6)
    failing = set()
    for problem in _PROBLEMS:
        students = [f"student{number:02}" for number in rng.sample(range(_STUDENTS), _STUDENTS)]
        wrong_programs, extensions = _wrong_programs(problem), cycle(_EXTENSIONS)
        for student in students[:_WRONG_STUDENTS]:
            _write_program(folder / student, *next(wrong_programs))
            failing.add((student, problem))
        for student in students[_WRONG_STUDENTS:]:
            _write_program(folder / student, f"{problem}/right{next(extensions)}")
    return failing


def _wrong_programs(problem: str) -> Iterator[tuple[str, ...]]:
    """Goes through every language in turn, and within a language through every mistake."""
    programs = []
    for kind in "HINTED", "LISTED", "UNLISTED":
        programs += _TEST_PROGRAMS[kind].values()
    languages = []
    for extension in _EXTENSIONS:
        # A wrong program is the name of a right one, and then the edits that spoil it.
        in_language = [each for each in programs if each[0] == f"{problem}/right{extension}"]
        if in_language:
            languages.append(cycle(in_language))
    for language in cycle(languages):
        yield next(language)
