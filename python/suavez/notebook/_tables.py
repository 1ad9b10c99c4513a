"""The core's columns, named and typed as tables."""

from typing import Any

import numpy as np

from suavez import _core
from suavez.notebook._frames import Labels, Table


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
    columns = queue._to_columns()
    return {
        "number": np.arange(1, len(columns["name"]) + 1, dtype=np.int64),
        "name": columns["name"],
        **_patients(columns),
        "ahead": columns["ahead"].astype(np.int64),
        "overtaken": columns["overtaken"].astype(np.int64),
        "state": Labels(columns["state"], _core.STATES),
        "position": np.ma.array(columns["position"], mask=columns["position"] < 0),
    }


def waits_table(columns: dict[str, Any]) -> Table:
    """All copies, so that editing a frame cannot change the simulation's results."""
    return {
        **_patients(columns),
        "arrival": columns["arrival"].copy(),
        "wait": columns["wait"].copy(),
        "start": columns["arrival"] + columns["wait"],
        "service": columns["service"].copy(),
        "desk": columns["desk"].astype(np.int64),
    }


def _patients(columns: dict[str, Any]) -> Table:
    return {
        "born": columns["born"].astype("datetime64[D]"),
        "age": columns["age"].astype(np.int64),
        "group": Labels(columns["group"].copy(), _core.GROUPS),
    }
