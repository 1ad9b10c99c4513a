"""Which programs are the same but for names, comments and layout, and which were never begun."""

import keyword
import re
from collections.abc import Mapping
from posixpath import basename
from typing import NamedTuple

from suavez._core import decode_lossy
from suavez.grading._memo import digest
from suavez.grading._running.sources import Source, content_of, extension

_STRING = r""" "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' """
_OTHER_TOKEN = r" \w+ | [^\s\w] "
# What the group does not catch is a comment, a docstring or layout.
_PYTHON = re.compile(
    rf"\#.* | '{{3}}(?s:.*?)'{{3}} | \"{{3}}(?s:.*?)\"{{3}} | ({_STRING}|{_OTHER_TOKEN})",
    re.VERBOSE,
)
_LIKE_C = re.compile(
    rf"//.* | /\*(?s:.*?)(?:\*/|\Z) | [{{}}] | ({_STRING}|{_OTHER_TOKEN})", re.VERBOSE
)
_KEYWORDS = {
    *keyword.kwlist, "bool", "case", "char", "const", "do", "double", "float", "function", "int",
    "let", "long", "new", "static", "struct", "switch", "unsigned", "void",
}  # fmt: skip


class Likeness(NamedTuple):
    text: str = ""
    """A digest that is the same for a copy, whatever its files' names, encodings and line ends."""
    shape: str = ""
    """One that is the same whatever its names, comments and layout too."""
    own_tokens: int = 0
    """How much longer than the starter it is."""
    is_starter: bool = False


def likeness_of(source: Source, starters: Mapping[str, bytes]) -> Likeness:
    texts, shapes = [], []
    own_tokens = 0
    is_starter = True
    for path, data in source.files.items():
        tokens = _tokens(path, data)
        given = _tokens(path, _starter_for(path, starters))
        texts.append(content_of(data))
        shapes.append(_without_names(tokens))
        own_tokens += max(0, len(tokens) - len(given))
        is_starter &= tokens == given
    is_starter &= any(_starter_for(path, starters) for path in source.files)
    return Likeness(digest(sorted(texts)), digest(sorted(shapes)), own_tokens, is_starter)


def _starter_for(path: str, starters: Mapping[str, bytes]) -> bytes:
    named = [name for name in starters if basename(name) == basename(path)]
    in_its_language = [name for name in starters if extension(name) == extension(path)]
    return next((starters[name] for name in named + in_its_language), b"")


def _tokens(path: str, data: bytes) -> list[str]:
    pattern = _PYTHON if extension(path) == ".py" else _LIKE_C
    return [token.replace("'", '"') for token in pattern.findall(decode_lossy(data)) if token]


def _without_names(tokens: list[str]) -> str:
    """Each name becomes the number of its first appearance."""
    numbers: dict[str, int] = {}
    shape = []
    for token in tokens:
        if token.isidentifier() and token not in _KEYWORDS:
            token = f"${numbers.setdefault(token, len(numbers))}"
        shape.append(token)
    return " ".join(shape)
