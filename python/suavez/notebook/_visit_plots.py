"""The plots of a log of visits."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from suavez._core import Policy
from suavez._optional import needs
from suavez._tables.frames import Labels, Table
from suavez._tables.times import DAY, MINUTE, Floats, as_datetimes
from suavez.notebook import _canvas, _marks
from suavez.notebook._colours import colours
from suavez.notebook._plot_words import Words

with needs("notebook"):
    from matplotlib.axes import Axes

_MOST_DAYS_IN_FULL = 7
_MOST_BARS = 120
_NARROWEST_TIME_AXIS = 10 * MINUTE
_RECORDED_COLOUR = "#0072B2"
_REPLAYED_COLOUR = "#D55E00"


class TargetLine(NamedTuple):
    minutes: float
    colour: str | None
    """Its group's, or None if the target is for everyone."""


def target_lines(policy: Policy, within: float | None) -> list[TargetLine]:
    if within is not None:
        return [TargetLine(within, colour=None)]
    palette = colours(group.name for group in policy.groups)
    return [
        TargetLine(group.target, palette[group.name])
        for group in policy.groups
        if group.target is not None
    ]


def _mark_targets(
    ax: Axes, targets: list[TargetLine], draw_line: Callable[..., Any], words: Words
) -> None:
    if not targets:
        return
    ink = _canvas.ink(ax)
    for target in targets:
        draw_line(target.minutes, color=target.colour or ink, linestyle="--", linewidth=1)
    # An empty line gives them all one entry in the legend.
    is_for_everyone = targets[0].colour is None
    label = words.say("target ({:g} min)" if is_for_everyone else "targets", targets[0].minutes)
    ax.plot([], [], color=ink, linestyle="--", linewidth=1, label=label)


def _never_called_note(count: int, total: int, consequence: str, words: Words) -> str:
    """Return the second line of a title, if it needs one."""
    if count == 0:
        return ""
    return "\n" + words.say("{:,} of {:,} were never called, " + consequence, count, total)


def plot_wait(
    waits: Floats,
    groups: Labels,
    targets: list[TargetLine],
    *,
    setting: str,
    ax: Axes | None,
    words: Words,
) -> Axes:
    ax = _canvas.given_or_new(ax)
    x_label = _marks.wait_curves(ax, waits, groups, words)
    if waits.size > 0:
        _mark_targets(ax, targets, ax.axvline, words)
        # A target may lie beyond the longest wait.
        _, right = ax.get_xlim()
        for target in targets:
            if target.minutes < np.inf:
                right = max(right, 1.05 * target.minutes)
        ax.set_xlim(0, right)
    note = _never_called_note(
        np.isnan(waits).sum(), len(waits), "so a curve may end below 100%", words
    )
    title = words.say("Waits: {}", words.setting(setting)) + note
    return _canvas.finish(
        ax, words, title, x_label=x_label, y_label=words.say(_marks.CALLED_WITHIN_LABEL)
    )


def plot_length(
    came: Floats, went: Floats, groups: Labels, *, setting: str, ax: Axes | None, words: Words
) -> Axes:
    """`came` is in order. A short log is drawn in full, and a longer one as bars of whole days."""
    ax = _canvas.given_or_new(ax)
    setting = words.setting(setting)
    title = words.say("Queue length: {}", setting)
    x_label = words.say("Time")
    if came.size > 0:
        first_day = came[0] // DAY
        last_day = went.max() // DAY
        edges = None
        if first_day == last_day:
            x_label = words.say("Time on {:%d/%m/%Y}", as_datetimes(came[:1]).item())
        elif last_day - first_day >= _MOST_DAYS_IN_FULL:
            days = _days_in_a_bar(last_day - first_day)
            edges = np.arange(first_day, last_day + days + 1, days) * DAY
            x_label = words.say("Date")
            if days == 1:
                title = words.say("Longest queue of each day: {}", setting)
            else:
                title = words.say("Longest queue in each {:g} days: {}", days, setting)
        _stack_over_time(ax, _marks.queue_lengths(came, went, groups, words, edges))
    _canvas.whole_ticks(ax.yaxis)
    return _canvas.finish(
        ax, words, title, x_label=x_label, y_label=words.say(_marks.WAITING_LABEL)
    )


def _days_in_a_bar(span: float) -> float:
    """Return 1, or as few whole weeks as keep the bars within their limit. `span` is in days."""
    if span < _MOST_BARS:
        return 1
    weeks = span // (7 * _MOST_BARS) + 1
    return 7 * weeks


def _stack_over_time(ax: Axes, lengths: _marks.QueueLengths) -> None:
    _marks.stack(ax, as_datetimes(lengths.starts), lengths.layers)
    first, last = lengths.starts[0], lengths.starts[-1]
    margin = max(0.0, _NARROWEST_TIME_AXIS - (last - first)) / 2
    left, right = as_datetimes(np.array([first - margin, last + margin]))
    ax.set_xlim(left, right)
    _canvas.date_ticks(ax)


def plot_hour(
    table: Table, targets: list[TargetLine], *, setting: str, ax: Axes | None, words: Words
) -> Axes:
    """`table` is that of `stats`, by group and hour."""
    ax = _canvas.given_or_new(ax)
    hours = table["hour"]
    for style, rows in _marks.series(table["group"], words):
        # An hour in which none of the group was served is a gap in its line.
        p90_by_hour = np.full(24, np.nan)
        p90_by_hour[hours[rows]] = table["p90"][rows].filled(np.nan)
        ax.plot(np.arange(24), p90_by_hour, marker="o", markersize=4, linewidth=2, **style)
    if hours.size > 0:
        _mark_targets(ax, targets, ax.axhline, words)
        ax.set_xlim(hours.min() - 0.5, hours.max() + 0.5)
        _canvas.hour_ticks(ax)
    total = table["count"].sum()
    note = _never_called_note(total - table["served"].sum(), total, "and are not shown", words)
    title = words.say("Waits by hour: {}", words.setting(setting)) + note
    return _canvas.finish(
        ax, words, title, x_label=words.say("Hour of arrival"), y_label=words.say(_marks.P90_LABEL)
    )


def plot_fit(by_day: Table, within: float | None, ax: Axes | None, words: Words) -> Axes:
    """`by_day` has the share called in time on each day, as recorded and as replayed."""
    ax = _canvas.given_or_new(ax)
    days = by_day["day"]
    recorded = 100 * by_day["recorded"]
    replayed = 100 * by_day["replayed"]
    # Days are not joined up, since a clinic may be closed between them. A bar shows each gap.
    size = 6 if len(days) <= _MOST_BARS else 2.5
    ax.vlines(days, recorded, replayed, color="0.7", linewidth=size / 4)
    dots: dict[str, Any] = {"markersize": size, "linestyle": "", "clip_on": False}
    ax.plot(days, recorded, "o", color=_RECORDED_COLOUR, label=words.say("recorded"), **dots)
    ax.plot(days, replayed, "x", color=_REPLAYED_COLOUR, label=words.say("replayed"), **dots)
    ax.set_xlim(days[0] - 1, days[-1] + 1)
    ax.set_ylim(0, 102)
    _canvas.date_ticks(ax)
    title = words.say("The log and its replay, by day")
    y_label = words.called_within(within)
    return _canvas.finish(ax, words, title, x_label=words.say("Date"), y_label=y_label)
