"""The figures of `Visits.stats`, as an analyst gets them from pandas and polars.

Neither library can count who overtakes whom, so that figure is left out unless the frame has it.
"""

import pandas as pd
import polars as pl

FIGURES = (
    *("count", "served", "left", "unserved", "mean", "median", "p90", "max", "within"),
    *("overtaken", "mean_service"),
)
_MINUTE = pd.Timedelta(minutes=1)


def pandas_by_weekday_and_hour(log: pd.DataFrame, within: float) -> pd.DataFrame:
    wait = (log["called"] - log["arrived"]) / _MINUTE
    service = (log["ended"] - log["called"]) / _MINUTE
    table = pd.DataFrame({"wait": wait, "service": service, "in_time": wait <= within})
    rows = table.groupby([log["arrived"].dt.weekday, log["arrived"].dt.hour])
    figures = rows.agg(
        count=("wait", "size"),
        served=("wait", "count"),
        mean=("wait", "mean"),
        median=("wait", "median"),
        max=("wait", "max"),
        within=("in_time", "mean"),
        mean_service=("service", "mean"),
    )
    return figures.assign(p90=rows["wait"].quantile(0.9), left=figures["count"] - figures["served"])


def polars_by_weekday_and_hour(log: pl.DataFrame, within: float) -> pl.DataFrame:
    arrived, called, ended = pl.col("arrived"), pl.col("called"), pl.col("ended")
    table = log.lazy().select(
        weekday=arrived.dt.weekday(),
        hour=arrived.dt.hour(),
        wait=(called - arrived).dt.total_microseconds() / 60e6,
        service=(ended - called).dt.total_microseconds() / 60e6,
    )
    figures = table.group_by("weekday", "hour").agg(
        **_of_waits(within), left=pl.col("wait").null_count()
    )
    return figures.sort("weekday", "hour").collect()


def with_calendar(table: pl.DataFrame) -> pl.DataFrame:
    """Add what `by` names to the table of a `Visits`, so that `polars_figures` only groups."""
    arrived = pl.col("arrived")
    return table.with_columns(
        day=arrived.dt.date(), weekday=arrived.dt.weekday(), hour=arrived.dt.hour()
    )


def polars_figures(table: pl.DataFrame, by: list[str], within: float) -> pl.DataFrame:
    figures = _of_waits(within) | {
        "left": (pl.col("outcome") == "left").sum(),
        "unserved": (pl.col("outcome") == "unserved").sum(),
        "overtaken": pl.col("overtaken").mean(),
    }
    return table.group_by(by).agg(**figures).sort(by) if by else table.select(**figures)


def _of_waits(within: float) -> dict[str, pl.Expr]:
    wait = pl.col("wait")
    return {
        "count": pl.len(),
        "served": wait.count(),
        "mean": wait.mean(),
        "median": wait.median(),
        "p90": wait.quantile(0.9, "linear"),
        "max": wait.max(),
        "within": (wait <= within).sum() / pl.len(),
        "mean_service": pl.col("service").mean(),
    }
