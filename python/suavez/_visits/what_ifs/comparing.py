"""`compare`: the figures of several scenarios, with their gains over the first."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from suavez._columns.frames import Table, with_gaps
from suavez._core import InputError
from suavez._visits import statistics
from suavez._visits.calibration.calibrating import shows_desks
from suavez._visits.record import Origin, Record, generator
from suavez._visits.scenarios import rosters
from suavez._visits.scenarios.replaying import replay
from suavez._visits.what_ifs.assumptions import SETTINGS, Assumptions, read_scenario
from suavez._visits.what_ifs.intervals import Outcome, gains_and_intervals, spread_of_desks
from suavez.notebook._basis import Basis, Grounds


def compare(
    log: Record, scenarios: Mapping[str, Any], *, by: Any, within: float | None, seed: int
) -> tuple[Table, dict[str, Basis]]:
    """Return the rows of `stats` for each scenario in turn, with the columns that compare them.

    With them goes what each scenario that was replayed rests on.
    """
    assumptions, conditions = {}, {}
    desk_hours = dict.fromkeys(scenarios, np.nan)
    for name, settings in scenarios.items():
        if _is_log_as_it_is(log, settings):
            continue
        try:
            assumptions[name], conditions[name] = read_scenario(log, seed, **settings)
            desk_hours[name] = rosters.mean_desk_hours(conditions[name].roster, log)
        except (InputError, TypeError) as error:
            error.add_note(f"in the scenario {name!r}")
            raise
    _refuse_a_pause_beside_a_fit(log, assumptions)
    # The rows and the targets follow the log's own groups, whatever a scenario's policy.
    crowds = {
        name: conditions[name].crowd.record if name in conditions else log for name in scenarios
    }
    breakdowns = statistics.break_down_alike(list(crowds.values()), by)
    targets = {name: statistics.targets(crowd, within) for name, crowd in crowds.items()}
    replays = dict(zip(conditions, replay(list(conditions.values())), strict=True))
    runs = {name: replays.get(name, log) for name in scenarios}

    def outcome(name: str, breakdown: statistics.Breakdown) -> Outcome:
        in_time = [statistics.in_time(runs[name], targets[name])]
        model = assumptions[name].model if name in assumptions else None
        if model is None:
            return Outcome(crowds[name], breakdown, in_time, error=0.0)
        if not np.isnan(targets[name]).all():
            rivals = range(1, len(assumptions[name].behaviours))
            workloads = map(assumptions[name].workload, rivals)
            others = [conditions[name]._replace(workload=workload) for workload in workloads]
            in_time += [statistics.in_time(run, targets[name]) for run in replay(others)]
        has_other_desks = desk_hours[name] != next(iter(desk_hours.values()))
        spread = spread_of_desks(log) if has_other_desks else 0.0
        return Outcome(crowds[name], breakdown, in_time, model.check_error, spread)

    outcomes = [outcome(*pair) for pair in zip(scenarios, breakdowns, strict=True)]
    gains = gains_and_intervals(
        outcomes, generator(seed), is_recorded=log.origin is Origin.RECORDED
    )
    tables = {}
    for name, breakdown, gain in zip(scenarios, breakdowns, gains, strict=True):
        tables[name] = {
            **statistics.figures(runs[name], breakdown, targets[name]),
            "desk_hours": with_gaps(np.full(breakdown.row_count, desk_hours[name])),
            **gain,
        }
    bases = {
        name: Basis(run.basis.grounds, run.basis.error)
        for name, run in runs.items()
        if run.basis is not None
    }
    return statistics.one_below_another(tables, breakdowns[0]), bases


def _refuse_a_pause_beside_a_fit(log: Record, assumptions: dict[str, Assumptions]) -> None:
    """The gain would be that of losing the fitted delay and patience, as much as of the pause."""
    is_fitted = any(each.model is not None for each in assumptions.values())
    for name, each in assumptions.items():
        if is_fitted and each.basis.grounds is Grounds.GIVEN and shows_desks(log):
            raise InputError(
                f"the scenario {name!r} gives `pause`, which here means to fit nothing, and others "
                "are fitted; to change only the pause, compare on the log that calibrate() returns"
            )


def _is_log_as_it_is(log: Record, settings: Mapping[str, Any] | None) -> bool:
    """A scenario with no settings is the log, unless that has desks to be replayed at."""
    return settings is None or (not settings and log.model is None and not shows_desks(log))


def check_scenarios(scenarios: Any) -> None:
    is_dict_of_settings = isinstance(scenarios, Mapping) and all(
        isinstance(name, str) and isinstance(settings, Mapping | None)
        for name, settings in scenarios.items()
    )
    if not is_dict_of_settings:
        raise TypeError('scenarios must be a dict of names and settings: {"today": dict(desks=4)}')
    if not scenarios:
        raise InputError("there is no scenario to compare")
    for name, settings in scenarios.items():
        if settings and not set(settings) <= set(SETTINGS):
            given = ", ".join(str(key) for key in settings)
            raise TypeError(f"the scenario {name!r} may have {', '.join(SETTINGS)}; it has {given}")
