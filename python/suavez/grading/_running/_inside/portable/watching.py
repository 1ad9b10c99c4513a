"""What a running program, and all that it starts, has used so far."""

import ctypes
import os
import sys
import time
from contextlib import suppress

import psutil

from ..jobs import Job
from ..meter import POLL_SECONDS, Meter

# These systems do not tell a process that sleeps from one that waits for a core. But even on a
# busy machine, one that is awake gets some share of a core within this long an interval.
_INTERVAL_SECONDS = 0.25
_LEAST_SHARE_AWAKE = 0.03
# The system holds a new executable back while it scans it, which is no sleep of the program's.
_LONGEST_SCAN_SECONDS = 10
_CPU_OF_A_START = 0.005
_IS_WINE = sys.platform == "win32" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")


class Watch(Meter):
    def __init__(self, job: Job, streams: list[int]) -> None:
        super().__init__(job, streams)
        self.cpu = 0.0
        self.memory = 0
        self._cpu_by_process: dict[psutil.Process, float] = {}
        self._given_files = self._large_files()
        self._polled = self._interval_started = time.monotonic()
        self._cpu_before_interval = 0.0

    def poll(self, processes: list[psutil.Process]) -> str | None:
        """The limit that they have gone over between them, if any."""
        if reason := self.reason_to_stop(len(processes)):
            return reason
        memory = 0
        for process in processes:
            with suppress(psutil.Error):  # it has just ended
                earlier = self._cpu_by_process.get(process, 0)
                self._cpu_by_process[process] = max(earlier, _cpu_of(process))
                memory += process.memory_info().rss
        self.cpu = sum(self._cpu_by_process.values())
        self.memory = max(self.memory, memory)
        self._polled = time.monotonic()
        self._count_sleep()
        return self._limit()

    def finish(self) -> str | None:
        """An ended process cannot be asked, so it is taken to have computed since the last poll."""
        limit = self._limit()
        self.cpu += min(time.monotonic() - self._polled, POLL_SECONDS)
        return limit

    def _count_sleep(self) -> None:
        interval = self._polled - self._interval_started
        if interval < _INTERVAL_SECONDS:
            return
        is_idle = self.cpu - self._cpu_before_interval < _LEAST_SHARE_AWAKE * interval
        is_early = self._polled - self._started < _LONGEST_SCAN_SECONDS
        if is_idle and not (is_early and self.cpu < _CPU_OF_A_START):
            # After a long gap this process was starved itself, and knows little of the interval.
            self.asleep += min(interval, 2 * _INTERVAL_SECONDS)
        self._interval_started = self._polled
        self._cpu_before_interval = self.cpu

    def _limit(self) -> str | None:
        if self._large_files() - self._given_files:
            return "output"
        return self.limit_exceeded(self.cpu, self.memory)

    def _large_files(self) -> set[str]:
        """Windows has no limit of its own on a file, such as the one that pytest prints to."""
        large = set()
        for folder in self.job.own_folders:
            with suppress(OSError):
                for name in os.listdir(folder):
                    file = os.path.join(folder, name)
                    if os.path.getsize(file) > self.job.file:
                        large.add(file)
        return large


def _cpu_of(process: psutil.Process) -> float:
    if _IS_WINE:  # asked about any process, Wine 8 tells the time of the one that asks
        return sum(thread.user_time + thread.system_time for thread in process.threads())
    times = process.cpu_times()
    return times.user + times.system
