"""Every operation of the live queue against a naive list, over random policies."""

import random
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

import oracle
import pytest
import support

from suavez import Group, InputError, Policy, Ticket, clinic_queue

CROWD = 300
"""More than a queue keeps in a plain list."""
CHANGES = {
    "serve": (["waiting"], "served"),
    "leave": (["waiting"], "left"),
    "no_show": (["waiting", "served"], "no_show"),
    "recall": (["no_show"], "waiting"),
    "finish": (["served"], "finished"),
}
"""For each method that takes a ticket: the states that it may be in, and the one it is left in."""


@dataclass
class Patient:
    ticket: Ticket
    entry: oracle.Entry
    arrived: datetime | None
    flags: list[str]
    first_ticket: Ticket
    called: datetime | None = None
    ended: datetime | None = None
    desk: int | None = None
    state: str = "waiting"
    overtaken: int = 0


class Model:
    """Does each thing to the queue and to a list, and compares the answers."""

    def __init__(self, day, policy, rng):
        self.day = day
        self.policy = policy
        self.rng = rng
        self.queue = clinic_queue(day, policy=policy)
        self.patients = []
        self.turn = 0
        self.now = datetime.combine(day, time(8))

    def time_or_none(self):
        self.now += timedelta(seconds=self.rng.choice([0, 1]))
        return self.rng.choice([self.now, None])

    def waiting(self):
        return [patient.entry for patient in self.patients if patient.state == "waiting"]

    def rows_in_order(self, entries):
        return [entry.row for entry, _ in oracle.call_order(self.policy, entries, self.turn)]

    def placing(self, born, flags):
        days = (self.day - born).days
        return oracle.placing(self.policy, oracle.age(born, self.day), days, flags)

    def random_flags(self, count):
        """Draw so many, and keep those that the policy knows."""
        names = list(dict.fromkeys([*support.FLAGS, *self.policy.flags]))
        return [flag for flag in self.rng.sample(names, count) if flag in self.policy.flags]

    def admit(self, born, name, flags, at):
        """Add a person to the list alone, and return the ticket that the queue must give."""
        row = len(self.patients)
        group, within_group = self.placing(born, flags)
        entry = oracle.Entry(group, within_group, arrival=row, row=row)
        order = self.rows_in_order([*self.waiting(), entry])
        ahead = order.index(row)
        for behind in order[ahead + 1 :]:
            self.patients[behind].overtaken += 1
        age = oracle.age(born, self.day)
        ticket = Ticket(row + 1, name, born, age, self.policy.groups[group].name, ahead)
        self.patients.append(Patient(ticket, entry, arrived=at, flags=flags, first_ticket=ticket))
        return ticket

    def join(self, born, flags, name=None):
        at = self.time_or_none()
        if self.placing(born, flags) is None:
            with pytest.raises(InputError, match="matches no group"):
                self.queue.join(born, name, flags=flags, at=at)
            return
        ticket = self.admit(born, name, flags, at)
        assert self.queue.ahead(born, flags=flags) == ticket.ahead
        assert self.queue.join(born, name, flags=flags, at=at) == ticket

    def join_many(self, people, name=None, is_timed=False):
        births = [born for born, _ in people]
        flags = [own for _, own in people]
        names = [name] * len(people)
        times = [self.time_or_none() if is_timed else None for _ in people]
        placings = [self.placing(born, own) for born, own in people]
        if None in placings:
            with pytest.raises(InputError, match=f"row {placings.index(None)}: .* no group"):
                self.queue.join_many(births, names, flags=flags, at=times)
            return
        tickets = [self.admit(*person) for person in zip(births, names, flags, times, strict=True)]
        ahead = self.queue.join_many(births, names, flags=flags, at=times)
        assert ahead.tolist() == [ticket.ahead for ticket in tickets]

    def serve_next(self):
        waiting = self.waiting()
        if not waiting:
            return
        entry, self.turn = oracle.next_call(self.policy, waiting, self.turn)
        patient = self.patients[entry.row]
        patient.state = "served"
        patient.called = self.time_or_none()
        patient.desk = self.rng.choice([None, 1, 2])
        assert self.queue.peek() == patient.ticket
        assert self.queue.serve(at=patient.called, desk=patient.desk) == patient.ticket

    def claim(self, patient):
        return self.rng.choice([patient.ticket, patient.first_ticket, patient.ticket.number])

    def update_someone(self):
        if not self.waiting():
            return
        patient = self.patients[self.rng.choice(self.waiting()).row]
        old = patient.ticket
        flags = self.random_flags(self.rng.randint(0, 2))
        arguments = {"ticket": self.claim(patient), "flags": flags, "at": self.time_or_none()}
        placing = self.placing(old.born, flags)
        if placing is None:
            with pytest.raises(InputError, match="matches no group"):
                self.queue.update(**arguments)
            return
        group, within_group = placing
        patient.flags = flags
        patient.entry = patient.entry._replace(group=group, within_group=within_group)
        name = self.policy.groups[group].name
        patient.ticket = Ticket(old.number, old.name, old.born, old.age, name, old.ahead)
        assert self.queue.update(**arguments) == patient.ticket

    def change_someone(self, method):
        states_before, state_after = CHANGES[method]
        candidates = [patient for patient in self.patients if patient.state in states_before]
        if not candidates:
            return
        patient = self.rng.choice(candidates)
        ticket = patient.ticket
        at = self.time_or_none()
        assert getattr(self.queue, method)(self.claim(patient), at=at) == ticket
        patient.state = state_after
        if method == "serve":
            patient.called = at
        elif method == "no_show":
            patient.ended = patient.called or at
            patient.called = None
        elif method == "recall":
            patient.ended = patient.desk = None
        else:
            patient.ended = at
        assert (ticket in self.queue) == (ticket.number in self.queue) == (state_after == "waiting")

    def go_on_from_a_duplicate(self):
        original = self.queue
        self.queue = self.rng.choice([clinic_queue.copy, support.through_a_pickle])(original)
        assert original == self.queue
        while original:
            original.serve()

    def check(self):
        # On a copy, so that looking does not build the lanes of the queue under test.
        queue = self.queue.copy()
        table = queue.to_dict()
        no_times = [None] * len(self.patients)
        for name in "overtaken", "arrived", "called", "ended", "desk":
            assert table.get(name, no_times) == [getattr(each, name) for each in self.patients]
        assert table["state"] == [
            each.state.replace("finished", "served") for each in self.patients
        ]
        assert table["group"] == [each.ticket.group for each in self.patients]
        for written, patient in zip(table.get("flags", no_times), self.patients, strict=True):
            assert set(written.split(", ") if written else []) == set(patient.flags)

        tickets = [self.patients[row].ticket for row in self.rows_in_order(self.waiting())]
        assert (len(queue), list(queue)) == (len(tickets), tickets)
        ahead = {group.name: 0 for group in self.policy.groups}
        for position, ticket in enumerate(tickets):
            assert queue.position(ticket.number) == position
            assert table["position"][ticket.number - 1] == position
            assert queue.explain(ticket.number).groups == ahead
            ahead[ticket.group] += 1

        resumed = clinic_queue.from_frame(table, self.day, policy=self.policy)
        assert [(t.number, t.name) for t in resumed] == [(t.number, t.name) for t in tickets]

        for name, figures in queue.stats().groups.items():
            overtaken = [each.overtaken for each in self.patients if each.ticket.group == name]
            assert figures.count == len(overtaken)
            assert figures.max_overtaken == max(overtaken, default=None)


