"""The rows of the sweep. A row's name starts with `class.method`, which shows that it is timed.

A call for one person is made `_CALLS` times. A row whose peer has no name is timed alone. Displays,
plots and pickles are not compared, since no two libraries make them alike.
"""

import pickle
from collections.abc import Callable, Iterator
from copy import copy
from datetime import datetime, timedelta
from functools import partial
from inspect import isdatadescriptor
from math import isclose
from operator import attrgetter, eq
from typing import Any

import inputs
import numpy as np
import pandas as pd
import polars as pl
from inputs import DAY
from logs import ticket_log
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from peers import by_hand, plain
from peers.libraries import LIBRARIES, LISTS, PANDAS, POLARS, boarding_key
from race import Race, Work

from suavez import Policy, Visits, clinic_queue, lifeboat, sbc

PROTOCOLS = {
    *("__len__", "__getitem__", "__iter__", "__reversed__", "__contains__", "__eq__", "__hash__"),
    *("__reduce__", "__getstate__", "__setstate__", "__repr__", "__str__", "_repr_html_"),
}
_CALLS = 200
_OPENING = datetime(DAY.year, DAY.month, DAY.day, 7)

Races = Iterator[Race]


def _unchecked(*_: Any) -> bool:
    return True


def _alone(work: str, ours: Work) -> Race:
    return Race(work, ours, "", ours)


def _both(work: str, do: Callable, ours: Any, peer: str, theirs: Any, agree: Callable = eq) -> Race:
    """The same code, on our object and on the peer's."""
    return Race(work, partial(do, ours), peer, partial(do, theirs), agree)


def _close(ours: Any, theirs: Any) -> bool:
    return np.allclose(np.array(ours, float), np.array(theirs, float), atol=1e-4, equal_nan=True)


def _same(name: str) -> Callable[[Any, Any], bool]:
    """Compares that column of two tables of any kind."""

    def agree(ours: Any, theirs: Any) -> bool:
        ours = ours.to_polars() if hasattr(ours, "to_polars") else ours
        one, other = np.asarray(ours[name]), np.asarray(theirs[name])
        return _close(one, other) if one.dtype.kind == "f" else np.array_equal(one, other)

    return agree


def _same_records(field: str) -> Callable[[Any, Any], bool]:
    get = attrgetter(field)
    return lambda ours, theirs: list(map(get, ours)) == list(map(get, theirs))


def _names(size: int) -> list[str]:
    first = ["Ana", "João", "Maria", "José", "Antônio", "Francisca", "Carlos"]
    return [f"{first[row % 7]} da Silva {row}" for row in range(size)]


def _plot(ours: Any, arguments: tuple, peer: Callable, *columns: Any) -> Race:
    def drawn(draw: Callable) -> None:
        figure = Figure((7.5, 4.2), layout="constrained")
        draw(figure.subplots())
        FigureCanvasAgg(figure).draw()

    def by_the_peer(ax: Axes) -> None:
        peer(ax, *columns)
        ax.set(title="Title", xlabel="x", ylabel="y")
        if not ax.images:
            ax.legend(loc="upper left", bbox_to_anchor=(1, 1))

    work = f"`{type(ours).__name__}.plot` {' '.join(map(str, arguments))}".strip()
    by_us = partial(drawn, lambda ax: ours.plot(*arguments, ax=ax))
    return Race(work, by_us, "matplotlib", partial(drawn, by_the_peer), _unchecked)


