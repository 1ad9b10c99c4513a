"""The sweep's jobs on columns, as a user of pandas, polars, pyarrow or plain lists does them.

None of them checks its input. Dates come out as numpy's, for the loops that no library has.
"""

from collections import defaultdict
from datetime import date, timedelta
from itertools import compress
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

_DAY_FIRST = "%d/%m/%Y"
_MINUTE = timedelta(minutes=1)
_CRITERIA = ["man", "adult", "not_doctor", "not_programmer", "age"]
_EPOCH = date(1970, 1, 1).toordinal()

Columns = dict[str, list[Any]]


class Pandas:
    name = "pandas"

    def frame(self, table: pl.DataFrame) -> pd.DataFrame:
        return table.to_pandas()

    def to_list(self, column: pd.Series) -> list[Any]:
        return column.tolist()

    def days(self, dates: pd.Series) -> np.ndarray:
        return dates.to_numpy("datetime64[D]")

    def parsed_days(self, texts: pd.Series) -> np.ndarray:
        return self.days(pd.to_datetime(texts, format=_DAY_FIRST))

    def is_among(self, column: pd.Series, values: list[str]) -> pd.Series:
        return column.isin(values)

    def only(self, frame: pd.DataFrame, mask: pd.Series) -> pd.DataFrame:
        return frame[mask]

    def by_shock(self, events: pd.DataFrame) -> pd.DataFrame:
        return events.sort_values("shock", ascending=False, kind="stable")

    def boarding(self, people: pd.DataFrame) -> pd.DataFrame:
        return people.assign(
            man=people["sex"] != "F",
            adult=people["age"] > 12,
            not_doctor=~people["doctor"],
            not_programmer=~people["programmer"],
        ).sort_values(_CRITERIA)

    def with_waits(self, log: pd.DataFrame) -> pd.DataFrame:
        return log.assign(
            wait=(log["called"] - log["arrived"]) / _MINUTE,
            service=(log["ended"] - log["called"]) / _MINUTE,
        )

    def mean_waits(self, log: pd.DataFrame, by: str) -> pd.DataFrame:
        return log.groupby(by)["wait"].agg(["size", "mean", "median", "max"])


class Polars:
    name = "polars"

    def frame(self, table: pl.DataFrame) -> pl.DataFrame:
        return table

    def to_list(self, column: pl.Series) -> list[Any]:
        return column.to_list()

    def days(self, dates: pl.Series) -> np.ndarray:
        return dates.to_numpy()

    def parsed_days(self, texts: pl.Series) -> np.ndarray:
        return texts.str.to_date(_DAY_FIRST).to_numpy()

    def is_among(self, column: pl.Series, values: list[str]) -> pl.Series:
        return column.is_in(values).fill_null(False)

    def only(self, frame: pl.DataFrame, mask: pl.Series) -> pl.DataFrame:
        return frame.filter(mask)

    def by_shock(self, events: pl.DataFrame) -> pl.DataFrame:
        return events.sort("shock", descending=True, maintain_order=True)

    def boarding(self, people: pl.DataFrame) -> pl.DataFrame:
        unmet = pl.col("sex") != "F", pl.col("age") > 12, ~pl.col("doctor"), ~pl.col("programmer")
        return people.sort(*unmet, "age", maintain_order=True)

    def with_waits(self, log: pl.DataFrame) -> pl.DataFrame:
        return log.with_columns(
            wait=(pl.col("called") - pl.col("arrived")).dt.total_microseconds() / 60e6,
            service=(pl.col("ended") - pl.col("called")).dt.total_microseconds() / 60e6,
        )

    def mean_waits(self, log: pl.DataFrame, by: str) -> pl.DataFrame:
        wait = pl.col("wait")
        figures = {"mean": wait.mean(), "median": wait.median(), "max": wait.max()}
        return log.group_by(by).agg(pl.len(), **figures).sort(by)


