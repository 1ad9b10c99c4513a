"""Whether an exercise agrees with itself: its tests, validator, reference and checker."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from suavez.grading._errors import CannotRun, ExerciseFault
from suavez.grading._programs.spec import Case, Spec

_Part = Literal["test", "validator", "reference", "checker"]
_QUICK_BYTES = 1 << 18
_MOST_QUOTED_BYTES = 60


class Flaw(NamedTuple):
    part: _Part
    message: str
    could_run: bool = True
    case: Case | None = None
    """The test, if that is the part."""


def flaws(spec: Spec, cases: Sequence[Case]) -> Iterator[Flaw]:
    """Holds the exercise's programs against the cases. One that fails is not run again."""
    refusal = spec.refusal
    solve = spec.solve
    for case in cases:
        if refusal:
            try:
                if reason := refusal(case.input, case.options):
                    yield Flaw("test", f"{case.name} is not a valid input: {reason}", case=case)
            except ExerciseFault as error:
                refusal = None
                yield _flaw("validator", error, case)
        output = None
        if solve:
            try:
                output = solve(case.input)
            except ExerciseFault as error:
                solve = None
                yield _flaw("reference", error, case)
        try:
            # An answer file need not be a right output, but it must not break the checker.
            result = spec.check(case, case.answer if output is None else output, None)
        except ExerciseFault as error:
            yield _flaw("checker", error, case)
            return
        if output is not None and result.verdict == "WA":
            name = spec.reference_name()
            printed = output[:_MOST_QUOTED_BYTES].decode(errors="replace").strip()
            yield Flaw("reference", f"{name} is judged wrong on {case.name}; it prints {printed!r}")


def audited(spec: Spec) -> tuple[Spec, list[str]]:
    """The exercise without the parts that do not work, and a warning for each.

    Raises ExerciseFault where a score would suffer.
    """
    cases = spec.cases()
    if not spec.needs_audit:
        return spec, []
    quick = [case for case in cases if not case.is_generated and len(case.input) < _QUICK_BYTES]
    checked = quick or cases[:1]
    warnings = []
    broken = set()
    invalid = {}
    for flaw in flaws(spec, checked):
        if flaw.part == "checker" or (flaw.part == "reference" and flaw.could_run):
            raise ExerciseFault(flaw.message)
        if flaw.case:
            invalid[flaw.case] = flaw.message
            warnings.append(flaw.message)
        else:
            broken.add(flaw.part)
            warnings.append(f"{flaw.message}; failing inputs will not be shrunk")
    if len(invalid) == len(checked) > 1:  # a validator that refuses everything is itself at fault
        invalid = {}
    warnings += _unusable_mistakes(spec)
    spec.limits(None)  # working them out may fail too, and should do so before any grading
    sound = replace(
        spec,
        refusal=None if "validator" in broken else spec.refusal,
        solve=None if "reference" in broken else spec.solve,
        invalid=invalid,
    )
    return sound, warnings


def _unusable_mistakes(spec: Spec) -> Iterator[str]:
    for solution in spec.labelled:
        if solution.label == "wrong":
            try:
                solution.program()
            except ExerciseFault as error:
                yield f"{error}; that mistake will not be named"


def _flaw(part: _Part, error: Exception, case: Case) -> Flaw:
    if isinstance(error, CannotRun):
        return Flaw(part, str(error), could_run=False)
    return Flaw(part, f"{error} (on {case.name})")
