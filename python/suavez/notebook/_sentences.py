"""What a person in the queue is told."""

from collections.abc import Mapping
from math import ceil, isinf

from suavez._core import Ticket
from suavez.notebook._html import shortened

LANGUAGES = {
    "en": {
        "ticket": "Ticket {}",
        "next": "{} is next: nobody is ahead.",
        "ahead": "{} has {} ahead: {}.",
        "and": " and ",
        "group": "in the {} group",
    },
    "pt": {
        "ticket": "A senha {}",
        "next": "{} é a próxima: não há ninguém à frente.",
        "ahead": "{} tem {} à frente: {}.",
        "and": " e ",
        "group": "no grupo {}",
    },
}
# One and many, where a group's members have a word of their own. None stands for everyone.
_NOUNS = {
    "en": {
        None: ("person", "people"),
        "child": ("child", "children"),
        "elder": ("elder", "elders"),
    },
    "pt": {
        None: ("pessoa", "pessoas"),
        "child": ("criança", "crianças"),
        "elder": ("idoso", "idosos"),
    },
}
_PORTUGUESE = {
    "general": "geral",
    "priority": "prioritário",
    "donor": "de doadores",
    "red": "vermelho",
    "orange": "laranja",
    "yellow": "amarelo",
    "green": "verde",
    "blue": "azul",
}


def _holder(ticket: Ticket, lang: str) -> str:
    name = f" ({shortened(ticket.name)})" if ticket.name else ""
    return LANGUAGES[lang]["ticket"].format(ticket.number) + name


def _counted(count: int, group: str | None, lang: str) -> str:
    number = f"{count:,}".replace(",", "." if lang == "pt" else ",")
    if group is None or group in _NOUNS[lang]:
        return f"{number} {_NOUNS[lang][group][count != 1]}"
    name = _PORTUGUESE.get(group, group) if lang == "pt" else group
    return f"{number} {LANGUAGES[lang]['group'].format(shortened(name))}"


def who_is_ahead(ticket: Ticket, groups: Mapping[str, int], lang: str) -> str:
    words, who = LANGUAGES[lang], _holder(ticket, lang)
    parts = [_counted(count, group, lang) for group, count in groups.items() if count]
    if not parts:
        return words["next"].format(who)
    listed = words["and"].join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    return words["ahead"].format(who, _counted(sum(groups.values()), None, lang), listed)


def how_long(ticket: Ticket, ahead: int, median: float, p90: float, unserved: float) -> str:
    start = (
        f"{_holder(ticket, 'en')} has {_counted(ahead, None, 'en') if ahead else 'nobody'} ahead"
    )
    if isinf(median):
        return f"{start}, and is unlikely to be called today."
    if isinf(p90):
        return f"{start}: about {median:,.0f} min, with a {unserved:.0%} chance of no call today."
    return f"{start}: about {median:,.0f} min, and at most {ceil(p90):,} min nine times in ten."
