"""Runs a program, and tells whether it goes on reading once the input has ended."""

import io
import os
import runpy
import sys
from typing import Any


class Input(io.RawIOBase):
    reads = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = os.readv(0, [buffer])
        self.reads += not count
        if self.reads == 1000:
            os.write(2, b"suavez: seen\n")
            os._exit(1)
        return count


if __name__ == "__main__":
    sys.stdin = io.TextIOWrapper(io.BufferedReader(Input()), encoding="utf-8")
    sys.path[0] = os.path.dirname(sys.argv[1]) or "."  # noqa: PTH120
    runpy.run_path(sys.argv[1], run_name="__main__")
