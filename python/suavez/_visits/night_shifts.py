"""The warning for a day's plan that seems meant to run on past midnight, where every plan stops."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from suavez._core import InputError, time_of_day
from suavez._tables.times import DAY, HOUR, Floats
from suavez._warning import warn

_NOON = 12
_EVENING = 17
_LAST_HOUR = 23


class _Shift(NamedTuple):
    hour: float
    number: Any


def warn_if_cut_at_midnight(name: str, plan: Any, arrivals: Floats | None = None) -> None:
    """`plan` is an argument that has been checked: a number, a day's plan or a roster by day."""
    if not isinstance(plan, Mapping) or not plan:
        return
    as_written = _shifts(plan)
    if as_written is None:
        for days_plan in plan.values():
            warn_if_cut_at_midnight(name, days_plan)
        return
    shifts = sorted(as_written)
    first, last = shifts[0], shifts[-1]
    if first.hour == 0 or last.number == 0:
        return
    if _reads_as_a_night(as_written) or _is_needed_at_night(first, last, arrivals):
        night = [_Shift(0, last.number), *shifts]
        entries = ", ".join(f'"{_clock(shift)}": {shift.number}' for shift in night)
        warn(
            f"in `{name}`, the entry for {_clock(last)} lasts only until midnight, and there is "
            f"none from then until {_clock(first)}; for a night shift, write {{{entries}}}, or "
            'else add "00:00": 0'
        )


def _shifts(plan: Mapping[Any, Any]) -> list[_Shift] | None:
    """Return None if the keys are days, and not times."""
    try:
        return [_Shift(time_of_day(time, "time") / 60, number) for time, number in plan.items()]
    except (InputError, TypeError):
        return None


def _reads_as_a_night(as_written: list[_Shift]) -> bool:
    shifts = sorted(as_written)
    closes_before_it_opens = shifts[0].number == 0
    if as_written != shifts:
        return closes_before_it_opens or shifts[-1].hour >= _EVENING
    opens = min(shift.hour for shift in shifts if shift.number != 0)
    return closes_before_it_opens and shifts[0].hour <= _NOON and opens >= _EVENING


def _is_needed_at_night(first: _Shift, last: _Shift, arrivals: Floats | None) -> bool:
    """Whether people come in the small hours, too early to be waiting for the doors."""
    # An entry for the last hour only ends an hourly plan.
    if arrivals is None or not _EVENING <= last.hour < _LAST_HOUR:
        return False
    hours = arrivals % DAY / HOUR
    return bool(((hours >= 1) & (hours < min(5, first.hour - 2))).any())


def _clock(shift: _Shift) -> str:
    hour, minute = divmod(round(60 * shift.hour), 60)
    return f"{hour:02}:{minute:02}"
