"""The plots of the three exercises, and of a simulated day."""

from operator import index
from typing import Any

import numpy as np

from suavez._columns.frames import Labels, Table, take
from suavez._optional import needs
from suavez.notebook import _canvas, _marks
from suavez.notebook._colours import COLOURS
from suavez.notebook._html import shortened
from suavez.notebook._words import Words

with needs("notebook"):
    from matplotlib.axes import Axes

_MOST_NAMES = 25
_LONGEST_NAME = 18
_MOST_DEATHS_ON_A_LINEAR_SCALE = 1000
_HEADLINE_COLOUR = "#D55E00"


def plot_queue(table: Table, kind: str, ax: Axes | None, words: Words) -> Axes:
    _canvas.check_kind(kind, "ahead", "overtaken", "waiting")
    ax = _canvas.given_or_new(ax)
    ages = table["age"]
    groups = table["group"]
    if kind == "ahead":
        drawn = _marks.dots(ax, ages, table["ahead"], groups, words)
        title = words.say("People ahead on joining") + _marks.sample_note(drawn, len(ages), words)
        y_label = words.say("Ahead on joining (people)")
    elif kind == "overtaken":
        _mean_at_each_age(ax, ages, table["overtaken"], groups, words)
        title = words.say("Who is overtaken")
        y_label = words.say("Mean overtaken by (people)")
    else:
        is_waiting = ~np.ma.getmaskarray(table["position"])
        _count_at_each_age(ax, ages[is_waiting], take(groups, is_waiting), words)
        title = words.say("Who is waiting: {:,} in all", is_waiting.sum())
        y_label = words.say(_marks.WAITING_LABEL)
    _canvas.whole_ticks(ax.xaxis, ax.yaxis)
    return _canvas.finish(ax, words, title, x_label=words.say("Age (years)"), y_label=y_label)


def _mean_at_each_age(ax: Axes, ages: Any, values: Any, groups: Labels, words: Words) -> None:
    for style, rows in _marks.series(groups, words):
        distinct, bar_of, counts = np.unique(ages[rows], return_inverse=True, return_counts=True)
        _bars(ax, distinct, np.bincount(bar_of, weights=values[rows]) / counts, style)


def _count_at_each_age(ax: Axes, ages: Any, groups: Labels, words: Words) -> None:
    for style, rows in _marks.series(groups, words):
        distinct, counts = np.unique(ages[rows], return_counts=True)
        _bars(ax, distinct, counts, style)


def _bars(ax: Axes, ages: Any, heights: Any, style: _marks.Style) -> None:
    # The edge keeps a bar of height zero visible.
    ax.bar(ages, heights, width=0.7, edgecolor=style["color"], linewidth=0.6, **style)


def plot_waits(
    table: Table, kind: str, setting: str, from_first: bool, ax: Axes | None, words: Words
) -> Axes:
    """`setting` is for the title. Minute 0 is opening, or with `from_first` the first arrival."""
    _canvas.check_kind(kind, "wait", "length")
    ax = _canvas.given_or_new(ax)
    if kind == "wait":
        x_label = _marks.wait_curves(ax, table["wait"], table["group"], words)
        title = words.say("Waits: {}", setting)
        y_label = words.say(_marks.CALLED_WITHIN_LABEL)
    else:
        lengths = _marks.queue_lengths(table["arrival"], table["start"], table["group"], words)
        _marks.stack(ax, lengths.starts, lengths.layers)
        _canvas.whole_ticks(ax.xaxis, ax.yaxis)
        title = words.say("Queue length: {}", setting)
        if from_first:
            x_label = words.say("Time since the first arrival (minutes)")
        else:
            x_label = words.say("Time since opening (minutes)")
        y_label = words.say(_marks.WAITING_LABEL)
    return _canvas.finish(ax, words, title, x_label=x_label, y_label=y_label)


def plot_boarding(table: Table, seats: int | None, ax: Axes | None, words: Words) -> Axes:
    if seats is not None and index(seats) < 0:
        raise ValueError(f"seats must be 0 or more, not {seats}")
    ax = _canvas.given_or_new(ax)
    names = table["name"]
    positions = np.arange(1, len(names) + 1)
    drawn = _marks.dots(ax, positions, table["age"], table["category"], words)
    _canvas.whole_ticks(ax.xaxis, ax.yaxis)
    if 0 < len(names) <= _MOST_NAMES:
        labels = [
            f"{position}. {shortened(name, _LONGEST_NAME)}"
            for position, name in enumerate(names, 1)
        ]
        ax.set_xticks(
            positions, labels, rotation=45, ha="right", rotation_mode="anchor", parse_math=False
        )
    if seats is not None and len(names) > 0:
        _mark_last_seat(ax, seats, len(names), words)
    title = words.say("Boarding order") + _marks.sample_note(drawn, len(names), words)
    return _canvas.finish(
        ax, words, title, x_label=words.say("Boarding position"), y_label=words.say("Age (years)")
    )


def _mark_last_seat(ax: Axes, seats: int, people: int, words: Words) -> None:
    label = words.say("last seat ({:,})" if seats <= people else "all seated ({:,} seats)", seats)
    # Showing the spare seats would only push everyone into a corner.
    last_taken = min(seats, people)
    ax.axvline(last_taken + 0.5, color=_canvas.ink(ax), linestyle="--", label=label)


def plot_news(table: Table, headline: str | None, ax: Axes | None, words: Words) -> Axes:
    """The first row makes the headline, which is None if there are no events."""
    ax = _canvas.given_or_new(ax)
    deaths = table["deaths"]
    shocks = table["shock"]
    if deaths.max(initial=0) > _MOST_DEATHS_ON_A_LINEAR_SCALE:
        _canvas.log_scale(ax)
        x_label = words.say("Deaths (people, log scale)")
    else:
        _canvas.whole_ticks(ax.xaxis)
        x_label = words.say("Deaths (people)")
    title = words.say("Shock against deaths")
    if headline is not None:
        shown = _marks.even_sample(len(deaths), _marks.MOST_DOTS)
        style = _marks.dot_style(len(shown))
        ax.scatter(
            deaths[shown], shocks[shown], color=COLOURS["other"], label=words.say("event"), **style
        )
        ax.scatter(
            deaths[0],
            shocks[0],
            s=260,
            marker="*",
            color=_HEADLINE_COLOUR,
            label=words.say("headline"),
        )
        title += _marks.sample_note(len(shown), len(deaths), words)
        title += f"\n{shortened(headline)}"
    from_zero = shocks.min(initial=0) >= 0
    return _canvas.finish(
        ax, words, title, x_label=x_label, y_label=words.say("Shock (score)"), from_zero=from_zero
    )
