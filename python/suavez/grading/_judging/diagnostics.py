"""What compilers, sanitizers and runtimes say of a program: the line, and a plain sentence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from suavez._core import decode_lossy
from suavez._printable import printable
from suavez.grading._judging.feedback import Note, one_line
from suavez.grading._messages import Writer
from suavez.grading._running.process import Limits
from suavez.grading._running.programs import Program
from suavez.grading._running.sources import bare_code

Files = Mapping[str, bytes]
"""A program's sources, by name."""

# Each table goes from a tool's words to a key of [cause] in messages.toml; the first match wins.
# Of the warnings, only those that change what a program does are here.
_WARNINGS = {
    r"expects argument of type .[^,]*\*., but argument \d+ has type [^*]*\[-W": "ampersand",
    r"format .*expects a matching": "format_count",
    r"expects argument of type (?!.*(\(\*\)|unsigned|size_|long.*type .long))": "format_type",
    r".(?P<name>\w+). is used uninitialized": "uninitialised",
    r".(?P<name>\w+). may be used uninitialized": "maybe_uninitialised",
    r"assignment used as truth value": "assignment",
    r"comparisons like .X<=Y<=Z": "chained",
    r"comparison with string literal|comparison between two arrays": "strings",
    r"comparison between pointer and integer|multi-character character": "quotes",
    r"empty body in an .(if|else)|clause does not guard": "unguarded",
    r"statement (with|has) no effect": "no_effect",
    r"returns address of local": "freed",
    r"integer overflow in expression": "overflow",
}
_SANITIZERS = {
    r"index -?\d+ out of bounds|buffer-(over|under)flow|insufficient space": "bounds",
    r"stack-overflow": "stack",
    r"use-after-|double-free|bad-free|attempting free": "freed",
    r"signed integer overflow|negation of": "overflow",
    r"division by zero|FPE": "division",
    r"variable length array bound": "array_size",
    r"end of a value-returning function": "no_return",
    r"allocation.size|out.of.memory": "allocation",
    r"SEGV|null pointer|misaligned": "address",
    r"ABRT": "stopped",
    r"": "undefined",
}
_ERRORS = {
    r"^EOFError|NoSuchElementException.*Scanner": "past_the_end",
    r"^FileNotFoundError|FileNotFoundException|NoSuchFileException|ENOENT|Read-only file": "file",
    r"No module named '(?P<name>[\w.]+)'": "package",
    r"Cannot find (module|package) '(?P<name>[^'.][^']*)'": "package",
    r"^IndexError|IndexOutOfBoundsException|index out of bounds": "bounds",
    r"^ZeroDivisionError|/ by zero|divide by zero": "division",
    r"^RecursionError|StackOverflowError|Maximum call stack": "stack",
    r"^ValueError: (invalid literal|could not convert)|NumberFormat|InputMismatch": "not_a_number",
    r"^ValueError: (too many|not enough) values": "unpacking",
    r"(^NameError: name '|^ReferenceError: )(?P<name>\w+)'? is not defined": "undefined_name",
    r"^\S*(Error|Exception)\b|^Exception in thread|panicked at": "stopped",
}
_WINDOWS_HEADERS = r"(?i:conio|windows|dos|io|process|direct|stdafx|tchar)\.h"
_WINDOWS_CALLS = (
    r"\w+(?:f|s|cpy|cat|tok|open)_s|_?getche?|clrscr|Sleep|SetConsole\w+|_?stricmp|strcmpi|_?itoa"
)
_COMPILERS = {
    rf"fatal error: (?P<name>{_WINDOWS_HEADERS}): No such file": "windows",
    rf"undefined reference to .(?P<name>{_WINDOWS_CALLS})'": "windows",
    rf"error: .(?P<name>{_WINDOWS_CALLS}). was not declared": "windows",
    r"error: package (?P<name>(?!javax?\.)[a-z][\w.]*) does not exist": "package",
}

_SANITIZER_REPORT = re.compile(
    r"ERROR: AddressSanitizer: (?P<address>[\w-]+(?: [a-z-]+)?)|runtime error: (?P<undefined>.*)"
)
_ADDRESS = re.compile(r" ?0x[0-9a-f]+")
_C_TYPE = r"\b(int|long|short|char|float|double|bool|unsigned|\w+_t)\b"
_SANITIZERS_OWN_MEMORY = 512 << 20
_MOST_REPORT_BYTES = 1 << 16
_MOST_LINE_LENGTH = 500


class Place(NamedTuple):
    file: str
    line: int
    """Counted from 1."""


class Finding(NamedTuple):
    cause: str
    """A key of [cause] in messages.toml."""
    place: Place | None
    said: str = ""
    """The tool's own words."""
    name: str = ""
    """The variable, function or package that it is about."""


def from_warnings(program: Program) -> Iterator[Finding]:
    for line in _lines(program.warnings):
        if ": warning: " not in line:
            continue
        place = _place(line, program.files)
        if not place:
            continue
        finding = _matched(_WARNINGS, [line.partition(": warning: ")[2]], place)
        if finding and (checked := _held_to_source(finding, place, program.files[place.file])):
            yield checked


def _held_to_source(warning: Finding, place: Place, source: bytes) -> Finding | None:
    """Corrects a warning whose words alone would mislead, or drops it."""
    lines = source.splitlines()[: place.line]
    # A call may start on the line before the argument that is warned of.
    if warning.cause == "ampersand" and b"scanf" not in b"".join(lines[-2:]):
        return warning._replace(cause="format_type")
    if warning.cause == "no_effect" and b"==" not in lines[-1]:
        return None
    if warning.cause == "maybe_uninitialised":
        line = _first_read(warning.name, source, warned_line=place.line)
        return warning._replace(place=Place(place.file, line)) if line else None
    return warning


