"""A `Record` in a pickle. Old pickles must keep opening, so a new array is optional here."""

from datetime import date
from typing import Any

import numpy as np

from suavez import _core
from suavez._core import OUTCOMES, InputError
from suavez._tables.any_column import gaps
from suavez._tables.frames import NO_LABEL, Labels
from suavez._tables.packing import pack, pack_table, unpack, unpack_table
from suavez._tables.reading import check_lengths
from suavez._visits.model import Model
from suavez._visits.record import People, Record, checked_policy
from suavez.notebook.figures import Fit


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
        state["model"] = model._replace(
            desks=_packed_desks(model.desks), usual_desks=_packed_desks(model.usual_desks)
        )._asdict()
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
    try:
        record = _unpacked(state)
        _check_possible(record)
    except (
        AttributeError,
        KeyError,
        OverflowError,
        TypeError,
        ValueError,
        np.ma.MaskError,
    ) as error:
        raise InputError(f"this pickle is damaged: {error}") from error
    return record


def _unpacked(state: dict[str, Any]) -> Record:
    arrays = {name: unpack(packed) for name, packed in state["columns"].items()}
    own = unpack_table(state.get("own", {}))
    check_lengths(arrays | {name: gaps(column) for name, column in own.items()})
    model = None
    if "model" in state:
        model = Model(**state["model"])
        model = model._replace(
            desks=_unpacked_desks(model.desks), usual_desks=_unpacked_desks(model.usual_desks)
        )
    people = People(
        rows=arrays["rows"],
        arrived=arrays["arrived"],
        years=arrays["years"],
        days=arrays["days"],
        flags=arrays["flags"],
        flag_names=state["flags"],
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
        own=own,
        setting=state["setting"],
        model=model,
    )


def _check_possible(record: Record) -> None:
    every_row = np.arange(len(record), dtype=np.uint32)
    has_each_row_once = np.array_equal(np.sort(record.people.rows), every_row)
    has_unknown_outcome = (record.outcomes >= len(OUTCOMES)).any()
    waits_end_after_arrival = (record.until >= record.people.arrived).all()
    if not has_each_row_once or has_unknown_outcome or not waits_end_after_arrival:
        raise ValueError("its visits are impossible")
    for column in record.own.values():
        if isinstance(column, Labels):
            is_named = (column.codes >= NO_LABEL) & (column.codes < len(column.names))
            if not is_named.all():
                raise ValueError("a column has a label with no name")
    if record.model is not None:
        _check_model(record.model)


def _check_model(model: Model) -> None:
    _core.Roster(model.desks)
    _core.Roster(model.usual_desks)
    median, p90 = model.stretch
    numbers = [model.pause, model.mean_patience or 0, median, p90]
    if not all(0 <= number < np.inf for number in numbers) or not isinstance(model.fit, Fit):
        raise ValueError("its calibration is impossible")
