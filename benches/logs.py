"""Reading a log and summing it up, against the same figures in pandas and polars."""

import subprocess
import sys
from functools import cache, partial
from heapq import heappop, heappush
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from peers import with_frames
from race import Board, Race, medians

from suavez import Visits

_SIZE = 500_000
_WITHIN = 15
_DAY_FIRST = "%d/%m/%Y %H:%M:%S"
_TIMES = ["arrived", "called", "ended"]
_BY = {
    "overall": [],
    "by day": ["day"],
    "by weekday and hour": ["weekday", "hour"],
    "by a kept column": ["unit"],
}


@cache
def ticket_log(size: int) -> pd.DataFrame:
    """A log as a ticket system exports it, with times to the second, a `desk` and a `unit`.

    It covers up to a year, and its desks are nine tenths busy.
    """
    days = min(365, size // 100)
    per_hour = size / days / 10
    desks = round(per_hour * 10 / 60 / 0.9 + 0.5)
    people = Visits.generate(days, {"07:00": per_hour, "17:00": 0}, service=10, seed=1)
    run = people.replay({"07:00": desks}, delay=2, mean_patience=60)
    table = run.to_pandas()[[*_TIMES, "waited_until"]]
    table["ended"] = table["ended"].fillna(table.pop("waited_until"))
    table = table.apply(lambda times: times.dt.floor("s"))
    served = table.dropna().sort_values("called")
    names = [f"Guichê {number}" for number in lowest_free_desks(served["called"], served["ended"])]
    table["desk"] = pd.Series(names, served.index)
    units = ["Centro", "Norte", "Sul", "Leste", "Oeste"]
    table["unit"] = np.random.default_rng(2).choice(units, len(table))
    return table


def lowest_free_desks(calls: pd.Series, ends: pd.Series) -> list[int]:
    """Given the visits in order of call, give each the desk of the lowest number that is free."""
    free: list[int] = []
    busy: list[tuple[int, int]] = []
    desks = []
    for call, end in zip(calls.astype("int64"), ends.astype("int64"), strict=True):
        while busy and busy[0][0] <= call:
            heappush(free, heappop(busy)[1])
        desks.append(heappop(free) if free else len(busy) + 1)
        heappush(busy, (end, desks[-1]))
    return desks


def _same_figures(ours: Any, theirs: Any) -> bool:
    table = ours.to_pandas()
    names = [name for name in with_frames.FIGURES if name in theirs.columns]
    return all(np.allclose(table[name], theirs[name].to_numpy(), equal_nan=True) for name in names)


def _read_and_sum_up(frame: Any) -> Any:
    return Visits.from_frame(frame).stats(["weekday", "hour"], within=_WITHIN)


def _races(size: int) -> list[tuple[Race, float]]:
    """Return each race, with its "must"."""
    in_pandas = ticket_log(size)
    in_polars = pl.from_pandas(in_pandas)
    as_text = in_polars.select(pl.col(_TIMES).dt.strftime(_DAY_FIRST))
    races = []
    for name, frame, peer, must in [
        ("pandas", in_pandas, with_frames.pandas_by_weekday_and_hour, 1.5),
        ("polars", in_polars, with_frames.polars_by_weekday_and_hour, 0.5),
    ]:
        work = f"`from_frame` on {name}, then `stats` by weekday and hour"
        ours, theirs = partial(_read_and_sum_up, frame), partial(peer, frame, _WITHIN)
        races.append((Race(work, ours, name, theirs, _same_figures), must))

    log = Visits.from_frame(in_polars, keep="unit")
    prepared = with_frames.with_calendar(log.to_polars())
    for name, by in _BY.items():
        ours = partial(log.stats, by, within=_WITHIN)
        theirs = partial(with_frames.polars_figures, prepared, by, _WITHIN)
        races.append((Race(f"`stats` {name}", ours, "polars", theirs, _same_figures), 1))

    parsing = Race(
        "`from_frame` on day-first text",
        partial(Visits.from_frame, as_text),
        "polars, told the format",
        lambda: as_text.select(pl.col(_TIMES).str.to_datetime(_DAY_FIRST)),
        agree=lambda ours, theirs: ours.to_polars().select(_TIMES).equals(theirs),
    )
    return [*races, (parsing, 0.7)]


def _peak_bytes_per_visit(size: int, folder: Path) -> float:
    path = folder / "log.arrow"
    pl.from_pandas(ticket_log(size)).write_ipc(path)
    command = [sys.executable, Path(__file__).with_name("memory.py"), path]
    return float(subprocess.check_output(command))


def logs(board: Board, folder: Path) -> None:
    board.table_of_races("Reading a log and summing it up")
    size = len(ticket_log(_SIZE))
    for race, must in _races(_SIZE):
        board.run(race, size=size, must=must)

    board.table_of_bounds("Their growth")
    for race, _must in _races(10 * _SIZE):
        (seconds,) = medians(race.ours)
        nanoseconds = 1e9 * seconds / len(ticket_log(10 * _SIZE))
        growth = nanoseconds / board.nanoseconds[race.work, size]
        board.at_most(f"{race.work}: time per visit with ten times the visits", growth, 2)
    small, large = (_peak_bytes_per_visit(size, folder) for size in (_SIZE, 10 * _SIZE))
    work = "`from_frame`, then `stats`: peak bytes per visit"
    board.at_most(f"{work}, {_SIZE:,}", small, None)
    board.at_most(f"{work} with ten times the visits", large / small, 1.5)
