"""Replaying, calibrating and staffing a year, against Ciw and a loop. Reading is not timed."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from time import perf_counter

import numpy as np
from logs import lowest_free_desks
from peers.plain import heapq_replay
from peers.with_ciw import ciw_replay
from race import Board, Race, Work, medians

from suavez import Policy, Visits

_REPLAYED, _STAFFED = 200_000, 50_000
"""Visits in a year."""
_PATIENCE_MINUTES = 60.0
_SERVICE_MINUTES = 10.0
_PAUSE_MINUTES = 1.0
_WEEKLY_STAFFING = '`staffing(by="weekday", each="hour")`'
_RELATIVE_RATES = {0: 0.35, 7: 1.8, 11: 1.3, 17: 0.9, 22: 0.4}
"""How busy each shift is, by the hour at which it starts."""


class _Clinic:
    """The log of a clinic that never closes, with desks for a little over its load."""

    def __init__(self, visits_a_year: int, years: float = 1) -> None:
        rates = _hourly_rates(visits_a_year)
        self.desks = {f"{hour:02}:00": _desks_for(rate) for hour, rate in rates.items()}
        self.shifts = {60 * hour: _desks_for(rate) for hour, rate in rates.items()}
        """The same desks, by the minute of the day, as the peers take them."""
        table = Visits.generate(
            days=round(365 * years),
            per_hour={f"{hour:02}:00": rate for hour, rate in rates.items()},
            service=_SERVICE_MINUTES,
            seed=1,
        ).to_pandas()
        # Ciw breaks ties at random, so each arrival moves by its own fraction of a second.
        table["arrived"] += (np.arange(len(table)) * 7 % 10**6).astype("m8[us]")
        table = table.sort_values("arrived")
        table["pregnant"] = np.random.default_rng(2).random(len(table)) < 0.05
        self.log = Visits.from_frame(
            table, called=None, flags={"pregnant": "pregnant"}, policy=Policy.brazil()
        )
        first_midnight = table["arrived"].iloc[0].normalize()
        self._arrivals = (table["arrived"] - first_midnight) / np.timedelta64(1, "m")
        self._service = table["service"]
        self._groups = self.log.to_pandas()["group"].cat.codes

    def replay(self) -> Visits:
        return self.log.replay(self.desks, patience=_PATIENCE_MINUTES)

    def staffing(self) -> dict[str, int]:
        return self.log.staffing(within=30, share=0.9, patience=_PATIENCE_MINUTES)

    def weekly_staffing(self) -> dict[str, dict[str, int]]:
        return self.log.staffing(within=30, patience=_PATIENCE_MINUTES, by="weekday", each="hour")

    @cached_property
    def recorded(self) -> Visits:
        """The log as a clinic would record it, with pauses, walk-outs and who served whom."""
        patience = np.random.default_rng(3).exponential(_PATIENCE_MINUTES, len(self.log))
        table = self.log.replay(self.desks, pause=_PAUSE_MINUTES, patience=patience).to_pandas()
        served = table.dropna(subset="called").sort_values("called")
        table.loc[served.index, "desk"] = lowest_free_desks(served["called"], served["ended"])
        table["pregnant"] = table["group"] == "priority"
        return Visits.from_frame(table, flags={"pregnant": "pregnant"}, policy=Policy.brazil())

    @cached_property
    def recorded_with_delays(self) -> Visits:
        run = self.log.replay(
            self.desks, pause=_PAUSE_MINUTES, delay=3, mean_patience=_PATIENCE_MINUTES
        )
        return Visits.from_frame(run.to_pandas(), policy=Policy.brazil())

    def calibrate(self) -> Visits:
        return self.recorded.calibrate(within=15)

    def peer(self, replay: Callable[..., object], shifts: dict[int, int] | None = None) -> Work:
        """A peer's replay of this log, with its lists made beforehand."""
        return partial(
            replay,
            arrivals=self._arrivals.tolist(),
            service=self._service.tolist(),
            groups=self._groups.tolist(),
            shifts=shifts or self.shifts,
            patience=_PATIENCE_MINUTES,
        )


