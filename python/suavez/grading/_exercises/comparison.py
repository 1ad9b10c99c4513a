"""Whether an output is the answer."""

import re
from dataclasses import dataclass
from typing import Self

from suavez._core import decode_lossy, folded
from suavez.grading._exercises.exercise import Verdict

# Such as 12 or -1.5. A sign right after a digit, a letter or a bracket is an operator.
_NUMBER = re.compile(rb"(?:(?<![\w)\]])[-+])?\d+(?:\.\d+)?")
# Such as 3, .5 or -1.5e-3, but not nan or 1_000, which Python would read too.
_FLOAT = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_SWITCHES = "case_sensitive", "space_change_sensitive"
_TOLERANCES_SET_BY = {
    "float_absolute_tolerance": ["absolute"],
    "float_relative_tolerance": ["relative"],
    "float_tolerance": ["absolute", "relative"],
}


def compare(answer: bytes, output: bytes, tolerance: float | None = None) -> Verdict:
    """Our own rule. Numbers pass within `tolerance`, absolute or relative."""
    if output == answer:
        return "AC"
    if squeezed(output) == squeezed(answer):
        if lines(output) == lines(answer):
            return "AC"
        # "1 23" is no misspacing of "12 3".
        if _NUMBER.findall(output) == _NUMBER.findall(answer):
            return "PE"
    if tolerance is None:
        return "WA"
    tolerant = TokenComparison(case_sensitive=True, absolute=tolerance, relative=tolerance)
    if not tolerant.accepts(answer, output):
        return "WA"
    is_spaced_alike = _spacing(b"\n".join(lines(output))) == _spacing(b"\n".join(lines(answer)))
    return "AC" if is_spaced_alike else "PE"


def lines(output: bytes) -> list[bytes]:
    """The lines without what never matters: line ends, trailing spaces and closing blank lines."""
    return [line.rstrip() for line in output.rstrip().splitlines()]


def squeezed(output: bytes) -> bytes:
    """The output without any white space."""
    return output.translate(None, b" \t\r\n\v\f")


def differs_only_in_form(answer: bytes, output: bytes) -> bool:
    """Whether its words and numbers are the answer's, but for case, accents and punctuation."""
    expected = _letters_and_digits(answer)
    has_words = any(letter.isalpha() for letter in expected)
    has_the_numbers = _NUMBER.findall(output) == _NUMBER.findall(answer)
    return has_words and has_the_numbers and _letters_and_digits(output) == expected


def _letters_and_digits(text: bytes) -> str:
    return re.sub(r"[\s.,:;!?'\"]+", "", folded(decode_lossy(text)))


def _spacing(text: bytes) -> list[bytes]:
    return re.split(rb"\S+", text)


@dataclass(frozen=True, kw_only=True)
class TokenComparison:
    """The default comparison of Kattis packages, which goes word by word."""

    case_sensitive: bool = False
    space_change_sensitive: bool = False
    absolute: float | None = None
    relative: float | None = None

    @classmethod
    def from_flags(cls, flags: list[str]) -> Self:
        """Raises ValueError for a flag that is unknown or lacks its number."""
        tolerances = {}
        words = iter(flags)
        for flag in words:
            if flag in _TOLERANCES_SET_BY:
                number = next(words, "")
                if not _FLOAT.fullmatch(number.encode()):
                    raise ValueError(f"{flag} needs a number after it")
                for kind in _TOLERANCES_SET_BY[flag]:
                    tolerances[kind] = float(number)
            elif flag not in _SWITCHES:
                raise ValueError(f"{flag} is no flag of the default comparison")
        return cls(
            case_sensitive="case_sensitive" in flags,
            space_change_sensitive="space_change_sensitive" in flags,
            absolute=tolerances.get("absolute"),
            relative=tolerances.get("relative"),
        )

    def accepts(self, answer: bytes, output: bytes) -> bool:
        if not self.case_sensitive:
            answer, output = answer.lower(), output.lower()
        if self.space_change_sensitive and _spacing(answer) != _spacing(output):
            return False
        expected, printed = answer.split(), output.split()
        if expected == printed:
            return True
        return len(expected) == len(printed) and all(map(self._is_close, expected, printed))

    def _is_close(self, expected: bytes, printed: bytes) -> bool:
        if expected == printed:
            return True
        if self.absolute is None and self.relative is None:
            return False
        if not _FLOAT.fullmatch(expected) or not _FLOAT.fullmatch(printed):
            return False
        tolerance = max(self.absolute or 0, (self.relative or 0) * abs(float(expected)))
        return abs(float(printed) - float(expected)) <= tolerance
