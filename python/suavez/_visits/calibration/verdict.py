"""How far a calibrated log can be trusted, in words.

A what-if is a change of load, so each half of the days is replayed with the fit of the other. That
is held to shorter and longer waits than the target, to each group, and to each day.
"""

from dataclasses import dataclass
from functools import cached_property
from math import hypot
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._columns.frames import to_dict
from suavez._columns.times import Floats
from suavez._core import DeskRoster
from suavez._visits import statistics
from suavez._visits.calibration.fitting import limits_of
from suavez._visits.calibration.patience import shows_when_people_left
from suavez._visits.calibration.queueing import calls_follow_ends, shows_a_queue
from suavez._visits.calibration.seen_desks import SeenDesks
from suavez._visits.record import LEFT, Record
from suavez._visits.statistics import Breakdown

_FEWEST_DAYS = 3
_FEWEST_WHO_WAITED = 30
_WIDEST_GAP = 0.15
"""A replayed share may be this far from the recorded one, beyond what chance adds."""
_WIDEST_GAP_OF_A_DAY = 0.30
_STANDARD_ERRORS_OF_A_DAY = 4
_MOST_DAYS_FAR_OFF = 0.1
_DAYS_NAMED = 3
_LEAST_ERROR = 0.03
"""No what-if is promised to be closer than this."""
_ERROR_OF_LEAVERS = 1 / 3
"""Where the log does not say when people left, the error is at least this part of their share. A
replay may match the log under a wrong shape of patience, and go wrong once the waits change."""
_MOST_UNSEEN_DESKS = 0.2
"""The desks that are given may exceed those that were seen by this share."""
_MOST_OVERTAKING = 1.5
_LEAST_OVERTAKING = 0.15
"""A log may have so many times the replay's overtaking, and so much more for each person."""
_ERROR_OUT_OF_TURN = 0.15
_MUCH_OVERTAKING = 0.6
"""With so many more overtaking each person the error is at least that, and with fewer, less."""
LEAVERS_WORTH_A_NOTE = 0.2


class Verdict(NamedTuple):
    sentence: str
    error: float | None
    """None if the fit is not to be trusted."""
    check_error: float = 0.0


@dataclass
class Check:
    log: Record
    replays: list[Record]
    """They differ in their draws. Each day has the fit of the half that it is not in."""
    fitted: Record
    """The replay with the fit of all the days."""
    is_busy: NDArray[np.bool_]
    targets: Floats
    within: float | None
    usual_targets: Floats
    """The targets if no `within` was given. Whether the fit is trusted depends only on these."""

    @cached_property
    def _waits(self) -> list[Floats]:
        return [run.waits() for run in [self.log, *self.replays]]

    def shares(self, by: Breakdown, limits: Floats | float) -> tuple[Floats, Floats]:
        """Return each row's share called within the limits, as recorded and in each replay."""
        recorded, *replayed = [by.mean(waits <= limits) for waits in self._waits]
        return recorded, np.array(replayed)

    def halves(self) -> Breakdown:
        """The quiet half is the first row."""
        half_of = self.is_busy.astype(np.uint32)
        return Breakdown({}, half_of, np.bincount(half_of, minlength=2))


def too_little(log: Record) -> str | None:
    """Return why the log is too small to fit, if it is."""
    if len(np.unique(log.days_of_arrival())) < _FEWEST_DAYS:
        return f"a fit is checked on other days, so it needs a log of at least {_FEWEST_DAYS} days."
    waited = np.count_nonzero(log.waits() > 0)
    if waited < _FEWEST_WHO_WAITED:
        return (
            f"only {waited} of those called had to wait, which does not show how fast the desks "
            "can work. Use a log with more days, or busier ones."
        )
    return None


