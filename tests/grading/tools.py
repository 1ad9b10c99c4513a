"""What the grader's tests need of the machine, and how they run a class."""

import csv
import io
import json
import shutil
import signal
import subprocess
import zipfile
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import cache
from pathlib import Path

import pytest
from support import run_command

from suavez import grading
from suavez.cli import main
from suavez.grading._programs.builtin import RULES
from suavez.grading._running.sandbox import way, why_no_sandbox
from suavez.grading._running.sandbox.bubblewrap import BubblewrapRoom
from suavez.grading._running.system import HERE
from suavez.grading._settings import Settings

_TOOLS = {".c": "gcc", ".cpp": "g++", ".java": "javac", ".js": "node", ".rs": "rustc"}

BUILT_IN = {rules.name: rules for rules in RULES}
SUM = "print(sum(map(int, input().split())))"
LONG_SUM = """def digits_of(word):
    return [int(sign) for sign in word if sign != "-"]

def value_of(word):
    if not word or word == "-":
        raise ValueError(word)
    total = 0
    for place, digit in enumerate(reversed(digits_of(word))):
        total = total + digit * 10**place
    return -total if word[0] == "-" else total

first, second = input().split()
values = [value_of(first), value_of(second)]
print(values[0] + values[1])
"""
"""It does the same, at a length that two students would not reach alike by chance."""
PAIRS = {"tests/1.in": "1 2\n", "tests/1.ans": "3\n", "tests/2.in": "20 5\n", "tests/2.ans": "25\n"}
"""An exercise that SUM solves, and that is quick to grade."""
PRODUCT = "a, b = map(int, input().split())\nprint(a * b)"
PRODUCTS = {"1.in": "3 2\n", "1.ans": "6\n", "2.in": "20 5\n", "2.ans": "100\n"}
"""Another, which PRODUCT solves."""

ANYWHERE = "--no-require-sandbox", "--seed=0"
"""With these, a class gets the same grades on every system and in every run."""

AC = ("AC", 100)
MISSING = ("MISSING", 0)
ERROR = ("ERROR", None)

linux = pytest.mark.skipif(HERE.name != "linux", reason="needs Linux, or its GCC and library")
unix = pytest.mark.skipif(HERE.name == "windows", reason="needs a shell, a signal or a link")
lacking_windows_calls = pytest.mark.skipif(HERE.name == "windows", reason="here they compile")


@cache
def built_in(problem, seed):
    """One spec for all the tests, so that its cases are loaded once."""
    return BUILT_IN[problem].spec(Settings(seed=seed))


def need(name):
    """Skips the test unless the language of a file with that name is installed."""
    tool = _TOOLS.get(str(name)[str(name).rindex(".") :])
    if tool and not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    if HERE.name == "macos" and isinstance(name, Path) and b"<ext/" in name.read_bytes():
        pytest.skip("Clang lacks GCC's own headers")


def need_sandbox():
    if reason := why_no_sandbox():
        pytest.skip(reason)


def need_bubblewrap():
    if way() is not BubblewrapRoom:
        pytest.skip("bubblewrap does not work here")


def is_running(name):
    for file in Path("/proc").glob("[0-9]*/comm"):
        with suppress(OSError):
            if file.read_bytes().strip() == name.encode():
                return True
    return False


def make_class(folder, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(source))
    return folder


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return data.getvalue()


def read_grades(out):
    content = json.loads((out / "grades.json").read_text(encoding="utf-8"))
    return {(grade["student"], grade["problem"]): grade for grade in content["grades"]}


def verdicts(out):
    return {entry: (grade["verdict"], grade["score"]) for entry, grade in read_grades(out).items()}


def run_main(*words):
    """Runs the command in this process, which saves starting Python and importing the grader."""
    stdout = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    stderr = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    sigterm_handler = signal.getsignal(signal.SIGTERM)
    try:
        with redirect_stdout(stdout), redirect_stderr(stderr):
            status = main([str(word) for word in words])
    finally:
        signal.signal(signal.SIGTERM, sigterm_handler)
    printed = stdout.buffer.getvalue().decode()
    return subprocess.CompletedProcess(words, status, printed, stderr.buffer.getvalue().decode())


def judge(problem, solution, **settings):
    """Like the helpers below, it isolates where it can, and runs on every system."""
    return grading.judge(problem, solution, **{"require_sandbox": False, **settings})


def grade_class(folder, out, *options):
    return run_main("grade", folder, "--out", out, *ANYWHERE, *options)


def grade_class_in_new_process(folder, out, *options, **run):
    return run_command("grade", folder, "--out", out, *ANYWHERE, *options, encoding="utf-8", **run)


def read_csv(file):
    return list(csv.reader(file.read_text(encoding="utf-8-sig").splitlines()))


def in_c(body, head="#include <stdio.h>"):
    return f"{head}\nint main() {{\nint a, b;\n{body}\n}}"


READ, PRINT = 'scanf("%d %d", &a, &b);', 'printf("%d\\n", a + b);'
CPP = "#include <iostream>\nusing namespace std;"


def only(mark, these, among):
    """The names `among` as parameters, with that mark on `these`."""
    assert set(these) <= set(among)
    return [pytest.param(name, marks=[mark] if name in these else []) for name in among]


def notebook(*cells):
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    content = {"nbformat": 4, "nbformat_minor": 2, "metadata": {}}
    return json.dumps(content | {"cells": [blank | {"source": cell} for cell in cells]})
