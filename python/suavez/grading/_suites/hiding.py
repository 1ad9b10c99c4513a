"""A teacher's files without the hidden tests, and without all that only those use."""

import ast
import copy
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from suavez.grading._folders.files import is_named_secret
from suavez.grading._suites.imports import words_in
from suavez.grading._suites.sessions import Test

CASES, FUNCTIONS, WHOLE = range(3)
"""What is taken out of a file. Each is for where the one before leaves something behind."""

_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
_CALLED_BY_PYTEST = re.compile(r"(?i)test|pytest|set_?up|tear_?down|__")
_HIDING_MARK = re.compile(r"[\w.]*(mark\.hidden|visibility\('(?!visible)\w+'\))")
_HOLD_ANYTHING = {"data", "dados", "tests", "test", "testes", "src"}


class _Member(NamedTuple):
    """A statement of a file or of a class, or one name of an import."""

    node: ast.AST
    among: list[ast.stmt] | list[ast.alias]
    sets: set[str]
    uses: set[str]


def without_hidden(
    files: Mapping[str, bytes],
    code: Mapping[str, ast.Module],
    hidden: Collection[Test],
    shown: Collection[Test],
    *,
    cuts: Mapping[str, int],
    students_words: Collection[str],
) -> dict[str, bytes]:
    """A file that changes is written anew, so that no comment tells of what is gone."""
    trees = {name: copy.deepcopy(tree) for name, tree in code.items()}
    with_hidden, with_shown = {test.file for test in hidden}, {test.file for test in shown}
    gone: list[ast.AST] = []
    for name in with_hidden & trees.keys():
        if name not in with_shown or cuts.get(name) == WHOLE:
            gone.append(trees.pop(name))
    for name, tree in trees.items():
        kept = [] if cuts.get(name) == FUNCTIONS else shown
        gone += _cut_tests(tree.body, name, _names_of(hidden) - _names_of(kept), _names_of(shown))
        gone += _cut_cases(tree)
    orphaned = words_in(*gone)
    # A helper may be kept only by a test file's import, so those come first.
    for name in sorted(trees, key=lambda name: name not in with_shown) * 2:
        others = [tree for other, tree in trees.items() if other != name]
        needed = _imported_in(others) if name in with_shown else words_in(*others)
        orphaned |= _cut_orphans(trees[name], orphaned, needed)

    in_use = words_in(*trees.values()) | set(students_words)
    telling = {name for name in _names_of(hidden) - _names_of(shown) if "::" not in name}
    left = {}
    for name, content in files.items():
        # Such as an editor's backup, a report, or an answer that is named after its test.
        is_a_trace = name not in code and _mentions(telling, name, content)
        is_a_trace = is_a_trace or any(name.startswith(f"{file}.") for file in with_hidden)
        if name in with_shown or not (is_a_trace or _is_secret(name, orphaned, in_use)):
            left[name] = content
    for name in code.keys() & left.keys():
        if name not in trees:
            del left[name]
        elif ast.dump(trees[name]) != ast.dump(code[name]):
            left[name] = f"{ast.unparse(_filled(trees[name]))}\n".encode()
    return left


def _names_of(tests: Collection[Test]) -> set[str]:
    """The full name of each one's function and classes, and the bare name of its function."""
    names = set()
    for test in tests:
        parts = test.function.partition("[")[0].split("::")
        names |= {"::".join(parts[:count]) for count in range(2, len(parts) + 1)} | {parts[-1]}
    return names


def _cut_tests(
    body: list[ast.stmt], scope: str, hidden: set[str], shown: set[str]
) -> list[ast.AST]:
    gone: list[ast.AST] = []
    for statement in list(body):
        name = getattr(statement, "name", "")
        full_name = f"{scope}::{name}"
        is_inherited = name in hidden and full_name not in shown
        is_class = isinstance(statement, ast.ClassDef)
        is_listed = (full_name in hidden or is_inherited) and not (is_class and full_name in shown)
        # One that pytest's settings leave out has not been listed.
        marks = map(ast.unparse, getattr(statement, "decorator_list", []))
        if is_listed or any(map(_HIDING_MARK.fullmatch, marks)):
            body.remove(statement)
            gone.append(statement)
        elif isinstance(statement, ast.ClassDef | ast.If | ast.With | ast.Try):
            gone += _cut_tests(statement.body, full_name if name else scope, hidden, shown)
    return gone


