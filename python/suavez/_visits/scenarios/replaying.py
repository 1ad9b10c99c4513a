"""`replay`: a log's people, served again."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from suavez import _core
from suavez._core import DeskRoster
from suavez._visits.record import Origin, Record
from suavez._visits.scenarios.rosters import roster_for
from suavez._visits.scenarios.workload import Workload, workload_of


class Conditions(NamedTuple):
    """One replay for the core to run."""

    workload: Workload
    roster: DeskRoster


def read_conditions(
    log: Record, seed: int, *, desks: Any = None, extra: Any = None, **others: Any
) -> Conditions:
    """Read the arguments of `Visits.replay`."""
    return Conditions(workload_of(log, seed, **others), roster_for(log, desks, extra))


def replay(log: Record, conditions: Sequence[Conditions]) -> list[Record]:
    """Replay the log under each of the conditions, on all the cores."""
    # A replay does not tell its desks apart, and the recorded ones are not those that served it.
    kept = {name: column for name, column in log.kept.items() if name != "desk"}
    records = []
    for each, (groups, until, outcomes) in zip(conditions, _core.replay(conditions), strict=True):
        record = Record(
            people=log.people,
            policy=each.workload.policy,
            groups=groups,
            outcomes=outcomes,
            until=until,
            services=each.workload.services,
            kept=kept,
            origin=Origin.REPLAYED,
            desks_open=each.roster.fewest_and_most(),
        )
        records.append(record)
    return records
