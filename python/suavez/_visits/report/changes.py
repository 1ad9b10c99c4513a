"""What a desk more or fewer would do: the scenarios' outcomes, in sentences and a table."""

from typing import NamedTuple

import numpy as np

from suavez._visits.report.markup import Html, Section, footnote, paragraph, row, table, tag
from suavez._visits.report.writer import Writer, capitalized

LEAST_GAIN = 0.03


class Outcome(NamedTuple):
    """A scenario's row of `compare`."""

    is_at_a_seen_load: bool
    desk_hours: float
    within: float
    gain: float
    gain_low: float | None
    gain_high: float | None


def changes_section(
    outcomes: dict[str, Outcome], names: dict[str, str], recorded: float, writer: Writer
) -> Section:
    """`recorded` is the log's own share in time."""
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
        if round(100 * outcome.gain) == 0:
            return writer.say("{} would hardly change the share in time.", capitalized(names[name]))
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
        and outcomes["worst"].gain >= LEAST_GAIN
        and gain_for_each_hour("worst") >= gain_for_each_hour("more")
    )
    best = "worst" if is_worst_best else "more"
    sentences = [effect(name) for name in (best, "fewer") if name in outcomes]
    # A reader adds the gain to the headline, which only works if the simulation starts there.
    if abs(now.within - recorded) >= LEAST_GAIN or recorded + outcomes[best].gain > 1:
        shares = writer.percent(now.within), writer.percent(outcomes[best].within)
        sentences[0] += " " + writer.say("The simulation goes from {} to {}.", *shares)
    notes = [writer.say("All of these are simulated. A gain has its 95% range in brackets.")]
    if "fewer" in outcomes:
        notes.append(writer.say("Where only one desk is open, it stays."))
    if not all(outcome.is_at_a_seen_load for outcome in outcomes.values()):
        notes.append(writer.say("* The log has no day with such a load, so this is less sure."))
    parts = [paragraph(*sentences), table(headings, rows, "changes"), footnote(*notes)]
    heading = writer.say("What would a desk more or fewer do?")
    return Section(heading, parts, [(writer.say("Change"), sentences[0])])


def _gain(outcome: Outcome, writer: Writer) -> Html:
    def signed(share: float) -> str:
        points = round(100 * share)
        return f"{points:+}".replace("-", "\N{MINUS SIGN}") if points != 0 else "0"

    if outcome.gain_low is None or outcome.gain_high is None:
        return tag("b", signed(outcome.gain))
    bounds = writer.say("{} to {}", signed(outcome.gain_low), signed(outcome.gain_high))
    return tag("span", tag("b", signed(outcome.gain)), f" ({bounds})")


def _bar(outcome: Outcome, widest: float) -> Html:
    """Draw the gain from a zero in the middle, with its range as a line."""

    def span(kind: str, *ends: float) -> Html:
        low, high = (50 + 50 * end / (widest or 1) for end in sorted(ends))
        return tag("i", class_=kind, style=f"left:{low:.1f}%;width:{high - low:.1f}%")

    marks = [span("gain" if outcome.gain >= 0 else "loss", 0, outcome.gain)]
    if outcome.gain_low is not None and outcome.gain_high is not None:
        marks.append(span("range", outcome.gain_low, outcome.gain_high))
    return tag("div", *marks, class_="bar")
