"""What to change, for a log whose fit can be trusted: other desks, and a week's plan."""

from typing import Any, NamedTuple

import numpy as np

from suavez._columns.frames import to_dict
from suavez._columns.times import day_number
from suavez._core import WEEKDAYS, DeskRoster, InputError
from suavez._visits import statistics
from suavez._visits.record import Record
from suavez._visits.report.markup import Html, Section, footnote, paragraph, row, table, tag
from suavez._visits.report.periods import Period
from suavez._visits.report.shifts import Shifts, shifts_of
from suavez._visits.report.writer import UNKNOWN, Writer, capitalized
from suavez._visits.scenarios.rosters import mean_desk_hours
from suavez._visits.what_ifs import staffing
from suavez._visits.what_ifs.assumptions import assume
from suavez._visits.what_ifs.comparing import compare
from suavez.notebook._basis import Grounds

_SHARES = (0.9, 0.8, 0.7)
_MOST_GROWTH = 1.5
"""A plan that takes more than so many times today's desk-hours gives way to a lower share's."""
_LEAST_GAIN = 0.02
_SHORTEST_SHIFT = 4


class _Outcome(NamedTuple):
    """A scenario's row of `compare`."""

    is_at_a_seen_load: bool
    desk_hours: float
    within: float
    gain: float
    gain_low: float | None
    gain_high: float | None


def advice(
    log: Record, roster: DeskRoster, within: float | None, worst: list[Period], writer: Writer
) -> list[Section]:
    """`log` is calibrated, and `roster` is its own."""
    plans = _plans(log, roster, within)
    scenarios: dict[str, dict[str, Any]] = {"now": {}}
    if recurring := [period for period in worst if period.one_day is None]:
        scenarios["worst"] = {"extra": _one_desk_in(recurring)}
    scenarios["more"] = {"extra": 1}
    if roster.fewest_and_most()[1] > 1:
        scenarios["fewer"] = {"desks": _one_desk_fewer(roster)}
    if plans:
        scenarios["plan"] = {"desks": plans[min(plans)]}
    if len(plans) > 1:
        scenarios["dearer"] = {"desks": plans[max(plans)]}
    figures, bases = compare(log, scenarios, by=None, within=within, seed=0)
    columns = to_dict(figures)
    outcomes = {
        name: _Outcome(
            bases[name].grounds is not Grounds.UNSEEN_LOAD,
            *(columns[figure][place] for figure in _Outcome._fields[1:]),
        )
        for place, name in enumerate(scenarios)
    }
    changes = _changes(outcomes, max(plans, default=0), writer)
    heading = writer.say("A plan for the week")
    if not plans:
        sentence = writer.say(
            "In the simulation, no number of desks calls {} in time on every weekday.",
            writer.percent(_SHARES[-1]),
        )
        return [changes, Section(heading, [paragraph(sentence)])]
    sentences = _about_the_plan(log, plans, outcomes, writer)
    parts = [paragraph(*sentences), _shift_table(log, roster, plans[min(plans)], writer)]
    return [changes, Section(heading, parts, [(writer.say("Plan"), sentences[0])])]


def _plans(log: Record, roster: DeskRoster, within: float | None) -> dict[float, staffing.Plan]:
    """Return plans by their share, from the highest that can be met down to one within reach."""
    assumptions = assume(log, seed=0)
    today = statistics.in_time(log, statistics.targets(log, within)).mean()
    most_hours = _MOST_GROWTH * mean_desk_hours(roster, log)
    plans: dict[float, staffing.Plan] = {}
    for share in _SHARES:
        if plans and share <= today:
            break
        goal = staffing.read_goal(within, share, each="group", shift=_SHORTEST_SHIFT)
        try:
            plans[share] = staffing.plan(assumptions, goal, by="weekday", opens=None, closes=None)
        except InputError:
            continue
        if mean_desk_hours(DeskRoster(plans[share]), log) <= most_hours:
            break
    return plans


def _one_desk_in(periods: list[Period]) -> dict[str, dict[str, int]]:
    is_worst = np.any([period.slots() for period in periods], axis=0).reshape(7, 24)
    return {
        name: {f"{hour:02}:00": int(extra) for hour, extra in enumerate(hours)}
        for name, hours in zip(WEEKDAYS, is_worst, strict=True)
    }


def _one_desk_fewer(roster: DeskRoster) -> dict[str, dict[str, float]]:
    """`extra=-1` would close the service wherever one desk is open."""
    return {
        day: {time: desks - 1 if desks > 1 else desks for time, desks in plan.items()}
        for day, plan in roster.plans().items()
    }


