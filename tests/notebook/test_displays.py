"""Plots and HTML."""

import ast
import re
from functools import cache, partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from support import DAY, days_before

import suavez
from suavez import Group, Policy, Visits, clinic_queue, lifeboat, sbc
from suavez._visits.report.writer import Writer
from suavez.notebook import _words

HOSTILE = "<script>$\\bad{$ & _x"


@cache
def scene(size):
    rng = np.random.default_rng(size)
    names = [HOSTILE + "x" * 200] * size
    births = days_before(rng.integers(0, 36_000, size))
    numbers = rng.integers(0, 90, size)
    frame = {"born": births, "name": names, "sex": rng.choice(["F", "M"], size), "age": numbers}
    return {
        "queue": clinic_queue.from_frame(frame, DAY, name="name"),
        "waits": clinic_queue.simulate(DAY, births, np.arange(size), 1.2),
        "boat": lifeboat.from_frame(frame),
        "news": sbc.from_frame({"cause": names, "deaths": numbers**4, "shock": numbers}),
    }


PLOTS = [
    ("queue", "ahead"),
    ("queue", "overtaken"),
    ("queue", "waiting"),
    ("waits", "wait"),
    ("waits", "length"),
    ("boat", 5),
    ("news", None),
]
"""Each thing of a scene, with the first argument of its `plot`."""


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def check_labelled(ax):
    assert ax.get_title()
    assert ax.get_xlabel()
    assert ax.get_ylabel()


def tick_labels(ax):
    return [label.get_text() for label in ax.get_xticklabels()]


def legend_colours(ax):
    legend = ax.get_legend()
    colours = {}
    for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=True):
        is_a_line = hasattr(handle, "get_xdata")
        colour = handle.get_color() if is_a_line else handle.get_facecolor()
        colours[text.get_text()] = to_hex(colour)
    return colours


@pytest.mark.parametrize("size", [0, 1, 30_000])
def test_every_plot_has_labels_and_a_bounded_number_of_marks(size):
    for name, argument in PLOTS:
        ax = scene(size)[name].plot(argument)
        check_labelled(ax)
        assert sum(len(marks.get_offsets()) for marks in ax.collections) < 21_000


def plot_of_a_hostile_group_and_scenario():
    log = Visits.generate(1, 1, 10, policy=Policy([Group(HOSTILE)]))
    return log.compare({HOSTILE: {"desks": 1}}, by="group", within=5).plot()


@pytest.mark.parametrize(
    "plot",
    [
        lambda: scene(3)["boat"].plot(seats=2),
        lambda: scene(3)["news"].plot(),
        lambda: scene(0)["waits"].plot("length"),
        plot_of_a_hostile_group_and_scenario,
    ],
    ids=["names on ticks", "name in the title", "nothing to show", "names in the legend"],
)
def test_any_text_can_be_rendered(plot):
    """matplotlib reads $...$ as a formula, and refuses a bad one, only when it renders."""
    ax = plot()
    ax.figure.canvas.draw()
    check_labelled(ax)


def test_a_group_has_one_colour_on_the_axes_that_were_given():
    plots_of_groups = [(name, kind) for name, kind in PLOTS if name in ("queue", "waits")]
    _, axes = plt.subplots(len(plots_of_groups))
    pairs = set()
    for (name, kind), ax in zip(plots_of_groups, axes, strict=True):
        assert scene(200)[name].plot(kind, ax=ax) is ax
        pairs |= set(legend_colours(ax).items())
    assert len(pairs) == len({colour for _, colour in pairs}) == 3


def test_plots_show_the_data():
    queue = clinic_queue(DAY)
    queue.join_many(["01/01/1990", "02/01/1990", "01/01/2015", "01/01/2016"])
    queue.serve()

    def bars(kind):
        return [(round(bar.get_center()[0]), bar.get_height()) for bar in queue.plot(kind).patches]

    assert bars("waiting") == [(3, 1), (28, 2)]
    assert bars("overtaken") == [(2, 0), (3, 1), (28, 2)]
    assert queue.plot().collections[1].get_offsets().tolist() == [[28, 0], [28, 1]]
    assert scene(10)["boat"].plot(seats=4).lines[0].get_xdata() == [4.5, 4.5]
    news = scene(10)["news"]
    assert news.plot().collections[1].get_offsets().tolist() == [[news[0].deaths, news[0].shock]]


