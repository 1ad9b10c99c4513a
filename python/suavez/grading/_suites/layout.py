"""A repository as an assignment: the student's places, and what a session finds around them."""

import sys
from collections.abc import Sequence
from pathlib import PurePosixPath
from posixpath import basename, dirname
from typing import Self

from suavez.grading._archives import BadArchive, is_archive
from suavez.grading._errors import SetupError
from suavez.grading._running.sources import (
    SOURCE_BYTES,
    Languages,
    content_of,
    is_named_as_a_test,
    sources_in,
)
from suavez.grading._suites.imports import top_modules, words_in
from suavez.grading._suites.owners import Owners
from suavez.grading._suites.placing import Places, Slot
from suavez.grading._suites.repository import (
    CONFIGURATIONS,
    DATA_FOLDERS,
    Repository,
    has_signs_of_a_root,
    is_among_tests,
    is_named_as_a_solution,
    is_named_for_tests,
)
from suavez.grading._suites.uses import Use, Uses


class Layout:
    """A lone test file outside a repository has only the data that its code names."""

    def __init__(
        self, repository: Repository, owners: Owners, languages: Languages, *, is_lone: bool
    ) -> None:
        self.repository = repository
        self.tests = owners.tests
        self._owners = owners
        self._languages = languages
        is_in_a_repository = "/" in self.tests[0] and has_signs_of_a_root(repository.folder.path)
        self._takes_all = is_in_a_repository or not is_lone
        are_solved = owners.may_be_solutions(owners.students.values())
        self._shows_unused_modules = not is_lone and not are_solved
        uses = owners.uses
        self._reached = (uses.trees.keys() | uses.by_path.keys()) & repository.files.keys()
        self._words = words_in(*uses.trees.values())
        self._tops = {name.split("/")[0] for name in [*self._reached, *owners.students]}
        self.starters: dict[str, bytes] = {}
        self._slots = [self._slot(use) for use in owners.students.values()]
        self.files = {name: repository.read(name) for name in repository.files if self._shows(name)}
        for name in repository.empty_folders:
            self.files[f"{name}/.gitkeep"] = b""
        self.code = {name: uses.trees[name] for name in owners.teachers}
        bases = {base for use in owners.students.values() for base in use.bases.values()}
        self.search_path = [".", *sorted(bases - {"."})]
        self.own_modules = {use.name for use in uses.by_path.values()}
        self.packages = {
            package
            for user, packages in uses.packages.items()
            for package in packages
            if user not in owners.students
        }
        """The installed modules that the tests and the given modules import."""
        self.places = self._places()

    @classmethod
    def of_folder(cls, repository: Repository, listed: Sequence[str], languages: Languages) -> Self:
        """Tests outside the usual places count too, unless they lie beside someone's work."""
        tests = repository.tests()
        usual = [
            name for name in tests if "/" not in name or is_named_for_tests(name.split("/")[0])
        ]
        owners = Owners(repository, usual or tests, listed)
        known = {*owners.students, *owners.tests}
        names = {basename(path) for path in known}
        works = {
            dirname(name) for name in repository.files.keys() - known if basename(name) in names
        }
        own_tops = {path.split("/")[0] for path in owners.students}

        def is_the_teachers(test: str) -> bool:
            is_in_place = test in repository.plain_files or test.split("/")[0] in own_tops
            return test in known or (is_in_place and dirname(test) not in works)

        chosen = list(filter(is_the_teachers, tests))
        if chosen != owners.tests:
            owners = Owners(repository, chosen, listed)
        return cls(repository, owners, languages, is_lone=False)

    @classmethod
    def of_lone_file(
        cls, repository: Repository, test: str, listed: Sequence[str], languages: Languages
    ) -> Self:
        """Of the modules that exercise.toml lists, it has those that this file uses."""
        uses = Uses(repository, [test])
        listed = [
            name for name in listed if any(one.path in uses.by_path for one in uses.named(name))
        ]
        return cls(repository, Owners(repository, [test], listed), languages, is_lone=True)

    def _slot(self, use: Use) -> Slot:
        files = self.repository.files
        names = [use.path, use.path.removesuffix(".py") + ".ipynb"]
        names = [name for name in names if name in files and not _is_the_authors(name)]
        self.starters |= {name: self.repository.read(name) for name in names}
        starter = None
        try:
            if names:
                *_, starter = sources_in(
                    names[0], self.starters[names[0]], self._languages
                ).values()
        except BadArchive as error:
            raise SetupError(f"{self.repository.folder.shown(files[names[0]])}: {error}") from None
        owners = self._owners
        is_finished = use.path in owners.uses.trees and not owners.is_unfinished(use.path)
        is_imported = not use.users.isdisjoint(owners.students)
        tests = owners.tests_of(use.path)
        is_doubtful = (is_finished and owners.has_starters) or not tests
        return Slot(
            path=use.path,
            modules=sorted(use.bases),
            wanted=sorted(use.wanted),
            tests=tests,
            starter=starter,
            is_finished=is_finished,
            may_be_given=is_doubtful and is_imported and not owners.are_listed,
        )

    def _shows(self, name: str) -> bool:
        """The students' code could read it, so nothing that may hold an answer is shown unasked."""
        if name in self._owners.students or name in self.starters or name == "exercise.toml":
            return False
        if name in self._reached or name in CONFIGURATIONS:
            return True
        top, *_ = parts = name.split("/")
        is_named = not self._words.isdisjoint([top, parts[-1]])
        if _is_the_authors(name) or (is_archive(name) and parts[-1] not in self._words):
            return False
        if name.endswith((".py", ".ipynb")):
            return self._is_a_plain_module(name)
        if is_named_as_a_solution(name) and not is_named and not is_among_tests(name):
            return False
        if not self._takes_all:
            return is_named or top in DATA_FOLDERS or is_among_tests(name)
        return name in self.repository.plain_files or top in self._tops or is_named

    def _is_a_plain_module(self, name: str) -> bool:
        """One that nothing imports may still be for the students to use, if it is no solution."""
        path = PurePosixPath(name)
        is_in_place = len(path.parts) == 1 or path.parts[0] in self._tops
        is_a_test = is_named_as_a_test(path.name) or path.name == "conftest.py"
        if path.suffix != ".py" or not is_in_place or is_a_test or is_named_as_a_solution(name):
            return False
        if not is_among_tests(name) and not self._shows_unused_modules:
            return False
        source = self.repository.read(name)
        return not any(path.stem == slot.name or slot.wanted_in(source) for slot in self._slots)

    def _places(self) -> Places:
        modules = [name for name in self.files if name.endswith(".py") and name not in self.code]
        given = {name: self.files[name] for name in modules if not is_among_tests(name)}
        shared: dict[str, str | None] = {}
        for name in self.repository.files.keys() - {*self._owners.students, *self.starters}:
            is_a_test = is_among_tests(name) or name in (*self._owners.uses.starts, *CONFIGURATIONS)
            if is_a_test or self.repository.files[name].stat().st_size > SOURCE_BYTES:
                shared[name] = None
            elif not _is_the_authors(name):
                shared[name] = content_of(self.repository.read(name))
        tops = {name.split("/")[0].removesuffix(".py") for name in self.code}
        tops -= {slot.path.split("/")[0] for slot in self._slots}
        return Places(
            slots=self._slots,
            given=given,
            teachers=self.files.keys() - given.keys(),
            shared=shared,
            reserved=tops | (top_modules(self.code.values()) & sys.stdlib_module_names),
            languages=self._languages,
        )


def _is_the_authors(name: str) -> bool:
    top, *inner = name.lower().split("/")
    return top.partition(".")[0] == "solution" or (top == "wrong" and bool(inner))
