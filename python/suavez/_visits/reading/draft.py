"""A log's columns joined into visits, which may still have faults."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._columns.any_column import identifiers, says
from suavez._columns.frames import Table
from suavez._columns.times import DAY, MINUTE, Floats, as_micros
from suavez._core import InputError
from suavez._policy import Policy
from suavez._visits.reading.cells import Cells
from suavez._visits.reading.faults import Mask, refused_rows
from suavez._visits.reading.times import NO_DAY, LogTimes, or_else, without
from suavez._visits.record import LEFT, SERVED, UNSERVED, Ages, Origin, People, Record


@dataclass(frozen=True, eq=False)
class Draft:
    """Every array has an entry for each row of `cells`."""

    cells: Cells
    times: LogTimes
    ends_of_waits: Floats
    """The call, or else the end, which is then when the person left."""
    appointments: Floats | None
    services: Floats
    """Minutes, from `service` or else from the call to the end."""
    people: People
    """Their `arrived` is when the wait starts."""
    kept: Table
    no_shows: Mask
    is_undated: Mask
    """The arrivals that were put on a stand-in date for want of their own."""

    def has_no_true_day(self) -> Mask:
        return self.is_undated | self.cells.unreadable_in("date")

    def is_time_of_day(self, name: str) -> Mask:
        """Return the cells of that column of times that were written with no date."""
        written = self.cells.times[name]
        if not written.are_timestamps:
            return (written.micros >= 0) & (written.micros <= DAY)
        return np.full(len(written.micros), name in self.times.times_of_day)

    @cached_property
    def as_written(self) -> LogTimes:
        return self.times.as_written()

    @cached_property
    def by_arrival(self) -> NDArray[np.uintp] | None:
        """The rows in order of arrival, or None if they are so. One with none may be anywhere."""
        arrived = self.times.arrived
        return _core.rows_by_arrival(np.nan_to_num(arrived) if np.isnan(arrived).any() else arrived)


def draft_of(cells: Cells) -> Draft:
    try:
        times = _placed(cells, called="called", ended="ended")
        ends_of_waits = or_else(times.called, times.ended)
        appointments = _appointments(cells, times, ends_of_waits)
    except InputError as error:
        return draft_of(_refused(cells, "arrived", error, "the visit is outside the calendar"))
    is_undated = _undated(cells, times)
    try:
        ages = _ages(cells, times, is_undated)
    except InputError as error:
        return draft_of(_refused(cells, "birth", error, "the birth date does not fit the visit"))

    # Whoever was called and did not come took no desk's time, whatever end the log gives them.
    is_a_no_show = _outcome_is(cells, "left") & (times.ended == times.called)
    no_shows = (is_a_no_show | cells.has_left) & ~np.isnan(times.called)
    if no_shows.any():
        times = times._replace(ended=np.where(no_shows, times.called, times.ended))
    services = (times.ended - times.called) / MINUTE
    if cells.service is not None:
        services = or_else(cells.service, services)
    services = without(services, no_shows | cells.has_left)

    starts = times.arrived
    if appointments is not None:
        # Whoever is called before their appointment has not waited at all.
        starts = np.fmax(starts, np.fmin(np.fmax(starts, appointments), ends_of_waits))
    kept = dict(cells.kept)
    if "desk" in kept:
        kept["desk"] = identifiers(kept["desk"], cells.log_format)
    people = People.of(starts, ages, cells.flags, times.clock_shifts)
    return Draft(
        cells, times, ends_of_waits, appointments, services, people, kept, no_shows, is_undated
    )


def record_of(draft: Draft, policy: Policy) -> Record:
    """The draft must have no bad row."""
    cells, times, services = draft.cells, draft.times, draft.services
    is_served = ~np.isnan(times.called) & ~draft.no_shows
    is_unserved = _outcome_is(cells, "unserved") if "called" in cells.times else ~is_served
    outcomes = np.full(len(is_served), SERVED, np.uint8)
    outcomes[np.flatnonzero(~is_served)] = LEFT
    outcomes[is_unserved & ~cells.has_left & ~is_served] = UNSERVED
    ended = times.ended
    if cells.service is not None:
        ended = or_else(ended, times.called + as_micros(services))
    record = Record(
        people=draft.people,
        policy=policy,
        outcomes=outcomes,
        until=_ends_of_waits(draft),
        services=services,
        groups=draft.people.groups(policy),
        ended=ended,
        no_shows=draft.no_shows if draft.no_shows.any() else None,
        kept=draft.kept,
        origin=Origin.RECORDED,
    )
    if draft.appointments is not None:
        return record.in_order_of_arrival()
    return record if draft.by_arrival is None else record.take(draft.by_arrival.view(np.intp))


def _placed(cells: Cells, *, called: str = "", ended: str = "") -> LogTimes:
    """Put on their days the arrivals, and the columns that are named to stand as calls and ends."""
    calls, ends = cells.times.get(called), cells.times.get(ended)
    fields = _core.place_times(cells.times["arrived"], cells.date, calls, ends, cells.log_format)
    return LogTimes(**fields)


def _refused(cells: Cells, name: str, error: InputError, reason: str) -> Cells:
    """Blank the error's rows in the arrivals or in the births, and note the fault."""
    fault = refused_rows(error, reason, len(cells.rows))
    cells = cells._replace(faults=cells.faults | {name: (*cells.faults.get(name, ()), fault)})
    if name == "birth" and cells.born is not None:
        return cells._replace(born=np.where(fault.rows, NO_DAY, cells.born))
    arrived = cells.times["arrived"]
    arrived = arrived._replace(micros=np.where(fault.rows, np.nan, arrived.micros))
    return cells._replace(times=cells.times | {"arrived": arrived})


def _appointments(cells: Cells, times: LogTimes, ends_of_waits: Floats) -> Floats | None:
    if "appointment" not in cells.times:
        return None
    placed = _placed(cells, called="appointment")
    if "called" not in placed.times_of_day:
        return placed.called
    # One may come late as well as early, so near midnight it may be the day before's.
    is_days_before = placed.called - np.fmax(times.arrived, ends_of_waits) > DAY / 2
    return np.where(
        is_days_before & (cells.times["appointment"].micros <= DAY),
        placed.called - DAY,
        placed.called,
    )


def _undated(cells: Cells, times: LogTimes) -> Mask:
    if times.lacks_dates or "arrived" not in times.times_of_day:
        return np.full(len(cells.rows), times.lacks_dates)
    is_blank = cells.date == NO_DAY if isinstance(cells.date, np.ndarray) else cells.date is None
    if not np.any(is_blank):
        return np.zeros(len(cells.rows), bool)
    is_undated: Mask = is_blank & (np.abs(times.arrived) < 2 * DAY)
    return is_undated


def _ages(cells: Cells, times: LogTimes, is_undated: Mask) -> Ages | None:
    if cells.born is None:
        return cells.age
    has_no_day = is_undated | cells.unreadable_in("date")
    arrived = without(times.shown(times.arrived), has_no_day)
    return _core.ages_on_arrival(cells.born, arrived)


def _outcome_is(cells: Cells, outcome: str) -> Mask:
    if cells.outcome is None:
        return np.zeros(len(cells.rows), bool)
    return says(cells.outcome, outcome)


def _ends_of_waits(draft: Draft) -> Floats:
    """A wait whose end is not known counts as over at once."""
    last_seen = draft.people.arrived
    if "called" not in draft.cells.times:
        return last_seen
    if "waited_until" in draft.cells.times:
        last_seen = np.fmax(last_seen, _placed(draft.cells, ended="waited_until").ended)
    return or_else(draft.ends_of_waits, last_seen)
