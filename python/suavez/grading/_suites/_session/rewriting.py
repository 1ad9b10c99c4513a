"""The teacher's files, rewritten as they are loaded so that the guard sees what they compare."""

import ast
import builtins
import operator
import sys
from collections.abc import Callable, Iterable
from importlib.machinery import SourceFileLoader
from types import BuiltinFunctionType, CodeType, ModuleType
from typing import Any

from _pytest.assertion import rewrite
from _pytest.fixtures import FixtureFunctionDefinition

from .equality import PLAIN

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
_THE_TESTS_TOOLS = ModuleType, BuiltinFunctionType
_students_modules: set[str] = set()


def watch_comparisons(
    on_compared: Callable[[object, object], None], modules: Iterable[str]
) -> None:
    """From now on the teacher's files tell of each pair of values. No name of theirs has an @."""

    def compare(name: str, left: object, right: object) -> object:
        result = _OPERATORS[name](left, right)
        if type(left) not in PLAIN or type(right) not in PLAIN:
            is_a_choice = name == "In" and type(right) in (list, tuple)
            on_compared([left] if is_a_choice else left, right)
        return result

    def arguments(*values: object) -> tuple[object, ...]:
        on_compared(*values[:2])
        return values

    def rewrite_asserts(module: ast.Module, *others: Any, **options: Any) -> None:
        usual_rewriting(module, *others, **options)
        _Watcher().visit(module)

    vars(builtins).update(
        {"@compare": compare, "@arguments": arguments, "@import_all": _import_all}
    )
    _students_modules.update(modules)
    usual_rewriting = rewrite.rewrite_asserts
    vars(rewrite)["rewrite_asserts"] = rewrite_asserts


def _import_all(module: str) -> None:
    """`from module import *`, except that the tests keep their modules, and gain no fixture."""
    tests, imported = sys._getframe(1).f_globals, {"__builtins__": vars(builtins)}
    exec(f"from {module} import *", imported)
    for name, value in imported.items():
        is_a_fixture = isinstance(value, FixtureFunctionDefinition)
        is_for_pytest = is_a_fixture or name.startswith(("pytest_", "__"))
        if not is_for_pytest and not isinstance(tests.get(name), _THE_TESTS_TOOLS):
            tests[name] = value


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

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        if node.names[0].name != "*" or node.module not in _students_modules:
            return node
        module = ast.copy_location(ast.Constant(node.module), node)
        return ast.copy_location(ast.Expr(_call("@import_all", [module], at=module)), node)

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
