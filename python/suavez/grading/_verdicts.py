"""From what a program did to a verdict."""

import re

from suavez.grading._running.process import Outcome

_LIMITS = {"time": "TLE", "memory": "MLE", "output": "OLE", "processes": "RTE"}
_REFUSED_ALLOCATION = re.compile(
    rb"MemoryError|bad_alloc|heap out of memory|memory allocation of \d+ bytes failed"
    rb"|Array buffer allocation failed"
)


def verdict(answer: bytes, outcome: Outcome) -> str:
    if outcome.limit:
        return _LIMITS[outcome.limit]
    if outcome.status:
        return "MLE" if _REFUSED_ALLOCATION.search(outcome.stderr) else "RTE"
    return compare(answer, outcome.stdout)


def compare(answer: bytes, output: bytes) -> str:
    if output == answer:
        return "AC"
    if squeezed(output) != squeezed(answer):
        return "WA"
    return "AC" if lines(output) == lines(answer) else "PE"


def lines(output: bytes) -> list[bytes]:
    """Without what never matters: line ends, trailing spaces and closing blank lines."""
    return [line.rstrip() for line in output.rstrip().splitlines()]


def squeezed(output: bytes) -> bytes:
    return output.translate(None, b" \t\r\n\v\f")
