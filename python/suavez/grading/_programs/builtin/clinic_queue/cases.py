"""Seeded cases, from the statement's bounds and from what programs tend to assume.

A seed must always give the same cases, so the order of the random draws cannot change.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from random import Random

from suavez.grading._programs.builtin.clinic_queue.statement import (
    FIRST_BIRTH,
    FIRST_DAY,
    LAST_BIRTH,
    LAST_DAY,
    MOST_PEOPLE,
    Row,
    is_open_point,
)

_SAMPLE_DAY = date(2018, 10, 10)
_SAMPLE = [
    Row(_SAMPLE_DAY, asks=False, born=date(2011, 10, 10)),
    Row(_SAMPLE_DAY, asks=False, born=date(2012, 5, 2)),
    Row(_SAMPLE_DAY, asks=True, born=date(2011, 10, 21)),
    Row(_SAMPLE_DAY, asks=True, born=date(2011, 10, 10)),
    Row(_SAMPLE_DAY, asks=True, born=date(1930, 1, 1)),
    Row(_SAMPLE_DAY, asks=False, born=date(1938, 11, 15)),
    Row(_SAMPLE_DAY, asks=False, born=date(1979, 10, 11)),
    Row(_SAMPLE_DAY, asks=True, born=date(1979, 10, 13)),
    Row(_SAMPLE_DAY, asks=True, born=date(1985, 2, 25)),
]
_EDGE_DAYS = [
    FIRST_DAY,
    LAST_DAY,
    date(2019, 12, 31),
    date(2020, 1, 1),
    date(2024, 12, 30),
    date(2019, 2, 28),
    date(2019, 3, 1),
    date(2020, 2, 29),
    date(2020, 3, 1),
    date(2024, 2, 29),
    date(2021, 5, 31),
    date(2022, 9, 8),
]


def _around(when: date, offsets: list[int]) -> list[date]:
    dates = []
    for days in offsets:
        dates += [when - timedelta(days), when + timedelta(days)]
    return dates


def _turning(age: int, day: date) -> date:
    """The birth date of someone who turns `age` on `day`. A missing 29 February is 1 March."""
    return date(day.year - age, day.month, 1) + timedelta(day.day - 1)


def _births_near_birthdays(day: date) -> list[date]:
    births = [FIRST_BIRTH, LAST_BIRTH, date(2012, 2, 29), date(2016, 2, 29)]
    births += _around(_turning(7, day), [0, 1, 2, 3, 25, 40, 200])
    for age in 6, 8, 60, 65, 100:
        births += _around(_turning(age, day), [0, 1])
    return births


def _births_near_month_ends() -> list[date]:
    births = []
    for year in 1904, 1970, 2000, 2016:
        for month in range(1, 13):
            births += _around(date(year, month, 1), [0, 1, 2])
    return births


def cases(rng: Random) -> Iterator[tuple[str, list[Row]]]:
    every_date = [FIRST_BIRTH + timedelta(i) for i in range((LAST_BIRTH - FIRST_BIRTH).days + 1)]

    def any_day() -> date:
        # Early enough for the queue to have children.
        return FIRST_DAY + timedelta(rng.randrange(5 * 365))

    def queue(day: date, births: list[date], asking: float = 1) -> list[Row]:
        """A row for each fair birth. The share `asking` of them ask, and at least one does."""
        # A crowd shares few dates, so each possible row is made once.
        silent, asks = {}, {}
        for born in set(births):
            if FIRST_BIRTH <= born <= LAST_BIRTH and not is_open_point(day, born):
                silent[born] = Row(day, False, born)
                asks[born] = Row(day, True, born)
        rows = [
            asks[born] if asking == 1 or rng.random() < asking else silent[born]
            for born in births
            if born in asks
        ]
        asker = rng.randrange(len(rows))
        rows[asker] = rows[asker]._replace(asks=True)
        return rows

    def twice(births: list[date]) -> list[date]:
        """Shuffled and then reversed, so that every pair meets in both orders."""
        shuffled = rng.sample(births, len(births))
        return shuffled + shuffled[::-1]

    yield "sample", _SAMPLE
    yield "one-person", queue(any_day(), [rng.choice(every_date)])
    yield "one-of-each-group", queue(FIRST_DAY, twice([date(y, 6, 15) for y in (2015, 1935, 1985)]))
    yield "one-birth-date", queue(any_day(), [rng.choice(every_date)] * 6, asking=0.6)
    yield "only-children", queue(FIRST_DAY, rng.sample(every_date[-2000:], 12))
    yield "no-children", queue(any_day(), rng.sample(every_date[:-3000], 20), asking=0.5)
    yield "few-ask", queue(any_day(), rng.choices(every_date[::400], k=60), asking=0.1)
    for day in [*_EDGE_DAYS, any_day()]:
        yield f"birthdays-{day}", queue(day, twice(_births_near_birthdays(day)))
    yield "month-ends", queue(FIRST_DAY, twice(_births_near_month_ends()), asking=0.8)
    yield "random", queue(any_day(), rng.choices(every_date, k=3000), asking=0.5)

    crowd = every_date + rng.choices(every_date, k=MOST_PEOPLE - len(every_date))
    rng.shuffle(crowd)
    yield "largest-every-date", queue(any_day(), crowd, asking=0.9)
    yield "largest-one-date", queue(any_day(), [rng.choice(every_date)] * MOST_PEOPLE)
    yield "largest-each-goes-first", queue(LAST_DAY, sorted(crowd, reverse=True), asking=0.5)
