"""Whose each module is: the student's to write, the tests' own, or given to help the student."""

import ast
import json
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from suavez._core import decode_lossy, folded
from suavez.grading._errors import SetupError
from suavez.grading._suites.imports import loads_by_name, texts_in, top_modules
from suavez.grading._suites.packages import is_foreign
from suavez.grading._suites.repository import (
    Repository,
    is_among_tests,
    is_named_as_a_solution,
    tested_name,
)
from suavez.grading._suites.uses import Use, Uses

_DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
_NAMED_AS_A_HELPER = re.compile(r"helper|util|fixture|support|common|auxili|apoio|check|grad|test")
_LEFT_TO_DO = re.compile(
    r"#.*\b(TODO|(?i:your (code|solution)|(seu|tu|su) c[oó]digo|implemente|escreva))\b"
)
_NOT_TO_BE_CHANGED = re.compile(
    r"(?i)(not|n't|n[aã]o) +(edit|modif|chang|alter)\w* +(this|este|esse) +(file|module|arquivo)"
)


class Owners:
    """Raises SetupError where it cannot be told. `listed` are those that the teacher has named."""

    def __init__(self, repository: Repository, tests: list[str], listed: Sequence[str]) -> None:
        self._repository = repository
        self.tests = tests
        self.uses = uses = Uses(repository, tests)
        self._candidates = [use for use in uses.by_path.values() if self._may_be_students(use)]
        named = [use for module in listed for use in uses.named(module)]
        found = [use for use in named if not self._only_imports(use.path)] or named or self._found()
        self.students = {use.path: use for use in sorted(found, key=lambda use: use.path)}
        self.are_listed = bool(listed)
        self._check_they_are_tested()
        self.has_starters = any(self.is_unfinished(path) for path in self.students)
        self.teachers = self._teachers()
        """The files of the tests and of their helpers."""

    def is_unfinished(self, path: str) -> bool:
        """Whether the teacher's copy looks like a starter."""
        tree = self.uses.trees.get(path)
        if not tree:
            return False
        text = self._text(path)
        if not tree.body or _LEFT_TO_DO.search(text):
            return not self._only_imports(path)
        is_an_interface = "abstractmethod" in text or "Protocol" in text
        return any(_is_empty(one) for one in tree.body) and not is_an_interface

    def tests_of(self, path: str) -> set[str]:
        """The test files that use it, themselves or through any file but a student's."""
        users: set[str] = set()
        unread = [path]
        while unread:
            use = self.uses.by_path.get(unread.pop())
            new = use.users - users - self.students.keys() if use else set()
            users |= new
            unread += new
        return users & set(self.tests)

    def _found(self) -> list[Use]:
        direct = [use for use in self._candidates if self._is_direct(use)]
        apart = [use for use in direct if not is_among_tests(use.path)]
        found = _called(map(tested_name, self.tests), apart)
        found += [use for use in self._candidates if self._is_surely_students(use)]
        # A standard module with a test file's name is the student's only for want of another.
        found = [use for use in found if not self._is_standard(use)]
        found = found or _called(map(tested_name, self.tests), direct)
        found = found or _called([self._repository.folder.name, "solution"], direct)[:1]
        others = [use for use in direct if use not in found and not self._is_a_helper(use)]
        others = [use for use in others if not self._is_standard(use)]
        lacking = [use for use in others if use.path not in self._repository.files]
        if found:
            lacking = [use for use in lacking if not use.is_optional]
        elif len(lacking) == 1:
            found, lacking = lacking, []
        elif not lacking and (len(others) == 1 or not any(map(self._is_beside_tests, others))):
            found = others
        if lacking:
            self._refuse(
                f"the tests import {_names(lacking)}, which is neither here nor installed",
                [*found, *lacking],
            )
        if not found and others:
            self._refuse(f"the tests may be for any of {_names(others)}", others)
        if found and self.may_be_solutions(found):
            self._refuse_any_other(found)
        return found

    def _refuse_any_other(self, found: list[Use]) -> None:
        """Among finished modules, one that is given looks just like one that is solved."""
        others = [
            use for use in self._candidates if use not in found and not self._is_a_helper(use)
        ]
        if others := [use for use in others if self._defines_anything(use.path)]:
            self._refuse(f"it cannot be told whose {_names(others)} is", [*found, *others])

    def may_be_solutions(self, found: Iterable[Use]) -> bool:
        files = self._repository.files
        has_a_reference = any(PurePosixPath(name).parts[0].startswith("solution") for name in files)
        are_finished = all(use.path in files and not self.is_unfinished(use.path) for use in found)
        return are_finished and not has_a_reference

    def _refuse(self, doubt: str, uses: Collection[Use]) -> None:
        modules = sorted({min(use.bases, key=len, default=use.path) for use in uses}) or ["NAME"]
        raise SetupError(
            f"{self._repository.folder.given_path}: {doubt}. Install any package that they need, "
            "and list the modules that students write in an exercise.toml beside them, as in "
            f"module = {json.dumps(modules, ensure_ascii=False)}"
        )

    def _check_they_are_tested(self) -> None:
        """Tests that never load a student's file would give everyone the same score."""
        trees = [self.uses.trees[test] for test in self.tests]
        loads_any_name = any(map(loads_by_name, self.uses.trees.values()))
        if not self.students:
            # A test may load a module, which has no starter, by a name in a variable.
            quoted = {text for tree in trees for text in texts_in(tree)}
            for name in set(map(tested_name, self.tests)) & quoted:
                self.students |= {use.path: use for use in self.uses.named(name)}
        elif self.students.keys().isdisjoint(self.uses.by_path) and not loads_any_name:
            self._refuse(f"the tests never import {_names(self.students.values())}", [])
        if not self.students:
            self._refuse("the tests import no module that could be the student's", [])

    def _teachers(self) -> list[str]:
        helpers = [
            use.path
            for use in self.uses.by_path.values()
            if use.path not in self.students and use.path in self.uses.trees
            if self.are_listed or is_among_tests(use.path) or self._is_a_tests_helper(use)
        ]
        return [name for name in dict.fromkeys([*self.uses.starts, *helpers]) if self._runs(name)]

    def _runs(self, name: str) -> bool:
        """The `__init__.py` of a package of the student's is theirs to change."""
        return is_among_tests(name) or not name.endswith("__init__.py") or name in self.tests

    def _is_a_tests_helper(self, use: Use) -> bool:
        return self._is_direct(use) and (self._is_a_helper(use) or self._is_beside_tests(use))

    def _may_be_students(self, use: Use) -> bool:
        is_a_test = use.path in self.uses.starts and not use.path.endswith("__init__.py")
        return not is_a_test and not self._only_imports(use.path)

    def _is_surely_students(self, use: Use) -> bool:
        files = self._repository.files
        if is_among_tests(use.path) or _NOT_TO_BE_CHANGED.search(self._text(use.path)):
            return False
        solved = [name for name in files if name.startswith("solution/")]
        if same := [name for name in solved if PurePosixPath(name).stem == use.name]:
            return use.path not in files or self._text(same[0]) != self._text(use.path)
        if use.path not in files:
            is_in_a_package = "/" in use.path and bool(use.bases)
            has_a_notebook = use.path.removesuffix(".py") + ".ipynb" in files
            is_the_only_one = use.is_run_by_tests and len(self._candidates) == 1
            return is_in_a_package or has_a_notebook or is_the_only_one
        if is_named_as_a_solution(use.path):
            return False
        return (
            use.is_run_by_tests or use.path not in self.uses.trees or self.is_unfinished(use.path)
        )

    def _is_direct(self, use: Use, seen: Collection[str] = ()) -> bool:
        """Whether the tests use it themselves, through their helpers or through its package."""
        for user in use.users.difference(seen):
            through = self.uses.by_path.get(user)
            if user in self.uses.starts and not self._only_imports(user):
                return True
            passes_it_on = through and (self._is_a_helper(through) or self._only_imports(user))
            if through and passes_it_on and self._is_direct(through, [*seen, user]):
                return True
        return False

    def _is_a_helper(self, use: Use) -> bool:
        tree = self.uses.trees.get(use.path)
        if not tree:
            return False
        return (
            is_among_tests(use.path)
            or bool(_NAMED_AS_A_HELPER.search(f"{PurePosixPath(use.path).parent.name} {use.name}"))
            or is_named_as_a_solution(use.path)
            or "pytest" in top_modules([tree])
            or bool(_NOT_TO_BE_CHANGED.search(self._text(use.path)))
        )

    def _is_beside_tests(self, use: Use) -> bool:
        folder = PurePosixPath(use.path).parent
        return any(PurePosixPath(test).parent == folder for test in self.tests)

    def _is_standard(self, use: Use) -> bool:
        return use.path not in self._repository.files and any(map(is_foreign, use.bases))

    def _only_imports(self, path: str) -> bool:
        """Whether it is an `__init__.py` that holds no code, and is not to be given any."""
        if not path.endswith("__init__.py") or self._defines_anything(path):
            return False
        text, use = self._text(path), self.uses.by_path.get(path, Use(path))
        modules = {other.name for other in self.uses.by_path.values()}
        return "import *" in text or all(name in text for name in use.wanted - modules)

    def _defines_anything(self, path: str) -> bool:
        tree = self.uses.trees.get(path)
        return bool(tree and any(isinstance(one, _DEFINITIONS) for one in tree.body))

    def _text(self, path: str) -> str:
        return decode_lossy(self._repository.read(path)) if path in self._repository.files else ""


def _is_empty(statement: ast.stmt) -> bool:
    """Whether it is a function, a class or an answer that is yet to be written."""
    match statement:
        case ast.FunctionDef(body=body) | ast.AsyncFunctionDef(body=body):
            return all(map(_does_nothing, body))
        case ast.ClassDef(bases=bases, body=body):
            methods = [one for one in body if isinstance(one, ast.FunctionDef)]
            return any(map(_is_empty, methods)) or (not bases and all(map(_does_nothing, body)))
        case ast.Assign(value=ast.Constant(value)):
            return value is Ellipsis
    return False


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Return(value):
            return not value or ast.unparse(value) in (
                "None",
                "0",
                "0.0",
                "''",
                "[]",
                "{}",
                "False",
            )
        case ast.Raise(ast.expr() as error):
            return "NotImplemented" in ast.unparse(error)
    return False


def _called(names: Iterable[str], uses: list[Use]) -> list[Use]:
    words = [folded(name).replace("-", "_") for name in names]
    return [use for word in dict.fromkeys(words) for use in uses if folded(use.name) == word]


def _names(uses: Iterable[Use]) -> str:
    return ", ".join(sorted({use.name for use in uses}))
