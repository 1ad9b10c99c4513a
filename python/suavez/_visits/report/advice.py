"""What to change, for a log whose fit can be trusted: other desks, and a week's plan."""

from collections.abc import Callable
from datetime import date
from math import ceil
from typing import Any

import numpy as np

from suavez._columns.frames import to_dict
from suavez._columns.times import MICROSECOND, MINUTE, day_number
from suavez._core import DeskRoster, InputError
from suavez._visits import statistics
from suavez._visits.calibration.closures import MINUTES_IN_A_DAY
from suavez._visits.calibration.seen_desks import plan_by_minute
from suavez._visits.record import Record
from suavez._visits.report.changes import LEAST_GAIN, Outcome, changes_section
from suavez._visits.report.markup import Html, Section, footnote, paragraph, row, table, tag
from suavez._visits.report.shifts import Shifts, shifts_of
from suavez._visits.report.worst_hours import WorstHours
from suavez._visits.report.writer import UNKNOWN, Writer, capitalized
from suavez._visits.scenarios.crowds import other_weeks
from suavez._visits.scenarios.rosters import mean_desk_hours
from suavez._visits.statistics import Ints
from suavez._visits.what_ifs import staffing
from suavez._visits.what_ifs.assumptions import assume
from suavez._visits.what_ifs.comparing import compare
from suavez.notebook._basis import Grounds

_SHARES = (0.9, 0.8, 0.7)
_MOST_GROWTH = 1.5
"""A plan that takes more than so many times today's desk-hours gives way to a lower share's."""
_SHORTEST_SHIFT = 4


def advice(
    log: Record, roster: DeskRoster, within: float | None, worst: WorstHours, writer: Writer
) -> list[Section]:
    """`log` is calibrated, and `roster` is its own."""
    today = float(statistics.in_time(log, statistics.targets(log, within)).mean())
    # A lower share than the first is worth a plan only if it is more than today's.
    shares = [_SHARES[0], *(share for share in _SHARES[1:] if share > today)]
    plans = _plans(log, roster, within, shares)
    names = {
        "now": writer.say("the desks as they were"),
        "more": writer.say("one desk more all day"),
        "fewer": writer.say("one desk fewer"),
        "plan": writer.say("the plan below"),
        "dearer": writer.say("a plan for {}", writer.percent(max(plans, default=0))),
    }
    scenarios: dict[str, dict[str, Any]] = {"now": {}}
    if worst.troubles and worst.troubles[0].period.day is None:
        names["worst"], desks = _for_the_worst_hours(log, roster, worst, writer)
        scenarios["worst"] = {"desks": desks}
    scenarios["more"] = {"extra": 1}
    if roster.fewest_and_most()[1] > 1:
        scenarios["fewer"] = {"desks": _changed(log, roster, lambda desks, _: desks - (desks > 1))}
    if plans:
        scenarios["plan"] = {"desks": plans[min(plans)]}
    if len(plans) > 1:
        scenarios["dearer"] = {"desks": plans[max(plans)]}
    figures, bases = compare(log, scenarios, by=None, within=within, seed=0)
    columns = to_dict(figures)
    outcomes = {
        name: Outcome(
            bases[name].grounds is not Grounds.UNSEEN_LOAD,
            *(columns[figure][place] for figure in Outcome._fields[1:]),
        )
        for place, name in enumerate(scenarios)
    }
    changes = changes_section(outcomes, names, today, writer)
    heading = writer.say("A plan for the week")
    if not plans:
        sentence = writer.say(
            "With today's opening hours, no number of desks calls {} in time in the simulation.",
            writer.percent(min(shares)),
        )
        return [changes, Section(heading, [paragraph(sentence)])]
    sentences = _about_the_plan(log, plans, outcomes, writer)
    note = writer.say(
        "A shift lasts four to eight hours, unless a closure or the day's end cuts it."
    )
    parts = [
        paragraph(*sentences),
        _shift_table(log, roster, plans[min(plans)], writer),
        footnote(note),
    ]
    return [changes, Section(heading, parts, [(writer.say("Plan"), sentences[0])])]


def _plans(
    log: Record, roster: DeskRoster, within: float | None, shares: list[float]
) -> dict[float, staffing.Plan]:
    """Return plans by their share, from the highest that can be met down to one within reach."""
    assumptions = assume(log, seed=0)._replace(crowd=other_weeks(log, seed=0))
    most_hours = _MOST_GROWTH * mean_desk_hours(roster, log)
    plans: dict[float, staffing.Plan] = {}
    for share in shares:
        goal = staffing.read_goal(within, share, each="group", shift=_SHORTEST_SHIFT)
        try:
            plans[share] = staffing.plan(assumptions, goal, by="weekday", opens=None, closes=None)
        except InputError:
            continue
        if mean_desk_hours(DeskRoster(plans[share]), log) <= most_hours:
            break
    return plans


