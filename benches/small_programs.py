"""Grading a beginners' class, where nearly all the time is overhead, against bare loops."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from statistics import median

from grading import report_row, seconds, seconds_to_grade
from race import Board, print_row

_STUDENTS, _CASES = 60, 10
_ROUNDS = 5

_C = """#include <stdio.h>
int main(void) {
    int first_N, second;
    scanf("%d %d", &first_N, &second);
    printf("%d\\n", first_N + second);
    return 0;
}
"""
_PYTHON = "first_N, second = map(int, input().split())\nprint(first_N + second)\n"

_CASES_LOOP = """
for source in class/*/*; do
    {compile}
    for input in add/*.in; do
        {run} < "$input" | diff -qZ - "${{input%.in}}.ans"
    done
done
"""
_C_LOOP = _CASES_LOOP.format(compile='gcc -O2 -o main "$source" -lm', run="./main")
_PYTHON_LOOP = _CASES_LOOP.format(compile="", run='"$1" -S "$source"')


def small_programs(board: Board, folder: Path) -> None:
    board.table("Small programs", ["Work", "Against", "suavez, s", "Peer, s", "Ratio", "Must"])
    pairs = {}
    for number in range(_CASES):
        pairs[f"{number}.in"] = f"{number} 7\n"
        pairs[f"{number}.ans"] = f"{number + 7}\n"

    ours, theirs = _race(folder / "c", pairs, "add.c", _C, _C_LOOP)
    work = f"{_STUDENTS} C programs, {_CASES} cases each, one job"
    report_row(board, work, peer="A shell loop", ours=ours, theirs=theirs, must=0.7)
    race_the_sandboxes(board, folder / "c", "C")
    ours, theirs = _race(folder / "python", pairs, "add.py", _PYTHON, _PYTHON_LOOP)
    work = "The same in Python"
    report_row(board, work, peer="That loop, with `python -S`", ours=ours, theirs=theirs, must=1.3)
    race_the_sandboxes(board, folder / "python", "Python")


def race_the_sandboxes(board: Board, folder: Path, kind: str) -> None:
    """Grades the class in that folder, with bubblewrap on the PATH and without."""
    if not shutil.which("bwrap"):
        print_row(f"{kind} under Landlock", "Not run: bubblewrap is not installed", "", "", "", "")
        return
    tools = folder / "tools"
    tools.mkdir()
    if gcc := shutil.which("gcc"):
        (tools / "gcc").symlink_to(gcc)
    options = ["--jobs=1", f"--problem={folder / 'add'}"]
    landlock, bubblewrap = [], []
    for turn in range(_ROUNDS):
        bubblewrap.append(seconds_to_grade(folder, f"with{turn}", *options, failing=set()))
        landlock.append(
            seconds_to_grade(folder, f"without{turn}", *options, failing=set(), path=str(tools))
        )
    ours, theirs = median(landlock), median(bubblewrap)
    work = f"Those in {kind}, under Landlock"
    report_row(board, work, peer="suavez under bubblewrap", ours=ours, theirs=theirs, must=0.9)


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for file, text in files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text)


def _race(
    folder: Path, exercise: Mapping[str, str], name: str, program: str, loop: str
) -> tuple[float, float]:
    """Our median seconds and the loop's. No two programs are the same."""
    files = {f"add/{file}": text for file, text in exercise.items()}
    for student in range(_STUDENTS):
        files[f"class/s{student}/{name}"] = program.replace("_N", str(student))
    write_files(folder, files)
    command = ["bash", "-ec", loop, "loop", os.path.realpath(sys.executable)]
    options = ["--jobs=1", f"--problem={folder / 'add'}"]
    our_times, their_times = [], []
    for turn in range(_ROUNDS):
        their_times.append(seconds(command, cwd=folder))
        our_times.append(seconds_to_grade(folder, f"out{turn}", *options, failing=set()))
    return median(our_times), median(their_times)
