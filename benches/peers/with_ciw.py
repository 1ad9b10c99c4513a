"""A trace of visits through Ciw."""

from math import inf

import ciw
import numpy as np


def ciw_replay(
    arrivals: list[float],
    service: list[float],
    groups: list[int],
    shifts: dict[int, int],
    patience: float,
) -> list[float | None]:
    """As `plain.heapq_replay`, except that Ciw opens a new shift beside the desks in overtime."""
    rows = {str(group): np.flatnonzero(np.equal(groups, group)) for group in sorted(set(groups))}
    came = {name: np.take(arrivals, own) for name, own in rows.items()}

    class Recorded(ciw.dists.Distribution):
        def sample(self, t: float | None = None, ind: ciw.Individual = None) -> float:
            return service[ind.id_number - 1]  # Ciw numbers people from 1 as they come

    desks = list(shifts.values())
    shift_ends = [*list(shifts)[1:], 1440]
    servers = ciw.Schedule(desks, shift_ends) if len(desks) > 1 else desks[0]
    network = ciw.create_network(
        arrival_distributions={
            name: [ciw.dists.Sequential([*np.diff(times, prepend=0).tolist(), inf])]
            for name, times in came.items()
        },
        service_distributions={name: [Recorded()] for name in rows},
        reneging_time_distributions={name: [ciw.dists.Deterministic(patience)] for name in rows},
        priority_classes={name: place for place, name in enumerate(rows)},
        number_of_servers=[servers],
    )
    simulation = ciw.Simulation(network)
    simulation.simulate_until_max_time(arrivals[-1] + 1440)
    waits: list[float | None] = [None] * len(arrivals)
    for record in simulation.get_all_records(only=["service"]):
        waits[record.id_number - 1] = record.waiting_time
    return waits
