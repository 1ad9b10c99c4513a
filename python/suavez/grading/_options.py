"""The options that the command and pytest share, as keywords for `add_argument`."""

from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from suavez.grading._settings import DEFAULT_MEGABYTES, DEFAULT_SCALE, DEFAULT_SECONDS, Settings

_Dataclass = TypeVar("_Dataclass")


def _option(help: str, metavar: str, kind: type = str, default: object = None) -> dict[str, Any]:
    if default is not None:
        help += f" (default: {default})"
    return {"help": help, "metavar": metavar, "type": kind, "default": default}


def _repeated(help: str, metavar: str) -> dict[str, Any]:
    return _option(f"{help}; may repeat", metavar) | {"action": "append"}


def _switch(help: str) -> dict[str, Any]:
    return {"help": help, "action": "store_true"}


def _choice(help: str, setting: str, value: bool) -> dict[str, Any]:
    """One of a pair of options. With neither, the setting is None."""
    return {"help": help, "action": "store_const", "const": value, "dest": setting}


def _limit(what: str, usual: float) -> str:
    return f"{what}, before the language's allowance (default: the exercise's own, or {usual:g})"


SETTINGS = {
    "time-limit": _option(_limit("CPU time a case", DEFAULT_SECONDS), "SECONDS", float),
    "memory-limit": _option(_limit("memory", DEFAULT_MEGABYTES), "MB", int),
    "seed": _option(
        "the same seed gives the same cases (default: a secret one for a class, else 0)", "N", int
    ),
    "extra-cases": _option(
        "add DIR/PROBLEM/NAME.in; an answer beside it must agree with the solution", "DIR", Path
    ),
    "pe-credit": _option(
        "what a case with only wrong spacing earns, 0 to 1", "SHARE", float, Settings.pe_credit
    ),
    "lenient": _switch(
        "forgive prompts, unset variables, a failing exit or import, and Windows-only calls"
    ),
    "hide-tests": _choice("keep all tests but the samples out of the letters", "hide_tests", True),
    "no-hide-tests": _choice("show even secret tests in the letters", "hide_tests", False),
    "lang": _option("language of the feedback and the report", "{en,pt}", str, Settings.lang),
    "languages": _option("a TOML file that adds or changes programming languages", "FILE", Path),
    "require-sandbox": _choice(
        "refuse to run without isolation, as grading does", "require_sandbox", True
    ),
    "no-require-sandbox": _choice(
        "run code that you trust without isolation, where there is none", "require_sandbox", False
    ),
}
CLASS = {
    "problem": _repeated(
        "a built-in exercise's name, or a folder, zip or test_NAME.py "
        "(default for a class: each built-in one that was sent or has a weight)",
        "EXERCISE",
    ),
    "student": _repeated("grade only this student, again: an exact name, folder or id", "NAME"),
    "fresh": _switch("grade everyone again, even if nothing changed"),
    "weights": _option("the mark is the scores' weighted mean (default: 1 each)", "NAME=N,..."),
    "scale": _option("the highest mark, except in a gradebook", "N", float, DEFAULT_SCALE),
    "gradebook": _option("a Moodle worksheet or Canvas export to fill in", "FILE", Path),
    "column": _option("the assignment to fill in, if a Canvas export has several", "TITLE"),
    "jobs": _option("how many programs to grade at once (default: one for each core)", "N", int),
}
PYTEST_ONLY = {
    "submissions": _option(
        "grade this folder or download instead of collecting tests", "CLASS", Path
    ),
    "grades": _option("write the reports to this folder", "OUT", Path),
}


def from_options(kind: type[_Dataclass], options: object, prefix: str = "") -> _Dataclass:
    """Makes a dataclass from the parsed options that have the names of its fields.

    A field whose option was not given keeps its default.
    """
    given = {}
    for field in fields(kind):  # type: ignore[arg-type]
        value = getattr(options, prefix + field.name, None)
        if value is not None:
            given[field.name] = value
    return kind(**given)
