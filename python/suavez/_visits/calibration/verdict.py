"""How far a calibrated log can be trusted, in words.

The pause is fitted to the share in time, so that share may agree by construction. A model is also
held to what it was not fitted on: shorter and longer waits, each group, and each day.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from suavez._columns.frames import to_dict
from suavez._columns.times import Floats
from suavez._core import DeskRoster
from suavez._visits import statistics
from suavez._visits.calibration.seen_desks import SeenDesks, seen_desks
from suavez._visits.record import LEFT, SERVED, Origin, Record
from suavez._visits.scenarios.replaying import Conditions, Workload, replay
from suavez._warning import warn

_FEWEST_DAYS = 3
_FEWEST_WHO_WAITED = 30
_WIDEST_GAP = 0.10
"""The replayed share in time may be this far from the recorded one."""
_WIDEST_OTHER_GAP = 0.15
"""A share that was not fitted may be this far off, beyond what chance adds among few people."""
_LEAST_ERROR = 0.03
"""No what-if is promised to be closer than this."""
_ERROR_OF_LEAVERS = 1 / 3
"""The error is at least this part of the share who left. A replay may match the log under a wrong
shape of patience, and go wrong only once the waits change."""
_MOST_UNSEEN_DESKS = 0.2
"""The desks that are given may exceed those that were seen by this share."""
_MOST_HOPEFULNESS = 0.05
"""A replay with no calibration may have this much more in time than the log, with no warning."""
_FEWEST_CONTRADICTING = 10
"""With fewer people than this between the two, the difference may be chance."""
_OVERTAKEN_WORTH_A_NOTE = 0.25
_BREAKS_WORTH_A_NOTE = 0.05
_LEAVERS_WORTH_A_NOTE = 0.2
_OTHER_WAITS = {0.5: "within half the target", 2: "within twice the target", np.inf: "at all"}


class Verdict(NamedTuple):
    sentence: str
    is_good: bool


class _Pair(NamedTuple):
    """A log and its replay, with each person's target."""

    log: Record
    replayed: Record
    targets: Floats

    def shares(
        self, by: statistics.Breakdown, times_the_target: float = 1
    ) -> tuple[Floats, Floats]:
        """Return each row's share called within so many times the target, in both."""
        if times_the_target == np.inf:
            # A target of 0 times infinity would be NaN.
            limits = np.full(len(self.log), np.inf)
        else:
            limits = self.targets * times_the_target
        recorded = by.mean(statistics.in_time(self.log, limits))
        replayed = by.mean(statistics.in_time(self.replayed, limits))
        return recorded, replayed


def judge(
    log: Record, replayed: Record, targets: Floats, seen: SeenDesks, *, given: DeskRoster | None
) -> Verdict:
    """`given` is the roster, if the user gave one."""
    roster_is_given = given is not None
    pair = _Pair(log, replayed, targets)
    everyone = statistics.break_down(log, None)
    days = statistics.break_down(log, "day")
    (recorded_share,), (replayed_share,) = pair.shares(everyone)
    gap = abs(recorded_share - replayed_share)
    daily_gap = np.average(np.abs(np.subtract(*pair.shares(days))), weights=days.sizes)

    where = "On days that the fitting did not use" if days.row_count > 1 else "On the log's one day"
    finding = (
        f"{where}, the replay calls {replayed_share:.0%} in time where the log has "
        f"{recorded_share:.0%}, and is {_points(daily_gap)} off on an average day."
    )
    doubt = _too_little(log, days.row_count)
    if doubt is None and gap > _WIDEST_GAP:
        doubt = "the replay is too far from the log. " + _remedy(log, roster_is_given)
    if doubt is None and given is not None:
        doubt = _desks_never_seen(given, seen)
    if doubt is None:
        doubt = _group_differs(pair) or _other_waits_differ(pair, everyone)
    if doubt is None and daily_gap > _widest_gap_among(len(log) / days.row_count):
        doubt = (
            'no one pause suits all the days. See plot("fit"), and calibrate days that are alike '
            "apart, as log[mask]."
        )
    if doubt is not None:
        return Verdict(f"{finding} Do not trust the what-ifs: {doubt}", is_good=False)

    error = max(gap, daily_gap, _LEAST_ERROR, _ERROR_OF_LEAVERS * _share_who_left(log))
    trust = (
        f"Trust the what-ifs to about {_points(error)}, and less the further they go from what the "
        "log has seen."
    )
    return Verdict(" ".join([finding, trust, *_notes(pair, seen, roster_is_given)]), is_good=True)


def _points(share: float) -> str:
    points = round(100 * share)
    return "1 point" if points == 1 else f"{points} points"


def _share_who_left(log: Record) -> float:
    return float(np.mean(log.outcomes == LEFT))


