"""When the queue is bad, and why: the week as a heatmap, and the load of the mean day."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez._columns.frames import Table
from suavez._columns.times import Floats
from suavez._core import WEEKDAYS
from suavez._optional import needs
from suavez._visits import load, statistics
from suavez._visits.calibration.calibrating import within_or_usual
from suavez._visits.plots.waits import draw_by_hour, mark_targets, targets_of, top_of_axis
from suavez._visits.record import Record
from suavez._visits.titles import plot_title
from suavez.notebook import _canvas
from suavez.notebook._words import Words

with needs("notebook"):
    from matplotlib.axes import Axes

_FEWEST_FOR_A_SHARE = 5
PEOPLE_COLOUR = "#9AA5B1"
BUSY_COLOUR = "#0072B2"
WAIT_COLOUR = "#D55E00"
_CLOSED_COLOUR = "#DDE1E7"
_OPEN_COLOUR = "#B9DCF2"
_MEDIAN_COLOUR = "#E69F00"
_OF_LATENESS, _OF_PEOPLE = "OrRd", "Blues"
_HIGHEST_FLOOR = 50
"""The darkest cell is at most this many percent, so that a good week does not look bad."""


def plot_heatmap(
    log: Record,
    ax: Axes | None,
    within: float | None,
    words: Words,
    closed: NDArray[np.bool_] | None = None,
) -> Axes:
    """A log with no calls has no shares, and shows when people come. A cell's y is its weekday.

    `closed` has the cells to leave grey, by weekday and hour.
    """
    ax = _canvas.given_or_new(ax, height=3.8)
    x_label = words.say("Hour of arrival")
    if load.shows_waits(log):
        within = within_or_usual(log, within)
        table = statistics.stats(log, ["weekday", "hour"], within)
        is_closed = np.zeros(len(table["hour"]), bool)
        if closed is not None:
            is_closed = closed[table["weekday"].codes, table["hour"]]
            weekdays, hours = np.nonzero(closed)
            grey: dict[str, Any] = {"color": _CLOSED_COLOUR, "edgecolor": "white", "zorder": 4}
            ax.bar(hours + 0.5, 1, width=1, bottom=weekdays - 0.5, **grey)
        is_few = (table["count"] < _FEWEST_FOR_A_SHARE) & ~is_closed
        percents = np.where(is_few | is_closed, np.nan, 100 * table["within"].filled(np.nan))
        floor = np.nanmin([*percents, _HIGHEST_FLOOR])
        # Rounding must not make a cell with someone late look perfect.
        shown = np.where(percents < 100, np.minimum(percents, 99), percents)
        _draw_cells(ax, table, shown, (100 - percents) / (100 - floor), _OF_LATENESS, words)
        figure = words.called_within(within)
        if is_few.any():
            x_label = words.say(
                "Hour of arrival; a dot is fewer than {} people", _FEWEST_FOR_A_SHARE
            )
    else:
        table = load.load(load.hours_of(log), ["weekday", "hour"])
        arrivals = table["arrivals"].filled(np.nan)
        _draw_cells(ax, table, arrivals, arrivals / arrivals.max(initial=1), _OF_PEOPLE, words)
        figure = words.say("Arrivals in the mean hour")
    title = f"{words.say('{}, by weekday and hour', figure)}:\n{plot_title(log, words)}"
    y_label = words.say("Weekday")
    _canvas.finish(
        ax, words, title, x_label=x_label, y_label=y_label, from_zero=False, legend=False
    )
    ax.spines[:].set_visible(False)
    return ax


def _draw_cells(
    ax: Axes, table: Table, values: Floats, darkness: Floats, palette: str, words: Words
) -> None:
    """Write each value on a colour whose darkness is from 0 to 1. NaN is a dot on no colour."""
    weekdays, hours = table["weekday"].codes, table["hour"]
    if len(hours) == 0:
        return
    grid = np.full((7, 24), np.nan)
    grid[weekdays, hours] = darkness
    edges = np.arange(25), np.arange(8) - 0.5
    paper = ax.get_facecolor()
    ax.pcolormesh(*edges, grid, cmap=palette, vmin=0, vmax=1.1, edgecolors=paper, linewidth=1)
    decimals = 1 if palette == _OF_PEOPLE and values.max() < 10 else 0
    size = 9 if hours.max() - hours.min() < 16 else 7.5
    for weekday, hour, value, dark in zip(weekdays, hours, values, darkness, strict=True):
        if np.isnan(value):
            text, colour = "·", _canvas.ink(ax)
        else:
            text = words.number(f"{value:.{decimals}f}")
            colour = "white" if dark > 0.7 else "black"
        centred: dict[str, Any] = {"ha": "center", "va": "center_baseline", "in_layout": False}
        ax.text(hour + 0.5, weekday, text, color=colour, fontsize=size, **centred)
    ax.set_yticks(range(7), [words.name(name) for name in WEEKDAYS])
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(weekdays.max() + 0.5, weekdays.min() - 0.5)
    ax.set_xlim(hours.min(), hours.max() + 1)
    _canvas.hour_ticks(ax)


def plot_load(log: Record, ax: Axes | None, within: float | None, words: Words) -> Axes:
    table = load.load(load.hours_of(log), ["hour"])
    title = words.say("The mean day: {}", plot_title(log, words))
    top, *_ = draw_load(_canvas.given_or_new(ax, height=6), log, table, within, title, words)
    return top


def draw_load(
    ax: Axes, log: Record, table: Table, within: float | None, title: str, words: Words
) -> list[Axes]:
    """`table` is the log's load by hour. Return the panels that the log supports."""
    hours = table["hour"]
    if len(hours) == 0:
        return [_canvas.finish(ax, words, title, x_label=words.say("Time of day"), y_label=" ")]
    has_desks = bool(table["busy"].count() > 0)
    has_waits = load.shows_waits(log)
    panels = _canvas.stacked(ax, [2] + [3] * (has_desks + has_waits))
    y_labels = [words.say("Arrivals\nan hour")]

    def bars(panel: Axes, name: str, **style: Any) -> None:
        if table[name].count() > 0:
            heights = np.ma.masked_invalid(table[name]).filled(0)
            panel.bar(hours + 0.5, heights, width=0.9, **style)

    bars(ax, "arrivals", color=PEOPLE_COLOUR)
    if has_desks:
        bars(panels[1], "desks", color=_OPEN_COLOUR, label=words.say("open"))
        bars(panels[1], "busy", color=BUSY_COLOUR, label=words.say("serving"))
        y_labels.append(words.say("Desks"))
    if has_waits:
        _draw_waits(panels[-1], log, within, words)
        y_labels.append(words.say("Wait\n(minutes)"))
    ax.set_xlim(hours.min(), hours.max() + 1)
    _canvas.hour_ticks(ax)
    for panel, y_label in zip(panels, y_labels, strict=True):
        panel.set_axisbelow(True)
        panel.grid(axis="y", color=_canvas.ink(ax), alpha=0.15)
        x_label = words.say("Time of day") if panel is panels[-1] else ""
        is_top = panel is ax
        heading = title if is_top else ""
        _canvas.finish(panel, words, heading, x_label=x_label, y_label=y_label, legend=not is_top)
    ax.figure.align_ylabels(panels)
    return panels


def _draw_waits(ax: Axes, log: Record, within: float | None, words: Words) -> None:
    table = statistics.stats(log, "hour", within=None)
    targets = targets_of(log, within, ax, by_group=False)
    top = top_of_axis(table, log.waits(), targets)
    for name, label, colour in (
        ("p90", words.say("nine in ten"), WAIT_COLOUR),
        ("median", words.say("median"), _MEDIAN_COLOUR),
    ):
        style = {"label": label, "color": colour}
        draw_by_hour(ax, table["hour"], table[name], top, style, offset=0.5)
    mark_targets(ax, targets, within, words, is_upright=False, has_legend=True)
