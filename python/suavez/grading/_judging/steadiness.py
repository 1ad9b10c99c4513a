"""Keeping the optimiser from picking the grade of a C or C++ program.

Such a program is built without optimising, and with its variables at zero. Its optimised build
serves only to save it time, and to save ours on a large input.
"""

from collections.abc import Callable
from dataclasses import replace

from suavez.grading._exercises.trials import Trial
from suavez.grading._running.process import Limits, Outcome
from suavez.grading._running.programs import Program

_LARGE_BYTES = 1 << 20
_STEADY_SHARE_OF_THE_TIME = 0.25


class SteadyRuns:
    """Chooses which build of one program runs each input."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._large_bytes = _LARGE_BYTES
        """An input of this size goes to the optimised build first."""
        self._has_failed = False

    def trial(self, input: bytes, limits: Limits, judge: Callable[[Outcome], Trial]) -> Trial:
        trial = self._trial(input, limits, judge)
        if not trial.passed:
            self._has_failed = True
        return trial

    def _trial(self, input: bytes, limits: Limits, judge: Callable[[Outcome], Trial]) -> Trial:
        program = self._program
        if not program.optimised:
            return judge(program.run(input, limits))

        quick = None
        if len(input) >= self._large_bytes:
            quick = judge(program.optimised().run(input, limits))
            # Only a program's first failure is worth confirming.
            if quick.passed or quick.outcome.limit or self._has_failed:
                return quick

        steady = program.run(input, replace(limits, cpu=limits.cpu * _STEADY_SHARE_OF_THE_TIME))
        # Calls take more of the stack without optimising, and a full stack is a crash.
        may_be_out_of_stack = steady.signal and steady.memory > limits.stack // 2
        if steady.limit not in ("time", "memory") and not may_be_out_of_stack:
            return judge(steady)

        quick = quick or judge(program.optimised().run(input, limits))
        if not quick.passed and steady.limit != "time":
            return judge(steady)
        if not quick.outcome.limit:
            self._large_bytes = min(self._large_bytes, len(input))
        return quick
