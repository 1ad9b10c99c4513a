"""Which of a student's files goes in which place among the teacher's."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from posixpath import basename, commonpath, dirname, join, normpath, relpath
from typing import Any

from suavez._core import decode_lossy, folded
from suavez.grading._exercise import Gathered
from suavez.grading._running._inside.cells import HEADING
from suavez.grading._running.notebooks import as_handed_in
from suavez.grading._running.sources import (
    FoundProgram,
    Languages,
    Source,
    content_of,
    extension,
    imported_files,
    is_named_as_a_test,
    original_name,
)

# What a file gives a value at its top level.
_DEFINED = re.compile(r"^(?:(?:async +)?def +|class +|(?=\w+ *=))(\w+)", re.MULTILINE)
_FURNITURE = re.compile(
    r"(?i)(^|/)(\.|(readme|leia-?me|licen[cs]e|requirements)(\.md|\.txt|\.rst)?$|pyproject\.toml$"
    r"|__init__\.py$)"
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Slot:
    """The place of one module that the student writes."""

    path: str
    modules: Sequence[str]
    """The names by which the tests import it."""
    wanted: Sequence[str]
    """The names that the tests take from it."""
    tests: Collection[str]
    """The test files that use it."""
    starter: bytes | None
    """The teacher's copy, which no test of a student's ever sees."""
    is_finished: bool
    """Whether that copy parses, and shows nothing that is left to write."""
    may_be_given: bool
    """Whether other modules import it, and little shows that students are to change it."""

    @property
    def name(self) -> str:
        return PurePosixPath(self.path.removesuffix("/__init__.py")).stem

    @property
    def is_a_notebook(self) -> bool:
        return bool(HEADING.search(decode_lossy(self.starter or b"")))

    def wanted_in(self, source: bytes) -> set[str]:
        return set(_DEFINED.findall(decode_lossy(source))) & set(self.wanted)


@dataclass(frozen=True, kw_only=True)
class Places:
    slots: Sequence[Slot]
    given: Mapping[str, bytes]
    """The teacher's modules that a student's own copy replaces."""
    teachers: Collection[str]
    """The files of the tests, which nothing replaces."""
    shared: Mapping[str, str | None]
    """All that a student's copy of the repository has besides the slots, each with its content.

    A test has none, since nobody expects a change to it to count.
    """
    reserved: set[str]
    """The modules that no file of the student's may hide."""
    languages: Languages

    def shares(self, path: str, content: str | None) -> bool:
        parts = path.split("/")
        names = ["/".join(parts[start:]) for start in range(len(parts))]
        own = [self.shared[name] for name in names if name in self.shared]
        is_a_copy = bool(own) and (own[0] is None or content in (None, own[0]))
        return is_a_copy or bool(_FURNITURE.search(path))

    def placed(self, source: Source) -> Source | None:
        """One program, with its places. None if none of its files has a claim to a slot."""
        if source.places:
            return source
        if len(self.slots) > 1:
            gathered = self.gathered(source.files)
            return gathered.programs[0].source if gathered else None
        (slot,) = self.slots
        module = self._module_in(source.files, slot)
        places = {slot.path: module}
        for name in source.files:
            saved = self._beside(name, module, slot) if "/" in slot.path else name
            if name != module and self._may_join(saved):
                places.setdefault(saved, name)
        return Source(source.language, {module: source.files[module], **source.files}, places)

    def gathered(self, sources: Mapping[str, bytes]) -> Gathered | None:
        files = {
            path: data
            for path, data in sources.items()
            if extension(path) == ".py" and not self._is_a_test(path)
            if not self.shares(path, content_of(data)) or basename(path) == "__init__.py"
        }
        claims = self._by_name(files)
        named = [path for paths in claims.values() for path in paths]
        imported = imported_files(named, files, self.languages)
        others = [path for path in files if path not in (*named, *imported)]
        others = [path for path in others if not self._given_as(path) and "__init__" not in path]
        for slot in self.slots:
            is_begun = any(not _is_untouched(files[path], slot) for path in claims.get(slot, ()))
            if not is_begun and (found := _by_content(slot, others, files)):
                claims[slot] = found
        if not claims:
            return None
        chosen = {slot: claims[slot][0] for slot in self.slots if slot in claims}
        rivals = [chosen | {slot: path} for slot, paths in claims.items() for path in paths[1:]]
        has_a_blind_gap = any(not slot.wanted for slot in self.slots if slot not in chosen)
        return Gathered(
            programs=[self._program(choice, files) for choice in [chosen, *rivals[:1]]],
            is_whole=len(chosen) == len(self.slots),
            doubtful=[path for path in others if has_a_blind_gap and path not in chosen.values()],
        )

    def _by_name(self, files: Mapping[str, bytes]) -> dict[Slot, list[str]]:
        ranks: dict[Slot, dict[str, object]] = {}
        names = defaultdict(set)
        for path in files:
            names[dirname(path)].add(basename(path))
        for path, data in files.items():
            likeness = {slot: _likeness(path, slot.path) for slot in self.slots}
            best, *others = sorted(likeness, key=likeness.__getitem__, reverse=True)
            if likeness[best] > max((likeness[other] for other in others), default=0):
                is_exact = basename(path) == basename(best.path) or as_handed_in(path) != path
                beside = names[dirname(path)] & {basename(slot.path) for slot in self.slots}
                depth = as_handed_in(path).count("/")
                rank = not _is_untouched(data, best), likeness[best], len(beside), is_exact, -depth
                ranks.setdefault(best, {})[path] = rank
        return {slot: _best(rivals, files) for slot, rivals in ranks.items()}

    def _program(self, chosen: Mapping[Slot, str], files: Mapping[str, bytes]) -> FoundProgram:
        places = {slot.path: path for slot, path in chosen.items()}
        for path in files:
            given = self._given_as(path)
            if (
                given
                and path not in chosen.values()
                and content_of(files[path]) != content_of(self.given[given])
            ):
                places.setdefault(given, path)
        for slot, module in chosen.items():
            for path in imported_files([module], files, self.languages):
                saved = self._beside(path, module, slot)
                if path not in places.values() and self._may_join(saved):
                    places.setdefault(saved, path)
        paths = list(dict.fromkeys(places.values()))
        top = commonpath([dirname(as_handed_in(path)) for path in paths]) or "."
        source = Source(
            self.languages[".py"],
            {relpath(path, top): files[path] for path in paths},
            {saved: relpath(path, top) for saved, path in places.items()},
        )
        return FoundProgram(source, tuple(map(as_handed_in, paths)), is_part=False)

    def _module_in(self, files: Mapping[str, bytes], slot: Slot) -> str:
        """A program may start in a menu, which only calls the file that has the functions."""
        defined = {name: slot.wanted_in(data) for name, data in files.items()}
        everything = set().union(*defined.values())
        named = [name for name in files if basename(name) == basename(slot.path)]
        complete = [name for name in files if defined[name] == everything]
        return [*named, *complete, *files][0]

    def _beside(self, path: str, module: str, slot: Slot) -> str:
        """Where a file goes that a module imports."""
        way = relpath(original_name(path), dirname(module) or ".")
        saved = normpath(join(dirname(slot.path), way))
        return self._given_as(path) or (basename(saved) if saved.startswith("../") else saved)

    def _given_as(self, path: str) -> str | None:
        likeness = {given: _likeness(path, given) for given in self.given}
        best = max(likeness, key=likeness.__getitem__, default=None)
        return best if best and likeness[best] else None

    def _is_a_test(self, path: str) -> bool:
        name = basename(path)
        is_a_slot = any(name == basename(slot.path) for slot in self.slots)
        return not is_a_slot and (name == "conftest.py" or is_named_as_a_test(name))

    def _may_join(self, path: str) -> bool:
        if path in self.given:
            return True
        is_taken = path in self.teachers or any(path == slot.path for slot in self.slots)
        top = path.partition("/")[0].removesuffix(".py")
        return (
            not is_taken and not self._is_a_test(path) and top not in (*self.reserved, "__init__")
        )


def _likeness(path: str, place: str) -> int:
    """How many of their last parts agree. An `__init__.py` in a folder is known by that."""
    file = PurePosixPath(folded(original_name(as_handed_in(path)))).with_suffix(".py")
    count = 0
    for part, places_part in zip(file.parts[::-1], folded(place).split("/")[::-1], strict=False):
        if part != places_part:
            break
        count += 1
    return 0 if count == 1 < len(file.parts) and file.stem == "__init__" else count


def _by_content(slot: Slot, paths: Collection[str], files: Mapping[str, bytes]) -> list[str]:
    counts = {path: len(slot.wanted_in(files[path])) for path in paths}
    return _best({path: count for path, count in counts.items() if count}, files)


def _best(ranks: Mapping[str, Any], files: Mapping[str, bytes]) -> list[str]:
    """The paths with the highest rank. Copies count once."""
    highest = max(ranks.values(), default=None)
    best = {files[path]: path for path in reversed(list(ranks)) if ranks[path] == highest}
    return sorted(best.values())


def _is_untouched(source: bytes, slot: Slot) -> bool:
    return slot.starter is not None and content_of(source) == content_of(slot.starter)
