"""What `explain()` and `stats()` return. A figure of a group with nobody in it is None."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from suavez import _core
from suavez.notebook import _html
from suavez.notebook._frames import Labels, Table
from suavez.notebook._stored import Stored
from suavez.notebook._tabular import Tabular

__all__ = ["Explanation", "GroupStats", "GroupWaits", "QueueStats", "WaitStats"]


@dataclass(frozen=True)
class Explanation(Stored):
    """How many of each group are ahead of a ticket. Its `str` is a sentence."""

    ticket: _core.Ticket
    child: int
    elder: int
    general: int

    def __str__(self) -> str:
        number, name = self.ticket.number, self.ticket.name
        who = f"Ticket {number}" + (f" ({_html.shortened(name)})" if name else "")
        groups = [
            _counted(self.child, "child", "children"),
            _counted(self.elder, "elder", "elders"),
            _counted(self.general, "in the general group", "in the general group"),
        ]
        if not any(groups):
            return f"{who} is next: nobody is ahead."
        *others, last = filter(None, groups)
        total = _counted(self.child + self.elder + self.general, "person", "people")
        return f"{who} has {total} ahead: {', '.join(others)}{' and ' if others else ''}{last}."

    def _repr_html_(self) -> str:
        return _html.paragraph(str(self))


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}" if count else ""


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
    """A queue's counts, and its figures for "child", "elder" and "general"."""

    joined: int
    waiting: int
    served: int
    left: int
    groups: Mapping[str, GroupStats]

    @classmethod
    def _of(cls, queue: _core.clinic_queue) -> Self:
        (waiting, served, left), totals = queue._totals()
        groups = {
            group: GroupStats(n, age / n, ahead / n, max_ahead, overtaken / n, max_overtaken)
            if n
            else GroupStats(0)
            for group, (n, age, ahead, overtaken, max_ahead, max_overtaken) in zip(
                _core.GROUPS, totals, strict=True
            )
        }
        return cls(waiting + served + left, waiting, served, left, groups)

    def _table(self) -> Table:
        return _groups_table(self.groups, whole=("count", "max_ahead", "max_overtaken"))

    def _repr_html_(self) -> str:
        now = f"{self.waiting:,} waiting, {self.served:,} served, {self.left:,} left"
        return _html.table_html(f"{self.joined:,} joined: {now}", self.to_dict())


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
    for field in fields(groups["child"]):
        values = [getattr(group, field.name) for group in groups.values()]
        array = np.array([v or 0 for v in values], np.int64 if field.name in whole else np.float64)
        gaps = [value is None for value in values]
        table[field.name] = array if field.name == "count" else np.ma.array(array, mask=gaps)
    return table
