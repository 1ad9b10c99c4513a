"""Makes calls on large objects under ever looser caps on memory, until each succeeds.

It is a script, which test_limits.py runs. Each call has a forked process of its own, since a
failure may end it. A call passes if it raises MemoryError at first, changes nothing when it does,
and in the end gives the result that it gives with no cap.
"""

import os
import pickle
import resource
import sys
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np

from suavez import Policy, Visits, _core, clinic_queue, lifeboat, sbc

RECORDS = 100_000
# Only a long name takes memory of its own.
NAMES = [f"Inês {'da Conceição ' * (row % 3)}{row}" for row in range(RECORDS)]
NUMBERS = np.arange(RECORDS) * 7 % 90
CREW = {"name": NAMES, "sex": ["F"] * RECORDS, "age": NUMBERS}
EVENTS = {"cause": np.array(NAMES), "deaths": NUMBERS, "shock": NUMBERS}


def boat():
    return lifeboat.from_frame(CREW)


def news():
    return sbc.from_frame(EVENTS)


def crew_text():
    return "".join(f"{name};F;30;N;N\n" for name in NAMES)


def copy_and_add(original, *record):
    twin = original.copy()
    twin.add(*record)
    return twin


# In both tables, a call is a function that makes its subject and a function of that subject.
CALLS_ON_RECORDS = {
    "boat[0]": (boat, lambda boat: boat[0]),
    "boat[:]": (boat, lambda boat: boat[:]),
    "boat.to_dict": (boat, lifeboat.to_dict),
    "boat.copy().add": (boat, lambda boat: copy_and_add(boat, "Ana", "F", 3)),
    "boat.from_frame": (lambda: CREW, lifeboat.from_frame),
    "boat dumps": (boat, pickle.dumps),
    "boat loads": (lambda: pickle.dumps(boat()), pickle.loads),
    "boat.solve str": (crew_text, lifeboat.solve),
    "boat.solve cp1252": (lambda: crew_text().encode("cp1252"), lifeboat.solve),
    "boat._from_text": (crew_text, lifeboat._from_text),
    "news.headline": (news, sbc.headline),
    "news.to_dict": (news, sbc.to_dict),
    "news.copy().add": (news, lambda news: copy_and_add(news, "raio", 2, 3)),
    "news.from_frame": (lambda: EVENTS, sbc.from_frame),
    "news dumps": (news, pickle.dumps),
    "news loads": (lambda: pickle.dumps(news()), pickle.loads),
    "news.solve": (lambda: b"1\nraio\n2 3\n" * RECORDS, sbc.solve),
    "queue.solve": (lambda: b"600000 1/1/2018" + b"\n1 01/01/2000" * 600_000, clinic_queue.solve),
    "decode_lossy": (lambda: crew_text().encode("utf-16"), _core.decode_lossy),
}

PATIENTS = 30_000
DAY = date(2018, 10, 10)
POLICY = Policy.exercise().alternating(2, 1)
PLAN = {"07:00": 20, "18:00": 0}
SCENARIOS = {"a": None, "b": {"desks": 19}, "c": {"desks": 20}}
KEPT_ALIVE = []


@cache
def births(size=PATIENTS):
    return np.datetime64(DAY) - (np.arange(size) * 7919 % 40_000).astype("m8[D]")


@cache
def names(size=PATIENTS):
    return NAMES[:size]


def queue(size=PATIENTS):
    made = clinic_queue(DAY, policy=POLICY)
    made.join_many(births(size), names(size), at=np.full(size, np.datetime64(DAY, "m")))
    return made


def copied_queue():
    """Return a queue that shares its memory with another, until it changes."""
    original = queue()
    KEPT_ALIVE.append(original)
    return original.copy()


def copy_and_join(original):
    twin = original.copy()
    twin.join(DAY)
    return twin


def generate():
    return Visits.generate(30, {"07:00": 100, "17:00": 0}, 10, flags={"pregnant": 0.1})


def log():
    return generate().replay(PLAN, patience=10)


def log_with_a_score():
    table = log().to_dict()
    scores = np.sin(np.arange(len(table["arrived"])))
    return Visits.from_frame(table | {"score": scores}, keep="score")


def log_as_text():
    table = log().to_dict()
    return {
        name: [None if time is None else time.isoformat() for time in table[name]]
        for name in ("arrived", "called")
    }


def estimate(queue_and_history):
    queue, history = queue_and_history
    return queue.estimate(1, history, PLAN)


