"""What a notebook's script finds in place of Jupyter. Escapes, installs and magics do nothing."""

import ast
import io
import os
import re
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace

_TOOLS = "IPython", "google", "otter"
"""They only serve the notebook's own window, so one that is not here does nothing."""


class _Idle:
    def __getattr__(self, name: str) -> "_Idle":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: object, **__: object) -> "_Idle":
        return self

    def __iter__(self) -> Iterator[object]:
        return iter(())

    def __repr__(self) -> str:
        return ""


class _Shell(_Idle):
    def capture(self) -> SimpleNamespace:
        self._stdout, self._captured = sys.stdout, io.StringIO()
        self._result = SimpleNamespace(stdout="", stderr="", show=_Idle())
        sys.stdout = self._captured
        return self._result

    def release(self) -> None:
        sys.stdout = self._stdout
        self._result.stdout = self._captured.getvalue()

    def run_line_magic(self, name: str, line: str) -> None:
        if name == "env" and (setting := re.fullmatch(r"(\w+)[= ] *(.+)", line)):
            os.environ[setting[1]] = setting[2]

    def getoutput(self, command: str) -> list[str]:
        return []

    def write(self, name: str, text: str) -> None:
        with open(name, "w") as file:
            file.write(text if text.endswith("\n") else text + "\n")

    def run_cell(self, statement: str) -> None:
        import asyncio

        code = compile(statement, "<string>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if waiting := eval(code, sys._getframe(1).f_globals):
            self._runner: asyncio.Runner = getattr(self, "_runner", asyncio.Runner())
            self._runner.run(waiting)


class _IdleTools:
    """A finder of modules, which is asked after all the others."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        parent = sys.modules.get(name.rpartition(".")[0])
        if name in _TOOLS or name == "google.colab" or getattr(parent, "__loader__", None) is self:
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(__getattr__=_Idle().__getattr__, get_ipython=get_ipython)
        if module.__name__ == "IPython.display":
            vars(module)["display"] = display


_SHELL = _Shell()
sys.meta_path.append(_IdleTools())


def get_ipython() -> _Shell:
    return _SHELL


def display(*values: object, **_: object) -> None:
    print(*values)
