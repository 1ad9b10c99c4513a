"""The variables that a C or C++ program reads before it has given them a value."""

import re
from collections.abc import Sequence
from contextlib import suppress

from suavez._core import decode_lossy
from suavez.grading._errors import InheritedLimit
from suavez.grading._exercises.trials import Trial
from suavez.grading._judging.attempt import Attempt
from suavez.grading._judging.compiler_says import doubted_variables
from suavez.grading._judging.findings import Finding, Place
from suavez.grading._running.programs import Program
from suavez.grading._running.sources import bare_code

_MOST_BYTES_TO_SEARCH = 1 << 15
# What follows the type in `int a, b = 1, c;`.
_DECLARATION = re.compile(
    r"\b(?:int|long|short|char|float|double|bool|unsigned|\w+_t)\b([^;()\n]*);"
)
_NAME_WITHOUT_A_VALUE = re.compile(r"(?:^|,)[\w\s]*?\b(\w+)\s*(?=,|$)")


def plainly_unset(program: Program) -> list[Finding]:
    """Those whose first mention reads them, and that the compiler doubts too."""
    if not program.optimised:
        return []
    first_reads = {}
    for file, source in program.files.items():
        if len(source) > _MOST_BYTES_TO_SEARCH:
            continue
        for name, line in _first_reads(bare_code(decode_lossy(source))).items():
            first_reads[name] = Place(file, line)
    if not first_reads:  # most programs are spared a second build
        return []
    doubts = {doubt.name: doubt for doubt in doubted_variables(program)}
    return [
        doubts[name]._replace(place=place) for name, place in first_reads.items() if name in doubts
    ]


def unset_in(attempt: Attempt, trials: Sequence[Trial]) -> list[Finding]:
    """Those that the compiler doubts, if a trial goes otherwise when they start with garbage."""
    program = attempt.program
    doubted = plainly_unset(program) or doubted_variables(program)
    # Here variables start at zero, which is just what a sum or a counter needs.
    doubted = [doubt for doubt in doubted if not _adds_up(doubt, program)]
    if not doubted or not (garbage := program.with_probe("garbage")):
        return []
    with garbage, suppress(InheritedLimit):
        for trial in trials:
            if trial.outcome.limit or trial.is_cut:
                continue
            outcome = garbage.run(trial.case.input, attempt.limits)
            if outcome.limit != "time" and outcome.stdout != trial.outcome.stdout:
                return doubted
    return []


def _adds_up(doubt: Finding, program: Program) -> bool:
    """Whether it has a line like `n++`, `n += 2` or `n = n * 10 + 2`."""
    assert doubt.place is not None
    code = bare_code(decode_lossy(program.files[doubt.place.file]))
    name = rf"\b{re.escape(doubt.name)}\b"
    steps = rf"{name}\s*(\+\+|--|[-+]=)|(\+\+|--)\s*{name}"
    sums = rf"{name}\s*=(?!=)(?=[^;]*[-+])[^;]*{name}"
    return bool(re.search(f"{steps}|{sums}", code))


def _first_reads(code: str) -> dict[str, int]:
    """The line of each local variable's first mention, where that does not give it a value."""
    lines = {}
    for declaration in _DECLARATION.finditer(code):
        above = code[: declaration.start()]
        if above.count("{") == above.count("}"):  # it is global, and starts at zero
            continue
        for name in _NAME_WITHOUT_A_VALUE.findall(declaration[1]):
            variable = re.compile(rf"\b{name}\b")
            mention = variable.search(code, declaration.end())
            if mention and _is_a_read(mention):
                lines[name] = code.count("\n", 0, mention.start()) + 1
    return lines


def _is_a_read(mention: re.Match[str]) -> bool:
    before = mention.string[: mention.start()].rstrip()
    after = re.split("[;,]", mention.string[mention.end() :], maxsplit=1)[0]
    is_assigned = re.match(r"\s*=(?!=)", after) and not mention.re.search(after)
    is_read_into = before.endswith(("&", ">>")) and not before.endswith("&&")
    is_a_member = before.endswith((".", "->"))
    return not (is_assigned or is_read_into or is_a_member)
