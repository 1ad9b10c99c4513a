"""What `calibrate` learns from a log."""

from math import gamma
from typing import Any, NamedTuple

import numpy as np

from suavez._columns.times import Floats
from suavez.notebook.figures import Fit


class Behaviour(NamedTuple):
    """How desks and people behave, in minutes. By default it is the ideal clinic's.

    A *shape* is that of a Weibull distribution: 1 is the exponential, and a larger one varies less.
    A pickle holds these fields by name.
    """

    pause: float = 0.0
    """The mean time that a desk loses after a visit."""
    share_in_breaks: float = 0.0
    """The part of the pause that comes in breaks. The rest follows every visit alike."""
    visits_between_breaks: float = 1.0
    delay: float = 0.0
    """The mean time before a person can be called, over everyone. It keeps no desk busy."""
    share_delayed: float = 1.0
    delay_shape: float = 1.0
    mean_patience: float | None = None
    """The mean of the exponential patience under which as many leave. None if nobody does."""
    patience_shape: float = 1.0
    patience_scale: float = 1.0
    """The distribution's scale, in units of `mean_patience`."""
    share_absent: float = 0.0
    """So many never answer, however soon they are called."""

    def is_possible(self) -> bool:
        return (
            all(0 <= (number or 0) < np.inf for number in self)
            and self.share_in_breaks <= 1 <= self.visits_between_breaks
            and 0 < self.share_delayed <= 1
            and self.share_absent <= 1
            and min(self.delay_shape, self.patience_shape) > 0.1
        )

    def pauses(self, random: np.random.Generator, size: int) -> Floats:
        """Draw the minutes that a desk loses after each person. There are none if it loses none."""
        if self.pause == 0:
            return np.empty(0)
        pauses = np.full(size, self.pause * (1 - self.share_in_breaks))
        if self.share_in_breaks > 0:
            mean_break = self.pause * self.share_in_breaks * self.visits_between_breaks
            has_break, length = _chances_and_lengths(random, size)
            is_break = has_break < 1 / self.visits_between_breaks
            # No break is under half the mean.
            pauses[is_break] += mean_break * (1 + length[is_break]) / 2
        return pauses

    def delays(self, random: np.random.Generator, size: int) -> Floats:
        """Draw each person's delay. There are none at all if nobody is delayed."""
        if self.delay == 0:
            return np.empty(0)
        scale = self.delay / self.share_delayed / gamma(1 + 1 / self.delay_shape)
        has_delay, length = _chances_and_lengths(random, size)
        return np.where(has_delay < self.share_delayed, scale * length ** (1 / self.delay_shape), 0)

    def patience(self, random: np.random.Generator, size: int) -> Floats:
        """Draw each person's patience. There is none at all if nobody leaves."""
        if self.mean_patience is None:
            return np.empty(0)
        scale = self.mean_patience * self.patience_scale
        return scale * random.standard_exponential(size) ** (1 / self.patience_shape)


def _chances_and_lengths(random: np.random.Generator, size: int) -> tuple[Floats, Floats]:
    """Return a uniform and an exponential number for each person, whoever else is drawn for."""
    for_chances, for_lengths = random.spawn(2)
    return for_chances.random(size), for_lengths.standard_exponential(size)


class Model(NamedTuple):
    desks: Any
    """The desks as `replay` takes them, in plain values: see `rosters.plain`."""
    usual_desks: Any
    """The desks for a date that the log lacks."""
    behaviour: Behaviour
    rivals: tuple[Behaviour, ...]
    """Others that fit the log about as well."""
    correction: tuple[float, float]
    """How many times as long real waits are as a simulated median, and as a simulated p90."""
    within: float | None
    """As `calibrate` was given it. It is the default of `compare` and `staffing`."""
    error: float | None
    """How far off a share may be, all told. None if the fit is not to be trusted."""
    check_error: float
    """The part of that which the check found. The rest is the chance of the log's days."""
    loads: tuple[float, float]
    """The loads of the log's quietest and busiest days: see `rosters.daily_loads`."""
    fit: Fit
