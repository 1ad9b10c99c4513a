"""`clinic_queue.simulate`: one day under the statement's rule, at desks that never close."""

from datetime import date
from typing import Any

import numpy as np

from suavez import _core
from suavez._columns import times
from suavez._columns.columns import column
from suavez._columns.times import DAY, MINUTE, Floats
from suavez._warning import warn
from suavez.notebook.waits import Waits

_FAR_DAYS = 90
"""An arrival that is further than this from the day of the ages gets a warning."""


def simulate(
    empty: _core.clinic_queue, births: Any, arrivals: Any, service: Any, desks: int, order: str
) -> Waits:
    """`empty` is a queue with the day and the thresholds."""
    if order not in ("priority", "fifo"):
        raise ValueError(f'order must be "priority" or "fifo", not {order!r}')
    arrived, are_instants = _core.read_arrivals(
        times.time_column(arrivals, "arrival time"), empty.day
    )
    minutes = (arrived - arrived.min(initial=np.inf)) / MINUTE if are_instants else arrived
    if times.is_one_value(service):
        services = np.full(len(minutes), times.length(service, "service"))
    else:
        services = times.lengths(service, "service time")
    columns = empty._simulate(
        column(births, "births"), minutes, services, desks, order == "priority"
    )
    if are_instants and len(arrived) > 0:
        _warn_if_far(arrived, empty.day)
    columns |= {"arrival": minutes, "service": services}
    return Waits(columns, desks=int(desks), order=order, from_first=are_instants)


def _warn_if_far(arrived: Floats, day: date) -> None:
    for arrival_day in int(arrived.min() // DAY), int(arrived.max() // DAY):
        if abs(arrival_day - times.day_number(day)) > _FAR_DAYS:
            warn(
                f"someone arrives on {np.datetime64(arrival_day, 'D')}, but every age is counted "
                f"on {day}; suavez.Visits counts each age on the day of the visit"
            )
            return
