"""The table, the statistics and the simulation against plain Python, from birth dates to result."""

from dataclasses import astuple
from pathlib import Path
from typing import Any

import inputs
import numpy as np
from inputs import DAY
from peers import plain
from race import Board, Race, medians

from suavez import clinic_queue

_SMALL, _LARGE = 200_000, 2_000_000
_DESKS = 3


def _races(size: int) -> list[Race]:
    births = inputs.births(size)
    rng = np.random.default_rng(5)
    arrivals = rng.exponential(1, size).cumsum()
    service = rng.exponential(0.8 * _DESKS, size)
    # The peers get lists, which are their quickest input.
    birth_list, arrival_list, service_list = births.tolist(), arrivals.tolist(), service.tolist()

    def queue() -> clinic_queue:
        return clinic_queue.from_frame({"born": births}, DAY)

    def export(method: str) -> Race:
        return Race(
            work=f"`{method}()`",
            ours=lambda: getattr(queue(), method)(),
            peer="sortedcontainers",
            theirs=lambda: plain.queue_table(birth_list),
            agree=lambda _, theirs: queue().to_dict() == theirs,
        )

    def same_statistics(ours: Any, theirs: dict[str, tuple]) -> bool:
        return {name: astuple(group) for name, group in ours.groups.items()} == theirs

    return [
        export("to_pandas"),
        export("to_polars"),
        export("to_dict"),
        Race(
            work="`stats()`",
            ours=lambda: queue().stats(),
            peer="sortedcontainers",
            theirs=lambda: plain.queue_statistics(birth_list),
            agree=same_statistics,
        ),
        Race(
            work="`simulate`",
            ours=lambda: clinic_queue.simulate(DAY, births, arrivals, service, _DESKS).wait,
            peer="heapq",
            theirs=lambda: plain.heapq_waits(birth_list, arrival_list, service_list, _DESKS),
            agree=lambda ours, theirs: np.allclose(ours, theirs, rtol=0, atol=1e-7),
        ),
    ]


def notebook(board: Board, _: Path) -> None:
    board.table_of_races("Notebook methods")
    for race in _races(_SMALL):
        board.run(race, size=_SMALL, must=10)
    board.table_of_bounds("Their growth")
    for race in _races(_LARGE):
        (seconds,) = medians(race.ours)
        growth = (1e9 * seconds / _LARGE) / board.nanoseconds[race.work, _SMALL]
        what = f"{race.work}: time per person at {_LARGE:,} over that at {_SMALL:,}"
        board.at_most(what, growth, 2)
