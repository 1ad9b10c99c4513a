"""What a statement of a test checks, read from its source."""

import ast
import re
from typing import NamedTuple

_EQUALITY = re.compile(r"assert(Is|(Almost|Count|Dict|List|MultiLine|Sequence|Set|Tuple)?Equal)")
_RAISING = re.compile(r"raises|assertRaises\w*")
_CONSTANTS = {"assertTrue": True, "assertFalse": False, "assertIsNone": None}
_OPERATORS = {
    "assertNotEqual": ast.NotEq(),
    "assertIsNot": ast.IsNot(),
    "assertIn": ast.In(),
    "assertNotIn": ast.NotIn(),
    "assertLess": ast.Lt(),
    "assertLessEqual": ast.LtE(),
    "assertGreater": ast.Gt(),
    "assertGreaterEqual": ast.GtE(),
}


class Assertion(NamedTuple):
    expectation: str
    """As in `Failure`."""
    sides: list[ast.expr]
    """What is checked. If there are two, either may be the student's."""
    wanted: ast.expr | None = None
    """What is expected, unless that is the other side."""


def check_in(statement: ast.stmt) -> Assertion | None:
    match statement:
        case ast.Assert(ast.Compare(left, [ast.Eq() | ast.Is()], [right])):
            return Assertion("value", [left, right])
        case ast.Assert(ast.Compare(left, [_], [right]) as test):
            return Assertion("holds", [left, right], test)
        case ast.Assert(ast.UnaryOp(ast.Not(), ast.Call() | ast.Name() as subject)):
            return Assertion("value", [subject], ast.Constant(False))
        case ast.Assert(
            ast.Call(ast.Name("isinstance" | "len" | "all" | "any"), [subject, *_]) as test
        ):
            return Assertion("holds", [subject], test)
        case ast.Assert(ast.Call() | ast.Name() as subject):
            return Assertion("value", [subject], ast.Constant(True))
        case ast.Assert(test):
            return Assertion("holds", [], test)
        case ast.Expr(ast.Call(ast.Attribute(attr=method), [_, *_] as arguments)):
            return _check_by_method(method, arguments)
        case ast.With(
            [ast.withitem(ast.Call(ast.Attribute(attr=method) | ast.Name(method), [error, *_])), *_]
        ):
            if _RAISING.fullmatch(method):
                return Assertion("raises", [], error)
    return None


def _check_by_method(method: str, arguments: list[ast.expr]) -> Assertion | None:
    """One of unittest's. Those of a library, such as `assert_called`, explain themselves."""
    if method in _CONSTANTS:
        return Assertion("value", arguments[:1], ast.Constant(_CONSTANTS[method]))
    if _EQUALITY.fullmatch(method) and len(arguments) > 1:
        return Assertion("value", arguments[:2])
    if method in ("raises", "assertRaises") and len(arguments) > 1:
        return Assertion("raises", [ast.Call(arguments[1], arguments[2:], [])], arguments[0])
    if method == "assertIsNotNone":
        method, arguments = "assertIsNot", [arguments[0], ast.Constant(None)]
    if method in _OPERATORS and len(arguments) > 1:
        comparison = ast.Compare(arguments[0], [_OPERATORS[method]], [arguments[1]])
        return Assertion("holds", arguments[:2], comparison)
    if re.match("assert[A-Z]", method):
        return Assertion(
            "holds", arguments[:2], ast.Call(ast.Name(method, ast.Load()), arguments[:2], [])
        )
    return None


def teachers_words(statement: ast.stmt) -> ast.expr | None:
    """The message that a check gives when it fails."""
    match statement:
        case ast.Assert(msg=message):
            return message
        case ast.Expr(ast.Call(ast.Attribute(attr="fail"), [message])):
            return message
    return None
