"""The command line's grammar and help."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from suavez._core import VERSION
from suavez._problems import SOLVERS
from suavez.grading._options import CLASS, SETTINGS

_EXERCISE = {"metavar": "EXERCISE", "help": f"{', '.join(SOLVERS)}, or a folder or zip"}


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="suavez", description="Who goes first: three exercises, and a grader."
    )
    root.add_argument("--version", action="version", version=f"suavez {VERSION}")
    commands = root.add_subparsers(dest="command", required=True)
    options = CLASS | SETTINGS

    def command(name: str, summary: str, *shared: str, **first: dict[str, Any]) -> ArgumentParser:
        made = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        for argument, details in first.items():
            made.add_argument(argument, **details)
        for option in shared:
            made.add_argument(f"--{option}", **options[option])
        return made

    input = {"nargs": "?", "default": "-", "help": "default: standard input"}
    built_in = {"choices": SOLVERS, "type": _built_in}
    solve = command(
        "solve", "print an exercise's output for an input", problem=built_in, file=input
    )
    solve.add_argument("--encoding", type=_encoding, help="where it cannot be told, as with cp850")

    summary = "check that an input keeps the exercise's exact format and bounds"
    command("validate", summary, "languages", problem=_EXERCISE, file=input)

    summary = "write the grader's cases as .in and .ans files"
    cases = command("cases", summary, "seed", "languages", problem=_EXERCISE)
    cases.add_argument("--out", metavar="DIR", type=Path, required=True, help="where to write them")

    summary = "check an exercise's tests, programs and labelled solutions"
    shared = "time-limit", "memory-limit", "seed", "languages", "require-sandbox", "jobs"
    command("verify", summary, *shared, problem=_EXERCISE)

    file = {"metavar": "FILE", "type": Path}
    command(
        "check", "grade your own program, and look for overflows", "problem", *SETTINGS, file=file
    )

    place = {"metavar": "CLASS", "type": Path, "help": "a download, or a folder for each student"}
    grade = command("grade", "grade a class's programs", *options, submissions=place)
    grade.add_argument("--out", metavar="OUT", type=Path, required=True, help="for the reports")
    return root


def _built_in(name: str) -> str:
    from suavez.grading._exercises import builtin
    from suavez.grading._exercises.catalog import named
    from suavez.grading._settings import Settings

    exercise = named(name, builtin.exercises(Settings()))
    return exercise.name if exercise else name


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise ArgumentTypeError(f"there is no encoding {name!r}") from None
    return name
