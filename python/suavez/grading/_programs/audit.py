"""Whether an exercise agrees with itself: in part before grading, and wholly under `verify`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from suavez.grading._errors import CannotRun, ExerciseFault, MachineFault
from suavez.grading._exercise import Remark, counted_tests
from suavez.grading._programs.examining import Examiner
from suavez.grading._programs.spec import Case, LabelledSolution, Spec
from suavez.grading._running.pool import Pool

_Part = Literal["test", "validator", "reference", "checker"]
_QUICK_BYTES = 1 << 18
_MOST_QUOTED_BYTES = 60
_MOST_TIMEOUTS = 4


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


def verify(spec: Spec, pool: Pool) -> Iterator[Remark]:
    spec.forget_limits()
    cases = spec.cases()
    found = list(flaws(spec, cases))
    for flaw in found:
        is_unrun = not flaw.could_run and flaw.part != "checker"
        yield Remark("not run" if is_unrun else "FAILED", flaw.message)
    flawed = {flaw.part for flaw in found}
    if "checker" in flawed:
        return
    checked = [counted_tests(len(cases))]
    if spec.refusal and "test" not in flawed and "validator" not in flawed:
        checked.append("valid")
    if spec.solve and "reference" not in flawed:
        checked.append("the reference agrees")
    yield Remark("ok", "; ".join(checked))
    limits = spec.limits(None)
    yield Remark("note", f"a case may take {limits.cpu:g} s and {limits.memory >> 20} MB")
    yield from pool.map(partial(_against_label, spec), spec.labelled)
    yield from (Remark("note", advice) for advice in _what_to_add(spec))


def _what_to_add(spec: Spec) -> Iterator[str]:
    if not spec.solve:
        yield "there is no solution; with one, answers are checked and new inputs can be answered"
    if not spec.refusal:
        yield "there is no validator; with one and a solution, failing inputs are shrunk"
    if not spec.generate and not spec.parse:
        yield (
            "there is no generator; one adds seeded cases, and finds small failing inputs "
            "where dropping lines cannot"
        )


def _against_label(spec: Spec, solution: LabelledSolution) -> Remark:
    try:
        examiner = Examiner(spec, solution.program())
        for case in spec.cases():
            trial = examiner.run(case)
            examiner.trials.append(trial)
            said = f"{solution.name}: {trial.verdict} on {case.name}"
            if trial.verdict in solution.expects:
                return Remark("ok", said)
            if not solution.expects and not trial.passed:
                cause = "" if trial.outcome.succeeded else f" ({trial.outcome.complaint})"
                return Remark("FAILED", f"{said}, but is labelled {solution.label}{cause}")
            if examiner.count("TLE") == _MOST_TIMEOUTS:
                break
    except CannotRun as error:
        return Remark("not run", str(error))
    except (ExerciseFault, MachineFault) as error:
        return Remark("FAILED", str(error))
    slowest = f"at most {max(trial.outcome.cpu for trial in examiner.trials):.2f} s a case"
    if not solution.expects:
        return Remark("ok", f"{solution.name}: AC, {slowest}")
    got = ", ".join(sorted({trial.verdict for trial in examiner.trials}))
    return Remark(
        "FAILED", f"{solution.name}: only {got}, {slowest}, but is labelled {solution.label}"
    )
