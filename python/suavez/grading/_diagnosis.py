"""What the evidence says went wrong: a mistake's name, or only a hint."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Any

from suavez.grading._cases import Case
from suavez.grading._exercises import EXERCISES
from suavez.grading._running.process import Outcome
from suavez.grading._verdicts import compare, lines, squeezed

# The sample's own cause needs about this much.
_SMALLEST_BUFFER = 18
_Hint = tuple[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Trial:
    """One case, as one program did it."""

    case: Case
    outcome: Outcome
    answer: bytes
    verdict: str

    @property
    def passed(self) -> bool:
        return self.verdict in ("AC", "PE")


@dataclass(frozen=True)
class Suspect:
    """One way of making one mistake."""

    problem: str
    mistake: str
    variant: int

    def output(self, case: Case) -> bytes:
        exercise = EXERCISES[self.problem]
        return exercise.model(case.rows, **exercise.mistakes[self.mistake][self.variant]).encode()

    def explains(self, trial: Trial) -> bool:
        if not trial.outcome.succeeded:
            return False
        if trial.case.rows is None:
            return trial.passed
        return _prediction(self, trial.case) == _digest(trial.outcome.stdout)


@lru_cache(maxsize=1024)
def _prediction(suspect: Suspect, case: Case) -> bytes:
    """Kept, because students repeat each other's mistakes and the largest cases are slow."""
    return _digest(suspect.output(case))


def _digest(output: bytes) -> bytes:
    return sha256(squeezed(output)).digest()


def suspect(problem: str, trials: Sequence[Trial]) -> Suspect | None:
    """The mistake whose model printed what the program did on every case, if there is just one."""
    suspects = [
        Suspect(problem, mistake, variant)
        for mistake, variants in EXERCISES[problem].mistakes.items()
        for variant in range(len(variants))
    ]
    for trial in trials:
        suspects = [suspect for suspect in suspects if suspect.explains(trial)]
    return suspects[0] if len({suspect.mistake for suspect in suspects}) == 1 else None


def hint(problem: str, failure: Trial, trials: Sequence[Trial], source: str) -> _Hint | None:
    """A message's key and values, for what has no model but shows in the evidence."""
    outcome, rows = failure.outcome, failure.case.rows or []
    passed = [trial.case for trial in trials if trial.passed]
    if (
        failure.verdict == "RTE"
        and not outcome.limit
        and compare(failure.answer, outcome.stdout) != "WA"
    ):
        return "void_main" if re.search(r"(?m)^void main", source) else "right_then_exit", {}
    if failure.verdict == "WA" and (prompt := _prompt(failure.answer, outcome.stdout)):
        return "prompt", {"prompt": prompt}
    if failure.verdict == "TLE" and len(rows) > 1000 and passed:
        return "too_slow", {"size": len(rows)}
    failed = [trial.case for trial in trials if not trial.passed]
    reads_octal = problem == "clinic_queue" and re.search(r"scanf\w*\s*\([^;]*%\d*l*i", source)
    if reads_octal and all(re.search(rb"[ /]0[89]/", case.input) for case in failed):
        return "octal", {}
    return _cause_hint(failure.case, failed, passed) if problem == "sbc" and passed else None


def _cause_hint(shrunk: Case, failed: list[Case], passed: list[Case]) -> _Hint | None:
    def causes(*cases: Case) -> list[str]:
        return [row.cause for case in cases for row in case.rows or []] or [""]

    longest, longest_passed = (max(map(len, causes(*cases))) for cases in ([shrunk], passed))
    if longest > max(longest_passed, _SMALLEST_BUFFER):
        return "long_cause", {"failed": longest, "passed": longest_passed}
    # Shrinking cuts each cause to one word if it can, so a space left in a short case matters.
    have_spaces = all(any(" " in cause for cause in causes(case)) for case in failed)
    return ("spaces", {}) if have_spaces and len(causes(shrunk)) <= 3 else None


def _prompt(answer: bytes, output: bytes) -> bytes | None:
    """The text before the first line of the answer, if the whole answer is there."""
    rest, start = output, output.find(lines(answer)[0])
    for line in lines(answer)[:100]:
        _, found, rest = rest.partition(line)
        if not found:
            return None
    extra = output[:start].strip().partition(b"\n")[0].rstrip()
    # A misplaced line of the answer is no prompt.
    if not re.match(rb"[^#\d]", extra):
        return None
    spaced = extra + b" "
    return spaced[: (spaced * 2).find(spaced, 1)].strip()
