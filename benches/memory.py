"""Prints a queue's resident bytes per ticket, at its fullest: indexed, and with departures.

Its arguments are the size and the shape. With none, it prints the resident kilobytes of a
queue of three people.
"""

import resource
import sys
from pathlib import Path

import inputs

from suavez import clinic_queue


def resident() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def small_queue() -> clinic_queue:
    queue = clinic_queue(inputs.DAY)
    for born, name in ("11/10/1979", "Ana"), ("21/10/2011", "Clara"), ("01/01/1940", "João"):
        queue.join(born, name)
    queue.serve()
    return queue


def kilobytes_of_a_small_queue() -> float:
    before = resident()
    queues = [small_queue() for _ in range(5000)]
    return (resident() - before) / len(queues) / 1000


def bytes_per_ticket(size: int, shape: str) -> float:
    births = inputs.births(size, shape)
    before = resident()
    queue = clinic_queue(inputs.DAY)
    queue.join_many(births)
    queue.serve()
    queue.leave(len(births))
    return (resident() - before) / len(births)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(bytes_per_ticket(size=int(sys.argv[1]), shape=sys.argv[2]))
    else:
        print(kilobytes_of_a_small_queue())