def judge(check: Check, services: Floats, seen: SeenDesks, *, given: DeskRoster | None) -> Verdict:
    """`services` are the log's, with no gaps. `given` is the roster, if the user gave one."""
    log = check.log
    doubt = too_little(log) or not_the_desks_queue(log, services)
    if doubt is not None:
        return Verdict(f"Do not trust the what-ifs: {doubt}", error=None)

    halves = check.halves()
    recorded, replayed = check.shares(halves, check.targets)
    quiet, busy = replayed.mean(axis=0)
    in_time = "in time" if check.within is None else f"within {check.within:g} min"
    findings = [
        f"Fitted on the quieter half of the days, the replay calls {busy:.0%} {in_time} on the "
        f"busier half, where the log has {recorded[1]:.0%}; the other way round, {quiet:.0%} where "
        f"the log has {recorded[0]:.0%}."
    ]
    days = statistics.break_down(log, "day")
    far_off, error_of_days = _days_far_off(check, days, check.targets)
    usually_far_off, _ = _days_far_off(check, days, check.usual_targets)
    if far_off:
        named = ", ".join(far_off[:_DAYS_NAMED])
        more = len(far_off) - _DAYS_NAMED
        findings.append(f"It is far off on {named}{f' and {more} more' if more > 0 else ''}.")

    # A target that nearly everyone meets would pass any fit.
    by_limit = [check.shares(halves, limit) for limit in limits_of(log)]
    half_gaps = np.mean([np.abs(runs.mean(axis=0) - real) for real, runs in by_limit], axis=0)
    by_chance = np.mean([runs.std(axis=0) for _, runs in by_limit])
    if given is not None:
        doubt = _desks_never_seen(given, seen)
    doubt = doubt or _group_differs(check)
    if doubt is None and (half_gaps > _widest_gap_among(halves.sizes) + by_chance).any():
        doubt = f"it is {_points(half_gaps.max())} off. {_remedy(log, given is not None)}"
    if doubt is None and len(usually_far_off) > _MOST_DAYS_FAR_OFF * days.row_count:
        doubt = (
            'no one fit suits all the days. See plot("fit"), and calibrate days that are alike '
            "apart, as log[mask].calibrate()."
        )
    if doubt is not None:
        return Verdict(" ".join([*findings, f"Do not trust the what-ifs: {doubt}"]), error=None)

    errors = [_LEAST_ERROR, *half_gaps, *np.abs([quiet, busy] - recorded), error_of_days]
    if not shows_when_people_left(log):
        errors.append(_ERROR_OF_LEAVERS * _share_who_left(log))
    errors.append(_ERROR_OUT_OF_TURN * min(_out_of_turn(check) / _MUCH_OVERTAKING, 1))
    check_error = float(max(errors))
    error = round(hypot(check_error, _chance_of_days(check, days)), 2)
    trust = f"Trust the what-ifs to about {_points(error)}, at loads like those in the log."
    return Verdict(
        " ".join([*findings, trust, *_notes(check, given is not None)]), error, check_error
    )


def _points(share: float) -> str:
    return f"{round(100 * share)} points"


def _share_who_left(log: Record) -> float:
    return float(np.mean(log.outcomes == LEFT))


def _widest_gap_among(people: NDArray[np.int64]) -> Floats:
    """Add the largest standard error that a share of so many people can have."""
    widest: Floats = _WIDEST_GAP + 0.5 / np.sqrt(people)
    return widest


def not_the_desks_queue(log: Record, services: Floats) -> str | None:
    """A roster that is read from the calls fits such waits all the same."""
    if log.shares_desks:
        return (
            "these are only some of the people whom their desks served. Ask the whole log, and "
            "tell them apart with `by`."
        )
    remedy = (
        "If people wait for a step before the desks, such as registration, read its end as "
        "`arrived`."
    )
    if not shows_a_queue(log, services):
        return (
            "people wait no longer when more have just come, so the log shows no queue for the "
            f"desks, and not what another desk would do. Use more days, or busier ones. {remedy}"
        )
    if not calls_follow_ends(log):
        return (
            "people wait longer in a crowd, but the log does not show that they wait for a desk to "
            f"come free. Use more days, or busier ones. {remedy}"
        )
    return None


