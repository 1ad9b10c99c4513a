"""A teacher's folder as plain pytest sees it: its files, its settings and its tests."""

import configparser
import re
import shlex
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path, PurePosixPath
from posixpath import normpath

from suavez._core import decode_lossy, folded
from suavez.grading._errors import SetupError
from suavez.grading._folders.files import ExerciseFolder, answers_beside, is_input, visible
from suavez.grading._folders.roles import find_programs
from suavez.grading._folders.searching import Search
from suavez.grading._running.runner import Runner

CONFIGURATIONS = "pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"
"""pytest takes its settings from the first of these that has any."""
DATA_FOLDERS = "data", "dados"

_SIGNS_OF_A_ROOT = (*CONFIGURATIONS, "conftest.py", "exercise.toml", "requirements.txt", ".git")
_DEEPEST_TEST_FOLDER = 3
_TEST_FOLDER = re.compile(r"(?i)(^|[\W_]|unit)test(e?s|cases|ing)?($|[\W_])")
_FOLDER_OF_TESTS = re.compile(r"(?i)(\w+_)?test(e?s|cases)?")
_SOLUTION = re.compile(
    r"(^|[\W_])(solutions?|soluc(ao|oes|ion|iones)|sol|solved|correct|gabarito|reference)($|[\W_])"
)
_HAS_A_TEST = re.compile(rb"(?m)^\s*(async +)?def +test|^class |^test\w* *=|^from .*\b[tT]est")
_NEVER_SEARCHED = "build", "dist", "wrong"
_OPTIONS_FOLLOWED = "--import-mode", "--ignore", "--ignore-glob", "--deselect", "-m", "-k", "-p"
_SETTINGS_READ = "addopts", "pythonpath", "python_files", "python_functions", "testpaths"
_DEFAULT_PATTERNS = "test_*.py", "*_test.py"


@dataclass(frozen=True, kw_only=True)
class Repository:
    folder: ExerciseFolder
    files: Mapping[str, Path]
    """By their paths in the folder. Some may be the work of another class."""
    plain_files: Collection[str]
    """Those that lie in no folder that looks like a class."""
    empty_folders: Collection[str]
    settings: Mapping[str, list[str]]
    """pytest's own, each as its words."""

    def read(self, name: str) -> bytes:
        return self.files[name].read_bytes()

    def search_path(self) -> list[str]:
        return [".", *map(normpath, self.settings.get("pythonpath", [])), "src"]

    def options(self, own: Collection[str] = ()) -> list[str]:
        """Those of its `addopts` that bear on how the tests end, with any of the tests' `own`."""
        options = []
        for option, value in pairwise([*self.settings.get("addopts", []), "-"]):
            is_followed = option in _OPTIONS_FOLLOWED or (option.startswith("--") and option in own)
            if is_followed and not value.startswith("no:"):
                options += [option] if value.startswith("-") else [option, value]
        return options

    def requirements(self) -> list[str]:
        lines = []
        if "requirements.txt" in self.files:
            lines += decode_lossy(self.read("requirements.txt")).splitlines()
        if "pyproject.toml" in self.files:
            project = tomllib.loads(decode_lossy(self.read("pyproject.toml"))).get("project", {})
            lines += project.get("dependencies", [])
        return lines

    def tests(self) -> list[str]:
        """The files that pytest would collect tests from, in its order."""
        patterns = self.settings.get("python_files", _DEFAULT_PATTERNS)
        places = [normpath(place) for place in self.settings.get("testpaths", [])]
        named = [name for name in self.files if _matches(name, patterns)]
        named = [name for name in named if _lies_in(name, places)] or named
        ignored = [normpath(path) for one, path in pairwise(self.options()) if "--ignore" in one]
        named = [name for name in named if not _lies_in(name, ignored)]
        # Courses that have another name for their one file give it to pytest by hand.
        named = named or [name for name in self.files if _matches(name, ["test.py", "tests.py"])]
        is_usual = "python_functions" not in self.settings
        tests = [name for name in named if not is_usual or _HAS_A_TEST.search(self.read(name))]
        return sorted(tests or named, key=lambda name: name.split("/"))

    def has_inputs(self) -> bool:
        """Beside inputs with answers, or a generator, a pytest file is no exercise."""
        roles = find_programs(self.folder)
        for name in self.plain_files:
            # A solution answers an input of tests/ that has no answer beside it.
            is_answered = "solution" in roles and name.startswith("tests/")
            if is_input(self.files[name]) and (is_answered or answers_beside(self.files[name])):
                return True
        return "generator" in roles and "solution" in roles


