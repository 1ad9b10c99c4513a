"""What the grader's tests need of the machine, and how they run a class."""

import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from support import run_command

from suavez.grading._running.sandbox import why_no_sandbox

_TOOLS = {".c": "gcc", ".cpp": "g++", ".java": "javac", ".js": "node", ".rs": "rustc"}

linux = pytest.mark.skipif(sys.platform != "linux", reason="the runner needs Linux")


def need(name):
    """Skips the test unless the language of a file with that name is installed."""
    tool = _TOOLS.get(str(name)[str(name).rindex(".") :])
    if tool and not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")


def need_sandbox():
    if reason := why_no_sandbox():
        pytest.skip(reason)


def is_running(name):
    for file in Path("/proc").glob("[0-9]*/comm"):
        with suppress(OSError):
            if file.read_bytes().strip() == name.encode():
                return True
    return False


def make_class(folder, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source, encoding="utf-8")
    return folder


def read_grades(out):
    content = json.loads((out / "grades.json").read_text(encoding="utf-8"))
    return {(grade["student"], grade["problem"]): grade for grade in content["grades"]}


def verdicts(out):
    return {entry: (grade["verdict"], grade["score"]) for entry, grade in read_grades(out).items()}


def grade_class(folder, out, *options, **run):
    return run_command("grade", folder, "--out", out, *options, encoding="utf-8", **run)