class Arrow:
    name = "pyarrow"

    def frame(self, table: pl.DataFrame) -> pa.Table:
        return table.to_arrow()

    def to_list(self, column: pa.ChunkedArray) -> list[Any]:
        return column.to_numpy().tolist()

    def days(self, dates: pa.ChunkedArray) -> np.ndarray:
        return dates.to_numpy()

    def parsed_days(self, texts: pa.ChunkedArray) -> np.ndarray:
        return pc.strptime(texts, _DAY_FIRST, "s").cast(pa.date32()).to_numpy()

    def is_among(self, column: pa.ChunkedArray, values: list[str]) -> pa.ChunkedArray:
        return pc.is_in(column, pa.array(values))

    def only(self, frame: pa.Table, mask: pa.ChunkedArray) -> pa.Table:
        return frame.filter(mask)

    def by_shock(self, events: pa.Table) -> pa.Table:
        return events.sort_by([("shock", "descending")])

    def boarding(self, people: pa.Table) -> pa.Table:
        unmet = [pc.not_equal(people["sex"], "F"), pc.greater(people["age"], 12)]
        unmet += [pc.invert(people["doctor"]), pc.invert(people["programmer"])]
        keys = pa.table([*unmet, people["age"]], _CRITERIA)
        return people.take(pc.sort_indices(keys, [(name, "ascending") for name in _CRITERIA]))

    def with_waits(self, log: pa.Table) -> pa.Table:
        for name, start, end in ("wait", "arrived", "called"), ("service", "called", "ended"):
            micros = pc.subtract(log[end], log[start]).cast(pa.int64())
            log = log.append_column(name, pc.divide(micros, 60e6))
        return log

    def mean_waits(self, log: pa.Table, by: str) -> pa.Table:
        figures = [("wait", name) for name in ("count", "mean", "approximate_median", "max")]
        return log.group_by(by).aggregate(figures).rename_columns({"wait_mean": "mean"}).sort_by(by)


class Lists:
    name = "lists"

    def frame(self, table: pl.DataFrame) -> Columns:
        return table.to_dict(as_series=False)

    def to_list(self, column: list[Any]) -> list[Any]:
        return column

    def days(self, dates: list[date]) -> np.ndarray:
        return (np.array([born.toordinal() for born in dates]) - _EPOCH).view("datetime64[D]")

    def parsed_days(self, texts: list[str]) -> np.ndarray:
        return self.days([date(int(text[6:]), int(text[3:5]), int(text[:2])) for text in texts])

    def is_among(self, column: list[str], values: list[str]) -> list[bool]:
        return [value in values for value in column]

    def only(self, frame: Columns, mask: list[bool]) -> Columns:
        return {name: list(compress(column, mask)) for name, column in frame.items()}

    def by_shock(self, events: Columns) -> Columns:
        return _sorted(events, [-shock for shock in events["shock"]])

    def boarding(self, people: Columns) -> Columns:
        traits = people["sex"], people["age"], people["doctor"], people["programmer"]
        return _sorted(people, list(map(boarding_key, *traits)))

    def with_waits(self, log: Columns) -> Columns:
        def minutes(starts: list[Any], ends: list[Any]) -> list[float | None]:
            pairs = zip(starts, ends, strict=True)
            return [(end - start) / _MINUTE if start and end else None for start, end in pairs]

        waits = minutes(log["arrived"], log["called"])
        return log | {"wait": waits, "service": minutes(log["called"], log["ended"])}

    def mean_waits(self, log: Columns, by: str) -> Columns:
        groups = defaultdict(list)
        for key, wait in zip(log[by], log["wait"], strict=True):
            if wait is not None:
                groups[key].append(wait)
        waits = [sorted(groups[key]) for key in sorted(groups)]
        return {
            "mean": [fmean(each) for each in waits],
            "median": [each[len(each) // 2] for each in waits],
            "max": [each[-1] for each in waits],
        }


def boarding_key(sex: str, age: int, doctor: bool, programmer: bool) -> int:
    return ((sex != "F") * 8 + (age > 12) * 4 + (not doctor) * 2 + (not programmer)) * 256 + age


def _sorted(frame: Columns, keys: list[Any]) -> Columns:
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return {name: [column[row] for row in order] for name, column in frame.items()}


LIBRARIES = PANDAS, POLARS, ARROW, LISTS = Pandas(), Polars(), Arrow(), Lists()
