"""Seeing what the teacher's code compares, so that a value which equals anything is noticed.

It is asked about two values that it must not equal. An honest `__eq__` refuses them.
"""

import ast
import builtins
import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from itertools import islice
from types import CodeType, ModuleType, WrapperDescriptorType
from typing import Any

from _pytest.assertion import rewrite

_OPERATORS: dict[str, Callable[[Any, Any], object]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "In": lambda item, container: item in container,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Sub": operator.sub,
}
_PLAIN = {type(None), bool, int, float, str, bytes}
_MOST_ITEMS = 20
_DEEPEST = 4
_FAR = 10**15 + 37
_NONSENSE = "\0one", "\0other"


def watch_comparisons(on_compared: Callable[[object, object], None]) -> None:
    """From now on the teacher's files tell of each pair of values. No name of theirs has an @."""

    def compare(name: str, left: object, right: object) -> object:
        result = _OPERATORS[name](left, right)
        if type(left) not in _PLAIN or type(right) not in _PLAIN:
            is_a_choice = name == "In" and type(right) in (list, tuple)
            on_compared([left] if is_a_choice else left, right)
        return result

    def arguments(*values: object) -> tuple[object, ...]:
        on_compared(*values[:2])
        return values

    def rewrite_asserts(module: ast.Module, *others: Any, **options: Any) -> None:
        usual_rewriting(module, *others, **options)
        _Watcher().visit(module)

    vars(builtins).update({"@compare": compare, "@arguments": arguments})
    usual_rewriting = rewrite.rewrite_asserts
    vars(rewrite)["rewrite_asserts"] = rewrite_asserts


class WatchingLoader(SourceFileLoader):
    """For the teacher's helpers, which pytest does not rewrite."""

    def __init__(self, name: str, file: str, on_loaded: Callable[[], None]) -> None:
        super().__init__(name, file)
        self._on_loaded = on_loaded

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self._on_loaded()

    def get_code(self, fullname: str) -> CodeType:
        tree = ast.parse(self.get_data(self.path), self.path)
        return compile(_Watcher().visit(tree), self.path, "exec", dont_inherit=True)


class _Watcher(ast.NodeTransformer):
    def __init__(self) -> None:
        self._is_in_assert = False

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        self._is_in_assert = True
        self.generic_visit(node)
        self._is_in_assert = False
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if len(node.ops) > 1:
            return node
        return self._watched(node, node.ops[0], node.left, node.comparators[0])

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return self._watched(node, node.op, node.left, node.right)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Such as unittest's `assertEqual`, and numpy's `assert_equal`."""
        self.generic_visit(node)
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        is_spread = any(isinstance(argument, ast.Starred) for argument in node.args)
        if name.startswith("assert") and len(node.args) > 1 and not is_spread:
            spread = ast.Starred(_call("@arguments", node.args, at=node), ast.Load())
            node.args = [ast.copy_location(spread, node)]
        return node

    def _watched(self, node: ast.expr, how: ast.AST, *sides: ast.expr) -> ast.AST:
        """Outside an `assert` only equality is watched, since a test's own loops would slow."""
        name = type(how).__name__
        was_rewritten = any(getattr(side, "id", "").startswith("@py_assert") for side in sides)
        is_a_check = self._is_in_assert or was_rewritten or name in ("Eq", "NotEq")
        if name not in _OPERATORS or not is_a_check:
            return node
        return _call("@compare", [ast.copy_location(ast.Constant(name), node), *sides], at=node)


def _call(name: str, arguments: list[ast.expr], *, at: ast.expr) -> ast.expr:
    function = ast.copy_location(ast.Name(name, ast.Load()), at)
    return ast.copy_location(ast.Call(function, arguments, []), at)


def wildcard_in(
    value: Any, other: Any, is_suspect: Callable[[type], bool], depth: int = 0
) -> type | None:
    """The class of `value`, or of a part of it, if that would have equalled anything else too."""
    kind = type(value)
    if kind in _PLAIN or depth > _DEEPEST:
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
        return ((part, other[key]) for key, part in items if type(key) in _PLAIN and key in other)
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
    return (type(answer) in _PLAIN or answer is value) and bool(answer)


def _is_no_distance_from(value: Any, decoy: object) -> bool:
    return type(decoy) in (int, float) and (abs(value - decoy) < 1) is True
