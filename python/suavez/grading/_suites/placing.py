"""Which of a student's files is the module that the tests import, and which go with it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from suavez._core import decode_lossy
from suavez.grading._running.sources import Source, is_named_as_a_test

# What a file gives a value at its top level.
_DEFINED = re.compile(r"^(?:(?:async +)?def +|class +|(?=\w+ *=))(\w+)", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class ModulePlace:
    """The student's place among the teacher's files."""

    module: str
    file: str
    wanted: Sequence[str]
    """The names that the tests take from the module."""
    teachers_files: Collection[str]
    """The files that the tests load, which no file of the student's may replace."""
    reserved: Collection[str]
    """The installed modules that no file of the student's may hide."""

    def wanted_in(self, source: bytes) -> set[str]:
        return set(_DEFINED.findall(decode_lossy(source))) & set(self.wanted)

    def module_first(self, source: Source) -> Source:
        """A program may start in a menu, which only calls the file that has the functions."""
        files = source.files
        entry = next(iter(files))
        defined = {name: self.wanted_in(data) for name, data in files.items()}
        everything = set().union(*defined.values())
        named = [
            name for name in files if PurePosixPath(name).name == PurePosixPath(self.file).name
        ]
        complete = [name for name in files if defined[name] == everything]
        first = next(iter(named + complete), entry)
        return Source(source.language, {first: files[first], **files})

    def saved_names(self, files: Mapping[str, bytes]) -> dict[str, str]:
        """The student's name for each file, by the name that it is saved under."""
        module, *others = files
        names = {self.file: module}
        for name in others:
            if self._may_join(PurePosixPath(name)):
                names.setdefault(name, name)
        return names

    def _may_join(self, path: PurePosixPath) -> bool:
        if path.name == "conftest.py" or is_named_as_a_test(path.name):
            return False
        top = path.parts[0].removesuffix(".py")
        teachers = {
            PurePosixPath(name).parts[0].removesuffix(".py") for name in self.teachers_files
        }
        return top not in teachers and top not in self.reserved and top != "__init__"
