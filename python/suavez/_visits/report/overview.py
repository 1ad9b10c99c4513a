"""The page's first question: how are we doing?"""

from datetime import date
from typing import Any, NamedTuple

import numpy as np

from suavez._columns.frames import to_dict
from suavez._visits import statistics
from suavez._visits.record import Record
from suavez._visits.report import charts
from suavez._visits.report.causes import is_more
from suavez._visits.report.markup import Html, Section, paragraph, row, table, tag
from suavez._visits.report.week import Conditions, Week
from suavez._visits.report.writer import Writer
from suavez.notebook._html import shortened

_MOST_DAYS_IN = {"day": 70, "week": 500}
_FEWEST_DAYS_TO_HALVE = 12
_FEWEST_TO_RANK = 20
_GAP_BETWEEN_GROUPS = 0.15
_LARGE_CHANGE = 0.1
_MORE = 1.08
"""Near a full load, so much more work or so many more desks make a large change."""


class _Half(NamedTuple):
    first: date
    last: date
    conditions: Conditions


def tiles(figures: dict[str, Any], days: int, has_waits: bool, writer: Writer) -> Html:
    """`figures` is the one row of `stats`."""
    count = figures["count"]
    shown = [(writer.count(count), writer.say("person came" if count == 1 else "people came"))]
    if days > 1:
        shown.append((writer.amount(count / days), writer.say("in the mean day")))
    if figures["served"] > 0:
        shown.append((writer.minutes(figures["median"]), writer.say("median wait")))
        shown.append((writer.minutes(figures["p90"]), writer.say("or less for nine in ten called")))
    if figures["mean_service"] is not None:
        shown.append((writer.minutes(figures["mean_service"]), writer.say("mean visit")))
    for outcome, label in ("left", writer.say("gave up")), ("unserved", writer.say("not served")):
        if has_waits and figures[outcome] > 0:
            label += f" ({writer.count(figures[outcome])})"
            shown.append((writer.percent(figures[outcome] / count), label))
    cells = [tag("li", tag("b", value), " ", label) for value, label in shown]
    return tag("ul", *cells, class_="tiles")


def overview(log: Record, within: float | None, week: Week | None, writer: Writer) -> Section:
    """`week` is None if the log shows no waits."""
    days = log.days_of_arrival()
    span = days.max() - days.min() + 1
    parts: list[Html] = []
    findings = []
    if span > 1:
        unit = next((unit for unit, most in _MOST_DAYS_IN.items() if span <= most), "month")
        figures = statistics.stats(log, unit, within)
        caption = writer.say("People who came, by {}", writer.name(unit))
        levels = [] if week is None else _halves(days, week)
        trend = _trend(levels, writer)
        if levels:
            caption = writer.say("Called in time, and people who came, by {}", writer.name(unit))
            if trend:
                findings.append((writer.say("Trend"), " ".join(trend)))
            parts += map(paragraph, _extremes(figures, unit, writer))
        lines = [(half.first, half.last, half.conditions.in_time) for half in levels]
        parts.append(charts.trend(figures, unit, lines, caption, writer))
        if len(trend) > 1:
            parts.append(_side_by_side(levels, writer))
    if len(np.unique(log.groups)) > 1:
        by_group = to_dict(statistics.stats(log, "group", within))
        parts.append(_groups(log, by_group, within, writer, has_waits=week is not None))
        rows = zip(by_group["within"], by_group["group"], by_group["count"], strict=True)
        shares = sorted((share, name) for share, name, count in rows if count >= _FEWEST_TO_RANK)
        if week is not None and shares and shares[-1][0] - shares[0][0] >= _GAP_BETWEEN_GROUPS:
            share, name = shares[0]
            sentence = writer.say(
                "The group “{}” fares worst, with {} called in time.",
                shortened(writer.group(name)),
                writer.percent(share),
            )
            findings.append((writer.say("Who"), sentence))
    return Section(writer.say("How are we doing?"), parts, findings)


