"""What a teacher's Python files import, and what they take from the student's module."""

import ast
import builtins
import warnings
from collections.abc import Iterable
from pathlib import Path

from suavez.grading._errors import ExerciseFault


def parsed(file: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(file.read_bytes(), file.name)
    except (SyntaxError, ValueError) as error:
        raise ExerciseFault(f"the tests cannot be run: {type(error).__name__}: {error}") from None


def imported_by(trees: Iterable[ast.Module]) -> set[str]:
    """The full name of all that may be a module. `from a import b` gives `a` and `a.b`."""
    modules = set()
    for tree in trees:
        for node in ast.walk(tree):
            match node:
                case ast.Import(aliases):
                    modules |= {alias.name for alias in aliases}
                case ast.ImportFrom(module, aliases):
                    prefix = f"{module}." if module else ""
                    modules |= {prefix + alias.name for alias in aliases if alias.name != "*"}
                    if module:
                        modules.add(module)
                case ast.Call(
                    ast.Attribute(attr="import_module" | "importorskip"),
                    [ast.Constant(str(module)), *_],
                ):
                    modules.add(module)
    return modules


def taken_from(module: str, tree: ast.Module) -> set[str]:
    names = set()
    known_as = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module == module:
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            known_as |= {
                alias.asname or alias.name for alias in node.names if prefix + alias.name == module
            }
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(owner, name, ast.Load()) if ast.unparse(owner) in known_as:
                names.add(name)
    if "*" in names:
        names = names - {"*"} | _never_given_a_value(tree)
    return {name for name in names if not name.startswith("__")}


def _never_given_a_value(tree: ast.Module) -> set[str]:
    """The names that can only come from an `import *`."""
    used = set()
    bound = set(vars(builtins))
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Load()):
                used.add(name)
            case ast.Name(name) | ast.arg(name):
                bound.add(name)
            case ast.alias(name, other_name):
                bound.add(other_name or name.partition(".")[0])
            case _:  # such as a function or a class
                bound.add(getattr(node, "name", ""))
    return used - bound
