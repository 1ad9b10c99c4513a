"""What the plots share. Each draws a bounded number of marks, whatever the size of the table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez._optional import needs
from suavez._tables.frames import Labels
from suavez.notebook._colours import colours
from suavez.notebook._html import shortened

with needs("notebook"):
    from matplotlib.axes import Axes
    from matplotlib.ticker import MaxNLocator, StrMethodFormatter

MOST_DOTS = 20_000
MOST_STEPS = 1_000


def check_kind(kind: str, *kinds: str) -> None:
    if kind not in kinds:
        raise ValueError(f"kind must be one of {', '.join(map(repr, kinds))}, not {kind!r}")


def axes(ax: Axes | None) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(figsize=(7.5, 4.2), layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    return ax


def each(labels: Labels) -> Iterator[tuple[dict[str, Any], NDArray[np.bool_]]]:
    """For each label that occurs: its `label` and `color` for matplotlib, and its rows."""
    for code, (name, colour) in enumerate(colours(labels.names).items()):
        if (rows := labels.codes == code).any():
            yield {"label": plain(name), "color": colour}, rows


def plain(text: str) -> str:
    """For a legend, which would hide a label that starts with _ and read $...$ as a formula."""
    return shortened(text, 28).replace("$", r"\$").replace("_", " ")


def spread(count: int, most: int) -> NDArray[np.int64]:
    """At most `most` of `count` rows, evenly apart, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def dots(ax: Axes, x: Any, y: Any, labels: Labels) -> str:
    """Draws a dot for each person or for a sample, and returns what the title must add."""
    share, shown = min(1, MOST_DOTS / max(len(x), 1)), 0
    for style, rows in each(labels):
        found = np.flatnonzero(rows)
        # Sampled by label, so that a rare one is not lost in a crowd.
        found = found[spread(len(found), max(100, round(len(found) * share)))]
        ax.scatter(x[found], y[found], **style, **dot_style(len(x)))
        shown += len(found)
    return sample_note(shown, len(x))


def dot_style(count: int) -> dict[str, Any]:
    size = 40 if count <= 100 else 14 if count <= 2_000 else 4
    return {"s": size, "linewidths": 0, "rasterized": count > 2_000, "clip_on": False}


def sample_note(shown: int, count: int) -> str:
    return f" (sampled from {count:,})" if shown < count else ""


def bars(ax: Axes, ages: Any, heights: Any, style: dict[str, Any]) -> None:
    # The edge keeps a bar of height zero visible.
    ax.bar(ages, heights, 0.7, edgecolor=style["color"], linewidth=0.6, **style)


def log_scale(ax: Axes) -> None:
    """With a place for zero."""
    ax.set_xscale("symlog", linthresh=1, linscale=0.5)


def whole_ticks(*both: Any) -> None:
    for axis in both:
        axis.set_major_locator(
            MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
        )
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def finish(ax: Axes, title: str, x_label: str, y_label: str, from_zero: bool = True) -> Axes:
    ax.set_title(title, parse_math=False)
    ax.set(xlabel=x_label, ylabel=y_label)
    ax.spines[["top", "right"]].set_visible(False)
    if from_zero:
        ax.set_ylim(0, max(1, ax.get_ylim()[1]))
    if not ax.get_legend_handles_labels()[0]:
        ax.set_xlim(0, 1)
        ax.text(0.5, 0.5, "Nothing to show", ha="center", transform=ax.transAxes)
        return ax
    entries = len(ax.get_legend_handles_labels()[0])
    crowded = {"ncols": -(-entries // 22), "fontsize": "x-small"} if entries > 14 else {}
    legend = ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, **crowded)
    for handle in legend.legend_handles:
        if handle is not None and hasattr(handle, "set_sizes"):
            handle.set_sizes([60])
    return ax


def wait_curves(ax: Axes, waits: NDArray[np.float64], groups: Labels) -> str:
    """Draws each group's share called within each wait, and returns the label of the waits' axis.

    NaN is someone who was never called.
    """
    called = waits[~np.isnan(waits)]
    longest = max(called.max(initial=0), 1)
    for style, rows in each(groups):
        own = np.sort(waits[rows & ~np.isnan(waits)])
        shown = spread(len(own), MOST_STEPS)
        shares = np.r_[0, 100 * (shown + 1) / rows.sum()]
        ax.step(
            np.r_[0, own[shown], longest],
            np.r_[shares, shares[-1]],
            where="post",
            linewidth=2,
            **style,
        )
    ax.set_ylim(0, 102)
    # A few very long waits would squeeze everyone else against the axis.
    is_long_tailed = called.size > 0 and longest > 20 * max(np.percentile(called, 75), 1)
    if is_long_tailed:
        log_scale(ax)
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.set_xlim(0, longest * 1.05)
    return "Wait (minutes, log scale)" if is_long_tailed else "Wait (minutes)"


def queue_lengths(
    came: NDArray[np.float64], went: NDArray[np.float64], groups: Labels, edges: Any = None
) -> tuple[Any, list[tuple[dict[str, Any], Any]]]:
    """Instants, and each group's style and how many of it wait from each on.

    Given `edges`, or past a number of changes, each stretch shows the queue at its longest.
    """

    def waiting(rows: Any, instants: Any) -> Any:
        joined, gone = (np.searchsorted(np.sort(t[rows]), instants, "right") for t in (came, went))
        return joined - gone

    instants = starts = np.unique(np.r_[came, went])
    if edges is None and len(instants) > MOST_STEPS:
        edges = np.linspace(instants[0], instants[-1], MOST_STEPS)
    if edges is not None:
        instants = np.unique(np.r_[instants, edges])
        stretches = np.searchsorted(edges, instants, "right")
        order = np.lexsort((waiting(slice(None), instants), stretches))
        is_longest = np.r_[np.diff(stretches[order]) > 0, True]
        instants, starts = instants[order[is_longest]], edges
    return starts, [(style, waiting(rows, instants)) for style, rows in each(groups)]


def stack(ax: Axes, x: Any, layers: list[tuple[dict[str, Any], Any]]) -> None:
    below = np.zeros(len(x))
    for style, heights in layers:
        ax.fill_between(x, below, below + heights, step="post", linewidth=0, **style)
        below = below + heights
