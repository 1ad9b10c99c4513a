"""The words and numbers that people read, in English or Portuguese, looked up by the English."""

from typing import Any

UNLIMITED_DESKS = 2**63 - 1
"""How the core counts `float("inf")` desks."""

TITLE_WIDTH = 66
"""How many characters of a plot's title fit in a line."""

_SWAP_SEPARATORS = str.maketrans(",.", ".,")

_PHRASES = {
    # Who is ahead
    "Ticket {}": "A senha {}",
    "{} is next: nobody is ahead.": "{} é a próxima: não há ninguém à frente.",
    "{} has {} ahead: {}.": "{} tem {} à frente: {}.",
    "1 person": "1 pessoa",
    "{:,} people": "{:,} pessoas",
    "1 child": "1 criança",
    "{:,} children": "{:,} crianças",
    "1 elder": "1 idoso",
    "{:,} elders": "{:,} idosos",
    "{:,} in the donor group": "{:,} no grupo de doadores",
    "{:,} in the {} group": "{:,} no grupo {}",
    # Titles
    "Waits: {}": "Esperas: {}",
    "Waits by hour: {}": "Esperas por hora: {}",
    "Queue length: {}": "Tamanho da fila: {}",
    "Longest queue of each day: {}": "Maior fila de cada dia: {}",
    "Longest queue in each {:g} days: {}": "Maior fila a cada {:g} dias: {}",
    "The mean day: {}": "O dia médio: {}",
    "Scenarios": "Cenários",
    "Scenarios, with 95% intervals": "Cenários, com intervalos de 95%",
    "The log and its replay, by day": "O registro e sua simulação, por dia",
    "People ahead on joining": "Pessoas à frente ao chegar",
    "Who is overtaken": "Quem é ultrapassado",
    "Who is waiting: {:,} in all": "Quem está esperando: {:,} no total",
    "Boarding order": "Ordem de embarque",
    "Shock against deaths": "Choque e mortes",
    " (sampled from {:,})": " (amostra de {:,})",
    "{:,} of {:,} were never called, so a curve may end below 100%": (
        "{:,} de {:,} não foram chamados, por isso a curva não chega a 100%"
    ),
    "{:,} of {:,} were never called, and are not shown": (
        "{:,} de {:,} não foram chamados e não aparecem"
    ),
    "Nothing to show": "Nada para mostrar",
    # Where the outcomes come from
    "as recorded": "como registrado",
    "generated": "dados gerados",
    "fitted, and good to about {} points": "calibrado, com erro de cerca de {} pontos",
    "fitted, and good to about {} points, but the log has not seen this load": (
        "calibrado, com erro de cerca de {} pontos, mas o registro não viu esta carga"
    ),
    "{:+.0%} people": "{:+.0%} de pessoas",
    "All": "Todos",
    "not fitted": "não calibrado",
    "ideal": "ideal",
    "ideal, as the log has too few days or waits to fit": (
        "ideal, pois faltam dias ou esperas para calibrar"
    ),
    "1 desk": "1 guichê",
    "{:,} desks": "{:,} guichês",
    "{:,} to {:,} desks": "{:,} a {:,} guichês",
    "unlimited desks": "guichês ilimitados",
    "{:,} to unlimited desks": "de {:,} a infinitos guichês",
    "arrival order": "ordem de chegada",
    "priority order": "ordem de prioridade",
    "Brazil's law": "lei brasileira",
    "Manchester triage": "triagem de Manchester",
    "the statement's rule": "regra do enunciado",
    "own policy": "política própria",
    "alternating {}:{}": "alternando {}:{}",
    # Axes
    "Wait (minutes)": "Espera (minutos)",
    "Wait (minutes); {:,} waited longer, up to {:,.0f}": (
        "Espera (minutos); {:,} esperaram mais, até {:,.0f}"
    ),
    "{}, by weekday and hour": "{}, por dia e hora",
    "Arrivals in the mean hour": "Chegadas na hora média",
    "Hour of arrival; a dot is fewer than {} people": (
        "Hora de chegada; um ponto indica menos de {} pessoas"
    ),
    "Hour of arrival; a triangle is beyond the axis": (
        "Hora de chegada; um triângulo passa do eixo"
    ),
    "Weekday": "Dia da semana",
    "Time of day": "Hora do dia",
    "Arrivals\nan hour": "Chegadas\npor hora",
    "Desks": "Guichês",
    "Wait\n(minutes)": "Espera\n(minutos)",
    "Called within that wait (% of group)": "Chamados até essa espera (% do grupo)",
    "Called within {:g} min (%)": "Chamados em até {:g} min (%)",
    "Called within their group's target (%)": "Chamados dentro da meta do grupo (%)",
    "Nine in ten wait at most (minutes)": "Nove em dez esperam até (minutos)",
    "Waiting (people)": "Esperando (pessoas)",
    "Time": "Hora",
    "Time on {:%d/%m/%Y}": "Hora em {:%d/%m/%Y}",
    "Date": "Data",
    "Hour of arrival": "Hora de chegada",
    "Time since opening (minutes)": "Tempo desde a abertura (minutos)",
    "Time since the first arrival (minutes)": "Tempo desde a primeira chegada (minutos)",
    "Scenario": "Cenário",
    "{:,.4g} desk-hours": "{:,.4g} horas de guichê",
    " and ": " e ",
    "Age (years)": "Idade (anos)",
    "Ahead on joining (people)": "À frente ao chegar (pessoas)",
    "Mean overtaken by (people)": "Ultrapassado por, em média (pessoas)",
    "Boarding position": "Posição no embarque",
    "Deaths (people)": "Mortes (pessoas)",
    "Deaths (people, log scale)": "Mortes (pessoas, escala log)",
    "Shock (score)": "Choque (pontos)",
    # Legends
    "target ({:g} min)": "meta ({:g} min)",
    "target ({:g}%)": "meta ({:g}%)",
    "targets": "metas",
    "last seat ({:,})": "último lugar ({:,})",
    "all seated ({:,} seats)": "todos a bordo ({:,} lugares)",
    "open": "abertos",
    "serving": "atendendo",
    "nine in ten": "nove em dez",
    "median": "mediana",
    "event": "evento",
    "headline": "manchete",
    "recorded": "registrado",
    "replayed": "simulado",
}

