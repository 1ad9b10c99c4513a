"""Looking through a teacher's folder for tests, without ever taking a student's file for one."""

import re
from pathlib import Path

from suavez.grading._archives import is_archive
from suavez.grading._exercises.files import files_below, is_input, visible
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import is_source

_SIGNS_OF_REPORTS = "grades.json", ".unmerged"
# What Moodle and Canvas put in the name of each file of a download without folders.
_HANDED_IN = re.compile(r"_assignsubmission_|^\w+_\d+_\d+_")


class Search:
    """The files below a folder, apart from those of a class or of its reports."""

    def __init__(self, runner: Runner, root: Path) -> None:
        self._runner = runner
        self.files: list[Path] = []
        self.warnings: list[str] = []
        """Each names a folder of inputs that was left out only for its looks."""
        self._search(root)

    def _search(self, folder: Path) -> None:
        the_class = self._runner.class_path
        for item in visible(folder):
            if item.resolve() == the_class:
                continue
            if folder.resolve() == the_class and (item.is_dir() or _HANDED_IN.search(item.name)):
                continue
            if item.is_file():
                self.files.append(item)
            elif any((item / sign).exists() for sign in _SIGNS_OF_REPORTS):
                continue
            elif not self._looks_like_a_class(item):
                self._search(item)
            elif any(is_input(file) for file in files_below(item)):
                self.warnings.append(
                    f"{item} looks like a class, so its inputs are not tests; "
                    "if they are, move its programs away"
                )

    def _looks_like_a_class(self, folder: Path) -> bool:
        """Whether it has folders with programs, or programs that a course system has named."""
        for file in files_below(folder):
            if is_source(file.name, self._runner.languages) or is_archive(file.name):
                is_in_the_class = self._runner.class_path in file.resolve().parents
                if not is_in_the_class and (file.parent != folder or _HANDED_IN.search(file.name)):
                    return True
        return False
