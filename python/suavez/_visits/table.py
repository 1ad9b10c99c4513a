"""The columns of `Visits`, as `to_pandas`, `to_polars`, `to_dict` and its display show them.

To add a column, add it to `visits_table` and to `NAMES`, and describe it in docs/visits.md. If it
needs new data, give `Record` an array for that, and store it in `pickling`.
"""

import numpy as np
from numpy.typing import NDArray

from suavez._columns.flags import flag_labels
from suavez._columns.frames import Labels, Table, take, with_gaps
from suavez._columns.times import MINUTE, as_datetimes, as_micros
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
    people = record.people
    arrived = record.shown_arrivals()[places]
    until = people.shown(record.until)[places]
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
        ended = people.shown(record.ended)[places]
    calls = record.calls_while_waiting()
    table = {
        "arrived": as_datetimes(arrived),
        "called": as_datetimes(called),
        "ended": as_datetimes(ended),
        "wait": with_gaps((served_at - arrived) / MINUTE),
        "service": with_gaps(services),
        "age": np.ma.array(years.astype(np.int64), mask=years == UNKNOWN_AGE),
        "group": take(record.labels(), places),
        "outcome": Labels(outcomes, OUTCOMES),
        "ahead": calls.ahead[places].astype(np.int64),
        "overtaken": calls.overtaken[places].astype(np.int64),
    }
    if people.flag_names and (flags := _named_flags(people)).any():
        table["flags"] = flag_labels(flags[places], people.flag_names, by_name=True)
    has_no_other_end = np.isnan(called) & np.isnan(ended) & (until > arrived)
    if has_no_other_end.any():
        table["waited_until"] = as_datetimes(np.where(has_no_other_end, until, np.nan))
    return table | {name: take(column, places) for name, column in record.kept.items()}


def _named_flags(people: People) -> NDArray[np.uint64]:
    """An old pickle may know only that someone has some flag of a group, which has no name."""
    named = [bit for bit, name in enumerate(people.flag_names) if not name.startswith(SOME_FLAG_OF)]
    return people.flags & np.uint64(sum(1 << bit for bit in named))
