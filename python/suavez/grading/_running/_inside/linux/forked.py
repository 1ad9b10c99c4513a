"""Running a Python program in a copy of the launcher, which saves starting Python for each case.

forking.py says which programs may.
"""

import builtins
import gc
import importlib
import os
import signal
import sys
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import NoReturn

from ..jobs import Job

compile("", "", "exec")  # the first call is slow, so it is made before any copy


def become(job: Job) -> NoReturn:
    """Does what `python -s FILE` does, to its exit. `python -s -m NAME` calls that `main`."""
    status = 1
    try:
        os.environ.update(job.env)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        _discount_own_frames()
        _python, _flag, *sys.argv = job.command
        status = _run(job.cwd)
        _finish()
    finally:
        # Python's own way out would take apart every module, which costs more than most programs.
        os._exit(status)


def _run(folder: str) -> int:
    """Gives the exit status."""
    try:
        if sys.argv[0] == "-m":
            importlib.import_module(sys.argv[1]).main()
        else:
            file = os.path.abspath(sys.argv[0])
            sys.path[:0] = [os.path.dirname(os.path.realpath(file)), folder]
            with open(file, "rb") as source:
                code = compile(source.read(), file, "exec")
            exec(code, vars(_new_main(file)))
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return (request.code or 0) % 256
        print(request.code, file=sys.stderr)
        return 1
    except BaseException as error:
        programs_frames = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(programs_frames), programs_frames)
        return 1
    return 0


def _new_main(file: str) -> ModuleType:
    main = ModuleType("__main__")
    main.__file__ = file
    main.__loader__ = SourceFileLoader("__main__", file)
    vars(main)["__builtins__"] = builtins
    sys.modules["__main__"] = main
    return main


def _finish() -> None:
    """The parts of Python's exit that a program can count on."""
    _flush()
    # A generator that was left halfway ends as it is collected.
    vars(sys.modules["__main__"]).clear()
    gc.collect()
    _flush()


def _flush() -> None:
    for stream in sys.stdout, sys.__stdout__, sys.stderr, sys.__stderr__:
        with suppress(Exception):  # it may be closed, or gone
            stream.flush()  # type: ignore[union-attr]


def _discount_own_frames() -> None:
    """The program may recurse as deeply as it could by itself."""
    depth = 1  # that of `_run`, which is yet to be called
    if sys.version_info < (3, 12):
        depth += 1  # there `exec` counts too
    frame = sys._getframe()
    while frame.f_back:
        depth += 1
        frame = frame.f_back
    sys.setrecursionlimit(sys.getrecursionlimit() + depth)
