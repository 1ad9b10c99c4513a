"""`compare`: the figures of several scenarios, with their gains over the first."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from suavez._columns.frames import Labels, Table, take, with_gaps
from suavez._core import InputError
from suavez._visits import statistics
from suavez._visits.record import Origin, Record, generator
from suavez._visits.scenarios import rosters
from suavez._visits.scenarios.intervals import gains_and_intervals
from suavez._visits.scenarios.replaying import read_conditions, replay
from suavez._warning import warn

_SETTINGS = ("desks", "policy", "patience", "service", "pause", "extra")
"""What a scenario may have. They are arguments of `read_conditions`."""


def compare(
    log: Record, scenarios: Mapping[str, Any], *, by: Any, within: float | None, seed: int
) -> Table:
    """Return the rows of `stats` for each scenario in turn, with the columns that compare them."""
    _check_scenarios(log, scenarios)
    # Both come from the log, so that every scenario has the same rows and the same targets.
    breakdown = statistics.break_down(log, by)
    targets = statistics.targets(log, within)

    conditions = {}
    desk_hours = dict.fromkeys(scenarios, np.nan)
    for name, settings in scenarios.items():
        if _is_log_as_it_is(log, settings):
            continue
        try:
            conditions[name] = read_conditions(log, seed, **settings)
            desk_hours[name] = rosters.mean_desk_hours(conditions[name].roster, log)
        except (InputError, TypeError) as error:
            error.add_note(f"in the scenario {name!r}")
            raise
    replays = dict(zip(conditions, replay(log, list(conditions.values())), strict=True))
    runs = [replays.get(name, log) for name in scenarios]
    Record.count_calls(runs)

    in_time = [statistics.in_time(run, targets) for run in runs]
    gains = gains_and_intervals(log, breakdown, in_time, generator(seed))
    tables = {}
    for name, run, gain in zip(scenarios, runs, gains, strict=True):
        tables[name] = {
            **statistics.figures(run, breakdown, targets),
            "desk_hours": with_gaps(np.full(breakdown.row_count, desk_hours[name])),
            **gain,
        }
    _warn_of_record_beside_replay(log, scenarios)
    return one_below_another(tables, breakdown)


def _is_log_as_it_is(log: Record, settings: Mapping[str, Any] | None) -> bool:
    """A scenario with no settings is the log, unless there are fitted ones to replay it with."""
    return settings is None or (not settings and log.model is None)


def _warn_of_record_beside_replay(log: Record, scenarios: Mapping[str, Any]) -> None:
    recorded = [name for name, settings in scenarios.items() if _is_log_as_it_is(log, settings)]
    if log.origin is not Origin.RECORDED or len(recorded) in (0, len(scenarios)):
        return
    warn(
        f"{recorded[0]!r} is the log as recorded and the others are replays, so their gains "
        "include the simulator's own error; compare on the log that calibrate() returns, with {} "
        "for the clinic as it is"
    )


def _check_scenarios(log: Record, scenarios: Any) -> None:
    is_dict_of_settings = isinstance(scenarios, Mapping) and all(
        isinstance(name, str) and isinstance(settings, Mapping | None)
        for name, settings in scenarios.items()
    )
    if not is_dict_of_settings:
        raise TypeError('scenarios must be a dict of names and settings: {"today": dict(desks=4)}')
    if not scenarios:
        raise InputError("there is no scenario to compare")
    for name, settings in scenarios.items():
        if not settings:
            continue
        given = ", ".join(str(key) for key in settings)
        if not set(settings) <= set(_SETTINGS):
            raise TypeError(
                f"the scenario {name!r} may have {', '.join(_SETTINGS)}; it has {given}"
            )
        if "desks" not in settings and log.model is None:
            raise TypeError(
                f"the scenario {name!r} must have desks, unless the log is from calibrate(); it "
                f"has {given}"
            )


def one_below_another(tables: dict[str, Table], breakdown: statistics.Breakdown) -> Table:
    """Join the figures of several scenarios, after their names and the columns of `by`."""
    scenario_of, row_of = np.indices((len(tables), breakdown.row_count)).reshape(2, -1)
    joined: Table = {"scenario": Labels(scenario_of, list(tables))}
    for name, key in breakdown.keys.items():
        joined[name] = take(key, row_of)
    for name, first in next(iter(tables.values())).items():
        column = np.concatenate([np.ma.getdata(table[name]) for table in tables.values()])
        joined[name] = with_gaps(column) if isinstance(first, np.ma.MaskedArray) else column
    return joined
