import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from datetime import date, datetime, time
from typing import (
    Any,
    Final,
    Generic,
    Literal,
    Self,
    SupportsIndex,
    TypeAlias,
    TypeVar,
    final,
    overload,
    type_check_only,
)

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

_T = TypeVar("_T")
_Date: TypeAlias = date | str | np.datetime64
_Time: TypeAlias = time | datetime | str | np.datetime64
_Flags: TypeAlias = str | int | Iterable[str | int]
_Desks: TypeAlias = float | Mapping[Any, float | Mapping[Any, float]]
_Floats: TypeAlias = NDArray[np.float64]
_Bytes: TypeAlias = NDArray[np.uint8]
_Text: TypeAlias = str | bytes | bytearray | memoryview
# The shapes of the named tuples that the core takes. Their own modules import this one.
_Column: TypeAlias = tuple[str, Any, _Bytes | None]
_WrittenTimes: TypeAlias = tuple[bool, _Floats, _Floats | None]
_TimeColumn: TypeAlias = _Column | tuple[str, NDArray[np.int64], NDArray[np.int64] | None, str]
_Numbering: TypeAlias = tuple[NDArray[np.int32], NDArray[np.uintp]]
_FlagColumn: TypeAlias = tuple[list[str], NDArray[np.uint64]]
_People: TypeAlias = tuple[Any, _Floats, _Bytes, Any, Any, list[str], _Floats | None]
_Workload: TypeAlias = tuple[_People, Policy, _Floats, _Floats, _Floats, _Floats]
_Opening: TypeAlias = tuple[int | None, Any, Any, list[tuple[int, int]]]
_Counting: TypeAlias = tuple[NDArray[np.uint32], int, _Floats, float]
_Columns: TypeAlias = tuple[Any, _Floats, _Floats, _Bytes, _Floats, Any, _Floats, _Bytes | None]
_Goal: TypeAlias = tuple[float | None, float, bool, bool, int]

VERSION: Final[str]
MAX_TEXT_BYTES: Final[int]
CHILD_MAX_AGE: Final[int]
ELDER_MIN_AGE: Final[int]
GROUPS: Final[list[str]]
SOME_FLAG_OF: Final[str]
STATES: Final[list[str]]
OUTCOMES: Final[list[str]]
WEEKDAYS: Final[list[str]]
UNKNOWN_AGE: Final[int]
CATEGORIES: Final[list[str]]

class InputError(ValueError):
    """Input that is wrong or ambiguous. The call that raised it changed nothing.

    `line` is the place in a text, from 1, and `row` the place in a column, from 0.
    `rows` lists every row that is at fault. Each is None where it does not apply.
    """

    line: int | None
    row: int | None
    rows: list[int] | None

def restore(cls: type[_T], data: bytes) -> _T:
    """Rebuild an object of class `cls` from the bytes in its pickle.

    Pickles call this, so it stays here; use `pickle.loads` rather than calling it.
    """

@final
class Event:
    """Something that could make the headline. Immutable, and equal by value."""

    __match_args__ = ("cause", "deaths", "shock")
    def __new__(cls, cause: str, deaths: int, shock: float) -> Self: ...
    @property
    def cause(self) -> str:
        """What people died of."""
    @property
    def deaths(self) -> int:
        """How many died."""
    @property
    def shock(self) -> float:
        """How shocking it is; the highest makes the headline."""

@final
class Person:
    """Someone on board. Immutable, and equal by value."""

    __match_args__ = ("name", "sex", "age", "doctor", "programmer")
    def __new__(
        cls,
        name: str,
        sex: str,
        age: float,
        doctor: bool | str = False,
        programmer: bool | str = False,
    ) -> Self: ...
    @property
    def name(self) -> str:
        """The name, without padding."""
    @property
    def sex(self) -> Literal["F", "M"]:
        """ "F" or "M"."""
    @property
    def age(self) -> int:
        """In completed years."""
    @property
    def doctor(self) -> bool:
        """Whether the person is a doctor."""
    @property
    def programmer(self) -> bool:
        """Whether the person is a programmer."""

