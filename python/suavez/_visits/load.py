"""`load`: what the desks and the queue were doing, hour by hour, and so in the mean day.

`stats` counts a person in the hour in which they came. Here a wait or a service is spread over
the hours that it lasted.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from suavez._columns.frames import Table, take, with_gaps
from suavez._columns.times import DAY, HOUR, Floats, as_micros
from suavez._core import DeskRoster
from suavez._visits import statistics
from suavez._visits.calibration.calibrating import shows_desks
from suavez._visits.calibration.seen_desks import seen_plans
from suavez._visits.record import SERVED, People, Record
from suavez._visits.statistics import UNITS_OF_TIME, Breakdown, Ints, mean_of

_LEAST_BETWEEN_CHANGES = 7 * DAY
"""Changes of the clock that are closer together are rows from several zones."""


class Hours(NamedTuple):
    """An entry for each hour of each date on which someone was there. NaN is not known.

    An hour that comes twice, as the clocks go back, has two entries.
    """

    starts: Floats
    """On the wall clock."""
    arrivals: Floats
    calls: Floats
    busy: Floats
    desks: Floats
    share_open: Floats
    """The part of the hour in which some desk was open."""
    mean_queue: Floats
    max_queue: Floats
    is_used: NDArray[np.bool_]
    """Whether someone came, waited or was served in it."""
    is_on_a_day: NDArray[np.bool_]
    """Whether someone came on its date. Otherwise it has only the last of the night before."""

    def only(self, chosen: NDArray[np.bool_]) -> Self:
        return self._replace(**{name: column[chosen] for name, column in self._asdict().items()})


def hours_of(log: Record) -> Hours:
    clock = _Clock.of(log.people)
    came, went = clock.time(log.people.arrived), clock.time(log.until)
    is_served = log.outcomes == SERVED
    services = log.services[is_served]
    has_services = not np.isnan(services).all()
    has_waits = shows_waits(log)
    calls = went[is_served]
    # A service whose end is missing kept a desk busy all the same.
    usual = np.nanmean(services) if has_services else 0.0
    ends = np.sort(calls + as_micros(np.where(np.isnan(services), usual, services)))
    came, went, calls = np.sort(came), np.sort(went), np.sort(calls)

    edges = _hours_around(came, went, calls, ends)
    starts = clock.on_the_wall(edges)
    arrivals, calls_in = _count_in_each_hour(came, edges), _count_in_each_hour(calls, edges)
    busy, mean_queue = _mean_under_way(calls, ends, edges), _mean_under_way(came, went, edges)
    is_used = (arrivals > 0) | (calls_in > 0) | (busy > 0) | (mean_queue > 0)
    unknown = np.full(len(edges), np.nan)
    desks, share_open = unknown, np.ones(len(edges))
    if (roster := _roster_of(log)) is not None:
        # A desk that serves on after its shift is still open.
        desks = np.maximum(roster.open_in_hours(starts, most=np.inf), busy)
        share_open = np.maximum(roster.open_in_hours(starts, most=1), np.minimum(busy, 1))
    dates = starts // DAY
    hours = Hours(
        starts=starts,
        arrivals=arrivals.astype(np.float64),
        calls=calls_in.astype(np.float64),
        busy=busy if has_services else unknown,
        desks=desks,
        share_open=share_open,
        mean_queue=mean_queue if has_waits else unknown,
        max_queue=_most_under_way(came, went, edges) if has_waits else unknown,
        is_used=is_used,
        is_on_a_day=np.isin(dates, dates[arrivals > 0]),
    )
    return hours.only(np.isin(dates, dates[is_used]))


def shows_waits(log: Record) -> bool:
    """A log of arrivals alone does not show that nobody waited, or that nobody was in time."""
    return bool((log.outcomes == SERVED).any() or (log.until > log.people.arrived).any())


def _roster_of(log: Record) -> DeskRoster | None:
    """Return the desks of a replay, those of the fit, or else those that the log shows."""
    if log.roster is not None:
        return log.roster
    if log.model is not None:
        return DeskRoster(log.model.desks)
    return DeskRoster(seen_plans(log)) if shows_whole_desks(log) else None


def shows_whole_desks(log: Record) -> bool:
    """A desk that is serving someone outside a slice would look closed."""
    return shows_desks(log) and not log.shares_desks


def hours_since_1970(instants: Floats) -> Ints:
    return np.floor(instants / HOUR).astype(np.int64)


class _Clock(NamedTuple):
    """A line of time on which no hour comes twice, and whose hours start with the wall's."""

    people: People
    is_changed: bool
    """If not, each person's own wall clock is such a line."""

    @classmethod
    def of(cls, people: People) -> Self:
        if people.clock_shifts is None:
            return cls(people, is_changed=False)
        steps = np.diff(people.clock_shifts)
        changes = people.arrived[1:][steps != 0]
        is_one_clock = (np.diff(changes) >= _LEAST_BETWEEN_CHANGES).all()
        return cls(people, is_changed=bool(is_one_clock and (steps % HOUR == 0).all()))

    def time(self, instants: Floats) -> Floats:
        people = self.people
        return people.on_the_first_clock(instants) if self.is_changed else people.shown(instants)

    def on_the_wall(self, edges: Floats) -> Floats:
        """A log has only its arrivals' clocks, so each hour is on that of the nearest."""
        shifts = self.people.clock_shifts
        if not self.is_changed or shifts is None or len(shifts) == 0:
            return edges
        came = self.time(self.people.arrived)
        nearest = np.searchsorted((came[:-1] + came[1:]) / 2, edges + HOUR / 2)
        starts: Floats = edges + shifts[nearest] - shifts[0]
        return starts


