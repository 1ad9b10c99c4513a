"""What the sanitizers and the runtimes say of a program that is running."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from suavez.grading._errors import InheritedLimit
from suavez.grading._judging.findings import Files, Finding, lines_of, matched, place_in
from suavez.grading._running.building.programs import Program
from suavez.grading._running.process import Limits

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
    r"^IndexError|IndexOutOfBoundsException|index out of bounds": "index",
    r"^ZeroDivisionError|/ by zero|divide by zero": "division",
    r"^RecursionError|StackOverflowError|Maximum call stack": "recursion",
    r"^ValueError: (invalid literal|could not convert)|NumberFormat|InputMismatch": "not_a_number",
    r"^ValueError: (too many|not enough) values": "unpacking",
    r"(^NameError: name '|^ReferenceError: )(?P<name>\w+)'? is not defined": "undefined_name",
    r"^\S*(Error|Exception)\b|^Exception in thread|panicked at": "stopped",
}

_SANITIZER_REPORT = re.compile(
    r"ERROR: AddressSanitizer: (?P<address>[\w-]+(?: [a-z-]+)?)|runtime error: (?P<undefined>.*)"
)
_ADDRESS = re.compile(r" ?0x[0-9a-f]+")
_SANITIZERS_OWN_MEMORY = 512 << 20
_MOST_REPORT_BYTES = 1 << 16


def from_sanitizers(program: Program, inputs: Sequence[bytes], limits: Limits) -> Finding | None:
    """The first thing that AddressSanitizer or UBSan finds on those inputs."""
    sanitized = program.with_probe("sanitizers")
    if not sanitized:
        return None
    limits = replace(limits, cpu=2 * limits.cpu, memory=2 * limits.memory + _SANITIZERS_OWN_MEMORY)
    with suppress(InheritedLimit):  # they reserve terabytes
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
    place = place_in(errors[line_start:], files)
    if not place:
        return None
    said = report["undefined"] or "AddressSanitizer: " + report["address"].removesuffix(" on")
    return matched(_SANITIZERS, [_ADDRESS.sub("", said)], place)


def from_error(stderr: bytes, files: Files) -> Finding | None:
    """The error that a runtime ended with."""
    lines = lines_of(stderr)
    tracebacks = [i for i, line in enumerate(lines) if line.startswith("Traceback")]
    if tracebacks:
        # Python tells the error and its innermost call last. The lines that it quotes are left out.
        last_traceback = lines[tracebacks[-1] + 1 :]
        lines = [line for line in reversed(last_traceback) if not line.startswith("    ")]
    elif len(lines) > 1 and "java.util.Scanner." in lines[1]:
        lines[0] += " (in Scanner)"  # an empty list throws the same exception
    return matched(_ERRORS, lines, place_in("\n".join(lines), files))
