"""Waits and services that the rest of the log belies."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from doubting import DAY, MINUTE, column, doubted_column, doubted_rows, month

from suavez import InputError, Visits


def test_a_call_just_before_its_arrival_across_midnight():
    frame = {"arrived": ["23:40", "00:02", "00:05"], "called": ["23:50", "23:59", "00:20"]}
    assert doubted_rows("the wait lasts 24 hours", frame, date=DAY) == [1]


@pytest.mark.parametrize("slips", [[7], list(range(0, 500, 12))])
@pytest.mark.parametrize("name", ["called", "ended"])
def test_an_afternoon_typed_as_the_small_hours(name, slips):
    clean = month() + timedelta(hours=5)
    frame = clean.apply(lambda times: times.dt.strftime("%H:%M")).assign(
        day=clean["arrived"].dt.date
    )
    frame.loc[slips, name] = [f"00:{10 + place}" for place in range(len(slips))]
    words = "at 00:10:00 would be on the next day"
    assert doubted_rows(words, frame, date="day") == slips


def test_a_lone_call_typed_as_the_small_hours():
    frame = {"arrived": ["13:05"], "called": ["01:00"], "ended": ["13:20"]}
    assert doubted_rows("would be on the next day, after 12 hours", frame, date=DAY) == [0]


@pytest.mark.parametrize("size", [30, 300, 30_000])
def test_a_wards_long_stays_are_no_mistake(size):
    rng = np.random.default_rng(size)
    minutes = np.timedelta64(1, "m")
    arrived = np.datetime64("2024-01-01T00:00") + rng.integers(0, 500_000, size) * minutes
    called = arrived + rng.lognormal(4, 1, size).astype(int) * minutes
    stays = rng.lognormal(7, 1.2, size).astype(int)
    frame = {"arrived": arrived, "called": called, "ended": called + stays * minutes}
    assert max(column("service", frame)) == stays.max() > 5 * 1440


def test_a_service_that_disagrees_with_the_times():
    frame = {"arrived": ["8:00"] * 2, "called": ["8:05"] * 2, "ended": ["8:08"] * 2}
    words = "disagree.* divide seconds"
    assert doubted_rows(words, frame | {"service": [3.9, 180]}, date=DAY) == [1]
    assert doubted_column(words, frame | {"service": [170, 180]}, date=DAY) == [0, 1]


def at_desks(desks=2):
    """A clean log of mornings, in which each desk serves one person at a time."""
    frames = []
    for desk in range(desks):
        log = Visits.generate(10, {"08:00": 5, "12:00": 0}, [4, 7, 9, 12, 18], seed=desk)
        frames.append(log.replay(1).to_pandas()[["arrived", "called", "ended"]].assign(desk=desk))
    return pd.concat(frames, ignore_index=True)


def minutes_served(frame):
    return (frame["ended"] - frame["called"]) / MINUTE


@pytest.mark.parametrize("desks", [1, 3])
def test_a_service_in_seconds_while_its_desk_goes_on_calling(desks):
    frame = at_desks(desks)
    frame["service"] = 60 * minutes_served(frame)
    rows = doubted_column("in seconds.* divide it by 60", frame, ended=None)
    assert len(rows) == len(Visits.from_frame(frame, ended=None, desk=None)) == len(frame)


@pytest.mark.parametrize("one_in", [8, 40])
@pytest.mark.parametrize("closed_at", ["14:00:00", "20:00:00"])
@pytest.mark.parametrize("options", [{}, {"desk": None}, {"ended": None, "service": "minutes"}])
def test_tickets_that_the_system_closed(one_in, closed_at, options):
    frame = at_desks()
    frame.loc[::one_in, "ended"] = frame["called"].dt.normalize() + pd.Timedelta(closed_at)
    frame.loc[one_in, "called"] = pd.NaT
    frame["minutes"] = minutes_served(frame)
    with pytest.raises(InputError, match=f"ends at {closed_at}.* blank those ends") as caught:
        Visits.from_frame(frame, **options)
    # With no ends, nothing says when the one who was never called left.
    expected = [row for row in frame.index[::one_in] if row != one_in or "ended" not in options]
    assert caught.value.rows == expected


def test_a_ticket_that_its_desk_closed_late():
    frame = at_desks()
    frame.loc[[3, 50], "ended"] += timedelta(hours=2)
    assert doubted_rows("the same desk goes on calling", frame) == [3, 50]
    frame.loc[[3, 50], "ended"] = pd.NaT
    assert len(Visits.from_frame(frame)) == len(frame)


def test_a_name_for_no_desk():
    frame = at_desks()
    frame["desk"] = frame["desk"].map({0: "Ana", 1: "Bia"})
    frame.loc[::10, ["called", "desk"]] = pd.NaT, "NO_SERVER"
    assert len(Visits.from_frame(frame)) == len(frame)
    frame.loc[1, "desk"] = "NO_SERVER"
    doubted_column(r'missing=\["NO_SERVER"\]', frame)
    assert set(column("desk", frame, missing="NO_SERVER")) == {"Ana", "Bia", None}


def test_desks_that_overlap_with_no_fault():
    frame = at_desks(6)
    frame["service"] = minutes_served(frame)
    shared_name = frame.assign(desk="Recepção")
    sees_several = shared_name.assign(service=10 * frame["service"])
    rounded = frame.assign(called=frame["called"].dt.round("5min") + 3 * MINUTE)
    for each in shared_name, sees_several, rounded:
        assert len(Visits.from_frame(each, ended=None)) == len(frame)
