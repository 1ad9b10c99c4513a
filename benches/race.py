"""Checks that two ways agree, times them in turn, and prints the medians as a table."""

import gc
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

Work = Callable[[], Any]

_SECONDS_A_ROW = 3
_FEWEST_ROUNDS, _MOST_ROUNDS = 5, 201


def _same(ours: Any, theirs: Any) -> bool:
    return bool(np.array_equal(ours, theirs) if isinstance(ours, np.ndarray) else ours == theirs)


class Race(NamedTuple):
    """A named piece of work, as suavez does it and as a named peer does."""

    work: str
    ours: Work
    peer: str
    theirs: Work
    agree: Callable[[Any, Any], bool] = _same
    """Whether our result and the peer's are the same."""


def medians(*works: Work, most_rounds: int = _MOST_ROUNDS) -> list[float]:
    """Each work's median seconds. The collector is off, which helps the Python peers most."""
    times: list[list[float]] = [[] for _ in works]
    gc.collect()
    gc.disable()
    for rounds in range(1, most_rounds + 1):
        for work, spent in zip(works, times, strict=True):
            start = perf_counter()
            work()
            spent.append(perf_counter() - start)
        if rounds >= _FEWEST_ROUNDS and sum(map(sum, times)) >= _SECONDS_A_ROW:
            break
    gc.enable()
    return [median(spent) for spent in times]


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


@dataclass
class Board:
    """Prints the tables, and remembers what later rows and the exit status need."""

    nanoseconds: dict[tuple[str, int], float] = field(default_factory=dict)
    """Our time per person, by the work's name and the number of people."""
    misses: list[str] = field(default_factory=list)

    def table(self, title: str, columns: list[str]) -> None:
        print(f"\n### {title}\n")
        print_row(*columns)
        print("|---" * len(columns) + "|", flush=True)

    def table_of_races(self, title: str) -> None:
        """Starts a table whose rows come from `run` and `report`."""
        self.table(title, ["Work", "Against", "People", "suavez, ns", "Peer, ns", "Ratio", "Must"])

    def table_of_bounds(self, title: str) -> None:
        """Starts a table whose rows come from `at_most`."""
        self.table(title, ["Figure", "Measured", "At most"])

    def run(self, race: Race, *, size: int, must: float | None) -> None:
        """`must` is how many times faster than the peer we have to be, if there is a target."""
        if not race.agree(race.ours(), race.theirs()):
            raise SystemExit(f"{race.work} and {race.peer} disagree")
        ours, theirs = medians(race.ours, race.theirs)
        self.report(race.work, peer=race.peer, size=size, ours=ours, theirs=theirs, must=must)

    def report(
        self, work: str, *, peer: str, size: int, ours: float, theirs: float, must: float | None
    ) -> None:
        """Prints a race's row, from the two times in seconds."""
        our_time, their_time = 1e9 * ours / size, 1e9 * theirs / size
        self.nanoseconds[work, size] = our_time
        ratio = their_time / our_time
        target = self.target(f"{work} against {peer}", ratio >= must, f"{must}x") if must else ""
        times = f"{our_time:,.1f}", f"{their_time:,.1f}"
        print_row(work, peer, f"{size:,}", *times, f"{ratio:.1f}x", target)

    def at_most(self, what: str, value: float, limit: float | None) -> None:
        target = self.target(what, value <= limit, str(limit)) if limit else ""
        print_row(what, f"{value:.1f}" if value >= 0.5 else f"{value:.3f}", target)

    def target(self, what: str, is_met: bool, text: str) -> str:
        """The cell that shows a target. A miss is marked in it, and remembered."""
        if is_met:
            return text
        self.misses.append(what)
        return f"{text} MISSED"
