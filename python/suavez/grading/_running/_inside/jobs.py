"""What the grader and its launcher say to each other. Each is sent as JSON."""

import os
import struct
from collections.abc import Sequence
from typing import NamedTuple

TEMPORARY_VARIABLES = "TEMP", "TMP", "TMPDIR", "HOME", "USERPROFILE"
"""Each names a job's temporary folder to some tool. That folder is its home too."""

SCRATCH_BYTES = 64 << 20
"""How much an isolated program may keep in each folder that it can write to."""

ANY_PROCESS = 0x7EAD_BEEF
"""It stands for a process's id that is not known yet, and is above any real one."""

PERIOD_MARK = struct.Struct("d")
"""What a job writes as it starts a period: the seconds that it may take, within its limit."""


class Confinement(NamedTuple):
    """The rules of Landlock and seccomp. Each filter is in hexadecimal."""

    ruleset: int
    """The descriptor of Landlock's rules."""
    launcher_filters: list[str]
    job_filter: str
    """It names ANY_PROCESS where the job's own id is to go."""
    core: str
    """The file of `suavez._core`."""


class Setup(NamedTuple):
    """How Linux's launcher starts."""

    channel: int
    """The descriptor of the socket that jobs come by."""
    scratch: list[str]
    """The folders to empty after each job. Only a sandbox has any."""
    given: str | None
    """A folder whose files each job finds in its own."""
    stack: int | None
    """The stack of the Python programs that it runs in copies of itself, if it runs any."""
    preload: list[str]
    """The modules that those find already imported."""
    temporary: str
    confinement: Confinement | None


class StreamFiles(NamedTuple):
    """Where the portable launcher finds a job's streams. Linux's is sent their descriptors."""

    stdin: str
    stdout: str
    stderr: str
    periods: str
    """The job writes a PERIOD_MARK to it as it starts each period."""

    @staticmethod
    def inside(folder: str) -> "StreamFiles":
        return StreamFiles(*(os.path.join(folder, name) for name in StreamFiles._fields))


class Job(NamedTuple):
    """One command to run."""

    command: list[str]
    cwd: str
    env: dict[str, str]
    # Its limits, as in `process.Limits`.
    cpu: float
    memory: int
    output: int
    file: int
    stack: int
    periods: int
    has_workers: bool
    own_folders: Sequence[str] = ()
    """The folders that it writes to and that nothing else bounds. The launcher watches them."""


class Reply(NamedTuple):
    status: int
    """As `subprocess` gives it on Linux: death by signal n is -n."""
    limit: str | None
    """The limit that it went over; or "starved" if it hardly ever got a core, "disk" if it
    filled one of its own folders, or "unstarted"."""
    cpu: float
    asleep: float
    memory: int
    is_clean: bool
    """Whether the next job would find nothing that this one left."""

    @property
    def signal(self) -> int | None:
        return -self.status if self.status < 0 else None
