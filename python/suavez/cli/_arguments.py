"""The command line's grammar and help."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable
from pathlib import Path

from suavez._core import VERSION, folded
from suavez._problems import SOLVERS
from suavez.grading._options import CLASS, SETTINGS

_EXERCISE_HELP = f"{', '.join(SOLVERS)}, or a folder, zip or test_NAME.py"
_SHARED_OPTIONS = CLASS | SETTINGS
_ADJUSTMENT = {
    "student": ("NAME", "a name, folder or id, even if only in the gradebook (default: all)"),
    "problem": ("EXERCISE", "default: each of them"),
    "when": ("WHAT", "a mistake, behaviour, verdict or failing test, or late (default: all)"),
    "score": ("N", "the score, from 0 to 100, with up to two decimals"),
    "add": ("N", "points to add, which may be negative; not with --score"),
    "comment": ("TEXT", "goes into the letter"),
}
_DETAILS = {
    "verify": "It runs the validator and the reference on every test, and checks that each program "
    "in wrong/ fails. It lists pytest tests that count for nothing, or that an empty module "
    "passes. It exits with 0 only if all that could be run agrees.",
    "check": "It prints the feedback, and exits with 0 for AC or 1 for another verdict. C and C++ "
    "also run under the compiler's sanitizers, if it has any, on the cases that pass.",
    "grade": "It exits with 0 if every program has a score, however low; 1 if some have none, or "
    "the reports could not be written; 2 if it could not start, or adjustments.csv must be "
    "mended; and 130 after Ctrl-C, with the grades so far saved and reported.",
}


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="suavez", description="Who goes first: three exercises, and a grader."
    )
    root.add_argument("--version", action="version", version=f"suavez {VERSION}")
    commands = root.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> ArgumentParser:
        description = f"{summary.capitalize()}. {_DETAILS.get(name, '')}".strip()
        return commands.add_parser(name, help=summary, description=description)

    solve = command("solve", "print an exercise's output for an input")
    solve.add_argument("problem", choices=SOLVERS, type=_built_in)
    _add_input(solve)
    solve.add_argument("--encoding", type=_encoding, help="where it cannot be told, as with cp850")

    validate = command(
        "validate", "check that an input keeps the exercise's exact format and bounds"
    )
    _add_exercise(validate)
    _add_input(validate)
    _add_options(validate, ["languages"])

    cases = command("cases", "write the grader's cases as .in and .ans files")
    _add_exercise(cases)
    _add_options(cases, ["seed", "languages"])
    cases.add_argument("--out", metavar="DIR", type=Path, required=True, help="where to write them")

    verify = command("verify", "check an exercise's tests, programs and labelled solutions")
    _add_exercise(verify)
    _add_options(
        verify, ["time-limit", "memory-limit", "seed", "languages", "require-sandbox", "jobs"]
    )

    handout = command("handout", "write what students may have of an exercise")
    _add_exercise(handout)
    _add_options(handout, ["languages"])
    handout.add_argument("--out", metavar="DIR", type=Path, required=True, help="a new folder")

    check = command("check", "grade your own program, and look for overflows")
    check.add_argument("file", metavar="FILE", type=Path, help="or the folder of a repository")
    _add_options(check, ["problem", *SETTINGS])

    grade = command("grade", "grade a class's programs")
    grade.add_argument(
        "submissions", metavar="CLASS", type=Path, help="a download, or a folder for each student"
    )
    _add_options(grade, _SHARED_OPTIONS)
    grade.add_argument("--out", metavar="OUT", type=Path, required=True, help="for the reports")

    adjust = command("adjust", "change a score or add a comment, and renew the reports")
    adjust.add_argument("out", metavar="OUT", type=Path, help="the folder of grades")
    for name, (metavar, summary) in _ADJUSTMENT.items():
        adjust.add_argument(f"--{name}", metavar=metavar, default="", help=summary)
    _add_options(adjust, ["gradebook", "column"])
    return root


def _add_exercise(command: ArgumentParser) -> None:
    command.add_argument("problem", metavar="EXERCISE", help=_EXERCISE_HELP)


def _add_input(command: ArgumentParser) -> None:
    command.add_argument("file", nargs="?", default="-", help="default: standard input")


def _add_options(command: ArgumentParser, names: Iterable[str]) -> None:
    for name in names:
        command.add_argument(f"--{name}", **_SHARED_OPTIONS[name])


def _built_in(name: str) -> str:
    """Turns an alias, such as `fila`, into the exercise's name."""
    from suavez.grading._programs.builtin import RULES

    for rules in RULES:
        if folded(name) in (rules.name, folded(rules.portuguese_name)):
            return rules.name
    return name


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise ArgumentTypeError(f"there is no encoding {name!r}") from None
    return name
