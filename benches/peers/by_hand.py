"""The sweep's jobs that no library has a call for: a live queue, draws, and plots."""

import heapq
from collections.abc import Iterable
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from acl_cpp.fenwicktree import fenwick_tree
from inputs import CHILD_DAYS, DAY, KEYS
from matplotlib.axes import Axes
from sortedcontainers import SortedList

_EIGHTY, _SIXTY = DAY.replace(year=DAY.year - 80), DAY.replace(year=DAY.year - 60)
_GENERAL = 3
_ROW = 0xFFFFFFFF


class Event(NamedTuple):
    cause: str
    deaths: int
    shock: float


class Person(NamedTuple):
    name: str
    sex: str
    age: int
    doctor: bool
    programmer: bool


class Ticket(NamedTuple):
    number: int
    name: str | None
    born: date
    flags: str | None


def ahead_by_age(births: np.ndarray) -> np.ndarray:
    """How many are ahead of each on joining, under the statement's rule."""
    old = (np.datetime64(DAY) - births).astype(np.int64)
    tree = fenwick_tree(KEYS)
    count, add = tree.sum, tree.add
    ahead = []
    for key in np.where(old < CHILD_DAYS, old, KEYS - 1 - old).tolist():
        ahead.append(count(0, key + 1))
        add(key, 1)
    return np.array(ahead)


def ahead_in_brazil(births: np.ndarray, is_pregnant: Any) -> np.ndarray:
    """The same under Brazil's law, whose few groups allow a running count for each."""
    has_priority = (births <= np.datetime64(_SIXTY)) | np.asarray(is_pregnant)
    is_first = births <= np.datetime64(_EIGHTY)
    counts = np.cumsum(is_first) - 1, np.cumsum(has_priority) - 1
    return np.select([is_first, has_priority], counts, np.arange(len(births)))


class Queue:
    """A live queue under Brazil's law. An entry of its line is `group << 32 | number`."""

    def __init__(self, columns: Iterable[list[Any]], states: list[str]) -> None:
        self.tickets = list(map(Ticket, range(1, len(states) + 1), *columns))
        self.states = states.copy()
        self.entries = [_group(born, flags) << 32 | row for row, _, born, flags in self.tickets]
        people = zip(self.entries, states, strict=True)
        self.line = SortedList(entry for entry, state in people if state == "waiting")

    def __getitem__(self, position: int) -> Ticket:
        return self.tickets[(self.line[position] & _ROW) - 1]

    def ahead(self, born: date) -> int:
        return self.line.bisect_left((_group(born, None) + 1) << 32)

    def position(self, number: int) -> int:
        return self.line.bisect_left(self.entries[number - 1])

    def peek(self) -> Ticket:
        return self[0]

    def explain(self, number: int) -> list[int]:
        position = self.position(number)
        ends = [min(self.line.bisect_left(group << 32), position) for group in range(5)]
        return [ends[group + 1] - ends[group] for group in range(4)]

    def join(self, born: date, name: str) -> Ticket:
        ticket = Ticket(len(self.tickets) + 1, name, born, None)
        self.tickets.append(ticket)
        self.states.append("waiting")
        self.entries.append(_group(born, None) << 32 | ticket.number)
        self.line.add(self.entries[-1])
        return ticket

    def update(self, number: int, flags: str | None) -> Ticket:
        ticket = self.tickets[number - 1] = self.leave(number)._replace(flags=flags)
        self.entries[number - 1] = _group(ticket.born, flags) << 32 | number
        return self.recall(number)

    def leave(self, number: int, state: str = "left") -> Ticket:
        self.line.remove(self.entries[number - 1])
        self.states[number - 1] = state
        return self.tickets[number - 1]

    def serve(self, number: int) -> Ticket:
        return self.leave(number, "served")

    def no_show(self, number: int) -> Ticket:
        return self.leave(number, "no_show")

    def finish(self, number: int) -> Ticket:
        self.states[number - 1] = "finished"
        return self.tickets[number - 1]

    def recall(self, number: int) -> Ticket:
        self.line.add(self.entries[number - 1])
        self.states[number - 1] = "waiting"
        return self.tickets[number - 1]


def _group(born: date, flags: str | None) -> int:
    if born <= _EIGHTY:
        return 0
    return 1 if born <= _SIXTY or flags else _GENERAL