def _changes(outcomes: dict[str, _Outcome], highest_share: float, writer: Writer) -> Section:
    names = {
        "now": writer.say("the desks as they were"),
        "worst": writer.say("one desk more in the worst hours"),
        "more": writer.say("one desk more all day"),
        "fewer": writer.say("one desk fewer"),
        "plan": writer.say("the plan below"),
        "dearer": writer.say("a plan for {}", writer.percent(highest_share)),
    }
    now = outcomes["now"]
    ends = [(each.gain, each.gain_low or 0, each.gain_high or 0) for each in outcomes.values()]
    widest = float(np.abs(ends).max())
    rows = []
    for name, outcome in outcomes.items():
        label = capitalized(names[name]) + ("" if outcome.is_at_a_seen_load else " *")
        cells = writer.amount(outcome.desk_hours), writer.percent(outcome.within)
        gain = ("", "") if outcome is now else (_gain(outcome, writer), _bar(outcome, widest))
        rows.append(row(label, *cells, *gain))
    headings = ["", writer.say("Desk-hours a day"), writer.say("In time")]
    headings += [writer.say("Gain, in points"), ""]

    def effect(name: str) -> str:
        outcome = outcomes[name]
        hours = writer.amount(outcome.desk_hours), writer.amount(now.desk_hours)
        return writer.say(
            "{} would add about {} to the share in time ({} desk-hours a day, against {} now)."
            if outcome.gain >= 0
            else "{} would take about {} off the share in time ({} desk-hours a day, against {} "
            "now).",
            capitalized(names[name]),
            writer.points(outcome.gain),
            *hours,
        )

    def gain_for_each_hour(name: str) -> float:
        return outcomes[name].gain / max(outcomes[name].desk_hours - now.desk_hours, 0.1)

    is_worst_best = (
        "worst" in outcomes
        and outcomes["worst"].gain >= _LEAST_GAIN
        and gain_for_each_hour("worst") >= gain_for_each_hour("more")
    )
    best = "worst" if is_worst_best else "more"
    sentences = [effect(name) for name in (best, "fewer") if name in outcomes]
    notes = [writer.say("All of these are simulated. A gain has its 95% range in brackets.")]
    if "fewer" in outcomes:
        notes.append(writer.say("Where only one desk is open, it stays."))
    if not all(outcome.is_at_a_seen_load for outcome in outcomes.values()):
        notes.append(writer.say("* The log has no day with such a load, so this is less sure."))
    parts = [paragraph(*sentences), table(headings, rows, "changes"), footnote(*notes)]
    heading = writer.say("What would a desk more or fewer do?")
    return Section(heading, parts, [(writer.say("Change"), sentences[0])])


def _gain(outcome: _Outcome, writer: Writer) -> Html:
    def signed(share: float) -> str:
        points = round(100 * share)
        return f"{points:+}".replace("-", "\N{MINUS SIGN}") if points != 0 else "0"

    if outcome.gain_low is None or outcome.gain_high is None:
        return tag("b", signed(outcome.gain))
    bounds = writer.say("{} to {}", signed(outcome.gain_low), signed(outcome.gain_high))
    return tag("span", tag("b", signed(outcome.gain)), f" ({bounds})")


def _bar(outcome: _Outcome, widest: float) -> Html:
    """Draw the gain from a zero in the middle, with its range as a line."""

    def span(kind: str, *ends: float) -> Html:
        low, high = (50 + 50 * end / (widest or 1) for end in sorted(ends))
        return tag("i", class_=kind, style=f"left:{low:.1f}%;width:{high - low:.1f}%")

    marks = [span("gain" if outcome.gain >= 0 else "loss", 0, outcome.gain)]
    if outcome.gain_low is not None and outcome.gain_high is not None:
        marks.append(span("range", outcome.gain_low, outcome.gain_high))
    return tag("div", *marks, class_="bar")


def _about_the_plan(
    log: Record, plans: dict[float, staffing.Plan], outcomes: dict[str, _Outcome], writer: Writer
) -> list[str]:
    sentences = [
        writer.say(
            "Calling at least {} in time on every weekday takes {} desk-hours a day, against {} "
            "now.",
            writer.percent(min(plans)),
            writer.amount(outcomes["plan"].desk_hours),
            writer.amount(outcomes["now"].desk_hours),
        )
    ]
    if "dearer" in outcomes:
        figures = writer.percent(max(plans)), writer.amount(outcomes["dearer"].desk_hours)
        sentences.append(writer.say("Reaching {} would take {}.", *figures))
    if max(plans) < _SHARES[0]:
        higher = writer.percent(_SHARES[_SHARES.index(max(plans)) - 1])
        sentences.append(writer.say("No number of desks reaches {} in the simulation.", higher))
    if len(np.unique(log.groups)) > 1:
        sentences.append(writer.say("Each group gets that share too."))
    if plans[min(plans)].is_stretched:
        sentences.append(writer.say("It needs desks open at times when none is now."))
    sentences.append(writer.say("It fits the days of this log, with no margin for busier ones."))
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
