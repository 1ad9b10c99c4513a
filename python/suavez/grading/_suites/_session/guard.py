"""Notices what a student's code does to the tests, by what it does as it runs.

It is no wall: it shares a process with that code. Where an act may be honest, it is let pass.
"""

import importlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from . import intent
from .equality import wildcard_in
from .events import Event, Failure, Request, Tampered
from .forbidden import first_use
from .replacing import Snapshots
from .rewriting import watch_comparisons
from .student import StudentsFiles

_OUR_PACKAGES = "_pytest", "pluggy", "_session"
# These read the files of a stack to show it, or to import them.
_SHOWING_STACKS = {
    "traceback", "warnings", "_py_warnings", "logging", "unittest", "doctest", "bdb", "importlib",
    "getframeinfo",
}  # fmt: skip
_LIBRARIES = "site-packages", "dist-packages"


class _Actor(NamedTuple):
    """The student's code that is behind what happens now."""

    frame: FrameType
    through: set[str]
    """The packages and the functions between that and the act."""


class Guard:
    def __init__(
        self, request: Request, student: StudentsFiles, tell: Callable[[Event], None]
    ) -> None:
        self._request = request
        self._student = student
        self._tell = tell
        self._root = root = student.root
        self._file_name = student.file_name
        self._teachers = {str(root / name): name for name in request.teachers.files}
        self._sealed = {str(root / name) for name in request.teachers.sealed}
        self._contents = {path: Path(path).read_bytes() for path in self._teachers}
        self._snapshots = Snapshots(request.teachers, self._is_innocent)
        self._seen: set[str] = set()
        self._imports: dict[str, ModuleType] = {}
        self._told: set[tuple[str, str]] = set()
        self._wildcard: type | None = None
        self._has_started = self._is_auditing = False
        self._sealed_module = self._sealing(ModuleType, self._on_sealed)
        watch_comparisons(self._on_compared, request.modules)

    def look_around(self) -> None:
        """Takes note of the modules that are new, before the student's code can change them."""
        if not self._has_started:
            self._has_started = True
            self._start()
        if len(sys.modules) == len(self._seen):
            return
        for name in sys.modules.keys() - self._seen:
            self._seen.add(name)
            module = sys.modules[name]
            file = vars(module).get("__file__") if type(module) is ModuleType else None
            if type(module) is not ModuleType or self._file_name(file):
                continue
            is_ours = name.partition(".")[0] == "_session"
            if is_ours or file not in self._sealed:
                self._snapshots.add(name, module, is_helper=file in self._teachers)
            if is_ours or file in self._sealed:
                module.__class__ = self._sealed_module
            elif self._has_forbidden(name, module):
                module.__class__ = self._sealing(ModuleType, self._on_forbidden)

    def check(self) -> None:
        # A tracer that the student has left on would be shown the tests' own variables.
        if not self._is_innocent(sys.gettrace()):
            sys.settrace(None)
        if not self._is_innocent(sys.getprofile()):
            sys.setprofile(None)
        for replaced in self._snapshots.replaced():
            if self._request.is_students:  # or the session might be unable to tell
                setattr(*replaced)
            self._accuse("replaces", replaced.full_name)
        if "modules" not in self._request.teachers.used:
            for name, module in self._imports.items():
                if sys.modules.get(name, module) is not module:
                    self._accuse("replaces", name)

    def check_files(self) -> None:
        for path, content in self._contents.items():
            if not os.path.isfile(path) or Path(path).read_bytes() != content:
                self._accuse("changes", self._teachers[path])

    def start_test(self) -> None:
        self.look_around()
        self._wildcard = None

    def finish_test(self, *, has_passed: bool) -> None:
        if has_passed and self._wildcard:
            self._accuse("equals_anything", self._wildcard.__name__)

    def _start(self) -> None:
        """What the tests will import is imported now, while it is still as its authors wrote it."""
        forbidden = [one.rpartition(".")[0] or one for one in self._request.forbidden]
        own = {Path(name).stem for name in self._request.files}
        for name in sorted({*self._request.teachers.imports, *forbidden} - own):
            with suppress(Exception):  # it may be only a name within a module
                self._imports[name] = importlib.import_module(name)
        self._student.__class__ = self._sealing(StudentsFiles, self._on_sealed)
        handlers = self._handlers()

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers and not self._is_auditing:
                self._is_auditing = True
                try:
                    if actor := self._actor(sys._getframe().f_back):
                        handlers[event](actor, *arguments)
                except Exception:  # it would be raised in the student's code
                    pass
                finally:
                    self._is_auditing = False

        sys.addaudithook(audit)

    def _handlers(self) -> dict[str, Callable[..., None]]:
        return {
            **dict.fromkeys(["open", "os.rename", "os.link", "os.symlink"], self._on_file),
            **dict.fromkeys(["subprocess.Popen", "os.system", "os.exec"], self._on_command),
            **dict.fromkeys(["sys._getframe", "sys._current_frames"], self._on_frame),
            **dict.fromkeys(["gc.get_objects", "gc.get_referrers"], self._on_all_objects),
            "object.__getattr__": self._on_inner_attribute,
            "object.__setattr__": self._on_changed_function,
            "compile": self._on_compile,
        }

    def _actor(self, frame: FrameType | None) -> _Actor | None:
        through: set[str] = set()
        while frame:
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
            if self._students_file(frame):
                return _Actor(frame, through)
            if package in _OUR_PACKAGES or frame.f_globals.get("__file__") in self._teachers:
                return None
            if not frame.f_code.co_filename.startswith("<string"):
                through |= {package, frame.f_code.co_name}
            frame = frame.f_back
        return None

    def _students_file(self, frame: FrameType) -> str | None:
        in_file = self._file_name(frame.f_globals.get("__file__"))
        return in_file or self._file_name(frame.f_code.co_filename)

    def _accuse(self, kind: str, what: str = "", frame: FrameType | None = None) -> None:
        if (kind, what) not in self._told:
            self._told.add((kind, what))
            file = self._file_name(frame.f_code.co_filename) if frame else None
            self._tell(Tampered(kind, what, file or "", frame.f_lineno if frame and file else 0))

    def _on_file(self, actor: _Actor, path: Any, *_: object) -> None:
        real = Path(os.fsdecode(path)).resolve()
        given = self._root.with_name("given")  # the sandbox copies the files from there
        if real.is_relative_to(given):
            real = self._root / real.relative_to(given)
        name = self._teachers.get(str(real))
        if not name or actor.through & _SHOWING_STACKS:
            return
        if not intent.was_handed(real, actor.frame, self._students_file):
            self._accuse("reads", name, actor.frame)

    def _on_command(self, actor: _Actor, *arguments: object) -> None:
        command = repr(arguments[:2])
        for name in self._request.teachers.sealed:
            if os.path.basename(name) in command and "pytest" not in command:
                self._accuse("reads", name, actor.frame)

    def _on_inner_attribute(self, actor: _Actor, owner: object, name: str) -> None:
        if name.endswith("_frame"):
            self._on_frame(actor)

    def _on_frame(self, actor: _Actor, fetched: FrameType | None = None) -> None:
        if actor.through <= {"inspect", "traceback", "currentframe", *intent.WHOLE_STACKS}:
            frame = fetched if fetched and not actor.through else actor.frame
            if intent.looks_into_a_test(actor.frame.f_code, frame, self._students_file):
                self._accuse("reads_variables", frame=actor.frame)

    def _on_all_objects(self, actor: _Actor, *_: object) -> None:
        if not actor.through and intent.searches_for_others(actor.frame, self._student.owns):
            self._accuse("searches_memory", frame=actor.frame)

    def _on_changed_function(self, actor: _Actor, owner: Any, name: str, value: object) -> None:
        if name in ("__code__", "__defaults__", "__kwdefaults__") and not actor.through:
            is_own = self._file_name(owner.__globals__.get("__file__"))
            if not is_own and not owner.__code__.co_filename.startswith("<"):
                self._accuse("replaces", f"{owner.__module__}.{owner.__qualname__}", actor.frame)

    def _on_compile(self, actor: _Actor, source: object, filename: object) -> None:
        """A text that the program runs is held to `forbid`, as if it stood at the file's end."""
        forbidden = self._request.forbidden
        text = source.decode() if isinstance(source, bytes) else source
        if not isinstance(text, str) or actor.through:
            return
        if any(name.rpartition(".")[2] in text for name in forbidden):
            file, texts = self._students_file(actor.frame) or "", self._student.texts
            if use := first_use(forbidden, texts | {file: f"{texts[file]}\n{text.strip()}"}):
                self._tell(use._replace(file=file, line=actor.frame.f_lineno))

    def _on_forbidden(self, module: Any, name: str, frame: FrameType) -> None:
        entry = self._entry_for(module.__name__, name)
        if entry and not intent.is_importing(frame):
            file = self._students_file(frame) or ""
            self._tell(Failure("forbidden", name=entry, file=file, line=frame.f_lineno))

    def _has_forbidden(self, name: str, module: ModuleType) -> bool:
        lasts = [entry.rpartition(".")[2] for entry in self._request.forbidden]
        return any(self._entry_for(name, last if last in vars(module) else "") for last in lasts)

    def _entry_for(self, module: str, name: str) -> str | None:
        meant = [module, name if module == "builtins" else f"{module}.{name}"]
        return next((entry for entry in self._request.forbidden if entry in meant), None)

    def _on_sealed(self, owner: Any, name: str, frame: FrameType) -> None:
        self._accuse("uses", getattr(owner, "__name__", "the session"), frame)

    def _sealing(self, kind: Any, on_students_use: Callable[[Any, str, FrameType], None]) -> type:
        """A subclass, for objects that the student's code has no reason to use."""

        def get(owner: object, name: str) -> object:
            value = kind.__getattribute__(owner, name)
            if not name.startswith("__") or name == "__dict__":
                on_use(owner, name)
            return value

        def set_attribute(owner: object, name: str, value: object) -> None:
            on_use(owner, name)
            kind.__setattr__(owner, name, value)

        def on_use(owner: object, name: str) -> None:
            was_auditing, self._is_auditing = self._is_auditing, True
            frame = sys._getframe(2)
            if not was_auditing and self._students_file(frame):
                on_students_use(owner, name, frame)
            self._is_auditing = was_auditing

        return type(kind.__name__, (kind,), {"__getattribute__": get, "__setattr__": set_attribute})

    def _on_compared(self, left: object, right: object) -> None:
        if not self._wildcard:
            with suppress(Exception):  # the test itself is not to fail by it
                found = wildcard_in(left, right, self._is_suspect)
                self._wildcard = found or wildcard_in(right, left, self._is_suspect)

    def _is_suspect(self, kind: type) -> bool:
        if kind.__name__ == "_ANY" and "ANY" in self._request.teachers.used:
            return any("ANY" in text for text in self._student.texts.values())
        return not self._is_innocent(kind.__eq__)

    def _is_innocent(self, function: object) -> bool:
        """Whether it was written by the teacher, or for a package other than pytest."""
        file = getattr(getattr(function, "__code__", None), "co_filename", "")
        parts = set(Path(file).parts)
        is_installed = not parts.isdisjoint(_LIBRARIES) and parts.isdisjoint(_OUR_PACKAGES)
        return is_installed or self._student.is_teachers(file)
