"""What a `Visits` keeps: arrays with an entry for each person, in order of arrival.

An instant is microseconds since 1970, and a length of time is minutes. NaN is not known.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._core import OUTCOMES, UNKNOWN_AGE, InputError
from suavez._policy import Policy
from suavez._tables import times
from suavez._tables.frames import Labels
from suavez._tables.reading import FlagColumn, check_lengths, refuse_any
from suavez._tables.times import MINUTE, Floats

SERVED = OUTCOMES.index("served")
LEFT = OUTCOMES.index("left")
UNSERVED = OUTCOMES.index("unserved")
_MINUTES_IN_A_LEAP_YEAR = 366 * 24 * 60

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

    def row_index(self) -> NDArray[np.intp]:
        """Return `rows` to index with. Short of memory, numpy crashes converting an index."""
        return self.rows.astype(np.intp)


class Demand(NamedTuple):
    """All that the core needs to serve the people, but the desks. It reads the fields by name."""

    people: People
    policy: Policy
    services: Floats
    """Minutes for each person, all of them known."""
    patience: Floats
    """Minutes for each person, or one value for everyone. It is empty if nobody leaves."""


class CallsWhileWaiting(NamedTuple):
    """How many others were called during each person's wait."""

    ahead: NDArray[np.uint32]
    """Those who had come earlier."""
    overtaken: NDArray[np.uint32]
    """Those who came later."""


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
    """When each service ended, as recorded. If None, it ends when it has lasted its minutes."""
    setting: str
    """Where the outcomes come from, for a title: "as recorded", or "4 desks, arrival order"."""
    _calls: CallsWhileWaiting | None = field(default=None, init=False)

    @classmethod
    def of(
        cls,
        arrived: Floats,
        *,
        ages: Ages | None,
        flags: FlagColumn | None,
        policy: Policy,
        outcomes: NDArray[Any],
        until: Floats,
        services: Floats,
        ended: Floats | None = None,
        setting: str,
    ) -> Self:
        """Make one from columns that are in the order of the input."""
        people = _in_order_of_arrival(arrived, ages, flags)
        rows = people.row_index()
        return cls(
            people=people,
            policy=policy,
            groups=_core.classify(people, checked_policy(policy)),
            outcomes=outcomes.astype(np.uint8)[rows],
            until=until[rows],
            services=services[rows],
            ended=None if ended is None else ended[rows],
            setting=setting,
        )

    def __len__(self) -> int:
        return len(self.outcomes)

    def labels(self) -> Labels:
        """Return each person's group, with the groups' names."""
        return Labels(self.groups, [group.name for group in self.policy.groups])

    def waits(self) -> Floats:
        """Return each person's wait in minutes, or NaN for whoever was not served."""
        minutes = (self.until - self.people.arrived) / MINUTE
        return np.where(self.outcomes == SERVED, minutes, np.nan)

    def calls_while_waiting(self) -> CallsWhileWaiting:
        """They are counted on first use, and kept."""
        self.count_calls([self])
        assert self._calls is not None
        return self._calls

    @staticmethod
    def count_calls(records: Sequence["Record"]) -> None:
        """Count `calls_while_waiting` for several records of the same people, on all the cores."""
        uncounted = [record for record in records if record._calls is None]
        if not uncounted:
            return
        arrived = uncounted[0].people.arrived
        counts = _core.overtaking(
            arrived, [(record.until, record.outcomes) for record in uncounted]
        )
        for record, (ahead, overtaken) in zip(uncounted, counts, strict=True):
            record._calls = CallsWhileWaiting(ahead, overtaken)

    def demand(
        self, seed: int, policy: Policy | None = None, patience: Any = None, service: Any = None
    ) -> Demand:
        """Return these people as the core serves them. The arguments are those of `replay`."""
        policy = self.policy if policy is None else checked_policy(policy)
        patience = self._patience(patience)
        random = generator(seed)
        services = _with_gaps_drawn(self._services(service), random)
        return Demand(people=self.people, policy=policy, services=services, patience=patience)

    def _patience(self, given: Any) -> Floats:
        if given is None:
            return np.empty(0)
        if times.is_one_value(given):
            return np.array([times.length(given, "patience")])
        minutes = self._column_of_minutes(given, "patience")[self.people.row_index()]
        # Someone whose patience is missing never leaves.
        return np.where(np.isnan(minutes), np.inf, minutes)

    def _services(self, given: Any) -> Floats:
        if given is None:
            return self.services
        if times.is_one_value(given):
            for_everyone = checked_services(np.array([times.length(given, "service")]))
            return np.repeat(for_everyone, len(self))
        # Checked before it is reordered, so that an error names the row of the input.
        minutes = checked_services(self._column_of_minutes(given, "service"))
        return minutes[self.people.row_index()]

    def _column_of_minutes(self, column: Any, what: str) -> Floats:
        minutes = times.lengths(column, what)
        check_lengths({"the log": self, what: minutes})
        return minutes


def _in_order_of_arrival(arrived: Floats, ages: Ages | None, flags: FlagColumn | None) -> People:
    size = len(arrived)
    if ages is None:
        ages = np.full(size, UNKNOWN_AGE, np.uint8), np.zeros(size, np.uint16)
    if flags is None:
        flags = [], np.zeros(size, np.uint64)
    years, days = ages
    flag_names, bits = flags
    check_lengths({"arrived": arrived, "age": years, "flags": bits})
    rows = np.argsort(arrived, kind="stable")
    return People(
        rows=rows.astype(np.uint32),
        arrived=arrived[rows],
        years=years[rows],
        days=days[rows],
        flags=bits[rows],
        flag_names=flag_names,
    )


def _with_gaps_drawn(services: Floats, random: np.random.Generator) -> Floats:
    """Give whoever has no service time one that is drawn from the others."""
    is_unknown = np.isnan(services)
    if not is_unknown.any():
        return services
    if is_unknown.all():
        raise InputError(
            "these visits have no service times; read `ended` or `service` with them, or give "
            "`service` in minutes to `replay`"
        )
    filled = services.copy()
    filled[is_unknown] = random.choice(services[~is_unknown], np.count_nonzero(is_unknown))
    return filled


def checked_policy(policy: object) -> Policy:
    if not isinstance(policy, Policy):
        raise TypeError(f"policy must be a Policy, such as Policy.brazil(), not {policy!r:.60}")
    return policy


def checked_services(services: Floats) -> Floats:
    refuse_any(services > _MINUTES_IN_A_LEAP_YEAR, "the service lasts more than a year")
    return services


def generator(seed: Any) -> np.random.Generator:
    """Check a user's seed, and return the random numbers that follow from it."""
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer):
        raise TypeError(f"seed must be an integer, not {type(seed).__name__}")
    if seed < 0:
        raise InputError("seed must be 0 or more")
    return np.random.default_rng(seed)
