"""The core's columns, named and typed as tables."""

from typing import Any

import numpy as np

from suavez import _core
from suavez._tables.frames import Labels, Table
from suavez._tables.times import as_datetimes


def news_table(news: _core.sbc) -> Table:
    return dict(zip(("cause", "deaths", "shock"), news._to_columns(), strict=True))


def boarding_table(boat: _core.lifeboat, *, with_category: bool = False) -> Table:
    names, women, ages, doctors, programmers, categories = boat._to_columns()
    return {
        "name": names,
        "sex": Labels(1 - women, ("F", "M")),
        "age": ages.astype(np.int64),
        "doctor": doctors.view(bool),
        "programmer": programmers.view(bool),
    } | ({"category": Labels(categories, _core.CATEGORIES)} if with_category else {})


def queue_table(queue: _core.clinic_queue) -> Table:
    """Flags, times and no-shows appear only in a queue that can have them."""
    columns, policy = queue._to_columns(), queue._policy()
    lists_no_shows = columns["has_had_no_shows"] or not policy._thresholds()
    table = {
        "number": np.arange(1, len(columns["name"]) + 1, dtype=np.int64),
        "name": columns["name"],
        **_patients(columns, [group.name for group in policy.groups]),
        "ahead": columns["ahead"].astype(np.int64),
        "overtaken": columns["overtaken"].astype(np.int64),
        "state": Labels(columns["state"], _core.STATES if lists_no_shows else _core.STATES[:-1]),
        "position": np.ma.array(columns["position"], mask=columns["position"] < 0),
    }
    if known := policy.flags:
        flags = np.pad(columns["flags"], (0, len(columns["name"]) - len(columns["flags"])))
        sets, which = np.unique(flags, return_inverse=True)
        texts = [
            ", ".join(f for at, f in enumerate(known) if bits >> at & 1) or None
            for bits in sets.tolist()
        ]
        table["flags"] = np.array(texts, dtype=object)[which].tolist()
    if "arrived" in columns:
        was_served = columns["state"] == _core.STATES.index("served")
        table["arrived"] = as_datetimes(columns["arrived"])
        table["called"] = as_datetimes(np.where(was_served, columns["went"], np.nan))
    return table


def waits_table(columns: dict[str, Any]) -> Table:
    """All copies, so that editing a frame cannot change the simulation's results."""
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