def median_wait(history: pd.DataFrame, ahead: int, desks: int) -> float:
    """Play a thousand times the calls of those ahead, whom nobody overtakes, at busy desks."""
    services = history["service"].dropna().to_numpy()
    # A service that is under way is more likely to be a long one.
    draws = np.random.default_rng(0)
    under_way = draws.choice(services, (1000, desks), p=services / services.sum())
    remaining = np.sort(under_way * draws.random((1000, desks))).tolist()
    for free, to_come in zip(
        remaining, draws.choice(services, (1000, ahead)).tolist(), strict=True
    ):
        for service in to_come:
            heapq.heapreplace(free, free[0] + service)
    return float(np.median([free[0] for free in remaining]))


def made_up_log(days: int, per_hour: float, services: Any, ages: Any) -> pd.DataFrame:
    draws = np.random.default_rng(0)
    size = draws.poisson(days * 24 * per_hour)
    seconds = np.sort(draws.integers(0, days * 86_400, size))
    columns = {
        "arrived": np.datetime64("2024-01-01", "s") + seconds,
        "service": draws.choice(np.asarray(services), size),
        "age": draws.choice(np.asarray(ages), size),
    }
    return pd.DataFrame(columns, copy=False)


def mean_day(table: pd.DataFrame) -> pd.DataFrame:
    """The arrivals, busy desks and queue in each hour. Neither open desks nor peaks are found."""
    arrived = table["arrived"]
    days = arrived.dt.normalize().nunique()
    edges = pd.date_range(arrived.min().floor("D"), table["ended"].max().ceil("D"), freq="h")

    def under_way(starts: pd.Series, ends: pd.Series) -> pd.Series:
        changes = pd.concat([pd.Series(1, starts), pd.Series(-1, ends)]).sort_index()
        hours = ((changes.index - edges[0]) / pd.Timedelta(hours=1)).to_numpy()
        areas = np.r_[0, (changes.cumsum().to_numpy()[:-1] * np.diff(hours)).cumsum()]
        in_each_hour = np.diff(np.interp(np.arange(len(edges)), hours, areas))
        return pd.Series(in_each_hour).groupby(edges.hour[:-1]).sum() / days

    served = table.dropna(subset="called")
    figures = pd.DataFrame({"busy": under_way(served["called"], served["ended"])})
    figures["mean_queue"] = under_way(arrived, table["called"].fillna(table["ended"]))
    figures["arrivals"] = arrived.dt.hour.value_counts() / days
    return figures[figures.any(axis=1)]


def dots(ax: Axes, table: pd.DataFrame, x: str, y: str, by: str | None) -> None:
    """Draw a sample of a crowd, as suavez does."""
    sample = table.iloc[:: max(1, len(table) // 20_000)]
    for name, rows in sample.groupby(by, observed=True) if by else [(y, sample)]:
        ax.scatter(rows[x], rows[y], s=4, linewidths=0, label=name)


def bars(ax: Axes, table: pd.DataFrame, y: str, figure: str) -> None:
    for name, rows in table.groupby("group", observed=True):
        heights = rows.groupby("age")[y].agg(figure)
        ax.bar(heights.index, heights, label=name)


def wait_curves(ax: Axes, table: pd.DataFrame) -> None:
    for name, waits in table.groupby("group", observed=True)["wait"]:
        ax.ecdf(waits.dropna(), label=name)


def queue_length(ax: Axes, table: pd.DataFrame, came: str, went: str) -> None:
    for name, rows in table.dropna(subset=went).groupby("group", observed=True):
        changes = pd.concat([pd.Series(1, rows[came]), pd.Series(-1, rows[went])])
        lengths = changes.sort_index().cumsum()
        ax.step(lengths.index, lengths, where="post", label=name)


def waits_by_hour(ax: Axes, table: pd.DataFrame) -> None:
    for name, rows in table.groupby("group", observed=True):
        ax.plot(rows["wait"].groupby(rows["arrived"].dt.hour).quantile(0.9), label=name)


def heatmap(ax: Axes, table: pd.DataFrame) -> None:
    when = table["arrived"].dt
    in_time = (table["wait"] <= 15).groupby([when.weekday, when.hour]).mean()
    ax.figure.colorbar(ax.imshow(in_time.unstack(), aspect="auto"))


def load_by_hour(ax: Axes, table: pd.DataFrame) -> None:
    mean_day(table).plot(ax=ax)


def shares(ax: Axes, table: pd.DataFrame) -> None:
    ax.plot(table["within"], "o", label="within")