def _halves(days: statistics.Ints, week: Week) -> list[_Half]:
    """Divide a long enough log in two. The first part is whole weeks, since weekdays differ."""
    span = days.max() - days.min() + 1
    middle = days.min() + 7 * round(span / 14)
    parts = [days[days < middle], days[days >= middle]] if span >= _FEWEST_DAYS_TO_HALVE else [days]
    halves = []
    for part in parts:
        is_in = (part.min() <= week.hours // 24) & (week.hours // 24 <= part.max())
        share = week.conditions(is_in).in_time
        conditions = week.conditions(is_in & week.is_open)._replace(in_time=share)
        first, last = np.array([part.min(), part.max()], "datetime64[D]").tolist()
        halves.append(_Half(first, last, conditions))
    return halves


def _trend(halves: list[_Half], writer: Writer) -> list[str]:
    """Tell the two shares, and after a large change, what else changed in that direction."""
    if len(halves) < 2:
        return []
    (_, last_day, early), (first_day, _, late) = halves
    sentences = [
        writer.say(
            "{} were called in time until {}, and {} from {} on.",
            writer.percent(early.in_time),
            writer.date(last_day),
            writer.percent(late.in_time),
            writer.date(first_day),
        )
    ]
    worse, better = sorted([early, late], key=lambda half: half.in_time)
    changes = []
    if is_more(worse.arrivals, better.arrivals, _MORE):
        figures = writer.amount(early.arrivals), writer.amount(late.arrivals)
        changes.append(writer.say("the arrivals went from {} an hour to {}", *figures))
    if is_more(worse.service, better.service, _MORE):
        figures = writer.minutes(early.service), writer.minutes(late.service)
        changes.append(writer.say("the mean visit went from {} to {}", *figures))
    if is_more(better.desks, worse.desks, _MORE):
        figures = writer.amount(early.desks), writer.amount(late.desks)
        changes.append(writer.say("the desks open went from {} to {}", *figures))
    if changes and better.in_time - worse.in_time >= _LARGE_CHANGE:
        sentences.append(writer.say("Meanwhile, {}.", writer.listed(changes)))
    return sentences


def _side_by_side(halves: list[_Half], writer: Writer) -> Html:
    headings = (
        "",
        writer.say("Arrivals an hour"),
        writer.say("Mean visit"),
        writer.say("Desks open"),
    )
    rows = [
        row(
            writer.say("{} to {}", writer.date(first), writer.date(last)),
            writer.amount(figures.arrivals),
            writer.minutes(figures.service),
            writer.amount(figures.desks),
        )
        for first, last, figures in halves
    ]
    return table(headings, rows)


def _extremes(figures: dict[str, Any], unit: str, writer: Writer) -> list[str]:
    """Name the worst and the best of the days, weeks or months."""
    shares = figures["within"].filled(np.nan)
    places = np.flatnonzero(figures["count"] >= _FEWEST_TO_RANK)
    if len(places) < 2 or np.ptp(shares[places]) == 0:
        return []

    def named(place: int) -> str:
        day = figures[unit][place].item()
        names = {
            "day": f"{writer.weekdays([day.weekday()])}, {writer.date(day)}",
            "week": writer.say("that of {}", writer.date(day)),
            "month": f"{day:%m/%Y}",
        }
        return f"{names[unit]} ({writer.percent(shares[place])})"

    worst, best = places[shares[places].argmin()], places[shares[places].argmax()]
    sentence = writer.say(
        "The worst {} was {}, and the best {}", writer.name(unit), named(worst), named(best)
    )
    if len(places) < len(shares):
        sentence += writer.say(", among those with {} people or more", _FEWEST_TO_RANK)
    return [f"{sentence}."]


def _groups(
    log: Record,
    figures: dict[str, list[Any]],
    within: float | None,
    writer: Writer,
    *,
    has_waits: bool,
) -> Html:
    columns = {
        writer.say("Group"): [shortened(writer.group(name)) for name in figures["group"]],
        writer.say("People"): list(map(writer.count, figures["count"])),
    }
    if has_waits:
        if within is None:
            targets = {group.name: group.target for group in log.policy.groups}
            columns[writer.say("Target")] = [
                writer.minutes(targets[name]) for name in figures["group"]
            ]
        columns |= {
            writer.say("In time"): list(map(writer.percent, figures["within"])),
            writer.say("Median wait"): list(map(writer.minutes, figures["median"])),
            writer.say("Nine in ten wait at most"): list(map(writer.minutes, figures["p90"])),
            writer.say("Gave up"): list(map(writer.count, figures["left"])),
        }
    return table(columns, [row(*cells) for cells in zip(*columns.values(), strict=True)])
