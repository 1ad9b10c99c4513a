"""What a `Visits` keeps: arrays with an entry for each person, in order of arrival.

An instant is microseconds since 1970, and a length of time is minutes. NaN is not known. Instants
are in standard time, which no change of the clocks moves. `People.shown` gives the wall clock's.
"""

from dataclasses import dataclass, field, fields, replace
from datetime import date
from enum import Enum, auto
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._columns.flags import FlagColumn
from suavez._columns.frames import Labels, Table, take
from suavez._columns.times import MINUTE, Floats
from suavez._core import OUTCOMES, UNKNOWN_AGE, InputError, check_lengths, refuse_any
from suavez._policy import Policy
from suavez._visits.model import Model
from suavez._visits.skipped import NONE_SKIPPED, Skipped
from suavez.notebook._basis import Basis

SERVED = OUTCOMES.index("served")
LEFT = OUTCOMES.index("left")
UNSERVED = OUTCOMES.index("unserved")
HOURS_IN_A_DAY = 24
MINUTES_IN_A_LEAP_YEAR = 366 * 24 * 60

Ages = tuple[NDArray[np.uint8], NDArray[np.uint16]]
"""Each person's age in completed years, and in days."""


class People(NamedTuple):
    """Who came, which no replay changes. The core reads these fields by name."""

    rows: NDArray[np.uint32]
    """Each person's row in the input."""
    arrived: Floats
    years: NDArray[np.uint8]
    """The age in completed years, or `UNKNOWN_AGE`."""
    days: NDArray[np.uint16]
    """The age in days, which orders people of one age in years."""
    flags: NDArray[np.uint64]
    """A bit for each of `flag_names`."""
    flag_names: list[str]
    clock_shifts: Floats | None = None
    """What the wall clock adds to each arrival, if that is not always nothing."""

    @classmethod
    def of(
        cls,
        arrived: Floats,
        ages: Ages | None,
        flags: FlagColumn | None,
        clock_shifts: Floats | None = None,
    ) -> Self:
        """Take columns in the order of the input."""
        size = len(arrived)
        years, days = ages or (np.full(size, UNKNOWN_AGE, np.uint8), np.zeros(size, np.uint16))
        flag_names, bits = flags or ([], np.zeros(size, np.uint64))
        check_lengths({"arrived": arrived, "age": years, "flags": bits})
        rows = np.arange(size, dtype=np.uint32)
        return cls(rows, arrived, years, days, bits, flag_names, clock_shifts)

    def groups(self, policy: Policy) -> NDArray[np.uint8]:
        """Return each person's place in `policy.groups`. Refuses whoever has no group."""
        return _core.classify(self, checked_policy(policy))

    def shown(self, instants: Floats) -> Floats:
        """Given an instant for each person, return it on the clock by which they arrived."""
        return instants if self.clock_shifts is None else instants + self.clock_shifts

    def on_the_first_clock(self, instants: Floats) -> Floats:
        """Like `shown`, but all on the first arrival's clock, so that no hour comes twice."""
        if self.clock_shifts is None or len(self.clock_shifts) == 0:
            return instants
        return instants + float(self.clock_shifts[0])

    def row_index(self) -> NDArray[np.intp]:
        """Return `rows` to index with. Short of memory, numpy crashes converting an index."""
        return self.rows.astype(np.intp)


class CallsWhileWaiting(NamedTuple):
    """How many others were called during each person's wait."""

    ahead: NDArray[np.uint32]
    """How many of them had come earlier."""
    overtaken: NDArray[np.uint32]
    """How many of them came later."""


class Origin(Enum):
    """Where a record's outcomes come from."""

    RECORDED = auto()
    GENERATED = auto()
    REPLAYED = auto()


