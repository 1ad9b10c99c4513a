"""The marks that several plots draw. Their number is bounded, whatever the size of the table."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._columns.frames import Labels, Table, to_dict
from suavez._columns.times import Floats, under_way
from suavez._optional import needs
from suavez.notebook._canvas import as_label
from suavez.notebook._colours import colours
from suavez.notebook._html import readable_key
from suavez.notebook._words import Words

with needs("notebook"):
    from matplotlib.axes import Axes

MOST_DOTS = 20_000
_FEWEST_DOTS_OF_A_LABEL = 100
_MOST_STEPS = 1_000
_REACH = 2.5
"""An axis of waits goes up to so many times the wait that nine in ten stay under."""

CALLED_WITHIN_LABEL = "Called within that wait (% of group)"
P90_LABEL = "Nine in ten wait at most (minutes)"
WAITING_LABEL = "Waiting (people)"

Style = dict[str, Any]
"""The `label` and the `color` of a series, as matplotlib takes them."""


def series(labels: Labels, words: Words | None) -> Iterator[tuple[Style, NDArray[np.bool_]]]:
    """For each label that occurs, yield its style and which rows have it.

    Without `words`, the labels are the user's own and are not translated.
    """
    for code, (name, colour) in enumerate(colours(labels.names).items()):
        rows = labels.codes == code
        if rows.any():
            label = name if words is None else words.name(name)
            yield {"label": as_label(label), "color": colour}, rows


def names_of_rows(keys: Table, words: Words) -> list[str]:
    """Name each row by its values of `by`, as in "Monday, 08:00"."""
    columns = [
        [words.name(readable_key(name, value) or "-") for value in values]
        for name, values in to_dict(keys).items()
    ]
    return [", ".join(values) for values in zip(*columns, strict=True)]


def even_sample(count: int, most: int) -> NDArray[np.int64]:
    """Pick at most `most` of `count` rows, evenly apart, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def sample_note(shown: int, count: int, words: Words) -> str:
    """Return what a title must add when only some of the rows are drawn."""
    return words.say(" (sampled from {:,})", count) if shown < count else ""


def dots(ax: Axes, x: Any, y: Any, labels: Labels, words: Words) -> int:
    """Draw a dot for each person, or for a sample of a crowd. Return how many were drawn."""
    share_shown = min(1, MOST_DOTS / max(len(x), 1))
    drawn = 0
    for style, rows in series(labels, words):
        people = np.flatnonzero(rows)
        # Each label is sampled by itself, so that a rare one is not lost in a crowd.
        most = max(_FEWEST_DOTS_OF_A_LABEL, round(len(people) * share_shown))
        shown = people[even_sample(len(people), most)]
        ax.scatter(x[shown], y[shown], **style, **dot_style(len(x)))
        drawn += len(shown)
    return drawn


def dot_style(count: int) -> dict[str, Any]:
    """The more dots there are, the smaller each is."""
    is_a_crowd = count > 2_000
    if is_a_crowd:
        size = 4
    elif count > 100:
        size = 14
    else:
        size = 40
    return {"s": size, "linewidths": 0, "rasterized": is_a_crowd, "clip_on": False}


def reach_of(waits: Floats) -> float:
    """Return how far an axis may go, so that a few long waits do not squeeze everyone else."""
    real_waits = waits[waits > 0]
    return _REACH * float(np.quantile(real_waits, 0.9, method="lower")) if len(real_waits) else 0


def wait_curves(ax: Axes, waits: Floats, groups: Labels, words: Words, target: float = 0) -> str:
    """Draw the share of each group that was called within each wait. Return the x axis's label.

    A wait of NaN is someone who was never called. The axis reaches at least to `target`.
    """
    was_called = ~np.isnan(waits)
    known_waits = waits[was_called]
    longest = max(known_waits.max(initial=0), 1)
    for style, rows in series(groups, words):
        in_order = np.sort(waits[rows & was_called])
        shown = even_sample(len(in_order), _MOST_STEPS)
        percents = np.r_[0, 100 * (shown + 1) / rows.sum()]
        # Each curve starts at zero, and runs on level as far as the longest wait of all.
        x = np.r_[0, in_order[shown], longest]
        y = np.r_[percents, percents[-1]]
        ax.step(x, y, where="post", linewidth=2, **style)
    ax.set_ylim(0, 102)

    end = 1.05 * max(known_waits[known_waits <= reach_of(waits)].max(initial=1), target)
    ax.set_xlim(0, end)
    if beyond := np.count_nonzero(known_waits > end):
        return words.say("Wait (minutes); {:,} waited longer, up to {:,.0f}", beyond, longest)
    return words.say("Wait (minutes)")


class QueueLengths(NamedTuple):
    starts: Floats
    """The instant at which each step of the plot starts."""
    layers: list[tuple[Style, NDArray[np.intp]]]
    """For each group, how many of it wait during each step."""


def queue_lengths(
    came: Floats, went: Floats, groups: Labels, words: Words, edges: Floats | None = None
) -> QueueLengths:
    """Make a step for each change of the queue, or one from each of `edges` to the next.

    Such a period shows the queue at its longest. Too many changes are divided into periods too.
    """
    changes = np.unique(np.r_[came, went])
    if edges is None and len(changes) > _MOST_STEPS:
        edges = np.linspace(changes[0], changes[-1], _MOST_STEPS)
    if edges is None:
        starts = counted_at = changes
    else:
        starts = edges
        counted_at = _peak_of_each_period(came, went, changes, edges)
    layers = [
        (style, under_way(came[rows], went[rows], counted_at))
        for style, rows in series(groups, words)
    ]
    return QueueLengths(starts, layers)


def _peak_of_each_period(came: Floats, went: Floats, changes: Floats, edges: Floats) -> Floats:
    """Return the instant, from each edge to the next, at which the whole queue is longest."""
    instants = np.unique(np.r_[changes, edges])
    periods = np.searchsorted(edges, instants, side="right")
    by_period_then_length = np.lexsort((under_way(came, went, instants), periods))
    is_last_of_its_period = np.r_[np.diff(periods[by_period_then_length]) > 0, True]
    peaks: Floats = instants[by_period_then_length[is_last_of_its_period]]
    return peaks


def stack(ax: Axes, x: Any, layers: list[tuple[Style, NDArray[np.intp]]]) -> None:
    """Draw the layers as steps, each on top of the one before."""
    below = np.zeros(len(x))
    for style, heights in layers:
        above = below + heights
        ax.fill_between(x, below, above, step="post", linewidth=0, **style)
        below = above
