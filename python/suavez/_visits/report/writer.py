"""Figures as a director reads them, in the page's language."""

from collections.abc import Sequence
from datetime import date, timedelta
from math import isnan

from suavez._core import WEEKDAYS
from suavez._visits.report.portuguese import PHRASES
from suavez._visits.report.week import Period
from suavez.notebook._words import Words

UNKNOWN = "\N{EN DASH}"


class Writer(Words):
    phrases = Words.phrases | PHRASES

    def count(self, count: float) -> str:
        return self.number(f"{count:,.0f}")

    def amount(self, amount: float | None) -> str:
        """Write a mean, with a decimal unless it is large."""
        if amount is None or isnan(amount):
            return UNKNOWN
        if amount == float("inf"):
            return "∞"
        return self.number(f"{amount:,.1f}" if round(amount, 1) < 100 else f"{amount:,.0f}")

    def percent(self, share: float | None) -> str:
        """Rounding never turns a few into none, or most into all."""
        if share is None or isnan(share):
            return UNKNOWN
        if 0 < share <= 0.005 or 0.995 <= share < 1:
            return "<1%" if share < 0.5 else ">99%"
        return f"{self.count(100 * share)}%"

    def points(self, share: float) -> str:
        points = round(100 * abs(share))
        return self.say("1 point" if points == 1 else "{} points", points)

    def minutes(self, minutes: float | None) -> str:
        if minutes is None or isnan(minutes):
            return UNKNOWN
        if 0 < round(60 * minutes) < 60:
            return f"{60 * minutes:.0f}\N{NO-BREAK SPACE}s"
        number = f"{minutes:.1f}".removesuffix(".0") if minutes < 20 else f"{minutes:,.0f}"
        return f"{self.number(number)}\N{NO-BREAK SPACE}min"

    def within(self, minutes: float | None) -> str:
        """A target is written exactly."""
        if minutes is None:
            return self.say("within their group's target")
        if minutes == 0:
            return self.say("at once")
        if minutes == float("inf"):
            return self.say("sooner or later")
        if minutes < 1:
            return self.say("within {:.3g} seconds", 60 * minutes)
        return self.say("within 1 minute" if minutes == 1 else "within {:,.12g} minutes", minutes)

    def date(self, day: date) -> str:
        return f"{day:%d/%m/%Y}"

    def times(self, start: int, end: int) -> str:
        """Write a span, given in minutes since some midnight. It may end at 24:00, or after it."""
        start, end = start % (24 * 60), (end - 1) % (24 * 60) + 1
        return f"{start // 60:02}:{start % 60:02}\N{EN DASH}{end // 60:02}:{end % 60:02}"

    def hours(self, period: Period) -> str:
        return self.times(60 * period.start, 60 * period.end)

    def days(self, period: Period) -> str:
        if period.day is not None:
            return self.date(date(1970, 1, 1) + timedelta(period.day))
        return (
            self.say("every day") if len(period.weekdays) == 7 else self.weekdays(period.weekdays)
        )

    def period(self, period: Period) -> str:
        return f"{self.days(period)}, {self.hours(period)}"

    def weekdays(self, weekdays: Sequence[int]) -> str:
        names = {weekday: self.name(WEEKDAYS[weekday]) for weekday in weekdays}
        firsts = [weekday for weekday in weekdays if (weekday - 1) % 7 not in weekdays]
        if len(names) > 2 and len(firsts) == 1:
            return self.say("{} to {}", names[firsts[0]], names[(firsts[0] + len(names) - 1) % 7])
        return self.listed(list(names.values()))

    def listed(self, items: Sequence[str]) -> str:
        *others, last = items
        return f"{', '.join(others)}{self.say(' and ')}{last}" if others else last


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
