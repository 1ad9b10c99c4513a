"""The plots of a log. To add one, write a function like `_wait`, and name it in `plot`.

Its words need their Portuguese in `notebook/_words.py`. List it in docs/visits.md, and among the
kinds that tests/notebook/test_displays.py draws.
"""

from collections.abc import Callable
from textwrap import fill
from typing import Any

import numpy as np

from suavez._columns.times import DAY, MINUTE, as_datetimes
from suavez._optional import needs
from suavez._visits import titles
from suavez._visits.record import Record
from suavez._visits.statistics import stats
from suavez.notebook import _canvas, _marks
from suavez.notebook._colours import colours
from suavez.notebook._words import Words

with needs("notebook"):
    from matplotlib.axes import Axes

_MOST_DAYS_IN_FULL = 7
_MOST_BARS = 120
_NARROWEST_TIME_AXIS = 10 * MINUTE


def plot(log: Record, kind: str, ax: Axes | None, within: float | None, words: Words) -> Axes:
    plots = {"wait": _wait, "length": _length, "hour": _hour, "fit": _fit}
    _canvas.check_kind(kind, *plots)
    return plots[kind](log, ax, within, words)


def _title(log: Record, words: Words) -> str:
    setting = titles.setting(log, words)
    if log.basis is None:
        return setting
    return f"{setting}\n{fill(log.basis.title(words), _canvas.TITLE_WIDTH)}"


def _mark_targets(
    ax: Axes, log: Record, within: float | None, draw_line: Callable[..., Any], words: Words
) -> list[float]:
    """Draw a line at `within`, or else one at each group's target. Return their minutes."""
    ink = _canvas.ink(ax)
    if within is None:
        groups = log.policy.groups
        palette = colours(group.name for group in groups)
        lines = [(each.target, palette[each.name]) for each in groups if each.target is not None]
        label = words.say("targets")
    else:
        lines = [(within, ink)]
        label = words.say("target ({:g} min)", within)
    for minutes, colour in lines:
        draw_line(minutes, color=colour, linestyle="--", linewidth=1)
    if lines:
        # An empty line gives them all one entry in the legend.
        ax.plot([], [], color=ink, linestyle="--", linewidth=1, label=label)
    return [minutes for minutes, _ in lines]


def _wait(log: Record, ax: Axes | None, within: float | None, words: Words) -> Axes:
    ax = _canvas.given_or_new(ax)
    waits = log.waits()
    x_label = _marks.wait_curves(ax, waits, log.labels(), words)
    if waits.size > 0:
        targets = _mark_targets(ax, log, within, ax.axvline, words)
        # A target may lie beyond the longest wait.
        _, right = ax.get_xlim()
        ax.set_xlim(0, max([right, *(1.05 * target for target in targets if target < np.inf)]))
    title = words.say("Waits: {}", _title(log, words))
    if never_called := np.isnan(waits).sum():
        title += "\n" + words.say(
            "{:,} of {:,} were never called, so a curve may end below 100%", never_called, len(log)
        )
    return _canvas.finish(
        ax, words, title, x_label=x_label, y_label=words.say(_marks.CALLED_WITHIN_LABEL)
    )


def _length(log: Record, ax: Axes | None, within: float | None, words: Words) -> Axes:
    """A short log is drawn in full, and a longer one as bars of whole days."""
    ax = _canvas.given_or_new(ax)
    came = log.people.on_the_first_clock(log.people.arrived)
    went = log.people.on_the_first_clock(log.until)
    title = words.say("Queue length: {}", _title(log, words))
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
                title = words.say("Longest queue of each day: {}", _title(log, words))
            else:
                title = words.say("Longest queue in each {:g} days: {}", days, _title(log, words))
        _stack_over_time(ax, _marks.queue_lengths(came, went, log.labels(), words, edges))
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


def _hour(log: Record, ax: Axes | None, within: float | None, words: Words) -> Axes:
    ax = _canvas.given_or_new(ax)
    table = stats(log, ["group", "hour"], within=None)
    hours = table["hour"]
    for style, rows in _marks.series(table["group"], words):
        # An hour in which none of the group was served is a gap in its line.
        p90_by_hour = np.full(24, np.nan)
        p90_by_hour[hours[rows]] = table["p90"][rows].filled(np.nan)
        ax.plot(np.arange(24), p90_by_hour, marker="o", markersize=4, linewidth=2, **style)
    if hours.size > 0:
        _mark_targets(ax, log, within, ax.axhline, words)
        ax.set_xlim(hours.min() - 0.5, hours.max() + 0.5)
        _canvas.hour_ticks(ax)
    title = words.say("Waits by hour: {}", _title(log, words))
    if never_called := len(log) - table["served"].sum():
        title += "\n" + words.say(
            "{:,} of {:,} were never called, and are not shown", never_called, len(log)
        )
    return _canvas.finish(
        ax, words, title, x_label=words.say("Hour of arrival"), y_label=words.say(_marks.P90_LABEL)
    )


def _fit(log: Record, ax: Axes | None, within: float | None, words: Words) -> Axes:
    if log.model is None:
        raise ValueError("this log has no fit to plot; plot the one that calibrate() returns")
    fit = log.model.fit
    if within not in (None, fit._within):
        raise ValueError(f"the fit is for {fit._target()}; calibrate again for another")
    return fit.plot(ax, lang=words.lang)
