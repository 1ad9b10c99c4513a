"""The columns of `Visits`, as `to_pandas`, `to_polars`, `to_dict` and its display show them.

To add a column, add a line to the dict in `visits_table`, and describe it in docs/visits.md. Add
its name to those that `own_columns` keeps from the user's.

If the column cannot be worked out from what a `Record` keeps, first give `Record` a field for it.
`Record.of` fills the fields for a log that is read or generated, `scenarios.replay` for one that is
replayed, and `slicing` for part of one. `pickling` stores them.
"""

import numpy as np
from numpy.typing import NDArray

from suavez._core import OUTCOMES, UNKNOWN_AGE
from suavez._tables.frames import Labels, Table, take, with_gaps
from suavez._tables.times import MINUTE, as_datetimes, as_micros
from suavez._visits.record import SERVED, Record


def visits_table(record: Record, count: int | None = None) -> Table:
    """Return the first `count` rows, or all of them, in the order of the input.

    Every column is a copy, so that editing a frame changes nothing in the record.
    """
    places = _places_of_input_rows(record)[:count]
    people = record.people
    shift = 0.0 if people.clock_shifts is None else people.clock_shifts[places]
    arrived = people.arrived[places] + shift
    until = record.until[places] + shift
    years = people.years[places]
    outcomes = record.outcomes[places]
    services = record.services[places]
    served_at = np.where(outcomes == SERVED, until, np.nan)
    called = served_at
    if record.no_shows is not None:
        called = np.where(record.no_shows[places], until, served_at)
    if record.ended is None:
        ended = served_at + as_micros(services)
    else:
        ended = record.ended[places] + shift
    calls = record.calls_while_waiting()
    return {
        "arrived": as_datetimes(arrived),
        "called": as_datetimes(called),
        "ended": as_datetimes(ended),
        "wait": with_gaps((served_at - arrived) / MINUTE),
        "service": with_gaps(services),
        "age": np.ma.array(years.astype(np.int64), mask=years == UNKNOWN_AGE),
        "group": Labels(record.groups[places], record.labels().names),
        "outcome": Labels(outcomes, OUTCOMES),
        "ahead": calls.ahead[places].astype(np.int64),
        "overtaken": calls.overtaken[places].astype(np.int64),
        **{name: take(column, places) for name, column in record.own.items()},
    }


def _places_of_input_rows(record: Record) -> NDArray[np.intp]:
    """Return where each row of the input is in the record's arrays."""
    places = np.empty(len(record), np.intp)
    places[record.people.row_index()] = np.arange(len(record))
    return places
