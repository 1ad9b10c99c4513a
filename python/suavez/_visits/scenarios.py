"""The same arrivals under other conditions: `replay` and `compare`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from suavez import _core
from suavez._core import InputError
from suavez._tables.frames import Labels, Table, with_gaps
from suavez._visits import statistics
from suavez._visits.record import Demand, Record, generator

_SETTINGS = "desks", "policy", "patience", "service"


def replay(jobs: Sequence[tuple[Demand, Any]]) -> list[Record]:
    """Each demand at its desks."""
    return [
        Record(
            demand.people,
            demand.policy,
            groups,
            outcomes,
            until,
            demand.services,
            None,
            _setting(demand, desks),
        )
        for (demand, desks), (groups, until, outcomes) in zip(jobs, _core.replay(jobs), strict=True)
    ]


def _setting(demand: Demand, desks: Any) -> str:
    counts = sorted(
        {int(n) for n in (desks.values() if isinstance(desks, Mapping) else [desks]) if n}
    )
    span = f"{counts[0]:,} to {counts[-1]:,}" if len(counts) > 1 else f"{counts[0]:,}"
    return f"{span} {'desk' if counts == [1] else 'desks'}, {demand.policy._title()}"


def compare(log: Record, scenarios: Mapping[str, Any], by: Any, within: Any, seed: int) -> Table:
    _check(scenarios)
    rows, limits = statistics.cells(log, by), statistics.targets(log, within)
    jobs = {name: _job(log, name, dict(given), seed) for name, given in scenarios.items() if given}
    replays = dict(zip(jobs, replay(list(jobs.values())), strict=True))
    runs = [replays.get(name, log) for name in scenarios]
    Record.count_passing(runs)
    met = [statistics.in_time(run, limits) for run in runs]
    tables = []
    for at, (name, run, intervals) in enumerate(
        zip(scenarios, runs, statistics.intervals(log, rows, met, generator(seed)), strict=True)
    ):
        hours = _core.desk_hours(jobs[name][1]) if name in jobs else np.nan
        tables.append(
            {"scenario": Labels(np.full(len(rows.sizes), at), list(scenarios))}
            | rows.keys
            | statistics.figures(run, rows, limits)
            | {"desk_hours": with_gaps(np.full(len(rows.sizes), hours))}
            | intervals
        )
    return {name: _joined([table[name] for table in tables]) for name in tables[0]}


def _check(scenarios: Any) -> None:
    if not isinstance(scenarios, Mapping) or not all(
        isinstance(name, str) and isinstance(given, Mapping | None)
        for name, given in scenarios.items()
    ):
        raise TypeError('scenarios must be a dict of names and settings: {"today": dict(desks=4)}')
    if not scenarios:
        raise InputError("there is no scenario to compare")
    for name, given in scenarios.items():
        if given and ("desks" not in given or not set(given) <= set(_SETTINGS)):
            raise TypeError(
                f"the scenario {name!r} must have desks, and may have {', '.join(_SETTINGS[1:])}; "
                f"it has {', '.join(map(str, given))}"
            )


def _job(log: Record, name: str, settings: dict[str, Any], seed: int) -> tuple[Demand, Any]:
    desks = settings.pop("desks")
    try:
        _core.desk_hours(desks)
        return log.demand(seed, **settings), desks
    except (InputError, TypeError) as error:
        error.add_note(f"in the scenario {name!r}")
        raise


def _joined(parts: list[Any]) -> Any:
    if isinstance(parts[0], Labels):
        return parts[0]._replace(codes=np.concatenate([part.codes for part in parts]))
    if isinstance(parts[0], np.ma.MaskedArray):
        return with_gaps(np.concatenate([part.data for part in parts]))
    return np.concatenate(parts)