def _days_far_off(check: Check, days: Breakdown, targets: Floats) -> tuple[list[str], float]:
    """Name the days that are much further from the log than the replays are from each other.

    With them goes their error over the whole log, as a root mean square, which a few days raise.
    """
    recorded, replayed = check.shares(days, targets)
    # One day's few replays say little of its chance, so it is at least that of a usual day.
    variances = replayed.var(axis=0, ddof=1)
    chance = np.sqrt(np.maximum(variances, np.maximum(variances.mean(), 0.25 / days.sizes)))
    gaps = np.abs(replayed.mean(axis=0) - recorded)
    is_far_off = gaps > np.maximum(_WIDEST_GAP_OF_A_DAY, _STANDARD_ERRORS_OF_A_DAY * chance)
    dates = to_dict(days.keys)["day"]
    names = [
        f"{dates[day]:%d/%m/%Y} ({replayed[:, day].mean():.0%} for {recorded[day]:.0%})"
        for day in np.argsort(-gaps, kind="stable")
        if is_far_off[day]
    ]
    return names, float(np.sqrt(np.average(gaps**2 * is_far_off, weights=days.sizes)))


def _chance_of_days(check: Check, days: Breakdown) -> float:
    """Return two standard errors of the recorded share: other days would have had another."""
    recorded, _ = check.shares(days, check.targets)
    beyond_the_mean = days.sizes * (recorded - np.average(recorded, weights=days.sizes))
    return 2 * float(np.linalg.norm(beyond_the_mean)) / len(check.log)


def _remedy(log: Record, roster_is_given: bool) -> str:
    if roster_is_given:
        return "Check `desks`, or leave it out for the roster that the log shows."
    if "desk" not in log.kept:
        return "Name the `desk` column in from_frame, or give `desks`, and check the policy."
    return (
        "Check the policy, and calibrate each separate queue or kind of day by itself, as "
        "log[mask]."
    )


def _desks_never_seen(given: DeskRoster, seen: SeenDesks) -> str | None:
    """A long enough pause makes any number of desks as slow as the real ones."""
    _, most_given = given.fewest_and_most()
    most_seen = seen.counts.max()
    if most_given <= most_seen * (1 + _MOST_UNSEEN_DESKS):
        return None
    return (
        f"`desks` has up to {most_given:,} open, but the log never shows more than {most_seen:,} "
        "at work. Check `desks`, or leave it out for the roster that the log shows."
    )


def _group_differs(check: Check) -> str | None:
    """A wrong policy puts a group on the other side of the log from everyone."""
    groups = statistics.break_down(check.log, "group")
    recorded, replayed = check.shares(groups, check.usual_targets)
    gaps = replayed.mean(axis=0) - recorded
    is_off = np.abs(gaps - np.average(gaps, weights=groups.sizes)) > _widest_gap_among(groups.sizes)
    if not is_off.any():
        return None
    group = is_off.argmax()
    name = to_dict(groups.keys)["group"][group]
    return (
        f"it calls {replayed[:, group].mean():.0%} of the group {name!r} in time where the log has "
        f"{recorded[group]:.0%}. Read the log with the `policy` that the clinic really follows, "
        "or if its groups wait for different things, calibrate each as log[mask]."
    )


def _out_of_turn(check: Check) -> float:
    """Return how many more overtake each person than in the replay, if they are clearly more.

    The log then has a priority, or a second queue, that its policy and the delay lack.
    """
    runs = check.log, check.fitted
    recorded, replayed = (float(run.overtaken().mean()) for run in runs)
    return recorded - replayed if recorded > _MOST_OVERTAKING * replayed + _LEAST_OVERTAKING else 0


def _notes(check: Check, roster_is_given: bool) -> list[str]:
    """Return what limits only some of the questions."""
    log = check.log
    notes = []
    if not roster_is_given and "desk" not in log.kept:
        notes.append("With no `desk` column, a desk that is seldom needed may go unseen.")
    share_who_left = _share_who_left(log)
    if share_who_left > LEAVERS_WORTH_A_NOTE:
        notes.append(
            f"As {share_who_left:.0%} left, the what-ifs lean on how long they would have stayed; "
            "ask each again with another `mean_patience`, and see if the answer holds."
        )
    if _out_of_turn(check) > 0:
        notes.append(
            "More people are overtaken than the log's policy explains: be wary of comparing "
            "policies, and if there are separate queues, calibrate each by itself, as log[mask]."
        )
    return notes
