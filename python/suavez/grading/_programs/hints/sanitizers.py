"""What the sanitizers say of a program that is running."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from suavez.grading._errors import InheritedLimit
from suavez.grading._feedback.findings import Files, Finding, matched, place_in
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
