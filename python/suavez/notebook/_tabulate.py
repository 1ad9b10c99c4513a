"""Makes the tables of the three exercises, and of a simulated day, from the core's columns."""

from typing import Any

import numpy as np

from suavez import _core
from suavez._columns.any_column import any_column, identifiers
from suavez._columns.flags import flag_labels
from suavez._columns.frames import Labels, Table, take, to_dict
from suavez._columns.times import as_datetimes


def news_table(news: _core.sbc) -> Table:
    causes, deaths, shocks = news._to_columns()
    return {"cause": causes, "deaths": deaths, "shock": shocks}


def boarding_table(boat: _core.lifeboat, *, with_category: bool = False) -> Table:
    """A person's category is the first criterion of boarding that they meet, such as "child"."""
    names, is_woman, ages, is_doctor, is_programmer, categories = boat._to_columns()
    table = {
        "name": names,
        "sex": Labels(1 - is_woman, ("F", "M")),
        "age": ages.astype(np.int64),
        "doctor": is_doctor.view(bool),
        "programmer": is_programmer.view(bool),
    }
    if with_category:
        table["category"] = Labels(categories, _core.CATEGORIES)
    return table


def queue_table(queue: _core.clinic_queue) -> Table:
    """Flags, times and desks have columns only in a queue that can have them, or has had them."""
    columns = queue._to_columns(with_names=True)
    policy = queue._policy()
    numbers = np.arange(1, len(columns["name"]) + 1, dtype=np.int64)
    table = {"number": numbers, "name": columns["name"], **queue_figures(queue, columns)}
    if policy.flags:
        table |= to_dict({"flags": flag_labels(columns["flags"], policy.flags, by_name=False)})
    if "arrived" in columns:
        table["arrived"] = as_datetimes(columns["arrived"])
        # A no-show's call ended their wait, and began no service.
        is_absent = columns["state"] == _core.STATES.index("no_show")
        table["called"] = as_datetimes(np.where(is_absent, np.nan, columns["called"]))
        ended = np.where(is_absent, columns["called"], columns["ended"])
        if not np.isnan(ended).all():
            table["ended"] = as_datetimes(ended)
    if "desk" in columns:
        table["desk"] = desk_column(*columns["desk"])
    return table


def queue_figures(queue: _core.clinic_queue, columns: dict[str, Any]) -> Table:
    """Return the part of the table that plots need. It has no text, which is slow to make."""
    return {
        **_patients(columns, [group.name for group in queue._policy().groups]),
        "ahead": columns["ahead"].astype(np.int64),
        "overtaken": columns["overtaken"].astype(np.int64),
        "state": Labels(columns["state"], _core.STATES),
        "position": np.ma.array(columns["position"], mask=columns["position"] < 0),
    }


def desk_column(distinct: list[Any], places: Any) -> Any:
    return take(identifiers(any_column(distinct, "the desks")), places.astype(np.intp))


def waits_table(columns: dict[str, Any]) -> Table:
    """Every column is a copy, so that editing a frame cannot change the simulation's results."""
    return {
        **_patients(columns, _core.GROUPS),
        "arrival": columns["arrival"].copy(),
        "wait": columns["wait"].copy(),
        "start": columns["arrival"] + columns["wait"],
        "service": columns["service"].copy(),
        "desk": columns["desk"].astype(np.int64),
    }


def _patients(columns: dict[str, Any], groups: list[str]) -> Table:
    return {
        "born": columns["born"].astype("datetime64[D]"),
        "age": columns["age"].astype(np.int64),
        "group": Labels(columns["group"].copy(), groups),
    }
