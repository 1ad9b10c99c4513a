"""The page's second question: when is it worst, and why?"""

from math import isnan

import numpy as np

from suavez._visits import load
from suavez._visits.load import Hours, hours_since_1970
from suavez._visits.record import Record
from suavez._visits.report import charts
from suavez._visits.report.causes import Trouble, overload
from suavez._visits.report.markup import Html, Section, footnote, paragraph, row, table, tag
from suavez._visits.report.periods import worst_periods
from suavez._visits.report.week import SLOTS, Conditions, Period, Week
from suavez._visits.report.writer import Writer, capitalized

_WORTH_A_FINDING = 0.01
_LARGE_SHORTFALL = 0.3


def when_people_come(log: Record, hours: Hours, writer: Writer) -> Section:
    """For a log that shows no waits."""
    caption = writer.say("People who come in the mean hour, by weekday")
    parts = [
        charts.heatmap(log, None, [], np.zeros(SLOTS, bool), caption, writer),
        charts.mean_day(log, hours, None, None, writer.say("The mean day"), writer),
    ]
    by_hour = load.load(hours, ["hour"])
    peak = by_hour["arrivals"].argmax()
    start = 60 * int(by_hour["hour"][peak])
    sentence = writer.say(
        "The busiest hour is {}, with {} people in the mean day.",
        writer.times(start, start + 60),
        writer.amount(by_hour["arrivals"][peak]),
    )
    return Section(writer.say("When do people come?"), parts, [(writer.say("When"), sentence)])


def _card(heading: str, text: str) -> Html:
    return tag("div", tag("h3", heading), paragraph(text), class_="period")


