"""Where an output first goes wrong, when it is right but for how it is written."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import islice, zip_longest
from typing import NamedTuple

from suavez._core import decode_lossy
from suavez._printable import printable
from suavez.grading._errors import ExerciseFault
from suavez.grading._feedback.notes import Note
from suavez.grading._messages import Writer
from suavez.grading._programs.comparison import differs_only_in_form, lines
from suavez.grading._programs.examining import Examiner
from suavez.grading._programs.trials import Trial

_MOST_TRIED = 20
_LONGEST_LINE = 2000
_CHARACTERS_AROUND = 30


class _Difference(NamedTuple):
    line: int
    expected: str
    printed: str
    expected_at: int
    printed_at: int
    alone: str
    """The expected line with only this difference."""


def first_difference(writer: Writer, examiner: Examiner, failure: Trial) -> list[Note]:
    """The exercise may let some differences pass, so each is held to it by itself."""
    answer, output = failure.answer, failure.outcome.stdout
    is_form = failure.verdict == "WA" and differs_only_in_form(answer, output)
    if failure.is_cut or not (is_form or failure.verdict == "PE"):
        return []
    expected = [decode_lossy(line) for line in lines(answer)]
    printed = [decode_lossy(line) for line in lines(output)]
    ending = answer[len(answer.rstrip()) :]
    with suppress(ExerciseFault):
        for difference in islice(_differences(expected, printed), _MOST_TRIED):
            changed = [
                *expected[: difference.line],
                difference.alone,
                *expected[difference.line + 1 :],
            ]
            text = "\n".join(changed).encode() + ending
            verdict = examiner.spec.check(failure.case, text, examiner.program.language).verdict
            if verdict != "AC":
                return [_note(writer, difference)]
    return []


def _differences(expected: list[str], printed: list[str]) -> Iterator[_Difference]:
    for line, (right, wrong) in enumerate(zip_longest(expected, printed, fillvalue="")):
        if right == wrong:
            continue
        if len(right) + len(wrong) > _LONGEST_LINE:
            return
        edits = SequenceMatcher(None, right, wrong, autojunk=False).get_opcodes()
        for kind, start, end, printed_start, printed_end in edits:
            if kind != "equal":
                alone = right[:start] + wrong[printed_start:printed_end] + right[end:]
                yield _Difference(line, right, wrong, start, printed_start, alone)


def _note(writer: Writer, difference: _Difference) -> Note:
    labels = [f"{writer.say(f'row.{name}')}: " for name in ("expected", "got")]
    width = max(map(len, labels))
    right_before, right = _around(difference.expected, difference.expected_at)
    wrong_before, wrong = _around(difference.printed, difference.printed_at)
    column = max(len(right_before), len(wrong_before))
    rows = [
        f"{labels[0]:{width}}{right_before:>{column}}{right}".rstrip(),
        f"{labels[1]:{width}}{wrong_before:>{column}}{wrong}".rstrip(),
        " " * (width + column) + "^",
    ]
    return Note(writer.say("hint.first_difference", line=difference.line + 1), "\n".join(rows))


def _around(line: str, place: int) -> tuple[str, str]:
    """A little of what comes before that place, and of what comes from it on."""
    before, after = line[:place], line[place:]
    if len(before) > _CHARACTERS_AROUND:
        before = "..." + before[-_CHARACTERS_AROUND:]
    if len(after) > _CHARACTERS_AROUND:
        after = after[:_CHARACTERS_AROUND] + "..."
    return printable(before), printable(after)
