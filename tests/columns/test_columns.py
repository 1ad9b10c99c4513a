"""Every kind of column agrees with a plain list."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import DAY, run_python

from suavez import InputError, clinic_queue, lifeboat, sbc
from suavez._columns.columns import column

BIRTHS = [date(1969, 12, 31), date(2011, 10, 11), date(1930, 1, 1), date(2011, 10, 10), DAY]
ZONE = "America/Sao_Paulo"


def each(convert, values):
    """Converts the values that are not None."""
    return [None if value is None else convert(value) for value in values]


def late(births, zone=None):
    """Late in the evening, when the date in UTC is already the next."""
    evening = time(23, 30, tzinfo=None if zone is None else ZoneInfo(zone))
    return each(lambda born: datetime.combine(born, evening), births)


def texts(births):
    return each(lambda born: f"{born.day}/{born.month}/{born.year}", births)


def days(births):
    return np.array(births, "datetime64[D]")


def read_only(array):
    array.flags.writeable = False
    return array


def unaligned(array):
    return np.frombuffer(b"x" + array.tobytes(), array.dtype, offset=1)


def masked(values, filler):
    filled = [filler if value is None else value for value in values]
    return np.ma.array(filled, mask=[value is None for value in values])


def chunked(array):
    return pa.chunked_array([array[:1], array[1:1], array[1:]])


DATE_COLUMNS = {
    "tuple": tuple,
    "generator": lambda b: (born for born in b),
    "strings": texts,
    "numpy scalars": lambda b: list(days(b)),
    "timestamps": lambda b: list(pd.to_datetime(late(b, ZONE))),
    "arrow scalars": lambda b: list(pa.array(b)),
    **{
        f"numpy {unit}": lambda b, unit=unit: np.array(late(b), "M8[us]").astype(f"M8[{unit}]")
        for unit in ("D", "h", "m", "s", "10s", "ms", "us", "ns")
    },
    "numpy strided": lambda b: days(b).repeat(2)[::2],
    "numpy reversed": lambda b: days(b[::-1])[::-1],
    "numpy read-only": lambda b: read_only(days(b)),
    "numpy unaligned": lambda b: unaligned(days(b)),
    "numpy big-endian": lambda b: days(b).astype(">M8[D]"),
    "numpy big-endian ns": lambda b: days(b).astype(">M8[ns]"),
    "numpy objects": lambda b: np.array(b, object),
    "numpy masked": lambda b: masked(b, DAY).astype("M8[D]"),
    "numpy masked objects": lambda b: masked(b, DAY),
    "numpy strings": lambda b: masked(texts(b), ""),
    "numpy big-endian strings": lambda b: masked(texts(b), "").astype(">U12"),
    "numpy StringDType": lambda b: np.array(texts(b), np.dtypes.StringDType(na_object=None)),
    "pandas": lambda b: pd.Series(pd.to_datetime(late(b)), index=[9, 3, 3, 0, 1]),
    "pandas zoned": lambda b: pd.Series(pd.to_datetime(late(b, ZONE))),
    "pandas index": lambda b: pd.to_datetime(late(b, ZONE)),
    "pandas array": lambda b: pd.to_datetime(late(b, ZONE)).array,
    "pandas objects": lambda b: pd.Series(b, dtype=object),
    "pandas strings": lambda b: pd.Series(texts(b)),
    "pandas python strings": lambda b: pd.Series(texts(b), dtype="string[python]"),
    "pandas categories": lambda b: pd.Series(texts(b), dtype="category"),
    "pandas zoned categories": lambda b: pd.Series(pd.to_datetime(late(b, ZONE)), dtype="category"),
    "pandas arrow": lambda b: pd.Series(b, dtype="date32[pyarrow]"),
    "polars": pl.Series,
    "polars ns": lambda b: pl.Series(late(b), dtype=pl.Datetime("ns")),
    "polars zoned": lambda b: pl.Series(late(b, ZONE)).dt.convert_time_zone(ZONE),
    "polars strings": lambda b: pl.Series(texts(b)),
    "polars categories": lambda b: pl.Series(texts(b), dtype=pl.Categorical),
    "polars chunks": lambda b: pl.concat([pl.Series(b[:1]), pl.Series(b[1:])], rechunk=False),
    "arrow": pa.array,
    "arrow date64": lambda b: pa.array(b, pa.date64()),
    "arrow sliced": lambda b: pa.array([None, *b])[1:],
    "arrow zoned": lambda b: pa.array(late(b, ZONE), pa.timestamp("ms", ZONE)),
    "arrow fixed offset": lambda b: pa.array(late(b, "Etc/GMT+3"), pa.timestamp("s", "-03:00")),
    "arrow chunks": lambda b: chunked(pa.array(b)),
    "arrow strings": lambda b: chunked(pa.array(texts(b))),
    "arrow string views": lambda b: pa.array(texts(b), pa.string_view()),
    "arrow dictionary": lambda b: chunked(pa.array(texts(b)).dictionary_encode()),
    "arrow dictionary of views": lambda b: pa.chunked_array(
        pl.Series(texts(b), dtype=pl.Categorical)
    ),
    "arrow from polars": lambda b: pl.Series(texts(b), dtype=pl.Categorical).to_arrow(),
}
each_date_column = pytest.mark.parametrize("make", DATE_COLUMNS.values(), ids=DATE_COLUMNS)


@each_date_column
def test_dates_agree_with_a_list(make):
    queue = clinic_queue(DAY)
    assert queue.join_many(make(BIRTHS)).tolist() == oracle.ranks(DAY, BIRTHS)
    assert queue.to_dict()["born"] == BIRTHS
    assert clinic_queue.ranks(DAY, make(BIRTHS)).tolist() == oracle.ranks(DAY, BIRTHS)


@each_date_column
@pytest.mark.parametrize(("bad", "words"), [(None, "is missing"), (date(2030, 1, 1), "is after")])
def test_the_first_bad_date_names_its_row_and_nobody_joins(make, bad, words):
    queue = clinic_queue(DAY)
    with pytest.raises(InputError, match=f"^row 2: the birth date.*{words}") as caught:
        queue.join_many(make([*BIRTHS[:2], bad, None, DAY]))
    assert (caught.value.row, caught.value.line) == (2, None)
    assert queue == clinic_queue(DAY)


@pytest.mark.parametrize(
    "missing",
    [None, float("nan"), np.float32("nan"), pd.NaT, pd.NA, np.datetime64("NaT", "s"), np.ma.masked],
    ids=repr,
)
def test_every_missing_value(missing):
    with pytest.raises(InputError, match="row 1: the birth date is missing"):
        clinic_queue.ranks(DAY, [DAY, missing])
    queue = clinic_queue(DAY)
    queue.join_many([DAY, DAY], ["Ana", missing])
    assert [ticket.name for ticket in queue] == ["Ana", None]


def test_a_bad_row_deep_in_an_array():
    births = days([DAY] * 5000)
    recent_in_16_bits = np.datetime64(17_000 - 2**16, "D")
    for bad in np.datetime64("NaT", "D"), np.datetime64(2**62, "D"), recent_in_16_bits:
        births[4321] = bad
        with pytest.raises(InputError, match=r"^row 4321: "):
            clinic_queue.ranks(DAY, births)


@pytest.mark.parametrize(
    ("at", "error", "words"),
    [
        (9, TypeError, "must be a timestamp or a time of day, .* not a number$"),
        (DAY, TypeError, "not a date: a time of day is missing"),
        ("10/10/2018", TypeError, "not a date: a time of day is missing"),
        (True, TypeError, "not bool"),
        (timedelta(hours=25), InputError, "not within a day"),
        (timedelta(hours=-1), InputError, "not within a day"),
        ("25:00", InputError, "is not a time"),
        (datetime(2019, 10, 10, 9), InputError, "not on the service day"),
        (np.datetime64("20000-01-01T00:00"), InputError, "not on the service day"),
    ],
    ids=repr,
)
def test_join_and_join_many_refuse_a_time_in_the_same_words(at, error, words):
    with pytest.raises(error, match=words) as alone:
        clinic_queue(DAY).join(DAY, at=at)
    for times in [None, at], masked([None, at], at):
        with pytest.raises(error) as in_column:
            clinic_queue(DAY).join_many([DAY, DAY], at=times)
        assert str(in_column.value) == f"row 1: {alone.value}"


@pytest.mark.parametrize(
    "make",
    [
        lambda values: masked(values, values[0]).astype("M8[ns]"),
        lambda values: pd.Series(values).dt.tz_localize(ZONE),
        pl.Series,
        pa.array,
    ],
    ids=["numpy masked", "pandas zoned", "polars", "arrow"],
)
def test_an_array_of_times_may_have_gaps(make):
    times = [datetime(2018, 10, 10, 8), None, datetime(2018, 10, 11, 0, 30)]
    queue = clinic_queue(DAY)
    queue.join_many([DAY] * 3, at=make(times))
    assert queue.to_dict()["arrived"] == times


LIBRARIES = {
    "numpy": np.array,
    "numpy swapped": lambda v: np.array(v).astype(np.array(v).dtype.newbyteorder()),
    "pandas": pd.Series,
    "pandas nullable": lambda v: pd.Series(v).convert_dtypes(),
    "pandas categories": lambda v: pd.Series(v, dtype="category"),
    "polars": pl.Series,
    "arrow": lambda v: chunked(pa.array(v)),
}
CREW = {
    "name": ["Inês", " Zé 🚢", "Ana\0Luz"],
    "sex": ["F", "male", "f"],
    "age": [31.5, 0.92, 40.0],
    "doctor": [True, False, False],
    "programmer": [0, 1, 1],
}
NEWS = {"cause": ["raio", "fome"], "deaths": [2**62 + 1, 0], "shock": ["10,5", "11"]}


@pytest.mark.parametrize("make", LIBRARIES.values(), ids=LIBRARIES)
def test_text_numbers_and_flags_agree_with_lists(make):
    crew = {name: make(values) for name, values in CREW.items()}
    news = {name: make(values) for name, values in NEWS.items()}
    assert lifeboat.from_frame(crew, *CREW) == lifeboat.from_frame(CREW, *CREW)
    assert sbc.from_frame(news) == sbc.from_frame(NEWS)
    assert len(lifeboat.from_frame({name: values[:0] for name, values in crew.items()})) == 0


@pytest.mark.parametrize("library", [name for name in LIBRARIES if "swapped" not in name])
@pytest.mark.parametrize("field", CREW)
def test_a_missing_field_names_its_row(library, field):
    crew = CREW | {field: LIBRARIES[library]([CREW[field][0], None, CREW[field][2]])}
    with pytest.raises(InputError, match=f"^row 1: the {field}.* is missing"):
        lifeboat.from_frame(crew, *CREW)


@pytest.mark.parametrize(
    "births",
    [
        "01/01/1990",
        b"01/01/1990",
        DAY,
        None,
        [7000],
        {DAY: DAY},
        np.array([7000]),
        np.array(["1990-01"], "M8[M]"),
        np.array([7000], "m8[D]"),
        days([[DAY]]),
        np.datetime64(DAY),
        pd.DataFrame({"born": [DAY]}),
        pl.DataFrame({"born": [DAY]}),
        pa.array([7000]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_is_no_column_of_dates(births):
    with pytest.raises(TypeError):
        clinic_queue.ranks(DAY, births)


def test_names_must_be_a_column_as_long_as_the_births():
    queue = clinic_queue(DAY)
    with pytest.raises(TypeError, match="names must be one column"):
        queue.join_many([DAY] * 3, "Ana")
    with pytest.raises(InputError, match="births has 2 and names has 1"):
        queue.join_many([DAY] * 2, ["Ana"])
    assert not queue


@pytest.mark.parametrize(
    "library",
    [
        "numpy ns",
        "numpy strings",
        "pandas zoned",
        "pandas categories",
        "polars strings",
        "arrow dictionary",
    ],
)
def test_arrays_reach_the_core_without_an_object_per_person(library):
    assert column(DATE_COLUMNS[library](BIRTHS), "births").kind in ("days", "texts")


def test_pandas_without_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd, suavez
df = pd.DataFrame({"born": ["01/01/1990", "01/01/2015"], "name": ["Ana", None]})
zoned = df.assign(born=pd.to_datetime(df.born).dt.tz_localize("UTC"))
for frame in df, df.astype("category"), zoned:
    table = suavez.clinic_queue.from_frame(frame, "10/10/2018", name="name").to_pandas()
    print(table.position.tolist(), table.name.isna().tolist())
"""
    result = run_python("-c", script, text=True)
    assert result.stdout == "[1, 0] [False, True]\n" * 3, result.stderr