@final
class Ticket:
    """A patient's place in a queue, as it was when given out. Immutable, and equal by value."""

    __match_args__ = ("number", "name", "born", "age", "group", "ahead")
    def __new__(
        cls, number: int, name: str | None, born: _Date, age: int, group: str, ahead: int
    ) -> Self: ...
    @property
    def number(self) -> int:
        """1, 2, 3... by arrival."""
    @property
    def name(self) -> str | None:
        """The name given on joining, or None."""
    @property
    def born(self) -> date:
        """The birth date."""
    @property
    def age(self) -> int:
        """In completed years on the service day."""
    @property
    def group(self) -> str:
        """The name of its group: "child", "elder" or "general" under the statement's rule."""
    @property
    def ahead(self) -> int:
        """How many were ahead on joining. The queue's `position` tells how many are now."""

@final
class Group:
    """One group of a policy. Immutable, and equal by value.

    A person matches by any of its flags, or by an age from `min_age` to `max_age`. With no
    condition, everyone matches. `target` is the longest acceptable wait, in minutes.
    """

    __match_args__ = ("name", "flags", "min_age", "max_age", "order", "target")
    def __new__(
        cls,
        name: str,
        flags: str | Iterable[str] | None = None,
        min_age: int | None = None,
        max_age: int | None = None,
        order: Literal["arrival", "oldest", "youngest"] = "arrival",
        target: float | None = None,
    ) -> Self: ...
    @property
    def name(self) -> str:
        """What tickets, tables and plots call it."""
    @property
    def flags(self) -> tuple[str, ...]:
        """Any one of these is a match."""
    @property
    def min_age(self) -> int | None:
        """The youngest age that matches, in completed years, or None."""
    @property
    def max_age(self) -> int | None:
        """The oldest age that matches, in completed years, or None."""
    @property
    def order(self) -> Literal["arrival", "oldest", "youngest"]:
        """Who goes first within it: "arrival", "oldest" or "youngest"."""
    @property
    def target(self) -> float | None:
        """The longest acceptable wait, in minutes, or None."""

@disjoint_base
class Policy:
    def __new__(cls, groups: Iterable[Group] | Policy) -> Self: ...
    @classmethod
    def exercise(cls, child_max_age: int = 6, elder_min_age: int = 65) -> Self:
        """Return the statement's rule: children, youngest first; then the others, oldest first."""
    @classmethod
    def fifo(cls) -> Self:
        """Return first come, first served: one group, "general"."""
    @classmethod
    def brazil(cls) -> Self:
        """Return the order of Brazil's priority laws: "80+", "priority", "donor" and "general"."""
    @classmethod
    def manchester(cls) -> Self:
        """Return Manchester triage: "red", "orange", "yellow", "green" and "blue", with targets."""
    def alternating(self, a: int, b: int) -> Self:
        """Return it with a cycle of `a` calls from the groups above the last, `b` from the last.

        When the side whose turn it is has nobody, the other is called and the cycle stays.
        """
    @property
    def groups(self) -> tuple[Group, ...]:
        """The groups, in order of service."""
    @property
    def flags(self) -> tuple[str, ...]:
        """Every flag that it knows."""
    @property
    def alternation(self) -> tuple[int, int] | None:
        """The arguments of `alternating`, or None."""
    def _thresholds(self) -> tuple[int, int] | None: ...
    def _unknown_parts(self, name: str) -> list[str]: ...

@type_check_only
class _Container(Generic[_T]):
    def __len__(self) -> int: ...
    @overload
    def __getitem__(self, key: SupportsIndex, /) -> _T: ...
    @overload
    def __getitem__(self, key: slice, /) -> list[_T]: ...
    def __iter__(self) -> Iterator[_T]: ...
    def __reversed__(self) -> Iterator[_T]: ...
    def __contains__(self, key: object, /) -> bool: ...
    def __copy__(self) -> Self: ...
    def copy(self) -> Self:
        """Return an independent copy."""

