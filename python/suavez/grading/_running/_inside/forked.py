"""Running a Python program in a copy of the launcher, which saves starting Python for each case."""

import builtins
import importlib
import os
import signal
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import NoReturn

from .jobs import Job


def become(job: Job) -> NoReturn:
    """Does what `python -s FILE` does, to its exit. `python -s -m NAME` calls that `main`."""
    os.environ.update(job.env)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    _discount_own_frames()
    _python, _flag, *sys.argv = job.command
    if sys.argv[0] == "-m":
        sys.exit(importlib.import_module(sys.argv[1]).main())

    file = os.path.abspath(sys.argv[0])
    sys.path[:0] = [os.path.dirname(os.path.realpath(file)), job.cwd]
    main = ModuleType("__main__")
    main.__file__ = file
    main.__loader__ = SourceFileLoader("__main__", file)
    vars(main).update(__builtins__=builtins, __cached__=None, __annotations__={})
    sys.modules["__main__"] = main
    try:
        with open(file, "rb") as source:
            code = compile(source.read(), file, "exec")
        exec(code, vars(main))
    except SystemExit:
        raise
    except BaseException as error:
        programs_frames = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(programs_frames), programs_frames)
        sys.exit(1)
    sys.exit()


def _discount_own_frames() -> None:
    """The program may recurse as deeply as it could by itself."""
    depth = 0
    frame = sys._getframe()
    while frame.f_back:
        depth += 1
        frame = frame.f_back
    sys.setrecursionlimit(sys.getrecursionlimit() + depth + 1)  # `exec` counts too
