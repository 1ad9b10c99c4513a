"""One run of one command under limits: the grader's side of launcher.py."""

import json
import re
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from suavez.grading._errors import MachineFault
from suavez.grading._running.machine import check_room, check_system
from suavez.grading._running.ulimits import check_ulimits

OUTPUT_BYTES = 16 << 20

_SIGNALLED = 128
"""Death by signal n has the exit status `_SIGNALLED + n`, as a shell reports it."""
_SMALLEST_STACK = 64 << 20
_FULL_DISK_BYTES = 256 << 10
"""With less room than this after a run, the program's output may have been cut short."""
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

    @property
    def wall(self) -> float:
        """Seconds of computing and sleeping together."""
        return 1.5 * self.cpu + 1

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


class Launcher:
    """Runs one command at a time, with its streams in `folder`."""

    def __init__(self, folder: Path) -> None:
        check_system()
        self._folder = folder
        # With files rather than pipes, nothing blocks on a program that never reads or closes.
        self._stdin, self._stdout, self._stderr = folder / "in", folder / "out", folder / "err"
        self._signals = folder / "signals"
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("launcher.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Ctrl-C must not end it before it has ended its children.
            start_new_session=True,
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._requests, self._replies = self._process.stdin, self._process.stdout

    def close(self) -> None:
        """Ends whatever is still running. Any thread may call it."""
        with suppress(BrokenPipeError):
            self._requests.close()
        self._process.wait()
        self._replies.close()

    def run(
        self,
        command: Sequence[str],
        *,
        input: bytes,
        limits: Limits,
        cwd: Path,
        env: Mapping[str, str],
    ) -> Outcome:
        self._renew_streams(input)
        largest_file = max(limits.file, limits.output)
        reply = self._ask(
            command=command,
            cwd=cwd,
            env=dict(env),
            stdin=self._stdin,
            stdout=self._stdout,
            stderr=self._stderr,
            signals=self._signals,
            cpu=limits.cpu,
            wall=limits.wall,
            memory=limits.memory,
            output=limits.output,
            file=largest_file,
            stack=limits.stack,
        )
        status, limit = reply["status"], reply["limit"]
        died_of = self._signal(status)
        errors = _read_stream(self._stderr)
        if limit == "starved":
            raise MachineFault("this machine is too busy to time a program")
        if status and not limit:
            check_ulimits(died_of, errors, cpu=limits.cpu, stack=limits.stack, file=largest_file)
        if died_of == signal.SIGKILL and not limit:
            raise MachineFault("the program was killed from outside, perhaps for lack of memory")
        check_room(self._folder, _FULL_DISK_BYTES)
        return Outcome(
            stdout=_read_stream(self._stdout),
            stderr=errors,
            status=_SIGNALLED + died_of if died_of else status,
            limit=limit,
            cpu=reply["cpu"],
            asleep=reply["asleep"],
            memory=reply["memory"],
            signal=died_of,
        )

    def _signal(self, status: int) -> int | None:
        if status < 0:  # it is the signal's number, negated
            return -status
        if status > _SIGNALLED and self._signals.stat().st_size:
            return status - _SIGNALLED
        return None

    def _renew_streams(self, input: bytes) -> None:
        for stream in self._stdin, self._stdout, self._stderr, self._signals:
            stream.unlink(missing_ok=True)
        check_room(self._folder, len(input) + OUTPUT_BYTES)
        self._stdin.write_bytes(input)
        self._stdout.write_bytes(b"")
        self._stderr.write_bytes(b"")
        self._signals.write_bytes(b"")

    def _ask(self, **job: object) -> Any:
        """Sends the fields of a `launcher.Job`, and waits for those of a `launcher.Reply`."""
        self._requests.write(json.dumps(job, default=str).encode() + b"\n")
        self._requests.flush()
        reply = self._replies.readline()
        if not reply:
            raise MachineFault("the launcher ended unexpectedly")
        return json.loads(reply)


def _read_stream(file: Path) -> bytes:
    file.chmod(0o600)  # the program may have made it unreadable
    return file.read_bytes()
