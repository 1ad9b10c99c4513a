"""The keys of exercise.toml."""

import re
import tomllib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from suavez.grading._exercises.files import ExerciseFolder
from suavez.grading._exercises.limits import with_allowance
from suavez.grading._running.languages import Language
from suavez.grading._running.process import Limits
from suavez.grading._settings import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Settings

IGNORABLE = "case", "punctuation", "accents"


class _Key(NamedTuple):
    """A key of exercise.toml."""

    must_be: str
    allows: Callable[[Any], bool]


def _is_number(value: object) -> bool:
    return type(value) in (int, float)  # not a bool


def _is_list_of_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_dotted_name(value: object) -> bool:
    return isinstance(value, str) and all(part.isidentifier() for part in value.split("."))


def _is_pattern(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(re.compile(value).pattern)
    except re.error:
        return False


_FOR_ANY = {
    "title": _Key("a text", lambda value: isinstance(value, str)),
    "aliases": _Key("a list of texts", _is_list_of_texts),
    "time_limit": _Key(
        "seconds, up to 3600", lambda value: _is_number(value) and 0 < value <= 3600
    ),
    "memory_limit": _Key(
        "whole MB, from 16", lambda value: type(value) is int and 16 <= value <= 1 << 20
    ),
}
FOR_PAIRS = _FOR_ANY | {
    "tolerance": _Key("a number from 0", lambda value: _is_number(value) and value >= 0),
    "max_size": _Key("a whole number from 1", lambda value: type(value) is int and value >= 1),
    "ignore": _Key(
        f"a list of some of {', '.join(IGNORABLE)}",
        lambda value: _is_list_of_texts(value) and set(value) <= set(IGNORABLE),
    ),
    "match": _Key("a regular expression", _is_pattern),
}
FOR_SUITES = _FOR_ANY | {
    "module": _Key(
        "a module's name, without .py",
        lambda value: _is_dotted_name(value) and not value.endswith(".py"),
    ),
    "packages": _Key("a list of texts", lambda value: _is_list_of_texts(value) and all(value)),
    "forbid": _Key(
        'a list of names, such as "sorted"',
        lambda value: isinstance(value, list) and all(map(_is_dotted_name, value)),
    ),
}


def read_keys(folder: ExerciseFolder, known: Mapping[str, _Key]) -> dict[str, Any]:
    file = folder.path / "exercise.toml"
    if not file.exists():
        return {}
    try:
        keys = tomllib.loads(folder.text(file).decode())
    except tomllib.TOMLDecodeError as error:
        raise folder.fault(file, error) from None
    for key, value in keys.items():
        if key not in known and key in FOR_PAIRS | FOR_SUITES:
            kind = "inputs and answers" if key in FOR_PAIRS else "a pytest file"
            raise folder.fault(file, f"{key} is only for an exercise with {kind}")
        if key not in known:
            raise folder.fault(file, f"there is no key {key}; the keys are {', '.join(known)}")
        if not known[key].allows(value):
            raise folder.fault(file, f"{key} must be {known[key].must_be}, not {value!r}")
    return keys


def limits_from(keys: Mapping[str, Any], settings: Settings, language: Language | None) -> Limits:
    return with_allowance(
        settings,
        language,
        seconds=keys.get("time_limit", DEFAULT_SECONDS),
        megabytes=keys.get("memory_limit", DEFAULT_MEGABYTES),
    )
