"""What a program prints to a person at the keyboard, told apart from its answers."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

# A prompt's first letter, perhaps after some decoration and an ordinal: "N", "> N" or "1º v".
_OPENING = rb"[ \t(\[>*=-]*(?:\d+(?:\xc2[\xaa\xb0\xba]|[oa]) )?[A-Za-z\x80-\xff]"
_WORDS = rb"[^:?>\d\n]{0,100}"
# A number that is neither negative nor the hour of a time.
_COUNTER = rb"(?<!-)\d+(?!:\d)"
# "Idade da pessoa 2:", "1º valor?" or "Nome >". It may hold a counter, but no other number.
_LABEL = re.compile(_OPENING + _WORDS + rb"(?:" + _COUNTER + _WORDS + rb")?(?:[:?>]+|= )")
_ENDS_LIKE_A_LABEL = re.compile(_OPENING + rb".*[:?>=]$")
# "Digite um número", "Welcome", or a banner such as "=== Soma ===".
_REQUEST = re.compile(
    rb"(?i)[ \t>*=#-]*(?:digit[ea]|informe|insira|introduza|entre com|escreva|forne\xc3\xa7a"
    rb"|por favor|pressione|aperte|tecle|(?:seja )?bem.vind|obrigad|fim do programa"
    rb"|programa (?:encerr|final)|(?:enter|type|input|please|press|welcome|goodbye|thanks?)\b)"
    rb"|[ \t]*([=*#-])\1{2,} *[A-Za-z].{0,200}\1{3}\s*$"
)
# A string literal, in double quotes or in single ones.
_STRING = re.compile(rb""""((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)'""")
_DIGITS = re.compile(rb"\d+")
# A hyphen is always a sign, and "1,5" is one number, so that no wrong number passes for right.
_NUMBER = re.compile(rb"-?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?")
_WORD = re.compile(rb"[A-Za-z\x80-\xff]")
# These may be a value or a sign. The last are the dashes and the minus of Unicode.
_NO_NUMBER = re.compile(
    rb"(?i)\b(?:nan|inf|infinity|none|null|undefined|menos|minus)\b"
    rb"|- +\d|(?:\xe2\x80[\x90-\x95]|\xe2\x88\x92) *\d"
)
_MOST_PADDING = 2
_LEAST_LIKENESS = 0.8


class Prompts:
    """Finds one program's prompts. Where its source spells one out, that shows where it ends."""

    def __init__(self, source: bytes = b"") -> None:
        self._forms = [_LABEL]
        if spelt := _spelt_out(source):
            longest_first = sorted(spelt, key=len, reverse=True)
            choices = b"|".join(re.escape(prompt) for prompt in longest_first)
            self._forms.append(re.compile(b"[ \t]*(?:%s)" % choices))

    def removed(self, output: bytes, answer: bytes) -> tuple[bytes, bytes | None]:
        """The output without its prompts, and the first of them.

        What the answer has too is no prompt.
        """
        answer_lines = answer.splitlines()
        expected = {line.strip() for line in answer_lines}
        expected_labels = self._labels(expected)
        is_indented = any(line[:1].isspace() for line in answer_lines)
        longest = max((len(line) for line in answer_lines), default=0)

        def is_expected(line: bytes, start: int) -> bool:
            # The length comes first, so that a line of many prompts is not copied for each.
            return len(line) - start <= longest + _MOST_PADDING and line[start:].strip() in expected

        kept = []
        first_prompt = None
        for line in output.splitlines():
            start = 0
            while not is_expected(line, start):
                end = self.prompt_end(line, start)
                if end is None or _bare(line[start:end]) in expected_labels:
                    break
                if not first_prompt:
                    first_prompt = line[start:end].strip()
                start = end + 1 if line.startswith(b" ", end) else end
            had_prompts = start > 0
            rest = line[start:]
            if had_prompts and not is_indented:
                rest = rest.lstrip()
            # Blank lines that only set the prompts apart go with them.
            if rest.strip() or (not had_prompts and b"" in expected):
                kept.append(rest + b"\n")
        if not first_prompt:
            return output, None
        return b"".join(kept), first_prompt

    def _labels(self, lines: set[bytes]) -> set[bytes]:
        """The openings of those lines that would pass for prompts."""
        labels = set()
        for line in lines:
            if end := self.prompt_end(line, 0):
                labels.add(_bare(line[:end]))
        return labels

    def prompt_end(self, line: bytes, start: int) -> int | None:
        """Where the prompt at `start` ends, if there is one."""
        matches = [form.match(line, start) for form in self._forms]
        ends = [match.end() for match in matches if match]
        if ends:
            return max(ends)
        # A request with no clear end takes the rest of the line.
        return len(line) if _REQUEST.match(line, start) else None


