"""What a program prints to a person at the keyboard, told apart from its answers."""

import re

_OPENING = rb"[ \t(\[>*=-]*(?:\d+(?:\xc2[\xaa\xb0\xba]|[oa]) )?[A-Za-z\x80-\xff]"
# "Idade da pessoa 2:", "1º valor?" or "Nome >". It may hold a counter, but no other number.
_WORDS = rb"[^:?>\d\n]{0,100}"
_LABEL = re.compile(rb"%s%s(?:(?<!-)\d+(?!:\d)%s)?(?:[:?>]+|= )" % (_OPENING, _WORDS, _WORDS))
_REQUEST = re.compile(
    rb"(?i)[ \t>*=#-]*(?:digit[ea]|informe|insira|introduza|entre com|escreva|forne\xc3\xa7a"
    rb"|por favor|pressione|aperte|tecle|(?:seja )?bem.vind|obrigad|fim do programa"
    rb"|programa (?:encerr|final)|(?:enter|type|input|please|press|welcome|goodbye|thanks?)\b)"
    rb"|[ \t]*([=*#-])\1{2,} *[A-Za-z].{0,200}\1{3}\s*$"
)
_STRING = re.compile(rb""""((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)'""")


class Prompts:
    """One program's. Where its source spells a prompt out, that shows where the prompt ends."""

    def __init__(self, source: bytes = b"") -> None:
        pieces = {p.strip() for s in _STRING.findall(source) for p in b"".join(s).split(rb"\n")}
        spelt = [p for p in pieces if _REQUEST.match(p) or re.match(_OPENING + rb".*[:?>=]$", p)]
        longest_first = sorted(spelt, key=len, reverse=True)
        self._spelt = re.compile(
            b"[ \t]*(?:%s)" % b"|".join([*map(re.escape, longest_first), b"(?!)"])
        )

    def removed(self, output: bytes, answer: bytes) -> tuple[bytes, bytes | None]:
        """The output less its prompts, and the first. What the answer has too is no prompt."""
        answers = answer.splitlines()
        expected = {line.strip() for line in answers}
        openings = {_plain(line[:end]) for line in expected if (end := self._end(line, 0))}
        is_indented = any(line[:1].isspace() for line in answers)
        longest, kept, first = max(map(len, answers), default=0), [], None
        for line in output.splitlines():
            at = 0
            while len(line) - at > longest + 2 or line[at:].strip() not in expected:
                if not (end := self._end(line, at)) or _plain(line[at:end]) in openings:
                    break
                first = first or line[at:end].strip()
                at = end + line.startswith(b" ", end)
            # Blank lines that only set the prompts apart go with them.
            if line[at:].strip() or (not at and b"" in expected):
                kept.append((line[at:].lstrip() if at and not is_indented else line[at:]) + b"\n")
        return (b"".join(kept), first) if first else (output, None)

    def _end(self, line: bytes, at: int) -> int:
        """Of the prompt that starts there, or 0. A request with no clear end takes the line."""
        ends = [found.end() for form in (self._spelt, _LABEL) if (found := form.match(line, at))]
        return max(ends) if ends else len(line) if _REQUEST.match(line, at) else 0


def _plain(label: bytes) -> bytes:
    return re.sub(rb"[\d\s]+", b"", label).lower()
