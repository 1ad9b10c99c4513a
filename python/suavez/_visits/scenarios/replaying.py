"""`replay`: a log's people, served again under the conditions that its arguments give."""

from collections.abc import Callable, Sequence
from operator import length_hint
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from suavez import _core
from suavez._columns import times
from suavez._columns.times import Floats
from suavez._core import DeskRoster, InputError, check_lengths
from suavez._policy import Policy
from suavez._visits.model import Behaviour
from suavez._visits.record import (
    Origin,
    People,
    Record,
    checked_policy,
    checked_services,
    generator,
)
from suavez._visits.scenarios.crowds import Crowd
from suavez.notebook._basis import Basis

_A_MOMENT = 1e-6


class Workload(NamedTuple):
    """All that the core needs to serve the people, but the desks. It reads the fields by name."""

    people: People
    policy: Policy
    services: Floats
    """Minutes for each person, all of them known."""
    patience: Floats
    """Minutes for each person, or one value for everyone. It is empty if nobody leaves."""
    pauses: Floats
    """The minutes that a desk loses after each person. It is empty if it loses none."""
    delays: Floats
    """The minutes before each person can be called. It is empty if nobody is delayed."""


class Conditions(NamedTuple):
    """One replay for the core to run."""

    crowd: Crowd
    workload: Workload
    roster: DeskRoster
    basis: Basis | None = None


def replay(conditions: Sequence[Conditions]) -> list[Record]:
    """Replay each of the conditions, on all the cores."""
    results = _core.replay([(each.workload, each.roster) for each in conditions])
    records = []
    for each, (groups, until, outcomes) in zip(conditions, results, strict=True):
        log = each.crowd.record
        record = Record(
            people=log.people,
            policy=each.workload.policy,
            groups=groups,
            outcomes=outcomes,
            until=until,
            services=each.workload.services,
            # A replay does not tell its desks apart, and the recorded ones did not serve it.
            kept={name: column for name, column in log.kept.items() if name != "desk"},
            skipped=log.skipped,
            origin=Origin.REPLAYED,
            desks_open=each.roster.fewest_and_most(),
            roster=each.roster,
            basis=each.basis,
        )
        records.append(record)
    return records


def workload_of(
    log: Record,
    crowd: Crowd,
    behaviour: Behaviour,
    seed: int,
    *,
    policy: Policy | None = None,
    patience: Any = None,
    service: Any = None,
) -> Workload:
    """The keywords are those of `Visits.replay`. What is not given is the log's own."""
    # Each has a stream of its own, so that changing one leaves the others' draws as they were.
    for_patience, for_pauses, for_delays, for_absences = generator(seed).spawn(4)

    def drawn(draw: Callable[[Generator, int], Floats], random: Generator) -> Floats:
        values = draw(random, crowd.draw_count)
        return values[crowd.draws] if len(values) > 0 else values

    workload = Workload(
        people=crowd.record.people,
        policy=log.policy if policy is None else checked_policy(policy),
        patience=(
            drawn(behaviour.patience, for_patience)
            if patience is None
            else _given_patience(log, crowd, patience)
        ),
        services=known_services(log, seed, service)[crowd.copies],
        pauses=drawn(behaviour.pauses, for_pauses),
        delays=drawn(behaviour.delays, for_delays),
    )
    if patience is not None or behaviour.share_absent == 0:
        return workload
    is_absent = for_absences.random(crowd.draw_count)[crowd.draws] < behaviour.share_absent
    return _without(is_absent, workload)


def known_services(log: Record, seed: int, given: Any = None) -> Floats:
    """Return each person's minutes, as given or recorded, with those that are missing drawn."""
    return _with_gaps_drawn(_services(log, given), generator(seed))


def _without(is_absent: NDArray[np.bool_], workload: Workload) -> Workload:
    """Whoever has no patience, and cannot be called for a moment, leaves even if a desk is free."""
    patience = workload.patience if len(workload.patience) > 0 else np.inf
    delays = workload.delays if len(workload.delays) > 0 else 0.0
    return workload._replace(
        patience=np.where(is_absent, 0.0, patience), delays=np.where(is_absent, _A_MOMENT, delays)
    )


def _given_patience(log: Record, crowd: Crowd, given: Any) -> Floats:
    if times.is_one_value(given):
        return np.array([times.length(given, "patience")])
    minutes = _column_of_minutes(log, given, "patience")[crowd.copies]
    # Someone whose patience is missing never leaves.
    return np.where(np.isnan(minutes), np.inf, minutes)


def _services(log: Record, given: Any) -> Floats:
    if given is None:
        return log.services
    if times.is_one_value(given):
        for_everyone = checked_services(np.array([times.length(given, "service")]))
        return np.repeat(for_everyone, len(log))
    return _column_of_minutes(log, given, "service")


def _column_of_minutes(log: Record, column: Any, what: str) -> Floats:
    skipped = log.skipped.rows_among(length_hint(column), len(log))
    minutes = times.lengths(column, what, skipped)
    if what == "service":
        # Checked before any row is taken out, so that an error names the user's own.
        checked_services(minutes)
    minutes = np.delete(minutes, skipped)
    check_lengths({"the log": log, what: minutes})
    return minutes[log.people.row_index()]


def _with_gaps_drawn(services: Floats, random: Generator) -> Floats:
    """Give whoever has no service time one that is drawn from the others."""
    is_unknown = np.isnan(services)
    if not is_unknown.any():
        return services
    if is_unknown.all():
        raise InputError(
            "these visits have no service times; read `ended` or `service` with them, or give "
            "`service` in minutes to `replay`"
        )
    filled = services.copy()
    filled[is_unknown] = random.choice(services[~is_unknown], np.count_nonzero(is_unknown))
    return filled
