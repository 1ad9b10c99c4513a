"""Runs a program with every file that it opens made its input or its output."""

import os
import runpy
import sys
from typing import IO, Any


def open_stream(file: object, mode: str = "r", *_: object, **__: object) -> IO[Any]:
    return open(0 if mode.startswith("r") else 1, mode, closefd=False)


if __name__ == "__main__":
    program = sys.argv[1]
    sys.path[0] = os.path.dirname(program) or "."  # noqa: PTH120
    runpy.run_path(program, init_globals={"open": open_stream}, run_name="__main__")
