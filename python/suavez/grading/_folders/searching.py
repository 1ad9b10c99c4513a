"""Looking through a teacher's folder for tests, without ever taking a student's file for one."""

import re
from pathlib import Path

from suavez.grading._archives import is_archive
from suavez.grading._errors import SetupError
from suavez.grading._folders.files import files_below, is_input, visible
from suavez.grading._running.sources import Languages, is_source

_SIGNS_OF_REPORTS_OR_TOOLS = "grades.json", ".unmerged", "pyvenv.cfg"
# What Moodle and Canvas put in the name of each file of a download without folders.
_HANDED_IN = re.compile(r"_assignsubmission_|^\w+_\d+_\d+_")


class Search:
    """The files below a folder, apart from those of a class or of its reports.

    Unless it is `wary`, it leaves out no folder for only looking like a class.
    """

    def __init__(
        self, root: Path, languages: Languages, class_path: Path | None, *, wary: bool = True
    ) -> None:
        self._is_wary = wary
        self.empty_folders: list[Path] = []
        self._languages = languages
        self._class_path = class_path
        self.files: list[Path] = []
        self._doubtful: list[Path] = []
        """What has inputs, and was left out only for its looks."""
        self._search(root, is_a_class=root.resolve() == class_path)

    def files_of_tests(self) -> list[Path]:
        """The files, unless some tests may be missing from them."""
        if self._doubtful:
            work = self._doubtful[0]
            raise SetupError(
                f"{work} has inputs, but looks like a student's work. If they are your tests, move "
                f"the programs out of {work.parent.name}; if not, move that folder elsewhere"
            )
        return self.files

    def _search(self, folder: Path, *, is_a_class: bool) -> None:
        if not (items := visible(folder)):
            self.empty_folders.append(folder)
        for item in items:
            if item.resolve() == self._class_path or _is_generated(item):
                continue
            if is_a_class and (item.is_dir() or _HANDED_IN.search(item.name)):
                self._leave_out(item)
            elif item.is_dir():
                self._search(item, is_a_class=self._is_wary and self._looks_like_a_class(item))
            elif item.is_file():
                self.files.append(item)

    def _leave_out(self, work: Path) -> None:
        is_known = work.parent.resolve() == self._class_path or _HANDED_IN.search(work.name)
        if not is_known and any(is_input(file) for file in files_below(work)):
            self._doubtful.append(work)

    def _looks_like_a_class(self, folder: Path) -> bool:
        """Whether it has folders with programs, or programs that a course system has named."""
        for file in files_below(folder):
            if is_source(file.name, self._languages) or is_archive(file.name):
                is_in_the_class = self._class_path in file.resolve().parents
                if not is_in_the_class and (file.parent != folder or _HANDED_IN.search(file.name)):
                    return True
        return False


def _is_generated(path: Path) -> bool:
    if path.name == "node_modules":
        return True
    return any((path / sign).exists() for sign in _SIGNS_OF_REPORTS_OR_TOOLS)
