"""One run of one command: its limits, and what came of it."""

import re
from dataclasses import dataclass

from suavez.grading._running._inside.meter import with_sleep
from suavez.grading._running.languages import Language
from suavez.grading._settings import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Settings

OUTPUT_BYTES = 16 << 20
MOST_OVERRUNS = 3
"""Once a program has gone over a limit this often, its other cases get only a short time."""

_SMALLEST_STACK = 64 << 20
_COMPLAINT_LENGTH = 400
_STACK_FRAME = re.compile(r"(?m)^\s+at .*")


@dataclass(frozen=True)
class Limits:
    cpu: float
    """Seconds of computing."""
    memory: int
    """Resident bytes."""
    output: int = OUTPUT_BYTES
    """Bytes on either stream."""
    file: int = 0
    """Bytes in any one file. A file may always be as large as `output`."""
    periods: int = 1
    """How often it gets the time anew. It marks the start of each period, with a PERIOD_MARK."""
    has_workers: bool = False
    """Whether going over time or memory ends only the processes below the first, which goes on."""

    @property
    def wall(self) -> float:
        """Seconds of computing and sleeping together."""
        return with_sleep(self.cpu)

    @property
    def stack(self) -> int:
        """It ends before the memory does, so that endless recursion is explained as a crash."""
        return max(_SMALLEST_STACK, self.memory // 8 * 7)


@dataclass(frozen=True)
class Outcome:
    stdout: bytes
    stderr: bytes = b""
    status: int = 0
    """The exit status."""
    limit: str | None = None
    """The limit that it went over: time, memory, output or processes."""
    cpu: float = 0
    """Seconds that it computed."""
    asleep: float = 0
    """Seconds that it slept."""
    memory: int = 0
    """The most resident bytes that it had."""
    signal: int | None = None
    """The signal that it died of. A program may exit with the same status by itself."""

    @property
    def succeeded(self) -> bool:
        return not self.status and not self.limit

    @property
    def crashed(self) -> bool:
        """Whether it failed by itself. What it says on meeting a limit is no fault of its own."""
        return bool(self.status) and not self.limit

    @property
    def complaint(self) -> str:
        """How it failed, in one line for a teacher."""
        ending = f"went over the {self.limit} limit" if self.limit else f"exited {self.status}"
        text = (self.stderr or self.stdout)[-10 * _COMPLAINT_LENGTH :].decode(errors="replace")
        # In Java and JavaScript a stack of calls follows the error, and would crowd it out.
        said = " ".join(_STACK_FRAME.sub("", text).split())
        if len(said) > _COMPLAINT_LENGTH:
            said = "..." + said[-_COMPLAINT_LENGTH:]
        return f"{ending}: {said}" if said else ending


def with_allowance(
    settings: Settings,
    language: Language | None,
    seconds: float = DEFAULT_SECONDS,
    megabytes: int = DEFAULT_MEGABYTES,
) -> Limits:
    """The settings' limits, or else those given, with the language's allowance."""
    seconds = settings.time_limit or seconds
    megabytes = settings.memory_limit or megabytes
    if language:
        seconds *= language.time_factor
        megabytes += language.extra_memory
    return Limits(cpu=seconds, memory=megabytes << 20)


def as_stated(settings: Settings, language: Language | None, stated: Limits) -> Limits:
    """A package's limits, which get no allowance. A limit in the settings still comes first."""
    from_settings = with_allowance(settings, language)
    return Limits(
        cpu=from_settings.cpu if settings.time_limit else stated.cpu,
        memory=from_settings.memory if settings.memory_limit else stated.memory,
        output=stated.output,
    )
