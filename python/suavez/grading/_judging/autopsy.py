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


class Finding(NamedTuple):
    cause: str
    place: tuple[str, int] | None
    said: str
    name: str = ""


def from_warnings(program: Program) -> Iterator[Finding]:
    for line in _lines(program.warnings):
        if ": warning: " in line and (place := _place(line, program.files)):
            said = line.partition(": warning: ")[2]
            if not (found := _matched(_WARNINGS, [said], place)):
                continue
            lines = program.files[place[0]].splitlines()
            is_scanf = b"scanf" in b"".join(lines[: place[1]][-2:])
            if found.cause == "ampersand" and not is_scanf:
                yield found._replace(cause="format_type")
            elif found.cause == "no_effect" and b"==" not in lines[place[1] - 1]:
                continue
            elif found.cause != "maybe_uninitialised":
                yield found
            elif number := _first_read(found.name, program.files[place[0]], place[1]):
                yield found._replace(place=(place[0], number))


def unset_variables(program: Program) -> list[Finding]:
    return [found for found in from_warnings(program) if found.cause.endswith("uninitialised")]


def _first_read(name: str, source: bytes, warned: int) -> int | None:
    """The line of a variable's first mention after it is declared, unless that gives it a value.

    The compiler doubts most variables that are set in a loop, and may point at any mention.
    """
    code, word = bare_code(decode_lossy(source)), rf"\b{re.escape(name)}\b"
    declares = rf"\b(int|long|short|char|float|double|bool|unsigned|\w+_t)\b[^;()\n]*{word}"
    above = "\n".join(code.split("\n")[:warned])
    declared = [found.end() for found in re.finditer(declares, above)]
    if not declared or not (found := re.compile(word).search(code, declared[-1])):
        return None
    before, after = code[: found.start()].rstrip(), re.split("[;,]", code[found.end() :])[0]
    is_set = re.match(r"\s*=(?!=)", after) and not re.search(word, after)
    is_filled = before.endswith(("&", ">>")) and not before.endswith("&&")
    return None if is_set or is_filled else code.count("\n", 0, found.start()) + 1


def from_sanitizers(program: Program, inputs: Sequence[bytes], limits: Limits) -> Finding | None:
    """The first thing that they find."""
    if not (checked := program.probed("sanitizers")):
        return None
    roomy = replace(limits, cpu=2 * limits.cpu, memory=2 * limits.memory + (512 << 20))
    with checked:
        for input in inputs:
            outcome = checked.run(input, roomy)
            report = outcome.stderr[-(1 << 16) :].decode(errors="replace")
            pattern = r"(?:ERROR: AddressSanitizer: ([\w-]+(?: [a-z-]+)?)|runtime error: (.*))"
            if found := re.search(pattern, report):
                place = _place(report[report.rfind("\n", 0, found.start()) + 1 :], program.files)
                kind = found[2] or "AddressSanitizer: " + found[1].removesuffix(" on")
                said = re.sub(r" ?0x[0-9a-f]+", "", kind)
                return _matched(_SANITIZERS, [said], place) if place else None
            if outcome.limit:
                break
    return None


def from_error(stderr: bytes, files: Files) -> Finding | None:
    """The error that a runtime ended with."""
    lines = _lines(stderr)
    if any(line.startswith("Traceback") for line in lines):  # Python's ends with the error
        last = max(i for i, line in enumerate(lines) if line.startswith("Traceback"))
        lines = [line for line in lines[:last:-1] if not line.startswith("    ")]
    elif len(lines) > 1 and "java.util.Scanner." in lines[1]:  # an empty list throws the same
        lines[0] += " (in Scanner)"
    return _matched(_ERRORS, lines, _place("\n".join(lines), files))


def from_compiler(said: bytes, files: Files) -> Finding | None:
    lines = [line for line in _lines(said) if re.search("error|undefined reference", line)]
    if not (found := _matched(_COMPILERS, lines, None)):
        return None
    word = re.compile(rb"\b%s\b" % re.escape(found.name).encode())
    rows = ((name, row) for name, text in files.items() for row in enumerate(text.splitlines(), 1))
    place = next(((name, number) for name, (number, text) in rows if word.search(text)), None)
    return found._replace(place=place, said="")


def note(writer: Writer, finding: Finding, files: Files) -> Note:
    text = writer.say(f"cause.{finding.cause}", name=printable(finding.name))
    if not finding.place:
        return Note(text)
    name, number = finding.place
    where = writer.say(
        f"feedback.line{'_of' * (len(files) > 1)}", line=number, file=printable(name)
    )
    code = [files[name].splitlines()[number - 1].strip()]
    code += [f"({finding.said})".encode()] if finding.said else []
    return Note(f"{where}: {text}", "\n".join(map(one_line, code)))


def _lines(said: bytes) -> list[str]:
    return [line[:500] for line in said.decode(errors="replace").splitlines()]


def _matched(
    table: Mapping[str, str], lines: Sequence[str], place: tuple[str, int] | None
) -> Finding | None:
    for pattern, cause in table.items():
        for line in lines:
            if found := re.search(pattern, line):
                return Finding(cause, place, line.strip(), found.groupdict().get("name") or "")
    return None


def _place(said: str, files: Files) -> tuple[str, int] | None:
    """The first mention of a line of the student's own."""
    by_name = {name.rpartition("/")[2]: name for name in files}
    names = "|".join(map(re.escape, by_name))
    for found in (
        re.finditer(rf'(?<![\w.-])({names})(?::|", line )(\d{{1,7}})', said) if files else ()
    ):
        name, number = by_name[found[1]], int(found[2])
        if 1 <= number <= len(files[name].splitlines()):
            return name, number
    return None
