"""Queues and logs short of memory, and under Ctrl-C.

As a script, it makes the named call under ever looser caps, since a failure may end the process.
"""

import os
import pickle
import sys
from functools import cache

import numpy as np
import pytest
from short_of_memory import capped
from support import DAY, run_python

from suavez import Policy, Visits, clinic_queue

SIZE = 30_000
POLICY = Policy.exercise().alternating(2, 1)
PLAN = {"07:00": 20, "18:00": 0}
ORIGINALS = []


@cache
def people(size=SIZE):
    births = np.datetime64(DAY) - np.arange(size) * 7919 % 40_000
    return births, [f"Inês {row}" for row in range(size)], np.full(size, np.datetime64(DAY, "m"))


def join_all(queue, size=SIZE):
    births, names, times = people(size)
    return queue.join_many(births, names, at=times).tolist()


def queue(size=SIZE):
    made = clinic_queue(DAY, policy=POLICY)
    join_all(made, size)
    return made


def copied():
    """A queue that shares its memory with a copy, until it changes."""
    ORIGINALS.append(queue())
    return ORIGINALS[-1].copy()


def copy_and_join(original):
    twin = original.copy()
    twin.join(DAY)
    return twin


def generate(_=None):
    return Visits.generate(SIZE // 1000, {"07:00": 100, "17:00": 0}, 10, flags={"pregnant": 0.1})


def log():
    return generate().replay(PLAN, patience=10)


def as_text():
    table = log().to_pandas()
    return {
        name: np.datetime_as_string(table[name].to_numpy()).tolist()
        for name in ("arrived", "called")
    }


def both():
    return queue(10), log()


CALLS = {
    "join, into the trees": (lambda: queue(256), lambda q: q.join(DAY)),
    "join": (copied, lambda q: q.join(DAY, at="08:00")),
    "serve": (queue, clinic_queue.serve),
    "leave": (copied, lambda q: q.leave(SIZE, at="08:00")),
    "join_many": (queue, lambda q: q.join_many(*people()[:2]).sum()),
    "join_many, on a copy": (queue, lambda q: q.join_many(people(300_000)[0]).sum()),
    "copy().join": (queue, copy_and_join),
    "queue[:]": (queue, lambda q: q[:]),
    "queue.to_dict": (queue, clinic_queue.to_dict),
    "queue.stats": (queue, clinic_queue.stats),
    "queue.to_visits": (queue, clinic_queue.to_visits),
    "queue dumps": (queue, pickle.dumps),
    "queue loads": (lambda: pickle.dumps(queue()), pickle.loads),
    "simulate": (
        lambda: None,
        lambda _: clinic_queue.simulate(DAY, people()[0], np.arange(SIZE)[::-1], 2),
    ),
    "estimate": (both, lambda pair: pair[0].estimate(1, pair[1], PLAN)),
    "generate": (lambda: None, generate),
    "from_frame": (as_text, Visits.from_frame),
    "log.to_dict": (log, Visits.to_dict),
    "log.stats": (log, lambda log: log.stats(["day", "hour"], 30)),
    "log.replay": (log, lambda log: log.replay(5, policy=POLICY)),
    "log.compare": (
        log,
        lambda log: log.compare({"a": None, "b": {"desks": 19}, "c": {"desks": 20}}, within=9),
    ),
    "log.staffing": (log, lambda log: log.staffing(30, 0.9, "07:00", "18:00")),
    "log dumps": (log, pickle.dumps),
    "log loads": (lambda: pickle.dumps(log()), pickle.loads),
}


def state(value):
    return value if isinstance(value, bytes | list | dict) else pickle.dumps(value)


def fail_until_there_is_room(name):
    """Returns how often the call raised MemoryError."""
    make, call = CALLS[name]
    reference, subject = make(), make()
    before, expected = state(subject), state(call(reference))
    for failures in range(100):
        try:
            result = capped(call, subject, int(30_000 * 1.4**failures))
        except MemoryError:
            assert state(subject) == before, name
        else:
            assert (state(result), state(subject)) == (expected, state(reference)), name
            return failures
    raise AssertionError(f"{name} never succeeds")


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
@pytest.mark.parametrize("name", CALLS)
def test_a_call_short_of_memory_raises_and_changes_nothing(name):
    # Large blocks go back to the system when freed, or they would serve the call despite the cap.
    env = os.environ | {"MALLOC_MMAP_THRESHOLD_": "65536", "MALLOC_ARENA_MAX": "1"}
    result = run_python(__file__, name, text=True, env=env)
    assert (result.returncode, result.stderr) == (0, "")
    assert int(result.stdout) > 0


@pytest.mark.skipif(os.name != "posix", reason="needs interval timers")
@pytest.mark.parametrize(
    "call",
    [
        "replay(**settings)",
        "compare({'a': settings, 'b': settings})",
        "staffing(1e12, service=5e5)",
    ],
)
def test_ctrl_c_stops_work_that_would_take_an_hour(call):
    # One service a year, under a change of shift every minute.
    script = f"""
import signal, suavez
log = suavez.Visits.generate(100, 200, 10)
settings = dict(desks={{f"{{m // 60}}:{{m % 60:02}}": 1 for m in range(1440)}}, service=5e5)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)
log.{call}
"""
    assert run_python("-c", script, text=True).stderr.endswith("KeyboardInterrupt\n")


if __name__ == "__main__":
    print(fail_until_there_is_room(sys.argv[1]))
