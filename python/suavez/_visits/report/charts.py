"""The page's plots, each as a picture of its own, so that no text in one can be markup."""

from base64 import b64encode
from collections.abc import Callable
from io import BytesIO
from typing import Any

import numpy as np

from suavez._columns.frames import Table
from suavez._optional import needs
from suavez._visits import load, statistics
from suavez._visits.plots.week import (
    BUSY_COLOUR,
    PEOPLE_COLOUR,
    WAIT_COLOUR,
    draw_load,
    plot_heatmap,
)
from suavez._visits.record import Record
from suavez._visits.report.markup import Html, tag
from suavez._visits.report.week import Mask, Period
from suavez._visits.report.writer import Writer
from suavez.notebook import _canvas

with needs("notebook"):
    from matplotlib import style
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_INK = "#1b2129"
_STYLE = {
    # These are report.css's. The last comes with matplotlib.
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9.5,
    "axes.edgecolor": "#aab2bd",
    "axes.labelcolor": _INK,
    "xtick.color": "#59636f",
    "ytick.color": "#59636f",
    "svg.fonttype": "none",
    "svg.hashsalt": "suavez",
}
_DAYS_IN = {"day": 1, "week": 7, "month": 30}

Level = tuple[Any, Any, float]
"""The first and the last date of a part of the log, and its share in time."""


def _chart(caption: str, height: float, draw: Callable[[Axes], object]) -> Html:
    """The user's own style is set aside, since the page has one."""
    picture = BytesIO()
    with style.context(["default", _STYLE]):
        figure = Figure(figsize=(7.6, height), layout="constrained")
        ax = figure.subplots()
        draw(ax)
        ax.set_title("")
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    source = f"data:image/svg+xml;base64,{b64encode(picture.getvalue()).decode()}"
    return tag("figure", tag("figcaption", caption), tag("img", src=source, alt=caption))


def trend(table: Table, unit: str, levels: list[Level], caption: str, writer: Writer) -> Html:
    """`table` is `stats` by that unit. It has shares only if there are `levels`."""
    starts = table[unit].astype("datetime64[h]")
    middles = starts + np.timedelta64(12 * (_DAYS_IN[unit] - 1), "h")

    def draw(ax: Axes) -> None:
        below = _canvas.stacked(ax, [5, 2])[1] if levels else ax
        below.bar(middles, table["count"], width=0.8 * _DAYS_IN[unit], color=PEOPLE_COLOUR)
        _canvas.whole_ticks(below.yaxis)
        below.locator_params(axis="y", nbins=3)
        _canvas.finish(below, writer, "", x_label="", y_label=writer.say("People"), legend=False)
        if levels:
            _draw_shares(ax, middles, 100 * table["within"].filled(np.nan), levels, writer)
        _canvas.date_ticks(ax)
        ax.figure.align_ylabels()

    return _chart(caption, 2.7 if levels else 2, draw)


def _draw_shares(ax: Axes, x: Any, percents: Any, levels: list[Level], writer: Writer) -> None:
    # They are not joined up, since the service may be closed between them.
    ax.vlines(x, 0, percents, color=BUSY_COLOUR, alpha=0.25, linewidth=1)
    ax.plot(x, percents, "o", color=BUSY_COLOUR, markersize=4.5, clip_on=False)
    for place, (first, last, share) in enumerate(levels):
        ax.plot([first, last], [100 * share] * 2, color=WAIT_COLOUR, linestyle="--", linewidth=1.2)
        is_last = place == len(levels) - 1
        end, side = (last, "left") if is_last else (first, "right")
        label: dict[str, Any] = {"color": WAIT_COLOUR, "weight": "bold", "ha": side, "va": "center"}
        beside = (6 if is_last else -6, 0)
        ax.annotate(
            writer.percent(share), (end, 100 * share), beside, textcoords="offset points", **label
        )
    ax.set_xmargin(0.07)
    ax.set_ylim(0, 100)
    ax.set_yticks([0, 25, 50, 75, 100])
    ax.grid(axis="y", color=_INK, alpha=0.1)
    _canvas.finish(ax, writer, "", x_label="", y_label=writer.say("In time (%)"), legend=False)


def heatmap(
    log: Record,
    within: float | None,
    periods: list[Period],
    closed: Mask,
    caption: str,
    writer: Writer,
) -> Html:
    def draw(ax: Axes) -> None:
        plot_heatmap(log, ax, within, writer, closed.reshape(7, 24))
        ax.set_ylabel("")
        for period in periods:
            _outline(ax, period.slots().reshape(7, 24))

    weekdays = np.unique(statistics.weekdays_of_arrival(log))
    return _chart(caption, 0.65 + 0.27 * (np.ptp(weekdays) + 1), draw)


def _outline(ax: Axes, cells: Any) -> None:
    """Draw the sides that part one of the cells from one that is not among them."""
    line: dict[str, Any] = {"color": _INK, "linewidth": 1.6, "capstyle": "projecting", "zorder": 5}
    weekdays, hours = np.nonzero(np.diff(cells, axis=1, prepend=False, append=False))
    ax.vlines(hours, weekdays - 0.5, weekdays + 0.5, clip_on=False, **line)
    weekdays, hours = np.nonzero(np.diff(cells, axis=0, prepend=False, append=False))
    ax.hlines(weekdays - 0.5, hours, hours + 1, clip_on=False, **line)


def mean_day(
    log: Record,
    hours: load.Hours,
    within: float | None,
    period: Period | None,
    caption: str,
    writer: Writer,
) -> Html:
    """The hours of the period are shaded."""

    def draw(ax: Axes) -> None:
        panels = draw_load(ax, log, load.load(hours, ["hour"]), within, "", writer)
        for panel in panels:
            for hour in range(period.start, period.end) if period else ():
                start = hour % 24
                panel.axvspan(start, start + 1, color=WAIT_COLOUR, alpha=0.1, linewidth=0, zorder=0)

    has_desks = not np.isnan(hours.busy).all()
    return _chart(caption, 1.5 + 1.05 * (has_desks + load.shows_waits(log)), draw)
