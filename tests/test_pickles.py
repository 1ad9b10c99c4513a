"""Pickles are stored data. Those under pickles/ never change: a new format adds a folder."""

import pickle
import pickletools
import struct
import zlib
from datetime import date
from functools import cache
from itertools import pairwise, permutations
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from support import through_a_pickle

from suavez import Group, InputError, Policy, Visits, clinic_queue, lifeboat, restore, sbc
from suavez.grading import Grade
from suavez.notebook.figures import Figures
from suavez.notebook.waits import Waits


def first_examples():
    news = sbc()
    boat = lifeboat()
    queue = clinic_queue("10/10/2018", elder_min_age=60)
    news.add("fome", 3_100_000, 10.5)
    news.add("tubarão", 1, 99)
    boat.add("Zé", "M", 7, programmer=True)
    boat.add("Inês", "F", 31, doctor=True)
    queue.join_many(["01/01/1990", "21/10/2011", "01/01/1955"], [None, "Clara", "João"])
    queue.serve()
    queue.join("01/01/1990")
    queue.leave(1)
    waits = clinic_queue.simulate(queue.day, ["01/01/1990", "21/10/2011"], [0, 1], 2.5)
    values = [news, boat, queue, news[0], boat[0], queue[0]]
    values += [queue.stats(), queue.explain(4), waits, waits.stats(), Grade("Ana", "sbc", "WA", 5)]
    return {type(value).__name__: value for value in values}


def second_examples():
    own = Group("gestante", ["pregnant", "lactating"], 14, 50, "youngest", 12.5)
    policy = Policy([own, Group("elder", min_age=60, order="oldest"), Group("rest")])
    queue = clinic_queue("10/10/2018", policy=policy.alternating(2, 1))
    queue.join("01/01/1960", at="08:00")
    queue.join("01/01/1950", "João", at="08:01")
    queue.join_many(["01/01/1960"] * 4, flags=["lactante", None, None, None], at=["08:02"] * 4)
    queue.no_show(queue.serve(at="08:05"))
    queue.no_show(4)
    queue.recall(3, at="08:07")
    queue.leave(5, at="08:08")
    queue.serve(6, at="08:09")
    frame = {
        "arrived": ["02/10/2018 08:00", "01/10/2018 08:00", "01/10/2018 08:01"],
        "called": ["02/10/2018 08:10", "01/10/2018 08:00", None],
        "service": [5, 7.5, None],
        "age": [70, 30, 55],
        "flags": [None, None, "pregnant"],
    }
    log = Visits.from_frame(frame, flags="flags", policy=policy)
    quote = queue.estimate(3, log, desks={"09:00": 1})
    values = [own, queue.policy, queue, queue[0], queue.stats(), queue.explain(1, "pt"), quote, log]
    values += [log.stats(["day", "group"]), log.compare({"one": {"desks": 1}}, within=5)]
    return {type(value).__name__: value for value in values}


def third_examples():
    days = [1] * 20 + [2] * 20 + [3] * 20
    minutes = [*range(0, 40, 2)] * 3
    frame = {
        "arrived": [f"0{day}/10/2018 08:{at:02}" for day, at in zip(days, minutes, strict=True)],
        "called": [
            f"0{day}/10/2018 08:{at * 3 // 2:02}" for day, at in zip(days, minutes, strict=True)
        ],
        "service": [2] * 60,
        "age": [30, 70] * 30,
        "desk": ["A"] * 59 + [None],
        "floor": [1, None, 2] * 20,
        "paid": [True, False] * 30,
        "fee": [1.5, None] * 30,
    }
    frame["called"][-1] = None
    fitted = Visits.from_frame(frame, keep=["floor", "paid", "fee"]).calibrate(within=10)
    return {"Visits": fitted, "Fit": fitted.fit, "Figures": fitted.stats(["desk", "floor"])}


def fourth_examples():
    """The queue's format 3, and results with a checksum."""
    people = {"born": ["01/01/1990"] * 3, "flags": ["blue", "red", "blue"], "position": [1, 0, 2]}
    policy = Policy.manchester().alternating(2, 1)
    queue = clinic_queue.from_frame(
        people | {"state": ["waiting"] * 3}, "10/10/2018", policy=policy
    )
    queue.join("01/01/1950", "João", flags="green", at="23:50")
    queue.update(3, flags="orange", at="23:55")
    queue.finish(queue.serve(at="00:05", desk=2), at="00:15")
    queue.no_show(queue.serve(desk="Sala três"))
    frame = {
        "arrived": ["2018-10-28 01:50+01:00", "2018-10-28 01:05+00:00"],
        "called": ["2018-10-28 01:00+00:00", "2018-10-28 01:10+00:00"],
        "ended": ["2018-10-28 01:20+00:00", "2018-10-28 01:10+00:00"],
        "outcome": ["served", "left"],
        "age": [30, 70],
    }
    log = Visits.from_frame(frame)
    values = [queue, queue.stats(), log, log.stats("hour")]
    return {type(value).__name__: value for value in values}


