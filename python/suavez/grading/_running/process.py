"""One run of one command, through the launcher."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from suavez.grading._errors import MachineFault, SetupError

OUTPUT_BYTES = 16 << 20


@dataclass(frozen=True)
class Limits:
    cpu: float
    """Seconds."""
    memory: int
    """Bytes."""
    output: int = OUTPUT_BYTES
    """Bytes on either stream."""
    file: int = 0
    """Bytes in any one file, if more than that."""

    @property
    def wall(self) -> float:
        """Seconds of computing and sleeping together."""
        return 1.5 * self.cpu + 1


@dataclass(frozen=True)
class Outcome:
    stdout: bytes
    stderr: bytes = b""
    status: int = 0
    """Death by signal n is 128 + n, as the sandbox reports it."""
    limit: str | None = None
    """The limit that it passed: time, memory, output or processes."""
    cpu: float = 0
    asleep: float = 0

    @property
    def succeeded(self) -> bool:
        return not self.status and not self.limit

    @property
    def complaint(self) -> str:
        """How it failed, in one line for a teacher."""
        ending = f"went over the {self.limit} limit" if self.limit else f"exited {self.status}"
        text = (self.stderr or self.stdout)[-4000:].decode(errors="replace")
        # A stack of calls may follow the error itself.
        said = " ".join(re.sub(r"(?m)^\s+at .*", "", text).split())
        return f"{ending}: {'...' * (len(said) > 400)}{said[-400:]}" if said else ending


def check_system() -> None:
    if sys.platform != "linux" or not Path("/proc/self/stat").exists():
        raise SetupError(
            "running students' programs needs Linux, with /proc (on Windows, use WSL 2); "
            "`suavez cases` works anywhere, and so does judging a Python function"
        )


def cores(root: Path = Path("/")) -> int:
    """How many this process may use, within its container's quota."""
    counts = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1]
    top, groups = root / "sys/fs/cgroup", [Path()]
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            own = Path(line.split(":", 2)[2].lstrip("/"))
            groups += [own, *own.parents]
    for group in groups:
        old = [top / "cpu" / group / f"cpu.cfs_{name}_us" for name in ("quota", "period")]
        for files in [top / group / "cpu.max"], old:
            with suppress(OSError, ValueError):  # no such file, or no quota in it
                quota, period = map(int, " ".join(map(Path.read_text, files)).split())
                counts += [math.ceil(quota / period)] if quota > 0 else []
    return min(counts)


def check_room(folder: Path, needed: int) -> None:
    """A program that cannot write its output would look wrong."""
    if (free := shutil.disk_usage(folder).free) < needed:
        raise MachineFault(
            f"{folder} has only {free >> 20} MB free; make room there, or set TMPDIR"
        )


class Launcher:
    """Runs one command at a time, with its streams in `folder`."""

    def __init__(self, folder: Path) -> None:
        check_system()
        self._folder = folder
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
        input: bytes,
        limits: Limits,
        cwd: Path,
        env: Mapping[str, str],
    ) -> Outcome:
        # Files, not pipes: nothing blocks on a program that never reads or never closes.
        streams = [self._folder / name for name in ("in", "out", "err")]
        for stream in streams:
            stream.unlink(missing_ok=True)
        check_room(self._folder, len(input) + OUTPUT_BYTES)
        for stream, content in zip(streams, (input, b"", b""), strict=True):
            stream.write_bytes(content)
        job = vars(limits) | {"wall": limits.wall, "file": max(limits.file, limits.output)}
        job |= {"command": command, "cwd": cwd, "streams": streams, "env": dict(env)}
        self._requests.write(json.dumps(job, default=str).encode() + b"\n")
        self._requests.flush()
        if not (reply := self._replies.readline()):
            raise MachineFault("the launcher ended unexpectedly")
        status, limit, cpu, asleep = json.loads(reply)
        status = status if status >= 0 else 128 - status
        if limit == "starved":
            raise MachineFault("this machine is too busy to time a program")
        if status == 137 and not limit:
            raise MachineFault("the program was killed from outside, perhaps for lack of memory")
        check_room(self._folder, 1 << 18)
        for stream in streams:
            stream.chmod(0o600)  # the program may have changed it
        stdout, stderr = (stream.read_bytes() for stream in streams[1:])
        return Outcome(stdout, stderr, status, limit, cpu, asleep)
