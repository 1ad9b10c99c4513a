"""Seeded cases, from the statement's bounds and from what programs tend to assume."""

from collections.abc import Iterator
from datetime import date, timedelta
from random import Random

from suavez.grading._exercises.builtin.clinic_queue.statement import (
    FIRST_BIRTH,
    FIRST_DAY,
    LAST_BIRTH,
    LAST_DAY,
    MOST_PEOPLE,
    Row,
    is_open_point,
)

_SAMPLE = [
    Row(date(2018, 10, 10), bool(asks), date(year, month, day))
    for asks, day, month, year in [
        *((0, 10, 10, 2011), (0, 2, 5, 2012), (1, 21, 10, 2011), (1, 10, 10, 2011)),
        *((1, 1, 1, 1930), (0, 15, 11, 1938), (0, 11, 10, 1979), (1, 13, 10, 1979)),
        (1, 25, 2, 1985),
    ]
]
_EDGE_DAYS = [
    *(FIRST_DAY, LAST_DAY, date(2019, 12, 31), date(2020, 1, 1), date(2024, 12, 30)),
    *(date(2019, 2, 28), date(2019, 3, 1), date(2020, 2, 29), date(2020, 3, 1), date(2024, 2, 29)),
    *(date(2021, 5, 31), date(2022, 9, 8)),
]


def _around(when: date, *offsets: int) -> list[date]:
    return [when + timedelta(sign * offset) for offset in offsets for sign in (-1, 1)]


def _birthday(day: date, years: int) -> date:
    return date(day.year - years, day.month, 1) + timedelta(day.day - 1)


def cases(rng: Random) -> Iterator[tuple[str, list[Row]]]:
    every_date = [FIRST_BIRTH + timedelta(i) for i in range((LAST_BIRTH - FIRST_BIRTH).days + 1)]

    def any_day() -> date:
        # Early enough for the queue to have children.
        return FIRST_DAY + timedelta(rng.randrange(5 * 365))

    def queue(day: date, births: list[date], asking: float = 1) -> list[Row]:
        # A crowd shares few dates, so each possible row is made once.
        fair = (
            b for b in {*births} if FIRST_BIRTH <= b <= LAST_BIRTH and not is_open_point(day, b)
        )
        made = {born: (Row(day, False, born), Row(day, True, born)) for born in fair}
        rows = [made[b][asking == 1 or rng.random() < asking] for b in births if b in made]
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
    yield "one-birth-date", queue(any_day(), [rng.choice(every_date)] * 6, 0.6)
    yield "only-children", queue(FIRST_DAY, rng.sample(every_date[-2000:], 12))
    yield "no-children", queue(any_day(), rng.sample(every_date[:-3000], 20), 0.5)
    yield "few-ask", queue(any_day(), rng.choices(every_date[::400], k=60), 0.1)
    for day in [*_EDGE_DAYS, any_day()]:
        births = [FIRST_BIRTH, LAST_BIRTH, date(2012, 2, 29), date(2016, 2, 29)]
        births += _around(_birthday(day, 7), 0, 1, 2, 3, 25, 40, 200)
        births += [b for years in (6, 8, 60, 65, 100) for b in _around(_birthday(day, years), 0, 1)]
        yield f"birthdays-{day}", queue(day, twice(births))
    month_starts = [
        date(year, month, 1) for year in (1904, 1970, 2000, 2016) for month in range(1, 13)
    ]
    yield (
        "month-ends",
        queue(FIRST_DAY, twice([b for m in month_starts for b in _around(m, 0, 1, 2)]), 0.8),
    )
    yield "random", queue(any_day(), rng.choices(every_date, k=3000), 0.5)

    crowd = every_date + rng.choices(every_date, k=MOST_PEOPLE - len(every_date))
    rng.shuffle(crowd)
    yield "largest-every-date", queue(any_day(), crowd, 0.9)
    yield "largest-one-date", queue(any_day(), [rng.choice(every_date)] * MOST_PEOPLE)
    yield "largest-each-goes-first", queue(LAST_DAY, sorted(crowd, reverse=True), 0.5)
