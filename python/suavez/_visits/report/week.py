"""A log's figures for any hours of the week. A *slot* is one hour of one weekday, from Monday's."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._columns.times import Floats
from suavez._visits.calibration.closures import has_hardly_any_service
from suavez._visits.load import Hours, hours_since_1970
from suavez._visits.record import SERVED, Record
from suavez._visits.statistics import WEEKDAY_OF_DAY_0, Ints

SLOTS = 7 * 24
FEWEST_LATE = 5
_HARDLY_A_DESK = 0.5
_STRAYS = 0.02
"""Where more than this share of everyone comes in one idle hour of the day, they are no strays."""

Mask = NDArray[np.bool_]


class Period(NamedTuple):
    """The same hours on some weekdays, or on one day. They may run past midnight."""

    weekdays: list[int]
    start: int
    end: int
    day: int | None = None
    """In days since 1970."""
    may_be_chance: bool = False

    def slots(self) -> Mask:
        is_in = np.zeros(SLOTS, bool)
        starts = 24 * np.array(self.weekdays)
        is_in[np.add.outer(starts, np.arange(self.start, self.end)) % SLOTS] = True
        return is_in

    def has(self, hours: Ints) -> Mask:
        """Return which of those hours since 1970 are in it."""
        if self.day is None:
            return self.slots()[slots_of(hours)]
        return (24 * self.day + self.start <= hours) & (hours < 24 * self.day + self.end)

    def between(self, start: int, end: int) -> "Period":
        return self._replace(start=start, end=end)


class Conditions(NamedTuple):
    """What some hours were like, on average. NaN is not known."""

    people: int
    """How many came in all."""
    in_time: float
    arrivals: float
    calls: float
    service: float
    desks: float
    queue: float

    @property
    def has_people(self) -> bool:
        """Whether anyone came or waited."""
        return self.people > 0 or self.queue > 0

    @property
    def pressure(self) -> float:
        """The share of the desks' time that it would take to serve those who came."""
        work = self.arrivals * self.service / 60
        return work / self.desks if self.desks >= _HARDLY_A_DESK else np.nan


class Week:
    """Its arrays have an entry for each of `hours`."""

    def __init__(self, log: Record, load: Hours, in_time: Floats) -> None:
        self._load = load
        self.hours = hours_since_1970(load.starts)
        # An hour that comes twice has all its people in its first entry.
        distinct, firsts = np.unique(self.hours, return_index=True)
        hour_of = firsts[np.searchsorted(distinct, hours_since_1970(log.shown_arrivals()))]

        def by_hour(values: NDArray[np.float64 | np.bool_]) -> Floats:
            return np.bincount(hour_of, values, len(self.hours)).astype(np.float64)

        has_service = (log.outcomes == SERVED) & ~np.isnan(log.services)
        self.people = by_hour(np.ones(len(log)))
        self.late = by_hour(1 - in_time)
        self._services = by_hour(has_service)
        self._minutes = by_hour(np.where(has_service, log.services, 0))
        self.closed_slots = self._closed_slots()
        """A few people come in them, and find hardly any service."""
        self.is_closed = self.closed_slots[slots_of(self.hours)]
        self.is_open = (self.by_slot(self.people) > 0)[slots_of(self.hours)] & ~self.is_closed

    def by_slot(self, values: Floats) -> Floats:
        return np.bincount(slots_of(self.hours), values, SLOTS).astype(np.float64)

    def _closed_slots(self) -> Mask:
        people, late, calls = map(self.by_slot, (self.people, self.late, self._load.calls))
        is_idle = has_hardly_any_service(people, calls) & (late > people / 2)
        are_strays = (people * is_idle).reshape(7, 24).sum(axis=0) <= _STRAYS * people.sum()
        is_closed: Mask = is_idle & np.tile(are_strays, 7)
        return is_closed if late[is_closed].sum() >= FEWEST_LATE else np.zeros(SLOTS, bool)

    def conditions(self, chosen: Period | Mask) -> Conditions:
        is_in = chosen.has(self.hours) if isinstance(chosen, Period) else chosen
        load = self._load.only(is_in)
        length = load.is_on_a_day.sum()
        people = self.people[is_in].sum()
        return Conditions(
            people=round(people),
            in_time=_ratio(people - self.late[is_in].sum(), people),
            arrivals=_ratio(people, length),
            calls=_ratio(load.calls.sum(), length),
            service=_ratio(self._minutes[is_in].sum(), self._services[is_in].sum()),
            desks=_ratio(load.desks.sum(), length),
            queue=_ratio(load.mean_queue.sum(), length),
        )


def slots_of(hours: Ints) -> Ints:
    return (hours + 24 * WEEKDAY_OF_DAY_0) % SLOTS


def _ratio(total: float, count: float) -> float:
    return float(total / count) if count > 0 else np.nan
