"""Threads, Ctrl-C and fork."""

import itertools
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date

import numpy as np
import pytest
from support import DAY, days_before, run_python

from suavez import clinic_queue, lifeboat, sbc

unix = pytest.mark.skipif(os.name != "posix", reason="needs fork and interval timers")


def crowd(size):
    return days_before(np.random.default_rng(size).integers(0, 40_000, size))


@contextmanager
def switching_every(seconds):
    usual = sys.getswitchinterval()
    sys.setswitchinterval(seconds)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def test_threads_sharing_a_queue_lose_nobody():
    queue = clinic_queue(DAY)
    batch = crowd(300_000)  # long enough to join a copy of the queue, without the GIL

    def one_at_a_time():
        gone = []
        for born in batch[:3000].tolist():
            queue.join(born)
            gone.append(queue.serve().number)
        return gone

    def in_bulk():
        queue.join_many(batch)
        snapshot = queue.copy()
        assert pickle.loads(pickle.dumps(snapshot)) == snapshot
        assert queue.stats().joined >= len(snapshot)

    with switching_every(1e-5), ThreadPoolExecutor(5) as pool:
        serving = [pool.submit(one_at_a_time) for _ in range(3)]
        joining = [pool.submit(in_bulk) for _ in range(2)]
    for job in joining:
        job.result()
    served = []
    for job in serving:
        served += job.result()
    assert len(served) == len(set(served)) == 9000
    assert (len(queue), queue.stats().joined) == (600_000, 609_000)
    # A pickle replays the history, so this also checks every count of people ahead.
    assert pickle.loads(pickle.dumps(queue)) == queue


def test_threads_sharing_a_lifeboat_lose_nobody():
    boat = lifeboat()

    def board(thread):
        return all(boat.add(f"{thread} {i}", "F", i % 90) in boat for i in range(1000))

    with switching_every(1e-5), ThreadPoolExecutor(4) as pool:
        assert all(pool.map(board, range(4)))
    assert len(set(boat)) == 4000


def test_a_generator_may_read_the_queue_that_it_fills():
    queue = clinic_queue(DAY)
    queue.join_many(["01/01/1990", "01/01/2015"])
    ahead = queue.join_many((t.born for t in queue), (f"after {len(queue)}" for _ in range(2)))
    assert (ahead.tolist(), queue[-1].name) == ([1, 3], "after 2")


def test_an_array_may_be_written_to_while_it_is_read():
    """Both dates have the same high bytes, so even a half-written one is a possible birth."""
    births = np.full(100_000, "2000-01-01", "M8[D]")
    done = threading.Event()

    def overwrite():
        while not done.wait(0.0001):
            births[:] = "2000-01-02"
            births[:] = "2000-01-01"

    queue = clinic_queue(DAY)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(overwrite)
        try:
            for _ in range(3):
                queue.join_many(births)
        finally:
            done.set()
    assert len(queue) == 300_000
    assert set(queue.to_dict()["born"]) <= {date(2000, 1, 1), date(2000, 1, 2)}


def test_another_thread_runs_during_a_long_call():
    text = "200000 10/10/2018 " + "0 1/1/2000 " * 200_000
    steps = []
    done = threading.Event()

    def count():
        while not done.wait(0.001):
            steps.append(None)

    thread = threading.Thread(target=count)
    # With switching all but off, the other thread runs only when the GIL is given up.
    with switching_every(1000):
        try:
            thread.start()
            before = len(steps)
            # A busy machine may not wake the thread during the first call.
            for _ in range(15):
                clinic_queue.solve(text)
                if len(steps) > before:
                    break
            assert len(steps) > before
        finally:
            done.set()
            thread.join()


def interrupt(call, argument):
    """Presses Ctrl-C once the call has worked for a moment, and expects it to stop unfinished."""
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    results = []
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.01)
        with pytest.raises(KeyboardInterrupt):
            # No bytecode runs in between, so a call that ignores the signal leaves its result.
            results.extend(map(call, [argument]))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    assert len(results) == 0


@unix
@pytest.mark.slow
def test_ctrl_c_stops_solve():
    interrupt(clinic_queue.solve, b"10000000 10/10/2018 " + b"1 1/1/2000 " * 10_000_000)


@unix
def test_ctrl_c_stops_an_endless_column():
    queue = clinic_queue(DAY)
    interrupt(queue.join_many, itertools.repeat(DAY))
    assert queue == clinic_queue(DAY)


@unix
@pytest.mark.slow
def test_ctrl_c_leaves_a_queue_as_it_was():
    births = crowd(1000).repeat(40_000)
    queue = clinic_queue(DAY)
    queue.join(DAY)
    interrupt(queue.join_many, births)
    assert len(queue) == 1
    assert queue.join(DAY).number == 2
    assert queue.serve().number == 1


@unix
@pytest.mark.slow
def test_a_sort_stopped_by_ctrl_c_is_taken_up_again():
    shocks = np.random.default_rng(1).permutation(600_000)
    news = sbc.from_frame({"cause": np.full(len(shocks), "a"), "deaths": shocks, "shock": shocks})
    interrupt(news.__getitem__, 0)
    assert news.to_dict()["deaths"] == list(reversed(range(len(shocks))))


@unix
def test_a_forked_child_can_use_a_queue_that_another_thread_was_using():
    script = """
import os, signal, threading, warnings, numpy as np, suavez
warnings.simplefilter("ignore")
births = np.full(300_000, "1990-01-01", "M8[D]")
queue = suavez.clinic_queue("10/10/2018")
done = threading.Event()
def work():
    global queue
    while not done.is_set():
        if len(queue) >= 600_000:
            queue = suavez.clinic_queue("10/10/2018")
        queue.join_many(births)
        queue.stats()
thread = threading.Thread(target=work)
thread.start()
for _ in range(20):
    child = os.fork()
    if child == 0:
        signal.alarm(60)
        ticket = queue.join("01/01/2018")
        is_sound = queue.serve() == ticket and len(queue) % 300_000 == 0
        os._exit(0 if is_sound else 1)
    _, status = os.waitpid(child, 0)
    print(status, end="")
done.set()
"""
    result = run_python("-c", script, text=True)
    assert result.stdout == "0" * 20, result.stderr
