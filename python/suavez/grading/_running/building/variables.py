"""The local variables that a C or C++ source declares with no value, as far as its text tells."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from suavez.grading._running.languages import filled
from suavez.grading._running.sources import bare_code

_GARBAGE = 0xFE
"""The byte with which GCC fills such a variable, when it is asked to."""
_MOST_BYTES_TO_SEARCH = 1 << 17
_DIRECTIVE = re.compile(r"(?m)^[ \t]*#(?:.*\\\r?\n)*.*")
_OPENS_A_FUNCTION = re.compile(r"\)[\s\w]*\Z")
_OPENS_A_TYPE = re.compile(r"\b(?:struct|union|class|enum)\b[^()]*\Z")
_TYPE = re.compile(r"\s*(?:[A-Za-z_]\w*[\s*]+)+(?=[A-Za-z_])")
# With one of these words it is no declaration, or one whose variables always get a value.
_NO_PLAIN_TYPE = re.compile(
    r"\b(?:return|else|do|goto|case|throw|delete|new|using|typedef|static|extern|register"
    r"|string|\w*stream)\b"
)
_BARE_COUNTER = re.compile(r"\bfor\s*\(\s*(?:(?:unsigned|int|long|size_t)\s+)+(?P<name>\w+)\s*;")
_NAME_ALONE = re.compile(r"[\s*]*(?P<name>[A-Za-z_]\w*)\s*(?:\[[^=]*\]\s*)?")


class Variable(NamedTuple):
    name: str
    file: str
    line: int
    end: int
    """Where in the file's text its declaration ends."""
    is_in_a_for: bool
    """Whether that is in a loop's head, where no statement can follow it."""
    is_bool: bool
    is_set_first: bool
    """Whether its first mention, if it has one, surely gives it a value or hands it to a call."""
    first_read: int | None
    """The line of its first mention, if that reads it."""


def without_values(files: Mapping[str, bytes]) -> list[Variable]:
    """The files are in UTF-8, as they were saved for the compiler."""
    variables: list[Variable] = []
    for file, data in sorted(files.items()):
        if len(data) <= _MOST_BYTES_TO_SEARCH:
            variables += _in_one_file(file, data)
    return variables


@lru_cache  # every build and every case of a program asks again
def _in_one_file(file: str, data: bytes) -> Sequence[Variable]:
    code = _DIRECTIVE.sub(_blank, bare_code(_text(data)))
    variables = list(_counters(file, code))
    for start, end in _local_statements(code):
        variables += _declared(file, code, start, end)
    return sorted(variables, key=lambda variable: variable.line)


def with_fills(
    files: Mapping[str, bytes], statement: str, is_zero: Mapping[Variable, bool]
) -> dict[str, bytes]:
    """The files with zeros or garbage put into each of those variables, on its own line.

    `statement` is the language's `fill`.
    """
    changed = dict(files)
    for variable in sorted(is_zero, key=lambda variable: variable.end, reverse=True):
        byte = 1 if variable.is_bool else _GARBAGE
        if is_zero[variable]:
            byte = 0
        if variable.is_in_a_for:
            fill = f"= {int.from_bytes(bytes([byte] * 4), signed=True)}"
        else:
            fill = filled(statement, {"name": variable.name, "byte": str(byte)})
        text = _text(changed[variable.file])
        text = f"{text[: variable.end]} {fill}{text[variable.end :]}"
        changed[variable.file] = text.encode(errors="surrogateescape")
    return changed


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _blank(found: re.Match[str]) -> str:
    return re.sub(".", " ", found[0])


def _local_statements(code: str) -> Iterator[tuple[int, int]]:
    """Where each statement inside a function starts, and where its semicolon is."""
    holds_statements = [False]
    brackets = 0
    start = 0
    for found in re.finditer(r"[;{}()]", code):
        sign, place = found[0], found.start()
        if sign == "(" or (sign == "{" and (brackets or code[start:place].rstrip().endswith("="))):
            brackets += 1
        elif brackets:
            if sign != ";":
                brackets -= 1
        else:
            head = code[start:place]
            if sign == ";" and holds_statements[-1]:
                yield start, place
            elif sign == "{":
                is_in_code = holds_statements[-1] or bool(_OPENS_A_FUNCTION.search(head))
                holds_statements.append(is_in_code and not _OPENS_A_TYPE.search(head))
            elif sign == "}" and len(holds_statements) > 1:
                holds_statements.pop()
            start = found.end()


def _counters(file: str, code: str) -> Iterator[Variable]:
    """The counters of loops such as `for (int i; i < n; i++)`."""
    for found in _BARE_COUNTER.finditer(code):
        yield Variable(
            name=found["name"],
            file=file,
            line=_line_at(code, found.start("name")),
            end=found.end("name"),
            is_in_a_for=True,
            is_bool=False,
            is_set_first=False,
            first_read=None,
        )


def _declared(file: str, code: str, start: int, end: int) -> Iterator[Variable]:
    kind = _TYPE.match(code, start, end)
    if not kind or _NO_PLAIN_TYPE.search(kind[0]):
        return
    for first, last in _between_commas(code, kind.end(), end):
        alone = _NAME_ALONE.fullmatch(code, first, last)
        if not alone:
            continue
        name = alone["name"]
        mention = re.compile(rf"(?<![\w.])(?<!->){name}\b").search(code, alone.end("name"))
        if mention and mention.start() < end:  # the declaration itself may go on to set it
            continue
        is_read = mention and not _is_assigned(mention) and not _is_handed_over(mention)
        yield Variable(
            name=name,
            file=file,
            line=_line_at(code, alone.start("name")),
            end=end + 1,
            is_in_a_for=False,
            is_bool=bool(re.search(r"\b(?:bool|_Bool)\b", kind[0])),
            is_set_first=not mention or _surely_sets(mention, end),
            first_read=_line_at(code, mention.start()) if mention and is_read else None,
        )


def _between_commas(code: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    depth = 0
    for place in range(start, end):
        if code[place] in "([{":
            depth += 1
        elif code[place] in ")]}":
            depth -= 1
        elif code[place] == "," and not depth:
            yield start, place
            start = place + 1
    yield start, end


def _line_at(code: str, place: int) -> int:
    return code.count("\n", 0, place) + 1


def _is_assigned(mention: re.Match[str]) -> bool:
    value = re.compile(r"\s*=(?!=)([^;,]*)").match(mention.string, mention.end())
    return bool(value and not mention.re.search(value[1]))


def _is_handed_over(mention: re.Match[str]) -> bool:
    before = mention.string[: mention.start()].rstrip()
    return before.endswith(("&", ">>")) and not before.endswith("&&")


def _surely_sets(mention: re.Match[str], declaration_end: int) -> bool:
    """An assignment counts only in the block of the declaration, and under no condition."""
    if _is_handed_over(mention):
        return True
    between = mention.string[declaration_end : mention.start()]
    starts_a_statement = re.search(r"[;}]\s*(?:for\s*\(\s*)?\Z", between)
    is_in_the_same_block = between.count("{") == between.count("}")
    return bool(starts_a_statement) and is_in_the_same_block and _is_assigned(mention)
