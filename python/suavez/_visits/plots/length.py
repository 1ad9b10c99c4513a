"""The queue's length over the whole log."""

import numpy as np

from suavez._columns.times import DAY, MINUTE, as_datetimes
from suavez._optional import needs
from suavez._visits.record import Record
from suavez._visits.titles import plot_title
from suavez.notebook import _canvas, _marks
from suavez.notebook._words import Words

with needs("notebook"):
    from matplotlib.axes import Axes

_MOST_DAYS_IN_FULL = 7
_MOST_BARS = 120
_NARROWEST_TIME_AXIS = 10 * MINUTE


def plot_length(log: Record, ax: Axes | None, words: Words) -> Axes:
    """A short log is drawn in full, and a longer one as bars of whole days."""
    ax = _canvas.given_or_new(ax)
    came = log.people.on_the_first_clock(log.people.arrived)
    went = log.people.on_the_first_clock(log.until)
    title = words.say("Queue length: {}", plot_title(log, words))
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
                title = words.say("Longest queue of each day: {}", plot_title(log, words))
            else:
                title = words.say(
                    "Longest queue in each {:g} days: {}", days, plot_title(log, words)
                )
        _stack_over_time(ax, _marks.queue_lengths(came, went, log.labels(), words, edges))
    _canvas.whole_ticks(ax.yaxis)
    return _canvas.finish(
        ax,
        words,
        title,
        x_label=x_label,
        y_label=words.say(_marks.WAITING_LABEL),
        legend=len(np.unique(log.groups)) > 1,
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
