"""The plots. Each draws a bounded number of marks, whatever the size of the table."""

from collections.abc import Iterator
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez._optional import needs
from suavez.notebook._colours import COLOURS
from suavez.notebook._frames import Labels, Table
from suavez.notebook._html import shortened

with needs("notebook"):
    from matplotlib.axes import Axes
    from matplotlib.ticker import MaxNLocator, StrMethodFormatter

_MOST_DOTS = 20_000
_MOST_STEPS = 1_000
_MOST_NAMES = 25


def plot_queue(table: Table, kind: str, ax: Axes | None) -> Axes:
    _check_kind(kind, "ahead", "overtaken", "waiting")
    ax, ages, groups = _axes(ax), table["age"], table["group"]
    if kind == "ahead":
        title = "People ahead on joining" + _dots(ax, ages, table["ahead"], groups)
        label = "Ahead on joining (people)"
    elif kind == "overtaken":
        title, label = "Who is overtaken", "Mean overtaken by (people)"
        for group, rows in _each(groups):
            present, which, counts = np.unique(ages[rows], return_inverse=True, return_counts=True)
            _bars(ax, present, np.bincount(which, table["overtaken"][rows]) / counts, group)
    else:
        waiting = ~np.ma.getmaskarray(table["position"])
        title, label = f"Who is waiting: {waiting.sum():,} in all", "Waiting (people)"
        for group, rows in _each(Labels(groups.codes[waiting], groups.names)):
            _bars(ax, *np.unique(ages[waiting][rows], return_counts=True), group)
    _whole_ticks(ax.xaxis, ax.yaxis)
    return _finish(ax, title, "Age (years)", label)


def plot_waits(table: Table, kind: str, setting: str, since: str, ax: Axes | None) -> Axes:
    _check_kind(kind, "wait", "length")
    ax = _axes(ax)
    if kind == "length":
        _queue_length(ax, table)
        _whole_ticks(ax.xaxis, ax.yaxis)
        return _finish(
            ax, f"Queue length: {setting}", f"Time since {since} (minutes)", "Waiting (people)"
        )
    for group, rows in _each(table["group"]):
        waits = np.sort(table["wait"][rows])
        shown = _spread(len(waits), _MOST_STEPS)
        x, y = np.r_[0, waits[shown]], np.r_[0, 100 * (shown + 1) / len(waits)]
        ax.step(x, y, where="post", color=COLOURS[group], linewidth=2, label=group)
    ax.set_ylim(0, 102)
    label, waits = "Wait (minutes)", table["wait"]
    # A few very long waits would squeeze everyone else against the axis.
    if waits.size and waits.max() > 20 * max(np.percentile(waits, 75), 1):
        label = "Wait (minutes, log scale)"
        _log_scale(ax)
    return _finish(ax, f"Waits: {setting}", label, "Called within that wait (% of group)")


def _queue_length(ax: Axes, table: Table) -> None:
    instants = np.unique(np.r_[table["arrival"], table["start"]])
    if len(instants) > _MOST_STEPS:
        instants = np.linspace(instants[0], instants[-1], _MOST_STEPS)
    below = np.zeros(len(instants))
    for group, rows in _each(table["group"]):
        came, called = (
            np.searchsorted(np.sort(table[time][rows]), instants, side="right")
            for time in ("arrival", "start")
        )
        above = below + came - called
        ax.fill_between(
            instants, below, above, step="post", color=COLOURS[group], linewidth=0, label=group
        )
        below = above


def plot_boarding(table: Table, seats: int | None, ax: Axes | None) -> Axes:
    if seats is not None and index(seats) < 0:
        raise ValueError(f"seats must be 0 or more, not {seats}")
    ax, names = _axes(ax), table["name"]
    positions = np.arange(1, len(names) + 1)
    title = "Boarding order" + _dots(ax, positions, table["age"], table["category"])
    _whole_ticks(ax.xaxis, ax.yaxis)
    if 0 < len(names) <= _MOST_NAMES:
        labels = [f"{position}. {shortened(name, 18)}" for position, name in enumerate(names, 1)]
        ax.set_xticks(
            positions, labels, rotation=45, ha="right", rotation_mode="anchor", parse_math=False
        )
    if seats is not None and names:
        # Spare seats would only push everyone into a corner.
        edge, ink = min(seats, len(names)) + 0.5, ax.xaxis.label.get_color()
        label = f"last seat ({seats:,})" if seats <= len(names) else f"all seated ({seats:,} seats)"
        ax.axvline(edge, color=ink, linestyle="--", label=label)
    return _finish(ax, title, "Boarding position", "Age (years)")


