"""The search for a `Behaviour` under which a replay's waits are like the log's, at every load.

A pause and a delay both lengthen waits. They are told apart by who waits: a pause only those who
come in a crowd, and a delay everyone alike. So people are put in *bands*, by how crowded it was
when they came, and a fit must match the share called within several *limits* in each band.

Each *guess* fixes all but the pause, which the core then sets so that the replay calls as many in
time as the log did in all. The best guess is the one that shares them best among the bands.
"""

from collections.abc import Iterable
from itertools import product
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._columns.times import MINUTE, Floats
from suavez._core import DeskRoster
from suavez._policy import Policy
from suavez._visits.calibration.patience import fitted_patience
from suavez._visits.model import Behaviour
from suavez._visits.record import Record, generator
from suavez._visits.scenarios.crowds import crowd_of
from suavez._visits.scenarios.replaying import Conditions, Workload, replay, workload_of

Mask = NDArray[np.bool_]

_BAND_EDGES = [0.3, 0.55, 0.75, 0.88, 0.96]
"""The bands narrow as the crowd grows, since in a quiet clinic only a few ever meet a queue."""
_BANDS = len(_BAND_EDGES) + 1
_LIMITS = [0.1, 0.3, 0.5, 0.7, 0.85, 0.95]
"""They are these quantiles of the log's own waits, so that no length of wait is favoured."""
_BREAKS = [(0.0, 1.0), (0.5, 10.0), (1.0, 30.0), (1.0, 10.0), (0.5, 30.0)]
"""The shares of the pause that come in breaks, each with the visits between two breaks."""
_COARSE_BREAKS = 3
"""A coarse search tries only the first so many."""
_FEWEST_DELAYED = 0.01
_DELAYS = [0, 0.25, 0.5, 0.75, 1, 1.25]
"""The mean delay is first guessed as these multiples of the mean wait in the calmest band."""
_DELAY_SHAPES = [1.0, 2.0, 4.0, 16.0]
_COST_OF_A_DELAY = 1.15
_COST_OF_BREAKS = 1.05
"""A guess that has one must fit so many times as well as one that has none."""
_PEOPLE_FOR_EACH_GUESS = 6000
"""A smaller log is replayed several times, with other draws."""
_MOST_DRAWS = 6
_RIVALS = 10


class Counting(NamedTuple):
    """How the core counts waits. It reads the fields by name."""

    cells: NDArray[np.uint32]
    """Each person's day and band as one number, or `cell_count` for whoever does not count."""
    cell_count: int
    limits: Floats
    recorded_total: float


class Fitted(NamedTuple):
    behaviour: Behaviour
    surplus: Floats
    """How many more the replay calls than the log did, by day, band and limit."""


def limits_of(log: Record) -> Floats:
    """Return the waits, in minutes, at which a replay is compared with the log."""
    waits = log.waits()
    # If a step takes everyone the same time, a limit just there would be met by all or by none.
    longer = waits[waits > 1.2 * np.nanquantile(waits, 0.02)]
    return np.quantile(longer if len(longer) > 0 else waits[waits > 0], _LIMITS)


