"""A solution with common mistakes to switch on."""

from collections.abc import Callable, Sequence
from typing import Any

from suavez.grading._exercises.builtin.rules import Modelled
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


MISTAKES = [
    Modelled(
        "most_deaths",
        _either_tie(merit=lambda event: event.deaths),
        en="The event with the most deaths is chosen. The headline is the one with the highest "
        "shock.",
        pt="É escolhido o evento com mais mortes. A manchete é a de maior SBC.",
    ),
    Modelled(
        "deaths_times_shock",
        _either_tie(merit=lambda event: event.deaths * event.shock),
        en="Events are compared by deaths times shock. Only the shock counts.",
        pt="Os eventos são comparados por mortes vezes SBC. Só o SBC conta.",
    ),
    Modelled(
        "last_event_wins",
        [{"merit": lambda event: 0, "last_wins_ties": True}],
        en="The last event always wins. Check that the highest shock so far is updated.",
        pt="O último evento sempre vence. Confira se o maior SBC até o momento é atualizado.",
    ),
    Modelled(
        "shock_as_text",
        [{"merit": lambda event: str(event.shock)}],
        en='Shocks are compared as text, where "9" beats "10". Convert them to numbers.',
        pt='Os valores de SBC são comparados como texto, em que "9" vence "10". Converta-os em '
        "números.",
    ),
    Modelled(
        "maximum_kept",
        _either_tie(keeps_best=True),
        en="The highest shock is kept from one case to the next. Reset it for each case.",
        pt="O maior SBC é mantido de um caso para o outro. Reinicie-o a cada caso.",
    ),
    Modelled(
        "always_plural",
        [{"is_singular": lambda best, last: False}],
        en='The plural is always used. One death is "1 pessoa morreu".',
        pt='O plural é usado sempre. Uma morte é "1 pessoa morreu".',
    ),
    Modelled(
        "plural_by_shock",
        [{"is_singular": lambda best, last: best.shock == 1}],
        en="Singular or plural is decided by the shock. It depends on the number of deaths.",
        pt="Singular ou plural é decidido pelo SBC. Ele depende do número de mortes.",
    ),
    Modelled(
        "plural_by_last_event",
        [{"is_singular": lambda best, last: last.deaths == 1}],
        en="Singular or plural is decided by the last event read. It depends on the headline's "
        "deaths.",
        pt="Singular ou plural é decidido pelo último evento lido. Ele depende das mortes da "
        "manchete.",
    ),
    Modelled(
        "one_case_only",
        [{"most_cases": 1}],
        en="Only the first case is answered. Read cases until the end of the file.",
        pt="Só o primeiro caso é respondido. Leia casos até o fim do arquivo.",
    ),
    Modelled(
        "one_exclamation_mark",
        [{"ending": "!"}],
        en="The headline ends with one exclamation mark. It needs two.",
        pt="A manchete termina com um ponto de exclamação. São dois.",
    ),
    Modelled(
        "cause_as_one_word",
        [{"cause": lambda cause: cause.split()[0]}],
        en="Only the first word of the cause is kept. The cause is the whole line.",
        pt="Só a primeira palavra da causa é mantida. A causa é a linha inteira.",
    ),
]
