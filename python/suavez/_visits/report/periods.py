"""Finds the worst hours of the week. A *slot* is one hour of one weekday, from Monday's first."""

from datetime import date
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._columns.times import DAY, HOUR, Floats
from suavez._visits import statistics
from suavez._visits.calibration.closures import has_hardly_any_service
from suavez._visits.load import Hours
from suavez._visits.record import SERVED, Record
from suavez._visits.statistics import Ints

SLOTS = 7 * 24
HOURS_BEFORE = 2
_MOST_PERIODS = 3
_MOST_HOURS = 8
_FEWEST_LATE = 5
_WEIGHT_OF_SIZE = 0.4
"""A period scores its shortfall times its people to this power. With 0 the worst would be a few
unlucky people, and with 1 half of the week."""
_CLEARLY_WORSE = 1.15
"""A period has at least so many times the usual share of late people."""
_LEAST_SCORE = 0.5
"""Of that of the first period, for another to be worth telling."""
_FEWEST_DAYS_TO_BLAME_ONE = 3
_MOSTLY = 0.6
_STANDARD_ERRORS = 3
_HARDLY_A_DESK = 0.5

Slots = NDArray[np.bool_]


class Period(NamedTuple):
    """The same hours on some weekdays. They may run past midnight."""

    weekdays: list[int]
    start: int
    end: int
    one_day: tuple[date, float] | None = None
    """If it is bad mostly for one date's sake: that date, and the share in time on the others."""
    may_be_chance: bool = False

    def slots(self) -> Slots:
        is_in = np.zeros(SLOTS, bool)
        starts = 24 * np.array(self.weekdays)
        is_in[np.add.outer(starts, np.arange(self.start, self.end)) % SLOTS] = True
        return is_in

    def just_before(self) -> "Period":
        return self._replace(start=self.start - HOURS_BEFORE, end=self.start)


class Conditions(NamedTuple):
    """What some slots were like, in their mean hour. NaN is not known."""

    people: int
    """How many came in all."""
    in_time: float
    arrivals: float
    calls: float
    service: float
    desks: float
    work: float
    """The desks that it would take to serve those who came, with no time to spare."""
    queue: float

    @property
    def pressure(self) -> float:
        return self.work / self.desks if self.desks >= _HARDLY_A_DESK else np.nan


class Week:
    """A log's sums by slot."""

    def __init__(self, log: Record, hours: Hours, in_time: Floats) -> None:
        self._hours = hours
        self._arrivals = log.shown_arrivals()
        self._in_time = in_time
        self._slot_of_hour = slots_of(hours.starts)
        self.slot_of_person = slots_of(self._arrivals)
        has_service = (log.outcomes == SERVED) & ~np.isnan(log.services)
        self.people = self._by_slot(np.ones(len(log)))
        self.late = self._by_slot(1 - in_time)
        self._services = self._by_slot(has_service)
        self._minutes = self._by_slot(np.where(has_service, log.services, 0))
        calls = np.bincount(self._slot_of_hour, hours.calls, SLOTS)
        is_closed = has_hardly_any_service(self.people, calls) & (self.late > self.people / 2)
        self.is_closed = is_closed & (self.late[is_closed].sum() >= _FEWEST_LATE)

    def _by_slot(self, values: NDArray[np.float64 | np.bool_]) -> Floats:
        return np.bincount(self.slot_of_person, values, SLOTS).astype(np.float64)

    def conditions(self, slots: Slots) -> Conditions:
        hours = self._hours.only(slots[self._slot_of_hour])
        length = hours.is_on_a_day.sum()
        people = self.people[slots].sum()
        arrivals = _ratio(people, length)
        service = _ratio(self._minutes[slots].sum(), self._services[slots].sum())
        return Conditions(
            people=round(people),
            in_time=_ratio(people - self.late[slots].sum(), people),
            arrivals=arrivals,
            calls=_ratio(hours.calls.sum(), length),
            service=service,
            desks=_ratio(hours.desks.sum(), length),
            work=arrivals * service / 60,
            queue=_ratio(hours.mean_queue.sum(), length),
        )

    def worst_periods(self) -> list[Period]:
        """Return the open hours that stand out, the worst first and any single day's last."""
        periods = self._possible_periods()
        if not periods:
            return []
        slots = np.array([period.slots() for period in periods])
        people, late = slots @ self.people, slots @ self.late
        usual = self.late[~self.is_closed].sum() / self.people[~self.is_closed].sum()
        shares = late / people
        scores = (shares - usual) * people**_WEIGHT_OF_SIZE
        # Where most are late, few more can be, so the shares in time are compared.
        is_worse = (shares >= _CLEARLY_WORSE * usual) | (_CLEARLY_WORSE * (1 - shares) <= 1 - usual)
        scores[~is_worse | (late < _FEWEST_LATE)] = 0
        least = _LEAST_SCORE * scores.max()
        found = []
        while scores.max() > least:
            best = int(scores.argmax())
            found.append((shares[best], self._across_dates(periods[best], 1 - usual)))
            scores[slots[:, slots[best]].any(axis=1)] = 0
        of_one_day = [period for _, period in found if period.one_day][:1]
        recurring = [each for each in found if not each[1].one_day][
            : _MOST_PERIODS - len(of_one_day)
        ]
        return [period for _, period in sorted(recurring, key=lambda each: -each[0])] + of_one_day

    def _across_dates(self, period: Period, usual_in_time: float) -> Period:
        """Note whether it is bad on one date only, or on too few to be sure."""
        people = np.flatnonzero(period.slots()[self.slot_of_person])
        days = (self._arrivals[people] - period.start * HOUR) // DAY
        dates, date_of = np.unique(days, return_inverse=True)
        if len(dates) < _FEWEST_DAYS_TO_BLAME_ONE:
            return period
        in_time = self._in_time[people]
        shortfalls = np.bincount(date_of, usual_in_time - in_time)
        worst = shortfalls.argmax()
        if shortfalls[worst] >= _MOSTLY * shortfalls.sum():
            day = np.datetime64(int(dates[worst]), "D").item()
            return period._replace(one_day=(day, in_time[date_of != worst].mean()))
        error = shortfalls.std(ddof=1) / np.sqrt(len(dates))
        return period._replace(may_be_chance=shortfalls.mean() < _STANDARD_ERRORS * error)

    def _possible_periods(self) -> list[Period]:
        """Someone came on each weekday of one, and in its first hour and its last. All are open."""
        # Each weekday runs on into the next.
        people, late, is_closed = (
            np.hstack([week.reshape(7, 24), np.roll(week, -24).reshape(7, 24)])
            for week in (self.people, self.late, self.is_closed)
        )
        periods = []
        for start, length in product(range(24), range(1, _MOST_HOURS + 1)):
            hours = slice(start, start + length)
            came = people[:, hours].sum(axis=1)
            weekdays = np.flatnonzero((came > 0) & ~is_closed[:, hours].any(axis=1))
            worst_first = weekdays[np.argsort(-late[weekdays, hours].sum(axis=1) / came[weekdays])]
            for count in range(1, len(weekdays) + 1):
                chosen = sorted(worst_first[:count].tolist())
                if people[chosen, start].any() and people[chosen, hours.stop - 1].any():
                    periods.append(Period(chosen, start, hours.stop))
        return periods


def slots_of(instants: Floats) -> Ints:
    return ((instants // HOUR).astype(np.int64) + 24 * statistics.WEEKDAY_OF_DAY_0) % SLOTS


def _ratio(total: float, count: float) -> float:
    return float(total / count) if count > 0 else np.nan
