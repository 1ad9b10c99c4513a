"""The plots of a log of visits, and of scenarios."""

from typing import Any

import numpy as np

from suavez._core import Policy
from suavez._optional import needs
from suavez._tables.frames import Labels, Table, to_dict
from suavez._tables.times import DAY, HOUR, Floats, as_datetimes
from suavez.notebook._canvas import (
    axes,
    each,
    finish,
    plain,
    queue_lengths,
    stack,
    wait_curves,
    whole_ticks,
)
from suavez.notebook._canvas import check_kind as check_kind
from suavez.notebook._colours import colours
from suavez.notebook._html import readable

with needs("notebook"):
    from matplotlib import dates
    from matplotlib.axes import Axes
    from matplotlib.ticker import FuncFormatter, MaxNLocator

Lines = list[tuple[float, str | None]]
"""Targets in minutes, each with its group's colour, or None if it is for all."""
_MOST_DAYS_IN_FULL, _MOST_BARS = 7, 120


def target_lines(policy: Policy, within: float | None) -> Lines:
    if within is not None:
        return [(within, None)]
    palette = colours(group.name for group in policy.groups)
    return [(g.target, palette[g.name]) for g in policy.groups if g.target is not None]


def _ink(ax: Axes) -> Any:
    return ax.xaxis.label.get_color()


def _mark_targets(ax: Axes, draw: Any, lines: Lines) -> None:
    for minutes, colour in lines:
        draw(minutes, color=colour or _ink(ax), linestyle="--", linewidth=1)
    if lines:
        label = "targets" if lines[0][1] else f"target ({lines[0][0]:g} min)"
        ax.plot([], [], color=_ink(ax), linestyle="--", linewidth=1, label=label)


def _not_called(count: int, total: int, consequence: str) -> str:
    return f"\n{count:,} of {total:,} were never called, {consequence}" if count else ""


def plot_wait(waits: Floats, groups: Labels, lines: Lines, setting: str, ax: Axes | None) -> Axes:
    ax = axes(ax)
    label = wait_curves(ax, waits, groups)
    if waits.size:
        _mark_targets(ax, ax.axvline, lines)
        ax.set_xlim(0, max([ax.get_xlim()[1], *(1.05 * at for at, _ in lines if at < np.inf)]))
    note = _not_called(np.isnan(waits).sum(), len(waits), "so a curve may end below 100%")
    return finish(ax, f"Waits: {setting}{note}", label, "Called within that wait (% of group)")


def plot_length(came: Floats, went: Floats, groups: Labels, setting: str, ax: Axes | None) -> Axes:
    ax, title, label = axes(ax), "Queue length", "Time"
    if came.size:
        first, last = came[0] // DAY, went.max() // DAY
        edges = None
        if last - first >= _MOST_DAYS_IN_FULL:
            weeks = (last - first) // (7 * _MOST_BARS) + 1
            step = 1 if last - first < _MOST_BARS else 7 * weeks
            edges, label = np.arange(first, last + step + 1, step) * DAY, "Date"
            title = (
                "Longest queue of each day" if step == 1 else f"Longest queue in each {step:g} days"
            )
        instants, layers = queue_lengths(came, went, groups, edges)
        stack(ax, as_datetimes(instants), layers)
        margin = max(0.0, HOUR / 6 - (instants[-1] - instants[0])) / 2
        ax.set_xlim(*as_datetimes(np.array([instants[0] - margin, instants[-1] + margin])))
        _date_ticks(ax)
        label = f"Time on {as_datetimes(came[:1])[0].item():%d/%m/%Y}" if first == last else label
    whole_ticks(ax.yaxis)
    return finish(ax, f"{title}: {setting}", label, "Waiting (people)")


def _date_ticks(ax: Axes) -> None:
    """Day first, in figures."""
    untyped: Any = dates
    start, end = ax.get_xlim()
    # Round days of the month would put the 29th right beside the 1st.
    locator = untyped.AutoDateLocator(
        minticks=3, maxticks=9, interval_multiples=not 9 < end - start < 93
    )
    formats = ["%Y", "%m/%Y", "%d/%m", "%H:%M", "%H:%M", "%H:%M:%S"]
    at_zero = ["%Y", "%m/%Y", "%d/%m", "%d/%m", "%H:%M", "%H:%M"]
    offsets = ["", "", "%Y", "", "", ""]
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(
        untyped.ConciseDateFormatter(locator, None, formats, offsets, at_zero)
    )


def _hour_ticks(ax: Axes) -> None:
    ax.xaxis.set_major_locator(MaxNLocator(10, integer=True, steps=[1, 2, 3, 6], min_n_ticks=1))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda hour, _: f"{hour % 24:02.0f}:00"))