@disjoint_base
class sbc(_Container[Event]):
    def __new__(cls) -> Self: ...
    @staticmethod
    def solve(text: _Text) -> str:
        """Return the exercise's output for its input: one headline for each case.

        Raises InputError, with the line, for text that is wrong or ambiguous.
        """
    def add(self, cause: str, deaths: int, shock: float) -> Event:
        """Add an event and return it. `deaths` is a whole number from 0 up."""
    def headline(self) -> str:
        """Return the headline of the most shocking event; the first added wins a tie.

        Raises IndexError when there are no events.
        """
    @classmethod
    def _from_columns(cls, cause: _Column, deaths: _Column, shock: _Column) -> Self: ...
    def _to_columns(self) -> tuple[Any, ...]: ...

@disjoint_base
class lifeboat(_Container[Person]):
    def __new__(cls) -> Self: ...
    @staticmethod
    def solve(text: _Text) -> str:
        """Return the exercise's output for its input: everyone's position and name.

        Raises InputError, with the line, for text that is wrong or ambiguous.
        """
    def add(
        self,
        name: str,
        sex: str,
        age: float,
        doctor: bool | str = False,
        programmer: bool | str = False,
    ) -> Person:
        """Add a person and return them. `sex` is "F" or "M"; a fraction of a year is dropped."""
    @classmethod
    def _from_columns(
        cls,
        name: _Column,
        sex: _Column,
        age: _Column,
        doctor: _Column | None,
        programmer: _Column | None,
    ) -> Self: ...
    @classmethod
    def _from_text(cls, text: str | bytes) -> Self: ...
    @staticmethod
    def _field_of(heading: str) -> str | None: ...
    def _to_columns(self) -> tuple[Any, ...]: ...

