"""The student's modules as the tests see them, with a stand-in for each name that they lack."""

import ast
import dis
import inspect
import os
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from functools import cache, partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import pytest

from .events import FATAL_IMPORT, Request
from .notebook import Notebook, is_notebook
from .rewriting import WatchingLoader

_OPERATORS = (
    "call getitem setitem contains eq ne lt le gt ge neg instancecheck subclasscheck "
    "add sub mul truediv floordiv mod pow and or radd rsub rmul rtruediv rfloordiv rmod rpow"
)
_CONVERSIONS = "iter", "len", "int", "float", "index", "enter", "exit"


class Unwritten(BaseException):
    """It is no Exception, so that a test which expects any error does not pass by it."""


class StandIn:
    """While the tests are collected it does whatever is asked, so that only running them fails."""

    def __init__(self, name: str, student: "StudentsFiles") -> None:
        self._name = self.__name__ = self.__qualname__ = name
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


class StudentsFiles:
    """It is also the finder by which Python imports them."""

    def __init__(
        self,
        request: Request,
        *,
        on_import: Callable[[], None],
        after_import: Callable[[BaseException | None], None],
        on_statement: Callable[[str, int], None],
    ) -> None:
        self.root = Path.cwd()
        self._folder = str(self.root)
        self.is_testing = False
        """It is False while the tests are collected."""
        self.is_importing = False
        self.unwritten_in_use = ""
        """A name that the running test uses, and that a module lacks."""
        self.on_import = on_import
        self.after_import = after_import
        self._on_statement = on_statement
        self.notebooks = {
            name: Notebook(name, text) for name, text in request.files.items() if is_notebook(text)
        }
        self.texts = request.files | {name: one.text for name, one in self.notebooks.items()}
        self.file_name = cache(self._file_name)
        self._request = request
        self._names = {str(self.root / name): name for name in request.files}
        self._helpers = {str(self.root / name) for name in request.teachers.files}
        self._has_stand_ins = False
        self._absent: dict[ModuleType, StandIn] = {}
        self._spares_others = True

    def _file_name(self, path: object) -> str | None:
        """The name of the student's file at that path, if it is one."""
        return self._names.get(os.path.normpath(os.path.join(self._folder, str(path))))

    def is_teachers(self, path: str) -> bool:
        return Path(path).is_relative_to(self.root) and not self.file_name(path)

    def statement_at(self, file: str, line: int) -> int:
        """The first line of the top-level statement that has that line."""
        starts = [lines.start for lines in _statements(self.texts[file]) if line in lines]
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
        """Saves the files among the teacher's, and makes the modules importable."""
        request = self._request
        for name in *self.texts, *request.modules.values():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        for name, text in self.texts.items():
            lines = [line for file, line in request.passed_over if file == name]
            (self.root / name).unlink(missing_ok=True)
            # A test may start it as a command.
            with open(self.root / name, "wb", opener=partial(os.open, mode=0o755)) as file:
                file.write(_without_statements(text, lines))
        sys.path[:0] = [str(self.root / folder) for folder in request.search_path]
        # Its helpers find each other, as they do when each folder is the one that Python runs in.
        sys.path += sorted({os.path.dirname(path) for path in self._names})
        for module in request.modules:
            sys.modules.pop(module, None)  # it may have a standard module's name
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if own := self._request.modules.get(name):
            if own not in self.texts:
                if self.is_testing or self.is_importing or not self._spares_others:
                    # No installed module may take its place.
                    raise ModuleNotFoundError(f"No module named {name!r}", name=name)
                return ModuleSpec(name, self)  # type: ignore[arg-type]
            file = str(self.root / own)
            return spec_from_file_location(name, file, loader=_Loader(name, file, self))
        spec = None if name in sys.builtin_module_names else PathFinder.find_spec(name, path)
        file = os.path.normpath(spec.origin or "") if spec else ""
        if spec and file in self._names:
            spec.loader = _Loader(name, file, self)
        elif spec and file in self._helpers:
            spec.loader = WatchingLoader(name, file, self.on_import)
        else:
            return None
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        """One that was not handed in costs only the tests that use it, and not their neighbours."""
        path = self._request.modules[module.__name__]
        stand_in = self._absent[module] = StandIn(path, self)
        vars(module).update(__all__=self._request.wanted[path], __getattr__=stand_in.__getattr__)
        vars(module).update(dict.fromkeys(self._request.wanted[path], stand_in))
        self._has_stand_ins = True

    def start_collecting(self, node: str) -> None:
        self._spares_others = node not in self._request.of_absent_modules
        self._forget_absent()

    def _forget_absent(self) -> None:
        for module in self._absent:
            package, _, name = module.__name__.rpartition(".")
            if sys.modules.pop(module.__name__, None) and package in sys.modules:
                vars(sys.modules[package]).pop(name, None)

    def run(self, module: ModuleType, as_usual: Callable[[ModuleType], None]) -> None:
        """Runs a file of the student's as it is imported."""
        file = self.file_name(module.__file__) or ""
        self._forget_absent()
        if file in self._request.fatal:
            raise ImportError(FATAL_IMPORT + file)
        if notebook := self.notebooks.get(file):
            folder = os.path.dirname(file) if file in self._request.in_own_folder else ""
            with chdir(self.root / folder if folder else "."):
                notebook.run(module, self._on_statement)
        else:
            as_usual(module)
        self._add_stand_ins(module, self._request.wanted.get(file))

    def _add_stand_ins(self, module: ModuleType, wanted: list[str] | None) -> None:
        """A module that lacks nothing is left as it is."""
        request = self._request
        lacking = [name for name in wanted or () if not hasattr(module, name)]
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
        self._forget_absent()
        if not self._has_stand_ins or self._request.is_stand_in:
            return
        for value in _values_in(item):
            if isinstance(value, StandIn):
                self.unwritten_in_use = repr(value)
            elif isinstance(value, ModuleType) and value in self._absent:
                self.unwritten_in_use = repr(self._absent[value])


