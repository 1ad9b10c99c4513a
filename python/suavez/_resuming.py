"""A live queue from a queue's own table. Everyone joins, and only those who waited still wait."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from suavez import _core
from suavez._columns.any_column import any_column, gaps, identifiers, says
from suavez._columns.columns import column_if_any, pick
from suavez._columns.frames import Table, to_dict
from suavez._columns.times import WrittenTimes, as_datetimes, midnight, time_column
from suavez._core import InputError, LogFormat, check_lengths

# A subclass's own methods may count or announce calls, and these were made long ago.
_Queue = _core.clinic_queue


class _Step(NamedTuple):
    when: Any
    """One with no time of its own comes straight after its person's step before."""
    take: Callable[[], object]


def read_states(frame: Any, name: Any) -> list[str] | None:
    """Return each row's state. With `...`, a column "state" is used if it is a queue's."""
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
    return [_core.STATES[place] for place in is_in_state.argmax(axis=0)]


def resume(queue: _Queue, frame: Any, states: list[str], people: Table) -> None:
    """Make it all happen again. `people` is the table of a queue that the frame's rows joined."""
    check_lengths({"the births": people["number"], "the states": states})
    columns = to_dict(people) | _times(frame, people, queue.day) | {"state": states}
    desks = column_if_any(frame, "desk")
    if desks is not None:
        check_lengths({"the states": states, "the desks": desks})
        columns |= to_dict({"desk": identifiers(any_column(desks, "the desks"))})
    joined_before = sum(queue._tally())
    if joined_before == 0:
        _set_turn(queue, frame, columns["group"])

    steps: list[_Step] = []
    for values in zip(*columns.values(), strict=True):
        person = dict(zip(columns, values, strict=True))
        steps += _steps(queue, joined_before + person["number"], person)
    for step in sorted(steps, key=lambda step: step.when):
        step.take()


def _times(frame: Any, people: Table, day: date) -> dict[str, list[Any]]:
    """Calls and ends are read only if the arrivals were. "joined" is never missing."""
    if "arrived" not in people:
        return {"joined": [0] * len(people["number"])}
    # The least of the integers is numpy's missing time.
    arrived = np.maximum(people["arrived"].view(np.int64), int(midnight(day)))
    joined = np.maximum.accumulate(arrived).view("datetime64[us]")
    arrivals = _core.read_times(time_column(joined, "arrival time"), "arrival time", LogFormat())
    calls, ends = _later(frame, "called", "call time"), _later(frame, "ended", "end time")
    times = _core.place_times(WrittenTimes(*arrivals), None, calls, ends, LogFormat())
    starts = np.fmax(times["arrived"], times["called"])
    _core.refuse_any(times["called"] < times["arrived"], "the call is before the arrival")
    _core.refuse_any(times["ended"] < starts, "the end is before the call or arrival")
    called, ended = as_datetimes(times["called"]), as_datetimes(times["ended"])
    return to_dict({"joined": joined, "called": called, "ended": ended})


def _later(frame: Any, name: str, what: str) -> WrittenTimes | None:
    values = column_if_any(frame, name)
    if values is None:
        return None
    times = WrittenTimes(*_core.read_times(time_column(values, what), what, LogFormat()))
    if times.offsets is not None:
        raise InputError(f"a queue's own table has local times; take the zone off {name!r}")
    return times


def _steps(queue: _Queue, number: int, person: dict[str, Any]) -> Iterator[_Step]:
    state, desk = person["state"], person.get("desk")
    called, ended = person.get("called"), person.get("ended")
    when = person["joined"]
    join = partial(_Queue.join, queue, person["born"], person["name"], flags=person.get("flags"))
    yield _Step(when, partial(join, at=person.get("arrived")))
    if state == "left":
        yield _Step(ended or when, partial(_Queue.leave, queue, number, at=ended))
    elif state == "no_show":
        yield _Step(ended or when, partial(_Queue.serve, queue, number, at=ended, desk=desk))
        yield _Step(ended or when, partial(_Queue.no_show, queue, number))
    elif state == "served":
        yield _Step(called or when, partial(_Queue.serve, queue, number, at=called, desk=desk))
        if ended is not None:
            yield _Step(ended, partial(_Queue.finish, queue, number, at=ended))


def _set_turn(queue: _Queue, frame: Any, groups: list[str]) -> None:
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
    is_lower = [groups[row] == policy.groups[-1].name for row in in_order]
    calls_left = len(list(takewhile(lambda side: side == is_lower[0], is_lower)))
    if calls_left == len(is_lower):
        return
    upper, lower = policy.alternation
    if is_lower[0]:
        queue._start_at_turn(upper + max(0, lower - calls_left))
    else:
        queue._start_at_turn(max(0, upper - calls_left))
