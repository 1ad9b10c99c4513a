"""The keys of exercise.toml."""

import tomllib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from suavez.grading._folders.files import ExerciseFolder
from suavez.grading._running.languages import Language
from suavez.grading._running.process import Limits, with_allowance
from suavez.grading._settings import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Settings


class Key(NamedTuple):
    """A key of exercise.toml."""

    must_be: str
    allows: Callable[[Any], bool]


def is_number(value: object) -> bool:
    return type(value) in (int, float)  # not a bool


def is_list_of_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


_FOR_ANY = {
    "title": Key("a text", lambda value: isinstance(value, str)),
    "aliases": Key("a list of texts", is_list_of_texts),
    "time_limit": Key("seconds, up to 3600", lambda value: is_number(value) and 0 < value <= 3600),
    "memory_limit": Key(
        "whole MB, from 16", lambda value: type(value) is int and 16 <= value <= 1 << 20
    ),
}


def read_keys(folder: ExerciseFolder, own_keys: Mapping[str, Key]) -> dict[str, Any]:
    """`own_keys` are those that only this kind of exercise has."""
    known = {**_FOR_ANY, **own_keys}
    file = folder.path / "exercise.toml"
    if not file.exists():
        return {}
    try:
        keys = tomllib.loads(folder.text(file).decode())
    except tomllib.TOMLDecodeError as error:
        raise folder.fault(file, error) from None
    for key, value in keys.items():
        if key not in known:
            cause = f"there is no key {key} for this kind of exercise"
            raise folder.fault(file, f"{cause}; the keys are {', '.join(known)}")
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
