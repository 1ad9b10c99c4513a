"""The same arrivals under other conditions: `replay` and `compare`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from suavez import _core
from suavez._core import InputError
from suavez._tables.frames import Labels, Table, with_gaps
from suavez._visits import statistics
from suavez._visits.intervals import gains_and_intervals
from suavez._visits.record import Demand, Record, generator

_OPTIONAL_SETTINGS = ("policy", "patience", "service")
"""What a scenario may have besides `desks`. They are arguments of `Record.demand`."""


class Job(NamedTuple):
    """One replay for the core to run."""

    demand: Demand
    desks: Any
    """As the user gave them: a number, or a number for each time of day."""


def replay(jobs: Sequence[Job]) -> list[Record]:
    """Run the jobs, on all the cores, and return a record for each."""
    records = []
    for job, (groups, until, outcomes) in zip(jobs, _core.replay(jobs), strict=True):
        record = Record(
            people=job.demand.people,
            policy=job.demand.policy,
            groups=groups,
            outcomes=outcomes,
            until=until,
            services=job.demand.services,
            setting=f"{_desks_in_words(job.desks)}, {job.demand.policy._title()}",
        )
        records.append(record)
    return records


def _desks_in_words(desks: Any) -> str:
    """Return "1 desk", "4 desks" or "2 to 5 desks". The hours with none do not count."""
    plan = desks.values() if isinstance(desks, Mapping) else [desks]
    counts = [int(count) for count in plan if count]
    fewest, most = min(counts), max(counts)
    if fewest < most:
        return f"{fewest:,} to {most:,} desks"
    return "1 desk" if most == 1 else f"{most:,} desks"


def compare(log: Record, scenarios: Mapping[str, Any], *, by: Any, within: Any, seed: int) -> Table:
    """Return the rows of `stats` for each scenario in turn, with the columns that compare them."""
    _check_scenarios(scenarios)
    # Both come from the log, so that every scenario has the same rows and the same targets.
    breakdown = statistics.break_down(log, by)
    targets = statistics.targets(log, within)

    # A scenario with no settings is the log as it is.
    jobs = {
        name: _job(log, name, settings, seed) for name, settings in scenarios.items() if settings
    }
    replays = dict(zip(jobs, replay(list(jobs.values())), strict=True))
    names = list(scenarios)
    runs = [replays.get(name, log) for name in names]
    Record.count_calls(runs)

    in_time = [statistics.in_time(run, targets) for run in runs]
    gains = gains_and_intervals(log, breakdown, in_time, generator(seed))
    tables = []
    for place, name in enumerate(names):
        desk_hours = _core.desk_hours(jobs[name].desks) if name in jobs else np.nan
        table = {
            "scenario": Labels(np.full(breakdown.row_count, place), names),
            **breakdown.keys,
            **statistics.figures(runs[place], breakdown, targets),
            "desk_hours": with_gaps(np.full(breakdown.row_count, desk_hours)),
            **gains[place],
        }
        tables.append(table)
    return _one_below_another(tables)


def _check_scenarios(scenarios: Any) -> None:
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
        unknown = set(settings) - {"desks", *_OPTIONAL_SETTINGS}
        if unknown or "desks" not in settings:
            allowed = ", ".join(_OPTIONAL_SETTINGS)
            given = ", ".join(str(key) for key in settings)
            raise TypeError(
                f"the scenario {name!r} must have desks, and may have {allowed}; it has {given}"
            )


def _job(log: Record, name: str, settings: Mapping[str, Any], seed: int) -> Job:
    options = dict(settings)
    desks = options.pop("desks")
    try:
        _core.desk_hours(desks)  # refuses bad desks here, where the scenario's name is known
        return Job(log.demand(seed, **options), desks)
    except (InputError, TypeError) as error:
        error.add_note(f"in the scenario {name!r}")
        raise


def _one_below_another(tables: list[Table]) -> Table:
    joined: Table = {}
    for name, first in tables[0].items():
        parts = [table[name] for table in tables]
        if isinstance(first, Labels):
            joined[name] = Labels(np.concatenate([part.codes for part in parts]), first.names)
        elif isinstance(first, np.ma.MaskedArray):
            joined[name] = with_gaps(np.concatenate([part.data for part in parts]))
        else:
            joined[name] = np.concatenate(parts)
    return joined
