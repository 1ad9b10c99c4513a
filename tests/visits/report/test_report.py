"""What the report says, on logs whose trouble was put there on purpose."""

import re
from base64 import b64decode
from collections import Counter
from functools import cache
from html import unescape

import matplotlib
import numpy as np
import pandas as pd
import pytest
from support import through_a_pickle

from suavez import Group, InputError, Policy, Visits
from suavez._core import WEEKDAYS, DeskRoster
from suavez._visits.report.changes import Outcome, changes_section
from suavez._visits.report.shifts import shifts_of
from suavez._visits.report.writer import Writer

DASH = "\N{EN DASH}"
OPEN = {"08:00": 6, "18:30": 0}
STEADY = {"08:00": 24, "18:00": 0}
RUSH = {"08:00": 24, "11:00": 44, "13:00": 24, "18:00": 0}
SERVICES = [6, 8, 10, 12, 14]


def recorded(per_hour=STEADY, desks=OPEN, days=21, **replay):
    """The table of a replay, with the desks named as a ticket system would."""
    people = Visits.generate(days, per_hour, SERVICES, seed=3)
    if callable(replay.get("service")):
        replay["service"] = replay["service"](people.to_pandas())
    table = people.replay(desks, **replay).to_pandas()[["arrived", "called", "ended", "age"]]
    free_at = [pd.Timestamp(0)] * 6
    for row, end in table.dropna().sort_values("called")["ended"].items():
        desk = min((at, desk) for desk, at in enumerate(free_at))[1]
        free_at[desk] = end
        table.loc[row, "desk"] = desk
    return table.drop(columns="desk") if desks is not OPEN else table


@cache
def rush():
    return recorded(RUSH)


@cache
def rush_report():
    return Visits.from_frame(rush()).report(within=5)


def findings(report):
    return dict(line.split(": ", 1) for line in str(report).splitlines()[2:])


