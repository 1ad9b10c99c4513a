"""From a folder of tests, or one test file, to an exercise."""

import ast
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from suavez.grading._errors import ExerciseFault, SetupError
from suavez.grading._exercises.exercise import Case, CheckResult, Exercise
from suavez.grading._exercises.files import ExerciseFolder
from suavez.grading._exercises.keys import FOR_SUITES, limits_from, read_keys
from suavez.grading._exercises.own_programs import imports_digest, source_at
from suavez.grading._exercises.roles import explanation_of, find_programs, wrong_programs
from suavez.grading._exercises.shrinking.text import TextShrinker
from suavez.grading._exercises.suites.files import (
    files_beside,
    files_in,
    is_stray,
    loaded_by,
    tests_among,
    top_modules,
)
from suavez.grading._exercises.suites.imports import taken_from
from suavez.grading._exercises.suites.naming import students_module, tested_name
from suavez.grading._exercises.suites.packages import NotInstalled, Packages, packages_called
from suavez.grading._exercises.suites.placing import ModulePlace
from suavez.grading._exercises.suites.suite import OwnModule, Suite
from suavez.grading._memo import digest
from suavez.grading._running.runner import Runner


def load_file(runner: Runner, test: Path) -> Exercise:
    place = test.absolute().parent
    folder = ExerciseFolder(name=tested_name(test.name), path=place, given_path=test.parent)
    files = files_beside(runner, place / test.name, starter=f"{folder.name}.py")
    return _exercise(runner, folder, files, [test.name], keys={}, solution=None, wrong=[])


def load_folder(runner: Runner, folder: ExerciseFolder) -> Exercise:
    files = files_in(runner, folder)
    return _exercise(
        runner,
        folder,
        files,
        tests_among(files),
        keys=read_keys(folder, FOR_SUITES),
        solution=find_programs(folder).get("solution"),
        wrong=wrong_programs(folder),
    )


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
        runner,
        name=str(folder.given_path / tests[0] if len(tests) == 1 else folder.given_path),
        files=files,
        test_files=tests,
        place=_place(module, module_file, code, packages),
        packages=packages,
        limits=limits,
        forbidden=keys.get("forbid", []),
        reference=_own_module(runner, folder, solution) if solution else None,
        wrong=[_own_module(runner, folder, path) for path in wrong],
    )
    return Exercise(
        name=folder.name,
        titles={"en": keys.get("title", folder.name)},
        aliases=[*keys.get("aliases", ()), module.rpartition(".")[2]],
        fingerprint=digest(
            keys,
            module,
            packages.versions,
            folder.fingerprint(*files.values(), *programs),
            [imports_digest(runner, path) for path in programs],
        ),
        cases=lambda: [Case(test.name, b"", b"") for test in suite.tests()],
        check=lambda case, output, language: CheckResult("WA", case.answer),
        limits=lambda language: limits,
        shrinker=TextShrinker(runner.settings.seed),
        needs_audit=False,
        suite=suite,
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
    try:
        return packages_called(names)
    except NotInstalled as error:
        raise SetupError(
            f"{folder.given_path}: the tests need the package {error}, which is not installed; "
            f"run: pip install {error}"
        ) from None


def _own_module(runner: Runner, folder: ExerciseFolder, path: Path) -> OwnModule:
    try:
        source = source_at(runner, path)
    except ValueError as error:
        raise ExerciseFault(f"{folder.shown(path)}: {error}") from None
    if source.language is not runner.languages[".py"]:
        raise ExerciseFault(f"{folder.shown(path)}: pytest files can test only Python")
    return OwnModule(folder.shown(path), path.stem, explanation_of(path), source)
