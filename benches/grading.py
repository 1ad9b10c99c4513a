"""Grading: a few right programs against a shell loop, and a class against the first release."""

import json
import os
import random
import subprocess
import sys
from itertools import cycle, product
from pathlib import Path
from runpy import run_path
from statistics import median
from time import perf_counter
from typing import Any

from race import Board

_PROGRAMS = run_path(str(Path(__file__).parents[1] / "tests/grading/wrong_programs.py"))
_PROBLEMS = "sbc", "lifeboat", "clinic_queue"
_EXTENSIONS = ".c", ".cpp", ".py", ".java", ".js", ".rs"
_RELEASE = "ddf31d7"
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


def grading(board: Board, folder: Path) -> None:
    board.section("Grading", "Work", "Against", "suavez, s", "Peer, s", "Ratio", "Must")
    _few_right_programs(board, folder / "few")
    failing = _write_class(folder / "class")
    released = _graded(_install_release(folder), folder, "released", 2, failing)
    first = _graded(sys.executable, folder, "out", 2, failing)
    again = _graded(sys.executable, folder, "out", 2, failing)
    _row(
        board,
        "180 programs, 60 of them wrong, two jobs",
        f"Release {_RELEASE}",
        first,
        released,
        1.7,
    )
    _row(board, "That class again, nothing changed", "Its first run", again, first, 20)
    board.section("Grading time", "Figure", "Measured", "At most")
    board.at_most("Seconds for 180 programs, 60 of them wrong, on two cores", first, 300)


def _few_right_programs(board: Board, folder: Path) -> None:
    for student, (extension, copy) in enumerate(product(_EXTENSIONS[:3], (0, 1))):
        for problem in _PROBLEMS:
            _, file = _PROGRAMS["write"](
                folder / f"class/s{student}", f"{problem}/right{extension}"
            )
            # No two are the same, so each is compiled and run.
            file.write_text(file.read_text() + "\n" * copy)
    for problem in _PROBLEMS:
        _seconds(
            sys.executable, "-m", "suavez", "cases", problem, "--out", folder / "cases" / problem
        )
    loop = "bash", "-ec", _LOOP, "loop", "class", Path(sys.executable).resolve()
    cold = _graded(sys.executable, folder, "cold", 1, set())
    rounds = [
        (_seconds(*loop, cwd=folder), _graded(sys.executable, folder, f"out{turn}", 1, set()))
        for turn in range(3)
    ]
    theirs, kept = map(median, zip(*rounds, strict=True))
    work = "18 right C, C++ and Python programs, one job"
    _row(board, work, "A shell loop", kept, theirs, 1.3)
    _row(board, "The same, with an empty cache", "A shell loop", cold, theirs)


def _row(board: Board, work: str, peer: str, ours: float, theirs: float, must: float = 0) -> None:
    target = board.judge(work, theirs / ours >= must, f"{must}x") if must else ""
    print(
        f"| {work} | {peer} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f}x | {target} |",
        flush=True,
    )


def _seconds(*command: object, **options: Any) -> float:
    start = perf_counter()
    subprocess.run([*map(str, command)], check=True, stdout=subprocess.DEVNULL, **options)
    return perf_counter() - start


def _graded(
    python: object, folder: Path, out: str, jobs: int, failing: set[tuple[str, str]]
) -> float:
    """Each folder starts with an empty cache of its own."""
    options = folder / "class", "--out", folder / out, f"--jobs={jobs}"
    env = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    seconds = _seconds(python, "-m", "suavez", "grade", *options, env=env)
    grades = json.loads((folder / out / "grades.json").read_text())["grades"]
    if differ := failing ^ {(g["student"], g["problem"]) for g in grades if g["score"] < 100}:
        raise SystemExit(f"these were graded wrongly: {sorted(differ)}")
    return seconds


def _install_release(folder: Path) -> Path:
    """From this clone's history, and kept in build/ for the next run."""
    root = Path(__file__).parents[1]
    python = (home := root / "build" / _RELEASE) / "bin/python"
    if not (home / "bin/suavez").exists():
        _seconds("git", "clone", "--quiet", root, folder / "release")
        _seconds("git", "-C", folder / "release", "checkout", "--quiet", _RELEASE)
        _seconds(sys.executable, "-m", "venv", home)
        _seconds(python, "-m", "pip", "install", "--quiet", f"{folder / 'release'}[grading]")
    return python


def _write_class(folder: Path) -> set[tuple[str, str]]:
    """Sixty students in three exercises and six languages. Returns the third that is wrong."""
    wrong = [
        *_PROGRAMS["HINTED"].values(),
        *_PROGRAMS["LISTED"].values(),
        *_PROGRAMS["UNLISTED"].values(),
    ]
    rng, failing = random.Random(6), set()
    for problem in _PROBLEMS:
        # In every language in turn, and within a language every mistake in turn.
        by_language = [[w for w in wrong if w[0] == f"{problem}/right{e}"] for e in _EXTENSIONS]
        mistakes = cycle([cycle(programs) for programs in by_language if programs])
        extensions = cycle(_EXTENSIONS)
        for turn, student in enumerate(rng.sample(range(60), 60)):
            program = next(next(mistakes)) if turn < 20 else [f"{problem}/right{next(extensions)}"]
            _PROGRAMS["write"](folder / f"student{student:02}", *program)
            failing |= {(f"student{student:02}", problem)} if turn < 20 else set()
    return failing
