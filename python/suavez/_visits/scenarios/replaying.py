"""`replay`: a log's people, served again under the conditions that its arguments give."""

from collections.abc import Sequence
from operator import length_hint
from typing import Any, NamedTuple

import numpy as np

from suavez import _core
from suavez._columns import times
from suavez._columns.times import Floats
from suavez._core import DeskRoster, InputError, check_lengths
from suavez._policy import Policy
from suavez._visits.record import (
    MINUTES_IN_A_LEAP_YEAR,
    Origin,
    People,
    Record,
    checked_policy,
    checked_services,
    generator,
)
from suavez._visits.scenarios.rosters import roster_for


class Workload(NamedTuple):
    """All that the core needs to serve the people, but the desks. It reads the fields by name."""

    people: People
    policy: Policy
    services: Floats
    """Minutes for each person, all of them known."""
    patience: Floats
    """Minutes for each person, or one value for everyone. It is empty if nobody leaves."""
    pause: float
    """The minutes that a desk loses after each visit."""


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
            skipped=log.skipped,
            origin=Origin.REPLAYED,
            desks_open=each.roster.fewest_and_most(),
        )
        records.append(record)
    return records


def workload_of(
    log: Record,
    seed: int,
    *,
    policy: Policy | None = None,
    patience: Any = None,
    service: Any = None,
    pause: Any = None,
) -> Workload:
    """What is not given is the log's own, or what `calibrate` found."""
    return Workload(
        people=log.people,
        policy=log.policy if policy is None else checked_policy(policy),
        patience=_patience(log, patience, seed),
        services=_with_gaps_drawn(_services(log, service), generator(seed)),
        pause=_pause(log, pause),
    )


def drawn_patience(mean: float | None, size: int, seed: int) -> Floats:
    """Draw each person's patience. Whoever is patient at one mean is patient at any."""
    if mean is None:
        return np.empty(0)
    # A stream of its own keeps the draws the same whether or not services are drawn too.
    (random,) = generator(seed).spawn(1)
    return mean * random.standard_exponential(size)


def _patience(log: Record, given: Any, seed: int) -> Floats:
    if given is None:
        mean = None if log.model is None else log.model.mean_patience
        return drawn_patience(mean, len(log), seed)
    if times.is_one_value(given):
        return np.array([times.length(given, "patience")])
    minutes = _column_of_minutes(log, given, "patience")[log.people.row_index()]
    # Someone whose patience is missing never leaves.
    return np.where(np.isnan(minutes), np.inf, minutes)


def _services(log: Record, given: Any) -> Floats:
    if given is None:
        return log.services
    if times.is_one_value(given):
        for_everyone = checked_services(np.array([times.length(given, "service")]))
        return np.repeat(for_everyone, len(log))
    return _column_of_minutes(log, given, "service")[log.people.row_index()]


def _pause(log: Record, given: Any) -> float:
    if given is None:
        return 0.0 if log.model is None else log.model.pause
    minutes = times.length(given, "pause")
    if minutes > MINUTES_IN_A_LEAP_YEAR:
        raise InputError("the pause lasts more than a year")
    return minutes


def _column_of_minutes(log: Record, column: Any, what: str) -> Floats:
    skipped = log.skipped.rows_among(length_hint(column), len(log))
    minutes = times.lengths(column, what, skipped)
    if what == "service":
        # Checked before any row is taken out, so that an error names the user's own.
        checked_services(minutes)
    minutes = np.delete(minutes, skipped)
    check_lengths({"the log": log, what: minutes})
    return minutes


def _with_gaps_drawn(services: Floats, random: np.random.Generator) -> Floats:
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
