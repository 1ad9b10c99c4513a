"""From an exception, or a test that is still running, to what the student is to be told."""

import ast
import errno
import re
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import FrameType

import pytest

from .calls import TestLine, names_in
from .checks import Assertion, check_in, teachers_words
from .events import Failure
from .frames import Frame, frames_down_to, frames_of
from .student import StudentsFiles, Unwritten
from .values import error_text, shortened, shortened_alike, text_of, without_addresses

_READS_INPUT = "reading from stdin while output is captured"
_MOST_EXAMPLE_LINES = 30
# As in "Falsifying example: test_mean(".
_EXAMPLES_HEADING = re.compile(r"\A[A-Z][\w ]+:\s")
# The line on which pytest gives the value that `assert f(x)` or `assert not f(x)` saw.
_ASSERTED = re.compile(r"^assert (?:not )?(.*)", re.MULTILINE)
_IN_A_FILE = re.compile(r'File "(.+)", line (\d{1,7})')
_LAST_ERROR = re.compile(r"(?m)^\w+Error\b.*")
_NAMED_AS_EXPECTED = re.compile(r"(?i)^\w*(expect|esperad)")


class Explainer:
    def __init__(self, student: StudentsFiles) -> None:
        self._student = student
        self.snapshots: Mapping[int, str] = {}
        """The running test's arguments, as they were before it."""
        self.compared: Sequence[object] = ()
        """The two sides of the last comparison that failed in an `assert`."""
        self._scripts_errors = ""
        self._failed_set_ups: list[tuple[BaseException, Failure]] = []

    def start_test(self) -> None:
        self._scripts_errors = ""
        self.snapshots = {}
        self.compared = ()

    def of_import(self, error: BaseException) -> Failure:
        """It quotes nothing of the tests, since any of them may be hidden."""
        return self._of_error(error, frames_of(error))

    def of_test(self, error: BaseException) -> Failure:
        example = _example_in(error)
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        frames = frames_of(error)
        failure = self._of_error(error, frames)
        failure = failure._replace(example=example or _example_in(error))
        is_a_check = failure.kind == "wrong" and not failure.file
        with suppress(Exception):  # a test that cannot be put in words has failed all the same
            failure = self._with_call(failure, frames, error if is_a_check else None)
        self.compared = ()
        if isinstance(error, subprocess.CalledProcessError) and not failure.file:
            words = error.cmd if isinstance(error.cmd, list | tuple) else [error.cmd]
            failure = failure._replace(steps=[without_addresses(" ".join(map(str, words)))])
            said = error.stderr or error.output or ""
            self._scripts_errors = said if isinstance(said, str) else said.decode(errors="replace")
        return failure

    def of_set_up(self, error: BaseException) -> Failure:
        """pytest raises a shared set-up's error again for each test, with its values gone."""
        for earlier, failure in self._failed_set_ups:
            if earlier is error:
                return failure
        failure = self.of_test(error)._replace(is_in_set_up=True)
        self._failed_set_ups.append((error, failure))
        return failure

    def with_scripts_error(self, failure: Failure, printed: str) -> Failure:
        """A script that a test has started tells of its error only in print."""
        printed += self._scripts_errors
        places = [
            (self._student.file_name(file), line) for file, line in _IN_A_FILE.findall(printed)
        ]
        own = [(file, int(line)) for file, line in places if file]
        if failure.file or not own or not (errors := _LAST_ERROR.findall(printed)):
            return failure
        file, line = own[-1]
        failure = failure._replace(file=file, line=line)
        return failure if failure.kind == "wrong" else failure._replace(error=shortened(errors[-1]))

    def of_running(self, innermost: FrameType) -> Failure | None:
        with suppress(Exception):  # it would be raised in the student's code
            frames = frames_down_to(innermost)
            failure = self._with_students_place(Failure("time"), frames)
            if not failure.file:
                return None
            return self._with_call(failure, frames, None) if self._student.is_testing else failure
        return None

    def for_the_teacher(self, error: BaseException, file: str) -> str:
        lines = [
            line
            for frame, line, _ in frames_of(error)
            if Path(frame.f_code.co_filename).as_posix().endswith(file)
        ]
        place = f"{file}, line {lines[-1]}" if lines else file
        return f"{place}: {error_text(error)}"

    def _of_error(self, error: BaseException, frames: Sequence[Frame]) -> Failure:
        failure = self._with_students_place(_by_kind(error), frames)
        # A file that does not parse never runs, so it has no frame.
        if isinstance(error, SyntaxError) and (file := self._student.file_name(error.filename)):
            said = f"{type(error).__name__}: {error.msg}"
            return failure._replace(file=file, line=error.lineno or 1, error=shortened(said))
        return failure

    def _with_students_place(self, failure: Failure, frames: Sequence[Frame]) -> Failure:
        for frame, line, _ in frames:
            file = self._student.file_name(frame.f_code.co_filename)
            if not file:
                continue
            failure = failure._replace(file=file, line=line)
            if frame.f_code.co_name == "<module>":
                failure = failure._replace(importing=(file, self._student.statement_at(file, line)))
        return failure

    def _with_call(
        self, failure: Failure, frames: Sequence[Frame], failed_check: BaseException | None
    ) -> Failure:
        places = self._teachers_places(frames)
        if not places:
            return failure
        here = self._test_line(frames[places[-1]])
        check = _check_at(here)
        side = _students_side(here, check)
        caller, call = here, _subject(here, check, side)
        # A helper may only check what the test that calls it has worked out.
        for place in reversed(places[:-1]):
            if caller.calls_students_code(call):
                break
            outer = self._test_line(frames[place])
            if outer.uses_students_code(outer.statement):
                caller, call = outer, _students_argument(outer)
        failure = failure._replace(
            steps=caller.steps_to(call), afterwards=caller.changeable_in(call)
        )
        if check:
            wanted = check.wanted or check.sides[1 - side]
            failure = failure._replace(expectation=check.expectation, expected=here.written(wanted))
        if not failed_check:
            return failure
        method = _unittest_method(frames[places[-1] + 1 :])
        failure = failure._replace(message=_message(here.statement, failed_check, method))
        values: Sequence[object] = ()
        if method:
            values = _first_arguments(method)
        elif check and len(check.sides) == 2:
            values = self.compared
        return _with_values(failure, check, side, values, failed_check)

    def _teachers_places(self, frames: Sequence[Frame]) -> list[int]:
        """Where the teacher's frames are among them, up to the first of the student's."""
        places = []
        for place, (frame, _, _) in enumerate(frames):
            file = frame.f_code.co_filename
            if self._student.file_name(file):
                break
            if Path(file).is_relative_to(self._student.root) and _is_a_function_as_written(frame):
                places.append(place)
        return places

    def _test_line(self, at: Frame) -> TestLine:
        return TestLine(at, is_students=self._student.owns, snapshots=self.snapshots)


