"""Every operation of the live queue against a naive list, over random policies."""

import pickle
import random
from datetime import datetime, time, timedelta

import oracle
import pytest
import support
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from suavez import Group, InputError, Policy, Ticket, clinic_queue

picks = st.integers(0, 999)
CROWD = 300
"""More than a queue keeps in a plain list."""


class Model:
    """Does each thing to the queue and to a list, and compares the answers."""

    def __init__(self, day, policy):
        self.day, self.policy, self.queue = day, policy, clinic_queue(day, policy=policy)
        self.tickets, self.entries, self.turn = [], [], 0
        self.table = {"state": [], "overtaken": [], "arrived": [], "called": []}
        self.now = datetime.combine(day, time(8))

    def time(self, is_given):
        self.now += timedelta(seconds=len(self.tickets) % 2)
        return self.now if is_given else None

    def rows(self, *states):
        return [row for row, state in enumerate(self.table["state"]) if state in states]

    def order(self):
        waiting = [self.entries[row] for row in self.rows("waiting")]
        return [entry[-1] for entry in oracle.call_order(self.policy, waiting, self.turn)]

    def placing(self, born, flags):
        days = (self.day - born).days
        return oracle.placing(self.policy, oracle.age(born, self.day), days, flags)

    def known(self, flags):
        return [flag for flag in flags if flag in self.policy.flags]

    def admit(self, born, name, flags, at):
        row, place = len(self.tickets), self.placing(born, flags)
        self.entries.append((*place, row))
        for column, value in zip(self.table.values(), ["waiting", 0, at, None], strict=True):
            column.append(value)
        order = self.order()
        for behind in order[order.index(row) + 1 :]:
            self.table["overtaken"][behind] += 1
        group, age = self.policy.groups[place[0]].name, oracle.age(born, self.day)
        self.tickets.append(Ticket(row + 1, name, born, age, group, order.index(row)))
        return self.tickets[-1]

    def join(self, born, name, flags, is_timed):
        flags, at = self.known(flags), self.time(is_timed)
        if self.placing(born, flags) is None:
            with pytest.raises(InputError, match="matches no group"):
                self.queue.join(born, name, flags=flags, at=at)
            return
        ahead, ticket = self.queue.ahead(born, flags=flags), self.admit(born, name, flags, at)
        assert (ahead, self.queue.join(born, name, flags=flags, at=at)) == (ticket.ahead, ticket)

    def join_many(self, people, name, is_timed):
        people = [(born, name, self.known(flags), self.time(is_timed)) for born, flags in people]
        births, names, flags, times = ([person[at] for person in people] for at in range(4))
        if None in (places := list(map(self.placing, births, flags))):
            with pytest.raises(InputError, match=f"row {places.index(None)}: .* no group"):
                self.queue.join_many(births, names, flags=flags, at=times)
            return
        ahead = self.queue.join_many(births, names, flags=flags, at=times)
        assert ahead.tolist() == [self.admit(*person).ahead for person in people]

    def serve(self, is_timed):
        if waiting := [self.entries[row] for row in self.rows("waiting")]:
            (*_, row), self.turn = oracle.next_call(self.policy, waiting, self.turn)
            at = self.time(is_timed)
            assert self.queue.peek() == self.queue.serve(at=at) == self.tickets[row]
            self.table["state"][row], self.table["called"][row] = "served", at

    def change(self, method, pick, is_timed):
        before, after = {
            "serve": (["waiting"], "served"),
            "leave": (["waiting"], "left"),
            "no_show": (["waiting", "served"], "no_show"),
            "recall": (["no_show"], "waiting"),
        }[method]
        if rows := self.rows(*before):
            row, at = rows[pick % len(rows)], self.time(is_timed)
            ticket = self.tickets[row]
            assert getattr(self.queue, method)(ticket if pick % 3 else row + 1, at=at) == ticket
            self.table["state"][row] = after
            self.table["called"][row] = at if after == "served" else None
            assert (ticket in self.queue) == (row + 1 in self.queue) == (after == "waiting")

    def go_on_from(self, duplicate):
        original, self.queue = self.queue, duplicate(self.queue)
        assert original == self.queue
        while original:
            original.serve()

    def check(self):
        # On a copy, so that looking does not build the lanes of the queue under test.
        queue, order = self.queue.copy(), self.order()
        table = queue.to_dict()
        for name, column in self.table.items():
            assert table.get(name, [None] * len(column)) == column
        assert (len(queue), list(queue)) == (len(order), [self.tickets[row] for row in order])
        ahead = dict.fromkeys((group.name for group in self.policy.groups), 0)
        for position, row in enumerate(order):
            assert queue.position(row + 1) == table["position"][row] == position
            assert queue.explain(row + 1).groups == ahead
            ahead[self.tickets[row].group] += 1
        for name, figures in queue.stats().groups.items():
            own = [row for row, ticket in enumerate(self.tickets) if ticket.group == name]
            most = max((self.table["overtaken"][row] for row in own), default=None)
            assert (figures.count, figures.max_overtaken) == (len(own), most)


