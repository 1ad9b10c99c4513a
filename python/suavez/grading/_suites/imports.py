"""What a teacher's Python files import, name and take from the student's modules."""

import ast
import builtins
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from suavez.grading._errors import ExerciseFault

_MODULE_LOADERS = {
    "import_module", "importorskip", "__import__", "run_module", "-m", "patch", "pytest_plugins",
}  # fmt: skip
_SCRIPT = re.compile(r"(?:\S*python3? +| +)?([\w./*-]*[\w*]\.py)\b")


def parsed(name: str, source: bytes) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source, name)
    except (SyntaxError, ValueError) as error:
        raise ExerciseFault(f"the tests cannot be run: {type(error).__name__}: {error}") from None


def imported_by(tree: ast.AST, file: str = "", *, surely: bool = False) -> set[str]:
    """The full name of each module. Unless `surely`, `from a import b` gives `a.b` too."""
    modules = set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                modules |= {alias.name for alias in aliases}
            case ast.ImportFrom(_, aliases):
                module = _origin(node, file)
                names = [] if surely else [alias.name for alias in aliases if alias.name != "*"]
                modules |= {module, *(f"{module}.{name}" for name in names)}
            case ast.Call(
                ast.Attribute(attr="import_module" | "importorskip"),
                [ast.Constant(str(module)), *_],
            ):
                modules.add(module)
    return {module.removeprefix(".") for module in modules} - {""}


def _origin(statement: ast.ImportFrom, file: str) -> str:
    """A relative import is given its name from the root."""
    package = PurePosixPath(file).parts[: -statement.level] if statement.level else ()
    return ".".join([*package, *filter(None, [statement.module])])


def optional_in(tree: ast.Module, file: str) -> set[str]:
    """The modules that it imports only under an `if` or a `try`."""
    branches = [node for node in ast.walk(tree) if isinstance(node, ast.If | ast.Try)]
    inner = {node for branch in branches for node in ast.walk(branch)}
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    always = [imported_by(node, file) for node in imports if node not in inner]
    return set().union(*(imported_by(node, file) for node in imports)).difference(*always)


def texts_in(tree: ast.AST) -> Iterator[str]:
    """Its strings, but for docstrings."""
    remarks = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in remarks:
            yield node.value


def scripts_in(tree: ast.Module) -> set[str]:
    """The Python files that it names, to run or to read. A `*` stands for what it works out."""
    texts = [*texts_in(tree)]
    for node in ast.walk(tree):
        match node:
            case ast.JoinedStr():
                texts.append(_as_a_pattern(node))
            case ast.Call(loader, [ast.JoinedStr() as name]) if loads_by_name(loader):
                texts.append(_as_a_pattern(name).replace(".", "/") + ".py")
    return {found[1] for text in texts if (found := _SCRIPT.match(text))}


def _as_a_pattern(text: ast.JoinedStr) -> str:
    return "".join(str(one.value) if isinstance(one, ast.Constant) else "*" for one in text.values)


def loads_by_name(tree: ast.AST) -> bool:
    return not _MODULE_LOADERS.isdisjoint(words_in(tree))


def words_in(*nodes: ast.AST) -> set[str]:
    """Each name that they mention, and each part of a string between dots or slashes."""
    words = set()
    for tree in nodes:
        for node in ast.walk(tree):
            match node:
                case ast.Name(word) | ast.Attribute(attr=word) | ast.arg(word):
                    words.add(word)
                case ast.alias(word) | ast.ImportFrom(str(word)):
                    words.update(word.split("."))
        for text in texts_in(tree):
            words.update(re.split(r"[/\\\s]", text), re.split(r"[/\\.\s]", text))
    return words


def patched_in(tree: ast.Module) -> set[str]:
    """The names that it may give a value in another module, as `mock.patch` does."""
    names = {text.rpartition(".")[2] for text in texts_in(tree)}
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(_, name, ast.Store()) | ast.keyword(str(name)):
                names.add(name)
            case ast.Global(changed):
                names.update(changed)
    return {name for name in names if name.isidentifier()}


def taken_from(module: str, tree: ast.Module, file: str = "") -> set[str]:
    names = set()
    known_as = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and _origin(node, file) == module:
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{_origin(node, file)}." if isinstance(node, ast.ImportFrom) else ""
            known_as |= {
                alias.asname or alias.name for alias in node.names if prefix + alias.name == module
            }
    for node in ast.walk(tree) if known_as else ():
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


def top_modules(trees: Iterable[ast.Module]) -> set[str]:
    return {module.partition(".")[0] for tree in trees for module in imported_by(tree)}