class WorstHours:
    def __init__(
        self, log: Record, hours: Hours, within: float | None, week: Week, writer: Writer
    ) -> None:
        self._log = log
        self._hours = hours
        self._within = within
        self._week = week
        self._writer = writer
        self._closed = week.conditions(week.is_closed)
        # Hours that may be bad by chance, and for no cause that shows, are not worth telling.
        self._set_apart(worst_periods(week))
        self._set_apart([each.period for each in self.troubles if self._is_worth_telling(each)])

    def _set_apart(self, periods: list[Period]) -> None:
        is_other = self._week.is_open.copy()
        for period in periods:
            is_other &= ~period.has(self._week.hours)
        self.others = self._week.conditions(is_other)
        self.troubles = [Trouble(self._week, period, self.others) for period in periods]

    def _is_worth_telling(self, trouble: Trouble) -> bool:
        is_large = self.others.in_time - trouble.then.in_time >= _LARGE_SHORTFALL
        return is_large or bool(trouble.causes(self._writer) and not trouble.period.may_be_chance)

    def section(self) -> Section:
        writer = self._writer
        caption = writer.say("Called in time (%), by weekday and hour of arrival")
        closed = self._week.closed_slots
        if closed.any():
            caption += writer.say("; grey hours have hardly any service")
        recurring = [each.period for each in self.troubles if each.period.day is None]
        parts = [charts.heatmap(self._log, self._within, recurring, closed, caption, writer)]
        findings = [(writer.say("When"), self._when())]
        if self.troubles:
            findings.append((writer.say("Why"), self._why(self.troubles[0])))
        else:
            findings += [(writer.say("Why"), each) for each in overload(self.others, writer)]
            parts.append(paragraph(*(sentence for _, sentence in findings)))
        for trouble in self.troubles:
            share = writer.say("{} in time", writer.percent(trouble.then.in_time))
            name = capitalized(writer.period(trouble.period))
            parts.append(_card(f"{name}: {share}", self._why(trouble)))
        if self._closed.people > 0:
            parts.append(_card(writer.say("While closed"), self._while_closed()))
            if self._closed.people >= _WORTH_A_FINDING * len(self._log):
                findings.append((writer.say("Closed"), self._while_closed()))
        parts += [self._table(), self._mean_day()]
        return Section(writer.say("When is it worst, and why?"), parts, findings)

    def _label(self, period: Period) -> Html:
        """Return its name for a narrow column, where the times must not be broken in two."""
        times = tag("span", self._writer.hours(period), class_="whole")
        return tag("span", capitalized(self._writer.days(period)), ", ", times)

    def _when(self) -> str:
        writer = self._writer
        if not self.troubles:
            return writer.say("No hours stand out as worse than the rest.")
        worst = self.troubles[0]
        return writer.say(
            "The worst hours are {}, {}: {} are called in time, against {} in other hours."
            if worst.period.day is None
            else "No hours are bad week after week. The worst spell was on {}, {}: {} were called "
            "in time, against {} in other hours.",
            writer.days(worst.period),
            writer.hours(worst.period),
            writer.percent(worst.then.in_time),
            writer.percent(self.others.in_time),
        )

    def _why(self, trouble: Trouble) -> str:
        writer = self._writer
        sentences = trouble.causes(writer)
        if not sentences:
            sentences.append(writer.say("The log's arrivals, desks and queue do not show why."))
        if trouble.period.may_be_chance:
            sentences.append(writer.say("These hours vary so much by date that it may be chance."))
        return " ".join(sentences)

    def _while_closed(self) -> str:
        writer = self._writer
        return writer.say(
            "In all, {} people came in the hours that have hardly any service, and {} of them were "
            "called in time.",
            writer.count(self._closed.people),
            writer.percent(self._closed.in_time),
        )

    def _table(self) -> Html:
        """It has every figure that the causes cite, but no column that the log lacks."""
        writer = self._writer
        rows: list[tuple[str, Conditions, str]] = []
        for trouble in self.troubles:
            rows.append((self._label(trouble.period), trouble.then, "worst"))
            if trouble.stop is not None and trouble.stop != trouble.period:
                rows.append((writer.hours(trouble.stop), trouble.in_the_stop, "before"))
            elif trouble.before.has_people:
                label = writer.say("before, {}", writer.hours(trouble.hours_before))
                rows.append((label, trouble.before, "before"))
        if self._closed.people > 0:
            rows.append((writer.say("While closed"), self._closed, "worst"))
        rows.append((writer.say("Other hours" if rows else "All hours"), self.others, ""))
        columns = {
            "people": (writer.say("People"), writer.count),
            "in_time": (writer.say("In time"), writer.percent),
            "arrivals": (writer.say("Arrivals an hour"), writer.amount),
            "calls": (writer.say("Called an hour"), writer.amount),
            "queue": (writer.say("Waiting"), writer.amount),
            "service": (writer.say("Mean visit"), writer.minutes),
            "desks": (writer.say("Desks open"), writer.amount),
            "pressure": (writer.say("Work for the desks"), writer.percent),
        }
        known = {
            name: each for name, each in columns.items() if not isnan(getattr(self.others, name))
        }
        written = [
            row(
                label,
                *(write(getattr(figures, name)) for name, (_, write) in known.items()),
                kind=kind,
            )
            for label, figures, kind in rows
        ]
        parts = [table(["", *(heading for heading, _ in known.values())], written, "hours")]
        if "pressure" in known:
            note = writer.say(
                "Work for the desks is arrivals times the mean visit, as a share of the time that "
                "desks are open. Queues grow well before it reaches 100%."
            )
            parts.append(footnote(note))
        return tag("div", *parts)

    def _mean_day(self) -> Html:
        """Show the weekdays of the worst period."""
        log, hours, writer = self._log, self._hours, self._writer
        period = self.troubles[0].period if self.troubles else None
        caption = writer.say("The mean day")
        if period is not None:
            # Each day runs from a time that is outside the period, so that a night stays whole.
            start = max(period.end - 24, 0)
            days = period.between(start, start + 24)
            log = log.take(np.flatnonzero(days.has(hours_since_1970(log.shown_arrivals()))))
            hours = hours.only(days.has(self._week.hours))
            caption = (
                f"{caption} ({writer.days(period)})" if period.day is None else writer.days(period)
            )
            caption += f", {writer.say('with {} shaded', writer.hours(period))}"
        return charts.mean_day(log, hours, self._within, period, caption, writer)