def fifth_examples():
    """Results that say what they rest on. The log has rivals, a delay and a dropped row."""
    arrivals = Visits.generate(8, {"08:00": 14, "10:00": 0}, [3, 6, 12], ages=[30])
    table = arrivals.replay(2, pause=1, delay=3, mean_patience=40).to_dict()
    table["arrived"][5] = None
    fitted = Visits.from_frame(table, errors="drop").calibrate(within=10)
    queue = clinic_queue("10/10/2024", policy=Policy.fifo())
    quote = queue.estimate(queue.join("01/01/1990", at="09:00"), fitted)
    values = [fitted, fitted.dropped, fitted.compare({"today": {}, "busy": {"demand": 3}}), quote]
    return {type(value).__name__: value for value in values} | {"replay": fitted.replay(3)}


def sixth_examples():
    """A replay that has its desks, figures with later columns, a load and a report."""
    frame = {
        "arrived": ["01/10/2024 08:00", "01/10/2024 08:01"],
        "service": [5, 70],
        "age": [30, 70],
    }
    run = Visits.from_frame(frame).replay({"tue": {"08:00": 1, "09:00": float("inf")}})
    values = [run.stats("week"), run.load(), run.report(within=3)]
    return {type(value).__name__: value for value in values} | {"replay": run}


@cache
def examples():
    """Return the values, by the folder and name of each one's pinned pickle."""
    first = {f"1/{name}": value for name, value in first_examples().items()}
    second = {f"2/{name}": value for name, value in second_examples().items()}
    third = {f"3/{name}": value for name, value in third_examples().items()}
    fourth = {f"4/{name}": value for name, value in fourth_examples().items()}
    fifth = {f"5/{name}": value for name, value in fifth_examples().items()}
    sixth = {f"6/{name}": value for name, value in sixth_examples().items()}
    return first | second | third | fourth | fifth | sixth


def content(value):
    """Waits and Visits have no equality of their own, and a log's flags show only in a replay."""
    if isinstance(value, Visits):
        run = value.replay(1, policy=Policy.brazil())
        model = value.desks, value.pause, value.mean_patience, repr(value.fit)
        return value.to_dict(), repr(value), run.to_dict(), model
    if isinstance(value, Waits):
        return value.to_dict(), repr(value)
    return value


CORE = [
    "1/sbc",
    "1/lifeboat",
    "1/Event",
    "1/Person",
    "4/clinic_queue",
    "2/Ticket",
    "2/Group",
    "2/Policy",
]


def pinned(name):
    return pickle.loads((Path(__file__).parent / "pickles" / f"{name}.pickle").read_bytes())


def test_a_pinned_calibration_opens_as_it_was_fitted():
    """Its figures are written out, since a later release may fit the same log differently."""
    log = pinned("3/Visits")
    assert log.to_dict() == examples()["3/Visits"].to_dict()
    assert log.desks == {date(2018, 10, day): {"08:00": 1, "09:00": 0} for day in (1, 2, 3)}
    assert (log.pause, log.mean_patience) == pytest.approx((1.002, 1120.916), abs=1e-3)
    assert log.replay(patience=60).to_dict()["wait"][1] == pytest.approx(log.pause)
    for fit in log.fit, pinned("3/Fit"):
        assert fit.to_dict()["within"] == [33 / 60, 32 / 60]
        assert fit.verdict.startswith("On days that the fitting did not use, the replay calls 53%")


def test_a_pinned_calibration_with_a_delay_opens_as_it_was_fitted():
    log = pinned("5/Visits")
    assert log.to_dict() == examples()["5/Visits"].to_dict()
    assert log.dropped.to_dict() == pinned("5/Dropped").to_dict()
    assert (log.pause, log.delay, log.mean_patience) == pytest.approx(
        (1.443, 2.3, 35.908), abs=1e-3
    )
    assert len(log._record.model.rivals) == 10
    assert log.replay(3).to_dict()["wait"] == pytest.approx(pinned("5/replay").to_dict()["wait"])
    table = log.compare({"today": {}}).to_dict()
    assert table["within"] == pinned("5/Comparison").to_dict()["within"][:1]
    for name in "replay", "Comparison", "Quote":
        assert "fitted, and good to about 14 points" in repr(pinned(f"5/{name}"))
    assert "has not seen this load" in repr(pinned("5/Comparison"))


