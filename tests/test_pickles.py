"""Pickles are stored data. Those under pickles/ never change: a new format adds a folder."""

import pickle
import pickletools
import zlib
from pathlib import Path

import pytest

from suavez import InputError, clinic_queue, lifeboat, restore, sbc
from suavez.grading import Grade


def examples():
    news, boat, queue = sbc(), lifeboat(), clinic_queue("10/10/2018", elder_min_age=60)
    news.add("fome", 3_100_000, 10.5), news.add("tubarão", 1, 99)
    boat.add("Zé", "M", 7, programmer=True), boat.add("Inês", "F", 31, doctor=True)
    queue.join_many(["01/01/1990", "21/10/2011", "01/01/1955"], [None, "Clara", "João"])
    queue.serve(), queue.join("01/01/1990"), queue.leave(1)
    waits = clinic_queue.simulate(queue.day, ["01/01/1990", "21/10/2011"], [0, 1], 2.5)
    values = [news, boat, queue, news[0], boat[0], queue[0]]
    values += [queue.stats(), queue.explain(4), waits, waits.stats(), Grade("Ana", "sbc", "WA", 5)]
    return {type(value).__name__: value for value in values}


def content(value):
    """Waits have no equality of their own."""
    return (value.to_dict(), repr(value)) if type(value).__name__ == "Waits" else value


CORE = ["sbc", "lifeboat", "clinic_queue", "Event", "Person", "Ticket"]


@pytest.mark.parametrize("name", examples())
def test_a_pinned_pickle_opens_whole(name):
    stored = pickle.loads((Path(__file__).parent / "pickles/1" / f"{name}.pickle").read_bytes())
    assert type(stored) is type(examples()[name])
    assert content(stored) == content(examples()[name])


@pytest.mark.parametrize("name", examples())
@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_every_protocol(name, protocol):
    value = examples()[name]
    assert content(pickle.loads(pickle.dumps(value, protocol))) == content(value)


@pytest.mark.parametrize("name", examples())
def test_only_public_paths_are_named(name):
    opcodes = pickletools.genops(pickle.dumps(examples()[name], 3))
    paths = [path for opcode, path, _ in opcodes if opcode.name == "GLOBAL"]
    assert paths
    assert all(p.startswith("suavez") and "._" not in p.replace(" ", ".") for p in paths)


def payload(name):
    return examples()[name].__reduce__()[1]


def sealed(content):
    return content + zlib.crc32(content).to_bytes(4, "little")


@pytest.mark.parametrize("name", CORE)
def test_any_damage_gets_a_clear_error(name):
    cls, data = payload(name)
    for at in range(len(data)):
        for damaged in data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]:
            with pytest.raises(InputError, match="damaged"):
                restore(cls, damaged)


@pytest.mark.parametrize("name", CORE)
def test_a_newer_format_asks_for_an_upgrade(name):
    cls, data = payload(name)
    with pytest.raises(InputError, match=r"version 2 .* upgrade"):
        restore(cls, sealed(b"\2" + data[1:-4]))


def test_a_newer_result_asks_for_an_upgrade():
    with pytest.raises(InputError, match="upgrade"):
        examples()["QueueStats"].__setstate__((2, {}))


@pytest.mark.parametrize(
    "body",
    [
        b"\0\6\x41" + b"\xff\xff\xff\xff\xff\x7f",  # an absurd count of people
        b"\0\6\x41\1\0\0\1\0\1\2",  # went when two had joined, of one
        b"\0\6\x41\1\0\0\2\0\1\1\0\0\1",  # went twice
        b"\0\6\x41\1\0\1\1\1a\0",  # a name for nobody
        b"\0\x41\6\0\0\0",  # overlapping thresholds
    ],
)
def test_a_right_checksum_does_not_excuse_an_impossible_queue(body):
    assert len(restore(clinic_queue, sealed(b"\1\6" + b"\0\6\x41\1\0\0\0"))) == 1
    with pytest.raises(InputError, match="damaged"):
        restore(clinic_queue, sealed(b"\1\6" + body))
