"""Makes one call on a large object under ever looser caps on memory, until it succeeds.

Prints how often it raised MemoryError first. A script, since a failure may end the process.
"""

import pickle
import sys
from pathlib import Path

import numpy as np

from suavez import _core, clinic_queue, lifeboat, sbc

SIZE = 100_000
NAMES = [f"Inês {row}" for row in range(SIZE)]
NUMBERS = np.arange(SIZE) * 7 % 90
CREW = {"name": NAMES, "sex": ["F"] * SIZE, "age": NUMBERS}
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


CALLS = {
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
    "news.solve": (lambda: b"1\nraio\n2 3\n" * SIZE, sbc.solve),
    "queue.solve": (lambda: b"600000 1/1/2018" + b"\n1 01/01/2000" * 600_000, clinic_queue.solve),
    "decode_lossy": (lambda: crew_text().encode("utf-16"), _core.decode_lossy),
}


def capped(call, subject, room):
    import resource

    unlimited = resource.getrlimit(resource.RLIMIT_AS)
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + room, unlimited[1]))
    try:
        return call(subject)
    finally:
        resource.setrlimit(resource.RLIMIT_AS, unlimited)


def main(name):
    make, call = CALLS[name]
    sbc().to_dict(), lifeboat.from_frame({field: [] for field in CREW})  # their imports
    subject = make()
    for failures in range(100):
        try:
            result = capped(call, subject, int(400_000 * 1.2**failures))
        except MemoryError:
            continue
        assert result == call(make())
        assert isinstance(subject, dict) or subject == make()
        return print(failures)


if __name__ == "__main__":
    main(sys.argv[1])
