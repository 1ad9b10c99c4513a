"""The live queue as it grows, and when it is small."""

import subprocess
import sys
from pathlib import Path

import inputs
import numpy as np
from inputs import DAY
from race import Board, Work, medians

from suavez import Policy, clinic_queue

_SMALL, _LARGE = 200_000, 2_000_000
_ROUNDS = 2000
_POLICIES = {
    "the statement's rule": Policy.exercise(),
    "`brazil()`": Policy.brazil(),
    "`brazil()`, alternating": Policy.brazil().alternating(2, 1),
}
_UPDATED = {
    "`manchester()`": (Policy.manchester(), list(Policy.manchester().flags)),
    "`brazil()`, alternating": (Policy.brazil().alternating(2, 1), ["", "pregnant", "blood_donor"]),
}


def _calls(policy: Policy, size: int) -> Work:
    """Every kind of call, on people chosen at random, leaving as many waiting as before."""
    rng = np.random.default_rng(size)
    queue = clinic_queue(DAY, policy=policy)
    queue.join_many(inputs.births(size))
    queue.peek()  # builds the index, which is not what is timed
    births = inputs.births(_ROUNDS).tolist()

    def work() -> None:
        positions = rng.integers(0, size, _ROUNDS).tolist()
        for born, position in zip(births, positions, strict=True):
            queue.join(born)
            ticket = queue.recall(queue.no_show(queue[position]))
            if queue.position(ticket) != position:
                raise SystemExit("a recalled ticket lost its place")
            queue.serve()

    return work


def _updates(policy: Policy, flags: list[str], size: int) -> Work:
    """People chosen at random get another flag, and are told their new position."""
    rng = np.random.default_rng(size)
    queue = clinic_queue(DAY, policy=policy)
    queue.join_many(inputs.births(size), flags=rng.choice(flags, size))
    queue.peek()
    new_flags = rng.choice(flags, _ROUNDS).tolist()

    def work() -> None:
        numbers = rng.integers(1, size, _ROUNDS).tolist()
        for number, flag in zip(numbers, new_flags, strict=True):
            queue.position(queue.update(number, flags=flag))

    return work


def live(board: Board, _: Path) -> None:
    board.table_of_bounds("The live queue")
    for name, policy in _POLICIES.items():
        small, large = medians(_calls(policy, _SMALL), _calls(policy, _LARGE))
        what = f"A call at {_LARGE:,} waiting over one at {_SMALL:,}: {name}"
        board.at_most(what, large / small, 3)
    for name, (policy, flags) in _UPDATED.items():
        small, large = medians(_updates(policy, flags, _SMALL), _updates(policy, flags, _LARGE))
        what = f"`update` at {_LARGE:,} waiting over one at {_SMALL:,}: {name}"
        board.at_most(what, large / small, 3)
    kilobytes = subprocess.check_output([sys.executable, Path(__file__).with_name("memory.py")])
    board.at_most("Resident KB of a queue of three people", float(kilobytes), 64)
