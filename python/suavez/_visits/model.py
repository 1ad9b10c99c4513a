"""What `calibrate` learns from a log, and that log's replays then take for granted."""

from typing import Any, NamedTuple

from suavez.notebook.figures import Fit

NO_CORRECTION = (1.0, 1.0)


class Model(NamedTuple):
    desks: Any
    """As `replay` takes them, in plain values: see `rosters.plain`."""
    usual_desks: Any
    """The same for a date that the log lacks."""
    pause: float
    mean_patience: float | None
    correction: tuple[float, float]
    """How many times as long real waits are as a simulated median, and as a simulated p90."""
    fit: Fit
