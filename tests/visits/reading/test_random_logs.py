"""Seeded logs of many shapes: a clean one is never refused, and a spoilt one never misread."""

import ast
import heapq
import re
from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
import pytest

from suavez import InputError, Policy, Visits

MINUTE = timedelta(minutes=1)
SHAPES = {
    # The first hour, the hours open, the median service in minutes, its spread, and the desks.
    "clinic": (7, 10, 10, 0.6, 3),
    "one desk": (8, 4, 12, 0.8, 1),
    "heavy tails": (7, 12, 8, 1.3, 4),
    "night shift": (20, 9, 15, 0.7, 2),
    "evening": (18, 6, 6, 0.7, 2),
    "calls": (0, 24, 2, 1.0, 6),
    "emergency": (0, 24, 90, 0.8, 8),
    "ward": (0, 24, 2500, 1.1, 20),
}


def clean_log(seed, shape=None, size=None):
    """Return a frame in which desks call people in turn, and the arguments that read it."""
    rng = np.random.default_rng(seed)
    shape = shape or rng.choice(list(SHAPES))
    opens, hours, median, spread, desks = SHAPES[shape]
    size = size or int(rng.choice([1, 2, 3, 5, 8, 20, 60, 200, 1000]))
    services = rng.lognormal(np.log(median), spread, size)
    between = median * np.exp(spread**2 / 2) / desks / rng.uniform(0.2, 0.95)
    days, minutes = np.divmod(np.cumsum(rng.exponential(between, size)), 60 * hours)
    start = datetime(2024, int(rng.integers(1, 13)), int(rng.integers(1, 29)), opens)
    unit = timedelta(seconds=int(rng.choice([1, 60, 300])))
    patience = rng.choice([np.inf, 5 * median])
    free = [(start, desk) for desk in range(desks)]
    rows = []
    for day, minute, service in zip(days, minutes, services, strict=True):
        arrived = start + timedelta(days=day, minutes=minute)
        called = max(arrived, free[0][0])
        times, desk = [arrived, None, None], None
        if (called - arrived) / MINUTE <= patience * rng.exponential():
            times[1:] = called, called + service * MINUTE
            _, desk = heapq.heapreplace(free, (times[2], free[0][1]))
        rows.append([*(each and start + (each - start) // unit * unit for each in times), desk])
    table = dict(zip(("arrived", "called", "ended", "desk"), map(list, zip(*rows)), strict=True))  # noqa: B905
    table["age"] = rng.integers(0, 95, size).tolist()
    return as_someone_wrote_it(table, rng)


def as_someone_wrote_it(table, rng):
    options = {"policy": Policy.brazil()}
    visits = [each for each in zip(*list(table.values())[:3], strict=True) if each[1]]
    is_short = all(ended - arrived < timedelta(hours=11) for arrived, _, ended in visits)
    if rng.random() < 0.3:
        table["desk"] = [None if desk is None else "Recepção" for desk in table["desk"]]
    if rng.random() < 0.3:
        pairs = zip(table["called"], table.pop("ended"), strict=True)
        table["service"] = [called and (ended - called) / MINUTE for called, ended in pairs]
    form = rng.choice(["%d/%m/%Y %H:%M:%S", "%Y-%m-%dT%H:%M:%S-03:00", "%H:%M:%S", ""])
    if form == "%H:%M:%S" and is_short:
        table["day"] = [f"{arrived:%d/%m/%Y}" for arrived in table["arrived"]]
        options["date"] = "day"
    elif form == "%H:%M:%S":
        form = ""
    for name in {"arrived", "called", "ended"} & set(table) if form else ():
        table[name] = [each and each.strftime(form) for each in table[name]]
    return table, options


@pytest.mark.parametrize("shape", SHAPES)
def test_a_clean_log_is_not_refused(shape):
    for seed in range(60):
        table, options = clean_log(seed, shape)
        log = Visits.from_frame(table, **options)
        assert (len(log), len(log.dropped)) == (len(table["arrived"]), 0)


STRAYS = [
    *(None, "", "?", "soon", "0:00:00", "23:59:59", "01:00", "25:61", "12:30", "-5", "1e400", "٣"),
    *("31/02/2024 08:00", "01/01/1900 00:00", "31/12/9999 23:59:59", "2024-10-01T08:00Z"),
    *("01/01/0001", "2 days", "08:00-03:00", "\ud800", -1, 0, 45566.3, 10**30, np.inf, True, b"8"),
    *(date(2024, 1, 1), datetime(1899, 12, 30, 8), datetime(2042, 1, 1, 8), time(3), [1]),
    *(timedelta(hours=30), timedelta(minutes=-1), np.datetime64("20000-01-01T00:00"), pd.NaT),
]


def spoilt_log(seed):
    rng = np.random.default_rng(seed)
    table, options = clean_log(seed, size=int(rng.choice([2, 6, 30, 120])))
    size = len(table["arrived"])
    for _ in range(rng.integers(1, 6)):
        column = table[rng.choice(list(table))]
        stray = STRAYS[rng.integers(len(STRAYS))]
        if rng.random() < 0.2:
            stray = column[rng.integers(size)]
        for row in rng.integers(0, size, rng.choice([1, 1, 1, 2, 12])):
            column[row] = stray
    return table, options


def without(table, rows):
    rows = set(rows)
    return {
        name: [cell for row, cell in enumerate(column) if row not in rows]
        for name, column in table.items()
    }


def check_that_its_advice_is_enough(table, options, message):
    heading, *lines = re.split(r"\n(?:Bad|Doubtful) rows", message)[0].splitlines()[1:]
    if all(re.search(r"pass (missing=|month_first=True)", line) for line in lines):
        advice = {"month_first": True} if "month_first=True" in heading else {}
        markers = re.findall(r"pass missing=\[(.*?)\]", "\n".join(lines))
        advice["missing"] = list(map(ast.literal_eval, markers))
        Visits.from_frame(table, errors="drop", **options | advice)


def check_spoilt_log(seed):
    """Return how it ended."""
    table, options = spoilt_log(seed)
    try:
        log = Visits.from_frame(table, **options)
    except (TypeError, InputError) as error:
        refusal = error
    else:
        assert np.nanmin([0, *log.to_pandas()["wait"]]) == 0
        return "read"
    if getattr(refusal, "rows", None) is None:
        assert re.search(r"^the \w+ time must be|not valid Unicode", str(refusal))
        return "wrong type"
    assert refusal.rows == sorted(set(refusal.rows))
    assert refusal.row == refusal.rows[0]
    if "Whole columns" in str(refusal):
        with pytest.raises(InputError, match="Whole columns"):
            Visits.from_frame(table, errors="drop", **options)
        check_that_its_advice_is_enough(table, options, str(refusal))
        return "column"
    log = Visits.from_frame(table, errors="drop", **options)
    assert log.dropped.to_dict()["row"] == refusal.rows
    rest = Visits.from_frame(without(table, refusal.rows), **options)
    # A column's type, and so that of the desks' names, goes by all its cells.
    assert log.to_dict() | {"desk": None} == rest.to_dict() | {"desk": None}
    if "Bad rows" not in str(refusal):
        assert len(Visits.from_frame(table, errors="keep", **options)) == len(table["arrived"])
    return "rows"


def test_to_drop_is_to_read_the_frame_without_those_rows():
    endings = [check_spoilt_log(seed) for seed in range(400)]
    assert min(endings.count(each) for each in ("read", "column", "rows")) > 10
