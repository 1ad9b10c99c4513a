"""Where the live queue meets a log."""

from typing import Any

import numpy as np

from suavez import _core
from suavez._core import STATES, InputError
from suavez._policy import Policy
from suavez._tables.times import DAY, midnight
from suavez._visits import Visits
from suavez._visits.record import LEFT, SERVED, UNSERVED, Record
from suavez.notebook.statistics import Quote


def estimate(
    queue: _core.clinic_queue,
    policy: Policy,
    ticket: Any,
    history: Visits,
    desks: Any,
    at: Any,
    seed: int,
) -> Quote:
    if not isinstance(history, Visits):
        raise TypeError(f"history must be a Visits, not {type(history).__name__}")
    demand = history._record.demand(seed, policy)
    return Quote(*queue._estimate(ticket, demand, desks, at, int(seed) % 2**64))


def to_visits(queue: _core.clinic_queue, policy: Policy) -> Visits:
    columns = queue._to_columns()
    states, unknown = columns["state"], np.full(len(columns["state"]), np.nan)
    arrived, went = columns.get("arrived", unknown), columns.get("went", unknown)
    outcome_of = {"waiting": UNSERVED, "served": SERVED, "left": LEFT, "no_show": LEFT}
    outcomes = np.array([outcome_of[state] for state in STATES])[states]
    for untimed, step in (
        (np.isnan(arrived), "joined"),
        (np.isnan(went) & (outcomes == SERVED), "was served"),
    ):
        if untimed.any():
            raise InputError(f"ticket {untimed.argmax() + 1} {step} with no time; a log needs `at`")
    latest = np.fmax(arrived, went).max(initial=-np.inf)
    days = (int(midnight(queue.day) / DAY) - columns["born"]).astype(np.uint16)
    record = Record.of(
        arrived,
        ages=(columns["age"], days),
        flags=(
            list(policy.flags),
            np.pad(columns["flags"], (0, len(states) - len(columns["flags"]))),
        ),
        policy=policy,
        outcomes=outcomes,
        until=np.where(outcomes == UNSERVED, latest, np.fmax(arrived, went)),
        services=unknown,
        setting="as recorded",
    )
    return Visits._of(record)
