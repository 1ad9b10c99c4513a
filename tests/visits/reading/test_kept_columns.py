"""The desk and the kept columns, slices of a log, and the rows of an error."""

from datetime import date, datetime, timedelta
from itertools import chain, repeat

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import DAY, through_a_pickle

from suavez import InputError, Policy, Visits, clinic_queue

START = datetime(2024, 1, 1, 8)
TIMES = {
    "arrived": [START + timedelta(minutes=at) for at in (30, 0, 20, 10)],
    "called": [START + timedelta(minutes=at) for at in (34, 1, 23, 12)],
    "service": [5.0, 5.0, 5.0, 5.0],
}
OWN = {
    "unidade": ["Sul", "Centro", None, "Sul"],
    "andar": [2024, None, 3, 2024],
    "sala": [7, 8, 9, 7],
    "taxa": [0.25, 0.125, None, 0.25],
    "pago": [True, None, False, True],
    "marcado": [date(2023, 12, 1), None, date(2023, 1, 5), date(2023, 12, 1)],
    "aviso": [START, START, None, START],
    "atraso": [timedelta(hours=1), None, timedelta(0), timedelta(hours=1)],
    "nada": [None] * 4,
}


def with_pandas(table):
    return pd.DataFrame(table).convert_dtypes()


@pytest.mark.parametrize("library", [dict, with_pandas, pl.DataFrame, pa.table])
def test_kept_columns_keep_their_values_and_come_last(library):
    table = library(TIMES | OWN | {"guiche": [1, 2, None, 1]})
    log = through_a_pickle(Visits.from_frame(table, desk="guiche", keep=list(OWN)))
    usual = list(Visits.from_frame(TIMES).to_dict())
    assert list(log.to_dict()) == [*usual, "desk", *OWN]
    assert log.to_dict()["desk"] == [1, 2, None, 1]
    run = log.replay(1)
    assert list(run.to_dict()) == [*usual, *OWN]
    assert {name: run.to_dict()[name] for name in OWN} == OWN
    assert run.to_polars().select(list(OWN)).to_dict(as_series=False) == OWN
    frame = run.to_pandas()
    for name, values in OWN.items():
        assert frame[name].isna().tolist() == [value is None for value in values]
    assert Visits.from_frame(frame, keep="andar").to_dict()["andar"] == OWN["andar"]


@pytest.mark.parametrize("name", OWN)
def test_by_a_kept_column_has_a_last_row_for_its_gaps(name):
    log = Visits.from_frame(TIMES | OWN, keep=name)
    values = sorted({value for value in OWN[name] if value is not None})
    values += [None] * (None in OWN[name])
    table = through_a_pickle(log.stats(name)).to_dict()
    assert table[name] == values
    assert table["count"] == [OWN[name].count(value) for value in values]
    both = log.compare({"one": {"desks": 1}, "two": {"desks": 2}}, by=[name, "day"], within=5)
    assert both.to_dict()[name] == values * 2
    assert len(both.to_pandas()) == len(both.to_polars()) == 2 * len(values)


@pytest.mark.parametrize(("unit", "count"), [("m", 1), ("ns", 60 * 10**9)])
def test_a_list_of_numpys_durations_is_kept_as_durations(unit, count):
    log = Visits.from_frame(TIMES | {"atraso": [np.timedelta64(count, unit)] * 4}, keep="atraso")
    assert log.to_dict()["atraso"] == [timedelta(minutes=1)] * 4


@pytest.mark.parametrize("name", ["ended", "age"])
def test_a_column_in_place_of_its_name_is_told_so(name):
    table = pd.DataFrame(TIMES)
    with pytest.raises(TypeError, match=r"given by its name|either age or born"):
        Visits.from_frame(table, born="arrived", **{name: table["called"]})


def test_a_kept_column_is_shown_as_it_is():
    log = Visits.from_frame(TIMES | OWN | {"<b>": ["<i>"] * 4}, keep=["andar", "taxa", "<b>"])
    assert "2024" in repr(log.stats("andar"))
    assert "0.125" in repr(log.stats("taxa"))
    for html in log._repr_html_(), log.stats("<b>")._repr_html_():
        assert "&lt;b&gt;" in html
        assert "&lt;i&gt;" in html


def test_categories_keep_their_order():
    values, order = ["idoso", "bebê", "adulto", "bebê"], ["bebê", "adulto", "idoso"]
    for column in pd.Categorical(values, order), pl.Series(values, dtype=pl.Enum(order)):
        log = Visits.from_frame(TIMES | {"faixa": column}, keep="faixa")
        assert log.stats("faixa").to_dict()["faixa"] == order


def test_by_desk():
    log = Visits.from_frame(TIMES | {"desk": np.array([1, 2, np.nan, 1])})
    table = log.stats("desk").to_dict()
    assert (table["desk"], table["mean"]) == ([1, 2, None], [3, 1, 3])
    with pytest.raises(ValueError, match="only a recorded log has desks"):
        log.replay(1).stats("desk")


