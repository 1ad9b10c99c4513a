"""The frame of every plot: its axes, ticks, title and legend."""

from math import ceil
from typing import Any

from suavez._optional import needs
from suavez.notebook._html import shortened
from suavez.notebook._words import Words

with needs("notebook"):
    from matplotlib import dates
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.ticker import FuncFormatter, MaxNLocator, ScalarFormatter, StrMethodFormatter

_LONGEST_LABEL = 28
_MOST_IN_A_PLAIN_LEGEND = 14
_MOST_IN_A_LEGEND_COLUMN = 22
_LEGEND_DOT_SIZE = 60


def check_kind(kind: str, *kinds: str) -> None:
    if kind not in kinds:
        listed = ", ".join(repr(each) for each in kinds)
        raise ValueError(f"kind must be one of {listed}, not {kind!r}")


def given_or_new(ax: Axes | None, height: float = 4.2) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(figsize=(7.5, height), layout="constrained")
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    return ax


def stacked(ax: Axes, heights: list[int]) -> list[Axes]:
    """Divide the place of `ax` among panels that share its x axis. It becomes the top one."""
    place = ax.get_subplotspec()
    if place is None:
        raise TypeError("this plot has several panels, so ax must come from subplots()")
    grid = place.subgridspec(len(heights), 1, height_ratios=heights)
    ax.set_subplotspec(grid[0])
    panels = [ax, *(ax.figure.add_subplot(grid[row], sharex=ax) for row in range(1, len(heights)))]
    for panel in panels[:-1]:
        panel.tick_params(labelbottom=False)
    return panels


def ink(ax: Axes) -> Any:
    """Return the colour of the text, which shows on any theme's background."""
    return ax.xaxis.label.get_color()


def as_label(text: str) -> str:
    """matplotlib would hide a label that starts with _, and read $...$ as a formula."""
    return shortened(text, _LONGEST_LABEL).replace("$", r"\$").replace("_", " ")


def log_scale(ax: Axes) -> None:
    """Make the x axis logarithmic, with a place for zero."""
    ax.set_xscale("symlog", linthresh=1, linscale=0.5)


def without_decimals(axis: Axis) -> None:
    axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def whole_ticks(*axes: Axis) -> None:
    for axis in axes:
        locator = MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
        axis.set_major_locator(locator)
        without_decimals(axis)


def hour_ticks(ax: Axes) -> None:
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 3, 6], min_n_ticks=1))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda hour, _: f"{hour:02.0f}:00"))


def date_ticks(ax: Axes) -> None:
    """Label the x axis with dates in figures, day first."""
    untyped_dates: Any = dates
    start, end = ax.get_xlim()
    # Ticks on round days of the month would put the 29th right beside the 1st.
    ticks_are_days_apart = 9 < end - start < 93
    locator = untyped_dates.AutoDateLocator(
        minticks=3, maxticks=9, interval_multiples=not ticks_are_days_apart
    )
    # Each list is for ticks that are years, months, days, hours, minutes and seconds apart.
    formatter = untyped_dates.ConciseDateFormatter(
        locator,
        formats=["%Y", "%m/%Y", "%d/%m", "%H:%M", "%H:%M", "%H:%M:%S"],
        offset_formats=["", "", "%Y", "", "", ""],
        zero_formats=["%Y", "%m/%Y", "%d/%m", "%d/%m", "%H:%M", "%H:%M"],
    )
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(formatter)


def finish(
    ax: Axes,
    words: Words,
    title: str,
    *,
    x_label: str,
    y_label: str,
    from_zero: bool = True,
    legend: bool = True,
) -> Axes:
    """Add the texts and the legend. With `from_zero`, the y axis starts at zero."""
    ax.set_title(title, parse_math=False)
    ax.set_xlabel(x_label, parse_math=False)
    ax.set_ylabel(y_label)
    if not words.is_english:
        _translate_numbers(ax.xaxis, words)
        _translate_numbers(ax.yaxis, words)
    ax.spines[["top", "right"]].set_visible(False)
    if from_zero:
        _, top = ax.get_ylim()
        ax.set_ylim(0, max(1, top))
    labelled_marks, _ = ax.get_legend_handles_labels()
    if labelled_marks and legend:
        _add_legend(ax, entries=len(labelled_marks))
    elif legend or not ax.has_data():
        ax.set_xlim(0, 1)
        ax.text(0.5, 0.5, words.say("Nothing to show"), ha="center", transform=ax.transAxes)
    return ax


def _translate_numbers(axis: Axis, words: Words) -> None:
    if isinstance(axis.get_major_formatter(), ScalarFormatter | StrMethodFormatter):
        axis.set_major_formatter(FuncFormatter(lambda tick, _: words.number(f"{tick:,.12g}")))


def _add_legend(ax: Axes, entries: int) -> None:
    options: dict[str, Any] = {}
    if entries > _MOST_IN_A_PLAIN_LEGEND:
        options = {"ncols": ceil(entries / _MOST_IN_A_LEGEND_COLUMN), "fontsize": "x-small"}
    legend = ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, **options)
    for handle in legend.legend_handles:
        if handle is not None and hasattr(handle, "set_sizes"):
            handle.set_sizes([_LEGEND_DOT_SIZE])
