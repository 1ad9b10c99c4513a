"""The page's second question: when is it worst, and why?"""

from math import isnan

import numpy as np

from suavez._columns.times import Floats
from suavez._visits import load
from suavez._visits.load import Hours
from suavez._visits.record import Record
from suavez._visits.report import charts
from suavez._visits.report.causes import causes
from suavez._visits.report.markup import Html, Section, footnote, paragraph, row, table, tag
from suavez._visits.report.periods import SLOTS, Conditions, Period, Week, slots_of
from suavez._visits.report.writer import Writer, capitalized

_WORTH_A_FINDING = 0.01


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
        self, log: Record, hours: Hours, within: float | None, in_time: Floats, writer: Writer
    ) -> None:
        self._log = log
        self._hours = hours
        self._within = within
        self._writer = writer
        self._week = Week(log, hours, in_time)
        self._weekdays = set((self._week.slot_of_person // 24).tolist())
        self.periods = self._week.worst_periods()
        self._closed = self._week.conditions(self._week.is_closed)
        is_other = (self._week.people > 0) & ~self._week.is_closed
        for period in self.periods:
            is_other &= ~period.slots()
        self._others = self._week.conditions(is_other)

    def section(self) -> Section:
        writer = self._writer
        caption = writer.say("Called in time (%), by weekday and hour of arrival")
        closed = self._week.is_closed
        if closed.any():
            caption += writer.say("; grey hours have hardly any service")
        parts = [charts.heatmap(self._log, self._within, self.periods, closed, caption, writer)]
        for period in self.periods:
            share = writer.say("{} in time", writer.percent(self._conditions(period)[0].in_time))
            parts.append(_card(f"{self._name(period)}: {share}", self._why(period)))
        findings = []
        if self.periods:
            findings.append((writer.say("When"), self._when()))
            findings.append((writer.say("Why"), self._why(self.periods[0])))
        if self._closed.people > 0:
            parts.append(_card(writer.say("While closed"), self._while_closed()))
            if self._closed.people >= _WORTH_A_FINDING * len(self._log) or not findings:
                findings.append((writer.say("Closed"), self._while_closed()))
        if findings:
            parts.append(self._table())
        else:
            sentence = writer.say("No hours stand out as worse than the rest.")
            parts.append(paragraph(sentence))
            findings.append((writer.say("When"), sentence))
        parts.append(self._mean_day())
        return Section(writer.say("When is it worst, and why?"), parts, findings)

    def _conditions(self, period: Period) -> tuple[Conditions, Conditions]:
        conditions = self._week.conditions
        return conditions(period.slots()), conditions(period.just_before().slots())

    def _days(self, period: Period) -> str:
        if len(self._weekdays) > 1 and set(period.weekdays) >= self._weekdays:
            return self._writer.say("every day")
        return self._writer.weekdays(period.weekdays)

    def _name(self, period: Period) -> str:
        times = self._writer.times(60 * period.start, 60 * period.end)
        return f"{capitalized(self._days(period))}, {times}"

    def _label(self, period: Period) -> Html:
        """Return its name for a narrow column, where the times must not be broken in two."""
        days, _, times = self._name(period).rpartition(" ")
        return tag("span", days, " ", tag("span", times, class_="whole"))

    def _when(self) -> str:
        writer = self._writer
        worst = self.periods[0]
        return writer.say(
            "The worst hours are {}, {}: {} are called in time, against {} in other hours.",
            self._days(worst),
            writer.times(60 * worst.start, 60 * worst.end),
            writer.percent(self._conditions(worst)[0].in_time),
            writer.percent(self._others.in_time),
        )

    def _why(self, period: Period) -> str:
        writer = self._writer
        sentences = causes(*self._conditions(period), self._others, writer)
        if period.one_day is not None:
            day, on_the_others = period.one_day
            sentence = writer.say(
                "This is mostly one day, {}; on the others, {} are called in time in these hours.",
                writer.date(day),
                writer.percent(on_the_others),
            )
            sentences.insert(0, sentence)
        if period.may_be_chance:
            sentences.append(writer.say("These hours vary so much by date that it may be chance."))
        return " ".join(sentences)

    def _while_closed(self) -> str:
        writer = self._writer
        return writer.say(
            "{} people come in hours with hardly any service, and {} of them are called in time.",
            writer.count(self._closed.people),
            writer.percent(self._closed.in_time),
        )

    def _table(self) -> Html:
        """It has every figure that the causes cite, but no column that the log lacks."""
        writer = self._writer
        rows: list[tuple[str, Conditions, str]] = []
        for period in self.periods:
            then, before = self._conditions(period)
            rows.append((self._label(period), then, "worst"))
            if before.people > 0 or before.queue > 0:
                rows.append((writer.say("the two hours before"), before, "before"))
        if self._closed.people > 0:
            rows.append((writer.say("While closed"), self._closed, "worst"))
        if self._others.people > 0:
            rows.append((writer.say("Other hours"), self._others, ""))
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
            name: each for name, each in columns.items() if not isnan(getattr(self._others, name))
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
        period = self.periods[0] if self.periods else None
        caption = writer.say("The mean day")
        if period is not None:
            # Each day runs from a time that is outside the period, so that a night stays whole.
            start = max(period.end - 24, 0)
            on_its_days = period._replace(start=start, end=start + 24).slots()
            log = log.take(np.flatnonzero(on_its_days[self._week.slot_of_person]))
            hours = hours.only(on_its_days[slots_of(hours.starts)])
            times = writer.times(60 * period.start, 60 * period.end)
            caption += f" ({self._days(period)}), {writer.say('with {} shaded', times)}"
        return charts.mean_day(log, hours, self._within, period, caption, writer)
