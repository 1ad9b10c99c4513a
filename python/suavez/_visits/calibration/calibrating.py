"""`calibrate`: fit a model to a log, and check it on days that the fitting did not use."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._columns.frames import Table
from suavez._columns.times import Floats
from suavez._core import DeskRoster, InputError
from suavez._visits import statistics
from suavez._visits.calibration.patience import mean_patience
from suavez._visits.calibration.seen_desks import seen_desks
from suavez._visits.calibration.verdict import judge
from suavez._visits.record import SERVED, Model, Record
from suavez._visits.scenarios import rosters
from suavez._visits.scenarios.comparing import one_below_another
from suavez._visits.scenarios.replaying import (
    Conditions,
    Workload,
    drawn_patience,
    replay,
    workload_of,
)
from suavez._visits.statistics import Ints
from suavez._warning import warn
from suavez.notebook.figures import Fit

_FOLDS = 5
"""The days are cut into so many runs, each of which is replayed with a fit on the others."""


def calibrate(log: Record, within: float | None, desks: Any, seed: int) -> Record:
    """Return the log with its model, and warn if the model is not to be trusted."""
    log = replace(log, model=None)
    targets = statistics.targets(log, within)
    _check_can_be_fitted(log, targets)
    workload = workload_of(log, seed)
    seen = seen_desks(log, workload.services)
    roster_is_given = desks is not None
    if roster_is_given:
        roster = foreseen = rosters.roster_for(log, desks)
        desks = usual_desks = rosters.plain(desks)
    else:
        desks = seen.plans()
        usual_desks = seen.usual_plans()
        roster = DeskRoster(desks)
        # Whoever quotes a wait knows the shifts, but not the breaks that are to come.
        foreseen = DeskRoster(seen.without_breaks().plans())

    fold_of = _folds(log)
    folds = range(fold_of.max() + 1)
    everyone = np.ones(len(log), bool)
    # A log of one day has no other, so it is checked on the day that it was fitted on.
    fitted_on = [fold_of != fold if len(folds) > 1 else everyone for fold in folds]
    whole, *by_fold = _fitted_workloads(
        log, workload, roster, targets, [everyone, *fitted_on], seed
    )
    replayed = _join_folds(replay(log, [Conditions(each, roster) for each in by_fold]), fold_of)

    verdict = judge(log, replayed, targets, seen, given=roster if roster_is_given else None)
    runs = {"recorded": log, "replayed": replayed}
    fit = Fit(
        _figures(log, runs, targets), within, _daily_shares(log, runs, targets), verdict.sentence
    )
    model = Model(
        desks=desks,
        usual_desks=usual_desks,
        pause=whole.pause,
        mean_patience=mean_patience(log, everyone),
        correction=_core.fit_correction(
            whole, foreseen, log.until, log.outcomes, int(seed) % 2**64
        ),
        fit=fit,
    )
    if not verdict.is_good:
        warn(verdict.sentence)
    return replace(log, model=model)


def _check_can_be_fitted(log: Record, targets: Floats) -> None:
    if len(log) == 0:
        raise InputError("there are no visits to calibrate on")
    if not (log.outcomes == SERVED).any():
        raise InputError(
            "nobody in this log was called, so it shows no waits to calibrate on; name the column "
            "of calls as `called` in from_frame"
        )
    if not (log.services[log.outcomes == SERVED] > 0).any():
        raise InputError(
            "this log has no service times, so it does not show how busy the desks were; name "
            "`ended` or `service` in from_frame"
        )
    if not np.isfinite(targets).all():
        raise InputError("not every group has a target to calibrate on; give `within`, in minutes")


def _folds(log: Record) -> Ints:
    """Return each person's fold. A fold is a run of days, and all have about as many."""
    days, day_of = np.unique(log.days_of_arrival(), return_inverse=True)
    return day_of * min(_FOLDS, len(days)) // len(days)


def _fitted_workloads(
    log: Record,
    workload: Workload,
    roster: DeskRoster,
    targets: Floats,
    samples: list[NDArray[np.bool_]],
    seed: int,
) -> list[Workload]:
    """For each sample of the people, return everyone with the patience and pause that it shows."""
    to_fit = []
    for sample in samples:
        patience = drawn_patience(mean_patience(log, sample), len(log), seed)
        to_fit.append((workload._replace(patience=patience), np.where(sample, targets, np.nan)))
    pauses = _core.fit_pauses(to_fit, roster, log.until, log.outcomes)
    return [fitted._replace(pause=pause) for (fitted, _), pause in zip(to_fit, pauses, strict=True)]


def _join_folds(runs: list[Record], fold_of: Ints) -> Record:
    """Make one record, which has each fold's people as they fared in that fold's run."""
    return replace(
        runs[0],
        until=np.choose(fold_of, [run.until for run in runs]),
        outcomes=np.choose(fold_of, [run.outcomes for run in runs]),
    )


def _figures(log: Record, runs: dict[str, Record], targets: Floats) -> Table:
    everyone = statistics.break_down(log, None)
    Record.count_calls(list(runs.values()))
    tables = {name: statistics.figures(run, everyone, targets) for name, run in runs.items()}
    return one_below_another(tables, everyone)


def _daily_shares(log: Record, runs: dict[str, Record], targets: Floats) -> Table:
    days = statistics.break_down(log, "day")
    shares = {name: days.mean(statistics.in_time(run, targets)) for name, run in runs.items()}
    return days.keys | shares