def test_a_few_long_waits_do_not_stretch_an_axis():
    arrived = np.datetime64("2024-01-01T08:00") + np.arange(100).astype("m8[m]")
    arrived[-1] += np.timedelta64(5, "h")
    waits = np.r_[np.arange(99) % 20, 2000].astype("m8[m]")
    log = Visits.from_frame({"arrived": arrived, "called": arrived + waits}, errors="keep")
    ax = log.plot("wait")
    assert ax.get_xlim() == pytest.approx((0, 19 * 1.05))
    assert ax.get_xlabel() == "Wait (minutes); 1 waited longer, up to 2,000"
    for ax in log.plot("hour"), log.plot("load").figure.axes[-1]:
        assert 17 < ax.get_ylim()[1] < 25
        assert any(line.get_marker() == "^" for line in ax.lines)
    assert log.plot("wait", within=60).get_xlim() == (0, 63)


def test_a_lone_group_has_no_legend_and_by_draws_a_line_for_each_value():
    log = Visits.generate(3, 10, 10).replay(2)
    for kind in "wait", "hour", "length":
        assert log.plot(kind, within=5).get_legend() is None
    assert [text.get_text() for text in log.plot(within=5).texts] == ["target (5 min)"]
    for kind in "wait", "hour":
        ax = log.plot(kind, by="weekday", lang="pt")
        assert list(legend_colours(ax)) == ["segunda", "terça", "quarta"]
    drawn = np.concatenate([line.get_ydata() for line in ax.lines if line.get_marker() == "o"])
    assert drawn == pytest.approx(log.stats(["weekday", "hour"]).to_dict()["p90"])
    with pytest.raises(ValueError, match="would draw 72 lines"):
        log.plot(by=["day", "hour"])
    with pytest.raises(ValueError, match='only "wait" and "hour" take `by`'):
        log.plot("heatmap", by="group")


def test_the_heatmap_writes_each_share_in_its_cell():
    log = Visits.generate(2, {"08:00": 30, "10:00": 2, "11:00": 0}, 10).replay(5)
    table = log.stats(["weekday", "hour"], 3).to_pandas()
    cells = {text.get_position(): text.get_text() for text in log.plot("heatmap", within=3).texts}
    assert cells == {
        (row["hour"] + 0.5, row["weekday"] == "Tuesday"): (
            "·" if row["count"] < 5 else f"{100 * row['within']:.0f}"
        )
        for _, row in table.iterrows()
    }
    assert "·" in cells.values()
    assert "Arrivals" in Visits.generate(2, 5, 10).plot("heatmap").get_title()


def test_the_plot_of_load_has_the_panels_that_the_log_supports():
    people = Visits.generate(2, {"08:00": 30, "11:00": 0}, 10)
    log = people.replay(6)
    _, (given, other) = plt.subplots(2)
    assert log.plot("load", given) is given
    _, _, desks, waits = given.figure.axes
    table = log.load().to_dict()
    assert [bar.get_height() for bar in given.patches] == table["arrivals"]
    assert [bar.get_height() for bar in desks.patches] == table["desks"] + table["busy"]
    assert waits.lines[0].get_ydata()[8:11].tolist() == log.stats("hour").to_dict()["p90"]
    assert not other.has_data()
    no_ends = Visits.from_frame(log.to_pandas()[["arrived", "called"]])
    assert [len(each.plot("load").figure.axes) for each in (people, no_ends)] == [1, 2]


def test_bad_arguments_open_no_figure():
    things = scene(1)
    with pytest.raises(ValueError, match="'ahead', 'overtaken', 'waiting'"):
        things["queue"].plot("pie")
    with pytest.raises(ValueError, match="0 or more"):
        things["boat"].plot(seats=-1)
    with pytest.raises(TypeError, match="one matplotlib Axes, not list"):
        things["news"].plot(ax=[])
    assert not plt.get_fignums()


@pytest.mark.parametrize("size", [0, 3, 30_000])
def test_html_is_bounded_and_escaped(size):
    things = scene(size)
    results = [things["queue"].stats(), things["waits"].stats()]
    if size > 0:
        results.append(things["queue"].explain(1))
    for thing in [*things.values(), *results]:
        html = thing._repr_html_()
        assert len(html) < 8000
        assert "<script" not in html
    assert ("&lt;script&gt;" in things["queue"]._repr_html_()) == (size > 0)
    assert ("29,990 more" in things["boat"]._repr_html_()) == (size == 30_000)


