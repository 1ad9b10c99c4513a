from collections.abc import Iterator
from datetime import date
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

from suavez._columns import Column

__all__ = [
    "CATEGORIES",
    "CHILD_MAX_AGE",
    "ELDER_MIN_AGE",
    "GROUPS",
    "MAX_TEXT_BYTES",
    "STATES",
    "VERSION",
    "Event",
    "InputError",
    "Person",
    "Ticket",
    "clinic_queue",
    "lifeboat",
    "restore",
    "sbc",
]

_T = TypeVar("_T")
_Date: TypeAlias = date | str | np.datetime64
_Text: TypeAlias = str | bytes | bytearray | memoryview

VERSION: Final[str]
MAX_TEXT_BYTES: Final[int]
CHILD_MAX_AGE: Final[int]
ELDER_MIN_AGE: Final[int]
GROUPS: Final[list[str]]
STATES: Final[list[str]]
CATEGORIES: Final[list[str]]

class InputError(ValueError):
    """Input that is wrong or ambiguous. The call that raised it changed nothing.

    `line` is the place in a text, from 1, and `row` the place in a column, from 0.
    Each is None where it does not apply.
    """

    line: int | None
    row: int | None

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
    """A patient's place in a queue, as it was on joining. Immutable, and equal by value."""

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
    def group(self) -> Literal["child", "elder", "general"]:
        """ "child", "elder" or "general"."""
    @property
    def ahead(self) -> int:
        """How many were ahead on joining. The queue's `position` tells how many are now."""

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
    def _from_columns(cls, cause: Column, deaths: Column, shock: Column) -> Self: ...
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
        name: Column,
        sex: Column,
        age: Column,
        doctor: Column | None,
        programmer: Column | None,
    ) -> Self: ...
    def _to_columns(self) -> tuple[Any, ...]: ...

@disjoint_base
class clinic_queue(_Container[Ticket]):
    def __new__(cls, day: _Date, *, child_max_age: int = 6, elder_min_age: int = 65) -> Self: ...
    @staticmethod
    def solve(text: _Text) -> str:
        """Return the exercise's output for its input: how many are ahead of each who asks.

        Raises InputError, with the line, for text that is wrong or ambiguous.
        """
    @property
    def day(self) -> date:
        """The service day, on which ages are counted."""
    @property
    def child_max_age(self) -> int:
        """The oldest age, in years, that counts as a child."""
    @property
    def elder_min_age(self) -> int:
        """The youngest age, in years, that counts as an elder."""
    def ahead(self, born: _Date) -> int:
        """Return how many would be ahead of someone born on that date. Changes nothing."""
    def join(self, born: _Date, name: str | None = None) -> Ticket:
        """Put someone born on that date in the queue, and return their ticket."""
    def position(self, ticket: Ticket | SupportsIndex) -> int:
        """Return how many are now ahead of a ticket, given as a Ticket or its number.

        Raises KeyError if that ticket is not waiting here.
        """
    def peek(self) -> Ticket:
        """Return the ticket that is next, leaving it there. Raises IndexError if nobody waits."""
    def serve(self) -> Ticket:
        """Remove and return the ticket that is next. Raises IndexError if nobody waits."""
    def leave(self, ticket: Ticket | SupportsIndex) -> Ticket:
        """Give up the place of a ticket, given as a Ticket or its number, and return the Ticket.

        Raises KeyError if that ticket is not waiting here.
        """
    @staticmethod
    def _check_room(people: int) -> None: ...
    def _join_many(self, births: Column, names: Column | None) -> NDArray[np.int64]: ...
    def _ranks(self, births: Column) -> NDArray[np.int64]: ...
    def _tally(self) -> list[int]: ...
    def _explain(self, ticket: Ticket | SupportsIndex) -> tuple[Ticket, list[int]]: ...
    def _totals(self) -> tuple[list[int], list[list[int]]]: ...
    def _to_columns(self) -> dict[str, Any]: ...
    def _simulate(
        self, births: Column, arrivals: Column, service: object, desks: int, by_priority: bool
    ) -> dict[str, Any]: ...
