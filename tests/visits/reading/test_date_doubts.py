"""Dates, clocks and zones that could be read wrongly, and days that are there twice."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from itertools import product

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from doubting import DAY, column, doubted, doubted_column, doubted_rows, month

from suavez import InputError, Visits


@pytest.mark.parametrize("stand_in", ["1900-01-01", "1899-12-30", "1970-01-01", "2026-05-05"])
def test_a_date_replaces_a_stand_in(stand_in):
    clean = month()
    frame = clean.apply(lambda times: pd.Timestamp(stand_in) + (times - times.dt.normalize()))
    frame["day"] = clean["arrived"].dt.date
    assert Visits.from_frame(frame, date="day").to_dict() == Visits.from_frame(clean).to_dict()


def test_stand_ins_past_midnight_and_without_a_date():
    frame = {
        "arrived": ["1900-01-01 23:50", "1900-01-01 23:55"],
        "called": ["1900-01-01 00:10", "1900-01-02 00:15"],
        "ended": ["1900-01-02 00:20", "1900-01-01 00:30"],
    }
    table = Visits.from_frame(frame, date=DAY).to_dict()
    assert (table["wait"], table["service"]) == ([20, 20], [10, 15])
    doubted_column("time of day with no date", {"arrived": ["8:00"]})
    doubted_column("01/01/1900.* name the column of dates", {"arrived": frame["arrived"]})


def test_a_date_that_timestamps_contradict():
    frame = {"arrived": ["01/10/2024 23:00", "02/10/2024 01:00"]}
    assert doubted_rows("own date, 02/10/2024, is not", frame, date=DAY) == [1]
    assert column("arrived", frame, date=DAY, errors="keep")[1] == datetime(2024, 10, 2, 1)
    doubted_column("leave `date` out", month(), date=DAY)


def test_dates_that_may_be_month_first():
    stamps = {"arrived": [f"11/{day}/2019 8:00 AM" for day in (1, 2, 3)]}
    apart = {"arrived": ["8:00"] * 3, "d": ["11/1/2019", "11/4/2019 0:00", "11052019"]}
    for frame, options in (stamps, {}), (apart, {"date": "d"}):
        assert doubted_column("pass month_first=True", frame, **options) == [0, 1, 2]
        arrivals = column("arrived", frame, month_first=False, **options)
        assert arrivals[0] == datetime(2019, 1, 11, 8)
        arrivals = column("arrived", frame, month_first=True, **options)
        assert {arrival.month for arrival in arrivals} == {11}

    frame = {"arrived": ["11/13/2019 8:00"], "called": ["2019-11-13 8:05"], "b": ["12/1/1959"]}
    table = Visits.from_frame(frame, born="b", month_first=True).to_dict()
    assert (table["wait"], table["age"]) == ([5], [59])
    doubted_column("only if the month comes first; pass month_first=True", frame)
    one_slip = {"arrived": ["01/10/2024 8:00", "02/10/2024 8:00", "10/13/2024 8:00"]}
    assert doubted(r"Bad rows.*\n.*no month 13.* pass month_first=True", one_slip) == [2]
    with pytest.raises(InputError, match="no month 13, and dates are month first"):
        Visits.from_frame({"arrived": ["13/11/2019 8:00"]}, month_first=True)


@pytest.mark.parametrize(
    "days",
    [
        ["01/11/2019", "02/11/2019", "11/11/2019"],
        ["2019-01-11", "2019-02-11", "2019-03-11"],
        ["11/01/2019", "11/02/2019", "13/02/2019"],
        ["05/03/2019", "05/10/2019"],
    ],
)
def test_dates_that_leave_no_doubt(days):
    assert len(Visits.from_frame({"arrived": [f"{day} 8:00" for day in days]})) == len(days)


@pytest.mark.parametrize(
    ("names", "days", "words"),
    [
        (["ended"], 30, "the service lasts 30 days"),
        (["ended"], 1, "the service lasts 24 hours"),
        (["arrived"], -3650, "the wait lasts 3,650 days"),
        (["called", "ended"], 1, "the wait lasts 2. hours"),
        (["arrived", "called", "ended"], -365, "2023, far from the rest"),
    ],
)
def test_a_mistyped_date(names, days, words):
    frame = month()
    frame.loc[[7, 70], names] += timedelta(days)
    assert doubted_rows(f"2 rows, such as row 7: .*{words}", frame) == [7, 70]


@pytest.mark.parametrize("library", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("zone", [UTC, timezone(timedelta(hours=-3))])
def test_one_column_with_no_zone(library, zone):
    arrived = datetime(2024, 10, 1, 8)
    called = datetime(2024, 10, 1, 8, 10, tzinfo=zone)
    one = library({"arrived": [arrived], "called": [called]})
    doubted_column("no time zone in `arrived`", one)
    both = library({"arrived": [arrived.replace(tzinfo=zone)], "called": [called]})
    assert column("wait", both) == [10]


def test_zones_on_times_of_day():
    frame = {
        "arrived": ["08:00-03:00", "22:00-03:00"],
        "called": ["11:10Z", time(1, 5, tzinfo=UTC)],
    }
    table = Visits.from_frame(frame | {"ended": ["08:15", "22:30"]}, date=DAY).to_dict()
    assert (table["wait"], table["service"]) == ([10, 5], [5, 25])
    for called in "11:10Z", "2024-10-01T11:10Z":
        frame = {"arrived": ["08:00"], "called": [called]}
        doubted_column("no time zone in `arrived`", frame, date=DAY)


@pytest.mark.parametrize("name", ["arrived", "called", "ended"])
@pytest.mark.parametrize(
    ("write", "day"),
    [
        *product(
            [
                lambda clock: clock,
                lambda clock: f"{clock:%H:%M}",
                lambda clock: timedelta(hours=clock.hour, minutes=clock.minute),
            ],
            [DAY, date(1899, 12, 30), date(1900, 1, 1)],
        ),
        (lambda clock: datetime.combine(date(1899, 12, 31), clock), DAY),
    ],
)
def test_a_cell_with_a_date_among_times_of_day(name, day, write):
    minutes = {"arrived": [0, 1, 2], "called": [5, 15, 25], "ended": [15, 25, 30]}
    frame = {each: [write(time(8, minute)) for minute in minutes[each]] for each in minutes}
    expected = Visits.from_frame(frame, date=DAY).to_dict()
    frame[name][1] = datetime.combine(day, time(8, minutes[name][1]))
    assert Visits.from_frame(frame, date=DAY).to_dict() == expected


def test_a_cell_among_times_of_day_may_have_the_wrong_date():
    frame = {"arrived": ["8:00"] * 3, "called": [time(8, 5), datetime(2024, 11, 1, 8, 9), "8:20"]}
    assert doubted_rows("the wait lasts 31 days", frame, date=DAY) == [1]


def test_a_night_shift_that_stops_at_midnight_is_refused():
    log = Visits.from_frame({"arrived": ["01:00"], "service": [5]}, date=DAY)
    night = {"22:00": 2, "06:00": 0}

    def refused(call, *arguments, **options):
        with pytest.raises(
            InputError, match='add "00:00": 2 for a night shift, or else "00:00": 0'
        ):
            call(*arguments, **options)

    refused(log.replay, night)
    refused(log.replay, dict(sorted(night.items())))
    refused(log.replay, {"mon-sun": night})
    refused(log.replay, 1, extra=night)
    refused(log.compare, {"night": {"desks": night}})
    refused(Visits.generate, 1, night, service=5)
    refused(log.replay, {"08:00": 2, "02:00": 0})
    refused(log.replay, {"07:00": 4, "19:00": 2})
    assert log.replay({"00:00": 2} | night).to_dict()["wait"] == [0]
    assert log.replay({"00:00": 0} | night).to_dict()["wait"] == [21 * 60]
    assert log.replay({"07:00": 4}).to_dict()["wait"] == [6 * 60]
    assert log.replay({"06:00": 0, "07:00": 4}).to_dict()["wait"] == [6 * 60]


def a_week():
    run = Visits.generate(7, {"08:00": 8, "17:00": 0}, 10).replay({"08:00": 2}, patience=20)
    return run.to_pandas()[["arrived", "called", "ended"]]


@pytest.mark.parametrize("errors", ["raise", "drop", "keep"])
def test_a_twelve_hour_clock_is_a_fault_of_the_column(errors):
    table = a_week()
    written = table.apply(lambda times: times.dt.strftime("%I:%M")).assign(
        day=table["arrived"].dt.date
    )
    with pytest.raises(InputError, match="twelve-hour clock"):
        Visits.from_frame(written, date="day", errors=errors)
    market = Visits.generate(7, {"01:00": 8, "13:00": 0}, 10)
    assert len(Visits.from_frame(market.to_dict(), errors=errors)) == len(market)


def test_days_that_two_exports_both_have():
    table = a_week()
    twice = pd.concat([table, table[table["arrived"].dt.day > 5]])
    with pytest.raises(InputError, match="an earlier row has the same times") as caught:
        Visits.from_frame(twice)
    assert caught.value.rows == list(range(len(table), len(twice)))
    assert Visits.from_frame(twice, errors="drop").to_dict() == Visits.from_frame(table).to_dict()
    # Some come and go together, as families do.
    assert len(Visits.from_frame(pd.concat([table, table[::3]]))) > len(table)