def _common(ours: Any, peer: str, theirs: Any, note: str = "") -> Races:
    """What most classes have. `theirs` holds the same in a frame, a list or a tuple."""
    cls = type(ours)

    def name(methods: str) -> str:
        return f"`{cls.__name__}.{methods}`{note}"

    dumps = name("__reduce__, __getstate__")
    yield _both(dumps, pickle.dumps, ours, peer, theirs, _unchecked)
    pickles = pickle.dumps(ours), pickle.dumps(theirs)
    loads = name("__setstate__")
    yield _both(loads, pickle.loads, pickles[0], peer, pickles[1], _unchecked)
    if cls.__eq__ is not object.__eq__:
        twin, their_twin = map(pickle.loads, pickles)
        equals = theirs.equals if isinstance(theirs, pd.DataFrame) else partial(eq, theirs)
        yield Race(name("__eq__"), partial(eq, ours, twin), peer, partial(equals, their_twin))
    shown = ours.to_pandas() if hasattr(ours, "to_pandas") else None
    for method in "__repr__", "__str__", "_repr_html_", "__len__":
        if getattr(cls, method, None) is getattr(object, method, None):
            continue
        call = getattr(ours, method)
        if shown is None:
            yield _alone(name(method), call)
        else:
            yield Race(name(method), call, "pandas", getattr(shown, method), _unchecked)
    fields = [each for each in dir(cls) if each[0] != "_" and isdatadescriptor(getattr(cls, each))]
    if cls.__hash__ not in (None, object.__hash__) and not hasattr(ours, "to_dict"):
        yield _alone(name("__hash__"), partial(hash, ours))
    if fields:
        yield _alone(name(", ".join(fields)), partial(attrgetter(*fields), ours))
    if hasattr(ours, "to_dict"):
        yield from _exports(ours, name)


def _exports(ours: Any, name: Callable[[str], str]) -> Races:
    """Against making each frame from arrays and lists of text, and making lists from a frame."""
    table = ours.to_polars()
    held = {
        each.name: each.to_list() if each.dtype == pl.String else each.to_physical().to_numpy()
        for each in table
    }

    def same_shape(one: Any, other: Any) -> bool:
        return one.shape == other.shape

    yield Race(name("to_pandas"), ours.to_pandas, "pandas", partial(pd.DataFrame, held), same_shape)
    in_polars = partial(pl.DataFrame, held, nan_to_null=True)
    yield Race(name("to_polars"), ours.to_polars, "polars", in_polars, same_shape)
    yield Race(name("to_dict"), ours.to_dict, "polars", partial(table.to_dict, as_series=False))


def _fields(record: Any) -> tuple:
    return attrgetter(*record.__match_args__)(record)