def through_a_pickle(queue):
    return pickle.loads(pickle.dumps(queue))


METHODS = ["serve", "leave", "no_show", "recall"]
flag_lists = st.lists(st.sampled_from(support.FLAGS), max_size=2)


class QueueAgainstList(RuleBasedStateMachine):
    @initialize(day=support.days, seed=st.integers(0, 10**6))
    def open(self, day, seed):
        self.model = Model(day, support.random_policy(random.Random(seed)))

    @rule(data=st.data(), name=st.none() | support.labels, flags=flag_lists, timed=st.booleans())
    def join(self, data, name, flags, timed):
        self.model.join(data.draw(support.births(self.model.day)), name, flags, timed)

    @rule(data=st.data(), name=st.none() | support.labels, timed=st.booleans())
    def join_many(self, data, name, timed):
        people = st.lists(st.tuples(support.births(self.model.day), flag_lists), max_size=8)
        self.model.join_many(data.draw(people), name, timed)

    @precondition(lambda self: self.model.tickets)
    @rule(timed=st.booleans())
    def serve(self, timed):
        self.model.serve(timed)

    @precondition(lambda self: self.model.tickets)
    @rule(method=st.sampled_from(METHODS), pick=picks, timed=st.booleans())
    def change(self, method, pick, timed):
        self.model.change(method, pick, timed)

    @rule(duplicate=st.sampled_from([clinic_queue.copy, through_a_pickle]))
    def go_on_from(self, duplicate):
        self.model.go_on_from(duplicate)

    @invariant()
    def agrees(self):
        self.model.check()


TestQueueAgainstList = QueueAgainstList.TestCase
TestQueueAgainstList.settings = settings(max_examples=60, stateful_step_count=25)
# Its precedences need more than one tree.
WIDE = Policy(
    [
        *(Group(flag, flag, order="oldest") for flag in support.FLAGS),
        Group("rest", order="youngest"),
    ]
)


@pytest.mark.parametrize("seed", range(16))
def test_a_crowd_under_the_trees(seed):
    rng = random.Random(seed)
    policies = [Policy.exercise(), WIDE, WIDE.alternating(3, 2), Policy.brazil().alternating(2, 1)]
    model = Model(support.DAY, policies[seed] if seed < 4 else support.random_policy(rng))
    ages = [rng.randrange(40_000) for _ in range(rng.choice([5, 200]))]

    def person(share_flagged):
        born = support.DAY - timedelta(rng.choice(ages))
        flags = model.known(rng.sample(support.FLAGS, rng.random() < share_flagged))
        return (born, flags) if model.placing(born, flags) else None

    ages += [0, 3000, 10_000, 30_000]
    model.join_many(list(filter(None, (person(0.3) for _ in range(5)))), None, True)
    model.change("no_show", 0, False)
    crowd = filter(None, (person(seed % 3 / 4) or person(1) for _ in range(100 * CROWD)))
    model.join_many([next(crowd) for _ in range(CROWD)], None, False)
    for step in range(150):
        if rng.random() < 0.2:
            born, flags = next(crowd)
            model.join(born, None, flags, True)
        elif rng.random() < 0.3:
            model.serve(True)
        else:
            model.change(rng.choice(METHODS), rng.randrange(1000), False)
        if step % 50 == 49:
            model.check()
            model.go_on_from(rng.choice([clinic_queue.copy, through_a_pickle]))