def unset_variables(program: Program) -> list[Finding]:
    return [found for found in from_warnings(program) if found.cause.endswith("uninitialised")]


def _first_read(name: str, source: bytes, *, warned_line: int) -> int | None:
    """The line of a variable's first mention after it is declared, unless that gives it a value.

    The compiler doubts most variables that are set in a loop, and may point at any mention.
    """
    code = bare_code(decode_lossy(source))
    variable = re.compile(rf"\b{re.escape(name)}\b")
    above = "\n".join(code.split("\n")[:warned_line])
    declarations = list(re.finditer(rf"{_C_TYPE}[^;()\n]*{variable.pattern}", above))
    if not declarations:
        return None
    mention = variable.search(code, declarations[-1].end())
    if not mention:
        return None
    before = code[: mention.start()].rstrip()
    after = re.split("[;,]", code[mention.end() :])[0]
    is_assigned = re.match(r"\s*=(?!=)", after) and not variable.search(after)
    is_read_into = before.endswith(("&", ">>")) and not before.endswith("&&")
    if is_assigned or is_read_into:
        return None
    return code.count("\n", 0, mention.start()) + 1


def from_sanitizers(program: Program, inputs: Sequence[bytes], limits: Limits) -> Finding | None:
    """The first thing that AddressSanitizer or UBSan finds on those inputs."""
    sanitized = program.with_probe("sanitizers")
    if not sanitized:
        return None
    limits = replace(limits, cpu=2 * limits.cpu, memory=2 * limits.memory + _SANITIZERS_OWN_MEMORY)
    with sanitized:
        for input in inputs:
            outcome = sanitized.run(input, limits)
            errors = outcome.stderr[-_MOST_REPORT_BYTES:].decode(errors="replace")
            if report := _SANITIZER_REPORT.search(errors):
                return _from_report(report, program.files)
            if outcome.limit:
                break
    return None


def _from_report(report: re.Match[str], files: Files) -> Finding | None:
    errors = report.string
    line_start = errors.rfind("\n", 0, report.start()) + 1
    place = _place(errors[line_start:], files)
    if not place:
        return None
    said = report["undefined"] or "AddressSanitizer: " + report["address"].removesuffix(" on")
    return _matched(_SANITIZERS, [_ADDRESS.sub("", said)], place)


def from_error(stderr: bytes, files: Files) -> Finding | None:
    """The error that a runtime ended with."""
    lines = _lines(stderr)
    tracebacks = [i for i, line in enumerate(lines) if line.startswith("Traceback")]
    if tracebacks:
        # Python tells the error and its innermost call last. The lines that it quotes are left out.
        last_traceback = lines[tracebacks[-1] + 1 :]
        lines = [line for line in reversed(last_traceback) if not line.startswith("    ")]
    elif len(lines) > 1 and "java.util.Scanner." in lines[1]:
        lines[0] += " (in Scanner)"  # an empty list throws the same exception
    return _matched(_ERRORS, lines, _place("\n".join(lines), files))


def from_compiler(said: bytes, files: Files) -> Finding | None:
    """A header, a function or a package that the program needs, and that is not here."""
    errors = [line for line in _lines(said) if "error" in line or "undefined reference" in line]
    finding = _matched(_COMPILERS, errors, place=None)
    if not finding:
        return None
    return Finding(finding.cause, _first_mention(finding.name, files), name=finding.name)


def _first_mention(name: str, files: Files) -> Place | None:
    word = re.compile(rb"\b%s\b" % re.escape(name).encode())
    for file, source in files.items():
        for number, line in enumerate(source.splitlines(), 1):
            if word.search(line):
                return Place(file, number)
    return None


def note(writer: Writer, finding: Finding, files: Files) -> Note:
    text = writer.say(f"cause.{finding.cause}", name=printable(finding.name))
    place = finding.place
    if not place:
        return Note(text)
    if len(files) > 1:
        where = writer.say("feedback.line_of", line=place.line, file=printable(place.file))
    else:
        where = writer.say("feedback.line", line=place.line)
    code = one_line(files[place.file].splitlines()[place.line - 1].strip())
    if finding.said:
        code += "\n" + one_line(f"({finding.said})".encode())
    return Note(f"{where}: {text}", code)


def _lines(said: bytes) -> list[str]:
    return [line[:_MOST_LINE_LENGTH] for line in said.decode(errors="replace").splitlines()]


def _matched(table: Mapping[str, str], lines: Sequence[str], place: Place | None) -> Finding | None:
    for pattern, cause in table.items():
        for line in lines:
            if found := re.search(pattern, line):
                name = found.groupdict().get("name") or ""
                return Finding(cause, place, said=line.strip(), name=name)
    return None


def _place(said: str, files: Files) -> Place | None:
    """The first mention of a line of the student's own."""
    if not files:
        return None
    by_base_name = {file.rpartition("/")[2]: file for file in files}
    base_names = "|".join(re.escape(name) for name in by_base_name)
    # Such as `main.c:12`, or Python's `main.py", line 12`.
    mention = rf'(?<![\w.-])(?P<name>{base_names})(?::|", line )(?P<line>\d{{1,7}})'
    for found in re.finditer(mention, said):
        place = Place(by_base_name[found["name"]], int(found["line"]))
        if 1 <= place.line <= len(files[place.file].splitlines()):
            return place
    return None