DAYS = [date(1900, 1, 1), date(2019, 2, 28), date(2019, 3, 1), date(2020, 2, 29), date(2200, 1, 1)]
NAMES = [None, "Ana", 'Inês d\'Ávila, "7"']


def take_a_random_step(model, rng):
    def person():
        return support.random_birth(rng, model.day), model.random_flags(rng.randint(0, 2))

    match rng.choice(["join", "join_many", "next", "change", "change", "update", "duplicate"]):
        case "join":
            born, flags = person()
            model.join(born, flags, name=rng.choice(NAMES))
        case "join_many":
            people = [person() for _ in range(rng.randint(0, 5))]
            model.join_many(people, name=rng.choice(NAMES), is_timed=rng.random() < 0.5)
        case "next":
            model.serve_next()
        case "change":
            model.change_someone(rng.choice(list(CHANGES)))
        case "update":
            model.update_someone()
        case "duplicate":
            model.go_on_from_a_duplicate()


PRESETS = [Policy.exercise(), Policy.fifo(), Policy.brazil(), Policy.manchester()]
PRESETS += [policy.alternating(2, 1) for policy in PRESETS if len(policy.groups) > 1]


@pytest.mark.parametrize("seed", range(60))
def test_a_short_queue_after_every_step(seed):
    rng = random.Random(seed)
    policy = PRESETS[seed % len(PRESETS)] if seed < 3 * len(PRESETS) else support.random_policy(rng)
    model = Model(rng.choice(DAYS), policy, rng)
    model.check()
    for _ in range(25):
        take_a_random_step(model, rng)
        model.check()


# Its precedences need more than one tree.
WIDE = Policy(
    [
        *(Group(flag, flag, order="oldest") for flag in support.FLAGS),
        Group("rest", order="youngest"),
    ]
)
CHOSEN_POLICIES = [*PRESETS, WIDE, WIDE.alternating(3, 2)]


@pytest.mark.parametrize("seed", range(14))
def test_a_crowd_under_the_trees(seed):
    rng = random.Random(seed)
    policy = CHOSEN_POLICIES[seed] if seed < len(CHOSEN_POLICIES) else support.random_policy(rng)
    model = Model(support.DAY, policy, rng)
    # With few distinct ages, many people share a precedence.
    ages_in_days = [rng.randrange(40_000) for _ in range(rng.choice([5, 200]))]
    ages_in_days += [0, 3000, 10_000, 30_000]
    share_flagged = [0, 0.25, 0.5][seed % 3]

    def person(share_flagged=share_flagged):
        born = support.DAY - timedelta(rng.choice(ages_in_days))
        flags = model.random_flags(1) if rng.random() < share_flagged else []
        if model.placing(born, flags) is None:
            return person(share_flagged=1)
        return born, flags

    model.join_many([person(share_flagged=0.3) for _ in range(5)], is_timed=True)
    model.change_someone("no_show")
    model.join_many([person() for _ in range(CROWD)])
    for _ in range(3):
        for _ in range(50):
            if rng.random() < 0.2:
                model.join(*person())
            elif rng.random() < 0.4:
                model.update_someone()
            elif rng.random() < 0.3:
                model.serve_next()
            else:
                model.change_someone(rng.choice(list(CHANGES)))
        model.check()
        model.go_on_from_a_duplicate()
