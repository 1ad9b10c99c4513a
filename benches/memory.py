"""Prints a queue's resident bytes per ticket, at its fullest: indexed, and with departures."""

import resource
import sys
from pathlib import Path

import inputs

from suavez import clinic_queue


def resident() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


if __name__ == "__main__":
    births = inputs.births(int(sys.argv[1]), sys.argv[2])
    before, queue = resident(), clinic_queue(inputs.DAY)
    queue.join_many(births)
    queue.serve()
    queue.leave(len(births))
    print((resident() - before) / len(births))
