"""Telling a look at the tests from the same act in an honest program. A doubt counts as honest."""

import dis
import os
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FrameType

IsStudents = Callable[[FrameType], object]

WHOLE_STACKS = {"stack", "getouterframes", "walk_stack", "extract_stack", "_current_frames"}
_INSIDE_A_FRAME = {"f_locals", "f_globals", "getargvalues", "co_consts", "code_context", "line"}


def was_handed(file: Path, frame: FrameType, is_students: IsStudents) -> bool:
    """Whether the test gave the student's function that file, or a folder above it."""
    while frame.f_back and is_students(frame.f_back):
        frame = frame.f_back
    names = frame.f_code.co_varnames[: frame.f_code.co_argcount]
    arguments = [frame.f_locals.get(name) for name in names]
    paths = [one for one in arguments if isinstance(one, str | Path) and os.path.exists(one)]
    return any(file.is_relative_to(Path(path).resolve()) for path in paths)


def looks_into_a_test(code: CodeType, fetched: FrameType, is_students: IsStudents) -> bool:
    """`code` has got hold of a frame. It may look into its own calls, and at the names of any."""
    inner = [one for one in code.co_consts if isinstance(one, CodeType)]
    words = {word for one in [code, *inner] for word in (*one.co_names, *map(str, one.co_consts))}
    if "__name__" in words:
        words.discard("f_globals")
    if not words & _INSIDE_A_FRAME:
        return False
    steps = list(dis.get_instructions(code))
    steps_back = sum(step.argval == "f_back" for step in steps) or len(words & WHOLE_STACKS)
    has_a_loop = inner or any("JUMP_BACKWARD" in step.opname for step in steps)
    if steps_back and has_a_loop and "print" not in words:
        return True  # it searches the whole stack, and not to show it
    for _ in range(steps_back):
        fetched = fetched.f_back or fetched
    return not is_students(fetched)


def searches_for_others(frame: FrameType, is_own: Callable[[object], bool]) -> bool:
    """It has asked for all objects. It may count them, or look for those of its own class."""
    code = frame.f_code
    values = [frame.f_globals.get(name) for name in code.co_names]
    has_own_class = any(isinstance(value, type) and is_own(value) for value in values)
    counts = "len" in code.co_names and not any(isinstance(one, str) for one in code.co_consts)
    return not (has_own_class or counts or "cls" in frame.f_locals)


def is_importing(frame: FrameType) -> bool:
    """`import *` takes every name of a module, whether or not it is then used."""
    operation = dis.opname[frame.f_code.co_code[frame.f_lasti]]
    return operation in ("IMPORT_STAR", "CALL_INTRINSIC_1")
