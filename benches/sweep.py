"""Every public method, on a small input and a large one, beside the plain way. It has no "must".

`python benches/sweep.py 'lifeboat.*polars' 50000` runs the rows that match, at the sizes given.
From Python, that is `measure("lifeboat.*polars", [50_000])`.
"""

import gc
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from race import Board, Race, medians, print_row
from sweep_rows import PROTOCOLS, SUBJECTS

import suavez
from suavez.notebook import dropped, figures, report, statistics, waits

_SIZES = 2_000, 500_000
_LONGEST_REPEATED = 0.5
"""Seconds for one round of both sides."""
_WORST = 20
_NOTICEABLE_SECONDS = 0.01
_NEED_NO_ROW = {
    *("sbc.solve", "lifeboat.solve", "clinic_queue.solve"),  # the part `targets` times these
    *("QueueStats.__hash__", "WaitStats.__hash__"),  # they hold a dict, so these raise
}
_COLUMNS = ["Work", "Against", "Rows", "suavez, ms", "Peer, ms", "Ratio"]


class Timing(NamedTuple):
    work: str
    peer: str
    size: int
    ours: float
    theirs: float | None

    @property
    def ratio(self) -> float:
        return float("inf") if self.theirs is None else self.theirs / self.ours

    def show(self) -> None:
        their_time = ratio = ""
        if self.theirs is not None:
            their_time, ratio = f"{1e3 * self.theirs:,.4f}", f"{self.ratio:,.3f}x"
        our_time = f"{1e3 * self.ours:,.4f}"
        print_row(self.work, self.peer, f"{self.size:,}", our_time, their_time, ratio)


def _timed(race: Race, size: int) -> Timing:
    """The round that checks the results is the only one, if there is no time for another."""
    works = [race.ours, race.theirs] if race.peer else [race.ours]
    results: list[Any] = []
    seconds = medians(*(lambda work=work: results.append(work()) for work in works), most_rounds=1)
    if race.peer and not race.agree(*results):
        raise SystemExit(f"{race.work} and {race.peer} disagree")
    results.clear()
    if sum(seconds) < _LONGEST_REPEATED:
        rounds = 3 if sum(seconds) > _NOTICEABLE_SECONDS else 9
        seconds = medians(*works, most_rounds=rounds)
    return Timing(race.work, race.peer, size, seconds[0], seconds[1] if race.peer else None)


def measure(pattern: str = "", sizes: Sequence[int] = _SIZES) -> list[Timing]:
    """Time and print the rows in whose work and peer the regular expression is found."""
    timings = []
    for size in sizes:
        for races in SUBJECTS:
            for race in races(size):
                if re.search(pattern, f"{race.work} {race.peer}"):
                    # Otherwise each row would begin by searching millions of inputs for garbage.
                    gc.freeze()
                    timings.append(_timed(race, size))
                    timings[-1].show()
            gc.unfreeze()
    return timings


def _public_methods() -> Iterator[str]:
    """Fields and properties are not among them. Each class has one row that reads them all."""
    for module in suavez, dropped, figures, report, statistics, waits:
        for name in module.__all__:
            cls = getattr(module, name)
            if not isinstance(cls, type) or issubclass(cls, Exception):
                continue
            for method in dir(cls):
                value = getattr(cls, method)
                is_public = not method.startswith("_") or method in PROTOCOLS
                if is_public and callable(value) and value is not getattr(object, method, None):
                    yield f"{name}.{method}"


def sweep(board: Board, _: Path) -> None:
    board.table("Every public method", _COLUMNS)
    timings = measure()
    noticeable = [each for each in timings if each.ours >= _NOTICEABLE_SECONDS]
    for title, rows in ("The worst ratios", timings), ("The worst that take 10 ms", noticeable):
        board.table(title, _COLUMNS)
        for timing in sorted(rows, key=lambda each: each.ratio)[:_WORST]:
            timing.show()
    raced = [each for each in timings if each.theirs is not None]
    slower = sum(each.ratio < 1 for each in raced)
    print(f"\nOf {len(timings)} rows, {len(raced)} have a peer, and {slower} are below 1x.")
    timed = set()
    for each in timings:
        name, methods = re.match(r"`(\w+)\.([^`]+)`", each.work).groups()
        timed |= {f"{name}.{method}" for method in methods.split(", ")}
    untimed = [each for each in _public_methods() if each not in timed | _NEED_NO_ROW]
    print(f"Public methods with no row: {', '.join(untimed) or 'none'}.")


if __name__ == "__main__":
    measure("".join(sys.argv[1:2]), [int(size) for size in sys.argv[2:]] or _SIZES)
