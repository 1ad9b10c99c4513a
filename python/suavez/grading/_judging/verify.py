"""`suavez verify`: an exercise against its own tests and its authors' labels."""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from typing import Literal, NamedTuple

from suavez.grading._errors import ExerciseFault, MachineFault
from suavez.grading._exercises.exercise import Exercise, Labelled
from suavez.grading._exercises.helpers import CannotRun
from suavez.grading._judging.attempt import Attempt
from suavez.grading._judging.audit import flaws

_MOST_TIMEOUTS = 4


class Remark(NamedTuple):
    kind: Literal["ok", "FAILED", "not run", "note"]
    text: str


def verify(exercise: Exercise, pool: Executor) -> Iterator[Remark]:
    yield from (Remark("note", warning) for warning in exercise.warnings)
    try:
        cases = exercise.cases()
        found = list(flaws(exercise, cases))
        for flaw in found:
            is_unrun = not flaw.could_run and flaw.part != "checker"
            yield Remark("not run" if is_unrun else "FAILED", flaw.message)
        parts = {flaw.part for flaw in found}
        if "checker" in parts:
            return
        checked = [f"{len(cases)} {'test' if len(cases) == 1 else 'tests'}"]
        checked += ["valid"] * bool(exercise.refusal and not parts & {"test", "validator"})
        checked += ["the reference agrees"] * bool(exercise.solve and "reference" not in parts)
        yield Remark("ok", "; ".join(checked))
        limits = exercise.limits(None)
    except ExerciseFault as error:
        yield Remark("FAILED", str(error))
        return
    yield Remark("note", f"a case may take {limits.cpu:g} s and {limits.memory >> 20} MB")
    yield from pool.map(partial(_against_label, exercise), exercise.labelled)
    yield from (Remark("note", text) for text in _what_is_missing(exercise))


def _against_label(exercise: Exercise, solution: Labelled) -> Remark:
    try:
        attempt = Attempt(exercise, solution.program())
        for case in exercise.cases():
            attempt.trials.append(trial := attempt.run(case))
            said = f"{solution.name}: {trial.verdict} on {case.name}"
            if trial.verdict in solution.expects:
                return Remark("ok", said)
            if not solution.expects and not trial.passed:
                cause = "" if trial.outcome.succeeded else f" ({trial.outcome.complaint})"
                return Remark("FAILED", f"{said}, but is labelled {solution.label}{cause}")
            if attempt.count("TLE") == _MOST_TIMEOUTS:
                break
    except CannotRun as error:
        return Remark("not run", str(error))
    except (ExerciseFault, MachineFault) as error:
        return Remark("FAILED", str(error))
    slowest = f"at most {max(trial.outcome.cpu for trial in attempt.trials):.2f} s a case"
    if not solution.expects:
        return Remark("ok", f"{solution.name}: AC, {slowest}")
    got = ", ".join(sorted({trial.verdict for trial in attempt.trials}))
    return Remark(
        "FAILED", f"{solution.name}: only {got}, {slowest}, but is labelled {solution.label}"
    )


def _what_is_missing(exercise: Exercise) -> Iterator[str]:
    if exercise.rows:
        return
    if not exercise.solve:
        yield "there is no solution; with one, answers are checked and new inputs can be answered"
    if not exercise.refusal:
        yield "there is no validator; with one and a solution, failing inputs are shrunk"
    if not exercise.generate:
        yield (
            "there is no generator; one adds seeded cases, and finds small failing inputs "
            "where dropping lines cannot"
        )
