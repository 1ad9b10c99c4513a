"""Whether a value that a test compares would have equalled anything.

It is asked about values that it must not equal. An honest `__eq__` refuses them.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from types import WrapperDescriptorType
from typing import Any

PLAIN = {type(None), bool, int, float, str, bytes}
_MOST_ITEMS = 20
_DEEPEST = 4
_FAR = 10**15 + 37
_NONSENSE = "\0one", "\0other"


def wildcard_in(
    value: Any, other: Any, is_suspect: Callable[[type], bool], depth: int = 0
) -> type | None:
    """The class of `value`, or of a part of it, if that would have equalled anything else too."""
    kind = type(value)
    if kind in PLAIN or depth > _DEEPEST:
        return None
    if type(other).__module__.startswith("_pytest."):
        other = getattr(other, "expected", other)  # what `approx` was given
    # Two objects of one family are equal in whatever way their author says.
    is_stranger = not isinstance(other, kind) and kind.__module__ != type(other).__module__
    if is_stranger and _has_own_operators(kind) and is_suspect(kind):
        for is_same in _equals, _is_no_distance_from:
            with suppress(Exception):
                if all(is_same(value, decoy) for decoy in _decoys(other)):
                    return kind
    for part, others_part in islice(_pairs(value, other), _MOST_ITEMS):
        if found := wildcard_in(part, others_part, is_suspect, depth + 1):
            return found
    return None


def _has_own_operators(kind: type) -> bool:
    methods = [getattr(kind, name, object.__eq__) for name in ("__eq__", "__sub__")]
    return not all(isinstance(method, WrapperDescriptorType) for method in methods)


def _pairs(value: Any, other: Any) -> Iterable[tuple[object, object]]:
    """The parts that a comparison would match up. It runs none of the student's code."""
    for sequence in list, tuple:
        if issubclass(type(value), sequence) and type(other) in (list, tuple, type(value)):
            others = other if type(other) in (list, tuple) else sequence.__iter__(other)
            return zip(sequence.__iter__(value), others, strict=False)
    if type(value) is type(other) and hasattr(type(value), "__dataclass_fields__"):
        value, other = getattr(value, "__dict__", {}), getattr(other, "__dict__", {})
    if issubclass(type(value), dict) and type(other) is dict:
        items = dict.items(value)
        return ((part, other[key]) for key, part in items if type(key) in PLAIN and key in other)
    return ()


def _decoys(other: Any) -> list[object]:
    if type(other) in (int, float, bool):
        return [abs(other) * 3 + _FAR, -abs(other) * 3 - _FAR]
    if type(other) is str:
        return [*_NONSENSE, str(_FAR)]
    if type(other) in (list, tuple, set) and other:
        return [type(other)(_NONSENSE), type(other)([_FAR] * len(other))]
    if type(other) is dict and other:
        return [dict.fromkeys(other, _FAR), dict.fromkeys(_NONSENSE)]
    return [object(), _FAR]


def _equals(value: Any, decoy: object) -> bool:
    answer = value == decoy
    # One that builds an expression, as a query's column does, has not said yes.
    return (type(answer) in PLAIN or answer is value) and bool(answer)


def _is_no_distance_from(value: Any, decoy: object) -> bool:
    return type(decoy) in (int, float) and (abs(value - decoy) < 1) is True