def test_a_pinned_replay_has_its_desks_and_a_pinned_report_its_page():
    assert pinned("6/replay").load() == examples()["6/Load"]
    assert set(pinned("5/replay").load().to_dict()["desks"]) == {None}
    assert "<h1>50% were called within 3 minutes</h1>" in pinned("6/Report").html


FITTED = {"3/Visits", "3/Fit", "5/Visits", "5/replay", "5/Comparison", "5/Quote"}


def as_pinned(value):
    """Leave out the figures that no pinned pickle has."""
    if not isinstance(value, Figures):
        return value
    older = through_a_pickle(value)
    del older._columns["unserved"], older._columns["mean_service"]
    return older


@pytest.mark.parametrize("name", ["2/Figures", "2/Comparison", "3/Fit", "5/Comparison"])
def test_pinned_figures_lack_the_later_columns_and_still_show(name):
    stored = pinned(name)
    assert list(stored.to_dict()) == list(as_pinned(examples()[name]).to_dict())
    assert "overtaken" in repr(stored)
    assert "overtaken" in stored._repr_html_()
    assert through_a_pickle(stored) == stored


@pytest.mark.parametrize("name", sorted(set(examples()) - FITTED - {"6/Report"}))
def test_a_pinned_pickle_opens_whole(name):
    stored = pinned(name)
    assert type(stored) is type(examples()[name])
    example = examples()[name]
    assert content(stored) == content(example if name >= "6" else as_pinned(example))


@pytest.mark.parametrize("name", examples())
def test_every_protocol(name):
    value = examples()[name]
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        assert content(through_a_pickle(value, protocol)) == content(value), protocol


@pytest.mark.parametrize(
    ("desks", "stored", "in_portuguese"),
    [
        (None, "generated", "dados gerados"),
        (1, "1 desk, Brazil's law", "1 guichê, lei brasileira"),
        ({"00:00": 2, "09:00": 1200}, "2 to 1,200 desks, Brazil's law", "2 a 1.200 guichês, lei"),
    ],
)
def test_the_stored_words_of_a_logs_origin(desks, stored, in_portuguese):
    log = Visits.generate(1, 1, 5, policy=Policy.brazil())
    log = log if desks is None else log.replay(desks)
    _, state = log.__getstate__()
    assert state["setting"] == stored
    back = through_a_pickle(log)
    assert repr(back) == repr(log)
    assert in_portuguese in back.plot(ax=Figure().subplots(), lang="pt").get_title()


def test_an_old_log_may_know_only_that_someone_has_a_flag_of_their_group():
    _, state = examples()["2/Visits"].__getstate__()
    log = Visits.__new__(Visits)
    del state["checksum"]
    log.__setstate__((1, state | {"flags": ["|gestante"]}))
    assert log.to_dict()["group"] == ["elder", "gestante", "gestante"]
    assert "flags" not in log.to_dict()


@pytest.mark.parametrize("name", examples())
def test_only_public_paths_are_named(name):
    opcodes = pickletools.genops(pickle.dumps(examples()[name], 3))
    paths = [path for opcode, path, _ in opcodes if opcode.name == "GLOBAL"]
    assert paths
    for path in paths:
        parts = path.replace(" ", ".").split(".")
        assert parts[0] == "suavez"
        assert not any(part.startswith("_") for part in parts)


def payload(name):
    """Return the class and the bytes that its pickle gives to `restore`."""
    _, arguments, *_ = examples()[name].__reduce__()
    return arguments


def sealed(content):
    return content + zlib.crc32(content).to_bytes(4, "little")


@pytest.mark.parametrize("name", CORE)
def test_any_damage_gets_a_clear_error(name):
    cls, data = payload(name)
    for at in range(len(data)):
        cut_short = data[:at]
        with_a_flipped_bit = data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]
        for damaged in cut_short, with_a_flipped_bit:
            with pytest.raises(InputError, match="damaged"):
                restore(cls, damaged)


@pytest.mark.parametrize("name", CORE)
def test_a_newer_format_asks_for_an_upgrade(name):
    cls, data = payload(name)
    with pytest.raises(InputError, match=r"version 5 .* upgrade"):
        restore(cls, sealed(b"\5" + data[1:-4]))


@pytest.mark.parametrize("name", ["1/QueueStats", "2/Visits", "2/Figures"])
def test_a_newer_result_asks_for_an_upgrade(name):
    with pytest.raises(InputError, match="upgrade"):
        examples()[name].__setstate__((3, {"checksum": 0}))