def plot_news(table: Table, headline: str | None, ax: Axes | None) -> Axes:
    ax, deaths, shocks = _axes(ax), table["deaths"], table["shock"]
    title, label = "Shock against deaths", "Deaths (people)"
    if deaths.max(initial=0) > 1000:
        _log_scale(ax)
        label = "Deaths (people, log scale)"
    else:
        _whole_ticks(ax.xaxis)
    if headline is not None:
        shown = _spread(len(deaths), _MOST_DOTS)
        ax.scatter(
            deaths[shown],
            shocks[shown],
            color=COLOURS["other"],
            label="event",
            **_dot_style(len(shown)),
        )
        ax.scatter(deaths[0], shocks[0], s=260, marker="*", color="#D55E00", label="headline")
        title += f"{_sample_note(len(shown), len(deaths))}\n{shortened(headline)}"
    return _finish(ax, title, label, "Shock (score)", from_zero=shocks.min(initial=0) >= 0)


def _check_kind(kind: str, *kinds: str) -> None:
    if kind not in kinds:
        raise ValueError(f"kind must be one of {', '.join(map(repr, kinds))}, not {kind!r}")


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(figsize=(7.5, 4.2), layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    return ax


def _each(labels: Labels) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """Each label that occurs, with its rows."""
    for code, name in enumerate(labels.names):
        if (rows := labels.codes == code).any():
            yield name, rows


def _spread(count: int, most: int) -> NDArray[np.int64]:
    """At most `most` of `count` rows, evenly apart, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _dots(ax: Axes, x: Any, y: Any, labels: Labels) -> str:
    """Draws a dot for each person or for a sample, and returns what the title must add."""
    share, shown = min(1, _MOST_DOTS / max(len(x), 1)), 0
    for name, rows in _each(labels):
        found = np.flatnonzero(rows)
        # Sampled by label, so that a rare one is not lost in a crowd.
        found = found[_spread(len(found), max(100, round(len(found) * share)))]
        ax.scatter(x[found], y[found], color=COLOURS[name], label=name, **_dot_style(len(x)))
        shown += len(found)
    return _sample_note(shown, len(x))


def _dot_style(count: int) -> dict[str, Any]:
    size = 40 if count <= 100 else 14 if count <= 2_000 else 4
    return {"s": size, "linewidths": 0, "rasterized": count > 2_000, "clip_on": False}


def _sample_note(shown: int, count: int) -> str:
    return f" (sampled from {count:,})" if shown < count else ""


def _bars(ax: Axes, ages: Any, heights: Any, group: str) -> None:
    # The edge keeps a bar of height zero visible.
    colour = COLOURS[group]
    ax.bar(ages, heights, 0.7, color=colour, edgecolor=colour, linewidth=0.6, label=group)


def _log_scale(ax: Axes) -> None:
    """With a place for zero."""
    ax.set_xscale("symlog", linthresh=1, linscale=0.5)


def _whole_ticks(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_locator(
            MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
        )
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _finish(ax: Axes, title: str, x_label: str, y_label: str, from_zero: bool = True) -> Axes:
    ax.set_title(title, parse_math=False)
    ax.set(xlabel=x_label, ylabel=y_label)
    ax.spines[["top", "right"]].set_visible(False)
    if from_zero:
        ax.set_ylim(0, max(1, ax.get_ylim()[1]))
    if not ax.get_legend_handles_labels()[0]:
        ax.set_xlim(0, 1)
        ax.text(0.5, 0.5, "Nothing to show", ha="center", transform=ax.transAxes)
        return ax
    legend = ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for handle in legend.legend_handles:
        if handle is not None and hasattr(handle, "set_sizes"):
            handle.set_sizes([60])
    return ax
