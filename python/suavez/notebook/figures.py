"""What `stats`, `load` and `compare` of `Visits` return, and the `fit` of a calibrated log."""

from __future__ import annotations

from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from suavez._columns.frames import Table, to_dict
from suavez._columns.packing import check_not_negative, pack_table, unpack_table
from suavez.notebook import _html
from suavez.notebook._basis import Basis
from suavez.notebook._result_table import ResultTable
from suavez.notebook._words import ENGLISH, Words

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["Comparison", "Figures", "Fit", "Load"]

_ROWS_SHOWN = 60
_LINE_WIDTH = 96
_FIGURES = ("count", "served", "left", "mean", "median", "p90", "max", "within", "overtaken")
"""Every pickle has these. A new figure stays out of this list, since old pickles lack it."""
_OF_A_LOAD = ("arrivals", "busy", "desks", "utilization", "mean_queue", "max_queue")


class _ShownTable(ResultTable):
    """Shows its first rows as text and as HTML."""

    def _caption(self) -> str:
        raise NotImplementedError

    def _shown(self) -> dict[str, list[Any]]:
        """Return the first rows as people read them."""
        raise NotImplementedError

    def _notes(self) -> list[str]:
        """Return the paragraphs that go below the table."""
        return []

    def __repr__(self) -> str:
        columns = [_aligned(name, values) for name, values in self._shown().items()]
        lines = [self._caption()]
        lines += ["  ".join(cells) for cells in zip(*columns, strict=True)]
        if len(self) > _ROWS_SHOWN:
            lines.append(f"... and {len(self) - _ROWS_SHOWN:,} more")
        return "\n".join([*lines, *(fill(note, _LINE_WIDTH) for note in self._notes())])

    def _repr_html_(self) -> str:
        groups = self._columns["group"].names if "group" in self._columns else ()
        table = _html.table_html(self._caption(), self._shown(), total=len(self), groups=groups)
        return table + "".join(map(_html.paragraph, self._notes()))


class Figures(_ShownTable):
    """A table of waits in minutes. Read it with `to_pandas`, `to_polars` or `to_dict`.

    `mean`, `median`, `p90` and `max` are of those who were served. `within` is a share from 0 to 1
    and `overtaken` is a mean, both of everyone who came. The constructor is not public.
    """

    def __init__(self, table: Table, setting: str, within: float | None) -> None:
        super().__init__(table)
        self._setting = setting
        self._within = within

    def _caption(self) -> str:
        caption = f"Waits in minutes, {self._setting}"
        has_shares = not np.ma.getmaskarray(self._columns["within"]).all()
        if has_shares:
            caption += f"; within: called within {self._target()}"
        return caption

    def _target(self) -> str:
        return "their group's target" if self._within is None else f"{self._within:g} min"

    def _shown(self) -> dict[str, list[Any]]:
        """Each interval is beside its figure."""
        columns = to_dict(self._table(_ROWS_SHOWN))
        _write_as_percentages(columns, "within", is_signed=False)
        if "gain" in columns:
            _write_as_percentages(columns, "gain", is_signed=True)
        return _readable(columns, first_figure="count")

    def _store(self) -> dict[str, Any]:
        columns = pack_table(self._columns)
        return {"columns": columns, "setting": self._setting, "within": self._within}

    def _load(self, state: dict[str, Any]) -> None:
        Figures.__init__(self, unpack_table(state["columns"]), state["setting"], state["within"])
        columns = self._columns
        if not set(_FIGURES) <= set(columns):
            raise ValueError("it lacks a column")
        check_not_negative(columns, *_FIGURES, "desk_hours")
        shares = np.ma.filled(columns["within"], 0)
        if (shares > 1).any() or (columns["served"] + columns["left"] > columns["count"]).any():
            raise ValueError("its figures are impossible")


class Comparison(Figures):
    """`Figures` for each scenario, with its `desk_hours` in a day.

    `within_low` and `within_high` are a 95% interval of `within`. `gain` is `within` less that of
    the first scenario, and `gain_low` and `gain_high` are its interval. A row that covers fewer
    than seven days has no intervals.
    """

    def __init__(self, table: Table, within: float | None, bases: dict[str, Basis]) -> None:
        super().__init__(table, "by scenario", within)
        self._bases = bases

    def _notes(self, words: Words = ENGLISH) -> list[str]:
        """Say what the replays rest on, and name them unless all the scenarios are alike."""
        names_of_basis: dict[Basis, list[str]] = {}
        for name, basis in self._bases.items():
            names_of_basis.setdefault(basis, []).append(name)
        everyone = list(self._columns["scenario"].names)
        return [
            f"{words.say('All') if names == everyone else ', '.join(names)}: {basis.title(words)}."
            for basis, names in names_of_basis.items()
        ]

    def _store(self) -> dict[str, Any]:
        bases = {name: basis.stored() for name, basis in self._bases.items()}
        return super()._store() | {"bases": bases}

    def _load(self, state: dict[str, Any]) -> None:
        super()._load(state)
        self._bases = {name: Basis.loaded(each) for name, each in state.get("bases", {}).items()}

    def plot(self, ax: Axes | None = None, *, share: float | None = 0.9, lang: str = "en") -> Axes:
        """Plot the share called in time, with intervals and a line at `share`.

        Where there is no target, it plots the wait that nine in ten stay under.
        """
        from suavez.notebook._figure_plots import plot_comparison

        words = Words(lang)
        return plot_comparison(self._columns, self._within, share, self._notes(words), ax, words)


