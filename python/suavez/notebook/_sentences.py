"""What a person in the queue is told."""

from collections.abc import Mapping
from math import ceil, isinf

from suavez._core import Ticket
from suavez.notebook._html import shortened
from suavez.notebook._words import ENGLISH, Words


def who_is_ahead(ticket: Ticket, groups: Mapping[str, int], words: Words) -> str:
    """`groups` says how many of each are ahead."""
    holder = _holder(ticket, words)
    parts = [_members(count, group, words) for group, count in groups.items() if count]
    if not parts:
        return words.say("{} is next: nobody is ahead.", holder)
    *others, last = parts
    listed = ", ".join(others) + words.say(" and ") + last if others else last
    return words.say("{} has {} ahead: {}.", holder, _people(sum(groups.values()), words), listed)


def how_long(ticket: Ticket, *, ahead: int, median: float, p90: float, unserved: float) -> str:
    people = _people(ahead, ENGLISH) if ahead else "nobody"
    start = f"{_holder(ticket, ENGLISH)} has {people} ahead"
    if isinf(median):
        return f"{start}, and is unlikely to be called today."
    if isinf(p90):
        return f"{start}: about {median:,.0f} min, with a {unserved:.0%} chance of no call today."
    return f"{start}: about {median:,.0f} min, and at most {ceil(p90):,} min nine times in ten."


def _holder(ticket: Ticket, words: Words) -> str:
    text = words.say("Ticket {}", ticket.number)
    return f"{text} ({shortened(ticket.name)})" if ticket.name else text


def _people(count: int, words: Words) -> str:
    return words.say("1 person" if count == 1 else "{:,} people", count)


def _members(count: int, group: str, words: Words) -> str:
    match group:
        case "child":
            return words.say("1 child" if count == 1 else "{:,} children", count)
        case "elder":
            return words.say("1 elder" if count == 1 else "{:,} elders", count)
        case "donor":
            return words.say("{:,} in the donor group", count)
    return words.say("{:,} in the {} group", count, shortened(words.group(group)))
