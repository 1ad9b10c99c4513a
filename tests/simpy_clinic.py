"""A made-up clinic, played by SimPy. Its desks take breaks and differ in speed."""

from dataclasses import dataclass

import numpy as np
import simpy

from suavez import Policy, Visits

OPENS = 8 * 60
LAST_ARRIVAL = 15 * 60
FIRST_DAY = np.datetime64("2024-04-01", "s")


@dataclass(frozen=True)
class Clinic:
    """Lengths of time are means, in minutes."""

    desks: int = 4
    per_hour: float = 18
    service: float = 10
    pause: float = 1
    """After every visit."""
    break_length: float = 15
    visits_between_breaks: float = 12
    slowest: float = 1.4
    """How many times as long the slowest desk takes as the quickest."""
    patience: float | None = 60
    elders_first: bool = False
    newest_first: bool = False
    registration: float = 0
    """Nobody can be called until so long after they come."""
    share_delayed: float = 0
    """So many are not ready for a further `delay`."""
    delay: float = 10
    keeps_place: bool = False
    """Whether someone who is ready at last goes before those who came later."""
    day_spread: float = 0.15
    """A day has up to this share more people than the mean, or fewer."""
    days: int = 30
    seed: int = 0

    def table(self):
        """The same seed brings the same people, whatever the desks and the order."""
        rows = [row for day in range(self.days) for row in self._day(day)]
        table = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        for name in "arrived", "called", "ended":
            table[name] = FIRST_DAY + (60 * (table[name] + 1440 * table["day"])).astype("m8[s]")
        return table

    def log(self, **options):
        policy = Policy.brazil() if self.elders_first else Policy.fifo()
        return Visits.from_frame(self.table(), **{"policy": policy} | options)

    def _people(self, day):
        rng = np.random.default_rng([self.seed, day])
        busyness = rng.uniform(1 - self.day_spread, 1 + self.day_spread)
        size = rng.poisson(self.per_hour * (LAST_ARRIVAL - OPENS) / 60 * busyness)
        # The morning is busier than the afternoon.
        arrivals = np.sort(OPENS + (LAST_ARRIVAL - OPENS) * rng.beta(1.1, 1.4, size))
        columns = {
            "arrived": arrivals,
            "work": rng.gamma(2, self.service / 2, size),
            "age": rng.choice([30, 70], size, p=[0.7, 0.3]),
            "patience": rng.gamma(1.5, (self.patience or 1e9) / 1.5, size),
        }
        delays = (rng.random(size) < self.share_delayed) * rng.gamma(3, self.delay / 3, size)
        columns["ready"] = arrivals + self.registration + delays
        blank = {"day": day, "called": np.nan, "ended": np.nan, "desk": np.nan}
        rows = zip(*columns.values(), strict=True)
        return [blank | dict(zip(columns, row, strict=True)) for row in rows]

    def _day(self, day):
        world = simpy.Environment(OPENS)
        room = simpy.PriorityStore(world)
        people = self._people(day)

        def come(place, person):
            yield world.timeout(person["ready"] - world.now)
            goes_later = self.elders_first and person["age"] < 60
            since = person["arrived" if self.keeps_place else "ready"]
            room.put((goes_later, -since if self.newest_first else since, place))

        def desk(number):
            rng = np.random.default_rng([self.seed, day, number])
            slowness = self.slowest ** (number % 3 / 2 - 0.5)
            while True:
                *_, place = yield room.get()
                person = people[place]
                if world.now > person["arrived"] + person["patience"]:
                    continue
                person.update(called=world.now, desk=number)
                person["ended"] = world.now + slowness * person["work"]
                lost = rng.exponential(self.pause)
                if rng.random() < 1 / self.visits_between_breaks:
                    lost += self.break_length * rng.uniform(0.5, 1.5)
                yield world.timeout(person["ended"] + lost - world.now)

        for place, person in enumerate(people):
            world.process(come(place, person))
        for number in range(1, self.desks + 1):
            world.process(desk(number))
        world.run()
        for person in people:
            if np.isnan(person["called"]):
                person["ended"] = person["arrived"] + person["patience"]
        return people