class Search:
    """Fits a log in which people had to wait. Everyone is replayed, whichever days are fitted."""

    def __init__(self, log: Record, roster: DeskRoster, seed: int) -> None:
        self._log = log
        self._roster = roster
        self._limits = limits_of(log)
        self._waits = log.waits()
        days, self._day_of = np.unique(log.days_of_arrival(), return_inverse=True)
        self._day_count = len(days)
        self._random = generator(seed)
        draws = min(ceil(_PEOPLE_FOR_EACH_GUESS / len(log)), _MOST_DRAWS)
        self._seeds = [seed, *self._random.integers(2**62, size=draws - 1).tolist()]
        self._band_of = np.zeros(len(log), np.intp)
        self._band_of = self._bands()

    def best(self, sample: Mask) -> Behaviour:
        """Fit the people for whom `sample` is True, with a coarser search."""
        return self._best_of(self._search(sample, is_thorough=False), sample).behaviour

    def best_and_rivals(self) -> tuple[Behaviour, tuple[Behaviour, ...]]:
        """Fit everyone. The rivals are the best on resamples of the days."""
        everyone = np.ones(len(self._log), bool)
        tried = self._search(everyone, is_thorough=True)
        rivals = []
        for _ in range(_RIVALS):
            drawn_days = self._random.integers(self._day_count, size=self._day_count)
            times_drawn = np.bincount(drawn_days, minlength=self._day_count)
            guess = tried[self._misfits(tried, everyone, times_drawn).argmin()].behaviour
            rivals.append(self._with_pause_for(guess, times_drawn))
        return self._best_of(tried, everyone).behaviour, tuple(rivals)

    def _search(self, sample: Mask, *, is_thorough: bool) -> list[Fitted]:
        """Try a coarse grid, and then change one thing at a time in the best guess with a delay."""
        calmest = self._band_of == self._band_of[sample].min()
        calm_waits = np.nan_to_num(self._waits[sample & calmest])
        delays = calm_waits[calm_waits > self._limits[0] / 4]
        share = max(len(delays) / len(calm_waits), 0.05)
        rough = fitted_patience(self._log, sample)._replace(
            share_delayed=share, delay_shape=_rough_shape(delays)
        )
        # So few may wait in a calm that their delays could move no share.
        factors = _DELAYS if len(delays) >= _FEWEST_DELAYED * len(calm_waits) else [0]
        means = [factor * float(calm_waits.mean()) for factor in factors]
        tried = self._fit(_grid(rough, means, _BREAKS[:_COARSE_BREAKS]), sample)

        def best() -> Behaviour:
            delayed = [each for each in tried if each.behaviour.delay > 0]
            return self._best_of(delayed or tried, sample).behaviour

        if is_thorough and best().delay > 0:
            shares = sorted({min(share * factor, 1.0) for factor in (0.5, 0.8, 1, 1.3)})
            guess = best()
            forms = product(shares, _DELAY_SHAPES)
            tried += self._fit(
                [guess._replace(share_delayed=part, delay_shape=shape) for part, shape in forms],
                sample,
            )
        if (guess := best()).delay > 0:
            nearby = [guess._replace(delay=guess.delay * factor) for factor in (0.8, 0.9, 1.1, 1.2)]
            tried += self._fit(nearby, sample)
        if is_thorough:
            guess = best()
            tried += self._fit(
                _grid(guess, [0, 0.9 * guess.delay, guess.delay], _BREAKS[_COARSE_BREAKS:]), sample
            )
        return tried

    def _fit(self, guesses: list[Behaviour], sample: Mask) -> list[Fitted]:
        """Give each guess its pause."""
        cell_count = self._day_count * _BANDS
        cells = np.where(sample, self._day_of * _BANDS + self._band_of, cell_count)
        recorded = np.stack(
            [
                np.bincount(cells, self._waits <= limit, cell_count + 1)[:-1]
                for limit in self._limits
            ],
            axis=1,
        )
        counting = Counting(cells.astype(np.uint32), cell_count, self._limits, recorded.sum())
        pauses = np.zeros(len(guesses))
        counts = np.zeros((len(guesses), recorded.size))
        for seed in self._seeds:
            workloads = [self._workload(guess._replace(pause=1.0), seed) for guess in guesses]
            fits = _core.fit_pauses(workloads, self._roster, counting)
            pauses += [pause for pause, _ in fits]
            counts += [called for _, called in fits]
        surpluses = counts / len(self._seeds) - recorded.ravel()
        return [
            Fitted(guess._replace(pause=float(pause)), surplus.reshape(self._day_count, _BANDS, -1))
            for guess, pause, surplus in zip(
                guesses, pauses / len(self._seeds), surpluses, strict=True
            )
        ]

    def _workload(self, behaviour: Behaviour, seed: int) -> Workload:
        return workload_of(self._log, crowd_of(self._log), behaviour, seed)

    def _best_of(self, tried: list[Fitted], sample: Mask) -> Fitted:
        costs = self._misfits(tried, sample, np.ones(self._day_count))
        costs *= [_COST_OF_A_DELAY if each.behaviour.delay > 0 else 1 for each in tried]
        costs *= [_COST_OF_BREAKS if each.behaviour.share_in_breaks > 0 else 1 for each in tried]
        return tried[costs.argmin()]

    def _misfits(
        self, tried: list[Fitted], sample: Mask, day_weights: NDArray[np.number]
    ) -> Floats:
        """Return each one's squared errors in the shares, summed over the people and the limits."""
        people = np.bincount(self._band_of, day_weights[self._day_of] * sample, _BANDS)
        surpluses = np.einsum("gdbl,d->gbl", [each.surplus for each in tried], day_weights)
        misfits: Floats = (surpluses**2 / np.maximum(people, 1)[:, None]).sum(axis=(1, 2))
        return misfits

    def _with_pause_for(self, guess: Behaviour, times_drawn: NDArray[np.intp]) -> Behaviour:
        """Refit the pause on those of the days that were drawn, which shows how sure it is."""
        (refitted,) = self._fit([guess], times_drawn[self._day_of] > 0)
        return refitted.behaviour

    def _bands(self) -> NDArray[np.intp]:
        """Rank people by their waits in replays that have no delay, and ever slower desks.

        The slower ones order those who wait for nothing in the first. These replays have draws of
        their own, or each guess would be lucky and unlucky just where the bands say. They call in
        order of arrival, or a priority that the clinic does not give would pass for a delay.
        """
        log = self._log
        everyone = np.ones(len(log), bool)
        (fitted,) = self._fit([fitted_patience(log, everyone)], everyone)
        pause, service = fitted.behaviour.pause, float(np.nanmean(log.services))
        weight_of_pause = {
            pause: 1,
            1.5 * pause + 0.2 * service: 0.3,
            2 * pause + 0.5 * service: 0.1,
        }
        crowding = np.zeros(len(log))
        for slower, weight in weight_of_pause.items():
            seed = int(self._random.integers(2**62))
            workload = self._workload(fitted.behaviour._replace(pause=slower), seed)
            in_order = workload._replace(policy=Policy.fifo())
            (run,) = replay([Conditions(crowd_of(log), in_order, self._roster)])
            stays = (run.until - log.people.arrived) / MINUTE
            crowding += weight * np.minimum(stays, 2 * self._limits[-1])
        ranks = np.argsort(np.argsort(crowding, kind="stable"))
        return np.searchsorted(_BAND_EDGES, ranks / len(log))


def _rough_shape(lengths: Floats) -> float:
    """A Weibull distribution's shape is about its mean over its standard deviation."""
    if len(lengths) == 0:
        return 1.0
    # The quartiles are not moved by the few who waited for a desk as well.
    low, middle, high = np.quantile(lengths, [0.25, 0.5, 0.75])
    deviation = max((high - low) / 1.35, middle / _DELAY_SHAPES[-1])
    return max(float(middle / deviation), 1.0)


def _grid(
    guess: Behaviour, delays: Iterable[float], breaks: list[tuple[float, float]]
) -> list[Behaviour]:
    """Return the guess with each of those mean delays, and each of those kinds of break."""
    return [
        guess._replace(delay=delay, share_in_breaks=share, visits_between_breaks=visits)
        for delay, (share, visits) in product(sorted(set(delays)), breaks)
    ]
