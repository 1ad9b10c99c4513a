"""The argument `desks`: where it comes from, and how it is kept and described."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np

from suavez._core import DeskRoster
from suavez._visits.model import Model
from suavez._visits.night_shifts import warn_if_cut_at_midnight
from suavez._visits.record import Record


def roster_for(log: Record, desks: Any, extra: Any = None) -> DeskRoster:
    """Read the arguments of `replay`. Without `desks`, they are those that `calibrate` found."""
    roster = DeskRoster(_model(log).desks if desks is None else desks, extra)
    warn_if_cut_at_midnight("desks", desks, log.shown_arrivals())
    warn_if_cut_at_midnight("extra", extra)
    return roster


def desks_on(log: Record, day: date) -> Any:
    """Return the fitted desks for a day that the log may lack."""
    model = _model(log)
    if isinstance(model.desks, Mapping) and day in model.desks:
        return model.desks[day]
    return model.usual_desks


def _model(log: Record) -> Model:
    if log.model is None:
        raise TypeError(
            "give `desks`, or call calibrate() to learn them from the log; neither a replay nor a "
            "slice that splits a day stays calibrated"
        )
    return log.model


def mean_desk_hours(roster: DeskRoster, log: Record) -> float:
    """Return the desk-hours of the mean day, among the days on which someone came."""
    hours = roster.desk_hours(np.unique(log.days_of_arrival()).tolist())
    if not hours:
        return np.nan
    # Adding up equal days must not leave a rounding error in the figure.
    return hours[0] if min(hours) == max(hours) else float(np.mean(hours))


def in_words(roster: DeskRoster) -> str:
    """Return "1 desk", "4 desks" or "2 to 5 desks". The hours with none do not count."""
    fewest, most = roster.fewest_and_most()
    if fewest < most:
        return f"{fewest:,} to {most:,} desks"
    return "1 desk" if most == 1 else f"{most:,} desks"


def plain(desks: Any) -> Any:
    """Copy desks that a `DeskRoster` has accepted, with nothing but dicts, ints, texts and dates."""
    if not isinstance(desks, Mapping):
        return int(str(desks))
    return {key if type(key) is date else str(key): plain(value) for key, value in desks.items()}
