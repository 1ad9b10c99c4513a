"""The plots of a log. To add one, write a function like `plot_length`, and name it in `plot`.

Its words need their Portuguese in `notebook/_words.py`. List it in docs/exploring.md, and among the
kinds that tests/notebook/test_displays.py draws.
"""

from typing import Any

from suavez._optional import needs
from suavez._visits.plots.length import plot_length
from suavez._visits.plots.waits import plot_hours, plot_waits
from suavez._visits.plots.week import plot_heatmap, plot_load
from suavez._visits.record import Record
from suavez.notebook import _canvas
from suavez.notebook._words import Words

with needs("notebook"):
    from matplotlib.axes import Axes


def plot(
    log: Record, kind: str, ax: Axes | None, by: Any, within: float | None, words: Words
) -> Axes:
    plots = {
        "wait": lambda: plot_waits(log, ax, by, within, words),
        "hour": lambda: plot_hours(log, ax, by, within, words),
        "heatmap": lambda: plot_heatmap(log, ax, within, words),
        "load": lambda: plot_load(log, ax, within, words),
        "length": lambda: plot_length(log, ax, words),
        "fit": lambda: _plot_fit(log, ax, within, words),
    }
    _canvas.check_kind(kind, *plots)
    if by is not None and kind not in ("wait", "hour"):
        raise ValueError(f'only "wait" and "hour" take `by`; plot log[mask] for a {kind!r} of some')
    return plots[kind]()


def _plot_fit(log: Record, ax: Axes | None, within: float | None, words: Words) -> Axes:
    if log.model is None:
        raise ValueError("this log has no fit to plot; plot the one that calibrate() returns")
    fit = log.model.fit
    if within not in (None, fit._within):
        raise ValueError(f"the fit is for {fit._target()}; calibrate again for another")
    return fit.plot(ax, lang=words.lang)
