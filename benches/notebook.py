"""The table, the statistics and the simulation against plain Python, from birth dates to result."""

from dataclasses import astuple
from pathlib import Path

import inputs
import numpy as np
from inputs import DAY
from peers import plain
from race import Board, Work, medians

from suavez import clinic_queue

_SIZE, _DESKS = 200_000, 3


def _contests(size: int) -> dict[str, tuple[Work, str, Work, object]]:
    births, rng = inputs.births(size), np.random.default_rng(5)
    arrivals, service = rng.exponential(1, size).cumsum(), rng.exponential(0.8 * _DESKS, size)
    dates, times = births.tolist(), (arrivals.tolist(), service.tolist())

    def queue() -> clinic_queue:
        return clinic_queue.from_frame({"born": births}, DAY)

    def same_table(_: object, theirs: dict) -> bool:
        return queue().to_dict() == theirs

    def table(export: str) -> tuple[Work, str, Work, object]:
        return (
            lambda: getattr(queue(), export)(),
            "sortedcontainers",
            lambda: plain.queue_table(dates),
            same_table,
        )

    return {
        **{f"`{export}()`": table(export) for export in ("to_pandas", "to_polars", "to_dict")},
        "`stats()`": (
            lambda: queue().stats(),
            "sortedcontainers",
            lambda: plain.queue_statistics(dates),
            lambda ours, theirs: (
                {name: astuple(group) for name, group in ours.groups.items()} == theirs
            ),
        ),
        "`simulate`": (
            lambda: clinic_queue.simulate(DAY, births, arrivals, service, _DESKS).wait,
            "heapq",
            lambda: plain.heapq_waits(dates, *times, _DESKS),
            lambda ours, theirs: np.allclose(ours, theirs, rtol=0, atol=1e-7),
        ),
    }


def notebook(board: Board, _: Path) -> None:
    board.section("Notebook methods")
    for work, (ours, peer, theirs, agree) in _contests(_SIZE).items():
        board.race(work, peer, _SIZE, ours, theirs, 10, agree)
    board.section("Their growth", "Figure", "Measured", "At most")
    for work, (ours, *_) in _contests(10 * _SIZE).items():
        growth = 1e9 * medians(ours)[0] / (10 * _SIZE) / board.nanoseconds[work, _SIZE]
        board.at_most(
            f"{work}: time per person at {10 * _SIZE:,} over that at {_SIZE:,}", growth, 2
        )
