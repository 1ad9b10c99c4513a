"""A solution with common mistakes to switch on, and hints for those that it cannot make."""

from collections.abc import Callable, Sequence
from typing import Any

from suavez.grading._messages import Message
from suavez.grading._programs.builtin.rules import ModelledMistake
from suavez.grading._programs.builtin.sbc.statement import Row, by_case
from suavez.grading._programs.spec import Case, Evidence

# The sample's own cause needs about this much.
_SMALLEST_BUFFER = 18
_FEW_EVENTS = 3


def model(
    rows: Sequence[Row],
    *,
    merit: Callable[[Row], Any] = lambda event: event.shock,
    last_wins_ties: bool = False,
    keeps_best: bool = False,
    is_singular: Callable[[Row, Row], bool] = lambda best, last: best.deaths == 1,
    cause: Callable[[str], str] = str,
    ending: str = "!!",
    most_cases: int | None = None,
) -> str:
    """The output for the rows. With no switch given, it is the right one."""
    lines: list[str] = []
    carried_over: list[Row] = []
    for events in by_case(rows)[:most_cases]:
        candidates = carried_over + events
        if last_wins_ties:
            candidates.reverse()
        best = max(candidates, key=merit)
        if keeps_best:
            carried_over = [best]
        verb = "pessoa morreu" if is_singular(best, events[-1]) else "pessoas morreram"
        lines.append(f"{best.deaths} {verb} por {cause(best.cause)}{ending}\n")
    return "".join(lines)


def _either_wins_ties(**switches: Any) -> list[dict[str, Any]]:
    return [switches, switches | {"last_wins_ties": True}]


MISTAKES = [
    ModelledMistake("most_deaths", _either_wins_ties(merit=lambda event: event.deaths)),
    ModelledMistake(
        "deaths_times_shock", _either_wins_ties(merit=lambda event: event.deaths * event.shock)
    ),
    ModelledMistake("last_event_wins", [{"merit": lambda event: 0, "last_wins_ties": True}]),
    ModelledMistake("shock_as_text", [{"merit": lambda event: str(event.shock)}]),
    ModelledMistake("maximum_kept", _either_wins_ties(keeps_best=True)),
    ModelledMistake("always_plural", [{"is_singular": lambda best, last: False}]),
    ModelledMistake("plural_by_shock", [{"is_singular": lambda best, last: best.shock == 1}]),
    ModelledMistake("plural_by_last_event", [{"is_singular": lambda best, last: last.deaths == 1}]),
    ModelledMistake("one_case_only", [{"most_cases": 1}]),
    ModelledMistake("one_exclamation_mark", [{"ending": "!"}]),
    ModelledMistake("cause_as_one_word", [{"cause": lambda cause: cause.split()[0]}]),
]


def hint(evidence: Evidence) -> Message | None:
    """Hints for mistakes that have no model, but show in which causes fail."""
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
