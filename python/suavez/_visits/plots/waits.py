"""The plots of the waits themselves, with a line for each group or each value of `by`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from suavez._columns.frames import Labels, Table, take
from suavez._columns.times import Floats
from suavez._optional import needs
from suavez._visits import statistics
from suavez._visits.record import Record
from suavez._visits.titles import plot_title
from suavez.notebook import _canvas, _marks
from suavez.notebook._colours import colours
from suavez.notebook._words import Words

with needs("notebook"):
    from matplotlib.axes import Axes

_MOST_LINES = 44
_FEWEST_TO_STRETCH_AN_AXIS = 20
"""Among fewer people, one long wait moves the wait that nine in ten stay under."""


def plot_waits(log: Record, ax: Axes | None, by: Any, within: float | None, words: Words) -> Axes:
    lines = _lines(log, by, words)
    has_legend = len(np.unique(lines.codes)) > 1
    ax = _canvas.given_or_new(ax)
    waits = log.waits()
    targets = targets_of(log, within, ax, by_group=by in (None, "group"))
    x_label = _marks.wait_curves(ax, waits, lines, words, max(targets, default=0))
    if len(log) > 0:
        mark_targets(ax, targets, within, words, is_upright=True, has_legend=has_legend)
    title = words.say("Waits: {}", plot_title(log, words))
    if never_called := np.isnan(waits).sum():
        title += "\n" + words.say(
            "{:,} of {:,} were never called, so a curve may end below 100%", never_called, len(log)
        )
    y_label = words.say(_marks.CALLED_WITHIN_LABEL)
    return _canvas.finish(ax, words, title, x_label=x_label, y_label=y_label, legend=has_legend)


def plot_hours(log: Record, ax: Axes | None, by: Any, within: float | None, words: Words) -> Axes:
    lines = _lines(log, by, words)
    has_legend = len(np.unique(lines.codes)) > 1
    ax = _canvas.given_or_new(ax)
    table = statistics.stats(replace(log, kept={"line": lines}), ["line", "hour"], within=None)
    targets = targets_of(log, within, ax, by_group=by in (None, "group"))
    top = top_of_axis(table, log.waits(), targets)
    for style, rows in _marks.series(table["line"], words):
        draw_by_hour(ax, table["hour"][rows], take(table["p90"], rows), top, style)
    if len(log) > 0:
        mark_targets(ax, targets, within, words, is_upright=False, has_legend=has_legend)
        ax.set_xlim(table["hour"].min() - 0.5, table["hour"].max() + 0.5)
        _canvas.hour_ticks(ax)
    title = words.say("Waits by hour: {}", plot_title(log, words))
    if never_called := len(log) - table["served"].sum():
        title += "\n" + words.say(
            "{:,} of {:,} were never called, and are not shown", never_called, len(log)
        )
    is_cut = (table["p90"].filled(0) > top).any()
    x_label = words.say(
        "Hour of arrival; a triangle is beyond the axis" if is_cut else "Hour of arrival"
    )
    y_label = words.say(_marks.P90_LABEL)
    return _canvas.finish(ax, words, title, x_label=x_label, y_label=y_label, legend=has_legend)


def _lines(log: Record, by: Any, words: Words) -> Labels:
    """Return the line in which each person counts."""
    if by in (None, "group"):
        return log.labels()
    rows = statistics.break_down(log, by)
    if rows.row_count > _MOST_LINES:
        raise ValueError(
            f"by={by!r} would draw {rows.row_count:,} lines; use stats, or plot log[mask]"
        )
    names = _marks.names_of_rows(rows.keys, words) if rows.keys else ["everyone"]
    return Labels(rows.row_of, names)


def top_of_axis(table: Table, waits: Floats, targets: dict[float, Any]) -> float:
    """Return the highest `p90` to draw in its place. An hour of few people may lie beyond it."""
    p90 = table["p90"].filled(0)
    is_shown = (p90 <= _marks.reach_of(waits)) | (table["served"] >= _FEWEST_TO_STRETCH_AN_AXIS)
    return float(max([1, *p90[is_shown], *targets]))


def draw_by_hour(
    ax: Axes, hours: Any, minutes: Any, top: float, style: _marks.Style, offset: float = 0
) -> None:
    """An hour with no figure is a gap in the line, and one above `top` is a triangle."""
    x = np.arange(24) + offset
    y = np.full(24, np.nan)
    y[hours] = minutes.filled(np.nan)
    ax.plot(x, y, marker="o", markersize=4, linewidth=2, **style)
    if (is_beyond := y > top).any():
        edge = np.full(np.count_nonzero(is_beyond), 1.08 * top)
        ax.plot(x[is_beyond], edge, "^", color=style["color"], clip_on=False)
    ax.set_ylim(0, 1.08 * top)


def targets_of(log: Record, within: float | None, ax: Axes, *, by_group: bool) -> dict[float, Any]:
    """Return `within`, or else for lines `by_group` each one's target, with its colour."""
    ink = _canvas.ink(ax)
    if within is not None:
        return {within: ink} if within < np.inf else {}
    palette = colours(log.labels().names)
    return {
        group.target: palette[group.name]
        for group in log.policy.groups
        if by_group and group.target is not None and group.target < np.inf
    }


def mark_targets(
    ax: Axes,
    targets: dict[float, Any],
    within: float | None,
    words: Words,
    *,
    is_upright: bool,
    has_legend: bool,
) -> None:
    """Draw a dashed line at each, and name them once: in the legend, or else beside the last."""
    if not targets:
        return
    draw_line: Callable[..., Any] = ax.axvline if is_upright else ax.axhline
    for minutes, colour in targets.items():
        line = draw_line(minutes, color=colour, linestyle="--", linewidth=1)
    label = words.say("targets") if within is None else words.say("target ({:g} min)", within)
    ink = _canvas.ink(ax)
    if has_legend:
        ax.plot([], [], color=ink, linestyle="--", linewidth=1, label=label)
    else:
        start, offset = ((minutes, 0), (4, 4)) if is_upright else ((1, minutes), (4, -3))
        place: dict[str, Any] = {"xycoords": line.get_transform(), "textcoords": "offset points"}
        ax.annotate(label, start, offset, color=ink, **place)