@dataclass(eq=False, kw_only=True)
class Record:
    """Who came, and what became of each."""

    people: People
    policy: Policy
    groups: NDArray[np.uint8]
    """Each person's group, by its place in `policy.groups`."""
    outcomes: NDArray[np.uint8]
    """`SERVED`, `LEFT` or `UNSERVED`."""
    until: Floats
    """When each wait ended. Where that is not known, it is the arrival."""
    services: Floats
    """The minutes of each service."""
    ended: Floats | None = None
    """When each visit ended, as recorded. If None, it ends when it has lasted its minutes."""
    no_shows: NDArray[np.bool_] | None = None
    """Whether a person who is `LEFT` was called, and did not answer."""
    kept: Table = field(default_factory=dict)
    """The desk, if it is known, and then the columns that the user keeps."""
    skipped: Skipped = NONE_SKIPPED
    """The rows of the frame that it lacks. `People.rows` counts without them."""
    shares_desks: bool = False
    """Whether it is a slice whose desks also served the people who are not in it."""
    origin: Origin
    desks_open: tuple[int, int] = (0, 0)
    """The fewest and the most desks that a replay had open together."""
    roster: _core.DeskRoster | None = None
    """A replay's desks. An old pickle does not have them."""
    model: Model | None = None
    """What `calibrate` found, if it made this record."""
    basis: Basis | None = None
    """What a replay rests on. An old pickle does not say."""
    model_on_first_need: Model | None = field(default=None, init=False)
    """What `calibrate` would find, once a what-if has needed it. No result shows or stores it."""
    seen_plans: dict[date, dict[str, int]] | None = field(default=None, init=False)
    """The desks that the log shows, once something has needed them."""
    _calls: CallsWhileWaiting | None = field(default=None, init=False)
    _overtaken: NDArray[np.uint32] | None = field(default=None, init=False)

    def in_order_of_arrival(self) -> Self:
        """Finish a record whose arrays are still in the order of the input."""
        rows = _core.rows_by_arrival(self.people.arrived)
        return self if rows is None else self.take(rows.view(np.intp))

    def take(self, places: NDArray[np.intp]) -> Self:
        """Return the record of the people at those places in its arrays."""

        def taken(value: Any) -> Any:
            return value[places] if isinstance(value, np.ndarray) else value

        names = [each.name for each in fields(self) if each.init]
        changed = {name: taken(getattr(self, name)) for name in names}
        changed["people"] = People(*map(taken, self.people))
        changed["kept"] = {name: take(column, places) for name, column in self.kept.items()}
        return replace(self, **changed)

    def only(self, places: NDArray[np.intp]) -> Self:
        """Like `take`, for places that are in order. The rows that remain count from 0 again."""
        part = self.take(places)
        remains = np.zeros(len(self), bool)
        remains[part.people.row_index()] = True
        rows = (np.cumsum(remains) - 1)[part.people.row_index()].astype(np.uint32)
        part.people = part.people._replace(rows=rows)
        return part

    def __len__(self) -> int:
        return len(self.outcomes)

    def shown_arrivals(self) -> Floats:
        return self.people.shown(self.people.arrived)

    def hours_of_arrival(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Return each run of people who came within one hour: its hour since 1970, and its size."""
        hours, sizes = _core.hours_of_arrival(self.shown_arrivals()).reshape(-1, 2).T.copy()
        return hours, sizes

    def days_of_arrival(self) -> NDArray[np.int64]:
        """Return the day on which each person came, in days since 1970."""
        hours, sizes = self.hours_of_arrival()
        return np.repeat(hours // HOURS_IN_A_DAY, sizes)

    def labels(self) -> Labels:
        """Return each person's group, with the groups' names."""
        return Labels(self.groups, [group.name for group in self.policy.groups])

    def waits(self) -> Floats:
        """Return each person's wait in minutes, or NaN for whoever was not served."""
        minutes = (self.until - self.people.arrived) / MINUTE
        return np.where(self.outcomes == SERVED, minutes, np.nan)

    def overtaken(self) -> NDArray[np.uint32]:
        """Like `calls_while_waiting().overtaken`, but it seldom takes a sort."""
        if self._overtaken is None:
            self._overtaken = _core.overtaken(self.people.arrived, self.until, self.outcomes)
        return self._overtaken

    def calls_while_waiting(self) -> CallsWhileWaiting:
        """Count them on first use, and keep them, since that takes a sort."""
        if self._calls is None:
            counts = _core.overtaking(self.people.arrived, self.until, self.outcomes)
            self._calls = CallsWhileWaiting(*counts)
            self._overtaken = self._calls.overtaken
        return self._calls


def checked_policy(policy: object) -> Policy:
    if not isinstance(policy, Policy):
        raise TypeError(f"policy must be a Policy, such as Policy.brazil(), not {policy!r:.60}")
    return policy


def checked_services(services: Floats) -> Floats:
    refuse_any(services > MINUTES_IN_A_LEAP_YEAR, "the service lasts more than a year")
    return services


def generator(seed: Any) -> np.random.Generator:
    """Check a user's seed, and return the random numbers that follow from it."""
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer):
        raise TypeError(f"seed must be an integer, not {type(seed).__name__}")
    if seed < 0:
        raise InputError("seed must be 0 or more")
    return np.random.default_rng(seed)
