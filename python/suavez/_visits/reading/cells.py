"""Each column of a log as a plain array, read by itself. A cell that cannot be read is blanked."""

from collections.abc import Callable
from datetime import date as Date
from functools import partial
from numbers import Real
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._columns.columns import Column
from suavez._columns.flags import FlagColumn, flag_column
from suavez._columns.frames import Table
from suavez._columns.times import Floats, WrittenTimes, blanked, cells_at
from suavez._core import InputError, LogFormat
from suavez._visits.reading.faults import Fault, Mask, Rows, always, are_most, refused_rows, typed
from suavez._visits.reading.frame import ONE_VALUE_OF, LogColumns
from suavez._visits.reading.markers import recurring_values
from suavez._visits.reading.times import Days
from suavez._visits.record import Ages

_Read = TypeVar("_Read")

_OTHERS_SHOWN = 5


class Cells(NamedTuple):
    """They are named as in `LogColumns`. Every array has an entry for each of `rows`."""

    rows: NDArray[np.uint32]
    """The rows of the frame."""
    times: dict[str, WrittenTimes]
    date: Days | Date | None
    service: Floats | None
    age: Ages | None
    born: Days | None
    flags: FlagColumn | None
    kept: Table
    has_left: Mask
    outcome: Any
    group: Any
    faults: dict[str, tuple[Fault, ...]]
    """Those of the cells that were blanked, by their column's name."""
    log_format: LogFormat

    def without(self, is_left_out: Mask) -> Self:
        cells: Self = taken(self, np.flatnonzero(~is_left_out))
        return cells

    def unreadable_in(self, *names: str) -> Mask:
        rows = np.zeros(len(self.rows), bool)
        for name in names:
            for fault in self.faults.get(name, ()):
                rows |= fault.rows
        return rows


def read_cells(columns: LogColumns, log_format: LogFormat) -> Cells:
    """Leaves out the blank rows. Raises an error that is not about rows, such as a wrong type."""
    faults: dict[str, tuple[Fault, ...]] = {}

    def leniently(name: str, read: Callable[[Any], _Read], column: Any) -> _Read:
        while True:
            try:
                return read(column)
            except (InputError, TypeError) as error:
                found = _faults_of(error, name, column, columns.size)
                faults[name] = (*faults.get(name, ()), *found)
                column = blanked(column, np.flatnonzero(found[-1].rows))

    def read(name: str, reader: Callable[..., Any], column: Any) -> Any:
        read_one = partial(reader, what=ONE_VALUE_OF[name], log_format=log_format)
        return None if column is None else leniently(name, read_one, column)

    times = {
        name: WrittenTimes(*read(name, _core.read_times, column))
        for name, column in columns.times.items()
    }
    date: Any = columns.date
    if isinstance(date, Column):
        date = read("date", _core.read_dates, date)
        if any(are_most(fault.rows) for fault in faults.get("date", ())):
            date = _a_day_for_each_value(columns.date, columns.size)
    read_ages = partial(_core.read_ages, log_format=log_format)
    cells = Cells(
        rows=np.arange(columns.size, dtype=np.uint32),
        times=times,
        date=date,
        service=read("service", _core.read_minutes, columns.service),
        age=None if columns.age is None else leniently("age", read_ages, columns.age),
        born=read("born", _core.read_dates, columns.born),
        flags=flag_column(*columns.flags, attempt=partial(leniently, "flags")),
        kept=columns.kept,
        has_left=columns.has_left,
        outcome=columns.outcome,
        group=columns.group,
        faults=faults,
        log_format=log_format,
    )
    is_blank = np.zeros(columns.size, bool)
    is_blank[columns.blank_rows(np.flatnonzero(np.isnan(times["arrived"].micros)))] = True
    return cells.without(is_blank) if is_blank.any() else cells


def _faults_of(error: Exception, name: str, column: Any, size: int) -> list[Fault]:
    """The last has all the rows of the error."""
    reason = f"`{name}` cannot be read"
    rows = refused_rows(error, reason, size).rows
    values = cells_at(column, np.flatnonzero(rows))
    fault = refused_rows(error, reason, size, _advice(name, values, are_most(rows)))
    if name in ("date", "born") and are_most(rows) and values and isinstance(values[0], Real):
        # Digits that are read as text may still be no date, as 990201 is not.
        words = f"`{name}` holds numbers, such as {values[0]}, that must be converted to dates"
        fault = fault._replace(describe=always(words))
    # A column "Service" of words is a specialty, and no length at all.
    if name in ("called", "ended", "appointment") or (name == "service" and not are_most(rows)):
        return [*recurring_values(values, rows, name), fault]
    return [fault]


def _advice(name: str, values: list[Any], are_most_rows: bool) -> str:
    if are_most_rows:
        is_found_by_name = name in ("called", "ended", "service", "age")
        return f"; to leave the column out, pass {name}=None" if is_found_by_name else ""
    advice = "" if name == "flags" else "; name in `missing` what stands for a blank"
    others = list(dict.fromkeys(map(typed, values)))[1:]
    if not others:
        return advice
    more = " and more" if len(others) > _OTHERS_SHOWN else ""
    return f"; the others are {', '.join(others[:_OTHERS_SHOWN])}{more}{advice}"


def _a_day_for_each_value(column: Any, size: int) -> Days:
    """Keep apart the days whose dates cannot be read, so that the other checks still hold."""
    _, days = np.unique(list(map(str, cells_at(column, np.arange(size)))), return_inverse=True)
    return days.astype(np.int64)


def taken(value: Any, places: Rows) -> Any:
    """Return the value with only those places of each array that it holds, however deep."""
    if isinstance(value, np.ndarray):
        return value[places]
    if isinstance(value, dict):
        return {name: taken(part, places) for name, part in value.items()}
    if isinstance(value, tuple):
        remake = getattr(value, "_make", tuple)
        return remake(taken(part, places) for part in value)
    return value
