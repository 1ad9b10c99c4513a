"""From a repository, a folder of tests or one test file, to an exercise."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from suavez._core import decode_lossy
from suavez.grading._errors import ExerciseFault, SetupError
from suavez.grading._exercise import Exercise
from suavez.grading._folders import roles
from suavez.grading._folders.files import ExerciseFolder
from suavez.grading._folders.keys import Key, is_list_of_texts, limits_from, read_keys
from suavez.grading._memo import digest
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source, sources_below
from suavez.grading._suites.environment import Environment
from suavez.grading._suites.exercise import SuiteExercise
from suavez.grading._suites.imports import words_in
from suavez.grading._suites.layout import Layout
from suavez.grading._suites.packages import imported_in, installed_among, is_installed
from suavez.grading._suites.placing import Places
from suavez.grading._suites.repository import repository_in, root_of, tested_name
from suavez.grading._suites.suite import AuthorsModule, Suite

_OTHER_GRADERS = {
    "JUnit tests": re.compile(rb"import +(static +)?org\.junit"),
    "an nbgrader notebook": re.compile(rb'"nbgrader": *\{|### BEGIN SOLUTION'),
    "otter-grader's tests": re.compile(rb"OK_FORMAT|# (BEGIN QUESTION|ASSIGNMENT CONFIG)|otter\.N"),
}


def _is_dotted_name(value: object) -> bool:
    return isinstance(value, str) and all(part.isidentifier() for part in value.split("."))


def _is_a_list_of_modules(value: Any) -> bool:
    modules = [value] if isinstance(value, str) else value
    if not modules or not is_list_of_texts(modules):
        return False
    is_a_path = re.compile(r"\w[\w-]*(/\w[\w-]*)*\.py").fullmatch
    return all(_is_dotted_name(module) or is_a_path(module) for module in modules)


_KEYS = {
    "module": Key("a module's name or its file's, or a list of those", _is_a_list_of_modules),
    "packages": Key("a list of texts", lambda value: is_list_of_texts(value) and all(value)),
    "forbid": Key(
        'a list of names, such as "sorted"',
        lambda value: isinstance(value, list) and all(map(_is_dotted_name, value)),
    ),
}


def load(runner: Runner, folder: ExerciseFolder) -> Exercise | None:
    if folder.path.is_file():
        _refuse_other_graders(folder, [folder.path])
        return _of_a_lone_file(runner, folder) if folder.path.suffix == ".py" else None
    repository = repository_in(runner, folder)
    if repository.has_inputs():
        return None
    if not repository.tests():
        _refuse_other_graders(folder, list(repository.files.values()))
        return None
    keys = read_keys(folder, _KEYS)
    layout = Layout.of_folder(repository, _listed(keys), runner.languages)
    solution = roles.find_programs(folder).get("solution")
    return _exercise(runner, layout, keys, solution=solution, wrong=roles.wrong_programs(folder))


def _of_a_lone_file(runner: Runner, lone: ExerciseFolder) -> Exercise:
    test = lone.path.parent.resolve() / lone.path.name
    root = root_of(test)
    name = test.relative_to(root).as_posix()
    given_path = lone.given_path.parents[name.count("/") :][:1] or [root]
    folder = replace(lone, name=tested_name(name), path=root, given_path=given_path[0])
    keys = read_keys(folder, _KEYS)
    layout = Layout.of_lone_file(
        repository_in(runner, folder, lone=test), name, _listed(keys), runner.languages
    )
    keys = {key: value for key, value in keys.items() if key not in ("title", "aliases")}
    return _exercise(runner, layout, keys, solution=None, wrong=[])


def _refuse_other_graders(folder: ExerciseFolder, files: Sequence[Path]) -> None:
    for file in files:
        text = file.read_bytes() if file.suffix in (".java", ".ipynb", ".py") else b""
        for what, sign in _OTHER_GRADERS.items():
            if sign.search(text):
                raise SetupError(
                    f"{folder.shown(file)}: suavez cannot run {what}; write the tests as a pytest "
                    "file that imports the student's work, or as inputs with answers"
                )


def _listed(keys: Mapping[str, Any]) -> list[str]:
    modules = keys.get("module", [])
    return [modules] if isinstance(modules, str) else list(modules)


def _exercise(
    runner: Runner,
    layout: Layout,
    keys: Mapping[str, Any],
    *,
    solution: Path | None,
    wrong: list[Path],
) -> Exercise:
    folder, places, tests = layout.repository.folder, layout.places, layout.tests
    reference = _authors_module(runner, folder, solution, places) if solution else None
    mistakes = [_authors_module(runner, folder, path, places, reference) for path in wrong]
    environment = _environment(layout, keys, reference)
    places = replace(
        places, reserved=places.reserved | {p.stem for p in environment.packages.paths}
    )
    suite = Suite(
        runner=runner,
        name=str(folder.given_path / tests[0] if len(tests) == 1 else folder.given_path),
        files=layout.files,
        test_files=tests,
        code=layout.code,
        options=layout.repository.options(words_in(*layout.code.values())),
        search_path=layout.search_path,
        places=places,
        environment=environment,
        limits=limits_from(keys, runner.settings, runner.languages[".py"]),
        forbidden=keys.get("forbid", []),
        reference=reference,
    )
    authors = [module for module in (reference, *mistakes) if module]
    fingerprint = digest(
        keys,
        [(slot.path, slot.starter) for slot in places.slots],
        environment.packages.versions,
        list(layout.files),
        *layout.files.values(),
        [(module.name, module.explanation, module.source.digest) for module in authors],
    )
    return SuiteExercise(
        suite,
        name=folder.name,
        keys=keys,
        wrong=mistakes,
        starters=layout.starters,
        fingerprint=fingerprint,
    )


def _environment(
    layout: Layout, keys: Mapping[str, Any], reference: AuthorsModule | None
) -> Environment:
    """Unless they are listed, students have the packages that the teacher's own files ask for."""
    names = {*keys.get("packages", []), *layout.packages}
    if "packages" not in keys:
        starters = [decode_lossy(slot.starter or b"") for slot in layout.places.slots]
        modules = imported_in("\n".join([*starters, reference.source.text if reference else ""]))
        names.update(filter(is_installed, modules - layout.own_modules))
        names.update(installed_among(layout.repository.requirements()))
    code = "\n".join(decode_lossy(layout.files[name]) for name in layout.code)
    given_path = layout.repository.folder.given_path
    return Environment(sorted(names), given_path, code, limited="packages" in keys)


def _authors_module(
    runner: Runner,
    folder: ExerciseFolder,
    path: Path,
    places: Places,
    reference: AuthorsModule | None = None,
) -> AuthorsModule:
    """A known mistake in one of several modules has the reference's for the others."""
    try:
        gathered = places.gathered(sources_below(path, runner.languages)) if path.is_dir() else None
        source = gathered.programs[0].source if gathered else roles.source_at(runner, path)
    except ValueError as error:
        raise ExerciseFault(f"{folder.shown(path)}: {error}") from None
    placed = places.placed(source) if source.language is runner.languages[".py"] else None
    if not placed:
        raise ExerciseFault(f"{folder.shown(path)}: it is none of the tests' Python modules")
    if reference:
        files = {
            saved: one.files[own]
            for one in (reference.source, placed)
            for saved, own in one.places.items()
        }
        placed = Source(placed.language, files, {saved: saved for saved in files})
    return AuthorsModule(folder.shown(path), path.stem, roles.explanation_of(path), placed)
