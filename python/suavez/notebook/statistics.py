"""What `explain`, `estimate` and `stats` return. A figure of a group with nobody in it is None."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from math import ceil, isinf
from typing import Any, Self

import numpy as np

from suavez import _core
from suavez._columns.frames import Labels, Table
from suavez._columns.tabular import Tabular
from suavez._stored import Stored
from suavez.notebook import _html
from suavez.notebook._words import ENGLISH, Words

__all__ = ["Explanation", "GroupStats", "GroupWaits", "QueueStats", "Quote", "WaitStats"]


@dataclass(frozen=True)
class Explanation(Stored):
    """How many of each group are ahead of a ticket. Its `str` is a sentence, in `lang`.

    `groups` has every group of the policy. `child`, `elder` and `general` repeat the counts of the
    groups that have those names, and are 0 where there is none.
    """

    ticket: _core.Ticket
    child: int
    elder: int
    general: int
    groups: Mapping[str, int] = field(default_factory=dict, hash=False)
    lang: str = "en"

    def __post_init__(self) -> None:
        Words(self.lang)  # refuses an unknown language
        # A pickle from before there were policies has no `groups`. The class is frozen.
        if not vars(self).get("groups"):
            vars(self)["groups"] = {name: getattr(self, name) for name in _core.GROUPS}

    @classmethod
    def _of(cls, queue: _core.clinic_queue, ticket: _core.Ticket | int, lang: str) -> Self:
        whole_ticket, counts = queue._explain(ticket)
        groups = dict(zip(_group_names(queue), counts, strict=True))
        return cls(
            ticket=whole_ticket,
            child=groups.get("child", 0),
            elder=groups.get("elder", 0),
            general=groups.get("general", 0),
            groups=groups,
            lang=lang,
        )

    def _load(self, state: dict[str, Any]) -> None:
        super()._load(state)
        self.__post_init__()

    def __str__(self) -> str:
        words = Words(self.lang)
        holder = _holder(self.ticket, words)
        parts = [_members(count, group, words) for group, count in self.groups.items() if count]
        if not parts:
            return words.say("{} is next: nobody is ahead.", holder)
        *others, last = parts
        listed = ", ".join(others) + words.say(" and ") + last if others else last
        people = _people(sum(self.groups.values()), words)
        return words.say("{} has {} ahead: {}.", holder, people, listed)

    def _repr_html_(self) -> str:
        return _html.paragraph(str(self))


@dataclass(frozen=True)
class Quote(Stored):
    """A ticket's likely wait, in minutes from the time of asking. Its `str` is a sentence.

    `unserved` is the chance of not being called before closing, or within 24 hours. `median` or
    `p90` is infinite if the call would come later than that.
    """

    ticket: _core.Ticket
    ahead: int
    median: float
    p90: float
    unserved: float
    basis: str = field(default="", compare=False)
    """What it rests on, such as "fitted, and good to about 5 points". Its display has this too."""

    def __str__(self) -> str:
        people = _people(self.ahead, ENGLISH) if self.ahead else "nobody"
        start = f"{_holder(self.ticket, ENGLISH)} has {people} ahead"
        if isinf(self.median):
            return f"{start}, and is unlikely to be called today."
        likely = f"{start}: about {self.median:,.0f} min"
        if isinf(self.p90):
            return f"{likely}, with a {self.unserved:.0%} chance of no call today."
        return f"{likely}, and at most {ceil(self.p90):,} min nine times in ten."

    def _repr_html_(self) -> str:
        return _html.paragraph(f"{self} ({self.basis})" if self.basis else str(self))


@dataclass(frozen=True)
class GroupStats(Stored):
    """One group's figures, over everyone of it who ever joined. Ages are completed years."""

    count: int
    mean_age: float | None = None
    mean_ahead: float | None = None
    max_ahead: int | None = None
    mean_overtaken: float | None = None
    max_overtaken: int | None = None

    @classmethod
    def _of(cls, totals: list[int]) -> Self:
        count, total_age, total_ahead, total_overtaken, max_ahead, max_overtaken = totals
        if count == 0:
            return cls(count=0)
        return cls(
            count=count,
            mean_age=total_age / count,
            mean_ahead=total_ahead / count,
            max_ahead=max_ahead,
            mean_overtaken=total_overtaken / count,
            max_overtaken=max_overtaken,
        )


@dataclass(frozen=True)
class QueueStats(Stored, Tabular):
    """A queue's counts, and its figures for each group of its policy."""

    joined: int
    waiting: int
    served: int
    left: int
    groups: Mapping[str, GroupStats]
    no_show: int = 0

    @classmethod
    def _of(cls, queue: _core.clinic_queue) -> Self:
        (waiting, served, left, no_show), totals_by_group = queue._totals()
        groups = {
            name: GroupStats._of(totals)
            for name, totals in zip(_group_names(queue), totals_by_group, strict=True)
        }
        return cls(
            joined=waiting + served + left + no_show,
            waiting=waiting,
            served=served,
            left=left,
            groups=groups,
            no_show=no_show,
        )

    def _table(self) -> Table:
        return _groups_table(self.groups, GroupStats, integers=("max_ahead", "max_overtaken"))

    def _repr_html_(self) -> str:
        now = _html.tally_text(self.waiting, self.served, self.left, self.no_show)
        caption = f"{self.joined:,} joined: {now}"
        return _html.table_html(caption, self.to_dict(), groups=list(self.groups))


@dataclass(frozen=True)
class GroupWaits(Stored):
    """One group's waits, in minutes. `median` and `p95` interpolate, as numpy's do."""

    count: int
    mean: float | None = None
    median: float | None = None
    p95: float | None = None
    max: float | None = None


@dataclass(frozen=True)
class WaitStats(Stored, Tabular):
    """A simulation's figures.

    `utilization` is the share, from 0 to 1, of the desks' time spent serving, from the first
    arrival to the end of the last service.
    """

    utilization: float
    groups: Mapping[str, GroupWaits]

    def _table(self) -> Table:
        return _groups_table(self.groups, GroupWaits)

    def _repr_html_(self) -> str:
        caption = f"Waits in minutes; desks busy {self.utilization:.0%} of the time"
        return _html.table_html(caption, self.to_dict())


def _group_names(queue: _core.clinic_queue) -> list[str]:
    return [group.name for group in queue._policy().groups]


def _groups_table(
    groups: Mapping[str, Any], kind: type[GroupStats | GroupWaits], integers: tuple[str, ...] = ()
) -> Table:
    """Make a row for each group, and a column for each field of `kind`.

    `count` is always there. The others may have gaps, and are floats unless among `integers`.
    """
    table: Table = {"group": Labels(np.arange(len(groups), dtype=np.uint8), list(groups))}
    for figure in fields(kind):
        values = [getattr(group, figure.name) for group in groups.values()]
        if figure.name == "count":
            table["count"] = np.array(values, np.int64)
            continue
        dtype = np.int64 if figure.name in integers else np.float64
        filled = np.array([0 if value is None else value for value in values], dtype)
        table[figure.name] = np.ma.array(filled, mask=[value is None for value in values])
    return table


def _holder(ticket: _core.Ticket, words: Words) -> str:
    text = words.say("Ticket {}", ticket.number)
    return f"{text} ({_html.shortened(ticket.name)})" if ticket.name else text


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
    return words.say("{:,} in the {} group", count, _html.shortened(words.group(group)))
