"""Running a notebook statement by statement, and which failed ones a test may have needed."""

import __future__

import ast
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from .frames import frames_of
from .values import error_text

if TYPE_CHECKING:
    from suavez.grading._running._inside.cells import HEADING
else:
    from _inside.cells import HEADING

_EVERY_NAME = "*"
_GIVEN_A_VALUE = re.compile(r"(?:def|class|import|as) +(\w+)|(\w+)(?=[\w, ]*=[^=])")


class _Step(NamedTuple):
    """A top-level statement, or a cell that does not parse."""

    sets: set[str]
    reads: set[str]
    line: int = 0
    error: str = ""


def is_notebook(text: str) -> bool:
    return bool(HEADING.search(text))


class Notebook:
    def __init__(self, name: str, script: str) -> None:
        self._name = name
        self._unparsed: list[_Step] = []
        self._steps: list[_Step] = []
        self.text = ""
        """The script, with blank lines for each cell that does not parse."""
        starts = [heading.start() for heading in HEADING.finditer(script)]
        for start, end in zip([0, *starts], [*starts, None], strict=True):
            self.text += self._if_it_parses(script[start:end])

    def run(self, module: ModuleType, on_statement: Callable[[str, int], None]) -> None:
        """As in Jupyter it is `__main__`, and what one cell fails to do stops no other."""
        path, own_name = str(module.__file__), module.__name__
        text = Path(path).read_text(encoding="utf-8")
        sys.modules["__main__"] = module
        module.__name__ = "__main__"
        self._steps = list(self._unparsed)
        flags = 0
        for statement in ast.parse(text).body:
            on_statement(self._name, statement.lineno)
            step = _step_of(statement)
            try:
                code = compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                exec(code, vars(module))
            except BaseException as error:
                lines = [at.line for at in frames_of(error) if at.frame.f_code.co_filename == path]
                step = step._replace(line=[statement.lineno, *lines][-1], error=error_text(error))
            self._steps.append(step)
        module.__name__ = own_name
        on_statement("", 0)

    def behind(self, names: set[str]) -> list[tuple[str, int, str]]:
        """The failed steps that those names rest on. If it has none of them, any may be meant."""
        known = set().union(*(step.sets for step in self._steps))
        needed = names & known or set(known)
        count = 0
        while len(needed) > count:
            count = len(needed)
            needed.update(*(step.reads for step in self._steps if step.sets & needed))
        if not needed <= known | vars(sys.modules["builtins"]).keys():
            needed.add(_EVERY_NAME)  # one of them would have come from an `import *`
        failed = [step for step in self._steps if step.error and step.sets & needed]
        return sorted((self._name, step.line, step.error) for step in failed)

    def _if_it_parses(self, cell: str) -> str:
        try:
            compile(cell, self._name, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            line = min(getattr(error, "lineno", None) or 2, cell.count("\n"))
            sets = {first or second for first, second in _GIVEN_A_VALUE.findall(cell)}
            said = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
            said = re.sub(r" \(detected at line \d+\)| on line \d+", "", said)
            self._unparsed.append(_Step(sets, set(), self.text.count("\n") + line, said))
            return cell.partition("\n")[0] + "\n" * cell.count("\n")
        return cell


def _step_of(statement: ast.stmt) -> _Step:
    sets, reads, own = set(), set(), set()
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Load()):
                reads.add(name)
            case ast.Name(name) | ast.arg(name):
                own.add(name)
            case ast.alias(name, other_name):
                own.add(other_name or name.partition(".")[0])
            # Such as `rows.append(row)` and `table["a"] = 1`.
            case (
                ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
                | ast.Attribute(ast.Name(name), _, ast.Store())
                | ast.Subscript(ast.Name(name), _, ast.Store())
            ):
                sets.add(name)
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return _Step({statement.name}, reads - own)
    return _Step(sets | own, reads)