def text_of(html):
    html = re.sub(r"<style>.*?</style>", "", html, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def headings(report):
    return re.findall(r"<h2>(.*?)</h2>", report.html)


def cells_of(report, heading):
    rows = re.findall(r'<th scope="row">(.*?)</th>(.*?)</tr>', report.html)
    (row,) = [cells for label, cells in rows if text_of(label).removesuffix(" *") == heading]
    return [text_of(cell) for cell in re.findall(r"<td>(.*?)</td>", row)]


def test_the_figures_of_a_rush_are_those_of_pandas():
    table, report = rush(), rush_report()
    wait = (table["called"] - table["arrived"]) / pd.Timedelta(minutes=1)
    service = (table["ended"] - table["called"]) / pd.Timedelta(minutes=1)
    in_time, hour = wait <= 5, table["arrived"].dt.hour
    assert str(report).splitlines()[:2] == [
        "Queue report, 01/01/2024 to 21/01/2024",
        f"{in_time.mean():.0%} were called within 5 minutes",
    ]
    said = findings(report)
    is_early = table["arrived"] < "2024-01-15"
    assert said["Trend"] == (
        f"{in_time[is_early].mean():.0%} were called in time until 14/01/2024, and "
        f"{in_time[~is_early].mean():.0%} from 15/01/2024 on."
    )
    by_day = in_time.groupby(table["arrived"].dt.date).mean()
    assert f"worst day was {by_day.idxmin():%A, %d/%m/%Y} ({by_day.min():.0%})" in report.html

    then = hour.between(12, 13)
    assert said["When"] == (
        f"The worst hours are every day, 12:00{DASH}14:00: {in_time[then].mean():.0%} are called "
        f"in time, against {in_time[~then].mean():.0%} in other hours."
    )
    arrivals, others = then.sum() / (21 * 2), (~then).sum() / (21 * 8)
    assert f"more people come ({arrivals:.1f} an hour, against {others:.1f})" in said["Why"]
    load = Visits.from_frame(table).load().to_pandas().set_index("hour").loc[12:13].mean()
    assert cells_of(report, f"Every day, 12:00{DASH}14:00") == [
        f"{then.sum():,}",
        f"{in_time[then].mean():.0%}",
        f"{arrivals:.1f}",
        f"{table['called'].dt.hour.between(12, 13).sum() / (21 * 2):.1f}",
        f"{load['mean_queue']:.1f}",
        f"{service[then].mean():.1f} min".replace(".0", ""),
        "6.0",
        f"{arrivals * service[then].mean() / 60 / 6:.0%}",
    ]


def plan_on(report):
    """Add up the shifts that the page lists."""
    plan = {}
    for weekday in WEEKDAYS:
        shifts = re.findall(r"(\d+) . (\S{5}).(\S{5})", cells_of(report, weekday)[0])
        plan[weekday] = {
            time: sum(int(count) for count, start, end in shifts if start <= time < end)
            for time in sorted({time for _, *times in shifts for time in times})
        }
    return plan


def test_the_advice_is_that_of_compare_and_the_plan_holds_on_new_days():
    fitted, report = Visits.from_frame(rush()).calibrate(5), rush_report()
    plan = plan_on(report)
    scenarios = {
        "The desks as they were": {},
        f"One desk more at 12:00{DASH}14:00 (every day)": {"extra": {"12:00": 1, "14:00": 0}},
        "One desk more all day": {"extra": 1},
        "The plan below": {"desks": plan},
    }
    for _, row in fitted.compare(scenarios).to_pandas().iterrows():
        hours, share, gain, _ = cells_of(report, row["scenario"])
        assert (hours, share) == (f"{row['desk_hours']:.1f}", f"{row['within']:.0%}")
        assert gain.split(" ")[0] == (f"{100 * row['gain']:+.0f}" if row["gain"] else "")
    assert cells_of(report, "One desk fewer")[2].startswith("\N{MINUS SIGN}")
    assert findings(report)["Change"].startswith(f"One desk more at 12:00{DASH}14:00")
    new_days = Visits.generate(140, RUSH, SERVICES, seed=4).replay(plan, like=fitted)
    assert new_days.stats(within=5).to_dict()["within"][0] == pytest.approx(0.9, abs=0.035)
    assert cells_of(report, "Monday")[1] == f"{DeskRoster(plan).desk_hours([4])[0]:.1f}"
    points = re.search(r"about \d+ points", fitted.fit.verdict)[0]
    assert f"Trust its figures to {points}." in report.html


def slow_on_fridays(people):
    when = people["arrived"].dt
    return people["service"] * np.where((when.day_of_week == 4) & when.hour.between(9, 11), 2, 1)


def slow_on_one_day(people):
    return people["service"] * np.where(people["arrived"].dt.strftime("%d %H") == "10 15", 12, 1)


@pytest.mark.parametrize(
    ("trouble", "when", "why"),
    [
        (
            {"desks": {"08:00": 7, "14:00": 4, "18:30": 0}},
            "every day, 1[45]:00.18:00",
            r"fewer desks are open \(4\.\d, against",
        ),
        ({"service": slow_on_fridays}, "Friday, (09|10):00", "visits last longer|queue"),
        (
            {"desks": {"08:00": 6, "12:00": 0, "13:00": 6, "18:30": 0}},
            "every day, 12:00",
            "Hardly anyone is called at 12:00.13:00",
        ),
        (
            {"per_hour": {"07:00": 24, "18:00": 0}},
            "every day, 07:00",
            "Hardly anyone is called at 07:00.08:00",
        ),
        (
            {"per_hour": {"00:00": 40, "01:00": 10, "22:00": 40}, "desks": 6},
            "every day, 2[23]:00.0[12]:00",
            "more people come",
        ),
    ],
    ids=["fewer desks", "longer visits", "lunch", "doors", "across midnight"],
)
def test_it_finds_when_and_why(trouble, when, why):
    said = findings(Visits.from_frame(recorded(**trouble), errors="keep").report(within=5))
    assert re.match(f"The worst hours are {when}", said["When"])
    assert re.search(why, said["Why"])


def test_one_bad_day_is_not_taken_for_a_weekly_trouble():
    log = Visits.from_frame(recorded(service=slow_on_one_day), errors="keep")
    said = findings(log.report(within=5))
    assert re.match("No hours are bad week after week.* on 10/01/2024, 15:00", said["When"])
    assert "visits last longer" in said["Why"]


def test_an_overload_that_lasts_all_day_is_told():
    said = findings(Visits.from_frame(recorded(desks={"08:00": 3})).report(within=5))
    assert re.match(r"The desks cannot keep up: the work would fill 1[23]\d%", said["Why"])


def test_the_hours_before_a_trouble_do_not_reach_back_before_opening():
    table = recorded({"08:00": 12, "09:00": 70, "10:00": 12, "18:00": 0})
    first_hour = table["arrived"].dt.hour == 8
    page = text_of(Visits.from_frame(table).report(within=5).html)
    people, an_hour = re.search(rf"before, 08:00{DASH}09:00 (\d+) \d+% ([\d.]+)", page).groups()
    assert (int(people), an_hour) == (first_hour.sum(), f"{first_hour.sum() / 21:.1f}")


@pytest.mark.parametrize("rush_starts", ["08:00", "09:00"])
def test_a_few_who_come_before_opening_do_not_explain_a_rush(rush_starts):
    table = recorded({"07:00": 6, "08:00": 20, rush_starts: 50, "11:00": 20, "18:00": 0})
    why = findings(Visits.from_frame(table).report(within=5))["Why"]
    assert "more people come" in why
    assert "Hardly anyone" not in why


@pytest.mark.parametrize(
    ("recorded_share", "simulated", "is_told"),
    [(0.67, 0.59, True), (0.67, 0.65, True), (0.60, 0.59, False)],
)
def test_a_gain_that_cannot_be_added_to_the_headline_has_its_own_start(
    recorded_share, simulated, is_told
):
    outcomes = {
        "now": Outcome(True, 30, simulated, 0, None, None),
        "more": Outcome(True, 38, simulated + 0.34, 0.34, None, None),
    }
    section = changes_section(outcomes, {"now": "a", "more": "b"}, recorded_share, Writer("en"))
    ((_, change),) = section.findings
    assert (f"goes from {simulated:.0%} to {simulated + 0.34:.0%}" in change) == is_told


def test_calls_with_no_end_are_counted():
    table = rush().copy()
    table.loc[table.dropna().index[:40], "ended"] = pd.NaT
    assert "may be no-shows: 40." in Visits.from_frame(table).report(within=5).html
    assert "no-shows" not in rush_report().html


def test_it_tries_keeping_desks_open_through_a_closure():
    table = recorded(desks={"08:00": 6, "12:00": 0, "13:00": 6, "18:30": 0})
    change = findings(Visits.from_frame(table).report(within=5))["Change"]
    assert re.match(r"Keeping [45] desks open at 12:00.13:00 would add about \d\d points", change)


def test_it_tells_what_changed_with_the_trend():
    desks = {f"{day}/01/2024": {"08:00": 6 if day < 15 else 4, "19:00": 0} for day in range(1, 29)}
    said = findings(Visits.from_frame(recorded(desks=desks, days=28)).report(within=5))
    assert re.search(r"Meanwhile, the desks open went from [56]\.\d to 4\.0\.$", said["Trend"])


def test_a_few_who_come_long_before_opening_are_told_apart():
    table = recorded({"06:00": 1, "08:00": 12, "18:00": 0})
    early = (table["arrived"].dt.hour < 8).sum()
    said = findings(Visits.from_frame(table).report(within=0.5))
    assert said["Closed"].startswith(f"In all, {early} people came in the hours that have hardly")


def test_a_service_that_is_always_in_time_has_no_worst_hours():
    said = findings(Visits.from_frame(recorded(days=4)).report(within=120))
    assert said["When"] == "No hours stand out as worse than the rest."


DESCRIPTION = ["How are we doing?", "When is it worst, and why?"]
ENDING = ["How far to trust this page", "Rows left out"]


@pytest.mark.parametrize(
    ("make", "parts", "why"),
    [
        (lambda: Visits.from_frame(rush(), ended=None), DESCRIPTION, "how long the visits last"),
        (
            lambda: Visits.from_frame(rush(), called=None, ended=None),
            ["How are we doing?", "When do people come?"],
            "when people were called",
        ),
        (lambda: Visits.from_frame(rush()[:200]), DESCRIPTION[1:], "too few days"),
        (lambda: Visits.from_frame(rush()[:1]), DESCRIPTION[1:], "too few days"),
        (lambda: Visits.from_frame(recorded(desks=99, delay=9)), DESCRIPTION, "to come free"),
        (lambda: Visits.generate(3, 9, 10).replay(2), DESCRIPTION, "needs a recorded log"),
    ],
    ids=["no ends", "no calls", "one day", "one person", "no queue", "a replay"],
)
def test_a_log_gets_the_parts_that_it_supports_and_no_advice(make, parts, why):
    report = make().report()
    assert headings(report) == parts + ENDING
    assert why in findings(report)["Change"]
    assert not re.search(r"\bnan\b|None|desk-hours", text_of(report.html))


def test_it_says_when_it_chose_the_target():
    log = Visits.from_frame(rush()[:200])
    assert "No target was given" in log.report().html
    assert "No target" not in rush_report().html
    policy = Policy([Group("old", min_age=60, target=1), Group("rest", target=30)])
    by_group = Visits.from_frame(rush()[:200], policy=policy).report()
    assert "within their group's target" in str(by_group)
    assert "The group “old” fares worst" in findings(by_group)["Who"]
    assert cells_of(by_group, "rest")[1] == "30 min"


def test_in_portuguese_nothing_is_left_in_english():
    table = rush().copy()
    table.loc[:119, "arrived"] = pd.NaT
    report = Visits.from_frame(table, errors="drop").report(within=5, lang="pt")
    assert cells_of(report, "Falta a chegada") == ["120"]
    assert f"120 de {len(table):,}".replace(",", ".") in findings(report)["Atenção"]
    words = set(re.findall("[A-Za-z]{4,}", text_of(report.html)))
    assert len(words) > 100
    assert words.isdisjoint(re.findall("[A-Za-z]{4,}", text_of(rush_report().html)))


def test_the_file_is_whole_and_not_in_the_users_style(tmp_path):
    with matplotlib.rc_context({"axes.facecolor": "#123456"}):
        report = Visits.from_frame(rush()[:200]).report(tmp_path / "new" / "março.html", within=5)
    assert (tmp_path / "new" / "março.html").read_bytes() == report.html.encode()
    pictures = [b64decode(each) for each in re.findall('base64,([^"]*)', report.html)]
    assert [b"#123456" in picture for picture in pictures] == [False, False]
    assert report._repr_html_() in report.html
    assert through_a_pickle(report) == report


def test_bad_arguments_change_no_file(tmp_path):
    log = Visits.from_frame(rush()[:200])
    (own := tmp_path / "log.csv").write_text("arrived")
    with pytest.raises(ValueError, match=r"must end in \.html"):
        log.report(own)
    with pytest.raises(ValueError, match='"en" or "pt"'):
        log.report(tmp_path / "page.html", lang="fr")
    with pytest.raises(InputError, match="no visits"):
        log[[False] * 200].report(tmp_path / "page.html")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["arrived"]


@pytest.mark.parametrize("seed", range(20))
def test_the_shifts_add_up_to_the_plan(seed):
    rng = np.random.default_rng(seed)
    plan = {}
    for name in rng.permutation(["mon", "tue", "wed", "thu", "fri", "sat", "sun"])[seed % 2 :]:
        starts = sorted({0, *(15 * rng.integers(0, 96, 5))})
        plan[name] = {f"{at // 60:02}:{at % 60:02}": rng.integers(seed % 3, 6) for at in starts}
    working = Counter()
    for weekday, shifts in shifts_of(plan).items():
        for (start, end), count in shifts.items():
            assert 0 <= start < 1440
            assert 0 < end - start <= 8 * 60
            for minute in range(start, end, 15):
                working[(1440 * weekday + minute) % (7 * 1440)] += count
    minutes = np.arange(0, 7 * 1440, 15)
    after_a_monday = 60e6 * (4 * 1440 + minutes + 1)
    planned = DeskRoster(plan).open_before(after_a_monday)
    assert [working[minute] for minute in minutes] == planned.tolist()


def test_rounding_hides_nobody():
    writer = Writer("en")
    assert [writer.percent(share) for share in (0, 0.004, 0.996, 1)] == [
        "0%",
        "<1%",
        ">99%",
        "100%",
    ]
    assert writer.weekdays([0, 1, 6]) == "Sunday to Tuesday"
    assert writer.weekdays([0, 1, 3]) == "Monday, Tuesday and Thursday"
