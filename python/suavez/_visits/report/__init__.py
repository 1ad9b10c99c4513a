"""`report`: one page for a director. Each of its questions has a module, which returns a `Section`.

A sentence cites only figures that a table or a chart of the page has too.
"""

from dataclasses import replace
from importlib.resources import files
from os import PathLike
from pathlib import Path

import numpy as np

from suavez._columns.frames import to_dict
from suavez._columns.times import as_datetimes
from suavez._core import DeskRoster, InputError
from suavez._files import replace_files
from suavez._visits import load, statistics, titles
from suavez._visits.calibration.calibrating import calibrate, can_be_fitted, within_or_usual
from suavez._visits.record import Origin, Record
from suavez._visits.report.advice import advice
from suavez._visits.report.markup import Html, Section, footnote, tag
from suavez._visits.report.overview import overview, tiles
from suavez._visits.report.trust import left_out, trust
from suavez._visits.report.week import Week
from suavez._visits.report.worst_hours import WorstHours, when_people_come
from suavez._visits.report.writer import Writer
from suavez.notebook.report import Report


def report(
    log: Record, path: str | PathLike[str] | None, within: float | None, lang: str
) -> Report:
    writer = Writer(lang)
    if path is not None and Path(path).suffix.lower() not in ("", ".html", ".htm"):
        raise ValueError(
            f"the report is a web page, so its name must end in .html, not {Path(path).suffix}; "
            "for a PDF, print it from a browser"
        )
    if len(log) == 0:
        raise InputError("there are no visits to report on")
    page = _page(log, within, writer)
    if path is not None:
        replace_files({Path(path): page.html.encode(errors="replace")})
    return page


def _page(log: Record, given_within: float | None, writer: Writer) -> Report:
    has_waits = load.shows_waits(log)
    within = within_or_usual(log, given_within)
    if log.model is None and can_be_fitted(log):
        log = replace(log, model=calibrate(log, within, desks=None, seed=0))
    figures = {name: row for name, (row,) in to_dict(statistics.stats(log, None, within)).items()}
    hours = load.hours_of(log)
    if has_waits:
        in_time = statistics.in_time(log, statistics.targets(log, within))
        week = Week(log, hours, in_time)
        worst = WorstHours(log, hours, within, week, writer)
        sections = [overview(log, within, week, writer), worst.section()]
        if log.model is not None and log.model.error is not None:
            sections += advice(log, DeskRoster(log.model.desks), within, worst, writer)
        share = writer.percent(figures["within"])
        headline = writer.say("{} were called {}", share, writer.within(within))
    else:
        sections = [overview(log, within, None, writer), when_people_come(log, hours, writer)]
        headline = writer.say("Arrivals: {}", writer.count(len(log)))
    sections += [trust(log, writer), left_out(log, writer)]

    title = f"{writer.say('Queue report')}, {_dates(log, writer)}"
    if log.origin is not Origin.RECORDED:
        title += f" ({writer.say('simulated')})"
    header = [tag("p", title, class_="title"), tag("h1", headline)]
    if log.origin is not Origin.RECORDED:
        setting = titles.plot_title(log, writer).replace("\n", "; ", 1)
        header.append(footnote(writer.say("A simulation: {}.", setting)))
    if has_waits and within != given_within:
        header.append(
            footnote(
                writer.say(
                    "No target was given, so this page takes a round wait that most stay under."
                )
            )
        )
    header.append(tiles(figures, len(np.unique(log.days_of_arrival())), has_waits, writer))
    findings = [finding for section in sections for finding in section.findings]
    header.append(
        tag("dl", *(tag("div", tag("dt", label), tag("dd", text)) for label, text in findings))
    )
    summary = [title, headline, *(f"{label}: {text}" for label, text in findings)]
    return Report(title, writer.lang, "\n".join(summary), _body(header, sections, writer))


def _dates(log: Record, writer: Writer) -> str:
    first, last = (writer.date(day) for day in as_datetimes(log.shown_arrivals()[[0, -1]]).tolist())
    return first if first == last else writer.say("{} to {}", first, last)


def _body(header: list[Html], sections: list[Section], writer: Writer) -> str:
    """Its style comes with it, and touches nothing else in a notebook."""
    style = Html(files(__package__).joinpath("report.css").read_text(encoding="utf-8"))
    parts = [
        tag("section", tag("h2", each.heading), *each.parts) for each in sections if each.parts
    ]
    # The last two classes stop MathJax from reading the dollar signs in a name as a formula.
    classes = "suavez-report tex2jax_ignore mathjax_ignore"
    content = tag("style", style), tag("header", *header), *parts
    return str(tag("article", *content, class_=classes, lang=writer.lang))
