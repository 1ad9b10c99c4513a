"""Whether a limit that the grader inherited from its shell may be why a program failed."""

import math
import re
import signal
from collections.abc import Container
from typing import NamedTuple

from suavez.grading._errors import InheritedLimit

_OUT_OF_MEMORY = rb"(?i)memory|alloc|heap|thread\b(?! ['\"])|mmap|failed to map|reserve"


class _Ulimit(NamedTuple):
    option: str
    resource: int
    needed: float
    """With this much, it cannot send one of `signals`."""
    signals: Container[int]
    refusal: bytes
    """What a program that meets it may say."""


def check_ulimits(died_of: int | None, errors: bytes, *, cpu: float, stack: int, file: int) -> None:
    """Raises InheritedLimit unless a failed run is the program's own doing.

    The keywords are what the run should have been allowed.
    """
    import resource  # Windows has none

    crashes = signal.SIGSEGV, signal.SIGBUS
    kills = signal.SIGXCPU, signal.SIGKILL
    limits = [
        _Ulimit("-s", resource.RLIMIT_STACK, stack, crashes, rb"not allowed to raise maximum"),
        _Ulimit("-v", resource.RLIMIT_AS, math.inf, crashes, _OUT_OF_MEMORY),
        _Ulimit("-d", resource.RLIMIT_DATA, math.inf, crashes, _OUT_OF_MEMORY),
        _Ulimit("-t", resource.RLIMIT_CPU, cpu + 1, kills, rb"CPU time"),
        _Ulimit("-f", resource.RLIMIT_FSIZE, file, [signal.SIGXFSZ], rb"File (too large|size)"),
    ]
    for limit in limits:
        _, hard = resource.getrlimit(limit.resource)
        if hard == resource.RLIM_INFINITY:
            continue
        was_signalled = hard < limit.needed and died_of in limit.signals
        if was_signalled or re.search(limit.refusal, errors):
            raise InheritedLimit(
                f"it may have failed only because of this shell's `ulimit {limit.option}`; "
                "grade from a shell without that limit"
            )
