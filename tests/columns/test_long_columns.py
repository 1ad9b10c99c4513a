"""Columns that are read in parts, or numbered by their library, agree with a naive reading."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from suavez import InputError, Visits
from suavez._columns.any_column import any_column

SIZE = 40_000
START = datetime(2024, 10, 13)


def in_two_chunks(values, encode=lambda array: array):
    halves = values[: len(values) // 2], values[len(values) // 2 :]
    return pa.chunked_array([encode(pa.array(half, pa.string())) for half in halves])


TEXTS = {
    "list": list,
    "numpy": lambda v: np.ma.array([each or "" for each in v], mask=[each is None for each in v]),
    "pandas": pd.Series,
    "pandas objects": lambda v: pd.Series(v, dtype=object),
    "pandas categories": lambda v: pd.Series(["unused", *v], dtype="category")[1:],
    "polars": pl.Series,
    "polars categories": lambda v: pl.Series(["unused", *v], dtype=pl.Categorical)[1:],
    "polars enum": lambda v: pl.Series(v, dtype=pl.Enum(sorted({"unused", *v} - {None}))),
    "arrow": in_two_chunks,
    "arrow dictionaries": lambda v: in_two_chunks(v, lambda array: array.dictionary_encode()),
    "arrow views": lambda v: pa.array(v, pa.string_view()),
}
each_library = pytest.mark.parametrize("make", TEXTS.values(), ids=TEXTS)


@each_library
def test_texts_become_labels(make):
    names = ["Guichê 1", "b", "", None, "a name of more than twelve bytes 🚢"]
    values = [*(names[each] for each in np.random.default_rng(1).integers(0, 5, SIZE)), "last"]
    codes, labels = any_column(make(values), "the desks")
    assert labels == sorted(set(values) - {None})
    assert [[*labels, None][code] for code in codes] == values


@each_library
@pytest.mark.parametrize("values", [[], [None, None]], ids=["empty", "missing"])
def test_no_texts(make, values):
    log = Visits.from_frame({"arrived": [START] * len(values), "desk": make(values)})
    assert log.to_dict()["desk"] == values


@each_library
def test_the_bad_rows_of_every_part_are_listed(make):
    times = [START + timedelta(minutes=row) for row in range(SIZE)]
    calls = [f"{time:%d/%m/%Y %H:%M}" for time in times]
    calls[5], calls[20_000] = None, f"\N{NO-BREAK SPACE}{calls[20_000]}"
    calls[9000], calls[-1], calls[30_000] = "às dez", "soon", f"{calls[30_000]}Z"
    frame = {"arrived": np.array(times, "M8[s]"), "called": make(calls)}
    with pytest.raises(InputError, match=r'row 9000: .*"às dez"') as caught:
        Visits.from_frame(frame)
    assert caught.value.rows == [9000, 30_000, SIZE - 1]


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_a_unit_of_time_is_cut_to_microseconds_as_numpy_cuts_it(unit):
    times = np.array(["1969-06-01T08:00:01.2345678", "1969-06-01T08:00:02.0000009"], f"M8[{unit}]")
    log = Visits.from_frame({"arrived": times})
    assert log.to_dict()["arrived"] == times.astype("M8[us]").tolist()