def _hours_around(came: Floats, went: Floats, calls: Floats, ends: Floats) -> Floats:
    """Return the start of each hour of the days that the sorted periods touch, and a day more."""
    if len(came) == 0:
        return np.empty(0)
    days = np.arange(came[0] // DAY - 1, np.max(ends, initial=went[-1]) // DAY + 2)
    after, before = (days + 2) * DAY, (days - 1) * DAY
    have_started = np.searchsorted(came, after) + np.searchsorted(calls, after)
    have_ended = np.searchsorted(went, before) + np.searchsorted(ends, before)
    edges: Floats = np.add.outer(days[have_started > have_ended] * DAY, np.arange(24) * HOUR)
    return edges.ravel()


def _count_in_each_hour(instants: Floats, edges: Floats) -> Ints:
    """The instants are sorted, and all are in some hour."""
    return np.diff(np.searchsorted(instants, edges), append=len(instants))


def _hour_of_each(instants: Floats, edges: Floats) -> Ints:
    return np.repeat(np.arange(len(edges)), _count_in_each_hour(instants, edges))


def _mean_under_way(starts: Floats, ends: Floats, edges: Floats) -> Floats:
    """Given the sorted starts and ends of periods, return how many are under way on average."""

    def rest_of_the_hour(instants: Floats) -> Floats:
        hour_of = _hour_of_each(instants, edges)
        rests = np.bincount(hour_of, edges[hour_of] + HOUR - instants, minlength=len(edges))
        return rests.astype(np.float64)

    from_before = np.searchsorted(starts, edges) - np.searchsorted(ends, edges)
    means: Floats = from_before + (rest_of_the_hour(starts) - rest_of_the_hour(ends)) / HOUR
    return means


def _most_under_way(starts: Floats, ends: Floats, edges: Floats) -> Floats:
    """The most are under way as an hour begins, or just as one of them starts."""
    most = np.searchsorted(starts, edges, "right") - np.searchsorted(ends, edges, "right")
    at_starts = np.arange(1, len(starts) + 1) - np.searchsorted(ends, starts, "right")
    np.maximum.at(most, _hour_of_each(starts, edges), at_starts)
    return most.astype(np.float64)


def read_units(by: Any) -> list[str]:
    units = [] if by is None else [by] if isinstance(by, str) else by
    if not isinstance(units, Sequence) or any(unit not in UNITS_OF_TIME for unit in units):
        listed = ", ".join(map(repr, UNITS_OF_TIME))
        raise ValueError(
            f"by must be among {listed}, not {by!r:.60}; for some of the people, use log[mask]"
        )
    return list(units)


def load(hours: Hours, units: list[str]) -> Table:
    """Return a row for each combination of the units in which someone was there."""
    rows = statistics.break_down_hours(hours_since_1970(hours.starts), units)
    # A date on which nobody came would dilute the mean day. It counts only in a row of such dates.
    is_day = hours.is_on_a_day | (rows.sum(hours.is_on_a_day) == 0)[rows.row_of.astype(np.intp)]
    days, longest_queues = _by_date(hours, rows, is_day)

    def mean(column: Floats, lengths: NDArray[Any]) -> Floats:
        """A day's closed hours would dilute it, but an hour's quiet days are part of its mean."""
        if "hour" in units:
            return mean_of(rows.sum(column), rows.sum(is_day))
        sums = (rows.sum(np.where(hours.is_used, each, 0)) for each in (column, lengths))
        return mean_of(*sums)

    busy, desks = mean(hours.busy, hours.share_open), mean(hours.desks, hours.share_open)
    figures = {
        "arrivals": mean_of(rows.sum(hours.arrivals), days),
        "busy": busy,
        "desks": desks,
        "utilization": mean_of(busy, desks),
        "mean_queue": mean(hours.mean_queue, hours.is_used),
        "max_queue": mean_of(longest_queues, days),
    }
    table = rows.keys | {name: with_gaps(column) for name, column in figures.items()}
    is_shown = rows.sum(hours.is_used) > 0
    return {name: take(column, is_shown) for name, column in table.items()}


def _by_date(hours: Hours, rows: Breakdown, is_day: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Return each row's number of days, and the sum of its dates' longest queues."""
    dates, date_of = np.unique(hours.starts // DAY, return_inverse=True)
    pairs = rows.row_of.astype(np.int64) * len(dates) + date_of
    _, first, pair_of = np.unique(pairs, return_index=True, return_inverse=True)
    longest = np.zeros(len(first))
    with np.errstate(invalid="ignore"):
        np.maximum.at(longest, pair_of, hours.max_queue)
    at_first = np.zeros((2, len(pairs)))
    at_first[:, first] = is_day[first], longest
    return rows.sum(at_first[0]), rows.sum(at_first[1])
