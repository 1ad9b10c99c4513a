"""A live queue from a queue's own table. Everyone joins, and only those who waited still wait."""

from datetime import date
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez import _core
from suavez._columns.any_column import any_column, gaps, identifiers, says
from suavez._columns.columns import column, column_if_any, pick
from suavez._columns.frames import to_dict
from suavez._columns.times import Floats, WrittenTimes, midnight, time_column
from suavez._core import InputError, LogFormat, check_lengths

_Codes = NDArray[np.uint8]
_WERE_CALLED = [_core.STATES.index("served"), _core.STATES.index("no_show")]


def read_states(frame: Any, name: Any) -> _Codes | None:
    """Return each row's place in `STATES`. With `...`, "state" is used if it is a queue's."""
    if name is None:
        return None
    values = column_if_any(frame, "state") if name is ... else pick(frame, name)
    if values is None:
        return None
    states = any_column(values, "the states")
    is_in_state = np.array([says(states, state) for state in _core.STATES])
    if name is ... and not is_in_state.any():
        return None
    _core.refuse_any(
        is_in_state.sum(axis=0) == 0,
        f"the state is none of {', '.join(_core.STATES)}; correct it, or pass state=None for "
        "everyone to wait",
    )
    places: _Codes = is_in_state.argmax(axis=0).astype(np.uint8)
    return places


def resume(
    queue: _core.clinic_queue, frame: Any, states: _Codes, everyone: _core.clinic_queue
) -> None:
    """Make it all happen again. `everyone` is another queue, which the frame's rows joined."""
    people = everyone._to_columns(with_names=False)
    check_lengths({"the births": people["born"], "the states": states})
    times = [np.full(len(states), np.nan)] * 3
    # Calls and ends are read only if the arrivals were.
    if "arrived" in people:
        times = _times(frame, people["arrived"], queue.day)
    desks = column(_desks(frame, states), "the desks")
    if sum(queue._tally()) == 0:
        _set_turn(queue, frame, people["group"])
    queue._resume(everyone, states, times, desks)


def _desks(frame: Any, states: _Codes) -> list[Any]:
    """Only the desks of those who were called count."""
    values = column_if_any(frame, "desk")
    if values is None:
        return [None] * len(states)
    check_lengths({"the states": states, "the desks": values})
    (desks,) = to_dict({"desk": identifiers(any_column(values, "the desks"))}).values()
    was_called = np.isin(states, _WERE_CALLED).tolist()
    return [desk if counts else None for desk, counts in zip(desks, was_called, strict=True)]


def _times(frame: Any, arrived: Floats, day: date) -> list[Floats]:
    """Return when each joined, which is never missing, was called, and ended."""
    joined = np.maximum.accumulate(np.fmax(arrived, midnight(day)))
    calls, ends = _later(frame, "called", "call time"), _later(frame, "ended", "end time")
    times = _core.place_times(WrittenTimes(True, joined, None), None, calls, ends, LogFormat())
    starts = np.fmax(times["arrived"], times["called"])
    _core.refuse_any(times["called"] < times["arrived"], "the call is before the arrival")
    _core.refuse_any(times["ended"] < starts, "the end is before the call or arrival")
    return [joined, times["called"], times["ended"]]


def _later(frame: Any, name: str, what: str) -> WrittenTimes | None:
    values = column_if_any(frame, name)
    if values is None:
        return None
    times = WrittenTimes(*_core.read_times(time_column(values, what), what, LogFormat()))
    if times.offsets is not None:
        raise InputError(f"a queue's own table has local times; take the zone off {name!r}")
    return times


def _set_turn(queue: _core.clinic_queue, frame: Any, groups: _Codes) -> None:
    """Where calls alternate, the positions show how many more the side whose turn it is gets."""
    policy = queue._policy()
    values = column_if_any(frame, "position")
    if policy.alternation is None or values is None or len(values) != len(groups):
        return
    positions = any_column(values, "the positions")
    if not isinstance(positions, np.ndarray) or gaps(positions).all():
        return
    waiting = np.flatnonzero(~gaps(positions))
    in_order = waiting[np.argsort(np.ma.getdata(positions)[waiting])]
    is_lower = (groups[in_order] == len(policy.groups) - 1).tolist()
    calls_left = len(list(takewhile(lambda side: side == is_lower[0], is_lower)))
    if calls_left == len(is_lower):
        return
    upper, lower = policy.alternation
    if is_lower[0]:
        queue._start_at_turn(upper + max(0, lower - calls_left))
    else:
        queue._start_at_turn(max(0, upper - calls_left))
