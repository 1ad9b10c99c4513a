"""Whether a running job is still within its limits, on any system."""

import os
import time

from .jobs import PERIOD_MARK, Job

POLL_SECONDS = 0.025
_MOST_PROCESSES = 64 + (os.cpu_count() or 0)  # a pool of workers has one for each core
_SECONDS_TO_START = 60


def with_sleep(cpu: float) -> float:
    """The seconds of computing and sleeping together that go with a limit on computing."""
    return 1.5 * cpu + 1


class Meter:
    """Charges a program for the time it computes or sleeps, never for waiting for a core."""

    def __init__(self, job: Job, streams: list[int]) -> None:
        self.job = job
        _, self.stdout, self.stderr, self._period_marks = streams
        self.asleep = 0.0
        self._started = time.monotonic()
        self.period = 0
        self._seconds = job.cpu
        self._cpu_before_period = self._asleep_before_period = 0.0

    def reason_to_stop(self, processes: int) -> str | None:
        """What is known before any of its processes is measured."""
        if processes > _MOST_PROCESSES:
            return "processes"
        longest = _SECONDS_TO_START + 100 * with_sleep(self.job.cpu) * self.job.periods
        if time.monotonic() - self._started > longest:
            return "starved"
        return None

    def limit_exceeded(self, cpu: float, memory: int) -> str | None:
        job = self.job
        if max(os.fstat(self.stdout).st_size, os.fstat(self.stderr).st_size) > job.output:
            return "output"
        period = min(os.fstat(self._period_marks).st_size // PERIOD_MARK.size, job.periods - 1)
        if period > self.period:
            self.period = period
            self._seconds = min(job.cpu, self._marked_seconds())
            self._cpu_before_period = cpu
            self._asleep_before_period = self.asleep
        if memory > job.memory:
            return "memory"
        computed = cpu - self._cpu_before_period
        slept = self.asleep - self._asleep_before_period
        # Until its first period it is importing pytest, and that time is not the student's.
        if job.periods > 1 and period == 0:
            return "starved" if computed + slept > _SECONDS_TO_START else None
        if computed > self._seconds or computed + slept > with_sleep(self._seconds):
            return "time"
        return None

    def _marked_seconds(self) -> float:
        place = (self.period - 1) * PERIOD_MARK.size
        if hasattr(os, "pread"):  # under Linux's launcher, the job shares our place in the file
            mark = os.pread(self._period_marks, PERIOD_MARK.size, place)
        else:
            os.lseek(self._period_marks, place, os.SEEK_SET)
            mark = os.read(self._period_marks, PERIOD_MARK.size)
        return PERIOD_MARK.unpack(mark)[0] if len(mark) == PERIOD_MARK.size else self.job.cpu
