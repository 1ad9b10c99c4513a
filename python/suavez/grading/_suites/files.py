"""Which of a teacher's files are tests, and which go with them."""

import ast
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath

from suavez._core import decode_lossy
from suavez.grading._archives import is_archive
from suavez.grading._folders.files import ExerciseFolder, answers_beside, is_input, visible
from suavez.grading._folders.roles import find_programs
from suavez.grading._folders.searching import Search
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import is_named_as_a_test
from suavez.grading._suites.imports import imported_by, parsed

_TEST_FOLDERS = "tests", "test", "testes"


def holds_a_suite(folder: ExerciseFolder, files: Mapping[str, Path]) -> bool:
    """Beside inputs with answers, or a generator, a pytest file is only the author's tool."""
    if not tests_among(files):
        return False
    roles = find_programs(folder)
    for name, file in files.items():
        # A solution answers an input of tests/ that has no answer beside it.
        is_answered = "solution" in roles and name.startswith("tests/")
        if is_input(file) and (is_answered or answers_beside(file)):
            return False
    return "generator" not in roles


def files_in(runner: Runner, folder: ExerciseFolder) -> dict[str, Path]:
    """The teacher's files by their paths in the folder, without any student's work."""
    found = []
    for name in ".", *_TEST_FOLDERS:
        found += Search(folder.path / name, runner.languages, folder.class_path).files
    hidden = runner.hidden_paths()
    return {
        file.relative_to(folder.path).as_posix(): file
        for file in sorted(found)
        if not is_archive(file.name) and file.resolve() not in hidden
    }


def tests_among(names: Collection[str]) -> list[str]:
    """Test files lie at the top, or in a folder for tests."""
    tests = []
    for path in map(PurePosixPath, names):
        is_in_place = len(path.parts) == 1 or path.parts[0] in _TEST_FOLDERS
        if is_in_place and is_named_as_a_test(path.name):
            tests.append(str(path))
    return tests


def is_stray(name: str, names: Collection[str]) -> bool:
    """Whether it is code in a folder that is no package. That may be another class's work."""
    top, *below = PurePosixPath(name).parts
    is_code = name.endswith((".py", ".ipynb"))
    return (
        is_code and bool(below) and top not in _TEST_FOLDERS and f"{top}/__init__.py" not in names
    )


def files_beside(runner: Runner, folder: ExerciseFolder, test: Path) -> dict[str, Path]:
    """A lone test file, with what it imports and the files that it names."""
    starter = f"{folder.name}.py"
    neighbours = {file.name: file for file in visible(test.parent) if file.is_file()}
    neighbours[test.name] = test
    neighbours.pop(starter, None)
    code = loaded_by([test.name], neighbours)
    text = "\n".join(decode_lossy(neighbours[name].read_bytes()) for name in code)
    files = {name: neighbours[name] for name in code}
    imported = top_modules(code.values())
    hidden = runner.hidden_paths()
    for item in visible(test.parent):
        is_quoted = any(f"{quote}{item.name}{end}" in text for quote in "'\"/" for end in "'\"/")
        is_imported = item.is_dir() and item.name in imported
        if (is_quoted or is_imported) and item.resolve() not in hidden:
            found = [item]
            if item.is_dir():
                found = Search(item, runner.languages, folder.class_path).files
            for file in found:
                files[file.relative_to(test.parent).as_posix()] = file
    return files


def loaded_by(tests: Sequence[str], files: Mapping[str, Path]) -> dict[str, ast.Module]:
    """The tests, their conftest.py files and all of `files` that those import, each parsed."""
    trees: dict[str, ast.Module] = {}
    unread = list(tests)
    for test in tests:
        unread += [str(folder / "conftest.py") for folder in PurePosixPath(test).parents]
    while unread:
        name = unread.pop(0)
        if name in trees or name not in files:
            continue
        trees[name] = parsed(files[name])
        for module in sorted(imported_by([trees[name]])):
            for folder in PurePosixPath(name).parents:
                path = folder / module.replace(".", "/")
                unread += [f"{path}.py", f"{path}/__init__.py"]
    return trees


def top_modules(trees: Collection[ast.Module]) -> set[str]:
    return {module.partition(".")[0] for module in imported_by(trees)}
