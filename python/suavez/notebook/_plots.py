"""The plots of the three exercises."""

from operator import index

import numpy as np

from suavez._optional import needs
from suavez._tables.frames import Labels, Table
from suavez.notebook._canvas import (
    MOST_DOTS,
    axes,
    bars,
    check_kind,
    dot_style,
    dots,
    each,
    finish,
    log_scale,
    queue_lengths,
    sample_note,
    spread,
    stack,
    wait_curves,
    whole_ticks,
)
from suavez.notebook._colours import COLOURS
from suavez.notebook._html import shortened

with needs("notebook"):
    from matplotlib.axes import Axes

_MOST_NAMES = 25


def plot_queue(table: Table, kind: str, ax: Axes | None) -> Axes:
    check_kind(kind, "ahead", "overtaken", "waiting")
    ax, ages, groups = axes(ax), table["age"], table["group"]
    if kind == "ahead":
        title = "People ahead on joining" + dots(ax, ages, table["ahead"], groups)
        label = "Ahead on joining (people)"
    elif kind == "overtaken":
        title, label = "Who is overtaken", "Mean overtaken by (people)"
        for style, rows in each(groups):
            present, which, counts = np.unique(ages[rows], return_inverse=True, return_counts=True)
            bars(ax, present, np.bincount(which, table["overtaken"][rows]) / counts, style)
    else:
        waiting = ~np.ma.getmaskarray(table["position"])
        title, label = f"Who is waiting: {waiting.sum():,} in all", "Waiting (people)"
        for style, rows in each(Labels(groups.codes[waiting], groups.names)):
            bars(ax, *np.unique(ages[waiting][rows], return_counts=True), style)
    whole_ticks(ax.xaxis, ax.yaxis)
    return finish(ax, title, "Age (years)", label)


def plot_waits(table: Table, kind: str, setting: str, since: str, ax: Axes | None) -> Axes:
    check_kind(kind, "wait", "length")
    ax = axes(ax)
    if kind == "length":
        stack(ax, *queue_lengths(table["arrival"], table["start"], table["group"]))
        whole_ticks(ax.xaxis, ax.yaxis)
        return finish(
            ax, f"Queue length: {setting}", f"Time since {since} (minutes)", "Waiting (people)"
        )
    label = wait_curves(ax, table["wait"], table["group"])
    return finish(ax, f"Waits: {setting}", label, "Called within that wait (% of group)")


def plot_boarding(table: Table, seats: int | None, ax: Axes | None) -> Axes:
    if seats is not None and index(seats) < 0:
        raise ValueError(f"seats must be 0 or more, not {seats}")
    ax, names = axes(ax), table["name"]
    positions = np.arange(1, len(names) + 1)
    title = "Boarding order" + dots(ax, positions, table["age"], table["category"])
    whole_ticks(ax.xaxis, ax.yaxis)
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
    return finish(ax, title, "Boarding position", "Age (years)")


def plot_news(table: Table, headline: str | None, ax: Axes | None) -> Axes:
    ax, deaths, shocks = axes(ax), table["deaths"], table["shock"]
    title, label = "Shock against deaths", "Deaths (people)"
    if deaths.max(initial=0) > 1000:
        log_scale(ax)
        label = "Deaths (people, log scale)"
    else:
        whole_ticks(ax.xaxis)
    if headline is not None:
        shown = spread(len(deaths), MOST_DOTS)
        ax.scatter(
            deaths[shown],
            shocks[shown],
            color=COLOURS["other"],
            label="event",
            **dot_style(len(shown)),
        )
        ax.scatter(deaths[0], shocks[0], s=260, marker="*", color="#D55E00", label="headline")
        title += f"{sample_note(len(shown), len(deaths))}\n{shortened(headline)}"
    return finish(ax, title, label, "Shock (score)", from_zero=shocks.min(initial=0) >= 0)