CALLS_ON_QUEUES = {
    "join, into the trees": (lambda: queue(256), lambda q: q.join(DAY)),
    "join": (copied_queue, lambda q: q.join(DAY, at="08:00")),
    "serve": (queue, clinic_queue.serve),
    "leave": (copied_queue, lambda q: q.leave(PATIENTS, at="08:00")),
    "join_many": (queue, lambda q: q.join_many(births(), names()).sum()),
    "join_many, on a copy": (queue, lambda q: q.join_many(births(300_000)).sum()),
    "copy().join": (queue, copy_and_join),
    "queue[:]": (queue, lambda q: q[:]),
    "queue.to_dict": (queue, clinic_queue.to_dict),
    "queue.stats": (queue, clinic_queue.stats),
    "queue.to_visits": (queue, clinic_queue.to_visits),
    "queue dumps": (queue, pickle.dumps),
    "queue loads": (lambda: pickle.dumps(queue()), pickle.loads),
    "simulate": (births, lambda b: clinic_queue.simulate(DAY, b, np.arange(PATIENTS)[::-1], 2)),
    "estimate": (lambda: (queue(10), log()), estimate),
    "generate": (lambda: None, lambda _: generate()),
    "from_frame": (log_as_text, Visits.from_frame),
    "log.to_dict": (log, Visits.to_dict),
    "log.stats": (log, lambda log: log.stats(["day", "hour"], within=30)),
    "log.stats, by person": (log_with_a_score, lambda log: log.stats(["score", "group"])),
    "log.replay": (log, lambda log: log.replay(5, policy=POLICY)),
    "log.compare": (log, lambda log: log.compare(SCENARIOS, within=9)),
    "log.staffing": (log, lambda log: log.staffing(30, 0.9, opens="07:00", closes="18:00")),
    "log.calibrate": (log, lambda log: log.calibrate(5)),
    "log[mask]": (log, lambda log: log[np.arange(len(log)) % 2 == 0]),
    "log dumps": (log, pickle.dumps),
    "log loads": (lambda: pickle.dumps(log()), pickle.loads),
}


def capped(call, subject, allowance):
    """Make the call with only so many bytes more than the process has now."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    _, hard_limit = before
    pages_in_use = int(Path("/proc/self/statm").read_text().split()[0])
    limit = pages_in_use * resource.getpagesize() + allowance
    resource.setrlimit(resource.RLIMIT_AS, (limit, hard_limit))
    try:
        return call(subject)
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def fail_until_there_is_enough(
    call, subject, *, first_allowance, growth, after_failure=lambda: None
):
    for failures in range(100):
        try:
            result = capped(call, subject, int(first_allowance * growth**failures))
        except MemoryError:
            after_failure()
        else:
            assert failures > 0, "it never ran short"
            return result
    raise AssertionError("it never succeeds")


def check_call_on_records(make, call):
    """Looking at a boat or the news puts it in order, so it is looked at only in the end."""
    subject = make()
    result = fail_until_there_is_enough(call, subject, first_allowance=400_000, growth=1.2)
    assert result == call(make())
    assert isinstance(subject, dict) or subject == make()


def state(value):
    return value if isinstance(value, bytes | list | dict) else pickle.dumps(value)


def check_call_on_a_queue(make, call):
    reference = make()
    subject = make()
    before = state(subject)
    expected = state(call(reference))

    def check_unchanged():
        assert state(subject) == before

    result = fail_until_there_is_enough(
        call, subject, first_allowance=30_000, growth=1.4, after_failure=check_unchanged
    )
    assert state(result) == expected
    assert state(subject) == state(reference)


def main(subjects):
    """Print each call that fails, and then how many calls were made."""
    calls, check = {
        "records": (CALLS_ON_RECORDS, check_call_on_records),
        "queues": (CALLS_ON_QUEUES, check_call_on_a_queue),
    }[subjects]
    # These do the imports that the calls need, which could not be done under a cap.
    sbc().to_dict()
    lifeboat.from_frame({field: [] for field in CREW})
    for name, (make, call) in calls.items():
        if os.fork() == 0:
            check(make, call)
            os._exit(0)
        _, status = os.wait()
        if status != 0:
            print(f"{name}: exit status {os.waitstatus_to_exitcode(status)}", flush=True)
    print(f"{len(calls)} calls")


if __name__ == "__main__":
    main(sys.argv[1])
