"""A solution with common mistakes to switch on."""

from collections.abc import Callable, Sequence
from typing import Any

from suavez.grading._exercises.sbc.statement import Row, by_case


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
    lines: list[str] = []
    kept: list[Row] = []
    for events in by_case(rows)[:most_cases]:
        best = max((kept + events)[:: -1 if last_wins_ties else 1], key=merit)
        kept = [best] if keeps_best else []
        verb = "pessoa morreu" if is_singular(best, events[-1]) else "pessoas morreram"
        lines.append(f"{best.deaths} {verb} por {cause(best.cause)}{ending}\n")
    return "".join(lines)


def _either_tie(**switches: Any) -> list[dict[str, Any]]:
    return [switches, switches | {"last_wins_ties": True}]


MISTAKES: dict[str, list[dict[str, Any]]] = {
    "most_deaths": _either_tie(merit=lambda event: event.deaths),
    "deaths_times_shock": _either_tie(merit=lambda event: event.deaths * event.shock),
    "last_event_wins": [{"merit": lambda event: 0, "last_wins_ties": True}],
    "shock_as_text": [{"merit": lambda event: str(event.shock)}],
    "maximum_kept": _either_tie(keeps_best=True),
    "always_plural": [{"is_singular": lambda best, last: False}],
    "plural_by_shock": [{"is_singular": lambda best, last: best.shock == 1}],
    "plural_by_last_event": [{"is_singular": lambda best, last: last.deaths == 1}],
    "one_case_only": [{"most_cases": 1}],
    "one_exclamation_mark": [{"ending": "!"}],
    "cause_as_one_word": [{"cause": lambda cause: cause.split()[0]}],
}