_GROUPS = {
    "general": "geral",
    "priority": "prioritário",
    "donor": "doador",
    "child": "criança",
    "elder": "idoso",
    "red": "vermelho",
    "orange": "laranja",
    "yellow": "amarelo",
    "green": "verde",
    "blue": "azul",
}
_NAMES = _GROUPS | {
    "everyone": "todos",
    "woman": "mulher",
    "doctor": "médico",
    "programmer": "programador",
    "other": "outros",
    "Monday": "segunda",
    "Tuesday": "terça",
    "Wednesday": "quarta",
    "Thursday": "quinta",
    "Friday": "sexta",
    "Saturday": "sábado",
    "Sunday": "domingo",
    "unknown": "desconhecida",
    "yes": "sim",
    "no": "não",
    "group": "grupo",
    "day": "dia",
    "weekday": "dia da semana",
    "week": "semana",
    "month": "mês",
    "hour": "hora",
    "age": "idade",
    "desk": "guichê",
}
"""The names of groups, of what `by` takes, and of its values. A user's own stay as they are."""


class _Figure:
    """A number that is formatted with a decimal comma, and with points between its thousands."""

    def __init__(self, number: Any) -> None:
        self._number = number

    def __format__(self, specification: str) -> str:
        return format(self._number, specification).translate(_SWAP_SEPARATORS)


class Words:
    phrases = _PHRASES

    def __init__(self, lang: str) -> None:
        if lang not in ("en", "pt"):
            raise ValueError(f'lang must be "en" or "pt", not {lang!r}')
        self.lang = lang
        self.is_english = lang == "en"

    def say(self, phrase: str, *values: Any) -> str:
        """Translate a phrase, and fill it in. Values that are text stay as they are."""
        if self.is_english:
            return phrase.format(*values)
        written = [value if isinstance(value, str) else _Figure(value) for value in values]
        return self.phrases[phrase].format(*written)

    def name(self, name: str) -> str:
        return name if self.is_english else _NAMES.get(name, name)

    def group(self, name: str) -> str:
        return name if self.is_english else _GROUPS.get(name, name)

    def number(self, text: str) -> str:
        """Rewrite a number that was written for English."""
        return text if self.is_english else text.translate(_SWAP_SEPARATORS)

    def desks(self, fewest: int, most: int) -> str:
        if most >= UNLIMITED_DESKS:
            return self.say(
                "{:,} to unlimited desks" if fewest < most else "unlimited desks", fewest
            )
        if fewest < most:
            return self.say("{:,} to {:,} desks", fewest, most)
        return self.say("1 desk" if most == 1 else "{:,} desks", most)

    def called_within(self, within: float | None) -> str:
        """Return the label of an axis that has the share called in time."""
        if within is None:
            return self.say("Called within their group's target (%)")
        return self.say("Called within {:g} min (%)", within)


ENGLISH = Words("en")
