"""What a person in the queue is told."""

from collections.abc import Mapping
from math import ceil, isinf
from typing import NamedTuple

from suavez._core import Ticket
from suavez.notebook._html import shortened


class _Noun(NamedTuple):
    one: str
    many: str


class _Language(NamedTuple):
    ticket: str
    is_next: str
    has_ahead: str
    conjunction: str
    thousands_separator: str
    people: _Noun
    members: dict[str, _Noun]
    """For the groups whose members have a word of their own."""
    in_group: str
    """For the other groups."""
    group_names: dict[str, str]
    """Translations of the presets' groups."""


_ENGLISH = _Language(
    ticket="Ticket {number}",
    is_next="{ticket} is next: nobody is ahead.",
    has_ahead="{ticket} has {people} ahead: {groups}.",
    conjunction="and",
    thousands_separator=",",
    people=_Noun("person", "people"),
    members={"child": _Noun("child", "children"), "elder": _Noun("elder", "elders")},
    in_group="in the {name} group",
    group_names={},
)
_PORTUGUESE = _Language(
    ticket="A senha {number}",
    is_next="{ticket} é a próxima: não há ninguém à frente.",
    has_ahead="{ticket} tem {people} à frente: {groups}.",
    conjunction="e",
    thousands_separator=".",
    people=_Noun("pessoa", "pessoas"),
    members={"child": _Noun("criança", "crianças"), "elder": _Noun("idoso", "idosos")},
    in_group="no grupo {name}",
    group_names={
        "general": "geral",
        "priority": "prioritário",
        "donor": "de doadores",
        "red": "vermelho",
        "orange": "laranja",
        "yellow": "amarelo",
        "green": "verde",
        "blue": "azul",
    },
)
LANGUAGES = {"en": _ENGLISH, "pt": _PORTUGUESE}


def check_language(lang: str) -> None:
    if lang not in LANGUAGES:
        raise ValueError(f'lang must be "en" or "pt", not {lang!r}')


def who_is_ahead(ticket: Ticket, groups: Mapping[str, int], lang: str) -> str:
    """`groups` says how many of each are ahead."""
    language = LANGUAGES[lang]
    holder = _holder(ticket, language)
    parts = [_count_of_group(count, group, language) for group, count in groups.items() if count]
    if not parts:
        return language.is_next.format(ticket=holder)
    people = _count_of(sum(groups.values()), language.people, language)
    return language.has_ahead.format(ticket=holder, people=people, groups=_listed(parts, language))


def how_long(ticket: Ticket, *, ahead: int, median: float, p90: float, unserved: float) -> str:
    people = _count_of(ahead, _ENGLISH.people, _ENGLISH) if ahead else "nobody"
    start = f"{_holder(ticket, _ENGLISH)} has {people} ahead"
    if isinf(median):
        return f"{start}, and is unlikely to be called today."
    if isinf(p90):
        return f"{start}: about {median:,.0f} min, with a {unserved:.0%} chance of no call today."
    return f"{start}: about {median:,.0f} min, and at most {ceil(p90):,} min nine times in ten."


def _holder(ticket: Ticket, language: _Language) -> str:
    text = language.ticket.format(number=ticket.number)
    if ticket.name:
        text += f" ({shortened(ticket.name)})"
    return text


def _number(count: int, language: _Language) -> str:
    return f"{count:,}".replace(",", language.thousands_separator)


def _count_of(count: int, noun: _Noun, language: _Language) -> str:
    word = noun.one if count == 1 else noun.many
    return f"{_number(count, language)} {word}"


def _count_of_group(count: int, group: str, language: _Language) -> str:
    if group in language.members:
        return _count_of(count, language.members[group], language)
    name = shortened(language.group_names.get(group, group))
    return f"{_number(count, language)} {language.in_group.format(name=name)}"


def _listed(parts: list[str], language: _Language) -> str:
    """Join them as in "a, b and c"."""
    *others, last = parts
    if not others:
        return last
    return f"{', '.join(others)} {language.conjunction} {last}"
