"""The line that sums a log up when it is shown."""

import numpy as np

from suavez import _core
from suavez._tables import times
from suavez._visits.record import Record


def headline(record: Record) -> str:
    """Return a line such as "3 visits on 01/10/2024 (as recorded): 2 served, 1 left"."""
    if len(record) == 0:
        return f"0 visits ({record.setting})"
    setting = record.setting if record.model is None else f"{record.setting}, calibrated"
    noun = "visit" if len(record) == 1 else "visits"
    return f"{len(record):,} {noun} {_dates(record)} ({setting}): {_outcomes(record)}"


def _dates(record: Record) -> str:
    first, last = times.as_datetimes(record.shown_arrivals()[[0, -1]]).tolist()
    if first.date() == last.date():
        return f"on {first:%d/%m/%Y}"
    return f"from {first:%d/%m/%Y} to {last:%d/%m/%Y}"


def _outcomes(record: Record) -> str:
    counts = np.bincount(record.outcomes, minlength=len(_core.OUTCOMES))
    return ", ".join(
        f"{count:,} {outcome}"
        for outcome, count in zip(_core.OUTCOMES, counts, strict=True)
        if count > 0
    )
