"""A `Record` in a pickle. Old pickles must keep opening, so a new array is optional here."""

from typing import Any

import numpy as np

from suavez import _core
from suavez._core import OUTCOMES, InputError
from suavez._tables.packing import pack, unpack
from suavez._tables.reading import check_lengths
from suavez._visits.record import People, Record, checked_policy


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
    return {
        "columns": {name: pack(array) for name, array in arrays.items() if array is not None},
        "flags": people.flag_names,
        "policy": record.policy,
        "setting": record.setting,
    }


def load(state: dict[str, Any]) -> Record:
    try:
        record = _unpacked(state)
        _check_possible(record)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"this pickle is damaged: {error}") from error
    return record


def _unpacked(state: dict[str, Any]) -> Record:
    arrays = {name: unpack(packed) for name, packed in state["columns"].items()}
    check_lengths(arrays)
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
        setting=state["setting"],
    )


def _check_possible(record: Record) -> None:
    every_row = np.arange(len(record), dtype=np.uint32)
    has_each_row_once = np.array_equal(np.sort(record.people.rows), every_row)
    has_unknown_outcome = (record.outcomes >= len(OUTCOMES)).any()
    waits_end_after_arrival = (record.until >= record.people.arrived).all()
    if not has_each_row_once or has_unknown_outcome or not waits_end_after_arrival:
        raise ValueError("its visits are impossible")
