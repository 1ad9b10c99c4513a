"""Frames in and out, and the queue's statistics."""

import sys
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import DAY, days_before

from suavez import InputError, clinic_queue, lifeboat, sbc

each_library = pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
TABLE = {
    "number": [1, 2, 3, 4],
    "name": ["Ana", None, "Caio", "Davi"],
    "born": [date(1990, 1, 1), date(1980, 1, 1), date(2015, 1, 1), date(2016, 1, 1)],
    "age": [28, 38, 3, 2],
    "group": ["general", "general", "child", "child"],
    "ahead": [0, 0, 0, 0],
    "overtaken": [3, 1, 0, 0],
    "state": ["waiting", "left", "served", "waiting"],
    "position": [1, None, None, 0],
}


@pytest.fixture
def queue():
    queue = clinic_queue(DAY)
    queue.join_many(TABLE["born"][:3], TABLE["name"][:3])
    queue.leave(2)
    queue.serve()
    queue.join("01/01/2016", "Davi")
    return queue


def test_the_table(queue):
    assert list(queue.to_dict().items()) == list(TABLE.items())
    assert queue.to_polars().to_dict(as_series=False) == TABLE
    frame = queue.to_pandas().assign(born=lambda df: df.born.dt.date).astype(object)
    assert frame.where(frame.notna(), None).to_dict("list") == TABLE


@pytest.mark.parametrize("is_empty", [False, True])
def test_dtypes(queue, is_empty):
    queue = clinic_queue(DAY) if is_empty else queue
    assert " ".join(dtype.name for dtype in queue.to_pandas().dtypes) == (
        "int64 string datetime64[s] int64 category int64 int64 category Int64"
    )
    assert " ".join(type(dtype).__name__ for dtype in queue.to_polars().dtypes) == (
        "Int64 String Date Int64 Enum Int64 Int64 Enum Int64"
    )


@pytest.mark.parametrize("storage", ["python", "pyarrow"])
def test_names_of_any_length_with_gaps_among_them(storage):
    names = [None if size % 7 in (0, 3) else "é" + "a" * size for size in range(60)]
    queue = clinic_queue.from_frame({"born": ["01/01/1990"] * 60, "name": names}, DAY, name="name")
    assert [ticket.name for ticket in queue] == queue.to_polars()["name"].to_list() == names
    with pd.option_context("mode.string_storage", storage):
        pd.testing.assert_extension_array_equal(
            queue.to_pandas()["name"].array, pd.array(names, dtype="string")
        )


def test_birth_dates_of_a_crowd():
    births = days_before(np.random.default_rng(1).integers(0, 54_000, 100_001))
    assert clinic_queue.from_frame({"born": births}, DAY).to_dict()["born"] == births.tolist()


@pytest.mark.parametrize("export", ["to_dict", "to_pandas", "to_polars"])
def test_what_goes_out_comes_back(export):
    news = sbc()
    boat = lifeboat()
    queue = clinic_queue(DAY, child_max_age=30)
    news.add("raio", 2, 10)
    news.add("fome", 3_100_000, 10.5)
    boat.add("Zé", "M", 7, programmer=True)
    boat.add("Inês", "F", 31, doctor=True)
    queue.join_many(TABLE["born"], TABLE["name"])
    news_frame, boat_frame, queue_frame = (getattr(x, export)() for x in (news, boat, queue))
    assert sbc.from_frame(news_frame) == news
    assert lifeboat.from_frame(boat_frame, doctor="doctor", programmer="programmer") == boat
    assert clinic_queue.from_frame(queue_frame, DAY, name="name", child_max_age=30) == queue
    assert list(boat_frame["name"]) == ["Inês", "Zé"]


@each_library
def test_a_wrong_column_name_lists_the_columns(frame):
    with pytest.raises(InputError, match="no column 'born'; the columns are 'nome', 'data'"):
        clinic_queue.from_frame(frame({"nome": ["Ana"], "data": [DAY]}), DAY)


@each_library
def test_a_blank_age_names_its_row(frame):
    with pytest.raises(InputError, match="row 1: the age is missing"):
        lifeboat.from_frame(frame({"name": ["A", "B"], "sex": ["F", "M"], "age": [0.9, None]}))


def test_what_is_no_frame():
    with pytest.raises(TypeError, match="collect"):
        sbc.from_frame(pl.LazyFrame({"cause": ["raio"]}))
    with pytest.raises(TypeError, match="not list"):
        sbc.from_frame([])
    with pytest.raises(InputError, match="more than one column 'cause'"):
        sbc.from_frame(pd.DataFrame([["a", "b"]], columns=["cause", "cause"]))


def test_statistics(queue):
    queue.join("01/01/1991")
    stats = queue.stats()
    assert (stats.joined, stats.waiting, stats.served, stats.left) == (5, 3, 1, 1)
    assert stats.groups["child"].mean_age == 2.5
    expected = {
        "group": ["child", "elder", "general"],
        "count": [2, 0, 3],
        "mean_age": [2.5, None, 31.0],
        "mean_ahead": [0.0, None, 2 / 3],
        "max_ahead": [0, None, 2],
        "mean_overtaken": [0.0, None, 4 / 3],
        "max_overtaken": [0, None, 3],
    }
    assert stats.to_dict() == stats.to_polars().to_dict(as_series=False) == expected
    assert stats.to_pandas().isna().sum().tolist() == [0, 0, 1, 1, 1, 1, 1]


def test_explanations(queue):
    assert str(queue.explain(4)) == "Ticket 4 (Davi) is next: nobody is ahead."
    assert str(queue.explain(1)) == "Ticket 1 (Ana) has 1 person ahead: 1 child."
    queue.join_many(["01/01/1930", "01/01/1931", "01/01/2000"])
    assert str(queue.explain(7)) == (
        "Ticket 7 has 4 people ahead: 1 child, 2 elders and 1 in the general group."
    )


@pytest.mark.parametrize(
    ("library", "method"),
    [("pandas", "to_pandas"), ("polars", "to_polars"), ("matplotlib.axes", "plot")],
)
def test_a_missing_library_says_what_to_install(queue, monkeypatch, library, method):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, "suavez.notebook._plots", raising=False)
    with pytest.raises(ImportError, match=r'pip install "suavez\[notebook\]"'):
        getattr(queue, method)()


def test_every_queue_lists_the_same_states():
    states = clinic_queue(DAY).to_pandas()["state"].cat.categories
    assert list(states) == ["waiting", "served", "left", "no_show"]
