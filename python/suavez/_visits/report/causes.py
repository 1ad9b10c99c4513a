"""Why some hours are worse than the others, from what the log shows of them."""

from suavez._visits.report.periods import Conditions
from suavez._visits.report.writer import Writer

_MORE = 1.15
"""A figure is told as higher than another if it is so many times that one."""
_FEWEST_IN_A_BACKLOG = 0.5
"""Of the period's own queue. The hours before it must have had at least this part of it."""
_HOURS_TO_CLEAR = 1 / 6
"""A queue that is called sooner than this is gone before it can spoil an hour."""

# A comparison with NaN is false, so nothing is said of what the log does not show.


def causes(then: Conditions, before: Conditions, others: Conditions, writer: Writer) -> list[str]:
    """`before` are the hours just before the period, and `others` all that are in no period."""
    found = [
        *_more_work(then, others, writer),
        *_backlog(then, before, others, writer),
        *_fall_in_service(then, before, writer),
    ]
    return found or [writer.say("The log's arrivals, desks and queue do not show why.")]


def _more_work(then: Conditions, others: Conditions, writer: Writer) -> list[str]:
    reasons = []
    if then.arrivals >= _MORE * others.arrivals:
        figures = writer.amount(then.arrivals), writer.amount(others.arrivals)
        reasons.append(writer.say("more people come ({} an hour, against {})", *figures))
    if then.service >= _MORE * others.service:
        figures = writer.minutes(then.service), writer.minutes(others.service)
        reasons.append(writer.say("visits last longer ({}, against {})", *figures))
    if _MORE * then.desks <= others.desks:
        figures = writer.amount(then.desks), writer.amount(others.desks)
        reasons.append(writer.say("fewer desks are open ({}, against {})", *figures))
    sentences = []
    # More people are no cause where there are more desks for them.
    if reasons and not then.pressure < _MORE * others.pressure:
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
    is_long = before.queue >= max(_MORE * others.queue, _HOURS_TO_CLEAR * then.calls, 1)
    if not (is_long and before.queue >= _FEWEST_IN_A_BACKLOG * then.queue):
        return []
    figures = [writer.amount(before.queue), writer.amount(others.queue)]
    if not before.arrivals >= _MORE * others.arrivals:
        return [
            writer.say(
                "A queue is left from the two hours before, when {} are waiting (against {} in "
                "other hours).",
                *figures,
            )
        ]
    return [
        writer.say(
            "A queue builds up in the two hours before, when {} people come an hour (against {} in "
            "other hours) and {} are waiting (against {}).",
            writer.amount(before.arrivals),
            writer.amount(others.arrivals),
            *figures,
        )
    ]


def _fall_in_service(then: Conditions, before: Conditions, writer: Writer) -> list[str]:
    if _MORE * then.desks <= before.desks and then.pressure >= _MORE * before.pressure:
        return [
            writer.say(
                "From the two hours before, the desks fall from {} to {}, while their work goes "
                "from {} of their time to {}.",
                writer.amount(before.desks),
                writer.amount(then.desks),
                writer.percent(before.pressure),
                writer.percent(then.pressure),
            )
        ]
    # With nobody waiting, calls would fall only because arrivals do.
    is_still_long = then.queue >= 1 and _MORE * then.queue >= before.queue
    if is_still_long and _MORE * then.calls <= before.calls and before.calls > 0:
        return [
            writer.say(
                "Fewer are called than in the two hours before ({} an hour, against {}), though {} "
                "are waiting.",
                writer.amount(then.calls),
                writer.amount(before.calls),
                writer.amount(then.queue),
            )
        ]
    return []
