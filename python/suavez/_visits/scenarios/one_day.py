"""`clinic_queue.simulate`: one day under the statement's rule, at desks that never close."""

from typing import Any

import numpy as np

from suavez import _core
from suavez._columns import times
from suavez._columns.columns import column
from suavez._columns.times import DAY, MINUTE
from suavez.notebook._words import UNLIMITED_DESKS
from suavez.notebook.waits import Waits

_FAR_DAYS = 90
"""An arrival that is further than this from the day of the ages is refused."""


def simulate(
    empty: _core.clinic_queue, births: Any, arrivals: Any, service: Any, desks: Any, order: str
) -> Waits:
    """`empty` is a queue with the day and the thresholds."""
    if order not in ("priority", "fifo"):
        raise ValueError(f'order must be "priority" or "fifo", not {order!r}')
    arrived, are_instants = _core.read_arrivals(
        times.time_column(arrivals, "arrival time"), empty.day
    )
    if are_instants:
        _core.refuse_any(
            np.abs(arrived // DAY - times.day_number(empty.day)) > _FAR_DAYS,
            f"the arrival is over {_FAR_DAYS} days from {empty.day}, on which every age is "
            "counted; correct one of the two, or use suavez.Visits, which counts each age on the "
            "day of the visit",
        )
    minutes = (arrived - arrived.min(initial=np.inf)) / MINUTE if are_instants else arrived
    if times.is_one_value(service):
        services = np.full(len(minutes), times.length(service, "service"))
    else:
        services = times.lengths(service, "service time")
    columns = empty._simulate(
        column(births, "births"), minutes, services, desks, order == "priority"
    )
    columns |= {"arrival": minutes, "service": services}
    count = UNLIMITED_DESKS if desks == np.inf else int(desks)
    return Waits(columns, desks=count, order=order, from_first=are_instants)
