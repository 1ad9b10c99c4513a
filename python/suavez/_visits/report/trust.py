"""The end of the page: how far to trust it, and the rows that it leaves out."""

import re
from collections import Counter

import numpy as np

from suavez._columns.frames import to_dict
from suavez._visits.calibration.calibrating import what_it_lacks
from suavez._visits.calibration.patience import shows_when_people_left
from suavez._visits.calibration.verdict import LEAVERS_WORTH_A_NOTE, not_the_desks_queue, too_little
from suavez._visits.load import shows_waits, shows_whole_desks
from suavez._visits.record import LEFT, SERVED, Origin, Record
from suavez._visits.report.markup import Section, footnote, paragraph, row, table
from suavez._visits.report.portuguese import REASONS
from suavez._visits.report.writer import Writer, capitalized
from suavez._visits.scenarios.replaying import known_services
from suavez.notebook._html import shortened

_DROPPED_WORTH_A_FINDING = 0.02


def trust(log: Record, writer: Writer) -> Section:
    """`log` is calibrated, if it can be."""
    if log.origin is Origin.RECORDED:
        sentences = [writer.say("What happened is counted from the log itself.")]
    else:
        sentences = [writer.say("This log is made by a simulation, and is not what happened.")]
    if shows_waits(log):
        sentences.append(
            writer.say(
                "Whoever was never called counts as not in time, and is not in the median wait."
            )
        )
    is_served = log.outcomes == SERVED
    without_an_end = int((is_served & np.isnan(log.services)).sum())
    if 0 < without_an_end < is_served.sum():
        sentences.append(
            writer.say(
                "Calls with no end count as served, though they may be no-shows: {}.",
                writer.count(without_an_end),
            )
        )
    sentences += _about_the_desks(log, writer)
    if (log.outcomes == LEFT).any() and not shows_when_people_left(log):
        sentences.append(
            writer.say("The log does not say when people gave up, so the queue leaves them out.")
        )
    heading = writer.say("How far to trust this page")
    if log.model is None or log.model.error is None:
        why = _why_no_advice(log, writer)
        finding = writer.say("This page gives no advice on desks: {}.", why)
        parts = [paragraph(*sentences), paragraph(finding)]
        if log.model is not None:
            parts.append(
                footnote(writer.say("An analyst finds the remedy in log.calibrate().fit."))
            )
        return Section(heading, parts, [(writer.say("Change"), finding)])

    recorded, replayed = log.model.fit.to_dict()["within"]
    about_the_fit = [
        writer.say(
            "The changes and the plan come from a simulation that was fitted to this log. Tried on "
            "days that it had not seen, it calls {} {}, where the log has {}.",
            writer.percent(replayed),
            writer.within(log.model.fit._within),
            writer.percent(recorded),
        ),
        writer.say("Trust its figures to about {}.", writer.points(log.model.error)),
    ]
    if np.mean(log.outcomes == LEFT) > LEAVERS_WORTH_A_NOTE:
        about_the_fit.append(
            writer.say("Many gave up, so it leans on how long they would have stayed.")
        )
    return Section(heading, [paragraph(*sentences), paragraph(*about_the_fit)])


def _about_the_desks(log: Record, writer: Writer) -> list[str]:
    are_given = log.model is not None and log.model.desks == log.model.usual_desks
    if are_given or not shows_whole_desks(log):
        return []
    if "desk" in log.kept:
        return [writer.say("The desks open are those that the log shows at work.")]
    return [
        writer.say(
            "The log names no desks, so they are counted from the visits that overlap: one desk is "
            "room for one visit, and an idle one may go unseen."
        )
    ]


def _why_no_advice(log: Record, writer: Writer) -> str:
    """The verdict's own words are for an analyst, and only in English."""
    if log.origin is not Origin.RECORDED and log.model is None:
        return writer.say("that needs a recorded log")
    if not shows_waits(log):
        return writer.say("the log does not say when people were called")
    if what_it_lacks(log) is not None:
        return writer.say("the log does not say how long the visits last")
    if too_little(log) is not None:
        return writer.say("the log has too few days or waits to test a simulation on")
    if log.shares_desks:
        return writer.say("the log has only some of the people whom its desks served")
    if not_the_desks_queue(log, known_services(log, seed=0)) is not None:
        return writer.say("the log does not show that people wait for a desk to come free")
    return writer.say("a simulation of the desks does not match the log's waits well enough")


def left_out(log: Record, writer: Writer) -> Section:
    heading = writer.say("Rows left out")
    reasons = to_dict(log.skipped.dropped())["reason"]
    if not reasons:
        return Section(heading, [paragraph(writer.say("No row was left out as bad or doubtful."))])
    total = len(log) + len(reasons)
    sentence = writer.say(
        "Rows that are wrong or doubtful, and count in no figure: {} of {} ({}).",
        writer.count(len(reasons)),
        writer.count(total),
        writer.percent(len(reasons) / total),
    )
    rows = [
        row(capitalized(shortened(_in_words(reason, writer), 120)), writer.count(count))
        for reason, count in Counter(reasons).most_common()
    ]
    parts = [paragraph(sentence), table([writer.say("Reason"), writer.say("Rows")], rows)]
    is_large = len(reasons) >= _DROPPED_WORTH_A_FINDING * total
    return Section(heading, parts, [(writer.say("Caution"), sentence)] if is_large else [])


def _in_words(reason: str, writer: Writer) -> str:
    """A log stores its reasons as English text, some of it with a value or a column's name."""
    if not writer.is_english:
        for pattern, translation in REASONS.items():
            if found := re.fullmatch(pattern, reason):
                reason = found.expand(translation)
                break
    return re.sub("`(.*?)`", r"“\1”", reason)