class Fit(Figures):
    """`Figures` of a log as `recorded`, and as `replayed` with the fit of days of another load.

    `verdict` says how far to trust the what-ifs.
    """

    def __init__(self, table: Table, within: float | None, by_day: Table, verdict: str) -> None:
        super().__init__(table, "recorded and replayed", within)
        self._by_day = by_day
        self._verdict = verdict

    @property
    def verdict(self) -> str:
        return self._verdict

    def plot(self, ax: Axes | None = None, *, lang: str = "en") -> Axes:
        """Plot each day's share called in time, as recorded and as replayed."""
        from suavez.notebook._figure_plots import plot_fit

        return plot_fit(self._by_day, self._within, ax, Words(lang))

    def _notes(self) -> list[str]:
        return [self._verdict]

    def _store(self) -> dict[str, Any]:
        return super()._store() | {"by_day": pack_table(self._by_day), "verdict": self._verdict}

    def _load(self, state: dict[str, Any]) -> None:
        super()._load(state)
        self._by_day = unpack_table(state["by_day"])
        self._verdict = state["verdict"]


class Load(_ShownTable):
    """The mean day's arrivals, desks and queue. Read it with `to_pandas`, `to_polars` or `to_dict`.

    `busy` and `desks` are the desks serving and open, and `utilization` is their ratio.
    `max_queue` is the mean of the days' longest queues. The constructor is not public.
    """

    def __init__(self, table: Table, setting: str) -> None:
        super().__init__(table)
        self._setting = setting

    def _caption(self) -> str:
        return f"The mean day, {self._setting}"

    def _shown(self) -> dict[str, list[Any]]:
        columns = to_dict(self._table(_ROWS_SHOWN))
        _write_as_percentages(columns, "utilization", is_signed=False)
        return _readable(columns, first_figure="arrivals")

    def _store(self) -> dict[str, Any]:
        return {"columns": pack_table(self._columns), "setting": self._setting}

    def _load(self, state: dict[str, Any]) -> None:
        Load.__init__(self, unpack_table(state["columns"]), state["setting"])
        if not set(_OF_A_LOAD) <= set(self._columns):
            raise ValueError("it lacks a column")
        check_not_negative(self._columns, *_OF_A_LOAD)


def _readable(columns: dict[str, list[Any]], first_figure: str) -> dict[str, list[Any]]:
    """The columns before the first figure are those of `by`."""
    names = list(columns)
    by = names[: names.index(first_figure)]
    shown = {}
    for name, column in columns.items():
        if name in by:
            shown[name] = [_html.readable_key(name, value) for value in column]
        else:
            shown[name] = [_html.readable_figure(value) for value in column]
    return shown


def _write_as_percentages(columns: dict[str, list[Any]], name: str, *, is_signed: bool) -> None:
    """Turn a column of shares into text, which takes in the two columns of its interval."""
    shares = columns[name]
    no_bounds = [None] * len(shares)
    lows = columns.pop(f"{name}_low", no_bounds)
    highs = columns.pop(f"{name}_high", no_bounds)
    columns[name] = [
        _percentage(share, low, high, is_signed=is_signed)
        for share, low, high in zip(shares, lows, highs, strict=True)
    ]


def _percentage(
    share: float | None, low: float | None, high: float | None, *, is_signed: bool
) -> str | None:
    """Return text such as "88.0% (85.5 to 90.5)"."""
    if share is None:
        return None
    sign = "+" if is_signed else ""
    text = f"{share:{sign}z.1%}"
    # The first scenario's gain over itself needs no interval.
    is_exactly_no_gain = is_signed and low == high == 0
    if low is not None and high is not None and not is_exactly_no_gain:
        text += f" ({100 * low:{sign}z.1f} to {100 * high:{sign}z.1f})"
    return _html.Number(text)


def _aligned(heading: str, values: list[Any]) -> list[str]:
    """Return a column's heading and values as texts of one width."""
    texts = [heading]
    texts += ["-" if value is None else _html.shortened(str(value)) for value in values]
    width = max(len(text) for text in texts)
    return [text.rjust(width) for text in texts]
