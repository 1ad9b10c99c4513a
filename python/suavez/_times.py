"""Timestamps and durations as the minutes that `simulate` counts in."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from suavez._columns import Column, Texts, dtype_kind, for_core, unwrap

_MINUTE = np.timedelta64(1, "m")


def arrival_minutes(arrivals: Iterable[Any]) -> tuple[Column, bool]:
    """The minutes, and whether they were timestamps, which count from the first arrival."""
    values, missing = _unwrap_times(arrivals, "arrivals")
    if dtype_kind(values) != "M":
        return for_core(_as_minutes(values), missing), False
    known = values[~np.isnat(values)]
    first = known.min() if known.size else values
    return for_core((values - first) / _MINUTE, missing), True


def service_minutes(service: Any) -> Any:
    """A column of minutes, or one value for everyone."""
    if isinstance(service, timedelta | np.timedelta64):
        return _as_minutes(np.array([_as_numpy(service)]))[0]
    if isinstance(service, str) or not isinstance(service, Iterable):
        return service
    values, missing = _unwrap_times(service, "service")
    return for_core(_as_minutes(values), missing)


def _as_minutes(values: Any) -> Any:
    return values / _MINUTE if dtype_kind(values) == "m" else values


def _unwrap_times(column: Iterable[Any], what: str) -> tuple[Any, Any]:
    """As `unwrap`, and timestamps or durations that come one by one become an array."""
    values, missing = unwrap(column, what, utc=True)
    if isinstance(values, Texts):
        _refuse_clock_text(values.joined, what)
    if isinstance(values, Texts) or dtype_kind(values) != "O":
        return values, missing
    values = list(values)
    first = next((value for value in values if not _is_missing(value)), None)
    _refuse_clock_text(first, what)
    for types, unit in ((datetime, np.datetime64), "M8"), ((timedelta, np.timedelta64), "m8"):
        if isinstance(first, types):
            return _time_array(values, first, types, unit, what), missing
    return values, missing


def _refuse_clock_text(value: object, what: str) -> None:
    if isinstance(value, str) and ":" in value:
        raise TypeError(
            f"{what} holds times as text; convert them first, as pandas' to_datetime or "
            "to_timedelta does, or give minutes"
        )


def _time_array(values: list[Any], first: Any, types: Any, unit: str, what: str) -> Any:
    times: list[Any] = []
    for row, value in enumerate(values):
        if _is_missing(value):
            times.append(None)
        elif isinstance(value, types) and _has_zone(value) == _has_zone(first):
            times.append(_as_numpy(value))
        else:
            raise TypeError(f"row {row}: {what} mixes {value!r:.80} with values like {first!r:.80}")
    return np.array(times, f"{unit}[us]")


def _is_missing(value: Any) -> bool:
    if value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return True
    return isinstance(value, float) and value != value


def _has_zone(value: Any) -> bool:
    return getattr(value, "tzinfo", None) is not None


def _as_numpy(value: Any) -> Any:
    if isinstance(value, timedelta):
        return np.timedelta64(value)
    return value.astimezone(UTC).replace(tzinfo=None) if _has_zone(value) else value