@disjoint_base
class clinic_queue(_Container[Ticket]):
    def __new__(
        cls,
        day: _Date,
        *,
        child_max_age: int = 6,
        elder_min_age: int = 65,
        policy: Policy | None = None,
    ) -> Self: ...
    def __init__(
        self,
        day: _Date,
        *,
        child_max_age: int = 6,
        elder_min_age: int = 65,
        policy: Policy | None = None,
    ) -> None: ...
    @staticmethod
    def solve(text: _Text) -> str:
        """Return the exercise's output for its input: how many are ahead of each who asks.

        Raises InputError, with the line, for text that is wrong or ambiguous.
        """
    @property
    def day(self) -> date:
        """The service day, on which ages are counted."""
    @property
    def child_max_age(self) -> int | None:
        """The oldest age, in years, that counts as a child; None under another policy."""
    @property
    def elder_min_age(self) -> int | None:
        """The youngest age, in years, that counts as an elder; None under another policy."""
    def ahead(self, born: _Date, *, flags: _Flags | None = None, at: _Time | None = None) -> int:
        """Return how many would be ahead of someone born on that date. Changes nothing."""
    def join(
        self,
        born: _Date,
        name: str | None = None,
        *,
        flags: _Flags | None = None,
        at: _Time | None = None,
    ) -> Ticket:
        """Put someone born on that date in the queue, and return their ticket.

        `flags` are those of the policy that apply to them. `at` is a time of day or a timestamp;
        here and in the other methods it is optional, and never runs backwards.
        """
    def position(self, ticket: Ticket | SupportsIndex) -> int:
        """Return how many are now ahead of a ticket, given as a Ticket or its number.

        Raises KeyError if that ticket is not waiting here.
        """
    def peek(self) -> Ticket:
        """Return the ticket that is next, leaving it there. Raises IndexError if nobody waits."""
    def serve(
        self,
        ticket: Ticket | SupportsIndex | None = None,
        *,
        at: _Time | None = None,
        desk: int | str | None = None,
    ) -> Ticket:
        """Remove and return the ticket that is next. Raises IndexError if nobody waits.

        Given a ticket, serve that one instead; the cycle of alternating calls then stays put.
        `desk` is the number or name of the desk that calls.
        """
    def finish(self, ticket: Ticket | SupportsIndex, *, at: _Time | None = None) -> Ticket:
        """Record that the service of a ticket has ended, and return the Ticket.

        Raises KeyError unless that ticket was served here and has not yet finished.
        """
    def update(
        self, ticket: Ticket | SupportsIndex, *, flags: _Flags | None, at: _Time | None = None
    ) -> Ticket:
        """Replace all the flags of someone who waits, and return their Ticket with its new group.

        They keep their number and their arrival, so they go ahead of later arrivals in that group.
        Raises KeyError if that ticket is not waiting here.
        """
    def leave(self, ticket: Ticket | SupportsIndex, *, at: _Time | None = None) -> Ticket:
        """Give up the place of a ticket, given as a Ticket or its number, and return the Ticket.

        Raises KeyError if that ticket is not waiting here.
        """
    def no_show(self, ticket: Ticket | SupportsIndex, *, at: _Time | None = None) -> Ticket:
        """Record that a ticket was called and its holder was absent, and return the Ticket.

        It may be waiting, or be one that `serve` returned. Raises KeyError for any other.
        """
    def recall(self, ticket: Ticket | SupportsIndex, *, at: _Time | None = None) -> Ticket:
        """Put a no-show back in their old place, with the same number, and return the Ticket.

        Raises KeyError if that ticket is not a no-show here.
        """
    def _policy(self) -> Policy: ...
    def _start_at_turn(self, turn: int) -> None: ...
    def _join_many(
        self,
        births: _Column,
        *,
        names: _Column | None,
        flags: _FlagColumn | None,
        at: _TimeColumn | None,
    ) -> NDArray[np.int64]: ...
    @staticmethod
    def _ranks(
        day: _Date, births: _Column, child_max_age: int, elder_min_age: int
    ) -> NDArray[np.int64]: ...
    def _estimate(
        self,
        ticket: Ticket | SupportsIndex,
        history: _Workload,
        roster: DeskRoster,
        correction: tuple[float, float],
        at: _Time | None,
        seed: int,
    ) -> tuple[Ticket, int, float, float, float]: ...
    def _tally(self) -> list[int]: ...
    def _explain(self, ticket: Ticket | SupportsIndex) -> tuple[Ticket, list[int]]: ...
    def _totals(self) -> tuple[list[int], list[list[int]]]: ...
    def _to_columns(self, *, with_names: bool) -> dict[str, Any]: ...
    def _resume(
        self, everyone: clinic_queue, states: _Bytes, times: list[_Floats], desks: _Column
    ) -> None: ...
    def _simulate(
        self, births: _Column, arrivals: _Floats, services: _Floats, desks: int, by_priority: bool
    ) -> dict[str, Any]: ...

# The rest is private. Its documentation is in src/python/.
def check_rows(rows: int) -> None: ...
def check_lengths(columns: Mapping[str, Sized]) -> None: ...
def number_keys(keys: NDArray[np.int64]) -> _Numbering: ...
def number_objects(values: tuple[object, ...]) -> _Numbering: ...
def refuse_any(is_bad: NDArray[np.bool_], fault: str) -> None: ...
def read_answers(column: _Column, what: str) -> NDArray[np.bool_]: ...
def read_flags(column: _Column, names: list[str]) -> _FlagColumn: ...
def flag_spellings(flag: str) -> list[str]: ...

@final
class LogFormat:
    def __new__(cls, *, month_first: bool = False, missing: Sequence[object] = ...) -> Self: ...
    def is_blank(self, value: object) -> bool: ...