def test_the_html_of_no_shows_and_of_a_policy_by_age():
    queue = clinic_queue(DAY, policy=Policy.brazil())
    queue.no_show(queue.join(DAY))
    assert "0 left, 1 no-show" in queue._repr_html_()
    assert ">age 80 or over<" in queue.policy._repr_html_()


def test_waits_start_at_zero_on_their_axis():
    service = [1] * 18 + [61, 1]
    waits = clinic_queue.simulate(DAY, [DAY] * 20, range(20), service)
    assert (sorted(waits.wait)[-2:], waits.plot().get_xlim()[0]) == ([0, 60], 0)


def highest(ax):
    heights = []
    for area in ax.collections:
        heights += [path.vertices[:, 1].max() for path in area.get_paths()]
    return max(heights)


def test_a_brief_peak_of_the_queue_is_drawn():
    arrivals = np.r_[np.arange(5000) * 10.0, [20_003.3] * 7]
    assert highest(clinic_queue.simulate(DAY, [DAY] * 5007, arrivals, 0.01).plot("length")) == 6
    # Spread over days, over a month and over a century.
    for scale in 0.1, 1, 1000:
        came = np.datetime64("2024-01-01T08:00") + (arrivals * scale * 60).astype("m8[s]")
        run = Visits.from_frame({"arrived": came}).replay(1, service=0.01)
        assert highest(run.plot("length")) == 6


def test_each_of_many_groups_keeps_a_colour_of_its_own():
    plain_names = [f"g{number}" for number in range(26)]
    names = [HOSTILE, "_hidden", "general", "green", *plain_names]
    policy = Policy(Group(name, max_age=3 * place + 2) for place, name in enumerate(names))
    run = Visits.generate(1, 60, 3, policy=policy).replay(2)
    one_of_each_group = days_before((np.arange(30) * 3 + 1) * 365)
    queue = clinic_queue.from_frame({"born": one_of_each_group}, DAY, policy=policy)
    colours = legend_colours(run.plot("wait"))
    assert len(set(colours.values())) == 30
    for ax in run.plot("length"), run.plot("hour"), queue.plot("ahead"), queue.plot("waiting"):
        assert legend_colours(ax) == colours
    for thing in policy, queue.stats(), run.stats("group"):
        html = thing._repr_html_().lower()
        assert "<script" not in html
        for name in plain_names:
            assert f'{colours[name]}">●</span>&nbsp;{name}<' in html


def has_a_line_at(ax, value):
    level = [value, value]
    return any(level in (list(line.get_xdata()), list(line.get_ydata())) for line in ax.lines)


@pytest.mark.parametrize(("days", "tick"), [(0, "1.0"), (1, "09:00"), (40, "10/01")])
def test_every_plot_of_visits_has_labels_and_a_target(days, tick):
    log = Visits.generate(days, {"07:00": 20, "12:00": 0}, 10, policy=Policy.brazil())
    run = log.replay(3, patience=60)
    scenarios = {HOSTILE: {"desks": 3}, "four": {"desks": 4}}
    assert tick in tick_labels(run.plot("length"))
    run.plot("load").figure.canvas.draw()
    for ax in (
        run.plot("length"),
        log.plot("length"),
        run.plot("heatmap"),
        log.compare(scenarios).plot(),
    ):
        check_labelled(ax)

    with_targets = [run.plot("wait", within=30), run.plot("hour", within=30)]
    for by in "group", "day", ["weekday", "hour"]:
        with_targets.append(log.compare(scenarios, by=by, within=30).plot(share=0.3))
    for ax in with_targets:
        check_labelled(ax)
        if days > 0:
            assert has_a_line_at(ax, 30)

    for thing in run, run.stats(["day", "hour"]), log.compare(scenarios, within=30):
        html = thing._repr_html_()
        assert len(html) < 40_000
        assert "<script" not in html


def test_without_within_each_group_has_the_line_of_its_target():
    policy = Policy([Group("old", min_age=60, target=15), Group("rest", target=500)])
    ax = Visits.generate(1, 2, 10, policy=policy).replay(1).plot("wait")
    assert has_a_line_at(ax, 15)
    assert has_a_line_at(ax, 500)
    assert ax.get_xlim() == (0, 525)
    assert "targets" in legend_colours(ax)


