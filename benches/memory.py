"""Measures memory, in a process of its own.

Given a size and a shape, it prints a queue's resident bytes per ticket, at its fullest: indexed,
and with departures. Given a log in an Arrow file, it prints the most bytes per visit that reading
it and `stats` take. With no arguments, it prints the resident kilobytes of a queue of three people.
"""

import resource
import sys
from pathlib import Path

import inputs

from suavez import Visits, clinic_queue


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


def peak_bytes_per_visit(path: str) -> float:
    import polars as pl

    def read_and_sum_up(frame: pl.DataFrame) -> None:
        Visits.from_frame(frame).stats(["weekday", "hour"], within=15)

    # Given a path, polars may map the file, whose pages would count later.
    frame = pl.read_ipc(Path(path).read_bytes())
    # What is imported on first use does not count.
    read_and_sum_up(frame.head(1000))
    before = resident()
    # This makes the kernel forget the peak so far.
    Path("/proc/self/clear_refs").write_text("5")
    read_and_sum_up(frame)
    _, after_the_name = Path("/proc/self/status").read_text().split("VmHWM:")
    return (1024 * int(after_the_name.split()[0]) - before) / len(frame)


if __name__ == "__main__":
    if len(sys.argv) == 2:
        print(peak_bytes_per_visit(sys.argv[1]))
    elif len(sys.argv) > 2:
        print(bytes_per_ticket(size=int(sys.argv[1]), shape=sys.argv[2]))
    else:
        print(kilobytes_of_a_small_queue())
