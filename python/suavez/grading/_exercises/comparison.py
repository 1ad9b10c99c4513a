"""Whether an output is the answer."""

import re
from dataclasses import dataclass
from typing import Self

from suavez.grading._exercises.exercise import Verdict

# A sign right after a digit, a letter or a bracket is an operator.
_NUMBER = re.compile(rb"(?:(?<![\w)\]])[-+])?\d+(?:\.\d+)?")
_FLOAT = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_BOTH = ["absolute", "relative"]


def compare(answer: bytes, output: bytes, tolerance: float | None = None) -> Verdict:
    """Our own rule. Numbers pass within `tolerance`, absolute or relative."""
    if output == answer:
        return "AC"
    if squeezed(output) == squeezed(answer):
        if lines(output) == lines(answer):
            return "AC"
        if _NUMBER.findall(output) == _NUMBER.findall(answer):
            return "PE"
    if tolerance is None or not Tokens(True, False, tolerance, tolerance).match(answer, output):
        return "WA"
    return "AC" if _spacing(lines(output)) == _spacing(lines(answer)) else "PE"


def lines(output: bytes) -> list[bytes]:
    """Without what never matters: line ends, trailing spaces and closing blank lines."""
    return [line.rstrip() for line in output.rstrip().splitlines()]


def squeezed(output: bytes) -> bytes:
    return output.translate(None, b" \t\r\n\v\f")


def _spacing(rows: list[bytes]) -> list[bytes]:
    return re.split(rb"\S+", b"\n".join(rows))


@dataclass(frozen=True)
class Tokens:
    """The default comparison of Kattis packages."""

    case_sensitive: bool = False
    space_change_sensitive: bool = False
    absolute: float | None = None
    relative: float | None = None

    @classmethod
    def from_flags(cls, flags: list[str]) -> Self:
        """Raises ValueError for a flag that is unknown or lacks its number."""
        words, switches, within = iter(flags), set(), dict[str, str]()
        for flag in words:
            if flag in ("case_sensitive", "space_change_sensitive"):
                switches.add(flag)
            elif kind := re.fullmatch("float_(?:(absolute|relative)_)?tolerance", flag):
                if not _FLOAT.fullmatch((number := next(words, "")).encode()):
                    raise ValueError(f"{flag} needs a number after it")
                within |= dict.fromkeys([kind[1]] if kind[1] else _BOTH, number)
            else:
                raise ValueError(f"{flag} is no flag of the default comparison")
        tolerances = {name: float(number) for name, number in within.items()}
        return cls("case_sensitive" in switches, "space_change_sensitive" in switches, **tolerances)

    def match(self, answer: bytes, output: bytes) -> bool:
        if not self.case_sensitive:
            answer, output = answer.lower(), output.lower()
        if self.space_change_sensitive and _spacing([answer]) != _spacing([output]):
            return False
        ours, theirs = answer.split(), output.split()
        return len(ours) == len(theirs) and (ours == theirs or all(map(self._same, ours, theirs)))

    def _same(self, ours: bytes, theirs: bytes) -> bool:
        has_tolerance = self.absolute is not None or self.relative is not None
        if ours == theirs or not (has_tolerance and all(map(_FLOAT.fullmatch, (ours, theirs)))):
            return ours == theirs
        within = max(self.absolute or 0, (self.relative or 0) * abs(float(ours)))
        return abs(float(theirs) - float(ours)) <= within
