"""Keeping luck and the optimiser from picking the grade of a C or C++ program.

Such a program is built without optimising, and with garbage in its variables. A build with zeros
in them shows whether a case rests on one that was never set. The optimised build serves only to
save the program time, and to save ours on a large input.
"""

from collections.abc import Callable
from dataclasses import replace

from suavez.grading._programs.examining.unset import differ
from suavez.grading._programs.trials import Trial
from suavez.grading._running.building.programs import Program
from suavez.grading._running.process import Limits, Outcome

_LARGE_BYTES = 1 << 20
_STEADY_SHARE_OF_THE_TIME = 0.25

_Judge = Callable[[Outcome], Trial]


class SteadyRuns:
    """Chooses which builds of one program run each input."""

    def __init__(self, program: Program, *, lenient: bool) -> None:
        self.unsteady_input: bytes | None = None
        """The first on which garbage and zeros gave different outcomes."""
        self.has_forgiven = False
        """Whether lenience has passed a case that only one of those two passes."""
        self._program = program
        self._lenient = lenient
        self._large_bytes = _LARGE_BYTES
        """An input of this size goes to the optimised build first."""
        self._has_run = self._has_failed = False

    def trial(self, input: bytes, limits: Limits, judge: _Judge) -> Trial:
        trial = self._trial(input, limits, judge)
        self._has_run = True
        if not trial.passed:
            self._has_failed = True
        return trial

    def _trial(self, input: bytes, limits: Limits, judge: _Judge) -> Trial:
        program = self._program
        if not program.is_steady:
            return judge(program.run(input, limits))

        quick = None
        # The optimised build has no garbage, so a program must first have shown that it needs none.
        if len(input) >= self._large_bytes and self._has_run and self.unsteady_input is None:
            quick = judge(program.optimised().run(input, limits))
            # Only a program's first failure is worth confirming.
            if quick.passed or quick.outcome.limit or self._has_failed:
                return quick

        steady = self._unoptimised(input, unoptimised_limits(limits), judge)
        outcome = steady.outcome
        # Calls take more of the stack without optimising, and a full stack is a crash.
        may_be_out_of_stack = outcome.signal and outcome.memory > limits.stack // 2
        may_need_optimising = outcome.limit in ("time", "memory") or may_be_out_of_stack
        if steady.rests_on_unset or not may_need_optimising:
            return steady

        quick = quick or judge(program.optimised().run(input, limits))
        if not quick.passed and outcome.limit != "time":
            return steady
        if not quick.outcome.limit:
            self._large_bytes = min(self._large_bytes, len(input))
        return quick

    def _unoptimised(self, input: bytes, limits: Limits, judge: _Judge) -> Trial:
        outcome = self._program.run(input, limits)
        with_garbage = judge(outcome)
        # The compiler would take as long to say what it doubts, and it misses arrays.
        is_in_doubt = not all(one.is_set_first for one in self._program.without_values())
        if with_garbage.passed and not is_in_doubt:
            return with_garbage
        zeroed = self._program.refilled(has_zeros=True)
        if not zeroed:
            return with_garbage
        other = zeroed.run(input, limits)
        if not differ(outcome, other, limits):
            return with_garbage

        with_zeros = judge(other)
        if with_garbage.passed and with_zeros.passed:
            return with_garbage
        if with_garbage.passed == with_zeros.passed:
            if self.unsteady_input is None:
                self.unsteady_input = input
            return with_zeros if self._lenient else with_garbage
        self.unsteady_input = input
        passing, failing = with_garbage, with_zeros
        if with_zeros.passed:
            passing, failing = with_zeros, with_garbage
        if self._lenient:
            self.has_forgiven = True
            return passing
        return replace(failing, verdict="WA", rests_on_unset=True)


def unoptimised_limits(limits: Limits) -> Limits:
    return replace(limits, cpu=limits.cpu * _STEADY_SHARE_OF_THE_TIME)
