"""What `clinic_queue.simulate` returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from suavez._columns.frames import Table, to_dict
from suavez._columns.packing import check_not_negative, pack, unpack
from suavez._columns.tabular import Tabular
from suavez._core import GROUPS, check_lengths
from suavez._stored import Stored
from suavez.notebook import _html
from suavez.notebook._tabulate import waits_table
from suavez.notebook._words import ENGLISH, UNLIMITED_DESKS, Words
from suavez.notebook.statistics import GroupWaits, WaitStats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["Waits"]


class Waits(Stored, Tabular):
    """A simulated day, with a row for each person in the order of `births`. Times are minutes.

    Made by `clinic_queue.simulate`; the constructor is not public.
    """

    def __init__(self, columns: dict[str, Any], desks: int, order: str, from_first: bool) -> None:
        self._columns = columns
        self._desks = desks
        self._order = order
        self._from_first_arrival = from_first
        self.wait.flags.writeable = False

    @property
    def wait(self) -> NDArray[np.float64]:
        """Each person's minutes from arrival to the start of service. Read-only."""
        wait: NDArray[np.float64] = self._columns["wait"]
        return wait

    def stats(self) -> WaitStats:
        """Return the desks' utilization and each group's waits."""
        codes = self._columns["group"]
        groups = {group: _summary(self.wait[codes == code]) for code, group in enumerate(GROUPS)}
        return WaitStats(self._utilization(), groups)

    def _utilization(self) -> float:
        """Return the share of the desks' time in service, from first arrival to last end."""
        if not len(self):
            return 0.0
        arrivals = self._columns["arrival"]
        services = self._columns["service"]
        span = (arrivals + self.wait + services).max() - arrivals.min()
        if not span or self._desks >= UNLIMITED_DESKS:
            return 0.0
        return min(float(services.sum() / (self._desks * span)), 1.0)

    def plot(
        self, kind: Literal["wait", "length"] = "wait", ax: Axes | None = None, *, lang: str = "en"
    ) -> Axes:
        """Plot each group's distribution of waits, or the queue's length over the day."""
        from suavez.notebook._plots import plot_waits

        words = Words(lang)
        setting = self._setting(words)
        return plot_waits(self._table(), kind, setting, self._from_first_arrival, ax, words)

    def __len__(self) -> int:
        return len(self.wait)

    def __repr__(self) -> str:
        return f"<Waits: {self._headline()}>"

    def _setting(self, words: Words) -> str:
        order = words.say("priority order" if self._order == "priority" else "arrival order")
        return f"{words.desks(self._desks, self._desks)}, {order}"

    def _headline(self) -> str:
        mean = f", mean wait {self.wait.mean():,.1f} min" if len(self) else ""
        return f"{len(self):,} served, {self._setting(ENGLISH)}{mean}"

    def _table(self) -> Table:
        return waits_table(self._columns)

    def _repr_html_(self) -> str:
        first = {name: column[: _html.ROWS] for name, column in self._columns.items()}
        return _html.table_html(self._headline(), to_dict(waits_table(first)), len(self))

    def _store(self) -> dict[str, Any]:
        columns = {name: pack(array) for name, array in self._columns.items()}
        return {"columns": columns, "setting": (self._desks, self._order, self._from_first_arrival)}

    def _load(self, state: dict[str, Any]) -> None:
        columns = {name: unpack(packed) for name, packed in state["columns"].items()}
        desks, order, from_first = state["setting"]
        check_lengths(columns)
        check_not_negative(columns, "arrival", "wait", "service")
        if desks < 1 or (columns["group"] >= len(GROUPS)).any():
            raise ValueError("its day is impossible")
        Waits.__init__(self, columns, desks=desks, order=order, from_first=from_first)


def _summary(waits: NDArray[np.float64]) -> GroupWaits:
    if not waits.size:
        return GroupWaits(0)
    median, p95 = np.percentile(waits, [50, 95]).tolist()
    return GroupWaits(
        count=waits.size, mean=float(waits.mean()), median=median, p95=p95, max=float(waits.max())
    )
