"""A line of a test as a call that a student could type, with values in place of its variables."""

import ast
import copy
import tokenize
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from .frames import Frame
from .values import as_expression, is_data, never_changes, shortened

_MOST_STEPS = 12
_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
_LOOPS = ast.For, ast.While


class TestLine:
    """The statement that one frame of the teacher's code has reached."""

    def __init__(
        self,
        at: Frame,
        *,
        is_students: Callable[[object], bool],
        snapshots: Mapping[int, str],
    ) -> None:
        self._locals = at.frame.f_locals
        self._globals = at.frame.f_globals
        self._is_students = is_students
        self._snapshots = snapshots
        self.enclosing: list[ast.stmt] = []
        """The statements of its function that it lies within, and then itself."""
        self._earlier: list[ast.stmt] = []
        self.later: list[ast.stmt] = []
        self._descend(_parsed(at.frame.f_code.co_filename), at)
        self.statement = self.enclosing[-1]

    def _descend(self, node: ast.AST, at: Frame) -> None:
        for block in _blocks_of(node):
            # A line may hold several statements.
            begun = [one for one in block if (one.lineno, one.col_offset) <= (at.line, at.column)]
            if not begun or (begun[-1].end_lineno or 0) < at.line:
                continue
            statement = begun[-1]
            self.enclosing.append(statement)
            self._earlier += [one for one in begun[:-1] if not _only_words(one)]
            self.later[:0] = block[len(begun) :]
            # Nothing outside the function may be shown, since it may be a hidden test.
            if isinstance(statement, _FUNCTIONS):
                self.enclosing, self._earlier, self.later = [], [], []
            self._descend(statement, at)
            return

    def uses_students_code(self, expression: ast.AST) -> bool:
        names = names_in(expression)
        # A variable may hold what the student's code returned.
        for statement in reversed([*self._earlier, self.statement]):
            if isinstance(statement, ast.Assign) and names & names_in(*statement.targets):
                names |= names_in(statement.value)
        values = [self._locals.get(name, self._globals.get(name)) for name in names]
        return any(self._is_students(value) for value in values)

    def calls_students_code(self, expression: ast.AST) -> bool:
        calls = [node for node in ast.walk(self._filled(expression)) if isinstance(node, ast.Call)]
        return any(self.uses_students_code(call.func) for call in calls)

    def written(self, node: ast.AST) -> str:
        filled = self._filled(node)
        if isinstance(filled, ast.Name):  # the line that made it tells more than its name
            values = [_value_given(filled.id, statement) for statement in self._earlier]
            filled = next(filter(None, reversed(values)), filled)
        return shortened(ast.unparse(filled))

    def steps_to(self, node: ast.AST) -> list[str]:
        """The statements that prepared what it uses, and then itself."""
        last = self._filled(node)
        needed = self._variables_in(last)
        chosen: list[ast.stmt] = []
        for statement in reversed(self._earlier):
            if needed & names_in(statement) and not self._was_filled_in(statement, last):
                needed |= self._variables_in(statement)
                chosen.insert(0, statement)
        if not any(self.calls_students_code(part) for part in [node, *chosen]):
            # The call may have had its effect on what is printed, on a mock or on `self`.
            chosen, last = self._earlier, node
        steps = []
        for statement in chosen:
            with_arguments = _Replacer(self._unchanged_argument).visit(copy.deepcopy(statement))
            steps += ast.unparse(with_arguments).splitlines()
        for name in sorted(needed - self._assigned(), reverse=True):
            value = self._locals[name]
            if id(value) in self._snapshots and not never_changes(value):
                steps.insert(0, f"{name} = {self._snapshots[id(value)]}")
        steps[:0] = self._globals_given_in([*chosen, last])
        if len(steps) > _MOST_STEPS:
            steps = [steps[0], "...", *steps[1 - _MOST_STEPS :]]
        if steps and self._has_earlier_turns(needed):
            steps.append("...")
        return [shortened(step) for step in [*steps, *ast.unparse(last).splitlines()]]

    def _globals_given_in(self, parts: Sequence[ast.AST]) -> list[str]:
        """Only what the student's code is handed whole: a table may hold hidden cases too."""
        names = self._globals.keys() - self._locals.keys()
        values = {}
        for call in (node for part in parts for node in ast.walk(part)):
            if isinstance(call, ast.Call) and self.uses_students_code(call.func):
                for argument in [*call.args, *(keyword.value for keyword in call.keywords)]:
                    if isinstance(argument, ast.Name) and argument.id in names:
                        values[argument.id] = self._globals[argument.id]
        return [
            f"{name} = {self._snapshots[id(value)]}"
            for name, value in values.items()
            if id(value) in self._snapshots
        ]

    def changeable_in(self, node: ast.AST) -> list[str]:
        """Its variables whose values before the call are not known, as they are now."""
        unknown = self._variables_in(self._filled(node)) - self._assigned()
        values = {name: self._locals[name] for name in sorted(unknown)}
        return [
            shortened(f"{name} = {value!r}")
            for name, value in values.items()
            if is_data(value) and id(value) not in self._snapshots
        ]

    def _filled(self, node: ast.AST) -> ast.AST:
        inner = _stored([node])  # such as the variable of a comprehension

        def meaning(name: str) -> ast.AST | None:
            return None if name in inner else self._meaning(name)

        filled: ast.AST = _Replacer(meaning).visit(copy.deepcopy(node))
        return filled

    def _meaning(self, name: str) -> ast.AST | None:
        """What to write for a variable, if anything is both plainer and true."""
        mentions = [statement for statement in self._earlier if name in names_in(statement)]
        source = _value_given(name, mentions[-1]) if mentions else None
        if name not in self._locals:
            upcoming = [_value_given(name, statement) for statement in self.later]
            return next((value for value in upcoming if value), None)
        value = self._locals[name]
        if never_changes(value) and not (source and self.uses_students_code(source)):
            return as_expression(repr(value))
        if source and name not in names_in(source) and not self._has_earlier_turns({name}):
            if self._is_the_last_use(mentions[-1]):
                return self._filled(source)
        elif not mentions and id(value) in self._snapshots and not self._has_earlier_turns({name}):
            return as_expression(self._snapshots[id(value)])
        return None

    def _is_the_last_use(self, assignment: ast.stmt) -> bool:
        """Whether its value may be written at the failing line, as if it were worked out there."""
        assert isinstance(assignment, ast.Assign)
        target = names_in(*assignment.targets).pop()
        if self._is_students(self._locals[target]):
            return False  # an object reads better by its name
        between = self._earlier[self._earlier.index(assignment) + 1 :]
        if names_in(assignment.value) & _stored(between):
            return False
        changeable = {
            name
            for name in self._variables_in(assignment.value)
            if not never_changes(self._locals[name])
        }
        return not any(changeable & names_in(statement) for statement in between)

    def _was_filled_in(self, statement: ast.stmt, filled: ast.AST) -> bool:
        if not isinstance(statement, ast.Assign):
            return False
        is_in_the_call = ast.unparse(self._filled(statement.value)) in ast.unparse(filled)
        is_unused = not names_in(*statement.targets) & names_in(filled)
        return is_unused and is_in_the_call

    def _unchanged_argument(self, name: str) -> ast.AST | None:
        is_argument = name in self._locals and name not in _stored(self._earlier + self.enclosing)
        if is_argument and never_changes(self._locals[name]):
            return as_expression(repr(self._locals[name]))
        return None

    def _has_earlier_turns(self, names: set[str]) -> bool:
        """Whether a loop around the statement may have used one of those variables before."""
        loops = [statement for statement in self.enclosing if isinstance(statement, _LOOPS)]
        return any(names - _stored([loop]) for loop in loops)

    def _variables_in(self, node: ast.AST) -> set[str]:
        inner = _stored([part for part in ast.walk(node) if isinstance(part, ast.comprehension)])
        return {name for name in names_in(node) if name in self._locals} - {"self"} - inner

    def _assigned(self) -> set[str]:
        return _stored(self._earlier)


