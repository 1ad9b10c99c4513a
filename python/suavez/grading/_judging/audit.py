"""Whether an exercise agrees with itself: its tests, validator, reference and checker."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from suavez.grading._errors import ExerciseFault
from suavez.grading._exercises.exercise import Case, Exercise
from suavez.grading._exercises.helpers import CannotRun

_QUICK_BYTES = 1 << 18


class Flaw(NamedTuple):
    part: Literal["test", "validator", "reference", "checker"]
    message: str
    could_run: bool = True


def flaws(exercise: Exercise, cases: Sequence[Case]) -> Iterator[Flaw]:
    """A program that fails is not run again."""
    refusal, solve = exercise.refusal, exercise.solve
    for case in cases:
        try:
            if refusal and (said := refusal(case.input, case.options)):
                yield Flaw("test", f"{case.name} is not a valid input: {said}")
        except ExerciseFault as error:
            refusal = None
            yield _flaw("validator", error, case)
        output = None
        try:
            output = solve(case.input) if solve else None
        except ExerciseFault as error:
            solve = None
            yield _flaw("reference", error, case)
        try:
            # An answer file need not be a right output, but it must not break the checker.
            ruling = exercise.check(case, case.answer if output is None else output, None)
        except ExerciseFault as error:
            yield _flaw("checker", error, case)
            return
        if output is not None and ruling.verdict == "WA":
            name, printed = exercise.reference_name(), output[:60].decode(errors="replace").strip()
            yield Flaw("reference", f"{name} is judged wrong on {case.name}; it prints {printed!r}")


def ready(exercise: Exercise) -> Exercise:
    """Less what does not work, with warnings. Raises ExerciseFault if scores would suffer."""
    cases = exercise.cases()
    if exercise.rows:
        return exercise
    quick = [case for case in cases if not case.is_generated and len(case.input) < _QUICK_BYTES]
    warnings, refusal, solve = [], exercise.refusal, exercise.solve
    for flaw in flaws(exercise, quick or cases[:1]):
        if flaw.part == "checker" or (flaw.part == "reference" and flaw.could_run):
            raise ExerciseFault(flaw.message)
        refusal = None if flaw.part == "validator" else refusal
        solve = None if flaw.part == "reference" else solve
        warnings.append(
            flaw.message + "; failing inputs will not be shrunk" * (flaw.part != "test")
        )
    for solution in (solution for solution in exercise.labelled if solution.label == "wrong"):
        try:
            solution.program()
        except ExerciseFault as error:
            warnings.append(f"{error}; that mistake will not be named")
    exercise.limits(None)
    return replace(exercise, refusal=refusal, solve=solve, warnings=[*exercise.warnings, *warnings])


def _flaw(part: Literal["validator", "reference", "checker"], error: Exception, case: Case) -> Flaw:
    if isinstance(error, CannotRun):
        return Flaw(part, str(error), could_run=False)
    return Flaw(part, f"{error} (on {case.name})")