def _sequence(ours: Any, records: list[Any]) -> Races:
    """Against a list of named tuples that is already in order."""
    name, size = type(ours).__name__, len(records)
    same = _same_records(records[0]._fields[0])
    places = np.random.default_rng(1).integers(size, size=_CALLS).tolist()
    for work, do in {
        "__iter__`": list,
        "__reversed__`": lambda each: list(reversed(each)),
        "__getitem__` at random": lambda each: [each[place] for place in places],
        "__getitem__` of a half": lambda each: each[: size // 2],
    }.items():
        yield _both(f"`{name}.{work}", do, ours, "a list", records, same)
    yield _both(f"`{name}.copy`", copy, ours, "a list", records, lambda a, b: len(a) == len(b))
    one, other = ours[size // 2], records[size // 2]
    yield Race(f"`{name}.__contains__`", lambda: one in ours, "a list", lambda: other in records)
    yield from _common(one, "a tuple", _fields(one))


def _in_order(container: Any) -> Any:
    """Sorting waits until the first read."""
    container[0]
    return container


def _ranked(cls: type, table: pl.DataFrame, sort: str, record: type, key: Callable) -> Races:
    name, first = cls.__name__, table.columns[0]
    for library in LIBRARIES:
        frame = library.frame(table)
        ours = partial(lambda frame: _in_order(cls.from_frame(frame)), frame)
        theirs = partial(getattr(library, sort), frame)
        yield Race(f"`{name}.from_frame`, sorted", ours, library.name, theirs, _same(first))
    rows = table.rows()

    def added() -> Any:
        container = cls()
        for row in rows:
            container.add(*row)
        return _in_order(container)

    def appended() -> list[Any]:
        return sorted([record(*row) for row in rows], key=key)

    yield Race(f"`{name}.add`, sorted", added, "a list", appended, _same_records(first))
    container = _in_order(cls.from_frame(table))
    yield from _sequence(container, [record(*row) for row in getattr(POLARS, sort)(table).rows()])
    yield from _common(container, "pandas", container.to_pandas())


def _news(size: int) -> Races:
    draws = np.random.default_rng(1)
    columns = {"deaths": draws.integers(1000, size=size), "shock": draws.random(size) * 100}
    table = pl.DataFrame({"cause": _names(size), **columns})
    yield from _ranked(sbc, table, "by_shock", by_hand.Event, lambda event: -event.shock)

    def headline(frame: Any) -> str:
        cause, deaths, _ = frame.row(frame["shock"].arg_max())
        return f"{deaths} pessoas morreram por {cause}!!"

    def ours() -> str:
        return sbc.from_frame(table).headline()

    yield Race("`sbc.from_frame, headline`", ours, "polars", partial(headline, table))
    yield _plot(sbc.from_frame(table), (), by_hand.dots, table.to_pandas(), "deaths", "shock", None)


def _boat(size: int) -> Races:
    draws = np.random.default_rng(1)
    columns = {"sex": draws.choice(["F", "M"], size), "age": draws.integers(100, size=size)}
    columns |= {"doctor": draws.random(size) < 0.1, "programmer": draws.random(size) < 0.2}
    table = pl.DataFrame({"name": _names(size), **columns})
    key = lambda person: boarding_key(*person[1:])  # noqa: E731
    yield from _ranked(lifeboat, table, "boarding", by_hand.Person, key)
    boat = lifeboat.from_frame(table)
    yield _plot(boat, (20,), by_hand.dots, boat.to_pandas().reset_index(), "index", "age", "sex")


def _patients(size: int) -> pl.DataFrame:
    """They come within four hours."""
    draws = np.random.default_rng(1)
    micros = np.sort(draws.integers(4 * 3600 * 10**6, size=size)).astype("timedelta64[us]")
    columns = {"born": inputs.births(size), "name": _names(size)}
    columns |= {"at": np.datetime64(_OPENING) + micros, "pregnant": draws.random(size) < 0.05}
    return pl.DataFrame(columns).with_columns(
        text=pl.col("born").dt.strftime("%d/%m/%Y"),
        flags=pl.when("pregnant").then(pl.lit("pregnant")),
    )


def _joining(library: Any, frame: Any) -> Races:
    def by_age() -> np.ndarray:
        return by_hand.ahead_by_age(library.days(frame["born"]))

    def in_brazil(births: Callable, column: str) -> np.ndarray:
        is_pregnant = library.is_among(frame["flags"], ["pregnant"])
        return by_hand.ahead_in_brazil(births(frame[column]), is_pregnant)

    def joined(births: str, *names: Any, **times: Any) -> np.ndarray:
        queue = clinic_queue(DAY, policy=Policy.brazil())
        return queue.join_many(frame[births], *names, flags=frame["flags"], **times)

    ranks = partial(clinic_queue.ranks, DAY, frame["born"])
    yield Race("`clinic_queue.ranks`", ranks, library.name, by_age)
    read = partial(clinic_queue.from_frame, frame, DAY, name="name")
    same = lambda ours, theirs: _same("ahead")(ours, {"ahead": theirs})  # noqa: E731
    yield Race("`clinic_queue.from_frame` with names", read, library.name, by_age, same)
    work = "`clinic_queue.join_many` with flags"
    ours = partial(joined, "born", frame["name"], at=frame["at"])
    theirs = partial(in_brazil, library.days, "born")
    yield Race(f"{work}, names and times", ours, library.name, theirs)
    theirs = partial(in_brazil, library.parsed_days, "text")
    yield Race(f"{work}, from text", partial(joined, "text"), library.name, theirs)


def _plain_queue(library: Any, frame: Any) -> by_hand.Queue:
    names, flags, states = (library.to_list(frame[name]) for name in ("name", "flags", "state"))
    flags = [flag if isinstance(flag, str) else None for flag in flags]
    return by_hand.Queue([names, library.days(frame["born"]).tolist(), flags], states)


def _one_at_a_time(queue: clinic_queue, theirs: by_hand.Queue) -> Races:
    """Each round leaves as many waiting as it found."""
    people = queue[:: len(queue) // _CALLS][:_CALLS]
    people = [(ticket.number, ticket.born) for ticket in people]
    for methods, call in {
        "ahead": lambda each, _, born: each.ahead(born),
        "position": lambda each, number, _: each.position(number),
        "peek": lambda each, *_: each.peek().number,
        "explain": lambda each, number, _: each.explain(number) and number,
        "no_show, recall": lambda each, number, _: each.recall(each.no_show(number).number).number,
        "update": lambda each, number, _: each.update(number, flags="pregnant").number,
        "join, leave": lambda each, _, born: each.leave(each.join(born, "Ana").number).number,
        "join, serve, finish": lambda each, _, born: (
            each.finish(each.serve(each.join(born, "Ana").number).number).number
        ),
    }.items():
        do = partial(lambda call, each: [call(each, *person) for person in people], call)
        yield _both(f"`clinic_queue.{methods}`", do, queue, "`SortedList`", theirs)


def _queue(size: int) -> Races:
    """Its policy is Brazil's law. Half of its people have been served, at named desks."""
    patients = _patients(size)
    for library in LIBRARIES:
        yield from _joining(library, library.frame(patients))
    read = partial(clinic_queue.from_frame, day=DAY, policy=Policy.brazil())
    queue = read(patients, name="name", at="at")
    for call in range(size // 2):
        now = _OPENING + timedelta(hours=4 + 4 * call / size)
        queue.finish(queue.serve(at=now, desk=f"Guichê {call % 9}"), at=now)
    table = queue.to_polars().with_columns(pl.col(pl.Enum).cast(pl.String))
    for library in LIBRARIES:
        frame = library.frame(table)
        ours, theirs = partial(read, frame, at="arrived"), partial(_plain_queue, library, frame)
        work = "`clinic_queue.from_frame` of its own table"
        yield Race(work, ours, library.name, theirs, _same_records("number"))

    in_pandas, plain_queue = queue.to_pandas(), _plain_queue(POLARS, table)
    yield from _sequence(queue, list(plain_queue))
    yield from _common(queue, "pandas", in_pandas)
    figures = [pl.len(), pl.col("age", "ahead", "overtaken").mean().name.prefix("mean_")]
    figures.append(pl.col("ahead", "overtaken").max().name.prefix("max_"))
    by_group = queue.to_polars().group_by("group")
    yield Race(
        "`clinic_queue.stats`",
        queue.stats,
        "polars, given the table",
        lambda: by_group.agg(figures).sort("group"),
        lambda ours, theirs: _same("mean_ahead")(ours.to_polars().drop_nulls(), theirs),
    )
    as_log = partial(PANDAS.with_waits, in_pandas)
    yield Race(
        "`clinic_queue.to_visits`",
        queue.to_visits,
        "pandas, given the table",
        as_log,
        _same("wait"),
    )
    yield _plot(queue, ("ahead",), by_hand.dots, in_pandas, "age", "ahead", "group")
    yield _plot(queue, ("overtaken",), by_hand.bars, in_pandas, "overtaken", "mean")
    yield _plot(queue, ("waiting",), by_hand.bars, in_pandas, "position", "count")
    for result in queue.stats(), queue.stats().groups["general"], queue.explain(queue[-1]):
        yield from _small_result(result)
    yield from _one_at_a_time(_in_order(queue.copy()), plain_queue)


def _small_result(ours: Any) -> Races:
    if hasattr(ours, "to_pandas"):
        return _common(ours, "pandas", ours.to_pandas())
    return _common(ours, "a dict", vars(ours).copy())


def _simulated_day(size: int) -> Races:
    draws = np.random.default_rng(5)
    columns = {"came": draws.exponential(1, size).cumsum(), "service": draws.exponential(2.4, size)}
    table = pl.DataFrame({"born": inputs.births(size), **columns})

    def with_heapq(library: Any, born: Any, *minutes: Any) -> dict[str, list[float]]:
        births = born if library is LISTS else library.days(born).tolist()
        return {"wait": plain.heapq_waits(births, *map(library.to_list, minutes), desks=3)}

    for library in LIBRARIES:
        frame = library.frame(table)
        given = [frame[name] for name in table.columns]
        ours = partial(clinic_queue.simulate, DAY, *given, desks=3)
        theirs = partial(with_heapq, library, *given)
        yield Race("`clinic_queue.simulate`", ours, library.name, theirs, _same("wait"))
    waits = clinic_queue.simulate(DAY, *table, desks=3)
    in_pandas = waits.to_pandas()
    yield from _common(waits, "pandas", in_pandas)
    for library in PANDAS, POLARS:
        theirs = partial(library.mean_waits, library.frame(waits.to_polars()), "group")
        yield Race("`Waits.stats`", waits.stats, library.name, theirs, _same("median"))
    yield _plot(waits, ("wait",), by_hand.wait_curves, in_pandas)
    yield _plot(waits, ("length",), by_hand.queue_length, in_pandas, "arrival", "start")
    for result in waits.stats(), waits.stats().groups["general"]:
        yield from _small_result(result)


def _log_and_columns(log: Visits, library: Any, frame: Any, heapq_replay: Callable) -> Races:
    name, size = library.name, len(log)
    read = partial(Visits.from_frame, frame, keep="unit", service=None, policy=log.policy)
    yield Race("`Visits.from_frame`", read, name, partial(library.with_waits, frame), _same("wait"))
    theirs = partial(library.mean_waits, library.with_waits(frame), "unit")
    yield Race("`Visits.stats` by unit", partial(log.stats, "unit"), name, theirs, _same("mean"))
    mask = library.is_among(frame["unit"], ["Centro", "Sul"])
    theirs = partial(library.only, frame, mask)
    yield Race("`Visits.__getitem__`", lambda: log[mask], name, theirs, _same("age"))
    services, patience = frame["minutes"], frame["patience"]
    desks = _desks(log)
    yield Race(
        "`Visits.replay` with columns",
        partial(log.replay, desks, service=services, patience=patience, pause=0),
        name,
        lambda: {"wait": heapq_replay(library.to_list(services), desks)},
        _same("wait"),
    )
    yield Race(
        "`Visits.generate` from columns",
        partial(Visits.generate, 100, size / 2400, services, ages=frame["age"]),
        name,
        partial(by_hand.made_up_log, 100, size / 2400, services, frame["age"]),
        lambda ours, theirs: isclose(len(ours), len(theirs), rel_tol=0.1),
    )


def _desks(log: Visits) -> int:
    return 2 + len(log) // 20_000


def _log(size: int) -> Races:
    table = pl.from_pandas(ticket_log(size))
    draws = np.random.default_rng(3)
    table = table.with_columns(
        age=draws.integers(90, size=len(table)),
        minutes=draws.exponential(10, len(table)),
        patience=60.0,
    )
    log = Visits.from_frame(table, keep="unit", policy=Policy.brazil())
    in_pandas, desks = log.to_pandas(), _desks(log)
    arrivals = ((in_pandas["arrived"] - datetime(2024, 1, 1)) / timedelta(minutes=1)).tolist()
    groups = in_pandas["group"].cat.codes.tolist()

    def heapq_replay(services: list[float], desks: int) -> list[float | None]:
        return plain.heapq_replay(arrivals, services, groups, {0: desks}, 60)

    for library in LIBRARIES:
        yield from _log_and_columns(log, library, library.frame(table), heapq_replay)
    yield from _common(log, "pandas", in_pandas)
    yield _plot(log, ("wait",), by_hand.wait_curves, in_pandas)
    yield _plot(log, ("length",), by_hand.queue_length, in_pandas, "arrived", "called")
    yield _plot(log, ("hour",), by_hand.waits_by_hour, in_pandas)

    services = table["minutes"].to_list()
    ideal = {"service": table["minutes"], "patience": 60, "pause": 0}
    scenarios = {str(count): {"desks": count, **ideal} for count in (desks, desks + 1)}

    def mean_waits() -> dict[str, list[float]]:
        runs = [heapq_replay(services, each["desks"]) for each in scenarios.values()]
        return {"mean": [np.nanmean(np.array(waits, float)) for waits in runs]}

    compare = partial(log.compare, scenarios, within=15)
    yield Race("`Visits.compare`", compare, "heapq, with no intervals", mean_waits, _same("mean"))
    yield _alone(
        "`Visits.replay` with more demand", partial(log.replay, desks, demand=1.2, **ideal)
    )
    yield _alone("`Visits.calibrate`", partial(log.calibrate, 15))
    yield _alone("`Visits.staffing`", partial(log.staffing, 15, 0.8, **ideal))

    fitted, comparison = log.calibrate(15), compare()
    is_early = table["arrived"] < table["arrived"].median().replace(hour=0)
    ours, theirs = partial(fitted.__getitem__, is_early), partial(table.filter, is_early)
    yield Race("`Visits.__getitem__` of whole days", ours, "polars", theirs, _same("age"))
    yield from _common(fitted, "pandas", in_pandas, note=", calibrated")
    for each, note in (log, ""), (fitted, ", calibrated"):
        theirs = partial(by_hand.mean_day, in_pandas)
        yield Race(f"`Visits.load`{note}", each.load, "pandas", theirs, _same("mean_queue"))
    yield _alone("`Visits.report`, calibrated", fitted.report)
    yield from _small_result(fitted.report())
    yield from _small_result(fitted.load())
    yield _plot(fitted, ("heatmap",), by_hand.heatmap, in_pandas)
    yield _plot(fitted, ("load",), by_hand.load_by_hour, in_pandas)
    for result in comparison, fitted.fit:
        yield _plot(result, (), by_hand.shares, result.to_pandas())
    is_bad = pl.int_range(pl.len()) % 50 == 0
    faulty = table.with_columns(age=pl.when(is_bad).then(-1).otherwise("age"))
    read = partial(Visits.from_frame, faulty, errors="drop")
    theirs = lambda: POLARS.with_waits(faulty.filter(pl.col("age") >= 0))  # noqa: E731
    yield Race("`Visits.from_frame`, dropping rows", read, "polars", theirs, _same("wait"))
    kept = read()
    theirs = partial(faulty.with_row_index("row").select("row", "age").filter, pl.col("age") < 0)
    yield Race("`Visits.dropped`", lambda: kept.dropped, "polars", theirs, _same("row"))
    for result in log.stats(["day", "hour"], within=15), comparison, fitted.fit, kept.dropped:
        yield from _small_result(result)

    queue = clinic_queue(DAY, policy=Policy.fifo())
    queue.join_many(inputs.births(40))
    history = log.replay(desks, pause=0)
    estimate = partial(queue.estimate, 40, history, desks, at="09:00")
    theirs = partial(by_hand.median_wait, in_pandas, 39, desks)
    agree = lambda ours, theirs: isclose(ours.median, theirs, rel_tol=0.1)  # noqa: E731
    yield Race("`clinic_queue.estimate`", estimate, "numpy and heapq", theirs, agree)
    yield from _small_result(estimate())


def _policy(_: int) -> Races:
    """A policy has no rows, so its size is always the same."""
    for preset in Policy.exercise, Policy.fifo, Policy.brazil, Policy.manchester:
        yield _alone(f"`Policy.{preset.__name__}`", preset)
    policy = Policy.brazil()
    yield _alone("`Policy.alternating`", partial(policy.alternating, 2, 1))
    yield from _common(policy, "a list", [_fields(group) for group in policy.groups])
    yield from _common(policy.groups[1], "a tuple", _fields(policy.groups[1]))


SUBJECTS = _policy, _news, _boat, _queue, _simulated_day, _log