class BareNumbers(NamedTuple):
    numbers: bytes
    first_words: bytes


def out_of_sentences(output: bytes, answer: bytes) -> BareNumbers | None:
    """The output without its words, if the answer is only numbers and it has just as many."""
    expected = answer.split()
    if not expected or not all(map(_NUMBER.fullmatch, expected)) or not _is_prose(output):
        return None
    rows = [_NUMBER.findall(line) for line in output.splitlines() if line.strip()]
    if not rows[-1] or sum(map(len, rows)) != len(expected) or _NO_NUMBER.search(output):
        return None
    words = next(piece for piece in _NUMBER.split(output) if _WORD.search(piece))
    return BareNumbers(b"".join(b" ".join(row) + b"\n" for row in rows if row), words.strip())


def _is_prose(output: bytes) -> bool:
    """Whether it has a word of its own. The stray bytes after an unended string are none."""
    pieces = output.decode(errors="surrogateescape").split()
    has_a_word = any(piece.strip(".,:;!?").isalpha() for piece in pieces)
    return has_a_word and all(piece.isprintable() for piece in pieces)


class ExpectedPrompts:
    """The prompts in an exercise's own answers.

    One is in every answer, and either reads as a request or has no value after it. So a label
    such as "Soma: " is none, and nor is a message that only some inputs get.
    """

    def __init__(self, answers: Sequence[bytes]) -> None:
        found = [
            {_bare(prompt): prompt for prompt in _surely_prompts(answer)} for answer in answers
        ]
        self._prompts = {
            bare: prompt
            for bare, prompt in found[0].items()
            if all(bare in other for other in found)
        }

    def removed(self, answer: bytes) -> bytes:
        kept = []
        for line in answer.splitlines():
            rest = line
            while (end := _ANYONES.prompt_end(rest, 0)) and _bare(rest[:end]) in self._prompts:
                rest = rest[end:].lstrip()
            if rest or not line:
                kept.append(rest + b"\n")
        return b"".join(kept).lstrip(b"\n")

    def without_misspelt(self, output: bytes) -> bytes:
        """The output without the lines that are nearly one of the prompts."""
        kept = [line for line in output.splitlines() if not self._is_near_one(line)]
        return b"\n".join(kept).lstrip(b"\n")

    def _is_near_one(self, line: bytes) -> bool:
        for bare, prompt in self._prompts.items():
            if len(line) > 2 * len(prompt) or _DIGITS.findall(line) != _DIGITS.findall(prompt):
                continue
            if SequenceMatcher(None, bare, _bare(line)).ratio() >= _LEAST_LIKENESS:
                return not _has_a_value(line)
        return False

    def __bool__(self) -> bool:
        return bool(self._prompts)


def _has_a_value(line: bytes) -> bool:
    label = _LABEL.match(line)
    return bool(label and line[label.end() :].strip())


def _surely_prompts(answer: bytes) -> Iterator[bytes]:
    for line in answer.splitlines():
        while end := _ANYONES.prompt_end(line, 0):
            prompt, line = line[:end], line[end:].lstrip()
            if _REQUEST.match(prompt) or not line or _LABEL.match(line):
                yield prompt


def _spelt_out(source: bytes) -> set[bytes]:
    """The lines within the source's strings that look like prompts."""
    pieces = set()
    for double_quoted, single_quoted in _STRING.findall(source):
        for piece in (double_quoted or single_quoted).split(rb"\n"):
            pieces.add(piece.strip())
    return {piece for piece in pieces if _REQUEST.match(piece) or _ENDS_LIKE_A_LABEL.match(piece)}


def _bare(label: bytes) -> bytes:
    """The label without its counter, its spaces and its letter case."""
    return re.sub(rb"[\d\s]+", b"", label).lower()


_ANYONES = Prompts()
"""Finds prompts by their form alone."""
