"""What a session can import, and what it finds already imported."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from suavez.grading._memo import Memo
from suavez.grading._running._inside.cells import HEADING
from suavez.grading._running.runner import Python
from suavez.grading._running.sources import Source
from suavez.grading._suites.packages import imported_in, is_installed, packages_called, to_preload

SESSION = "_session.plugin"

_SESSIONS_CODE = Path(__file__).with_name("_session")
_PYTESTS_OWN_MEMORY = 64 << 20
_LARGE_PACKAGES_MEMORY = 256 << 20
_DRAWS_TEXT = re.compile(r"\b(text|characters|from_regex|from_type|emails)\(")


class Setting(NamedTuple):
    python: Python
    own_memory: int
    """What a session gets beyond the student's limit."""


class Environment:
    """Unless the packages are `limited` to those names, a notebook has any that it imports."""

    def __init__(self, names: Collection[str], tests: Path, code: str, *, limited: bool) -> None:
        self.is_limited = limited
        self._names = names
        self._tests = tests
        self._code = code
        self._imported = imported_in(code)
        self.packages = packages_called(names, tests)
        self.options = [word for plugin in self.packages.plugins for word in ("-p", plugin)]
        self._settings: Memo[Setting] = Memo()

    def for_work(self, source: Source) -> Setting:
        modules = imported_in(source.text)
        more: set[str] = set()
        if HEADING.search(source.text):
            more = set(filter(is_installed, modules & {"IPython"} if self.is_limited else modules))
        key = frozenset(more), tuple(to_preload(modules | self._imported))
        return self._settings.get(key, lambda: self._setting(more, modules | self._imported))

    def _setting(self, more: set[str], modules: set[str]) -> Setting:
        packages = packages_called([*self._names, *more], self._tests) if more else self.packages
        large = to_preload(modules & {path.stem for path in packages.paths})
        preload = [SESSION, *large]
        if "hypothesis" in dict(self.packages.versions):
            preload.append("_session.properties")
            if _DRAWS_TEXT.search(self._code):
                preload.append("_session.alphabets")
        memory = _PYTESTS_OWN_MEMORY + (_LARGE_PACKAGES_MEMORY if large else 0)
        return Setting(Python((_SESSIONS_CODE, *packages.paths), tuple(preload)), memory)