@pytest.mark.parametrize(
    ("keep", "words"),
    [
        ("wait", "has its own 'wait'"),
        ("sector", "no column 'sector'"),
        ("short", "differ in length"),
    ],
)
def test_a_column_that_cannot_be_kept(keep, words):
    with pytest.raises(InputError, match=words):
        Visits.from_frame(TIMES | {"wait": [1] * 4, "short": [1]}, keep=keep)


def test_every_column_of_a_result_is_kept_from_the_users():
    log = Visits.from_frame(TIMES)
    by = ["group", "day", "weekday", "hour", "age"]
    names = {*log.to_dict(), *log.compare({"one": {"desks": 1}}, by=by).to_dict()}
    # These two are refused only by `by`, as test_stats.py shows.
    for name in names - {"unserved", "mean_service"}:
        with pytest.raises(InputError, match="rename"):
            Visits.from_frame({name: [1] * 4} | TIMES, keep=name)


@pytest.mark.parametrize("as_mask", [list, np.array, pd.Series, pl.Series, pa.array])
def test_a_slice_is_the_log_of_those_rows(as_mask):
    table = pd.DataFrame(TIMES | {"unidade": OWN["unidade"], "desk": list("abab")})
    mask = [True, False, True, True]
    part = through_a_pickle(Visits.from_frame(table, keep="unidade")[as_mask(mask)])
    expected = Visits.from_frame(table[mask], keep="unidade")
    assert part.to_dict() == expected.to_dict()
    assert (
        part.replay(1, service=[9, 20, 3]).stats() == expected.replay(1, service=[9, 20, 3]).stats()
    )
    assert len(part[as_mask([False] * 3)].to_pandas()) == 0


@pytest.mark.parametrize(
    ("mask", "error"),
    [
        ("wait", TypeError),
        (0, TypeError),
        (slice(2), TypeError),
        ([0, 1, 1, 0], TypeError),
        ([True], InputError),
        ([True, None, False, True], InputError),
    ],
    ids=repr,
)
def test_a_bad_mask(mask, error):
    with pytest.raises(error, match=r"True or False|differ in length"):
        Visits.from_frame(TIMES)[mask]


def test_only_whole_days_stay_calibrated():
    fitted = Visits.generate(6, {"08:00": 20, "12:00": 0}, 10).replay(4, pause=2).calibrate(15)
    came = fitted.to_pandas()["arrived"].dt
    assert fitted[came.day > 2].pause == fitted.pause > 0
    assert fitted[came.hour > 9].fit is None


GOOD = {"arrived": ["01/01/2024 08:00"] * 5}


@pytest.mark.parametrize("library", [dict, pl.DataFrame])
@pytest.mark.parametrize(
    ("name", "good", "bad", "options"),
    [
        ("arrived", "01/01/2024 08:00", None, {}),
        ("arrived", "01/01/2024 08:00", "soon", {}),
        ("called", "01/01/2024 08:10", "01/01/2024 07:00", {}),
        ("service", 5, -5, {}),
        ("service", 5, 10**9, {}),
        ("age", 30, 200, {}),
        ("age", 30, None, {"policy": Policy.brazil()}),
        ("birth", "01/01/1990", "01/01/2030", {"born": "birth"}),
    ],
)
def test_an_error_lists_all_its_rows(library, name, good, bad, options):
    table = GOOD | {name: [good, bad, good, bad, bad]}
    with pytest.raises(InputError) as caught:
        Visits.from_frame(library(table), **options)
    assert (caught.value.row, through_a_pickle(caught.value).rows) == (1, [1, 3, 4])


def test_the_rows_of_an_error_are_those_of_the_input():
    with pytest.raises(InputError) as caught:
        Visits.from_frame(TIMES | {"age": [None, 30, None, 30]}, policy=Policy.brazil())
    assert caught.value.rows == [0, 2]


def test_the_rows_of_a_queues_errors():
    def rows_of(call, *arguments, **options):
        with pytest.raises(InputError) as caught:
            call(*arguments, **options)
        return caught.value.rows

    join_many = clinic_queue(DAY).join_many
    births = np.full(10_000, np.datetime64("1990-01-01"))
    births[[5, 9_999]] = "2100-01-01"
    assert rows_of(join_many, births) == [5, 9_999]
    assert rows_of(join_many, [DAY] * 4, at=["09:00", "08:00", "09:10", "08:10"]) == [1, 3]
    assert rows_of(clinic_queue.simulate, DAY, [DAY] * 3, [-1, 0, -2], 5) == [0, 2]
    # Looking for more in an iterator might never end.
    assert rows_of(join_many, chain([DAY], repeat("soon"))) == [1]
    assert rows_of(clinic_queue, "soon") is None
