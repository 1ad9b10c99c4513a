"""Values as a student is shown them."""

import ast
import datetime
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING
from unicodedata import normalize

if TYPE_CHECKING:
    from suavez.grading._running._inside.paths import without_folder
else:
    from _inside.paths import without_folder

_ATOMS = (type(None), bool, int, float, complex, str, bytes, range, Decimal, Fraction)
_TIMES = (datetime.date, datetime.datetime, datetime.time, datetime.timedelta)
_MOST_ITEMS = 2000
_MOST_CHARACTERS = 300
_CHARACTERS_BEFORE_A_DIFFERENCE = 40
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+(?=>)")


@cache
def base_of_tmp_path() -> str:
    return os.path.realpath(os.path.join(os.environ["TMPDIR"], "pytest"))


def is_data(
    value: object, containers: tuple[type, ...] = (tuple, list, set, frozenset, dict)
) -> bool:
    """Whether it is small, and made only of Python's own values. Writing it runs nobody's code."""
    unseen = [value]
    for _ in range(_MOST_ITEMS):
        if not unseen:
            return True
        item = unseen.pop()
        if type(item) in containers and isinstance(item, Iterable):
            unseen += item.items() if isinstance(item, dict) else item
        elif type(item) not in _ATOMS + _TIMES:
            return False
    return False


def never_changes(value: object) -> bool:
    return is_data(value, containers=(tuple, frozenset))


def snapshots_of(values: Iterable[object]) -> dict[int, str]:
    """How each is written now, by its id, for the student's code may change it."""
    return {id(value): repr(value) for value in values if is_data(value)}


def as_expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def text_of(value: object) -> str:
    try:
        return without_addresses(repr(value))
    except Exception:  # it is the student's `__repr__`
        return f"<{type(value).__name__}>"


def error_text(error: BaseException) -> str:
    words = ""
    with suppress(Exception):  # it may be the student's `__str__`
        words = without_addresses(str(error)).strip().partition("\n")[0]
    return shortened(f"{type(error).__name__}: {words}".removesuffix(": "))


def without_addresses(text: str) -> str:
    """Without the session's folder too. Both mean nothing to a student, and differ between runs."""
    text = without_folder(
        _ADDRESS.sub("", text).replace(sys.executable, "python"), base_of_tmp_path()
    )
    return without_folder(text, os.getcwd())


def shortened(text: str, start: int = 0) -> str:
    opening = "..." if start else ""
    ending = "..." if len(text) > start + _MOST_CHARACTERS else ""
    return opening + text[start : start + _MOST_CHARACTERS] + ending


def shortened_alike(expected: str, got: str) -> tuple[str, str]:
    """Long ones are cut to where they first differ."""
    if expected != got and normalize("NFC", expected) == normalize("NFC", got):  # they look alike
        expected, got = (
            text.encode("ascii", "backslashreplace").decode() for text in (expected, got)
        )
    pairs = enumerate(zip(expected, got, strict=False))
    same = next((i for i, (one, other) in pairs if one != other), min(len(expected), len(got)))
    start = 0
    if same >= _MOST_CHARACTERS - _CHARACTERS_BEFORE_A_DIFFERENCE:
        start = same - _CHARACTERS_BEFORE_A_DIFFERENCE
    return shortened(expected, start), shortened(got, start)