def read_times(column: _TimeColumn, what: str, log_format: LogFormat) -> _WrittenTimes: ...
def read_dates(column: _Column, what: str, log_format: LogFormat) -> NDArray[np.int64]: ...
def place_times(
    arrived: _WrittenTimes,
    date: NDArray[np.int64] | date | None,
    called: _WrittenTimes | None,
    ended: _WrittenTimes | None,
    log_format: LogFormat,
) -> dict[str, Any]: ...
def near_midnight(instants: _Floats, margin: float) -> NDArray[np.bool_]: ...
def are_ever_apart(one: _Floats, other: _Floats, limit: float) -> bool: ...
def to_the_next_call(
    counts: NDArray[np.bool_],
    desks: NDArray[np.int32],
    called: _Floats,
    services: _Floats,
    by_arrival: NDArray[np.uintp] | None,
) -> _Floats: ...
def repeated_visits(
    arrived: _Floats,
    starts_of_waits: _Floats,
    ends_of_waits: _Floats,
    services: _Floats,
    has_no_true_day: NDArray[np.bool_],
    by_arrival: NDArray[np.uintp] | None,
) -> NDArray[np.bool_]: ...
def read_arrivals(column: _TimeColumn, day: date) -> tuple[_Floats, bool]: ...
def read_minutes(
    column: _TimeColumn, what: str, log_format: LogFormat | None = None
) -> _Floats: ...
def read_ages(column: _Column, log_format: LogFormat) -> tuple[_Bytes, NDArray[np.uint16]]: ...
def ages_on_arrival(
    born: NDArray[np.int64], arrived: _Floats
) -> tuple[_Bytes, NDArray[np.uint16]]: ...
def read_date(value: object, what: str) -> date: ...
def time_of_day(value: object, what: str) -> float: ...

@final
class DeskRoster:
    def __new__(cls, desks: _Desks, extra: _Desks | None = None) -> Self: ...
    def check_nights(self, arrivals: _Floats) -> None: ...
    def fewest_and_most(self) -> tuple[int, int]: ...
    def open_before(self, instants: _Floats) -> _Floats: ...
    def desk_hours(self, days: list[int]) -> list[float]: ...
    def open_in_hours(self, starts: _Floats, most: float) -> _Floats: ...
    def plans(self) -> dict[str, dict[str, float]]: ...

def classify(people: _People, policy: Policy) -> _Bytes: ...
def rows_by_arrival(arrived: _Floats) -> NDArray[np.uintp] | None: ...
def replay(
    jobs: Sequence[tuple[_Workload, DeskRoster]],
) -> list[tuple[_Bytes, _Floats, _Bytes]]: ...
def overtaking(arrived: _Floats, until: _Floats, outcomes: _Bytes) -> list[NDArray[np.uint32]]: ...
def overtaken(arrived: _Floats, until: _Floats, outcomes: _Bytes) -> NDArray[np.uint32]: ...
def hours_of_arrival(arrived: _Floats) -> NDArray[np.int64]: ...
def divide(keys: list[NDArray[np.uint32 | np.int64]]) -> list[NDArray[np.uint32]]: ...
def sum_up(
    columns: _Columns, row_count: int
) -> tuple[list[tuple[str, NDArray[np.int64]]], list[tuple[str, _Floats]]]: ...
def staffing(
    workload: _Workload, openings: Sequence[_Opening], goal: _Goal
) -> list[list[tuple[str, int]]]: ...
def fit_pauses(
    workloads: Sequence[_Workload], roster: DeskRoster, counting: _Counting
) -> list[tuple[float, NDArray[np.uint32]]]: ...
def fit_correction(
    workload: _Workload, roster: DeskRoster, until: _Floats, outcomes: _Bytes, seed: int
) -> tuple[float, float]: ...
def cores() -> int: ...
def decode(data: bytes) -> str: ...
def decode_lossy(data: bytes) -> str: ...
def folded(word: str) -> str: ...

if sys.platform == "linux":
    def landlock_version() -> int: ...
    def landlock_ruleset(
        version: int, *, list: list[str], read: list[str], rewrite: list[str], own: list[str]
    ) -> int: ...
    def launcher_filters(version: int) -> list[bytes]: ...
    def job_filter(version: int, process: int) -> bytes: ...
    def spawn_confined(
        file: str,
        arguments: list[str],
        environment: list[str],
        streams: list[int],
        limits: list[tuple[int, int, int]],
        *,
        rules: tuple[int, bytes, int],
    ) -> int: ...
