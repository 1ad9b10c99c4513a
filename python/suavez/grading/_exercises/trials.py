"""From what a program did on a case to a verdict."""

import re
from dataclasses import dataclass, replace

from suavez.grading._exercises.comparison import lines, squeezed
from suavez.grading._exercises.exercise import Case, Exercise, Ruling, Verdict
from suavez.grading._memo import digest
from suavez.grading._running.languages import Language
from suavez.grading._running.process import Outcome

_LIMITS: dict[str, Verdict] = {"time": "TLE", "memory": "MLE", "output": "OLE", "processes": "RTE"}
_REFUSED_ALLOCATION = re.compile(
    rb"MemoryError|bad_alloc|heap out of memory|memory allocation of \d+ bytes failed"
    rb"|Array buffer allocation failed"
)
_SPARE_BYTES = 1 << 16


@dataclass(frozen=True)
class Trial:
    """One case, as one program did it."""

    case: Case
    outcome: Outcome
    ruling: Ruling
    is_cut: bool = False
    """Whether `outcome` holds only the start of the output."""
    content: str = ""
    """Equal for two programs that both pass, or that fail with the same but for spacing."""
    behaviour: str = ""
    """Equal for two programs that are both right, or that print the same and end alike."""

    @property
    def verdict(self) -> Verdict:
        return self.ruling.verdict

    @property
    def passed(self) -> bool:
        return self.verdict in ("AC", "PE")


def judged(exercise: Exercise, case: Case, outcome: Outcome, language: Language | None) -> Trial:
    if outcome.limit:
        ruling = Ruling(_LIMITS[outcome.limit], case.answer)
    elif outcome.status:
        ruling = Ruling("MLE" if _REFUSED_ALLOCATION.search(outcome.stderr) else "RTE", case.answer)
    else:
        ruling = exercise.check(case, outcome.stdout, language)
    # How much was printed before a limit struck is chance.
    printed, content, behaviour = b"" if outcome.limit else outcome.stdout, "", ""
    if ruling.verdict != "AC":
        error = re.findall(rb"\w+(?:Error|Exception)\b", outcome.stderr[-2000:])[-1:]
        ending = ruling.verdict, error if ruling.verdict == "RTE" else None
        behaviour = digest(ending, b"\n".join(lines(printed)))
        content = "" if ruling.verdict == "PE" else digest(ending, squeezed(printed))
    # Runaway output would fill the memory over many runs.
    kept = _SPARE_BYTES + (0 if outcome.limit else 2 * len(case.answer))
    stdout = case.answer if outcome.stdout == case.answer else outcome.stdout[:kept]
    stderr = outcome.stderr
    if len(stderr) > 2 * _SPARE_BYTES:
        stderr = stderr[:_SPARE_BYTES] + stderr[-_SPARE_BYTES:]
    shorter = replace(outcome, stdout=stdout, stderr=stderr)
    return Trial(case, shorter, ruling, len(stdout) < len(outcome.stdout), content, behaviour)