def _is_a_function_as_written(frame: FrameType) -> bool:
    """A comprehension is none. Nor is a wrapper that Hypothesis gives the test's file name."""
    code = frame.f_code
    return not code.co_name.startswith("<") and frame.f_globals.get("__file__") == code.co_filename


def _unittest_method(frames: Sequence[Frame]) -> FrameType | None:
    """The first of those frames, if it is that of a method such as `assertEqual`."""
    if frames and frames[0].frame.f_globals.get("__unittest"):
        return frames[0].frame
    return None


def _by_kind(error: BaseException) -> Failure:
    if isinstance(error, Unwritten):
        return Failure("unwritten", name=str(error))
    if isinstance(error, MemoryError):
        return Failure("memory")
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        return Failure("output")
    if isinstance(error, OSError) and _READS_INPUT in str(error):
        return Failure("input")
    if isinstance(error, SystemExit | KeyboardInterrupt | pytest.exit.Exception):
        return Failure("exit")
    is_wrong = isinstance(error, AssertionError | pytest.fail.Exception)
    return Failure("wrong" if is_wrong else "error", error=error_text(error))


def _example_in(error: BaseException) -> str:
    notes = "\n".join(getattr(error, "__notes__", []))
    if not _EXAMPLES_HEADING.match(notes):
        return ""
    lines = _EXAMPLES_HEADING.sub("", without_addresses(notes)).splitlines()
    shown = [shortened(line) for line in lines if not line.lstrip().startswith("self=")]
    return "\n".join(shown[:_MOST_EXAMPLE_LINES])