def repository_in(runner: Runner, folder: ExerciseFolder, lone: Path | None = None) -> Repository:
    """A `lone` test file may lie among all of a teacher's files, so little is looked into."""
    root = folder.path
    hidden = runner.hidden_paths() - {lone and lone.resolve()}

    def by_name(paths: list[Path]) -> dict[str, Path]:
        return {path.relative_to(root).as_posix(): path for path in sorted(paths)}

    if lone and not (lone.parent != root and has_signs_of_a_root(root)):
        empty_folders, found = [], _near(lone, runner, folder)
        plain = by_name(found)
    else:
        search = Search(root, runner.languages, folder.class_path, wary=False)
        empty_folders, found = search.empty_folders, search.files
        plain = by_name(Search(root, runner.languages, folder.class_path).files)
    files = by_name([file for file in found if file.resolve() not in hidden])
    return Repository(
        folder=folder,
        files=files,
        plain_files=[name for name in files if name in plain or is_among_tests(name)],
        empty_folders=list(by_name(empty_folders)),
        settings=_settings(folder),
    )


def _near(test: Path, runner: Runner, folder: ExerciseFolder) -> list[Path]:
    """The files at the root, and those in the folders that any Python file there names."""
    files = [item for item in visible(folder.path) if item.is_file()]
    code = [file.read_bytes() for file in {test, *files} if file.suffix == ".py"]
    words = {*re.findall(r"[\w-]+", decode_lossy(b" ".join(code))), *DATA_FOLDERS, "src"}
    for item in visible(folder.path):
        is_wanted = item.name in words or item in test.parents
        if item.is_dir() and is_wanted and item.resolve() != folder.class_path:
            files += Search(item, runner.languages, folder.class_path, wary=False).files
    return files


def root_of(test: Path) -> Path:
    """The folder that a lone test file is run from."""
    text = decode_lossy(test.read_bytes())
    names = {item.name for item in visible(test.parent) if item.suffix != ".py"}
    if "__file__" not in text and not names.isdisjoint(re.findall(r"[\"']([\w.-]+)[\"'/]", text)):
        return test.parent  # it is written to be run from its own folder
    root = test.parent
    for folder in test.parents[:_DEEPEST_TEST_FOLDER]:
        if _FOLDER_OF_TESTS.fullmatch(folder.name) or (folder / "__init__.py").exists():
            root = folder.parent
        elif folder == root.parent and (folder / "conftest.py").exists():
            root = folder
    return root


def has_signs_of_a_root(folder: Path) -> bool:
    return any((folder / sign).exists() for sign in _SIGNS_OF_A_ROOT)


def is_among_tests(name: str) -> bool:
    """Whether it lies in a folder such as `tests`."""
    return any(map(is_named_for_tests, PurePosixPath(name).parts[:-1]))


def is_named_for_tests(folder: str) -> bool:
    return bool(_TEST_FOLDER.search(folder))


def is_named_as_a_solution(name: str) -> bool:
    return bool(_SOLUTION.search(folded(name)))


def tested_name(test: str) -> str:
    stem = PurePosixPath(test).stem
    return stem.removeprefix("test_") if stem.startswith("test_") else stem.removesuffix("_test")


def _matches(name: str, patterns: Collection[str]) -> bool:
    *folders, file = name.split("/")
    if any(folder in _NEVER_SEARCHED or is_named_as_a_solution(folder) for folder in folders[:1]):
        return False
    return file.endswith(".py") and any(fnmatch(file, pattern) for pattern in patterns)


def _lies_in(name: str, places: Collection[str]) -> bool:
    return any(fnmatch(name, place) or fnmatch(name, f"{place}/*") for place in places)


def _settings(folder: ExerciseFolder) -> dict[str, list[str]]:
    for file in (folder.path / name for name in CONFIGURATIONS):
        try:
            if file.is_file() and (section := _section(file)):
                return {key: _words(section[key]) for key in _SETTINGS_READ if key in section}
        except (configparser.Error, ValueError) as error:
            raise SetupError(f"{folder.shown(file)}: {error}") from None
    return {}


def _words(value: object) -> list[str]:
    """`--option=value` is two of them."""
    words = map(str, value) if isinstance(value, list) else shlex.split(str(value))
    return [part for word in words for part in word.split("=", word.startswith("--"))]


def _section(file: Path) -> Mapping[str, object]:
    text = decode_lossy(file.read_bytes())
    if file.suffix == ".toml":
        tables = tomllib.loads(text)
        section: dict[str, dict[str, object]] = tables.get("tool", tables).get("pytest", {})
        return section.get("ini_options", section)
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    return next((parser[name] for name in ("pytest", "tool:pytest") if name in parser), {})
