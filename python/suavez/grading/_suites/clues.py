"""What the source, or two values side by side, tell of a failure."""

import ast
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import zip_longest

from suavez.grading._errors import ExerciseFault
from suavez.grading._messages import Message
from suavez.grading._suites.imports import parsed

_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U([0-9a-f]{8}))")
_SPACING = re.compile(r" |\\[nrt]")
_SHARED_SET_UP = "scope", "setUpClass", "setup_class", "setUpModule", "setup_module"


def unseen_difference(expected: str, got: str) -> Message | None:
    """Both are as `repr` writes them."""
    if expected == got or not expected or not got:
        return None
    if _SPACING.sub("", expected) == _SPACING.sub("", got):
        return Message("hint.spacing")
    pairs = enumerate(zip_longest(expected, got))
    start = next(place for place, (one, other) in pairs if one != other)
    for side, text in ("got", got), ("expected", expected):
        escape = _ESCAPE.match(text, start)
        sign = chr(int("".join(escape.groups("")), 16)) if escape else text[start : start + 1]
        name = unicodedata.name(sign, "") if sign else ""
        is_plain = sign.isascii() and not escape
        # A Latin letter with its accent can be seen for what it is.
        if not is_plain and not name.startswith("LATIN"):
            return Message(f"hint.unseen_in_{side}", {"sign": f"U+{ord(sign):04X} {name}".strip()})
    return None


def returns_a_value(call: str, sources: Iterable[bytes]) -> bool:
    """Whether the function that the call ends in has a `return` with something after it."""
    match next(_parsed([call.encode()]), None):
        case ast.Module([ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name)))]):
            nodes = [node for tree in _parsed(sources) for node in ast.walk(tree)]
            functions = [one for one in nodes if isinstance(one, _FUNCTIONS) and one.name == name]
            parts = [part for function in functions for part in ast.walk(function)]
            return any(isinstance(part, ast.Return) and part.value for part in parts)
    return False


def may_keep_state(sources: Iterable[bytes]) -> bool:
    """Whether anything may last from one test to the next. It spares most programs a session."""
    for tree in _parsed(sources):
        for node in ast.walk(tree):
            match node:
                case ast.Global():
                    return True
                case ast.keyword(arg=name) | ast.FunctionDef(name=name) if name in _SHARED_SET_UP:
                    return True
                case ast.arguments(defaults=values) if not all(map(_is_constant, values)):
                    return True
                case ast.Module(body) | ast.ClassDef(body=body):
                    given = [one for one in body if isinstance(one, ast.Assign | ast.AnnAssign)]
                    values = [one.value for one in given if one.value]
                    is_class = isinstance(node, ast.ClassDef)
                    if any(is_class or not _is_constant(value) for value in values):
                        return True
    return False


def _is_constant(value: ast.expr) -> bool:
    return isinstance(value, ast.Constant)


def _parsed(sources: Iterable[bytes]) -> Iterator[ast.Module]:
    for source in sources:
        with suppress(ExerciseFault, RecursionError, MemoryError):
            yield parsed("", source)
