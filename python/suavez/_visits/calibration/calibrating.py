"""`calibrate`: fit a model to a log, and check it on days of another load."""

from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._columns.frames import Table
from suavez._columns.times import Floats
from suavez._core import DeskRoster, InputError
from suavez._visits import statistics
from suavez._visits.calibration.fitting import Mask, Search
from suavez._visits.calibration.patience import fitted_patience
from suavez._visits.calibration.seen_desks import seen_desks
from suavez._visits.calibration.verdict import Check, judge, too_little
from suavez._visits.model import Behaviour, Model
from suavez._visits.record import SERVED, Origin, Record
from suavez._visits.scenarios import rosters
from suavez._visits.scenarios.crowds import crowd_of
from suavez._visits.scenarios.replaying import Conditions, known_services, replay, workload_of
from suavez.notebook.figures import Fit

_MOST_FITTED = 16_000
"""The search uses about so many people of a larger log. The check uses them all."""
_RUNS_OF_DAYS = 10
_CHECK_REPLAYS = 7
"""They differ in their draws, and `fit` shows the middle one."""


def calibrate(log: Record, within: float | None, desks: Any, seed: int) -> Model:
    if (lack := what_it_lacks(log)) is not None:
        raise InputError(lack)
    crowd = crowd_of(log)
    services = known_services(log, seed)
    seen = seen_desks(log, services)
    roster_is_given = desks is not None
    if roster_is_given:
        roster = rosters.roster_for(log, desks)
        desks = usual_desks = rosters.plain(desks)
    else:
        desks, usual_desks = seen.plans(), seen.usual_plans()
        roster = DeskRoster(desks)

    work, desk_hours = rosters.daily_loads(log, services, roster)
    loads = work / np.where(desk_hours > 0, desk_hours, np.nan)
    is_busy = _is_on_a_busy_day(log, loads)
    if (log.waits() > 0).any():
        behaviour, rivals, by_half = _fit(log, roster, is_busy, seed)
    else:
        behaviour = fitted_patience(log, np.ones(len(log), bool))
        rivals, by_half = (), (behaviour, behaviour)

    def crossed(draws: int) -> Record:
        """Replay each half of the days with what was fitted on the other."""
        workloads = [workload_of(log, crowd, each, draws) for each in by_half]
        as_if_quiet, as_if_busy = replay([Conditions(crowd, each, roster) for each in workloads])
        return replace(
            as_if_quiet,
            until=np.where(is_busy, as_if_quiet.until, as_if_busy.until),
            outcomes=np.where(is_busy, as_if_quiet.outcomes, as_if_busy.outcomes),
        )

    replays = [crossed(seed + index) for index in range(_CHECK_REPLAYS)]
    shown_within = within_or_usual(log, within)
    targets = statistics.targets(log, shown_within)
    usual_targets = statistics.targets(log, within_or_usual(log, None))
    workload = workload_of(log, crowd, behaviour, seed)
    (fitted,) = replay([Conditions(crowd, workload, roster)])
    check = Check(log, replays, fitted, is_busy, targets, shown_within, usual_targets)
    verdict = judge(check, services, seen, given=roster if roster_is_given else None)
    by_share = sorted(replays, key=lambda run: statistics.in_time(run, targets).sum())
    runs = {"recorded": log, "replayed": by_share[len(replays) // 2]}
    by_day = _daily_shares(log, runs, targets)
    known_loads = loads[~np.isnan(loads)].tolist() or [0.0]
    return Model(
        desks=desks,
        usual_desks=usual_desks,
        behaviour=behaviour,
        rivals=rivals,
        correction=_core.fit_correction(
            workload, roster, log.until, log.outcomes, int(seed) % 2**64
        ),
        within=within,
        error=verdict.error,
        check_error=verdict.check_error,
        loads=(min(known_loads), max(known_loads)),
        fit=Fit(_figures(log, runs, targets), shown_within, by_day, verdict.sentence),
    )


def what_it_lacks(log: Record) -> str | None:
    """Return why the log shows no desks at work, if it shows none."""
    if len(log) == 0:
        return "there are no visits to calibrate on"
    if not (log.outcomes == SERVED).any():
        return (
            "nobody in this log was called, so it shows no waits to calibrate on; name the column "
            "of calls as `called` in from_frame"
        )
    if not (log.services[log.outcomes == SERVED] > 0).any():
        return (
            "this log has no service times, so it does not show how busy the desks were; name "
            "`ended` or `service` in from_frame"
        )
    return None


def shows_desks(log: Record) -> bool:
    return log.origin is Origin.RECORDED and what_it_lacks(log) is None


def can_be_fitted(log: Record) -> bool:
    return shows_desks(log) and too_little(log) is None


def _is_on_a_busy_day(log: Record, loads: Floats) -> Mask:
    """The busy days are those of the highest loads, and have about half of the people."""
    _, day_of, sizes = np.unique(log.days_of_arrival(), return_inverse=True, return_counts=True)
    by_load = np.argsort(loads, kind="stable")
    middles = np.cumsum(sizes[by_load]) - sizes[by_load] / 2
    is_busy = np.zeros(len(sizes), bool)
    is_busy[by_load] = middles >= len(log) / 2
    return is_busy[day_of]


def _fit(
    log: Record, roster: DeskRoster, is_busy: Mask, seed: int
) -> tuple[Behaviour, tuple[Behaviour, ...], tuple[Behaviour, Behaviour]]:
    """Return the best behaviour, its rivals, and the best for the quiet and for the busy days."""
    places = _places_to_fit(log)
    part, is_busy = log.take(places), is_busy[places]
    search = Search(part, roster, seed)
    behaviour, rivals = search.best_and_rivals()
    if is_busy.all() or not is_busy.any():
        # A log of one day has no other, so it is checked on the day that it was fitted on.
        return behaviour, rivals, (behaviour, behaviour)
    return behaviour, rivals, (search.best(~is_busy), search.best(is_busy))


def _places_to_fit(log: Record) -> NDArray[np.intp]:
    """Take runs of whole days from all over the log, since a queue may last past midnight."""
    days, day_of = np.unique(log.days_of_arrival(), return_inverse=True)
    period = ceil(len(days) / _RUNS_OF_DAYS)
    is_taken = day_of % period < period * _MOST_FITTED / len(log)
    return np.flatnonzero(is_taken) if (log.waits()[is_taken] > 0).any() else np.arange(len(log))


def within_or_usual(log: Record, within: float | None) -> float | None:
    """If some have no target at all, return a round wait that most people stay under."""
    if np.isnan(statistics.targets(log, within)).any():
        waits = log.waits()[log.outcomes == SERVED]
        return float(f"{np.quantile(waits, 0.75):.1g}") if len(waits) > 0 else 0.0
    return within


def _figures(log: Record, runs: dict[str, Record], targets: Floats) -> Table:
    everyone = statistics.break_down(log, None)
    tables = {name: statistics.figures(run, everyone, targets) for name, run in runs.items()}
    return statistics.one_below_another(tables, everyone)


def _daily_shares(log: Record, runs: dict[str, Record], targets: Floats) -> Table:
    days = statistics.break_down(log, "day")
    shares = {name: days.mean(statistics.in_time(run, targets)) for name, run in runs.items()}
    return days.keys | shares