class _Replacer(ast.NodeTransformer):
    def __init__(self, meaning: Callable[[str], ast.AST | None]) -> None:
        self._meaning = meaning

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if isinstance(node.ctx, ast.Load):
            return self._meaning(node.id) or node
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """`f(*(1, 2))` is written as `f(1, 2)`."""
        self.generic_visit(node)
        arguments = []
        for argument in node.args:
            match argument:
                case ast.Starred(ast.Tuple(items) | ast.List(items)):
                    arguments += items
                case _:
                    arguments.append(argument)
        node.args = arguments
        return node


def names_in(*nodes: ast.AST) -> set[str]:
    return {name.id for node in nodes for name in ast.walk(node) if isinstance(name, ast.Name)}


def _stored(statements: Sequence[ast.AST]) -> set[str]:
    names = set()
    for statement in statements:
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                names.add(node.id)
    return names


def _value_given(name: str, statement: ast.stmt) -> ast.expr | None:
    match statement:
        case ast.Assign([ast.Name(target)], value) if target == name:
            return value
    return None


def _only_words(statement: ast.stmt) -> bool:
    """Whether it only prepares the message of a check."""
    return isinstance(statement, ast.Assign) and isinstance(statement.value, ast.JoinedStr)


def _blocks_of(node: ast.AST) -> Iterator[list[ast.stmt]]:
    for field in "body", "orelse", "finalbody":
        yield getattr(node, field, [])
    for part in *getattr(node, "handlers", []), *getattr(node, "cases", []):
        yield part.body


@cache
def _parsed(file: str) -> ast.Module:
    with tokenize.open(file) as source:
        return ast.parse(source.read())
