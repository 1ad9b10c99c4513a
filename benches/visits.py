"""Replaying and staffing a year, against Ciw and a plain loop. Reading the log is not timed."""

from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
from peers.plain import heapq_replay
from peers.with_ciw import ciw_replay
from race import Board, Work, medians

from suavez import Policy, Visits

_REPLAYED, _STAFFED, _PATIENCE, _SERVICE = 200_000, 50_000, 60.0, 10.0
_SHAPE = {0: 0.35, 7: 1.8, 11: 1.3, 17: 0.9, 22: 0.4}
"""Each stretch's rate over the day's mean."""


class _Year:
    """A clinic that never closes, with desks for a little over its load."""

    def __init__(self, size: int, years: float = 1) -> None:
        rate = size / (365 * 24) / np.average([*_SHAPE.values()], weights=np.diff([*_SHAPE, 24]))
        self.shifts = {
            60 * h: round(1.1 * rate * x * _SERVICE / 60 + 0.5) for h, x in _SHAPE.items()
        }
        self.desks = {f"{minute // 60:02}:00": desks for minute, desks in self.shifts.items()}
        table = Visits.generate(
            round(365 * years),
            {f"{hour:02}:00": rate * share for hour, share in _SHAPE.items()},
            _SERVICE,
            seed=1,
        ).to_pandas()
        random = np.random.default_rng(2)
        # Ciw breaks ties at random, so there are none.
        table["arrived"] += (np.arange(len(table)) * 7 % 10**6).astype("m8[us]")
        table = table.sort_values("arrived").assign(pregnant=random.random(len(table)) < 0.05)
        self.log = Visits.from_frame(
            table, called=None, flags={"pregnant": "pregnant"}, policy=Policy.brazil()
        )
        minutes = (table["arrived"] - table["arrived"].iloc[0].normalize()) / np.timedelta64(1, "m")
        self.columns = minutes, table["service"], self.log.to_pandas()["group"].cat.codes

    def replay(self) -> Visits:
        return self.log.replay(self.desks, patience=_PATIENCE)

    def staffing(self) -> dict[str, int]:
        return self.log.staffing(within=30, share=0.9, patience=_PATIENCE)

    def peer(self, replay: Work, shifts: dict[int, int] | None = None) -> Work:
        lists = [column.tolist() for column in self.columns]
        return partial(replay, *lists, shifts or self.shifts, _PATIENCE)


def _agree(ours: Visits, theirs: list[float | None]) -> bool:
    waits = ours.to_pandas()["wait"].to_numpy()
    return bool(np.allclose(waits, np.array(theirs, float), rtol=0, atol=1e-4, equal_nan=True))


def _against_ciw(board: Board, work: str, year: _Year, ours: Work, must: float) -> None:
    """Ciw takes too long to be run more than once."""
    theirs = year.peer(ciw_replay)
    start = perf_counter()
    theirs()
    their_time = perf_counter() - start
    board.report(work, "one run of Ciw", len(year.log), medians(ours)[0], their_time, must)


def visits(board: Board, _: Path) -> None:
    # With shifts Ciw has a rule of its own, so the results are compared at a fixed number of desks.
    small = _Year(25_000)
    if not _agree(small.log.replay(1, patience=_PATIENCE), small.peer(ciw_replay, {0: 1})()):
        raise SystemExit("`replay` and Ciw disagree")
    board.section("A year of visits")
    busy, calm = _Year(_REPLAYED), _Year(_STAFFED)
    board.race("`replay`", "heapq", len(busy.log), busy.replay, busy.peer(heapq_replay), 10, _agree)
    _against_ciw(board, "`replay`", busy, busy.replay, 100)
    _against_ciw(board, "`staffing`", calm, calm.staffing, 1)

    board.section("Their growth", "Figure", "Measured", "At most")
    # A calm clinic has one desk for most of the day, and so fewer hours for `staffing` to try.
    month = _Year(_STAFFED * 10, years=0.1)
    for work, how, smaller, larger, limit in [
        ("replay", "days", busy, _Year(_REPLAYED, years=10), 2),
        ("replay", "visits a day", busy, _Year(10 * _REPLAYED), 2),
        ("staffing", "days", calm, _Year(_STAFFED, years=10), 2),
        ("staffing", "visits a day, from 1,400", month, _Year(_STAFFED * 100, years=0.1), 2),
        ("staffing", "visits a day, from 140", calm, _Year(10 * _STAFFED), None),
    ]:
        small_time, large_time = medians(getattr(smaller, work), getattr(larger, work))
        growth = (large_time / len(larger.log)) / (small_time / len(smaller.log))
        board.at_most(f"`{work}`: time per visit with ten times the {how}", growth, limit)
