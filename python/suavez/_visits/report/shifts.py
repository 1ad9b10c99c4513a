"""A week's plan, which says how many desks are open, as the shifts that people would work."""

from collections import Counter, deque
from collections.abc import Mapping
from itertools import pairwise
from math import ceil

import numpy as np
from numpy.typing import NDArray

from suavez._core import WEEKDAYS, time_of_day
from suavez._visits.calibration.closures import MINUTES_IN_A_DAY

_WEEK = 7 * MINUTES_IN_A_DAY
_LONGEST_SHIFT = 8 * 60

Shifts = Counter[tuple[int, int]]
"""How many desks work from each start to each end, in minutes since midnight."""


def shifts_of(plan: Mapping[str, Mapping[str, int]]) -> dict[int, Shifts]:
    """Given a plan of `staffing(by="weekday")`, return the shifts that start on each weekday."""
    desks = np.zeros((7, MINUTES_IN_A_DAY), np.int64)
    for weekday, name in enumerate(WEEKDAYS):
        for time, count in plan.get(name[:3].lower(), {}).items():
            desks[weekday, round(time_of_day(time, "time")) :] = count
    always_open = int(desks.min())
    stays = [*pairwise(range(0, _WEEK + 1, MINUTES_IN_A_DAY))] * always_open
    stays += _stays(desks.ravel() - always_open)
    shifts: dict[int, Shifts] = {}
    for start, end in sorted(shift for stay in stays for shift in _divided(*stay)):
        day, time_of_start = divmod(start, MINUTES_IN_A_DAY)
        shifts.setdefault(day % 7, Counter())[time_of_start, time_of_start + end - start] += 1
    return dict(sorted(shifts.items()))


def _stays(desks: NDArray[np.int64]) -> list[tuple[int, int]]:
    """Return when each desk opens and closes. The first to have opened is the first to close."""
    # The week is a ring, so it is cut at a minute in which none is open.
    cut = int(desks.argmin())
    changes = np.diff(np.roll(desks, -cut), prepend=0, append=0)
    opened: deque[int] = deque()
    stays = []
    for minute in np.flatnonzero(changes).tolist():
        opened.extend([cut + minute] * changes[minute])
        stays += [(opened.popleft(), cut + minute) for _ in range(-changes[minute])]
    return stays


def _divided(start: int, end: int) -> list[tuple[int, int]]:
    """Divide a long stay among as few shifts as will do, of about one length in whole hours."""
    count = ceil((end - start) / _LONGEST_SHIFT)
    hours = ceil((end - start) / 60)
    return list(pairwise([start + 60 * (hours * part // count) for part in range(count)] + [end]))
