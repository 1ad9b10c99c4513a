"""A live queue's two uses of a log: estimating a wait from one, and becoming one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._columns.times import MINUTE, day_number
from suavez._core import STATES, InputError
from suavez._policy import Policy
from suavez._visits.record import LEFT, SERVED, UNSERVED, Origin, People, Record
from suavez._visits.scenarios import rosters
from suavez._visits.visits import Visits
from suavez._visits.what_ifs.assumptions import assume
from suavez.notebook._tabulate import desk_column
from suavez.notebook._words import ENGLISH
from suavez.notebook.statistics import Quote

_NO_CORRECTION = (1.0, 1.0)
_OUTCOME_OF_STATE = {"waiting": UNSERVED, "served": SERVED, "left": LEFT, "no_show": LEFT}


def estimate(
    queue: _core.clinic_queue, ticket: Any, history: Visits, *, desks: Any, at: Any, seed: int
) -> Quote:
    if not isinstance(history, Visits):
        raise TypeError(f"history must be a Visits, not {type(history).__name__}")
    log = history._record
    assumptions = assume(log, seed, policy=Policy(queue._policy()))
    model = assumptions.model
    if desks is not None:
        roster = rosters.roster_for(log, desks)
    elif model is None:
        raise TypeError("give `desks`; only a recorded history that can be fitted has its own")
    elif isinstance(model.desks, Mapping) and queue.day in model.desks:
        roster = _core.DeskRoster(model.desks[queue.day])
    else:
        roster = _core.DeskRoster(model.usual_desks)
    waiting, ahead, median, p90, unserved = queue._estimate(
        ticket,
        history=assumptions.workload(),
        roster=roster,
        correction=_NO_CORRECTION if model is None else model.correction,
        at=at,
        seed=int(seed) % 2**64,
    )
    return Quote(waiting, ahead, median, p90, unserved, basis=assumptions.basis.title(ENGLISH))


def to_visits(queue: _core.clinic_queue) -> Visits:
    policy = Policy(queue._policy())
    columns = queue._to_columns(with_names=False)
    unknown = np.full(len(columns["state"]), np.nan)
    arrived = columns.get("arrived", unknown)
    called = columns.get("called", unknown)
    ended = columns.get("ended", unknown)
    outcomes = np.array([_OUTCOME_OF_STATE[state] for state in STATES])[columns["state"]]
    _refuse_untimed(np.isnan(arrived), "joined")
    _refuse_untimed(np.isnan(called) & (outcomes == SERVED), "was served")

    no_shows = (columns["state"] == STATES.index("no_show")) & ~np.isnan(called)
    until = np.where(np.isnan(called), np.fmax(arrived, ended), called)
    # Whoever is still waiting has waited until the last time that the queue knows.
    until[outcomes == UNSERVED] = columns.get("latest_time", np.nan)
    today = day_number(queue.day)
    days_old = (today - columns["born"]).astype(np.uint16)
    flags = (list(policy.flags), columns["flags"]) if policy.flags else None
    people = People.of(arrived, (columns["age"], days_old), flags)
    record = Record(
        people=people,
        policy=policy,
        groups=people.groups(policy),
        outcomes=outcomes.astype(np.uint8),
        until=until,
        services=(ended - called) / MINUTE,
        ended=np.where(no_shows, called, ended),
        no_shows=no_shows if no_shows.any() else None,
        origin=Origin.RECORDED,
    )
    if "desk" in columns:
        record.kept["desk"] = desk_column(*columns["desk"])
    return Visits._of(record.in_order_of_arrival())


def _refuse_untimed(untimed: NDArray[np.bool_], step: str) -> None:
    if untimed.any():
        raise InputError(f"ticket {untimed.argmax() + 1} {step} with no time; a log needs `at`")
