"""Why some hours are worse than the others, from what the log shows of them."""

from itertools import dropwhile, takewhile

from suavez._visits.calibration.closures import HARDLY
from suavez._visits.report.week import Conditions, Period, Week
from suavez._visits.report.writer import Writer

_HOURS_BEFORE = 2
_MORE = 1.15
_LEAST_DIFFERENCE = 0.15
"""Two figures that are closer may be written alike."""
_FULL = 0.95
_FEWEST_IN_A_BACKLOG = 0.5
"""Of the period's own queue. The hours before it must have had at least this part of it."""
_HOURS_TO_CLEAR = 1 / 6
"""A queue that is called sooner than this is gone before it can spoil an hour."""


def is_more(figure: float, other: float, factor: float = _MORE) -> bool:
    """It is false for NaN, so nothing is said of what the log does not show."""
    return figure >= max(factor * other, other + _LEAST_DIFFERENCE)


class Trouble:
    """A bad period, beside the hours just before it and the `others`, which are in no period."""

    def __init__(self, week: Week, period: Period, others: Conditions) -> None:
        self.period = period
        self.then = week.conditions(period)
        self.hours_before = _hours_before(week, period)
        self.before = week.conditions(self.hours_before)
        self._others = others
        self.stop = _stop(week, period, self.then, others)
        """Its hours, or those just before, in which people keep coming and are hardly called."""
        self.in_the_stop = week.conditions(self.stop or period)

    def causes(self, writer: Writer) -> list[str]:
        if self.stop is not None:
            sentence = writer.say(
                "Hardly anyone is called at {} ({} an hour), while {} people come an hour.",
                writer.hours(self.stop),
                writer.amount(self.in_the_stop.calls),
                writer.amount(self.in_the_stop.arrivals),
            )
            if self.stop.end > self.period.start:
                return [sentence]
            return [sentence, *_more_work(self.then, self._others, writer)]
        return [
            *_more_work(self.then, self._others, writer),
            *_backlog(self.then, self.before, self._others, writer),
            *_fall_in_service(self.then, self.before, writer),
        ]


def _hours_before(week: Week, period: Period) -> Period:
    """Leaves out an hour before anyone has come, which would halve every figure."""
    start = period.start - _HOURS_BEFORE
    first = week.conditions(period.between(start, start + 1))
    return period.between(start if first.has_people else start + 1, period.start)


def _stop(week: Week, period: Period, then: Conditions, others: Conditions) -> Period | None:
    def is_stopped(hour: int) -> bool:
        one = week.conditions(period.between(hour, hour + 1))
        # Desks that are all held by long visits call nobody either.
        if one.arrivals < HARDLY * then.arrivals or one.desks > others.desks / 2:
            return False
        return one.calls < HARDLY * min(one.arrivals, others.calls)

    hours = range(period.start - _HOURS_BEFORE, period.end)
    stopped = list(takewhile(is_stopped, dropwhile(lambda hour: not is_stopped(hour), hours)))
    if not stopped:
        return None
    stop = period.between(stopped[0], stopped[-1] + 1)
    if stop.end > period.start:
        return stop
    # A few who come before opening are soon called, and do not explain a bad morning.
    backlog = week.conditions(stop).arrivals * len(stopped)
    return stop if stop.end == period.start and backlog >= _least_backlog(then) else None


def _least_backlog(then: Conditions) -> float:
    return max(_FEWEST_IN_A_BACKLOG * then.queue, _HOURS_TO_CLEAR * then.calls, 1)


def overload(conditions: Conditions, writer: Writer) -> list[str]:
    if not conditions.pressure >= _FULL:
        return []
    share = writer.percent(conditions.pressure)
    return [writer.say("The desks cannot keep up: the work would fill {} of their time.", share)]


def _more_work(then: Conditions, others: Conditions, writer: Writer) -> list[str]:
    # More people are no cause where there are more desks for them.
    if then.pressure < _MORE * others.pressure:
        return overload(then, writer)
    reasons = []
    if is_more(then.arrivals, others.arrivals):
        figures = writer.amount(then.arrivals), writer.amount(others.arrivals)
        reasons.append(writer.say("more people come ({} an hour, against {})", *figures))
    if is_more(then.service, others.service):
        figures = writer.minutes(then.service), writer.minutes(others.service)
        reasons.append(writer.say("visits last longer ({}, against {})", *figures))
    if is_more(others.desks, then.desks):
        figures = writer.amount(then.desks), writer.amount(others.desks)
        reasons.append(writer.say("fewer desks are open ({}, against {})", *figures))
    sentences = []
    if reasons:
        sentences.append(writer.say("Compared with other hours, {}.", writer.listed(reasons)))
    if then.pressure >= _MORE * others.pressure:
        sentences.append(
            writer.say(
                "The work that comes in would fill {} of the desks' time, against {} in other "
                "hours.",
                writer.percent(then.pressure),
                writer.percent(others.pressure),
            )
        )
    return sentences


def _backlog(then: Conditions, before: Conditions, others: Conditions, writer: Writer) -> list[str]:
    if not (is_more(before.queue, others.queue) and before.queue >= _least_backlog(then)):
        return []
    if is_more(before.arrivals, others.arrivals):
        sentence = writer.say(
            "The queue builds up just before, when more people come ({} an hour, against {} in "
            "other hours).",
            writer.amount(before.arrivals),
            writer.amount(others.arrivals),
        )
    else:
        sentence = writer.say(
            "A queue is left from just before, when {} are waiting (against {} in other hours).",
            writer.amount(before.queue),
            writer.amount(others.queue),
        )
    return [sentence]


def _fall_in_service(then: Conditions, before: Conditions, writer: Writer) -> list[str]:
    if is_more(before.desks, then.desks) and then.pressure >= _MORE * before.pressure:
        figures = writer.amount(before.desks), writer.amount(then.desks)
        return [writer.say("The desks fall from {} just before to {}.", *figures)]
    # With nobody waiting, calls would fall only because arrivals do.
    is_still_long = then.queue >= 1 and _MORE * then.queue >= before.queue
    if is_still_long and is_more(before.calls, then.calls):
        return [
            writer.say(
                "Though people are waiting, fewer are called than just before ({} an hour, "
                "against {}).",
                writer.amount(then.calls),
                writer.amount(before.calls),
            )
        ]
    return []
