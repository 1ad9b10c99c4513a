"""What a compiler's warnings tell of a program."""

import re
from collections.abc import Iterator

from suavez.grading._feedback.findings import Finding, Place, lines_of, matched, place_in
from suavez.grading._running.building.programs import Program

# Of the warnings, only those that change what a program does are here.
_WARNINGS = {
    r"expects argument of type .[^,]*\*., but argument \d+ has type [^*]*\[-W": "ampersand",
    r"format .*expects a matching": "format_count",
    r"expects argument of type (?!.*(\(\*\)|unsigned|size_|long.*type .long))": "format_type",
    r"['\u2018*](?P<name>\w+)\S* is used uninitialized": "uninitialised",
    r"['\u2018*](?P<name>\w+)\S* may be used uninitialized": "maybe_uninitialised",
    r"variable .(?P<name>\w+). (is|may be) uninitialized when used": "maybe_uninitialised",
    r"assignment used as truth value": "assignment",
    r"comparisons like .X<=Y<=Z": "chained",
    r"comparison with string literal|comparison between two arrays": "strings",
    r"comparison between pointer and integer|multi-character character": "quotes",
    r"empty body in an .(if|else)|clause does not guard": "unguarded",
    r"statement (with|has) no effect": "no_effect",
    r"returns address of local": "freed",
    r"integer overflow in expression": "overflow",
}

# As in `if (a > b);` or `else;`, but not `if (a > b) swap();`.
_STRAY_SEMICOLON = re.compile(
    rb"\b(if|for|while)\s*\(([^()]|\(([^()]|\([^()]*\))*\))*\)\s*;|\belse\s*;"
)


def from_warnings(program: Program) -> list[Finding]:
    """The compiler's warnings, apart from those of `doubted_variables`."""
    return [found for found in _warnings(program) if not found.cause.endswith("uninitialised")]


def doubted_variables(program: Program) -> list[Finding]:
    """The compiler looks for these only as it optimises. It doubts most that are set in a loop."""
    if not program.is_steady:
        return []
    warnings = _warnings(program.optimised())
    return [found for found in warnings if found.cause.endswith("uninitialised")]


def _warnings(program: Program) -> Iterator[Finding]:
    for line in lines_of(program.warnings):
        if ": warning: " not in line:
            continue
        place = place_in(line, program.files)
        if not place:
            continue
        finding = matched(_WARNINGS, [line.partition(": warning: ")[2]], place)
        if finding and (checked := _held_to_source(finding, place, program.files[place.file])):
            yield checked


def _held_to_source(warning: Finding, place: Place, source: bytes) -> Finding | None:
    """Corrects a warning whose words alone would mislead, or drops it."""
    lines = source.splitlines()[: place.line]
    # A call may start on the line before the argument that is warned of.
    if warning.cause == "ampersand" and b"scanf" not in b"".join(lines[-2:]):
        return warning._replace(cause="format_type")
    # Without a stray semicolon, it is most often the indentation that is wrong.
    if warning.cause == "unguarded" and not _STRAY_SEMICOLON.search(lines[-1]):
        return None
    if warning.cause == "no_effect" and b"==" not in lines[-1]:
        return None
    return warning
