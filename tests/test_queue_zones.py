"""A live queue whose times have zones. It keeps the clock of the first."""

import pickle
from datetime import UTC, date, datetime, time
from pathlib import Path

import pandas as pd
import pytest
from support import through_a_pickle

from suavez import InputError, Policy, Visits, clinic_queue

DAY = date(2024, 10, 1)
BORN = "01/01/1990"


def joined_at(at):
    queue = clinic_queue(DAY, policy=Policy.fifo())
    queue.join(BORN, at=at)
    return queue


@pytest.mark.parametrize("carry", [lambda queue: queue, clinic_queue.copy, through_a_pickle])
@pytest.mark.parametrize("joined", ["08:00-03:00", "2024-10-01T08:00-03:00"])
@pytest.mark.parametrize(
    "served",
    [
        "11:10Z",
        "2024-10-01T11:10Z",
        "08:10",
        time(11, 10, tzinfo=UTC),
        datetime(2024, 10, 1, 11, 10, tzinfo=UTC),
    ],
)
def test_a_wait_has_its_true_length(carry, joined, served):
    queue = carry(joined_at(joined))
    queue.finish(queue.serve(at=served), at="12:15+01:00")
    table = queue.to_visits().to_dict()
    assert (table["arrived"], table["wait"]) == ([datetime(2024, 10, 1, 8)], [10])
    assert table["service"] == [5]


def test_a_pinned_queue_keeps_its_zone():
    queue = pickle.loads((Path(__file__).parent / "pickles/5/clinic_queue.pickle").read_bytes())
    assert queue == joined_at("08:00-03:00")
    queue.serve(at="11:10Z")
    assert queue.to_visits().to_dict()["wait"] == [10]


def test_a_time_of_day_that_is_past_midnight_in_its_own_zone():
    queue = joined_at("22:00-03:00")
    queue.serve(at="01:10Z")
    assert queue.to_visits().to_dict()["wait"] == [10]


@pytest.mark.parametrize(
    "column", [list, lambda texts: pd.to_datetime(texts, utc=True)], ids=["text", "array"]
)
def test_columns_of_times(column):
    queue = clinic_queue.from_frame(
        {"born": [BORN] * 2, "at": ["2024-10-01 08:00-03:00", "2024-10-01 11:05Z"]}, DAY, at="at"
    )
    queue.join_many([BORN] * 2, at=column(["2024-10-01 11:10+00:00", "2024-10-01 12:15+01:00"]))
    queue.join(BORN, at="11:20Z")
    assert [at.time() for at in queue.to_dict()["arrived"]] == [time(8, 5 * n) for n in range(5)]


@pytest.mark.parametrize("method", ["serve", "leave", "no_show", "update"])
def test_any_first_time_sets_the_zone(method):
    queue = joined_at(None)
    flags = {"flags": None} if method == "update" else {}
    getattr(queue, method)(1, at="08:00-03:00", **flags)
    queue = through_a_pickle(queue)
    queue.join(BORN, at="11:10Z")
    assert queue.to_dict()["arrived"][1].time() == time(8, 10)


def test_a_question_or_a_refused_call_sets_no_zone():
    queue = joined_at(None)
    queue.ahead(BORN, at="11:00Z")
    with pytest.raises(InputError):
        queue.join_many([BORN] * 2, at=["11:00Z", "10:00Z"])
    queue.join(BORN, at="08:00-03:00")
    assert queue.to_dict()["arrived"][1].time() == time(8)


def test_an_estimate_is_from_the_same_instant():
    history = Visits.generate(5, {"08:00": 5, "12:00": 0}, 10)
    queue = joined_at("08:00-03:00")
    quotes = [queue.estimate(1, history, {"09:00": 1}, at=at) for at in ("11:10Z", "08:10")]
    assert quotes[0] == quotes[1]
    assert quotes[0].median >= 50


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("08:00", "11:10Z", "give the local time without it"),
        ("2024-10-01 08:00", "2024-10-01 11:10Z", "give the local time without it"),
        ("08:00-03:00", "2024-10-01 11:10", "give it its zone"),
    ],
)
def test_a_zone_on_only_some_times_is_refused(first, second, words):
    queue = joined_at(first)
    with pytest.raises(InputError, match=words):
        queue.serve(at=second)
    with pytest.raises(InputError, match=f"row 0: .*{words}"):
        queue.join_many([BORN], at=[second])
    assert queue == joined_at(first)


@pytest.mark.parametrize(
    ("called", "words"), [("11:10Z", "take the zone off"), ("07:50", "before the arrival")]
)
def test_a_queues_table_with_a_call_that_cannot_be_its_own(called, words):
    table = {"born": [BORN], "state": ["served"], "arrived": ["08:00"], "called": [called]}
    with pytest.raises(InputError, match=words):
        clinic_queue.from_frame(table, DAY, at="arrived")
