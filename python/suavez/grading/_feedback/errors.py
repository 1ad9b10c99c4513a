"""What the errors of a compiler or of a runtime tell of a program."""

import re

from suavez.grading._feedback.findings import (
    Files,
    Finding,
    Place,
    as_note,
    lines_of,
    matched,
    place_in,
)
from suavez.grading._feedback.judgement import Judgement
from suavez.grading._feedback.notes import Feedback, Note, error_blocks
from suavez.grading._messages import Writer
from suavez.grading._running.building.recipes import CompileError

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
_RUNTIME_ERRORS = {
    r"^EOFError|NoSuchElementException.*Scanner": "past_the_end",
    r"^FileNotFoundError|FileNotFoundException|NoSuchFileException|ENOENT|Read-only file": "file",
    r"No module named '(?P<name>[\w.]+)'": "package",
    r"Cannot find (module|package) '(?P<name>[^'.][^']*)'": "package",
    r"^IndexError|IndexOutOfBoundsException|index out of bounds": "index",
    r"^ZeroDivisionError|/ by zero|divide by zero": "division",
    r"^RecursionError|StackOverflowError|Maximum call stack": "recursion",
    r"^ValueError: (invalid literal|could not convert)|NumberFormat|InputMismatch": "not_a_number",
    r"^ValueError: (too many|not enough) values": "unpacking",
    r"(^NameError: name '|^ReferenceError: )(?P<name>\w+)'? is not defined": "undefined_name",
    r"^\S*(Error|Exception)\b|^Exception in thread|panicked at": "stopped",
}
# Such as /tmp/ccX1yZ9a.o, a name that changes from run to run.
_TEMPORARY_OBJECT = re.compile(rb"\S*\bcc\w{6}\.o: ?")
# A warning or a note, with the indented lines below it.
_WARNING = re.compile(rb"^\S+ (warning|note): .*\n(?: .*\n)*", re.MULTILINE)


def uncompiled(writer: Writer, error: CompileError) -> Judgement:
    verdict = writer.say("verdict.CE")
    if error.outcome.limit:
        verdict += " " + writer.say("feedback.compiler_limit")
    said = _without_warnings(error.outcome.stderr + error.outcome.stdout)
    if finding := _what_is_lacking(said, error.recipe.files):
        cause = as_note(writer, finding, error.recipe.files)
    else:
        cause = _first_compile_error(writer, said, error.recipe.files)
    return Judgement("CE", 0, Feedback([Note(verdict), cause], error_blocks(writer, said)))


def runtime_error(stderr: bytes, files: Files) -> Finding | None:
    """The error that a runtime ended with."""
    lines = lines_of(stderr)
    tracebacks = [i for i, line in enumerate(lines) if line.startswith("Traceback")]
    if tracebacks:
        # Python tells the error and its innermost call last. The lines that it quotes are left out.
        last_traceback = lines[tracebacks[-1] + 1 :]
        lines = [line for line in reversed(last_traceback) if not line.startswith("    ")]
    elif len(lines) > 1 and "java.util.Scanner." in lines[1]:
        lines[0] += " (in Scanner)"  # an empty list throws the same exception
    return matched(_RUNTIME_ERRORS, lines, place_in("\n".join(lines), files))


def _without_warnings(said: bytes) -> bytes:
    """A compiler's errors are what stopped it, and its warnings would crowd them out."""
    said = _TEMPORARY_OBJECT.sub(b"", said)
    return _WARNING.sub(b"", said) or said


def _what_is_lacking(said: bytes, files: Files) -> Finding | None:
    """A header, a function or a package that the program needs, and that is not here."""
    finding = matched(_COMPILERS, _error_lines(said), place=None)
    if not finding:
        return None
    return Finding(finding.cause, _first_mention(finding.name, files), name=finding.name)


def _first_compile_error(writer: Writer, said: bytes, files: Files) -> Note:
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