def _check_at(here: TestLine) -> Assertion | None:
    """The check that the statement is or lies in, or else the first on what it assigns."""
    for statement in reversed(here.enclosing):
        if check := check_in(statement):
            return check
    match here.statement:
        case ast.Assign([ast.Name(assigned)]):
            for check in filter(None, map(check_in, here.later)):
                if assigned in map(ast.unparse, check.sides):
                    return check
    return None


def _students_side(here: TestLine, check: Assertion | None) -> int:
    if not check or len(check.sides) < 2:
        return 0
    left, right = check.sides
    if here.uses_students_code(left) != here.uses_students_code(right):
        return 1 if here.uses_students_code(right) else 0
    is_left_expected = _NAMED_AS_EXPECTED.search(ast.unparse(left)) or not names_in(left)
    return 1 if is_left_expected and names_in(right) else 0


def _subject(here: TestLine, check: Assertion | None, side: int) -> ast.AST:
    """The part of the statement to show as the call."""
    statement = here.statement
    if check and check.sides and not isinstance(statement, ast.Assign):
        return check.sides[side]
    if check and isinstance(statement, ast.With):  # nothing in it has raised
        statement = statement.body[-1]
    for part in "value", "test", "iter":
        if expression := getattr(statement, part, None):
            assert isinstance(expression, ast.expr)
            return expression
    return statement


def _students_argument(here: TestLine) -> ast.AST:
    """What a call to a helper hands it of the student's, or else the whole call."""
    call = _subject(here, None, 0)
    arguments = call.args if isinstance(call, ast.Call) else []
    return next((one for one in arguments if here.calls_students_code(one)), call)


def _first_arguments(method: FrameType) -> list[object]:
    """The arguments of one of unittest's methods, after `self`."""
    names = method.f_code.co_varnames[1 : method.f_code.co_argcount]
    return [method.f_locals[name] for name in names[:2] if name != "msg"]


def _message(statement: ast.stmt, error: BaseException, method: FrameType | None) -> str:
    words = ""
    if method:
        words = str(method.f_locals.get("msg") or "")
        if method.f_code.co_name != "fail":
            # Some of unittest's methods have already put their own words before the teacher's.
            words = words.rpartition(" : ")[2] if " : " in str(error) else ""
    elif teachers_words(statement):
        words = _ASSERTED.split(str(error))[0]
    return shortened(without_addresses(" ".join(words.split())))


def _with_values(
    failure: Failure,
    check: Assertion | None,
    side: int,
    values: Sequence[object],
    error: BaseException,
) -> Failure:
    """Puts what the failed check saw in place of its error."""
    words = shortened(without_addresses(" ".join(str(error).split())))
    if not check:
        return failure._replace(message=failure.message or words, error="")
    if check.expectation == "raises":
        has_raised = "DID NOT RAISE" not in str(error) and " not raised" not in str(error)
        if has_raised:  # but with the wrong words
            return failure._replace(
                message=words,
                error=error_text(error.__context__ or error),
            )
        return failure._replace(error="")
    got = ""
    if side < len(values) and check.sides:
        got = text_of(values[side])
    elif check.expectation == "value" and (asserted := _ASSERTED.search(str(error))):
        got = without_addresses(asserted[1])
    expected = failure.expected
    if not check.wanted and len(values) == 2:
        value = text_of(values[1 - side])
        if not value.endswith(" object>"):  # that would tell less than the test's own words
            expected = value
    expected, got = shortened_alike(expected, got)
    return failure._replace(expected=expected, got=got, error="")