def _hourly_rates(visits_a_year: int) -> dict[int, float]:
    shift_hours = np.diff([*_RELATIVE_RATES, 24])
    mean = np.average(list(_RELATIVE_RATES.values()), weights=shift_hours)
    scale = visits_a_year / (365 * 24) / mean
    return {hour: scale * relative for hour, relative in _RELATIVE_RATES.items()}


def _desks_for(hourly_rate: float) -> int:
    """A tenth more than the load, rounded up."""
    return round(1.1 * hourly_rate * _SERVICE_MINUTES / 60 + 0.5)


def _agree(ours: Visits, theirs: list[float | None]) -> bool:
    waits = ours.to_pandas()["wait"].to_numpy()
    return bool(np.allclose(waits, np.array(theirs, float), rtol=0, atol=1e-4, equal_nan=True))


def _against_ciw(board: Board, work: str, clinic: _Clinic, ours: Work, must: float) -> None:
    """Ciw takes too long to be run more than once."""
    theirs = clinic.peer(ciw_replay)
    start = perf_counter()
    theirs()
    their_time = perf_counter() - start
    (our_time,) = medians(ours)
    size = len(clinic.log)
    board.report(
        work, peer="one run of Ciw", size=size, ours=our_time, theirs=their_time, must=must
    )


def _check_ciw_agrees() -> None:
    """Ciw has its own rule for a change of shift, so the two are compared with one desk all day."""
    clinic = _Clinic(25_000)
    theirs = clinic.peer(ciw_replay, shifts={0: 1})
    if not _agree(clinic.log.replay(1, patience=_PATIENCE_MINUTES), theirs()):
        raise SystemExit("`replay` and Ciw disagree")


def visits(board: Board, _: Path) -> None:
    _check_ciw_agrees()
    board.table_of_races("A year of visits")
    busy, calm = _Clinic(_REPLAYED), _Clinic(_STAFFED)
    race = Race("`replay`", busy.replay, "heapq", busy.peer(heapq_replay), agree=_agree)
    board.run(race, size=len(busy.log), must=10)
    _against_ciw(board, "`replay`", busy, busy.replay, must=100)
    _against_ciw(board, "`staffing`", calm, calm.staffing, must=1)
    _against_ciw(board, _WEEKLY_STAFFING, calm, calm.weekly_staffing, must=1)
    _against_ciw(board, "`calibrate`", calm, calm.calibrate, must=2)
    delayed = calm.recorded_with_delays
    _against_ciw(board, "`calibrate`, where people are delayed", calm, delayed.calibrate, must=2)

    board.table_of_bounds("Their growth")
    # A calm clinic has one desk for most of the day, and so fewer hours for `staffing` to try.
    month = _Clinic(_STAFFED * 10, years=0.1)
    decade, ten_times_as_busy = _Clinic(_STAFFED, years=10), _Clinic(10 * _STAFFED)
    for work, what_grows, smaller, larger, limit in [
        ("replay", "days", busy, _Clinic(_REPLAYED, years=10), 2),
        ("replay", "visits a day", busy, _Clinic(10 * _REPLAYED), 2),
        ("staffing", "days", calm, decade, 2),
        ("staffing", "visits a day, from 1,400", month, _Clinic(_STAFFED * 100, years=0.1), 2),
        ("staffing", "visits a day, from 140", calm, ten_times_as_busy, 2),
        ("weekly_staffing", "days", calm, decade, 2),
        ("weekly_staffing", "visits a day", calm, ten_times_as_busy, 2),
        ("calibrate", "days", calm, decade, 2),
        ("calibrate", "visits a day", calm, ten_times_as_busy, 2),
    ]:
        small_time, large_time = medians(getattr(smaller, work), getattr(larger, work))
        growth = (large_time / len(larger.log)) / (small_time / len(smaller.log))
        name = _WEEKLY_STAFFING if work == "weekly_staffing" else f"`{work}`"
        board.at_most(f"{name}: time per visit with ten times the {what_grows}", growth, limit)
