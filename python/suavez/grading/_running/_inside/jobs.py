"""What the grader and its launcher say to each other. Each is sent as JSON."""

from typing import NamedTuple


class Setup(NamedTuple):
    """How a launcher starts."""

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


class Job(NamedTuple):
    """Its descriptors come with it: the three streams, and the file that marks its laps."""

    command: list[str]
    cwd: str
    env: dict[str, str]
    # Its limits, as in `process.Limits`.
    cpu: float
    wall: float
    memory: int
    output: int
    file: int
    stack: int
    laps: int


class Reply(NamedTuple):
    status: int
    limit: str | None
    """The limit that it went over, or "starved" if it hardly ever got a core."""
    cpu: float
    asleep: float
    memory: int
    is_clean: bool
    """Whether the next job would find nothing that this one left."""
