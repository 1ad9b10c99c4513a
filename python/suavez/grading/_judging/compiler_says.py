"""What a compiler's warnings and errors tell of a program."""

import re
from collections.abc import Iterator

from suavez.grading._judging.feedback import Note
from suavez.grading._judging.findings import Files, Finding, Place, lines_of, matched, place_in
from suavez.grading._messages import Writer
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
_WINDOWS_HEADERS = r"(?i:conio|windows|dos|io|process|direct|stdafx|tchar)\.h"
_WINDOWS_CALLS = (
    r"\w+(?:f|s|cpy|cat|tok|open)_s|_?getche?|_?kbhit|clrscr|gotoxy|textcolor|Sleep|SetConsole\w+"
    r"|_?str(?:n?icmp|n?cmpi|rev|upr|lwr|n?set)|_?(?:i|l|ul)toa"
)
_COMPILERS = {
    rf"fatal error: (?P<name>{_WINDOWS_HEADERS}): No such file": "windows",
    rf"undefined reference to .(?P<name>{_WINDOWS_CALLS})'": "windows",
    rf"error: .(?P<name>{_WINDOWS_CALLS}). was not declared": "windows",
    rf"fatal error: '(?P<name>{_WINDOWS_HEADERS})' file not found": "windows",
    rf"error: use of undeclared identifier '(?P<name>{_WINDOWS_CALLS})'": "windows",
    r"error: package (?P<name>(?!javax?\.)[a-z][\w.]*) does not exist": "package",
}
# The compiler's own words are plain enough for these. They go to a key of [uncompiled].
_COMPILE_ERRORS = {
    r"expected (.[,;]. or )?.;.|.;. expected": "semicolon",
    r"undeclared|was not declared|cannot find (symbol|value|function)|undefined reference": "name",
    r"^(Sorry: )?(IndentationError|TabError)": "indentation",
    r"expected .[)}\]].|at end of input|end of file while|never closed|unmatched": "bracket",
    r"": "other",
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


def from_compiler(said: bytes, files: Files) -> Finding | None:
    """A header, a function or a package that the program needs, and that is not here."""
    finding = matched(_COMPILERS, _error_lines(said), place=None)
    if not finding:
        return None
    return Finding(finding.cause, _first_mention(finding.name, files), name=finding.name)


def first_compile_error(writer: Writer, said: bytes, files: Files) -> Note:
    """A note with no words of its own, which gives the report the error's kind and its line."""
    errors = _error_lines(said)[:1]
    place = place_in("".join(errors), files) or place_in("\n".join(lines_of(said)), files)
    finding = matched(_COMPILE_ERRORS, errors or [""], place)
    assert finding is not None
    file, line = place or ("", 0)
    return Note("", topic=writer.say(f"uncompiled.{finding.cause}"), file=file, line=line)


def _error_lines(said: bytes) -> list[str]:
    return [line for line in lines_of(said) if re.search("[eE]rror|undefined reference", line)]


def _first_mention(name: str, files: Files) -> Place | None:
    word = re.compile(rb"\b%s\b" % re.escape(name).encode())
    for file, source in files.items():
        for number, line in enumerate(source.splitlines(), 1):
            if word.search(line):
                return Place(file, number)
    return None
