"""Checks that two ways agree, times them in turn, and prints the medians as a table."""

import gc
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np

Work = Callable[[], Any]
_SECONDS_A_ROW, _FEWEST_ROUNDS, _MOST_ROUNDS = 3, 5, 201


def _same(ours: Any, theirs: Any) -> bool:
    return bool(np.array_equal(ours, theirs) if isinstance(ours, np.ndarray) else ours == theirs)


def medians(*works: Work) -> list[float]:
    """Seconds. The collector is off, which spares the Python peers most."""
    times: list[list[float]] = [[] for _ in works]
    gc.collect()
    gc.disable()
    while (rounds := len(times[0])) < _FEWEST_ROUNDS or (
        rounds < _MOST_ROUNDS and sum(map(sum, times)) < _SECONDS_A_ROW
    ):
        for work, spent in zip(works, times, strict=True):
            start = perf_counter()
            work()
            spent.append(perf_counter() - start)
    gc.enable()
    return [median(spent) for spent in times]


@dataclass
class Board:
    nanoseconds: dict[tuple[str, int], float] = field(default_factory=dict)
    misses: list[str] = field(default_factory=list)

    def section(self, title: str, *columns: str) -> None:
        columns = columns or (
            "Work",
            "Against",
            "People",
            "suavez, ns",
            "Peer, ns",
            "Ratio",
            "Must",
        )
        print(f"\n### {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)

    def race(
        self,
        work: str,
        peer: str,
        size: int,
        ours: Work,
        theirs: Work,
        must: float | None = None,
        agree: Callable[[Any, Any], bool] = _same,
    ) -> None:
        if not agree(ours(), theirs()):
            raise SystemExit(f"{work} and {peer} disagree")
        self.report(work, peer, size, *medians(ours, theirs), must)

    def report(
        self, work: str, peer: str, size: int, ours: float, theirs: float, must: float | None
    ) -> None:
        """A row, from the two times in seconds."""
        our_time, their_time = 1e9 * ours / size, 1e9 * theirs / size
        self.nanoseconds[work, size], ratio = our_time, their_time / our_time
        target = self.judge(f"{work} against {peer}", ratio >= must, f"{must}x") if must else ""
        cells = work, peer, f"{size:,}", f"{our_time:,.1f}", f"{their_time:,.1f}", f"{ratio:.1f}x"
        print(f"| {' | '.join(cells)} | {target} |", flush=True)

    def at_most(self, what: str, value: float, limit: float | None) -> None:
        target = self.judge(what, value <= limit, str(limit)) if limit else ""
        print(f"| {what} | {value:.1f} | {target} |", flush=True)

    def judge(self, what: str, holds: bool, target: str) -> str:
        self.misses += [] if holds else [what]
        return target if holds else f"{target} MISSED"