def _cut_cases(tree: ast.Module) -> list[ast.AST]:
    gone: list[ast.AST] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.List | ast.Tuple):
            gone += [case for case in node.elts if _is_a_hidden_case(case)]
            node.elts = [case for case in node.elts if not _is_a_hidden_case(case)]
        elif isinstance(node, ast.BinOp) and _is_a_hidden_case(node.right):
            gone.append(node.right)
            node.right = ast.List([], ast.Load())
    return gone


def _is_a_hidden_case(node: ast.expr) -> bool:
    match node:
        case ast.Starred(inner) | ast.ListComp(inner) | ast.GeneratorExp(inner):
            return _is_a_hidden_case(inner)
        case ast.Call(ast.Attribute(attr="param") | ast.Name("param"), _, keywords):
            marks = [one.value for one in keywords if one.arg == "marks"]
            return "hidden" in {word.lower() for word in words_in(*marks)}
    return False


def _cut_orphans(tree: ast.Module, orphaned: set[str], needed: set[str]) -> set[str]:
    """Takes out what only the removed code used, and gives the words that those used in turn."""
    members = list(_members(tree.body, imported=_imported_in([tree], as_known=True)))
    suspects = _reached(members, orphaned)
    roots = [member for member in members if member not in suspects]
    alive = _reached(suspects, needed.union(*(member.uses for member in roots)))
    dead = [member for member in suspects if member not in alive]
    for member in dead:
        member.among.remove(member.node)  # type: ignore[arg-type]
    return words_in(*(member.node for member in dead))


def _members(body: list[ast.stmt], imported: set[str]) -> Iterator[_Member]:
    for statement in body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                sets = {alias.asname or alias.name.partition(".")[0]}
                yield _Member(alias, statement.names, sets, set())
        elif isinstance(statement, ast.ClassDef) and _has_tests(statement):
            heading = words_in(*statement.bases, *statement.decorator_list)
            yield _Member(statement, body, set(), heading)
            yield from _members(statement.body, imported)
        else:
            sets = _set_by(statement) - {"pytestmark"}
            uses = words_in(statement)
            if isinstance(statement, _FUNCTIONS):
                uses -= {name for inner in statement.body for name in _stored_in(inner)}
            yield _Member(statement, body, sets - imported, uses)


def _has_tests(statement: ast.ClassDef) -> bool:
    return any("Test" in name for name in [statement.name, *words_in(*statement.bases)])


def _set_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
        decorators = " ".join(map(ast.unparse, statement.decorator_list))
        is_called = "autouse" in decorators or _CALLED_BY_PYTEST.match(statement.name)
        return set() if is_called else {statement.name}
    names = _stored_in(statement)
    for node in ast.walk(statement):
        match node:
            # Such as `CASES.append(case)` and `CASES[1] = case`.
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))) | ast.Subscript(
                ast.Name(name), _, ast.Store()
            ):
                names.add(name)
    return names


def _stored_in(node: ast.AST) -> set[str]:
    names = [one for one in ast.walk(node) if isinstance(one, ast.Name)]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _reached(members: Sequence[_Member], words: set[str]) -> list[_Member]:
    """Those that set one of the words, or what those use, at any depth."""
    reached: list[_Member] = []
    while True:
        more = [member for member in members if member.sets & words]
        if len(more) == len(reached):
            break
        reached = more
        words = words.union(*(member.uses for member in reached))
    return reached


def _imported_in(trees: Collection[ast.Module], *, as_known: bool = False) -> set[str]:
    aliases = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.alias)]
    return {(as_known and alias.asname) or alias.name for alias in aliases}


def _filled(tree: ast.Module) -> ast.Module:
    """With no import that has lost its names, and no block that is empty."""
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [one for one in body if getattr(one, "names", True)]
            if not body and node is not tree:
                body.append(ast.Pass())
    return tree


def _mentions(tests: Collection[str], name: str, content: bytes) -> bool:
    words = re.findall(rb"\btest\w*", b" ".join([name.encode(), content]))
    return not {word.decode() for word in words}.isdisjoint(tests)


def _is_secret(name: str, orphaned: set[str], in_use: set[str]) -> bool:
    """Whether a file, or a folder above it, is for the hidden tests alone."""
    path = PurePosixPath(name)
    for part in path.parts:
        words = {part, part.partition(".")[0]}
        is_theirs = words & orphaned and part not in _HOLD_ANYTHING and part != "__init__.py"
        if (is_theirs or is_named_secret([part])) and not {part, path.name, path.stem} & in_use:
            return True
    return False
