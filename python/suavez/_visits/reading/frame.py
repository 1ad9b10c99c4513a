"""Finds a log's columns in a frame. No later step sees the frame."""

from collections.abc import Callable, Mapping, Sequence, Sized
from datetime import date as Date
from difflib import get_close_matches
from functools import partial
from types import EllipsisType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from suavez._columns.any_column import any_cells, any_column, blanks, gaps, holds_any
from suavez._columns.columns import Column, column, column_if_any, column_names, has_column, pick
from suavez._columns.frames import Labels, Table
from suavez._columns.libraries import is_column
from suavez._columns.times import TimeColumn, as_list, time_column
from suavez._core import InputError, check_lengths, folded
from suavez._visits import statistics, table
from suavez._visits.reading.faults import Mask, Rows

ColumnName = str | EllipsisType | None
"""None is no column. `...` is the column that has the argument's own name, if there is one."""

_Taken = TypeVar("_Taken")


ONE_VALUE_OF = {
    "arrived": "arrival time",
    "called": "call time",
    "ended": "end time",
    "appointment": "appointment time",
    "waited_until": "end time",
    "service": "service time",
    "date": "date",
    "born": "birth date",
}
"""What a message calls a cell of each column."""


class LogColumns(NamedTuple):
    """They are named as `from_frame`'s arguments are. One that the frame lacks is None."""

    size: int
    times: dict[str, TimeColumn]
    """The arrivals, and those of the calls, ends, appointments and `waited_until` that it has."""
    date: Column | Date | None
    service: TimeColumn | None
    age: Column | None
    born: Column | None
    flags: list[Any]
    """The sources of `flag_column`. The triage levels are among them."""
    kept: Table
    """The desk, if there is one, and then the user's own."""
    has_left: Mask
    blank_rows: Callable[[Rows], Rows]
    """Given the rows that lack an arrival, it returns those that are blank in every column."""
    # A log's own table has these too, which tell what its times alone do not.
    outcome: Any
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
    appointment: str | None,
    left: Mapping[str, Any] | None,
    keep: str | Sequence[str] | None,
) -> LogColumns:
    if born is not None and age is not ... and age is not None:
        raise TypeError("give either age or born, not both")
    # What the caller named is not overruled by a column that happens to be there.
    if born is not None:
        age = None
    if service is ... and ended is not ... and ended is not None:
        service = None

    if not isinstance(left, Mapping | None):
        raise TypeError('left must be a dict, as in {"status": ["CANCELADO"]}')
    picked: dict[str, Sized] = {}

    def whole(name: str) -> Any:
        """A faulty column is read more than once, which an iterator would not allow."""
        values = pick(frame, name)
        if is_column(values):
            values = picked.setdefault(name, values if isinstance(values, Sized) else list(values))
        return values

    def named(name: ColumnName, usual_name: str, take: Callable[[Any, str], _Taken]) -> Any:
        if name is ...:
            name = usual_name if has_column(frame, usual_name) else None
        what = ONE_VALUE_OF.get(usual_name, usual_name)
        what = what if take is time_column else f"the {what}s"
        return None if name is None else take(whole(name), what)

    def found(name: str, take: Callable[[Any, str], _Taken]) -> Any:
        values = column_if_any(frame, name, any_case=True)
        is_usable = values is not None and len(values) == size
        return take(values, ONE_VALUE_OF.get(name, name)) if is_usable else None

    times = {"arrived": time_column(whole(arrived), ONE_VALUE_OF["arrived"])}
    size = len(picked[arrived])
    times["called"] = named(called, "called", time_column)
    times["ended"] = named(ended, "ended", time_column)
    times["appointment"] = named(appointment, "appointment", time_column)
    times["waited_until"] = found("waited_until", time_column)
    if isinstance(flags, Mapping):
        sources: list[Any] = [{flag: whole(name) for flag, name in flags.items()}]
    else:
        sources = [named(flags, "flags", lambda values, _: values)]
    sources.append(None if triage is None else whole(triage))
    is_a_logs_table = has_column(frame, "outcome") and has_column(frame, "overtaken")
    may_lack_flags = is_a_logs_table and flags is ... and all(each is None for each in sources)
    desks = named(desk, "desk", any_column)
    kept = {} if desks is None else {"desk": desks}
    kept |= {str(name): _kept(whole(name), name) for name in as_list(keep)}
    leavers = [_rows_with(whole(name), name, values) for name, values in (left or {}).items()]
    columns = LogColumns(
        size=size,
        times={name: each for name, each in times.items() if each is not None},
        date=_plain(date) if isinstance(date, Date) else named(date, "date", column),
        service=named(service, "service", time_column),
        age=named(age, "age", column),
        born=named(born, "born", column),
        flags=sources,
        kept=kept,
        has_left=np.zeros(size, bool),
        blank_rows=partial(_blank_rows, frame, size),
        outcome=found("outcome", any_column),
        group=found("group", any_column) if may_lack_flags else None,
    )
    check_lengths(picked)
    return columns._replace(has_left=np.any([columns.has_left, *leavers], axis=0))


def _plain(day: Date) -> Date:
    """Drop the time of day that a `datetime` has."""
    return Date(day.year, day.month, day.day)


def _kept(values: Any, name: str) -> Any:
    if name in table.NAMES | statistics.NAMES:
        raise InputError(f"a log has its own {name!r}; rename that column to keep it")
    return any_column(values, f"column {name!r}")


def _rows_with(values: Any, name: str, wanted: Any) -> Mask:
    """A month may have no such row, so a value is refused only if it looks misspelt."""
    statuses = any_column(values, f"column {name!r}")
    wanted = [None] if wanted is None else as_list(wanted)
    if isinstance(statuses, Labels):
        words = {folded(each) for each in wanted if isinstance(each, str)}
        present = {folded(each): each for each in statuses.names}
        for word in sorted(words - set(present)):
            if near := get_close_matches(word, set(present) - words, n=1, cutoff=0.85):
                raise InputError(
                    f"`left` names {word!r}, which no row of {name!r} has; if it is "
                    f"{present[near[0]]!r}, write that, and if not, take it out of `left`"
                )
    return holds_any(statuses, wanted)


def _blank_rows(frame: Any, size: int, rows: Rows) -> Rows:
    """In a frame of one column, a blank row may as well be a visit that lacks its arrival."""
    names = column_names(frame)
    for name in names:
        values = column_if_any(frame, name)
        if len(rows) == 0 or len(names) == 1 or values is None or len(values) != size:
            return rows[:0]
        cells = any_cells(values, f"column {name!r}", rows)
        rows = rows[blanks(cells) if isinstance(cells, Labels) else gaps(cells)]
    return rows