def test_a_comparison_over_many_hours_has_an_axis_of_hours():
    comparison = Visits.generate(1, 10, 5).compare({"one": {"desks": 1}}, by="hour", within=5)
    assert {"00:00", "12:00"} <= set(tick_labels(comparison.plot()))
    with pytest.raises(ValueError, match="share must be from 0 to 1"):
        comparison.plot(share=90)


def test_a_figure_is_shown_with_its_interval_and_a_long_table_is_cut():
    log = Visits.generate(7, 6, 10)
    lines = repr(log.compare({"one": {"desks": 1}, "two": {"desks": 2}}, within=5)).splitlines()
    assert re.search(r"\d% \([\d.]+ to [\d.]+\) .* \+0\.0%$", lines[2])
    assert re.search(r"\+[\d.]+% \(\+[\d.]+ to \+[\d.]+\)$", lines[3])
    by_hour = log.stats(["day", "hour"])
    assert repr(by_hour).endswith(f"... and {len(by_hour) - 60} more")


def test_the_curve_of_waits_counts_those_who_were_never_called():
    log = Visits.from_frame(
        {"arrived": ["1/1/2024 08:00"] * 4, "called": ["8:10", "8:20", None, None]}
    )
    assert log.plot().lines[0].get_xydata().tolist() == [[0, 0], [10, 25], [20, 50], [20, 50]]
    assert log.plot("hour").lines[0].get_ydata()[8] == 19


@cache
def calibrated():
    log = Visits.generate(9, {"07:00": 20, "12:00": 0}, 10, policy=Policy.brazil())
    return log.replay(4, pause=2, patience=60).calibrate(7.5)


def test_the_fit_plots_each_day_as_recorded_and_as_replayed():
    log = calibrated()
    recorded, replayed = (line.get_ydata() for line in log.plot("fit").lines)
    assert recorded / 100 == pytest.approx(log.stats("day", 7.5).to_dict()["within"])
    overall = np.average(replayed, weights=log.stats("day").to_dict()["count"]) / 100
    assert overall == pytest.approx(log.fit.to_dict()["within"][1])
    with pytest.raises(ValueError, match="calibrate"):
        log.replay().plot("fit")
    with pytest.raises(ValueError, match=r"the fit is for 7\.5 min"):
        log.plot("fit", within=30)


def texts_of(ax):
    legend = [text.get_text() for text in ax.get_legend().get_texts()] if ax.get_legend() else []
    return [ax.get_title(), ax.get_xlabel(), ax.get_ylabel(), *legend]


def test_every_plot_is_in_portuguese_too():
    log = calibrated()
    scenarios = {"general": {}, "80+": {"extra": 1}}
    own = Policy([Group("80+", min_age=80), Group("general")]).alternating(2, 1)
    plots = [partial(scene(3)[name].plot, argument) for name, argument in PLOTS if argument]
    plots.append(scene(3)["news"].plot)
    kinds = "wait", "length", "hour", "heatmap", "fit"
    plots += [partial(log.plot, kind, within=7.5) for kind in kinds]
    plots += [log.replay(1000, policy=own).plot, log.compare(scenarios, by="group").plot]
    english, portuguese = plt.subplots(2)[1]
    for plot in plots:
        in_both = set(texts_of(plot(ax=english))) & set(texts_of(plot(ax=portuguese, lang="pt")))
        assert in_both <= {"80+"}
        english.clear()
        portuguese.clear()

    ax = log.compare(scenarios, by="weekday", within=7.5).plot(lang="pt")
    assert texts_of(ax)[1:4] == ["Dia da semana", "Chamados em até 7,5 min (%)", "general"]
    assert tick_labels(ax)[0] == "segunda"
    assert ax.yaxis.get_major_formatter()(1234.5) == "1.234,5"
    with pytest.raises(ValueError, match='"en" or "pt"'):
        log.plot(lang="fr")


def test_every_phrase_has_a_translation():
    package = Path(suavez.__file__).parent
    phrases = set()
    for source in {*package.rglob("*.py")} - {*package.glob("grading/**/*.py")}:
        for call in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "say":
                phrase = call.args[0]
                choices = (
                    [phrase.body, phrase.orelse] if isinstance(phrase, ast.IfExp) else [phrase]
                )
                phrases |= {each.value for each in choices if isinstance(each, ast.Constant)}
    assert len(phrases) > 30
    assert phrases <= set(Writer.phrases)
    for policy in Policy.fifo(), Policy.brazil(), Policy.manchester(), Policy.exercise():
        assert policy._title(_words.Words("pt")) in _words._PHRASES.values()
