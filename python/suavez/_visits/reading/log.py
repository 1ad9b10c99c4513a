"""A record from the columns of a log, or one error that tells of all its faults."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._columns.times import as_list
from suavez._core import LogFormat
from suavez._policy import Policy
from suavez._visits.reading import bad_rows, date_doubts, flag_doubts
from suavez._visits.reading.cells import read_cells
from suavez._visits.reading.draft import Draft, draft_of, record_of
from suavez._visits.reading.faults import (
    Errors,
    Fault,
    Findings,
    Rows,
    Scope,
    typed,
    without_echoes,
)
from suavez._visits.reading.frame import LogColumns
from suavez._visits.reading.length_doubts import absurd_waits
from suavez._visits.reading.nevers import nevers
from suavez._visits.reading.service_doubts import doubtful_services
from suavez._visits.record import Record


class _Spelling(NamedTuple):
    """The arguments that say how cells are written."""

    month_first: bool | None
    missing: list[Any]

    def draft_of(self, columns: LogColumns) -> Draft:
        log_format = LogFormat(month_first=bool(self.month_first), missing=self.missing)
        return draft_of(read_cells(columns, log_format))


def read_log(
    columns: LogColumns,
    policy: Policy,
    *,
    missing: Any,
    month_first: bool | None,
    other_flags: Any,
    errors: Errors,
) -> Record:
    findings = Findings(errors)
    given = _Spelling(month_first, as_list(missing))
    draft, its_nevers, spelling = _as_it_seems_meant(columns, given, findings)
    blank_rows = _rows_not_among(draft.cells.rows, columns.size)
    # A doubt weighs a row against the others, so what is left is examined as a log of its own.
    while True:
        findings.add(_faults(draft, its_nevers, policy, as_list(other_flags)), draft.cells.rows)
        is_unusable = np.isin(draft.cells.rows, findings.unusable_rows())
        if not is_unusable.any():
            break
        draft = draft_of(draft.cells.without(is_unusable))
        its_nevers = list(nevers(draft))
    findings.refuse_if_any(_arguments_added(given, spelling))
    record = record_of(draft, policy)
    record.skipped = findings.skipped(blank_rows)
    return record


def _as_it_seems_meant(
    columns: LogColumns, spelling: _Spelling, findings: Findings
) -> tuple[Draft, list[Fault], _Spelling]:
    """Read with the arguments that the error will ask for, since their lack hides other faults."""
    while True:
        draft = spelling.draft_of(columns)
        its_nevers = list(nevers(draft))
        faults = list(chain(*draft.cells.faults.values()))
        if spelling.month_first is None:
            other_way = spelling._replace(month_first=True)
            faults += date_doubts.month_first(draft, partial(other_way.draft_of, columns))
        faults = [fault for fault in faults + its_nevers if fault.scope is Scope.COLUMN]
        findings.add(faults, draft.cells.rows)
        known = set(map(typed, spelling.missing))
        found = {typed(fault.marker): fault.marker for fault in faults if fault.marker is not None}
        more = [marker for text, marker in found.items() if text not in known]
        is_month_first = any(fault.is_month_first for fault in faults)
        if not more and not is_month_first:
            return draft, its_nevers, spelling
        spelling = _Spelling(is_month_first or spelling.month_first, spelling.missing + more)


def _faults(
    draft: Draft, its_nevers: list[Fault], policy: Policy, other_flags: list[str]
) -> Iterator[Fault]:
    for faults in draft.cells.faults.values():
        yield from faults
    yield from date_doubts.lost_dates(draft)
    yield from date_doubts.mixed_zones(draft)
    yield from date_doubts.twelve_hour_clock(draft)
    is_explained = draft.cells.unreadable_in(*draft.cells.times)
    for fault in its_nevers:
        is_explained |= fault.rows
        yield fault
    of_the_times = chain(
        bad_rows.bad_times(draft),
        absurd_waits(draft),
        doubtful_services(draft),
        date_doubts.stray_dates(draft),
        date_doubts.repeated_days(draft),
    )
    yield from without_echoes(of_the_times, is_explained)
    yield from bad_rows.people_with_no_group(draft, policy)
    yield from flag_doubts.doubtful_flags(draft.people, policy, other_flags)
    yield from flag_doubts.lost_flags(draft.people, policy, draft.cells.group)


def _rows_not_among(rows: NDArray[np.uint32], size: int) -> Rows:
    if len(rows) == size:
        return np.empty(0, np.intp)
    return np.delete(np.arange(size), rows.astype(np.intp))


def _arguments_added(given: _Spelling, meant: _Spelling) -> list[str]:
    arguments = ["month_first=True"] if meant.month_first != given.month_first else []
    if len(meant.missing) > len(given.missing):
        arguments.append(f"missing=[{', '.join(map(typed, meant.missing))}]")
    return arguments