def _widest_gap_among(people: float) -> float:
    """Add the largest standard error that a share of so many people can have."""
    return _WIDEST_OTHER_GAP + 0.5 / float(np.sqrt(people))


def _too_little(log: Record, days: int) -> str | None:
    if days < _FEWEST_DAYS:
        return f"a fit is checked on other days, so it needs a log of at least {_FEWEST_DAYS} days."
    waited = np.count_nonzero(log.waits() > 0)
    if waited < _FEWEST_WHO_WAITED:
        return (
            f"only {waited} of those called had to wait, which does not show how fast the desks "
            "can work. Use a log with more days, or busier ones."
        )
    return None


def _remedy(log: Record, roster_is_given: bool) -> str:
    if roster_is_given:
        return "Check `desks`, or leave it out for the roster that the log shows."
    if "desk" not in log.kept:
        return "Name the `desk` column in from_frame, or give `desks`, and check the policy."
    return "Check the policy, and calibrate each separate queue by itself, as log[mask]."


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


def _other_waits_differ(pair: _Pair, everyone: statistics.Breakdown) -> str | None:
    for times_the_target, words in _OTHER_WAITS.items():
        (recorded,), (replayed,) = pair.shares(everyone, times_the_target)
        if abs(recorded - replayed) > _widest_gap_among(len(pair.log)):
            return (
                f"it calls {replayed:.0%} {words} where the log has {recorded:.0%}, so people "
                "wait for more than a free desk. If there is a step before the queue, such as "
                "registration, read its end as `arrived`."
            )
    return None


def _group_differs(pair: _Pair) -> str | None:
    groups = statistics.break_down(pair.log, "group")
    names = to_dict(groups.keys)["group"]
    for name, size, recorded, replayed in zip(
        names, groups.sizes, *pair.shares(groups), strict=True
    ):
        if abs(recorded - replayed) > _widest_gap_among(size):
            return (
                f"it calls {replayed:.0%} of the group {name!r} in time where the log has "
                f"{recorded:.0%}. Read the log with the `policy` that the clinic really follows."
            )
    return None


def _notes(pair: _Pair, seen: SeenDesks, roster_is_given: bool) -> list[str]:
    """Return what limits only some of the questions."""
    notes = []
    if not roster_is_given and "desk" not in pair.log.kept:
        notes.append("With no `desk` column idle desks go unseen, so fewer desks look too bad.")
    on_a_break = 1 - seen.counts.sum() / seen.without_breaks().counts.sum()
    if not roster_is_given and on_a_break > _BREAKS_WORTH_A_NOTE:
        notes.append(
            f"Desks are away for {on_a_break:.0%} of their time, in long gaps that the roster has "
            "and the pause has not; a plan or an extra desk needs cover for those."
        )
    share_who_left = _share_who_left(pair.log)
    if share_who_left > _LEAVERS_WORTH_A_NOTE:
        notes.append(
            f"As {share_who_left:.0%} left, the what-ifs lean on how long they would have stayed; "
            "ask each again with another `patience`, and see if the answer holds."
        )
    recorded = pair.log.calls_while_waiting().overtaken.mean()
    replayed = pair.replayed.calls_while_waiting().overtaken.mean()
    if recorded > 2 * replayed + _OVERTAKEN_WORTH_A_NOTE:
        notes.append(
            "More people are overtaken than the log's policy explains: be wary of comparing "
            "policies, and if there are separate queues, calibrate each by itself, as log[mask]."
        )
    return notes


def warn_if_too_hopeful(log: Record, workload: Workload, within: float | None) -> None:
    """Warn if what a plan assumes, with no calibration, would have bettered the log's own waits."""
    is_served = log.outcomes == SERVED
    has_services = not np.isnan(log.services[is_served]).all()
    if log.model is not None or log.origin is not Origin.RECORDED or not has_services:
        return
    # The policy and the services are the log's own, since changing those is the user's question.
    services = np.where(np.isnan(log.services), workload.services, log.services)
    as_it_was = workload._replace(policy=log.policy, services=services)
    (run,) = replay(log, [Conditions(as_it_was, DeskRoster(seen_desks(log, services).plans()))])
    groups = log.people.groups(workload.policy)
    targets = statistics.targets(replace(log, policy=workload.policy, groups=groups), within)
    recorded = statistics.in_time(log, targets).mean()
    replayed = statistics.in_time(run, targets).mean()
    if replayed - recorded > max(_MOST_HOPEFULNESS, _FEWEST_CONTRADICTING / len(log)):
        warn(
            f"this plan is too hopeful: with the desks that the log shows, a replay calls "
            f"{replayed:.0%} in time where the log has {recorded:.0%}; use calibrate().staffing(), "
            "which allows for the time that desks lose between visits"
        )