@pytest.mark.parametrize("name", ["1/clinic_queue", "2/clinic_queue", "4/clinic_queue"])
def test_a_pinned_queue_goes_on_working(name):
    def go_on(queue):
        back = queue.recall(queue.no_show(queue.serve(at="09:00")))
        newcomer = queue.join("01/01/1940", flags=queue.policy.flags[-1:])
        return back, newcomer, [queue.serve() for _ in range(len(queue))], queue

    assert go_on(pinned(name)) == go_on(examples()[name].copy())


def test_one_class_is_not_taken_for_another():
    for name, other in permutations(CORE, 2):
        cls, _ = payload(name)
        _, data = payload(other)
        with pytest.raises(InputError, match="damaged"):
            restore(cls, data)


def test_format_1_does_not_say_in_which_order_people_went():
    both_served = b"\0\6\x41" + b"\2\0\0" + b"\0" + b"\2" + b"\0\1\2" + b"\1\1\2"
    stored = restore(clinic_queue, sealed(b"\1\6" + both_served))
    for order in permutations([1, 2]):
        queue = clinic_queue(stored.day)
        queue.join_many([stored.day] * 2)
        for number in order:
            queue.serve(number)
        assert stored == queue == through_a_pickle(stored)


@pytest.mark.parametrize("name", ["4/Visits", "3/Fit", "2/Comparison", "1/Waits", "2/Quote"])
def test_a_result_with_a_flipped_bit_is_refused(name):
    """Only the values are damaged. A damaged instruction may call anything, or take any memory."""
    value = examples()[name]
    data = pickle.dumps(value, 3)
    opcodes = list(pickletools.genops(data))
    refused = 0
    for (opcode, argument, _), (_, _, end) in pairwise(opcodes):
        is_value = opcode.name.startswith(("BININT", "BINFLOAT", "BINUNICODE", "SHORT_BINBYTES"))
        if is_value and argument not in ("", b""):
            damaged = data[: end - 1] + bytes([data[end - 1] ^ 1]) + data[end:]
            with pytest.raises(InputError, match="damaged"):
                pickle.loads(damaged)
            refused += 1
    assert refused > 5


def load_with_no_checksum(value, state):
    """Version 1 has none, so there only the values themselves can show damage."""
    state = {name: content for name, content in state.items() if name != "checksum"}
    type(value).__new__(type(value)).__setstate__((1, state))


@pytest.mark.parametrize("column", ["rows", "arrived", "outcomes", "until", "years"])
def test_an_old_log_with_a_damaged_column(column):
    log = examples()["2/Visits"]
    _, state = log.__getstate__()
    load_with_no_checksum(log, state)
    dtype, data = state["columns"][column]
    for damaged in (dtype, data[: len(data) // 3]), (dtype, b"\xfe" * len(data)), ("<f2", data):
        state["columns"][column] = damaged
        with pytest.raises(InputError, match="damaged"):
            load_with_no_checksum(log, state)


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("2/Visits", "services"),
        ("2/Visits", "ended"),
        ("4/Visits", "clock_shifts"),
        ("1/Waits", "wait"),
        ("2/Figures", "mean"),
        ("2/Comparison", "within"),
        ("2/Quote", "median"),
    ],
)
def test_an_old_result_with_a_negative_length(name, column):
    value = examples()[name]
    _, state = value.__getstate__()
    negative = "<f8", struct.pack("<d", -5e12) * (1 if "Quote" in name else len(value))
    if "Quote" in name:
        state[column] = -5.0
    elif isinstance(value, Visits | Waits):
        state["columns"][column] = negative
    else:
        state["columns"][column] = "gaps", negative, None
    with pytest.raises(InputError, match="damaged"):
        load_with_no_checksum(value, state)


@pytest.mark.parametrize(
    ("name", "key"), [("2/Quote", "p90"), ("2/QueueStats", "groups"), ("2/Figures", "within")]
)
def test_an_old_result_with_a_value_of_the_wrong_type(name, key):
    _, state = examples()[name].__getstate__()
    with pytest.raises(InputError, match="damaged"):
        load_with_no_checksum(examples()[name], state | {key: {"what": b"this"}})


@pytest.mark.parametrize(
    "damage",
    [{"pause": -1.0}, {"desks": {0: 1}}, {"desks": "many"}, {"stretch": ()}, {"fit": None}],
)
def test_an_old_log_with_a_damaged_calibration(damage):
    _, state = examples()["3/Visits"].__getstate__()
    state["model"] |= damage
    with pytest.raises(InputError, match="damaged"):
        load_with_no_checksum(examples()["3/Visits"], state)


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
