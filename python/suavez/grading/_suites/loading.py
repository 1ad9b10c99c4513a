"""From a folder of tests, or one test file, to an exercise."""

import ast
import sys
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from suavez.grading._errors import ExerciseFault
from suavez.grading._exercise import Exercise
from suavez.grading._folders import roles
from suavez.grading._folders.files import ExerciseFolder
from suavez.grading._folders.keys import Key, is_list_of_texts, limits_from, read_keys
from suavez.grading._memo import digest
from suavez.grading._running.runner import Runner
from suavez.grading._suites.exercise import SuiteExercise
from suavez.grading._suites.files import (
    files_beside,
    files_in,
    holds_a_suite,
    is_stray,
    loaded_by,
    tests_among,
    top_modules,
)
from suavez.grading._suites.imports import taken_from
from suavez.grading._suites.naming import students_module, tested_name
from suavez.grading._suites.packages import Packages, packages_called
from suavez.grading._suites.placing import ModulePlace
from suavez.grading._suites.suite import AuthorsModule, Suite


def _is_dotted_name(value: object) -> bool:
    return isinstance(value, str) and all(part.isidentifier() for part in value.split("."))


_KEYS = {
    "module": Key(
        "a module's name, without .py",
        lambda value: _is_dotted_name(value) and not value.endswith(".py"),
    ),
    "packages": Key("a list of texts", lambda value: is_list_of_texts(value) and all(value)),
    "forbid": Key(
        'a list of names, such as "sorted"',
        lambda value: isinstance(value, list) and all(map(_is_dotted_name, value)),
    ),
}


def load(runner: Runner, folder: ExerciseFolder) -> Exercise | None:
    if folder.path.is_file():
        return _of_a_lone_file(runner, folder) if folder.path.suffix == ".py" else None
    files = files_in(runner, folder)
    if not holds_a_suite(folder, files):
        return None
    return _exercise(
        runner,
        folder,
        files,
        tests_among(files),
        keys=read_keys(folder, _KEYS),
        solution=roles.find_programs(folder).get("solution"),
        wrong=roles.wrong_programs(folder),
    )


def _of_a_lone_file(runner: Runner, lone: ExerciseFolder) -> Exercise:
    test = lone.path
    name = tested_name(test.name)
    folder = replace(lone, name=name, path=test.parent, given_path=lone.given_path.parent)
    files = files_beside(runner, folder, test)
    return _exercise(runner, folder, files, [test.name], keys={}, solution=None, wrong=[])


def _exercise(
    runner: Runner,
    folder: ExerciseFolder,
    files: Mapping[str, Path],
    tests: list[str],
    *,
    keys: Mapping[str, Any],
    solution: Path | None,
    wrong: list[Path],
) -> Exercise:
    module = students_module(folder, keys.get("module"), tests, files)
    module_file = f"{module.replace('.', '/')}.py"
    files = {name: file for name, file in files.items() if name != module_file}
    code = loaded_by(tests, files)
    programs = [path for path in (solution, *wrong) if path]
    files = _safe_to_show(files, needed=code, private=[*programs, folder.path / "exercise.toml"])
    packages = _packages(folder, keys.get("packages", []), code.values())
    limits = limits_from(keys, runner.settings, runner.languages[".py"])
    suite = Suite(
        runner=runner,
        name=str(folder.given_path / tests[0] if len(tests) == 1 else folder.given_path),
        files=files,
        test_files=tests,
        place=_place(module, module_file, code, packages),
        packages=packages,
        limits=limits,
        forbidden=keys.get("forbid", []),
        reference=_authors_module(runner, folder, solution) if solution else None,
        wrong=[_authors_module(runner, folder, path) for path in wrong],
    )
    return SuiteExercise(
        suite,
        name=folder.name,
        title=keys.get("title", folder.name),
        aliases=[*keys.get("aliases", ()), module.rpartition(".")[2]],
        fingerprint=digest(
            keys,
            module,
            packages.versions,
            folder.fingerprint(*files.values(), *programs),
            [roles.imports_digest(runner, path) for path in programs],
        ),
    )


def _safe_to_show(
    files: Mapping[str, Path], *, needed: Collection[str], private: list[Path]
) -> dict[str, Path]:
    """The students' code could import the solution, so it is there only if the tests need it."""
    shown = {}
    for name, file in files.items():
        is_private = is_stray(name, files) or any(file.is_relative_to(path) for path in private)
        if name in needed or not is_private:
            shown[name] = file
    return shown


def _place(
    module: str, file: str, code: Mapping[str, ast.Module], packages: Packages
) -> ModulePlace:
    wanted = {name for tree in code.values() for name in taken_from(module, tree)}
    standard = top_modules(code.values()) & sys.stdlib_module_names
    return ModulePlace(
        module=module,
        file=file,
        wanted=sorted(wanted),
        teachers_files=list(code),
        reserved=standard | {path.stem for path in packages.paths},
    )


def _packages(folder: ExerciseFolder, names: list[str], code: Collection[ast.Module]) -> Packages:
    if "hypothesis" in top_modules(code):
        names = [*names, "hypothesis"]
    return packages_called(names, folder.given_path)


def _authors_module(runner: Runner, folder: ExerciseFolder, path: Path) -> AuthorsModule:
    try:
        source = roles.source_at(runner, path)
    except ValueError as error:
        raise ExerciseFault(f"{folder.shown(path)}: {error}") from None
    if source.language is not runner.languages[".py"]:
        raise ExerciseFault(f"{folder.shown(path)}: pytest files can test only Python")
    return AuthorsModule(folder.shown(path), path.stem, roles.explanation_of(path), source)
