"""What a `Visits` holds: columns in order of arrival. Times are microseconds since 1970."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._core import OUTCOMES, UNKNOWN_AGE, InputError
from suavez._policy import Policy
from suavez._tables import times
from suavez._tables.frames import Labels, Table, with_gaps
from suavez._tables.packing import pack, unpack
from suavez._tables.reading import FlagColumn, check_lengths, refuse_any
from suavez._tables.times import MINUTE, Floats, as_datetimes

SERVED, LEFT, UNSERVED = map(OUTCOMES.index, ("served", "left", "unserved"))
LONGEST_SERVICE = 366 * 24 * 60
Ages = tuple[NDArray[np.uint8], NDArray[np.uint16]]


class People(NamedTuple):
    """Who came. The core reads these fields."""

    rows: NDArray[np.uint32]
    """Where each stood in the input."""
    arrived: Floats
    years: NDArray[np.uint8]
    days: NDArray[np.uint16]
    flags: NDArray[np.uint64]
    flag_names: list[str]


class Demand(NamedTuple):
    """All that the core needs to serve them, but the desks."""

    people: People
    policy: Policy
    services: Floats
    patience: Floats
    """Minutes for each, for all, or for none."""


def checked_policy(policy: object) -> Policy:
    if not isinstance(policy, Policy):
        raise TypeError(f"policy must be a Policy, such as Policy.brazil(), not {policy!r:.60}")
    return policy


def checked_services(services: Floats) -> Floats:
    refuse_any(services > LONGEST_SERVICE, "the service lasts more than a year")
    return services


def generator(seed: Any) -> np.random.Generator:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer):
        raise TypeError(f"seed must be an integer, not {type(seed).__name__}")
    if seed < 0:
        raise InputError("seed must be 0 or more")
    return np.random.default_rng(seed)


@dataclass(eq=False)
class Record:
    people: People
    policy: Policy
    groups: NDArray[np.uint8]
    outcomes: NDArray[np.uint8]
    until: Floats
    """When each wait ended; the arrival, where that is not known."""
    services: Floats
    """Minutes, or NaN."""
    ended: Floats | None
    """As recorded. Without it, a service ends when it has lasted its minutes."""
    setting: str
    """For a title."""
    _passing: list[NDArray[np.uint32]] = field(default_factory=list, init=False)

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
        """From columns in the order of the input."""
        size, rows = len(arrived), np.argsort(arrived, kind="stable").astype(np.uint32)
        years, days = ages or (np.full(size, UNKNOWN_AGE, np.uint8), np.zeros(size, np.uint16))
        names, bits = flags or ([], np.zeros(size, np.uint64))
        check_lengths({"arrived": arrived, "age": years, "flags": bits})
        people = People(rows, arrived[rows], years[rows], days[rows], bits[rows], names)
        groups, outcomes = _core.classify(people, checked_policy(policy)), outcomes.astype(np.uint8)
        ended = None if ended is None else ended[rows]
        return cls(
            people, policy, groups, outcomes[rows], until[rows], services[rows], ended, setting
        )

    def __len__(self) -> int:
        return len(self.outcomes)

    def labels(self) -> Labels:
        return Labels(self.groups, [group.name for group in self.policy.groups])

    def waits(self) -> Floats:
        """Minutes, or NaN for whoever was not served."""
        return np.where(
            self.outcomes == SERVED, (self.until - self.people.arrived) / MINUTE, np.nan
        )

    def passing(self) -> list[NDArray[np.uint32]]:
        """`ahead` and `overtaken`."""
        self.count_passing([self])
        return self._passing

    @staticmethod
    def count_passing(records: Sequence["Record"]) -> None:
        """For records of the same people, side by side."""
        if new := [record for record in records if not record._passing]:
            counts = _core.passing(new[0].people.arrived, [(r.until, r.outcomes) for r in new])
            for record, passing in zip(new, counts, strict=True):
                record._passing = passing

    def demand(
        self, seed: int, policy: Policy | None = None, patience: Any = None, service: Any = None
    ) -> Demand:
        policy = self.policy if policy is None else checked_policy(policy)
        limits = np.empty(0) if patience is None else self._for_each(patience, "patience")
        return Demand(
            self.people,
            policy,
            self._services(seed, service),
            np.where(np.isnan(limits), np.inf, limits),
        )

    def _for_each(self, minutes: Any, what: str) -> Floats:
        """One value, or a column put in order of arrival."""
        if times.is_one_value(minutes):
            return np.array([times.length(minutes, what)])
        values = times.lengths(minutes, what)
        check_lengths({"the log": self, what: values})
        return (checked_services(values) if what == "service" else values)[self.people.rows]

    def _services(self, seed: int, given: Any) -> Floats:
        random, services = generator(seed), self.services
        if given is not None:
            services = np.resize(checked_services(self._for_each(given, "service")), len(self))
        if not (unknown := np.isnan(services)).any():
            return services
        if unknown.all():
            raise InputError(
                "these visits have no service times; read `ended` or `service` with them, or give "
                "`service` in minutes to `replay`"
            )
        services = services.copy()
        services[unknown] = random.choice(services[~unknown], np.count_nonzero(unknown))
        return services

    def in_input_order(self, count: int | None = None) -> NDArray[np.intp]:
        """Where each of the input's first rows is."""
        places = np.empty(len(self), np.intp)
        places[self.people.rows] = np.arange(len(self))
        return places[:count]

    def table(self, count: int | None = None) -> Table:
        """All copies, so that editing a frame changes nothing here."""
        at, (ahead, overtaken) = self.in_input_order(count), self.passing()
        arrived, services, years = self.people.arrived[at], self.services[at], self.people.years[at]
        called = np.where(self.outcomes[at] == SERVED, self.until[at], np.nan)
        ended = called + np.floor(services * MINUTE + 0.5) if self.ended is None else self.ended[at]
        return {
            "arrived": as_datetimes(arrived),
            "called": as_datetimes(called),
            "ended": as_datetimes(ended),
            "wait": with_gaps((called - arrived) / MINUTE),
            "service": with_gaps(services),
            "age": np.ma.array(years.astype(np.int64), mask=years == UNKNOWN_AGE),
            "group": self.labels()._replace(codes=self.groups[at]),
            "outcome": Labels(self.outcomes[at], OUTCOMES),
            "ahead": ahead[at].astype(np.int64),
            "overtaken": overtaken[at].astype(np.int64),
        }

    def store(self) -> dict[str, Any]:
        arrays = self.people._asdict() | {name: getattr(self, name) for name in _OWN_ARRAYS}
        names = arrays.pop("flag_names")
        columns = {name: pack(array) for name, array in arrays.items() if array is not None}
        return {"columns": columns, "flags": names, "policy": self.policy, "setting": self.setting}

    @classmethod
    def load(cls, state: dict[str, Any]) -> Self:
        try:
            columns = {name: unpack(packed) for name, packed in state["columns"].items()}
            check_lengths(columns)
            people = People._make(
                [*(columns[name] for name in People._fields[:-1]), state["flags"]]
            )
            groups = _core.classify(people, checked_policy(state["policy"]))
            outcomes, until, services = (columns[name] for name in _OWN_ARRAYS[:-1])
            is_order = np.array_equal(np.sort(people.rows), np.arange(len(groups), dtype=np.uint32))
            if not is_order or (outcomes > UNSERVED).any() or not (until >= people.arrived).all():
                raise ValueError("its visits are impossible")
            return cls(
                people,
                state["policy"],
                groups,
                outcomes,
                until,
                services,
                columns.get("ended"),
                state["setting"],
            )
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"this pickle is damaged: {error}") from error


_OWN_ARRAYS = "outcomes", "until", "services", "ended"
