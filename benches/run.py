"""`make bench`: prints the figures that docs/speed.md sums up, and fails if a target is missed.

Arguments name the parts to run; the default is all.
"""

import sys
import tempfile
from pathlib import Path

from assignments import assignments
from core import scale, shapes, targets
from grading import grading
from live import live
from logs import logs
from notebook import notebook
from race import Board
from small_programs import small_programs
from sweep import sweep
from turns import turns
from visits import visits
from what_ifs import what_ifs

_QUEUES = targets, shapes, scale, live, turns, notebook, logs, visits, what_ifs, sweep
PARTS = {part.__name__: part for part in (*_QUEUES, grading, small_programs, assignments)}

if __name__ == "__main__":
    board = Board()
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or PARTS:
            PARTS[name](board, Path(folder))
    if board.misses:
        sys.exit(f"\nMissed: {'; '.join(board.misses)}")
