"""The command line's grammar and help."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from suavez._core import VERSION
from suavez._problems import SOLVERS
from suavez.grading._settings import OPTIONS, problem_named


def parser() -> ArgumentParser:
    root = ArgumentParser(prog="suavez", description="Who goes first: three programming exercises.")
    root.add_argument("--version", action="version", version=f"suavez {VERSION}")
    commands = root.add_subparsers(dest="command", required=True)
    problem: dict[str, Any] = {"choices": SOLVERS, "type": lambda name: problem_named(name) or name}

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")

    for reader in (
        command("solve", "print an exercise's output for an input"),
        command("validate", "check that an input keeps the statement's exact format and bounds"),
    ):
        reader.add_argument("problem", **problem)
        reader.add_argument("file", nargs="?", default="-", help="default: standard input")

    cases = command("cases", "write the grader's cases as .in and .ans files")
    cases.add_argument("problem", **problem)
    cases.add_argument("--out", metavar="DIR", type=Path, required=True, help="where to write them")
    cases.add_argument("--seed", **OPTIONS["seed"])

    grade = command("grade", "grade a folder of students' programs")
    grade.add_argument("submissions", metavar="CLASS", type=Path, help="CLASS/STUDENT/PROBLEM.ext")
    grade.add_argument("--out", metavar="OUT", type=Path, required=True, help="for the reports")
    for name, option in OPTIONS.items():
        grade.add_argument(f"--{name}", **option)
    return root
