"""What `explain`, `estimate` and `stats` return. A figure of a group with nobody in it is None."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from suavez import _core
from suavez._stored import Stored
from suavez._tables.frames import Labels, Table
from suavez._tables.tabular import Tabular
from suavez.notebook import _html, _sentences

__all__ = ["Explanation", "GroupStats", "GroupWaits", "QueueStats", "Quote", "WaitStats"]


@dataclass(frozen=True)
class Explanation(Stored):
    """How many of each group are ahead of a ticket. Its `str` is a sentence, in `lang`.

    `groups` has every group of the policy; `child`, `elder` and `general` repeat those so named.
    """

    ticket: _core.Ticket
    child: int
    elder: int
    general: int
    groups: Mapping[str, int] = field(default_factory=dict, hash=False)
    lang: str = "en"

    def __post_init__(self) -> None:
        if self.lang not in _sentences.LANGUAGES:
            raise ValueError(f'lang must be "en" or "pt", not {self.lang!r}')
        if not vars(self).get("groups"):
            vars(self)["groups"] = {name: getattr(self, name) for name in _core.GROUPS}

    @classmethod
    def _of(cls, queue: _core.clinic_queue, ticket: _core.Ticket | int, lang: str) -> Self:
        waiting, counts = queue._explain(ticket)
        groups = {g.name: count for g, count in zip(queue._policy().groups, counts, strict=True)}
        child, elder, general = (groups.get(name, 0) for name in _core.GROUPS)
        return cls(waiting, child, elder, general, groups, lang)

    def _load(self, state: dict[str, Any]) -> None:
        super()._load(state)
        self.__post_init__()

    def __str__(self) -> str:
        return _sentences.who_is_ahead(self.ticket, self.groups, self.lang)

    def _repr_html_(self) -> str:
        return _html.paragraph(str(self))


@dataclass(frozen=True)
class Quote(Stored):
    """A ticket's likely wait, in minutes from the time of asking. Its `str` is a sentence.

    `unserved` is the chance of not being called before closing, or within 24 hours. A figure that
    lies beyond that is infinite.
    """

    ticket: _core.Ticket
    ahead: int
    median: float
    p90: float
    unserved: float

    def __str__(self) -> str:
        return _sentences.how_long(self.ticket, self.ahead, self.median, self.p90, self.unserved)

    def _repr_html_(self) -> str:
        return _html.paragraph(str(self))


@dataclass(frozen=True)
class GroupStats(Stored):
    """One group's figures, over everyone of it who ever joined. Ages are completed years."""

    count: int
    mean_age: float | None = None
    mean_ahead: float | None = None
    max_ahead: int | None = None
    mean_overtaken: float | None = None
    max_overtaken: int | None = None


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
        (waiting, served, left, no_show), totals = queue._totals()
        groups = {
            group.name: GroupStats(n, age / n, ahead / n, max_ahead, overtaken / n, max_overtaken)
            if n
            else GroupStats(0)
            for group, (n, age, ahead, overtaken, max_ahead, max_overtaken) in zip(
                queue._policy().groups, totals, strict=True
            )
        }
        return cls(waiting + served + left + no_show, waiting, served, left, groups, no_show)

    def _table(self) -> Table:
        return _groups_table(self.groups, whole=("count", "max_ahead", "max_overtaken"))

    def _repr_html_(self) -> str:
        now = _html.tally_text(self.waiting, self.served, self.left, self.no_show)
        return _html.table_html(
            f"{self.joined:,} joined: {now}", self.to_dict(), groups=list(self.groups)
        )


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
        return _groups_table(self.groups, whole=("count",))

    def _repr_html_(self) -> str:
        caption = f"Waits in minutes; desks busy {self.utilization:.0%} of the time"
        return _html.table_html(caption, self.to_dict())


def _groups_table(groups: Mapping[str, Any], whole: tuple[str, ...]) -> Table:
    table: Table = {"group": Labels(np.arange(len(groups), dtype=np.uint8), list(groups))}
    for name in (each.name for each in fields(next(iter(groups.values())))):
        values = [getattr(group, name) for group in groups.values()]
        array = np.array([v or 0 for v in values], np.int64 if name in whole else np.float64)
        gaps = [value is None for value in values]
        table[name] = array if name == "count" else np.ma.array(array, mask=gaps)
    return table
