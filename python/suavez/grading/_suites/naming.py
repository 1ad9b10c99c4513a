"""The name by which a teacher's tests import the student's file."""

import ast
import sys
from collections.abc import Collection, Mapping
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from suavez._core import folded
from suavez.grading._errors import SetupError
from suavez.grading._folders.files import ExerciseFolder
from suavez.grading._suites.files import loaded_by
from suavez.grading._suites.imports import imported_by, taken_from


def tested_name(test: str) -> str:
    stem = PurePosixPath(test).stem
    return stem.removeprefix("test_") if stem.startswith("test_") else stem.removesuffix("_test")


def students_module(
    folder: ExerciseFolder, given: str | None, tests: list[str], files: Mapping[str, Path]
) -> str:
    """Tests that never load the module would give every student the same score, and are refused."""
    tested = sorted({tested_name(test) for test in tests})
    # A starter file may be left unfinished, so it is not read.
    starters = [f"{name}.py" for name in (given, *tested)]
    code = loaded_by(tests, {name: files[name] for name in files if name not in starters}).values()
    modules = _modules_in(code)
    if given:
        candidates = [given]
    else:
        candidates = _called(tested, modules) or _called([folder.name, "solution"], modules)[:1]
        candidates = candidates or _found_nowhere(modules, files) or tested
    if len(candidates) > 1:
        candidates = _called([folder.name], candidates) or candidates

    module = candidates[0]
    if len(candidates) > 1:
        doubt = f"the tests may be for any of {', '.join(candidates)}"
    elif module not in imported_by(code) and not _is_quoted(module, code):
        doubt = f"the tests never import {module}"
    else:
        return module
    raise SetupError(
        f"{folder.given_path}: {doubt}; name the student's module in an exercise.toml in their "
        'folder, as module = "NAME"'
    )


def _modules_in(code: Collection[ast.Module]) -> list[str]:
    """In `from a import b`, b is taken for a module only if a name is then taken from it."""
    modules = set()
    for tree in code:
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
        modules |= {module for module in imported_by([tree]) if taken_from(module, tree)}
    return sorted(modules, key=lambda module: (len(module), module))


def _called(names: list[str], modules: list[str]) -> list[str]:
    """For each name, the first of the modules that ends in it."""
    found = []
    for name in names:
        word = folded(name).replace("-", "_")
        found += [module for module in modules if folded(module.rpartition(".")[2]) == word][:1]
    return found


def _found_nowhere(modules: list[str], files: Collection[str]) -> list[str]:
    """The imports that are neither the teacher's files nor installed."""
    own = {part for name in files for part in PurePosixPath(name).with_suffix("").parts}
    tops = sorted({module.partition(".")[0] for module in modules})
    known = own | sys.stdlib_module_names | set(sys.modules)
    return [top for top in tops if top not in known and not find_spec(top)]


def _is_quoted(module: str, code: Collection[ast.Module]) -> bool:
    """A test may load it by name, or run its file."""
    for tree in code:
        for node in ast.walk(tree):
            match node:
                case ast.Constant(str(text)) if text == module or text.endswith(f"{module}.py"):
                    return True
    return False
