"""Grades sixty students in three exercises and six languages, a third of the programs wrong."""

import json
import random
import subprocess
import sys
from itertools import cycle
from pathlib import Path
from runpy import run_path
from time import perf_counter

from race import Board

_PROGRAMS = run_path(str(Path(__file__).parents[1] / "tests/grading/wrong_programs.py"))
_PROBLEMS = "sbc", "lifeboat", "clinic_queue"
_EXTENSIONS = ".c", ".cpp", ".py", ".java", ".js", ".rs"


def grading(board: Board, folder: Path) -> None:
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
            _PROGRAMS["write"](folder / "class" / f"student{student:02}", *program)
            failing |= {(f"student{student:02}", problem)} if turn < 20 else set()
    command = [sys.executable, "-m", "suavez", "grade", folder / "class", "--out", folder / "out"]
    start = perf_counter()
    subprocess.run([*command, "--jobs=2"], check=True, stdout=subprocess.DEVNULL)
    seconds = perf_counter() - start
    grades = json.loads((folder / "out/grades.json").read_text())["grades"]
    if differ := failing ^ {(g["student"], g["problem"]) for g in grades if g["score"] < 100}:
        raise SystemExit(f"these were graded wrongly: {sorted(differ)}")
    board.section("Grading", "Figure", "Measured", "At most")
    board.at_most("Seconds for 180 programs, 60 of them wrong, on two cores", seconds, 300)
