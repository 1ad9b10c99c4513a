"""Where a student's code uses a name or a module that the exercise forbids."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from .events import Failure

_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_SCOPES = (*_DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_BUILT_IN_OWNERS = {"list", "str", "dict", "set", "tuple", "int", "float", "__builtins__"}


def first_use(forbidden: Collection[str], files: Mapping[str, str]) -> Failure | None:
    if not forbidden:
        return None
    trees = {}
    for name, text in files.items():
        try:
            trees[name] = ast.parse(text)
        except SyntaxError:  # it can never run
            continue
    finder = _Finder(trees)
    for file, tree in trees.items():
        uses = [(line, name) for line, name in finder.uses_in(tree) if name in forbidden]
        if uses:
            line, name = min(uses)
            return Failure("forbidden", name=name, file=file, line=line)
    return None


class _Finder:
    """Finds every name that the student takes from elsewhere."""

    def __init__(self, trees: Mapping[str, ast.Module]) -> None:
        self._own_modules = {
            part for name in trees for part in PurePosixPath(name).with_suffix("").parts
        }
        self._own_globals: set[str] = set()
        self._own_attributes: set[str] = set()
        self._modules: dict[str, str] = {}
        """The full name of each imported module, by the name that it is given."""
        self._imported: dict[str, set[str]] = defaultdict(set)
        """What each name that comes from elsewhere stands for. Under "*" are whole modules."""
        for tree in trees.values():
            self._own_globals |= _bound_in(tree)
            for node in ast.walk(tree):
                if isinstance(node, ast.ClassDef):
                    self._own_attributes |= _bound_in(node)
                elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                    self._own_attributes.add(node.attr)
                elif isinstance(node, ast.Import):
                    for alias in node.names:
                        self._modules[alias.asname or alias.name] = alias.name
                        # A plain `import os.path` gives the name `os`.
                        module = alias.name if alias.asname else alias.name.partition(".")[0]
                        if self._foreign(module):
                            self._imported[alias.asname or module].add(module)
                elif isinstance(node, ast.ImportFrom) and not self._is_own(node):
                    for alias in node.names:
                        full_name = f"{node.module}.{alias.name}".removesuffix(".*")
                        self._imported[alias.asname or alias.name].add(full_name)

    def uses_in(self, tree: ast.Module) -> Iterator[tuple[int, str]]:
        """The line and the name of each use of something forbidden."""
        own = _bound_in(tree)
        for node in ast.walk(tree):
            if (
                isinstance(node, ast.ImportFrom)
                and self._is_own(node)
                and node.names[0].name == "*"
            ):
                own |= self._own_globals
        return self._uses(tree, own)

    def _uses(self, node: ast.AST, own: set[str]) -> Iterator[tuple[int, str]]:
        for name in *self._taken_by(node, own), *self._full_names(node, own):
            yield getattr(node, "lineno", 0), name
        for _, name in self._uses_in_text(node, own):
            yield getattr(node, "lineno", 0), name
        inner = own | _bound_in(node) if isinstance(node, _SCOPES) else own
        for child in ast.iter_child_nodes(node):
            # A method does not see its class's names, nor a default value its function's.
            is_method = isinstance(node, ast.ClassDef) and isinstance(child, _FUNCTIONS)
            is_outside = is_method or isinstance(child, ast.arguments)
            yield from self._uses(child, own if is_outside else inner)

    def _uses_in_text(self, node: ast.AST, own: set[str]) -> Iterator[tuple[int, str]]:
        match node:
            case ast.Call(
                ast.Name("eval" | "exec") | ast.Attribute(attr="run_cell"),
                [ast.Constant(str(text)), *_],
            ):
                with suppress(SyntaxError, ValueError):
                    yield from self._uses(ast.parse(text.strip()), own)

    def _full_names(self, node: ast.AST, own: set[str]) -> list[str]:
        """What a name or a chain of attributes may stand for, such as `numpy.linalg.inv`."""
        match node:
            case ast.Name(name, ast.Load()) if name not in own:
                return [f"{module}.{name}" for module in self._imported["*"]]
            case ast.Attribute(ast.Name(owner), name) if owner in self._imported:
                return [f"{full_name}.{name}" for full_name in self._imported[owner]]
            case ast.Attribute(owner, name):
                return [f"{full_name}.{name}" for full_name in self._full_names(owner, own)]
        return []

    def _taken_by(self, node: ast.AST, own: set[str]) -> list[str]:
        match node:
            case ast.Name(name, ast.Load()) if name not in own:
                return [name]
            case ast.Subscript(table, ast.Constant(str(name))) if "builtins" in ast.unparse(table):
                return [name]
            case ast.Import(aliases):
                return [name for alias in aliases for name in self._foreign(alias.name)]
            case ast.ImportFrom(str(module), aliases) if not self._is_own(node):
                names = [alias.name for alias in aliases]
                return [*self._foreign(module), *names, *(f"{module}.{name}" for name in names)]
            case ast.Attribute(ast.Name(owner), name) if owner in self._modules:
                return [name] if self._foreign(self._modules[owner]) else []
            case ast.Attribute(ast.Name(owner), name) if owner in _BUILT_IN_OWNERS - own:
                return [name, f"{owner}.{name}"]
            case ast.Call(
                ast.Name("__import__" | "import_module") | ast.Attribute(attr="import_module"),
                [ast.Constant(str(module)), *_],
            ):
                return self._foreign(module)
            case ast.Call(ast.Attribute(ast.Name(owner))) if owner in self._modules:
                return []
            case ast.Call(ast.Attribute(attr=name)) | ast.Call(
                ast.Name("getattr"), [_, ast.Constant(str(name)), *_]
            ):
                if name not in self._own_attributes:
                    return [name, *(f"{owner}.{name}" for owner in _BUILT_IN_OWNERS)]
        return []

    def _is_own(self, node: ast.ImportFrom) -> bool:
        return bool(node.level) or not self._foreign(node.module or "")

    def _foreign(self, module: str) -> list[str]:
        """The module and the packages that it is in, unless it is the student's own."""
        parts = module.split(".")
        if parts[0] in self._own_modules:
            return []
        return [".".join(parts[:count]) for count in range(1, len(parts) + 1)]


def _bound_in(scope: ast.AST) -> set[str]:
    """The names that it gives a value, leaving out those of the scopes within it."""
    names = set()
    unseen = list(ast.iter_child_nodes(scope))
    while unseen:
        node = unseen.pop()
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.ExceptHandler(name=str(name)):
                names.add(name)
            case ast.alias(name, other_name):
                names.add(other_name or name)
        if isinstance(node, _DEFINITIONS):
            names.add(node.name)
        if not isinstance(node, _SCOPES):
            unseen += ast.iter_child_nodes(node)
    return names
