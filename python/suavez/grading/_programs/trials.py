"""From what a program did on a case to a verdict.

A run gives an `Outcome`, which knows of no exercise. Judged against its case, that is a `Trial`.
A program's trials add up to its `Judgement`.
"""

import re
from dataclasses import dataclass, replace

from suavez.grading._memo import digest
from suavez.grading._programs.comparison import lines, squeezed
from suavez.grading._programs.spec import Case, CheckResult, Spec, Verdict
from suavez.grading._running.languages import Language
from suavez.grading._running.process import Outcome

_VERDICT_BY_LIMIT: dict[str, Verdict] = {
    "time": "TLE",
    "memory": "MLE",
    "output": "OLE",
    "processes": "RTE",
}
_REFUSED_ALLOCATION = re.compile(
    rb"MemoryError|bad_alloc|heap out of memory|memory allocation of \d+ bytes failed"
    rb"|Array buffer allocation failed"
)
_ERROR_NAME = re.compile(rb"\w+(?:Error|Exception)\b")
_BYTES_SEARCHED_FOR_AN_ERROR = 2000
_SPARE_BYTES = 1 << 16


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One case, as one program did it."""

    case: Case
    outcome: Outcome
    is_cut: bool
    """Whether `outcome` holds only the start of the output."""
    verdict: Verdict
    answer: bytes
    """The answer to show beside the output, where several are right."""
    checker_message: str
    symptom: str
    """A digest of how it failed and of what it printed, spacing aside. Empty if it passed."""
    behaviour: str
    """The same digest, but with the spacing. Empty for AC."""
    rests_on_unset: bool = False
    """Whether it would have passed, had a variable that was never set held another value."""

    @property
    def passed(self) -> bool:
        return self.verdict in ("AC", "PE")


def judged(spec: Spec, case: Case, outcome: Outcome, language: Language | None) -> Trial:
    if outcome.status and not outcome.signal and spec.forgives_status(language):
        outcome = replace(outcome, status=0)
    if outcome.succeeded:
        result = spec.check(case, outcome.stdout, language)
    else:
        result = CheckResult(_verdict_of_a_failed_run(outcome), case.answer)

    symptom = behaviour = ""
    if result.verdict != "AC":
        ending = _ending(result.verdict, outcome)
        # How much was printed before a limit struck is chance.
        printed = b"" if outcome.limit else outcome.stdout
        behaviour = digest(ending, b"\n".join(lines(printed)))
        if result.verdict != "PE":
            symptom = digest(ending, squeezed(printed))

    kept = _shortened(outcome, case.answer)
    return Trial(
        case=case,
        outcome=kept,
        is_cut=len(kept.stdout) < len(outcome.stdout),
        verdict=result.verdict,
        answer=result.answer,
        checker_message=result.message,
        symptom=symptom,
        behaviour=behaviour,
    )


def _verdict_of_a_failed_run(outcome: Outcome) -> Verdict:
    if outcome.limit:
        return _VERDICT_BY_LIMIT[outcome.limit]
    return "MLE" if _REFUSED_ALLOCATION.search(outcome.stderr) else "RTE"


def _ending(verdict: Verdict, outcome: Outcome) -> tuple[Verdict, list[bytes] | None]:
    """The verdict, and for a crash the last error that it names, to tell crashes apart."""
    if verdict != "RTE":
        return verdict, None
    errors = _ERROR_NAME.findall(outcome.stderr[-_BYTES_SEARCHED_FOR_AN_ERROR:])
    return verdict, errors[-1:]


def _shortened(outcome: Outcome, answer: bytes) -> Outcome:
    """The part of an outcome that is worth keeping. Runaway output would fill the memory."""
    if outcome.stdout == answer:
        stdout = answer  # one copy serves every program that is right
    elif outcome.limit:
        stdout = outcome.stdout[:_SPARE_BYTES]
    else:
        stdout = outcome.stdout[: 2 * len(answer) + _SPARE_BYTES]
    stderr = outcome.stderr
    if len(stderr) > 2 * _SPARE_BYTES:
        stderr = stderr[:_SPARE_BYTES] + stderr[-_SPARE_BYTES:]
    return replace(outcome, stdout=stdout, stderr=stderr)
