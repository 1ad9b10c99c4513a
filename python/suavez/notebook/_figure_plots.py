"""The plots of a `Comparison`, which repeats its rows for each scenario, and of a `Fit`."""

from collections.abc import Callable
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np

from suavez._columns.frames import Labels, Table
from suavez._columns.times import Floats
from suavez._optional import needs
from suavez.notebook import _canvas, _marks
from suavez.notebook._words import TITLE_WIDTH, Words

with needs("notebook"):
    from matplotlib.axes import Axes

_HEIGHT_OF_A_ROW = 0.6
"""The share of a scenario's row over which its groups are spread."""
_MOST_DAYS_OR_HOURS_NAMED = 7
"""Past this many, days and hours get an axis of their own kind rather than a label each."""
_MOST_TICKS = 24
_MOST_MARKERS = 40
_MOST_POINTS_ON_A_THICK_LINE = 100
_MOST_LARGE_DOTS = 120
_RECORDED_COLOUR = "#0072B2"
_REPLAYED_COLOUR = "#D55E00"


class _Estimates(NamedTuple):
    """The figure that is plotted for each row of the table, and its interval or NaN."""

    values: Floats
    low: Floats
    high: Floats


def plot_comparison(
    table: Table,
    within: float | None,
    share: float | None,
    notes: list[str],
    ax: Axes | None,
    words: Words,
) -> Axes:
    """`within` is the minutes that the column of that name counts, or None for the targets."""
    if share is not None and not 0 <= share <= 1:
        raise ValueError(f"share must be from 0 to 1, not {share}")
    ax = _canvas.given_or_new(ax)
    has_shares = not np.ma.getmaskarray(table["within"]).all()
    if has_shares:
        estimates = _percent_in_time(table)
        label = words.called_within(within)
    else:
        estimates = _p90(table)
        label = words.say(_marks.P90_LABEL)
        share = None
    has_intervals = not np.isnan(estimates.low).all()
    title = words.say("Scenarios, with 95% intervals" if has_intervals else "Scenarios")
    title = "\n".join([title, *(fill(note, TITLE_WIDTH) for note in notes)])

    by = _names_in_by(table)
    if by in ([], ["group"]):
        _row_for_each_scenario(ax, table, estimates, words)
        _mark_share(ax, share, ax.axvline, words)
        return _canvas.finish(
            ax,
            words,
            title,
            x_label=label,
            y_label=words.say("Scenario"),
            from_zero=False,
            legend=bool(by) or share is not None,
        )
    _line_for_each_scenario(ax, table, by, estimates, words)
    _mark_share(ax, share, ax.axhline, words)
    x_label = words.say(" and ").join(words.name(name) for name in by).capitalize()
    return _canvas.finish(
        ax, words, title, x_label=x_label, y_label=label, from_zero=not has_shares
    )


def _percent_in_time(table: Table) -> _Estimates:
    return _Estimates(
        values=100 * table["within"].filled(np.nan),
        low=100 * table["within_low"].filled(np.nan),
        high=100 * table["within_high"].filled(np.nan),
    )


def _p90(table: Table) -> _Estimates:
    values = table["p90"].filled(np.nan)
    no_bound = np.full(len(values), np.nan)
    return _Estimates(values, low=no_bound, high=no_bound)


def _names_in_by(table: Table) -> list[str]:
    names = list(table)
    return names[names.index("scenario") + 1 : names.index("count")]


def _mark_share(ax: Axes, share: float | None, draw_line: Callable[..., Any], words: Words) -> None:
    if share is None:
        return
    percent = 100 * share
    label = words.say("target ({:g}%)", percent)
    draw_line(percent, color=_canvas.ink(ax), linestyle="--", linewidth=1, label=label)


def _row_for_each_scenario(ax: Axes, table: Table, estimates: _Estimates, words: Words) -> None:
    """In each scenario's row there is a mark for each group, or one for everyone."""
    scenarios = table["scenario"]
    everyone = Labels(np.zeros(len(scenarios.codes), np.uint8), ["everyone"])
    groups = list(_marks.series(table.get("group", everyone), words))
    for place, (style, rows) in enumerate(groups):
        from_the_middle = (place + 0.5) / len(groups) - 0.5
        y = scenarios.codes[rows] + _HEIGHT_OF_A_ROW * from_the_middle
        if len(groups) == 1:
            del style["label"]
        ax.hlines(y, estimates.low[rows], estimates.high[rows], color=style["color"], linewidth=2)
        ax.plot(estimates.values[rows], y, "o", **style)

    count = len(scenarios.names)
    ax.set_yticks(range(count), _scenario_labels(table, words))
    ax.set_ylim(count - 0.5, -0.5)  # the first is at the top
    between_rows = np.arange(count - 1) + 0.5
    full_width = ax.get_yaxis_transform()
    ax.hlines(between_rows, xmin=0, xmax=1, colors="0.85", linewidth=0.6, transform=full_width)


