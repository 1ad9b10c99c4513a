"""A `Record` in a pickle. Old pickles must keep opening, so a new array is optional here."""

from datetime import date
from typing import Any

import numpy as np

from suavez import _core
from suavez._core import OUTCOMES, UNKNOWN_AGE
from suavez._tables.any_column import gaps
from suavez._tables.packing import pack, pack_table, unpack, unpack_table
from suavez._tables.reading import check_lengths
from suavez._tables.times import DAY, is_in_calendar
from suavez._visits.model import Model
from suavez._visits.record import MINUTES_IN_A_LEAP_YEAR, People, Record, checked_policy
from suavez.notebook.figures import Fit

_OLDEST = 150
_DTYPES = {
    "rows": np.uint32,
    "years": np.uint8,
    "days": np.uint16,
    "flags": np.uint64,
    "outcomes": np.uint8,
    "no_shows": np.bool_,
}
"""Every other array is of floats."""


def store(record: Record) -> dict[str, Any]:
    """The groups are left out, since they follow from the people and the policy."""
    people = record.people
    arrays: dict[str, Any] = {
        "rows": people.rows,
        "arrived": people.arrived,
        "years": people.years,
        "days": people.days,
        "flags": people.flags,
        "outcomes": record.outcomes,
        "until": record.until,
        "services": record.services,
        "ended": record.ended,
        "no_shows": record.no_shows,
        "clock_shifts": people.clock_shifts,
    }
    state = {
        "columns": {name: pack(array) for name, array in arrays.items() if array is not None},
        "flags": people.flag_names,
        "policy": record.policy,
        "setting": record.setting,
    }
    if record.own:
        state["own"] = pack_table(record.own)
    if record.model is not None:
        model = record.model
        state["model"] = {
            "desks": _packed_desks(model.desks),
            "usual_desks": _packed_desks(model.usual_desks),
            "pause": model.pause,
            "mean_patience": model.mean_patience,
            "stretch": model.correction,
            "fit": model.fit,
        }
    return state


def _packed_desks(desks: Any) -> Any:
    """A date is stored as its ordinal, so that a pickle names no class but this package's."""
    if not isinstance(desks, dict):
        return desks
    return {key.toordinal() if isinstance(key, date) else key: day for key, day in desks.items()}


def _unpacked_desks(desks: Any) -> Any:
    if not isinstance(desks, dict):
        return desks
    return {
        date.fromordinal(key) if isinstance(key, int) else key: day for key, day in desks.items()
    }


def load(state: dict[str, Any]) -> Record:
    record = _unpacked(state)
    _check_possible(record)
    return record


def _unpacked(state: dict[str, Any]) -> Record:
    arrays = {name: unpack(packed) for name, packed in state["columns"].items()}
    for name, array in arrays.items():
        if array.dtype != _DTYPES.get(name, np.float64):
            raise ValueError(f"its column {name!r} is of the wrong type")
    own = unpack_table(state.get("own", {}))
    check_lengths(arrays | {name: gaps(column) for name, column in own.items()})
    model = None
    if "model" in state:
        stored = state["model"]
        model = Model(
            desks=_unpacked_desks(stored["desks"]),
            usual_desks=_unpacked_desks(stored["usual_desks"]),
            pause=stored["pause"],
            mean_patience=stored["mean_patience"],
            correction=stored["stretch"],
            fit=stored["fit"],
        )
    people = People(
        rows=arrays["rows"],
        arrived=arrays["arrived"],
        years=arrays["years"],
        days=arrays["days"],
        flags=arrays["flags"],
        flag_names=state["flags"],
        clock_shifts=arrays.get("clock_shifts"),
    )
    policy = checked_policy(state["policy"])
    return Record(
        people=people,
        policy=policy,
        groups=_core.classify(people, policy),
        outcomes=arrays["outcomes"],
        until=arrays["until"],
        services=arrays["services"],
        ended=arrays.get("ended"),
        no_shows=arrays.get("no_shows"),
        own=own,
        setting=state["setting"],
        model=model,
    )


def _check_possible(record: Record) -> None:
    people = record.people
    arrived, until, services = people.arrived, record.until, record.services
    ended = until if record.ended is None else record.ended
    holds = {
        "rows": np.sort(people.rows) == np.arange(len(record), dtype=np.uint32),
        "arrivals": is_in_calendar(arrived) & (np.diff(arrived, prepend=-np.inf) >= 0),
        "ages": (people.years <= _OLDEST) | (people.years == UNKNOWN_AGE),
        "outcomes": record.outcomes < len(OUTCOMES),
        "waits": (arrived <= until) & (until < np.inf),
        "services": np.isnan(services) | ((services >= 0) & (services <= MINUTES_IN_A_LEAP_YEAR)),
        "ends": np.isnan(ended) | ((ended >= until) & (ended < np.inf)),
        "clocks": np.abs(record.shown_arrivals() - arrived) < 2 * DAY,
    }
    for what, is_possible in holds.items():
        if not is_possible.all():
            raise ValueError(f"its {what} are impossible")
    if not isinstance(record.setting, str):
        raise TypeError("its title is not text")
    if record.model is not None:
        _check_model(record.model)


def _check_model(model: Model) -> None:
    _core.DeskRoster(model.desks)
    _core.DeskRoster(model.usual_desks)
    median, p90 = model.correction
    numbers = [model.pause, model.mean_patience or 0, median, p90]
    if not all(0 <= number < np.inf for number in numbers) or not isinstance(model.fit, Fit):
        raise ValueError("its calibration is impossible")
