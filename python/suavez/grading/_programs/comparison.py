"""Whether an output is the answer."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

from suavez._core import decode_lossy, folded
from suavez.grading._programs.spec import Verdict

# Such as 12 or -1.5. A sign right after a digit, a letter or a bracket is an operator.
_NUMBER = re.compile(rb"(?:(?<![\w)\]])[-+])?\d+(?:\.\d+)?")
# Such as 3, .5 or -1.5e-3, but not nan or 1_000, which Python would read too.
_FLOAT = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_ACCENT = re.compile("[\u0300-\u036f]")
# A number's minus sign, and a point or a comma within it, are no punctuation.
_MARKS = (
    r"""[:;!?'"()¡¿«»…\u2013\u2014\u2018-\u201d]""",
    r"-(?!\.?\d)|(?<=\w)-",
    r"[.,](?!\d)|(?<=[^\d\s-])[.,]",
)
_PUNCTUATION = re.compile(rf" ?(?:(?:{'|'.join(_MARKS)}) *)+")
_SPARE_BYTES = 1 << 16
_SWITCHES = "case_sensitive", "space_change_sensitive"
_TOLERANCES_SET_BY = {
    "float_absolute_tolerance": ["absolute"],
    "float_relative_tolerance": ["relative"],
    "float_tolerance": ["absolute", "relative"],
}


@dataclass(frozen=True, kw_only=True)
class OutputComparison:
    """Our own rule, with the keys of exercise.toml that loosen it."""

    tolerance: float | None = None
    ignored: Collection[str] = ()
    pattern: str | None = None

    def verdict(self, answer: bytes, output: bytes) -> Verdict:
        if output == answer or not (self.ignored or self.pattern):
            return compare(answer, output, self.tolerance)
        # A teacher's pattern may take very long on runaway output.
        if self.pattern and len(output) > 10 * len(answer) + _SPARE_BYTES:
            return "WA"
        return compare(self.kept(answer), self.kept(output), self.tolerance)

    def kept(self, output: bytes) -> bytes:
        """The part of it that counts."""
        text = self._plain(decode_lossy(b"\n".join(lines(output))))
        if self.pattern:
            flags = re.MULTILINE
            if "case" in self.ignored:
                flags |= re.IGNORECASE
            matches = re.finditer(self._plain(self.pattern), text, flags)
            text = "\n".join(_compared_part(found) for found in matches)
        if "case" in self.ignored:
            text = text.casefold()
        if "punctuation" in self.ignored:
            text = "\n".join(_without_punctuation(line) for line in text.split("\n"))
        return text.encode()

    def _plain(self, text: str) -> str:
        if "accents" not in self.ignored:
            return text
        return _ACCENT.sub("", unicodedata.normalize("NFD", text))


def _compared_part(found: re.Match[str]) -> str:
    groups = [group for group in found.groups() if group is not None]
    return " ".join(groups) if groups else found[0]


def _without_punctuation(line: str) -> str:
    def space_unless_first(marks: re.Match[str]) -> str:
        return "" if marks.start() == 0 else " "

    return _PUNCTUATION.sub(space_unless_first, line)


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
        fields: dict[str, Any] = {}
        words = iter(flags)
        for flag in words:
            if flag in _TOLERANCES_SET_BY:
                number = next(words, "")
                if not _FLOAT.fullmatch(number.encode()):
                    raise ValueError(f"{flag} needs a number after it")
                fields |= dict.fromkeys(_TOLERANCES_SET_BY[flag], float(number))
            elif flag in _SWITCHES:
                fields[flag] = True
            else:
                raise ValueError(f"{flag} is no flag of the default comparison")
        return cls(**fields)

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
