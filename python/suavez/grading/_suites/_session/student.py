"""The student's module as the tests see it, with a stand-in for each name that it lacks."""

import ast
import dis
import inspect
import os
import random
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import pytest

from .events import Request

_OPERATORS = (
    "call getitem setitem contains eq ne lt le gt ge neg instancecheck subclasscheck "
    "add sub mul truediv floordiv mod pow and or radd rsub rmul rtruediv rfloordiv rmod rpow"
)
_CONVERSIONS = "iter", "len", "int", "float", "index", "enter", "exit"


class Unwritten(BaseException):
    """It is no Exception, so that a test which expects any error does not pass by it."""


class StandIn:
    """While the tests are collected it does whatever is asked, so that only running them fails."""

    def __init__(self, name: str, student: "StudentsModule") -> None:
        self._name = name
        self._student = student

    def _used(self, *_: object, **__: object) -> "StandIn":
        if self._student.is_testing:
            self._refuse()
        return self

    def _refuse(self, *_: object) -> None:
        self._student.unwritten_in_use = self._name
        raise Unwritten(self._name)

    def __getattr__(self, name: str) -> "StandIn":
        if name.startswith("_") or name == "pytestmark":  # pytest asks these of everything
            raise AttributeError(name)
        return self._used()

    def __bool__(self) -> bool:
        return self._used() is self

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return ()

    def __repr__(self) -> str:
        return self._name


for _operator in _OPERATORS.split():
    setattr(StandIn, f"__{_operator}__", StandIn._used)
for _conversion in _CONVERSIONS:
    setattr(StandIn, f"__{_conversion}__", StandIn._refuse)


class StudentsModule:
    """It is also the finder by which Python imports the module."""

    def __init__(
        self,
        request: Request,
        *,
        on_import: Callable[[], None],
        on_failed_import: Callable[[BaseException], None],
    ) -> None:
        self.root = Path.cwd()
        self.is_testing = False
        """It is False while the tests are collected."""
        self.unwritten_in_use = ""
        """A name that the running test uses, and that the module lacks."""
        self.on_import = on_import
        self.on_failed_import = on_failed_import
        self._request = request
        self._names = {str(self.root / name): name for name in request.files}
        self._has_stand_ins = False

    def file_name(self, path: str) -> str | None:
        """The name of the student's file at that path, if it is one."""
        return self._names.get(os.path.normpath(self.root / path))

    def is_teachers(self, path: str) -> bool:
        return Path(path).is_relative_to(self.root) and not self.file_name(path)

    def statement_at(self, file: str, line: int) -> int:
        """The first line of the top-level statement that has that line."""
        starts = [lines.start for lines in _statements(self._request.files[file]) if line in lines]
        return starts[0] if starts else line

    def owns(self, value: object) -> bool:
        """Whether it is a module, function, class or object of the student's."""
        if isinstance(value, StandIn):
            return True
        module = value if isinstance(value, ModuleType) else None
        module = module or sys.modules.get(getattr(value, "__module__", ""))
        return getattr(module, "__file__", None) in self._names

    def wrote(self, item: pytest.Item) -> bool:
        """`from module import *` brings in the student's own tests too."""
        code = _code_of(item)
        return code is not None and code.co_filename in self._names

    def install(self) -> None:
        """Saves the files among the teacher's, and makes the module importable."""
        for name, text in self._request.files.items():
            lines = [line for file, line in self._request.passed_over if file == name]
            file = self.root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)
            file.write_bytes(_without_statements(text, lines))
        sys.path.insert(0, str(self.root))
        # Its helpers find each other, as they do when each folder is the one that Python runs in.
        sys.path += sorted({os.path.dirname(path) for path in self._names})
        sys.modules.pop(self._request.module, None)  # it may have a standard module's name
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != self._request.module:
            return None
        file = next(iter(self._names))
        return spec_from_file_location(name, file, loader=_Loader(name, file, self))

    def add_stand_ins(self, module: ModuleType) -> None:
        """A module that lacks nothing is left as it is."""
        request = self._request
        lacking = [name for name in request.wanted if not hasattr(module, name)]
        if not lacking and not request.is_stand_in:
            return

        def stand_in(name: str) -> object:
            if name == "__all__":
                return [*(own for own in vars(module) if not own.startswith("_")), *lacking]
            if request.is_stand_in and not name.startswith("__"):
                return StandIn(name, self)
            if name in lacking and not self.is_testing:
                return StandIn(name, self)
            if name in lacking:
                self.unwritten_in_use = name
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        vars(module).setdefault("__getattr__", stand_in)
        self._has_stand_ins = True

    def start_test(self, item: pytest.Item) -> None:
        """A test may use a stand-in without its knowing, as in `assert name is not None`."""
        self.is_testing = True
        self.unwritten_in_use = ""
        if not self._has_stand_ins or self._request.is_stand_in:
            return
        for value in _values_in(item):
            if isinstance(value, StandIn):
                self.unwritten_in_use = repr(value)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, file: str, student: StudentsModule) -> None:
        super().__init__(name, file)
        self._student = student

    def exec_module(self, module: ModuleType) -> None:
        if not self._student.is_testing:
            self._student.on_import()
        chance = random.getstate()
        try:
            super().exec_module(module)
        except BaseException as error:
            if self._student.is_testing:
                raise
            self._student.on_failed_import(error)
            # Left as it is, an exit would end the session, and a skip would hide the tests.
            raise RuntimeError(f"{module.__name__} fails as it is imported") from None
        if not self._student.is_testing:
            random.setstate(chance)  # the tests may go on to draw their parameters
        self._student.add_stand_ins(module)


def _values_in(item: pytest.Item) -> Iterator[object]:
    """A parametrised test's parameters, or else the global values that its code loads."""
    if parameters := getattr(item, "callspec", None):
        # Which of its globals a case uses may depend on its parameters.
        yield from parameters.params.values()
        return
    for code in _codes_in(_code_of(item)):
        for step in dis.get_instructions(code):
            if step.opname == "LOAD_GLOBAL":
                yield _function_of(item).__globals__.get(step.argval)


def _function_of(item: pytest.Item) -> Any:
    function: Any = getattr(item, "function", None)
    if hypothesis := getattr(function, "hypothesis", None):
        function = hypothesis.inner_test
    return inspect.unwrap(function)


def _code_of(item: pytest.Item) -> CodeType | None:
    return getattr(_function_of(item), "__code__", None)


def _codes_in(code: object) -> Iterator[CodeType]:
    if isinstance(code, CodeType):
        yield code
        for constant in code.co_consts:
            yield from _codes_in(constant)


def _statements(source: str) -> Iterator[range]:
    """The lines of each one at the top level."""
    for statement in ast.parse(source).body:
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
        yield range(first, (statement.end_lineno or first) + 1)


def _without_statements(source: str, first_lines: list[int]) -> bytes:
    """The source with blank lines for the top-level statements that start on those."""
    if not first_lines:
        return source.encode()
    rows = source.encode().splitlines()
    for lines in _statements(source):
        if lines.start in first_lines:
            rows[lines.start - 1 : lines.stop - 1] = [b""] * len(lines)
    return b"\n".join(rows)
