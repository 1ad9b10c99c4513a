"""Plots and HTML."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from support import DAY

from suavez import Group, Policy, Visits, clinic_queue, lifeboat, sbc

HOSTILE = "<script>$\\bad{$ & _x"


def scene(size):
    rng, names = np.random.default_rng(size), [HOSTILE + "x" * 200] * size
    births, numbers = np.datetime64(DAY) - rng.integers(0, 36_000, size), rng.integers(0, 90, size)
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


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("size", [0, 1, 10, 30_000])
def test_every_plot_draws_with_labels_and_a_bounded_number_of_marks(size):
    things = scene(size)
    for name, argument in PLOTS:
        ax = things[name].plot(argument)
        ax.figure.canvas.draw()
        assert all([ax.get_title(), ax.get_xlabel(), ax.get_ylabel()])
        assert sum(len(marks.get_offsets()) for marks in ax.collections) < 21_000


def test_a_group_has_one_colour_on_the_axes_that_were_given():
    things, colours = scene(200), set()
    for (name, kind), ax in zip(PLOTS[:5], plt.subplots(5)[1], strict=True):
        assert things[name].plot(kind, ax=ax) is ax
        legend = ax.get_legend()
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=True):
            colour = handle.get_color() if kind == "wait" else handle.get_facecolor()
            colours.add((text.get_text(), to_hex(colour)))
    assert len(colours) == len({colour for _, colour in colours}) == 3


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


def test_a_long_tail_of_waits_gets_a_log_scale():
    def scale(delay):
        service = [1] * 18 + [delay, 1]
        return clinic_queue.simulate(DAY, [DAY] * 20, range(20), service).plot().get_xscale()

    assert (scale(5), scale(500)) == ("linear", "symlog")


def test_bad_arguments_open_no_figure():
    things = scene(1)
    with pytest.raises(ValueError, match="'ahead', 'overtaken', 'waiting'"):
        things["queue"].plot("pie")
    with pytest.raises(ValueError, match="0 or more"):
        things["boat"].plot(seats=-1)
    assert not plt.get_fignums()


@pytest.mark.parametrize("size", [0, 3, 5000])
def test_html_is_bounded_and_escaped(size):
    things = scene(size)
    results = [things["queue"].stats(), things["waits"].stats()]
    results += [things["queue"].explain(1)] if size else []
    for thing in [*things.values(), *results]:
        html = thing._repr_html_()
        assert len(html) < 8000
        assert "<script" not in html
    assert ("&lt;script&gt;" in things["queue"]._repr_html_()) == (size > 0)
    assert ("4,990 more" in things["boat"]._repr_html_()) == (size == 5000)


def test_waits_start_at_zero_on_their_axis():
    service = [1] * 18 + [61, 1]
    waits = clinic_queue.simulate(DAY, [DAY] * 20, range(20), service)
    assert (sorted(waits.wait)[-2:], waits.plot().get_xlim()[0]) == ([0, 60], 0)


def highest(ax):
    return max(path.vertices[:, 1].max() for area in ax.collections for path in area.get_paths())


def test_a_brief_peak_of_the_queue_is_drawn():
    arrivals = np.r_[np.arange(5000) * 10.0, [20_003.3] * 7]
    assert highest(clinic_queue.simulate(DAY, [DAY] * 5007, arrivals, 0.01).plot("length")) == 6
    for minutes in 0.1, 1, 1000:
        came = np.datetime64("2024-01-01T08:00") + (arrivals * minutes * 60).astype("m8[s]")
        assert (
            highest(Visits.from_frame({"arrived": came}).replay(1, service=0.01).plot("length"))
            == 6
        )


def legend_colours(ax):
    legend = ax.get_legend()
    return {
        text.get_text(): to_hex(
            handle.get_color() if hasattr(handle, "get_xdata") else handle.get_facecolor()
        )
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=True)
    }


def test_each_of_many_groups_keeps_a_colour_of_its_own():
    names = [HOSTILE, "_hidden", "general", "green", *(f"g{n}" for n in range(26))]
    policy = Policy(Group(name, max_age=3 * place + 2) for place, name in enumerate(names))
    run = Visits.generate(1, 60, 3, policy=policy).replay(2)
    births = np.datetime64(DAY) - np.arange(0, 32_800, 100)
    queue = clinic_queue.from_frame({"born": births}, DAY, policy=policy)
    plots = [*map(run.plot, ["wait", "length", "hour"]), *map(queue.plot, ["ahead", "waiting"])]
    first, *others = map(legend_colours, plots)
    plots[0].figure.canvas.draw()
    assert (others, len(set(first.values()))) == ([first] * 4, 30)
    for thing in policy, queue.stats(), run.stats("group"):
        html = thing._repr_html_().lower()
        assert "<script" not in html
        assert all(f'{first[f"g{n}"]}">●</span>&nbsp;g{n}<' in html for n in range(26))


@pytest.mark.parametrize("days", [0, 1, 40])
def test_every_plot_of_visits_draws_with_labels_and_a_target(days):
    log = Visits.generate(days, {"07:00": 20, "12:00": 0}, 10, policy=Policy.brazil())
    run, scenarios = log.replay(3, patience=60), {HOSTILE: {"desks": 3}, "four": {"desks": 4}}
    plots = [run.plot("length"), log.plot("length"), log.compare(scenarios).plot()]
    targeted = [run.plot("wait", within=30), run.plot("hour", within=30)]
    targeted += [
        log.compare(scenarios, by=by, within=30).plot(share=0.3)
        for by in ("group", "day", ["weekday", "hour"])
    ]
    for ax in plots + targeted:
        ax.figure.canvas.draw()
        assert all([ax.get_title(), ax.get_xlabel(), ax.get_ylabel()])
    for ax in targeted * bool(days):
        assert any(
            [30, 30] in (list(line.get_xdata()), list(line.get_ydata())) for line in ax.lines
        )
    ticks = [label.get_text() for label in plots[0].get_xticklabels()]
    assert {0: "1.0", 1: "09:00", 40: "10/01"}[days] in ticks
    for thing in run, run.stats(["day", "hour"]), log.compare(scenarios, within=30):
        assert len(thing._repr_html_()) < 40_000
        assert "<script" not in thing._repr_html_()


def test_the_curve_of_waits_counts_those_who_were_never_called():
    log = Visits.from_frame(
        {"arrived": ["1/1/2024 08:00"] * 4, "called": ["8:10", "8:20", None, None]}
    )
    assert log.plot().lines[0].get_xydata().tolist() == [[0, 0], [10, 25], [20, 50], [20, 50]]
    assert log.plot("hour").lines[0].get_ydata()[8] == 19
