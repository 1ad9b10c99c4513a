"""What a what-if takes for granted: the fit of its log, unless its arguments say otherwise."""

from typing import Any, NamedTuple

import numpy as np

from suavez._columns import times
from suavez._core import DeskRoster, InputError
from suavez._visits.calibration.calibrating import (
    calibrate,
    can_be_fitted,
    shows_desks,
    what_it_lacks,
)
from suavez._visits.calibration.seen_desks import seen_plans
from suavez._visits.calibration.verdict import too_little
from suavez._visits.model import Behaviour, Model
from suavez._visits.record import MINUTES_IN_A_LEAP_YEAR, Origin, Record
from suavez._visits.scenarios import rosters
from suavez._visits.scenarios.crowds import Crowd, crowd_of
from suavez._visits.scenarios.replaying import Conditions, Workload, workload_of
from suavez.notebook._basis import Basis, Grounds

SETTINGS = (
    *("desks", "extra", "policy", "patience", "mean_patience", "service", "pause", "delay"),
    *("demand", "like"),
)
"""The arguments of `replay` that a scenario may have."""
_SHAPE_OF = {
    "pause": ("share_in_breaks", "visits_between_breaks"),
    "delay": ("share_delayed", "delay_shape"),
}
_MOST_STRETCH = 3
_LOAD_MARGIN = 1.02
"""A load that is within this factor of one that was seen counts as seen."""


class Assumptions(NamedTuple):
    """All of a what-if but its desks."""

    log: Record
    crowd: Crowd
    seed: int
    model: Model | None
    """The fit that it rests on, which with `like` is another log's."""
    behaviours: list[Behaviour]
    """The one to use, and then its rivals."""
    given: dict[str, Any]
    """The keywords of `workload_of`."""
    basis: Basis

    def workload(self, rival: int = 0) -> Workload:
        return workload_of(self.log, self.crowd, self.behaviours[rival], self.seed, **self.given)

    def under(self, roster: DeskRoster, workload: Workload) -> Conditions:
        """Return the conditions of a replay at those desks, which say what it rests on."""
        if self.model is None:
            return Conditions(self.crowd, workload, roster, self.basis)
        work, desk_hours = rosters.daily_loads(self.crowd.record, workload.services, roster)
        lightest, heaviest = np.multiply(self.model.loads, desk_hours.sum())
        is_seen = lightest / _LOAD_MARGIN <= work.sum() <= heaviest * _LOAD_MARGIN
        basis = self.basis if is_seen else self.basis._replace(grounds=Grounds.UNSEEN_LOAD)
        return Conditions(self.crowd, workload, roster, basis)

    def own_desks(self) -> Any:
        """Return the desks that the log was calibrated with, or else those that it shows."""
        log = self.log
        if log.model is not None:
            return log.model.desks
        if self.model is not None and self.model is log.model_on_first_need:
            return self.model.desks
        if not shows_desks(log):
            raise TypeError("give `desks`; only a recorded log with calls and services has its own")
        return seen_plans(log)


def assume(
    log: Record,
    seed: int,
    *,
    like: Record | None = None,
    demand: Any = None,
    pause: Any = None,
    delay: Any = None,
    mean_patience: Any = None,
    **given: Any,
) -> Assumptions:
    """Read the arguments of `Visits.replay`, but for the desks."""
    if mean_patience is not None and given.get("patience") is not None:
        raise TypeError("give either patience or mean_patience, not both")
    overruled: dict[str, Any] = {}
    for name, value in ("pause", pause), ("delay", delay):
        if value is not None:
            overruled[name] = _finite_minutes(value, name)
    if mean_patience is not None:
        minutes = times.length(mean_patience, "mean_patience")
        overruled["mean_patience"] = None if minutes == np.inf else minutes
    demand = 1 if demand is None else demand
    crowd = crowd_of(log, demand, seed)

    if like is not None:
        model = _trusted_model(like)
        if model is None:
            reason = "it is not a recorded log" if like.origin is not Origin.RECORDED else None
            reason = reason or what_it_lacks(like) or too_little(like)
            raise InputError(f"the log in `like` has no fit to lend: {reason}")
    else:
        model = None if pause is not None and log.model is None else _trusted_model(log)

    if model is not None:
        basis = Basis(Grounds.FITTED, model.error or 0.0, within=model.within)
    elif overruled.get("pause") or overruled.get("delay"):
        basis = Basis(Grounds.GIVEN)
    else:
        basis = Basis(Grounds.TOO_SMALL if pause is None and shows_desks(log) else Grounds.IDEAL)
    behaviours = [Behaviour()] if model is None else [model.behaviour, *model.rivals]
    overruled |= _shapes(behaviours[0], overruled)
    behaviours = [behaviour._replace(**overruled) for behaviour in behaviours]
    basis = basis._replace(demand=float(demand))
    return Assumptions(log, crowd, seed, model, behaviours, given, basis)


def _shapes(fitted: Behaviour, overruled: dict[str, Any]) -> dict[str, Any]:
    """A mean that is given keeps the fitted shape, unless the fitted mean is far less."""
    shapes: dict[str, Any] = {}
    for name, fields in _SHAPE_OF.items():
        if name in overruled:
            is_near = overruled[name] <= _MOST_STRETCH * getattr(fitted, name)
            shapes |= {
                field: getattr(fitted if is_near else Behaviour(), field) for field in fields
            }
    return shapes


def read_scenario(
    log: Record, seed: int, *, desks: Any = None, extra: Any = None, **others: Any
) -> tuple[Assumptions, Conditions]:
    """Read the arguments of `Visits.replay`."""
    assumptions = assume(log, seed, **others)
    workload = assumptions.workload()
    if desks is None:
        roster = rosters.roster_for(log, assumptions.own_desks(), extra, are_own=True)
    else:
        roster = rosters.roster_for(log, desks, extra)
    return assumptions, assumptions.under(roster, workload)


def _trusted_model(log: Record) -> Model | None:
    """Return the log's fit, and make it if need be. None if there is nothing to fit."""
    model = log.model or log.model_on_first_need
    if model is None and can_be_fitted(log):
        model = log.model_on_first_need = calibrate(log, within=None, desks=None, seed=0)
    if model is not None and model.error is None:
        raise InputError(
            f"this log's fit supports no what-if. {model.fit.verdict} For an ideal clinic, which "
            "is more hopeful than a real one, give pause=0 to a log that is not calibrated."
        )
    return model


def _finite_minutes(given: Any, what: str) -> float:
    minutes = times.length(given, what)
    if minutes > MINUTES_IN_A_LEAP_YEAR:
        raise InputError(f"the {what} lasts more than a year")
    return minutes