def _scenario_labels(table: Table, words: Words) -> list[str]:
    scenarios = table["scenario"]
    desk_hours = dict(zip(scenarios.codes.tolist(), table["desk_hours"].tolist(), strict=True))
    labels = []
    for code, name in enumerate(scenarios.names):
        label = _canvas.as_label(name)
        if (hours := desk_hours.get(code)) and hours < np.inf:
            label += "\n" + words.say("{:,.4g} desk-hours", hours)
        labels.append(label)
    return labels


def _line_for_each_scenario(
    ax: Axes, table: Table, by: list[str], estimates: _Estimates, words: Words
) -> None:
    """Each line runs along the values of `by`, in a band that is its interval."""
    scenarios = table["scenario"]
    points = len(scenarios.codes) // len(scenarios.names)
    has_many = points > _MOST_DAYS_OR_HOURS_NAMED
    if has_many and by == ["day"]:
        _draw_lines(ax, table["day"][:points], scenarios, estimates)
        _canvas.date_ticks(ax)
    elif has_many and by == ["hour"]:
        hours = table["hour"][:points]
        _draw_lines(ax, hours, scenarios, estimates)
        ax.set_xlim(hours[0] - 0.5, hours[-1] + 0.5)
        _canvas.hour_ticks(ax)
    else:
        _draw_lines(ax, np.arange(points), scenarios, estimates)
        _name_the_points(ax, {name: table[name] for name in by}, points, words)


def _draw_lines(ax: Axes, x: Any, scenarios: Labels, estimates: _Estimates) -> None:
    marker = "o" if len(x) <= _MOST_MARKERS else ""
    width = 1.5 if len(x) <= _MOST_POINTS_ON_A_THICK_LINE else 0.8
    for style, rows in _marks.series(scenarios, words=None):
        low, high = estimates.low[rows], estimates.high[rows]
        ax.fill_between(x, low, high, color=style["color"], alpha=0.2, linewidth=0)
        ax.plot(x, estimates.values[rows], marker=marker, markersize=4, linewidth=width, **style)


def _name_the_points(ax: Axes, keys: Table, points: int, words: Words) -> None:
    """Label the ticks with the values of `by`, as in "Monday, 08:00"."""
    # The more names a label has, the wider it is.
    shown = np.arange(0, points, step=points * len(keys) // _MOST_TICKS + 1)
    names = _marks.names_of_rows(keys, words)
    labels = [_canvas.as_label(names[row]) for row in shown]
    ax.set_xticks(shown, labels, rotation=30, ha="right", rotation_mode="anchor")


def plot_fit(by_day: Table, within: float | None, ax: Axes | None, words: Words) -> Axes:
    """`by_day` has the share called in time on each day, as recorded and as replayed."""
    ax = _canvas.given_or_new(ax)
    days = by_day["day"]
    recorded = 100 * by_day["recorded"]
    replayed = 100 * by_day["replayed"]
    # Days are not joined up, since a clinic may be closed between them. A bar shows each gap.
    size = 6 if len(days) <= _MOST_LARGE_DOTS else 2.5
    ax.vlines(days, recorded, replayed, color="0.7", linewidth=size / 4)
    dots: dict[str, Any] = {"markersize": size, "linestyle": "", "clip_on": False}
    ax.plot(days, recorded, "o", color=_RECORDED_COLOUR, label=words.say("recorded"), **dots)
    ax.plot(days, replayed, "x", color=_REPLAYED_COLOUR, label=words.say("replayed"), **dots)
    margin = np.timedelta64(1, "D")
    ax.set_xlim(days[0] - margin, days[-1] + margin)
    ax.set_ylim(0, 102)
    _canvas.date_ticks(ax)
    title = words.say("The log and its replay, by day")
    y_label = words.called_within(within)
    return _canvas.finish(ax, words, title, x_label=words.say("Date"), y_label=y_label)
