"""The live queue as it grows, and when it is small."""

import subprocess
import sys
from pathlib import Path

import inputs
import numpy as np
from inputs import DAY
from race import Board, Work, medians

from suavez import Policy, clinic_queue

_SMALL, _LARGE, _ROUNDS = 200_000, 2_000_000, 2000
_POLICIES = {
    "the statement's rule": Policy.exercise(),
    "`brazil()`": Policy.brazil(),
    "`brazil()`, alternating": Policy.brazil().alternating(2, 1),
}


def _calls(policy: Policy, size: int) -> Work:
    """Every kind of call, on people chosen at random, leaving as many waiting as before."""
    queue, random = clinic_queue(DAY, policy=policy), np.random.default_rng(size)
    queue.join_many(inputs.births(size))
    queue.peek()
    births = inputs.births(_ROUNDS).tolist()

    def work() -> None:
        for born, position in zip(births, random.integers(0, size, _ROUNDS).tolist(), strict=True):
            queue.join(born)
            ticket = queue.recall(queue.no_show(queue[position]))
            if queue.position(ticket) != position:
                raise SystemExit("a recalled ticket lost its place")
            queue.serve()

    return work


def live(board: Board, _: Path) -> None:
    board.section("The live queue", "Figure", "Measured", "At most")
    for name, policy in _POLICIES.items():
        small, large = medians(_calls(policy, _SMALL), _calls(policy, _LARGE))
        board.at_most(
            f"A call at {_LARGE:,} waiting over one at {_SMALL:,}: {name}", large / small, 3
        )
    kilobytes = subprocess.check_output([sys.executable, Path(__file__).with_name("memory.py")])
    board.at_most("Resident KB of a queue of three people", float(kilobytes), 64)
