"""The page's first question: how are we doing?"""

from typing import Any

import numpy as np

from suavez._columns.frames import to_dict
from suavez._columns.times import Floats
from suavez._visits import statistics
from suavez._visits.record import Record
from suavez._visits.report import charts
from suavez._visits.report.markup import Html, Section, paragraph, row, table, tag
from suavez._visits.report.writer import Writer
from suavez.notebook._html import shortened

_MOST_DAYS_IN = {"day": 70, "week": 500}
_FEWEST_DAYS_TO_HALVE = 12
_FEWEST_FOR_A_WORST_DAY = 20
_GROUP_SHORTFALL = 0.1


def tiles(figures: dict[str, Any], days: int, has_waits: bool, writer: Writer) -> Html:
    """`figures` is the one row of `stats`."""
    count = figures["count"]
    shown = [(writer.count(count), writer.say("people came"))]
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


def overview(log: Record, within: float | None, in_time: Floats | None, writer: Writer) -> Section:
    """`in_time` is None if the log shows no waits."""
    days = log.days_of_arrival()
    span = days.max() - days.min() + 1
    parts: list[Html] = []
    findings = []
    if span > 1:
        unit = next((unit for unit, most in _MOST_DAYS_IN.items() if span <= most), "month")
        figures = statistics.stats(log, unit, within)
        caption = writer.say("People who came, by {}", writer.name(unit))
        levels = [] if in_time is None else _levels(days, in_time)
        if levels:
            caption = writer.say("Called in time, and people who came, by {}", writer.name(unit))
            findings = [(writer.say("Trend"), each) for each in _trend(levels, writer)]
            parts += map(paragraph, _extremes(figures, unit, writer))
        parts.append(charts.trend(figures, unit, levels, caption, writer))
    if len(np.unique(log.groups)) > 1:
        by_group = to_dict(statistics.stats(log, "group", within))
        parts.append(_groups(log, by_group, within, writer, has_waits=in_time is not None))
        if in_time is not None and min(by_group["within"]) < in_time.mean() - _GROUP_SHORTFALL:
            share, name = min(zip(by_group["within"], by_group["group"], strict=True))
            sentence = writer.say(
                "The group “{}” fares worst, with {} called in time.",
                shortened(writer.group(name)),
                writer.percent(share),
            )
            findings.append((writer.say("Who"), sentence))
    return Section(writer.say("How are we doing?"), parts, findings)


def _levels(days: statistics.Ints, in_time: Floats) -> list[charts.Level]:
    """Divide a long enough log in two. The first part is whole weeks, since weekdays differ."""
    span = days.max() - days.min() + 1
    is_late = days >= days.min() + 7 * round(span / 14)
    halves = [~is_late, is_late] if span >= _FEWEST_DAYS_TO_HALVE else [np.ones(len(days), bool)]
    dates = days.astype("datetime64[D]")
    return [(dates[half].min(), dates[half].max(), in_time[half].mean()) for half in halves]


def _trend(levels: list[charts.Level], writer: Writer) -> list[str]:
    if len(levels) < 2:
        return []
    (_, last_day, early), (first_day, _, late) = levels
    return [
        writer.say(
            "{} were called in time until {}, and {} from {} on.",
            writer.percent(early),
            writer.date(last_day.item()),
            writer.percent(late),
            writer.date(first_day.item()),
        )
    ]


def _extremes(figures: dict[str, Any], unit: str, writer: Writer) -> list[str]:
    """Name the worst and the best of the days, weeks or months."""
    shares = figures["within"].filled(np.nan)
    places = np.flatnonzero(figures["count"] >= _FEWEST_FOR_A_WORST_DAY)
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
        sentence += writer.say(", among those with {} people or more", _FEWEST_FOR_A_WORST_DAY)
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
