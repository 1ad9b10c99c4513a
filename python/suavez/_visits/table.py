"""The columns of `Visits`, as `to_pandas`, `to_polars`, `to_dict` and its display show them.

To add a column, add it to `visits_table` and to `NAMES`, and describe it in docs/visits.md. If it
needs new data, give `Record` an array for that, and store it in `pickling`.
"""

import numpy as np
from numpy.typing import NDArray

from suavez._columns.flags import flag_labels
from suavez._columns.frames import Labels, Table, with_gaps
from suavez._columns.times import as_datetimes, as_micros
from suavez._core import OUTCOMES, SOME_FLAG_OF, UNKNOWN_AGE
from suavez._visits.record import SERVED, People, Record

NAMES = {
    *("arrived", "called", "ended", "wait", "service", "age", "group", "outcome", "ahead"),
    *("overtaken", "flags", "waited_until", "desk"),
}
"""A user's column of one of these names cannot be kept."""


def visits_table(record: Record, count: int | None = None) -> Table:
    """Return the first `count` rows, or all of them, in the order of the input.

    Every column is a copy, so that editing a frame changes nothing in the record.
    """
    place_of_row = np.empty(len(record), np.intp)
    place_of_row[record.people.row_index()] = np.arange(len(record))
    places = place_of_row[:count]
    calls = record.calls_while_waiting()
    rows = record.take(places)
    people = rows.people
    until = people.shown(rows.until)
    served_at = np.where(rows.outcomes == SERVED, until, np.nan)
    called = served_at if rows.no_shows is None else np.where(rows.no_shows, until, served_at)
    ended = served_at + as_micros(rows.services) if rows.ended is None else people.shown(rows.ended)
    table = {
        "arrived": as_datetimes(rows.shown_arrivals()),
        "called": as_datetimes(called),
        "ended": as_datetimes(ended),
        "wait": with_gaps(rows.waits()),
        "service": with_gaps(rows.services),
        "age": np.ma.array(people.years.astype(np.int64), mask=people.years == UNKNOWN_AGE),
        "group": rows.labels(),
        "outcome": Labels(rows.outcomes, OUTCOMES),
        "ahead": calls.ahead[places].astype(np.int64),
        "overtaken": calls.overtaken[places].astype(np.int64),
    }
    flags = _named_flags(people)
    if flags.any():
        table["flags"] = flag_labels(flags, people.flag_names, by_name=True)
    has_no_other_end = np.isnan(called) & np.isnan(ended) & (rows.until > people.arrived)
    if has_no_other_end.any():
        table["waited_until"] = as_datetimes(np.where(has_no_other_end, until, np.nan))
    return table | rows.kept


def _named_flags(people: People) -> NDArray[np.uint64]:
    """An old pickle may know only that someone has some flag of a group, which has no name."""
    named = [bit for bit, name in enumerate(people.flag_names) if not name.startswith(SOME_FLAG_OF)]
    return people.flags & np.uint64(sum(1 << bit for bit in named))
