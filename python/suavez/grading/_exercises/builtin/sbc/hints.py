"""Hints for mistakes that have no model, but show in which causes fail."""

from suavez.grading._exercises.exercise import Case, Evidence
from suavez.grading._messages import Message

# The sample's own cause needs about this much.
_SMALLEST_BUFFER = 18
_FEW_EVENTS = 3


def hint(evidence: Evidence) -> Message | None:
    if not evidence.passed:
        return None
    longest_shown = _longest_cause(evidence.shown)
    longest_passed = max(_longest_cause(case) for case in evidence.passed)
    if longest_shown > max(longest_passed, _SMALLEST_BUFFER):
        return Message("hint.long_cause", {"failed": longest_shown, "passed": longest_passed})
    # Shrinking cuts each cause to one word if it can, so a space left in a short case matters.
    is_short = len(evidence.shown.rows) <= _FEW_EVENTS
    if is_short and all(_has_a_space(case) for case in [evidence.shown, *evidence.failed]):
        return Message("hint.cause_with_spaces")
    return None


def _longest_cause(case: Case) -> int:
    return max((len(row.cause) for row in case.rows), default=0)


def _has_a_space(case: Case) -> bool:
    return any(" " in row.cause for row in case.rows)
