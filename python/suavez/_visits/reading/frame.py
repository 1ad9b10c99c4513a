"""Takes a log's columns out of a frame. No later step sees the frame, or any library's column."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date as Date
from types import EllipsisType
from typing import Any, NamedTuple, TypeVar

from suavez._columns.any_column import any_column
from suavez._columns.columns import Column, column, column_if_any, has_column, pick
from suavez._columns.flags import FlagColumn, flag_column, pick_flags
from suavez._columns.frames import Table
from suavez._columns.times import TimeColumn, time_column
from suavez._core import InputError
from suavez._visits import statistics, table

ColumnName = str | EllipsisType | None
"""None is no column. `...` is the column that has the argument's own name, if there is one."""

_Taken = TypeVar("_Taken")


class LogColumns(NamedTuple):
    """They are named as `from_frame`'s arguments are. One that the frame lacks is None."""

    arrived: TimeColumn
    date: Column | Date | None
    called: TimeColumn | None
    ended: TimeColumn | None
    service: TimeColumn | None
    age: Column | None
    born: Column | None
    flags: FlagColumn | None
    """The triage levels are among them."""
    desk: Any
    kept: Table
    # A log's own table has these too, which tell what its times alone do not.
    outcome: Any
    waited_until: TimeColumn | None
    group: Any
    """Only if the table has no flags to explain it."""


def take_columns(
    frame: Any,
    *,
    arrived: str,
    called: ColumnName,
    ended: ColumnName,
    service: ColumnName,
    date: str | Date | None,
    age: ColumnName,
    born: str | None,
    flags: ColumnName | Mapping[str, str],
    triage: str | None,
    desk: ColumnName,
    keep: str | Sequence[str] | None,
) -> LogColumns:
    if born is not None and age is not ... and age is not None:
        raise TypeError("give either age or born, not both")
    # What the caller named is not overruled by a column that happens to be there.
    if born is not None:
        age = None
    if service is ... and ended is not ... and ended is not None:
        service = None

    def named(
        name: ColumnName, usual_name: str, take: Callable[[Any, str], _Taken], what: str
    ) -> _Taken | None:
        if name is ...:
            name = usual_name if has_column(frame, usual_name) else None
        return None if name is None else take(pick(frame, name), what)

    def found(name: str, take: Callable[[Any, str], _Taken], what: str) -> _Taken | None:
        values = column_if_any(frame, name)
        return None if values is None else take(values, what)

    arrivals = time_column(pick(frame, arrived), "arrival time")
    levels = None if triage is None else pick(frame, triage)
    all_flags = flag_column(pick_flags(frame, flags), levels)
    is_a_logs_table = has_column(frame, "outcome") and has_column(frame, "overtaken")
    may_lack_flags = is_a_logs_table and flags is ... and all_flags is None
    return LogColumns(
        arrived=arrivals,
        date=_plain(date) if isinstance(date, Date) else named(date, "date", column, "the dates"),
        called=named(called, "called", time_column, "call time"),
        ended=named(ended, "ended", time_column, "end time"),
        service=named(service, "service", time_column, "service time"),
        age=named(age, "age", column, "the ages"),
        born=named(born, "born", column, "the birth dates"),
        flags=all_flags,
        desk=named(desk, "desk", any_column, "the desks"),
        kept={} if keep is None else _kept(frame, keep),
        outcome=found("outcome", any_column, "the outcomes"),
        waited_until=found("waited_until", time_column, "end time"),
        group=found("group", any_column, "the groups") if may_lack_flags else None,
    )


def _plain(day: Date) -> Date:
    """Drop the time of day that a `datetime` has."""
    return Date(day.year, day.month, day.day)


def _kept(frame: Any, keep: str | Sequence[str]) -> Table:
    names = [keep] if isinstance(keep, str) else keep
    kept = {}
    for name in names:
        values = pick(frame, name)
        if name in table.NAMES | statistics.NAMES:
            raise InputError(f"a log has its own {name!r}; rename that column to keep it")
        kept[str(name)] = any_column(values, f"column {name!r}")
    return kept