class _Loader(SourceFileLoader):
    def __init__(self, name: str, file: str, student: StudentsFiles) -> None:
        super().__init__(name, file)
        self._student = student

    def exec_module(self, module: ModuleType) -> None:
        student = self._student
        # An import by the student's own code may be tried, and its error caught.
        is_outermost = not student.is_testing and not student.is_importing
        student.on_import()
        if not is_outermost:
            student.run(module, super().exec_module)
            return
        chance, after_import = random.getstate(), student.after_import
        student.is_importing = True
        try:
            student.run(module, super().exec_module)
        except BaseException as error:
            after_import(error)
            if isinstance(error, Exception):
                raise
            # Left as it is, an exit would end the session, and a skip would hide the tests.
            raise RuntimeError(f"{module.__name__} fails as it is imported") from None
        finally:
            student.is_importing = False
        after_import(None)
        random.setstate(chance)  # the tests may go on to draw their parameters


def names_used_by(item: pytest.Item) -> set[str]:
    """The names in a test's code and among its parameters."""
    names = {name for code in _codes_in(_code_of(item)) for name in code.co_names}
    parameters = getattr(getattr(item, "callspec", None), "params", {})
    return names | {value for value in parameters.values() if isinstance(value, str)}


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


@cache
def _statements(source: str) -> list[range]:
    """The lines of each one at the top level."""
    statements = []
    for statement in ast.parse(source).body:
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
        statements.append(range(first, (statement.end_lineno or first) + 1))
    return statements


def _without_statements(source: str, first_lines: list[int]) -> bytes:
    """The source with blank lines for the top-level statements that start on those."""
    if not first_lines:
        return source.encode()
    rows = source.encode().splitlines()
    for lines in _statements(source):
        if lines.start in first_lines:
            rows[lines.start - 1 : lines.stop - 1] = [b""] * len(lines)
    return b"\n".join(rows)