def plot_hour(table: Table, lines: Lines, setting: str, ax: Axes | None) -> Axes:
    """`table` has the figures by group and hour."""
    ax, hours = axes(ax), table["hour"]
    for style, rows in each(table["group"]):
        # An hour in which none of the group was served is a gap in its line.
        day = np.full(24, np.nan)
        day[hours[rows]] = table["p90"][rows].filled(np.nan)
        ax.plot(np.arange(24), day, marker="o", markersize=4, linewidth=2, **style)
    if hours.size:
        _mark_targets(ax, ax.axhline, lines)
        ax.set_xlim(hours.min() - 0.5, hours.max() + 0.5)
        _hour_ticks(ax)
    total = table["count"].sum()
    note = _not_called(total - table["served"].sum(), total, "and are not shown")
    return finish(
        ax,
        f"Waits by hour: {setting}{note}",
        "Hour of arrival",
        "Nine in ten wait at most (minutes)",
    )


def plot_comparison(table: Table, in_time: str, share: float | None, ax: Axes | None) -> Axes:
    if share is not None and not 0 <= share <= 1:
        raise ValueError(f"share must be from 0 to 1, not {share}")
    ax, keys = axes(ax), list(table)[1 : list(table).index("count")]
    has_shares = not np.ma.getmaskarray(table["within"]).all()
    if has_shares:
        values, low, high = (
            100 * table[f"within{end}"].filled(np.nan) for end in ("", "_low", "_high")
        )
        label = f"Called within {in_time} (%)"
    else:
        values, label = table["p90"].filled(np.nan), "Nine in ten wait at most (minutes)"
        low = high = np.full(len(values), np.nan)
    title = "Scenarios" + ("" if np.isnan(low).all() else ", with 95% intervals")
    is_across = keys in ([], ["group"])
    if is_across:
        _by_scenario(ax, table, (values, low, high))
    else:
        _by_keys(ax, table, keys, (values, low, high))
    if has_shares and share is not None:
        draw = ax.axvline if is_across else ax.axhline
        draw(
            100 * share,
            color=_ink(ax),
            linestyle="--",
            linewidth=1,
            label=f"target ({100 * share:g}%)",
        )
    if is_across:
        return finish(ax, title, label, "Scenario", from_zero=False)
    return finish(ax, title, " and ".join(keys).capitalize(), label, from_zero=not has_shares)


def _by_scenario(ax: Axes, table: Table, marks: tuple[Floats, Floats, Floats]) -> None:
    """A row for each scenario, and in it a mark for each group."""
    scenarios, (values, low, high) = table["scenario"], marks
    series = list(each(table.get("group") or Labels(np.zeros(len(values), np.uint8), ["everyone"])))
    for place, (style, rows) in enumerate(series):
        y = scenarios.codes[rows] + 0.6 * ((place + 0.5) / len(series) - 0.5)
        ax.hlines(y, low[rows], high[rows], color=style["color"], linewidth=2)
        ax.plot(values[rows], y, "o", **style)
    names = [plain(name) for name in scenarios.names]
    for code, hours in zip(scenarios.codes, table["desk_hours"].tolist(), strict=True):
        names[code] = plain(scenarios.names[code]) + (f"\n{hours:,.4g} desk-hours" if hours else "")
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.hlines(
        np.arange(len(names) - 1) + 0.5,
        0,
        1,
        "0.85",
        linewidth=0.6,
        transform=ax.get_yaxis_transform(),
    )


def _by_keys(ax: Axes, table: Table, keys: list[str], marks: tuple[Floats, Floats, Floats]) -> None:
    """A line for each scenario, along the values of `by`."""
    (values, low, high), scenarios = marks, table["scenario"]
    count = len(values) // len(scenarios.names)
    is_an_axis = count > 7 and keys in (["day"], ["hour"])
    x = table[keys[0]][:count] if is_an_axis else np.arange(count)
    for style, rows in each(scenarios):
        ax.fill_between(x, low[rows], high[rows], color=style["color"], alpha=0.2, linewidth=0)
        ax.plot(
            x,
            values[rows],
            marker="o" if count <= 40 else "",
            markersize=4,
            linewidth=1.5 if count <= 100 else 0.8,
            **style,
        )
    if is_an_axis and keys == ["day"]:
        _date_ticks(ax)
    elif is_an_axis:
        ax.set_xlim(x[0] - 0.5, x[-1] + 0.5)
        _hour_ticks(ax)
    else:
        shown = x[:: count // 24 + 1]
        columns = to_dict({key: table[key] for key in keys}).items()
        labels = [plain(", ".join(readable(key, c[at]) for key, c in columns)) for at in shown]
        ax.set_xticks(shown, labels, rotation=30, ha="right", rotation_mode="anchor")
