"""Which functions and classes have been replaced, among those that the tests' results rest on."""

import builtins
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import is_
from types import ModuleType
from typing import Any, NamedTuple

from .events import TeachersCode

# With its own copy, this file goes on working whichever of them is replaced.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_MACHINERY = "pytest", "_pytest", "pluggy", "_session", "json"
_MORE_MACHINERY = "builtins", "unittest", "unittest.case"
_USED_BY_THE_SESSION = "write", "_exit", "getpid"
_FREE_TO_REPLACE = "input", "print", "open", "display", "exit", "quit", "help", "_"


class Replaced(NamedTuple):
    owner: Any
    """A module or a class."""
    name: str
    old: object

    @property
    def full_name(self) -> str:
        return f"{self.owner.__name__}.{self.name}"


class _Watched(NamedTuple):
    owner: Any
    live: Any
    saved: dict[str, object]
    is_whole: bool
    """Whether all of it matters, or only the names that the tests use."""


class Snapshots:
    def __init__(self, teachers: TeachersCode, is_innocent: Callable[[object], bool]) -> None:
        self._imports = {"os", *teachers.imports}
        self._used = {*teachers.used, *_USED_BY_THE_SESSION}
        self._free = {*teachers.patched, *_FREE_TO_REPLACE}
        self._is_innocent = is_innocent
        self._watched: dict[int, _Watched] = {}
        self._live: list[Iterable[object]] | None = None
        self._saved: list[object] = []

    def add(self, name: str, module: ModuleType, *, is_helper: bool) -> None:
        is_whole = is_helper or name.partition(".")[0] in _MACHINERY or name in _MORE_MACHINERY
        if not is_whole and name not in self._imports:
            return
        self._watch(module, is_whole=is_whole)
        for own_name, value in list(vars(module).items()):
            if isinstance(value, type) and name != "builtins":
                is_own = is_whole and value.__module__ == name
                if is_own or own_name in self._used:
                    self._watch(value, is_whole=is_own)

    def replaced(self) -> Iterator[Replaced]:
        """Since the last call."""
        # It runs after each test, so all are first compared in one pass.
        if self._live and all(map(is_, chain(*self._live, [None]), self._saved)):
            return
        for owner, live, saved, is_whole in self._watched.values():
            if len(live) == len(saved) and all(map(is_, live.values(), saved.values())):
                continue
            before = dict(saved)
            saved.clear()
            saved.update(live)
            for name, new in list(saved.items()):
                old = before[name] if name in before else _hidden_by(name, owner)
                matters = (is_whole or name in self._used) and name not in self._free
                if new is not old and matters and _is_code(old) and not self._is_innocent(new):
                    yield Replaced(owner, name, old)
        self._live = [one.live.values() for one in self._watched.values()]
        self._saved = [*chain(*(one.saved.values() for one in self._watched.values())), None]

    def _watch(self, owner: Any, *, is_whole: bool) -> None:
        if is_whole or id(owner) not in self._watched:
            self._watched[id(owner)] = _Watched(owner, vars(owner), dict(vars(owner)), is_whole)
            self._live = None


def _hidden_by(name: str, owner: Any) -> object:
    """What that name meant there before it was added."""
    behind = owner.__mro__[1:] if isinstance(owner, type) else [sys.modules["builtins"]]
    return next((vars(one)[name] for one in behind if one is not owner and name in vars(one)), None)


def _is_code(value: object) -> bool:
    return callable(value) or isinstance(value, property | classmethod | ModuleType)
