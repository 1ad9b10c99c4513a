"""`suavez verify`: an exercise against its own tests and its authors' labels."""

from collections.abc import Iterator
from functools import partial

from suavez.grading._errors import CannotRun, ExerciseFault, MachineFault
from suavez.grading._exercise import Remark, counted_tests
from suavez.grading._programs.audit import flaws
from suavez.grading._programs.examining import Examiner
from suavez.grading._programs.spec import LabelledSolution, Spec
from suavez.grading._running.pool import Pool

_MOST_TIMEOUTS = 4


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
    yield from (Remark("note", advice) for advice in spec.shrinker.advice(spec))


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
