"""How near `compare` comes to the truth, on clinics that SimPy plays. Nothing here is timed."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from race import Board, print_row

from suavez import InputError, Policy, Visits

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from simpy_clinic import Clinic

_MONTHS = 10
_PEOPLE_FOR_THE_TRUTH = 60_000
_HOURS_A_DAY = 7
_SCENARIOS = {"today": {}, "more": {"extra": 1}, "fewer": {"extra": -1}, "busy": {"demand": 1.2}}
_PLAIN = Clinic(pause=0, break_length=0, slowest=1, patience=None, per_hour=17)
_ALL = Clinic(per_hour=16, share_delayed=1 / 3)
_CLINICS = {
    "Nothing in the way": (_PLAIN, 10),
    "A pause after each visit": (replace(_PLAIN, pause=2, per_hour=15), 10),
    "A third are delayed": (replace(_PLAIN, desks=3, per_hour=11, share_delayed=1 / 3), 15),
    "The delayed keep their place": (replace(_PLAIN, share_delayed=0.6, keeps_place=True), 15),
    "Registration of 8 minutes": (replace(_PLAIN, registration=8, per_hour=16, pause=1), 15),
    "Breaks of 15 minutes": (replace(_PLAIN, break_length=15, per_hour=15), 10),
    "Breaks of 45 minutes": (
        replace(_PLAIN, break_length=45, visits_between_breaks=15, per_hour=13),
        10,
    ),
    "Slow desks": (replace(_PLAIN, slowest=1.6), 10),
    "Walk-outs": (replace(_PLAIN, patience=30, per_hour=22), 10),
    "All of those": (_ALL, 15),
    "All, at 2 desks": (replace(_ALL, desks=2, per_hour=6.5), 15),
    "All, at 8 desks": (replace(_ALL, desks=8, per_hour=36), 15),
    "All, lightly loaded": (replace(_ALL, per_hour=10), 10),
    "All, and a third leave": (replace(_ALL, per_hour=30), 15),
    "All, with a priority that the log lacks": (replace(_ALL, elders_first=True, per_hour=19), 15),
    "All, with visits of 45 minutes": (
        replace(_ALL, service=45, per_hour=4, pause=4, break_length=60, patience=300, delay=40),
        60,
    ),
}
"""Each has its target in minutes."""


def _true_gains(clinic: Clinic, within: float) -> np.ndarray:
    days = round(_PEOPLE_FOR_THE_TRUTH / clinic.per_hour / _HOURS_A_DAY)
    changes = [{}, {"desks": clinic.desks + 1}, {"desks": clinic.desks - 1}]
    changes.append({"per_hour": 1.2 * clinic.per_hour})
    shares = []
    for change in changes:
        table = replace(clinic, days=days, **change).table()
        waits = (table["called"] - table["arrived"]) / np.timedelta64(1, "m")
        shares.append(np.mean(waits <= within))
    return np.subtract(shares[1:], shares[0])


def _predictions(clinic: Clinic, within: float, first_seed: int) -> np.ndarray:
    """By month, then the gain and its two bounds, then by change. A refused month is left out."""
    months = []
    for month in range(_MONTHS):
        table = replace(clinic, seed=first_seed + month).table()
        log = Visits.from_frame(table, desk="desk" if month % 2 else None, policy=Policy.fifo())
        try:
            gains = log.compare(_SCENARIOS, within=within, seed=month).to_dict()
        except InputError:
            continue
        months.append([gains[name][1:] for name in ("gain", "gain_low", "gain_high")])
    return np.array(months)


def _cells(errors: np.ndarray, widths: np.ndarray) -> list[str]:
    pairs = zip(100 * errors.mean(axis=0), 100 * widths.mean(axis=0), strict=True)
    return [f"{error:.1f}; {width:.0f}" for error, width in pairs]


def what_ifs(board: Board, _: Path) -> None:
    columns = ["Clinic", "A desk more", "A desk fewer", "20% more people", "Held", "Refused"]
    board.table("What-ifs: the mean error of a gain, and the width of its interval", columns)
    errors, widths, holds = [], [], []
    for place, (name, (clinic, within)) in enumerate(_CLINICS.items()):
        truth = _true_gains(clinic, within)
        gain, low, high = _predictions(clinic, within, 1000 * (place + 1)).swapaxes(0, 1)
        errors.append(np.abs(gain - truth))
        widths.append(high - low)
        holds.append((low <= truth) & (truth <= high))
        held = f"{holds[-1].sum()} of {holds[-1].size}"
        print_row(name, *_cells(errors[-1], widths[-1]), held, str(_MONTHS - len(gain)))
    all_errors, all_widths, all_holds = map(np.concatenate, (errors, widths, holds))
    refused = _MONTHS * len(_CLINICS) - len(all_errors)
    print_row("Overall", *_cells(all_errors, all_widths), f"{all_holds.mean():.0%}", str(refused))

    board.table_of_bounds("Their targets, for the change that fares worst")
    board.at_most("Mean error of a gain, in points", 100 * all_errors.mean(axis=0).max(), 5)
    missed = 100 * (1 - all_holds.mean(axis=0).min())
    board.at_most("Intervals in 100 that miss the truth", missed, 10)
