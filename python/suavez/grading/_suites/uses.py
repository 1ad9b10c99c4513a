"""Which of a repository's modules its tests reach, and which they ask for in vain."""

import ast
from collections import defaultdict
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import PurePosixPath
from posixpath import basename, dirname, normpath

from suavez.grading._errors import ExerciseFault
from suavez.grading._suites import imports
from suavez.grading._suites.packages import is_foreign, is_installed
from suavez.grading._suites.repository import Repository, is_named_as_a_solution, tested_name

_NEVER_A_SCRIPT = "conftest.py", "setup.py", "__init__.py"


@dataclass
class Use:
    """How one file is used. It need not exist."""

    path: str
    bases: dict[str, str] = field(default_factory=dict)
    """Each name that imports it, with the folder that this name starts from."""
    users: set[str] = field(default_factory=set)
    wanted: set[str] = field(default_factory=set)
    is_run_by_tests: bool = False
    """Whether a test names the file itself."""
    is_optional: bool = True

    @property
    def name(self) -> str:
        path = PurePosixPath(self.path)
        return path.parent.name if path.stem == "__init__" else path.stem


class Uses:
    def __init__(self, repository: Repository, tests: list[str]) -> None:
        self._repository = repository
        self._files = repository.files
        self._tests = tests
        self._folders = {str(up) for name in self._files for up in PurePosixPath(name).parents}
        self._search_path = repository.search_path()
        python_files = [name for name in self._files if name.endswith(".py")]
        self._python_files = [name for name in python_files if not is_named_as_a_solution(name)]
        self.trees: dict[str, ast.Module] = {}
        """Each file that is reached. One that does not parse has no tree."""
        self.by_path: dict[str, Use] = {}
        self.packages: dict[str, set[str]] = defaultdict(set)
        """The installed modules that each file imports."""

        above = {up for test in tests for up in PurePosixPath(test).parents}
        beside = [str(up / name) for up in sorted(above) for name in ("conftest.py", "__init__.py")]
        self.starts = [*tests, *(name for name in beside if name in self._files)]
        for name in self.starts:
            self.trees[name] = imports.parsed(name, repository.read(name))
        quoted = imports.words_in(*self.trees.values())
        self._search_path += sorted(
            folder
            for folder in self._folders
            if PurePosixPath(folder).name in quoted and not is_named_as_a_solution(folder)
        )
        for name in self.starts:
            self._follow(name)

    def named(self, module: str) -> list[Use]:
        """The files that a teacher means by a module's name, a package's or a file's."""
        found = [use for use in self.by_path.values() if module in use.bases or module == use.path]
        found = found or [use for use in self.by_path.values() if use.name == module]
        path, base = self._file_of(module, "") or self._place_for(module)
        path = module if module.endswith(".py") else path
        package = path.removesuffix("/__init__.py").removesuffix(".py")
        inside = [use for use in self.by_path.values() if use.path.startswith(f"{package}/")]
        return inside or found or [Use(path, {} if module.endswith(".py") else {module: base})]

    def _follow(self, user: str) -> None:
        tree = self.trees[user]
        optional = imports.optional_in(tree, user)
        modules = imports.imported_by(tree, user)
        # Tests often choose between the student's module and the teacher's, and so by default.
        choices = {module for module in optional if is_named_as_a_solution(module)}
        modules -= choices if optional - choices else set()
        surely = imports.imported_by(tree, user, surely=True)
        lacking = {one for one in modules if self._is_lacking(one, user, is_sure=one in surely)}
        lacking -= {module.rpartition(".")[0] for module in lacking}  # those are only packages
        for module in sorted(modules):
            for name in _with_packages(module):
                found = self._place_for(name) if name in lacking else self._file_of(name, user)
                if found:
                    use = self._reach(found[0], user)
                    use.bases[name] = found[1]
                    use.is_optional &= module in optional
                    use.wanted |= imports.taken_from(name, tree, user)
                elif "." not in name and is_installed(name):
                    self.packages[user].add(name)
        if user not in self.starts and not self._is_near_the_tests(user):
            return
        quoted = set(imports.texts_in(tree))
        for script in sorted(imports.scripts_in(tree)):
            for path in self._scripts_like(script, quoted):
                self._reach(path, user).is_run_by_tests = True
        for text in sorted(quoted) if imports.loads_by_name(tree) else ():
            is_a_name = all(part.isidentifier() for part in text.split("."))
            if is_a_name and (found := self._file_of(text, user)):
                self._reach(found[0], user).bases[text] = found[1]
            if "-m" in quoted and is_a_name and (found := self._file_of(f"{text}.__main__", user)):
                self._reach(found[0], user).is_run_by_tests = True

    def _is_near_the_tests(self, name: str) -> bool:
        folder = PurePosixPath(name).parent
        return bool(folder.parts) and any(test.startswith(f"{folder}/") for test in self._tests)

    def _is_lacking(self, module: str, user: str, *, is_sure: bool) -> bool:
        """Unless it `is_sure` to be a module, it may be only a name within one."""
        stem = self._place_for(module)[0].removesuffix(".py")
        package, _, name = module.rpartition(".")
        is_tested = name in map(tested_name, self._tests)
        if self._file_of(module, user) or stem in self._folders:
            return False
        is_used_as_a_module = not is_sure and bool(imports.taken_from(module, self.trees[user]))
        parent = self._file_of(package, user) if package else None
        if parent and not parent[0].endswith("__init__.py"):
            return False
        if parent:
            is_within = name.encode() in self._repository.read(parent[0])
            return is_sure or (is_used_as_a_module and not is_within)
        if is_foreign(module):
            return is_tested and not package  # the student's may be called as a standard one is
        is_in_a_folder = dirname(stem) in self._folders
        return is_sure or is_in_a_folder or (is_tested and is_used_as_a_module)

    def _reach(self, path: str, user: str) -> Use:
        is_new = path not in self.by_path
        use = self.by_path.setdefault(path, Use(path))
        use.users.add(user)
        if is_new and path in self._files and path not in self.trees:
            try:
                self.trees[path] = imports.parsed(path, self._repository.read(path))
            except ExerciseFault:  # a starter may be left unfinished
                return use
            self._follow(path)
        return use

    def _file_of(self, module: str, user: str) -> tuple[str, str] | None:
        """The file that a name imports, and the folder that the name starts from."""
        above = [str(folder) for folder in PurePosixPath(user).parents]
        bases = [*above, *self._search_path]
        # A package's own module hides no standard one.
        bases = [folder for folder in bases if f"{folder}/__init__.py" not in self._files] + ["."]
        if not is_foreign(module):
            bases += [*self._search_path, *above]
        for base in bases:
            for ending in "/__init__.py", ".py", ".ipynb":
                path = normpath(f"{base}/{module.replace('.', '/')}{ending}")
                if path in self._files and path != user:
                    return path.replace(".ipynb", ".py"), base
        return None

    def _place_for(self, module: str) -> tuple[str, str]:
        """Where a module that has no file belongs: in its package, or else at the root."""
        top, *inner = module.split(".")
        bases = [one for one in self._search_path if normpath(f"{one}/{top}") in self._folders]
        base = bases[0] if bases and inner else "."
        return normpath(f"{base}/{module.replace('.', '/')}.py"), base

    def _scripts_like(self, script: str, quoted: set[str]) -> list[str]:
        pattern = normpath(script).lstrip("./").removeprefix("*/")
        places = [normpath(f"{folder}/{pattern}") for folder in self._search_path]
        found = [name for name in self._python_files if any(fnmatch(name, one) for one in places)]
        if "*" not in pattern:
            found = [pattern] if pattern in self._files or not found else found[:1]
        elif basename(pattern) == "*.py":  # only the names that are written out can be meant
            found = [name for name in found if PurePosixPath(name).stem in quoted]
        return [
            one for one in found if one not in self.starts and basename(one) not in _NEVER_A_SCRIPT
        ]


def _with_packages(module: str) -> list[str]:
    parts = module.split(".")
    return [".".join(parts[:count]) for count in range(1, len(parts) + 1)]