def _for_the_worst_hours(
    log: Record, roster: DeskRoster, worst: WorstHours, writer: Writer
) -> tuple[str, Any]:
    """Name a change, and return its desks: one more, or where service stops, enough to go on."""
    trouble = worst.troubles[0]
    period, stop = trouble.period, trouble.stop
    work = trouble.in_the_stop.arrivals * worst.others.service / 60
    if stop is None or not work > 0:
        name = writer.say("one desk more at {} ({})", writer.hours(period), writer.days(period))
        return name, _changed(
            log, roster, lambda desks, hours: desks + period.has(hours) * (desks > 0)
        )
    needed = ceil(work)
    name = writer.say("keeping {} open at {}", writer.desks(needed, needed), writer.hours(stop))
    return name, _changed(
        log, roster, lambda desks, hours: np.maximum(desks, needed * stop.has(hours))
    )


def _changed(
    log: Record, roster: DeskRoster, change: Callable[[Ints, Ints], Ints]
) -> dict[date, dict[str, int]]:
    """`change` takes each minute's desks and its hour. `extra` cannot open or keep a desk."""
    days = np.unique(log.days_of_arrival())
    days = np.union1d(days, days + 1)
    minutes = np.add.outer(days * MINUTES_IN_A_DAY, np.arange(MINUTES_IN_A_DAY)).ravel()
    desks = roster.open_before(minutes * MINUTE + MICROSECOND).astype(np.int64)
    by_day = change(desks, minutes // 60).reshape(len(days), -1)
    plans = [{"00:00": 0} | plan_by_minute(each) for each in by_day]
    return dict(zip(days.astype("datetime64[D]").tolist(), plans, strict=True))


def _about_the_plan(
    log: Record, plans: dict[float, staffing.Plan], outcomes: dict[str, Outcome], writer: Writer
) -> list[str]:
    sentences = [
        writer.say(
            "Calling about {} in time on each day of the week takes {} desk-hours a day, against "
            "{} now.",
            writer.percent(min(plans)),
            writer.amount(outcomes["plan"].desk_hours),
            writer.amount(outcomes["now"].desk_hours),
        )
    ]
    if outcomes["plan"].gain <= -LEAST_GAIN:
        sentences[0] += " " + writer.say("That saves desks, but fewer would be in time than now.")
    if "dearer" in outcomes:
        figures = writer.percent(max(plans)), writer.amount(outcomes["dearer"].desk_hours)
        sentences.append(writer.say("Reaching {} would take {}.", *figures))
    if max(plans) < _SHARES[0]:
        higher = writer.percent(_SHARES[_SHARES.index(max(plans)) - 1])
        sentences.append(
            writer.say("With these opening hours, no number of desks reaches {}.", higher)
        )
    if len(np.unique(log.groups)) > 1:
        sentences.append(writer.say("Each group gets that share too."))
    if plans[min(plans)].is_stretched:
        sentences.append(writer.say("It needs desks open at times when none is now."))
    sentences.append(
        writer.say("It is for weeks like those of this log, with no margin for busier ones.")
    )
    return sentences


def _shift_table(log: Record, roster: DeskRoster, plan: staffing.Plan, writer: Writer) -> Html:
    days = statistics.break_down(log, "day").keys["day"].tolist()
    hours_now = roster.desk_hours(list(map(day_number, days)))
    rows = []
    for weekday, shifts in shifts_of(plan).items():
        now = [
            hours for day, hours in zip(days, hours_now, strict=True) if day.weekday() == weekday
        ]
        planned = sum(count * (end - start) for (start, end), count in shifts.items()) / 60
        name = capitalized(writer.weekdays([weekday]))
        totals = writer.amount(planned), writer.amount(sum(now) / len(now)) if now else UNKNOWN
        rows.append(row(name, _listed(shifts, writer), *totals))
    headings = "", writer.say("Desks and their shifts"), writer.say("Desk-hours"), writer.say("Now")
    return table(headings, rows, "shifts")


def _listed(shifts: Shifts, writer: Writer) -> Html:
    times = "\N{MULTIPLICATION SIGN}"
    items = [
        tag("li", tag("b", writer.count(count)), f" {times} {writer.times(start, end)}")
        for (start, end), count in sorted(shifts.items())
    ]
    return tag("ul", *items)
