"""A record in a few words, for its display and for the titles of its figures and plots."""

from textwrap import fill

import numpy as np

from suavez._columns.times import as_datetimes
from suavez._core import OUTCOMES
from suavez._visits.record import Origin, Record
from suavez.notebook._words import ENGLISH, TITLE_WIDTH, Words


def setting(record: Record, words: Words = ENGLISH) -> str:
    """Return text such as "as recorded" or "4 desks, arrival order"."""
    if record.origin is Origin.REPLAYED:
        return f"{words.desks(*record.desks_open)}, {record.policy._title(words)}"
    return words.say("as recorded" if record.origin is Origin.RECORDED else "generated")


def title(record: Record) -> str:
    """Return the setting, and for a replay how far it can be trusted."""
    if record.basis is None:
        return setting(record)
    return f"{setting(record)}; {record.basis.title(ENGLISH)}"


def plot_title(record: Record, words: Words) -> str:
    if record.basis is None:
        return setting(record, words)
    return f"{setting(record, words)}\n{fill(record.basis.title(words), TITLE_WIDTH)}"


def headline(record: Record) -> str:
    """Return a line such as "3 visits on 01/10/2024 (as recorded): 2 served, 1 left"."""
    dropped = len(record.skipped.dropped()["row"])
    left_out = f"; {dropped:,} {'row' if dropped == 1 else 'rows'} dropped" if dropped else ""
    if len(record) == 0:
        return f"0 visits ({setting(record)}){left_out}"
    noun = "visit" if len(record) == 1 else "visits"
    calibrated = ""
    if record.model is not None:
        calibrated = ", calibrated" if record.model.error else ", with a fit not to be trusted"
    counts = np.bincount(record.outcomes, minlength=len(OUTCOMES))
    outcomes = [f"{count:,} {name}" for name, count in zip(OUTCOMES, counts, strict=True) if count]
    visits = f"{len(record):,} {noun} {_dates(record)}"
    return f"{visits} ({title(record)}{calibrated}): {', '.join(outcomes)}{left_out}"


def _dates(record: Record) -> str:
    first, last = as_datetimes(record.shown_arrivals()[[0, -1]]).tolist()
    if first.date() == last.date():
        return f"on {first:%d/%m/%Y}"
    return f"from {first:%d/%m/%Y} to {last:%d/%m/%Y}"
