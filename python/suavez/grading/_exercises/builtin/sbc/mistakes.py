"""A solution with common mistakes to switch on."""

from collections.abc import Callable, Sequence
from typing import Any

from suavez.grading._exercises.builtin.rules import ModelledMistake
from suavez.grading._exercises.builtin.sbc.statement import Row, by_case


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
