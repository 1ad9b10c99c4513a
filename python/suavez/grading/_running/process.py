"""One run of one command, through the launcher."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from suavez.grading._settings import SetupError

OUTPUT_BYTES = 16 << 20


@dataclass(frozen=True)
class Limits:
    cpu: float
    """Seconds."""
    memory: int
    """Bytes."""
    file: int = OUTPUT_BYTES
    """Bytes in any one file."""

    @property
    def wall(self) -> float:
        return 1.5 * self.cpu + 1


@dataclass(frozen=True)
class Outcome:
    stdout: bytes
    stderr: bytes = b""
    status: int = 0
    """Death by signal n is 128 + n, as the sandbox reports it."""
    limit: str | None = None
    """The limit that it passed: time, memory, output or processes."""

    @property
    def succeeded(self) -> bool:
        return not self.status and not self.limit


def check_system() -> None:
    if sys.platform != "linux" or not Path("/proc/self/stat").exists():
        raise SetupError(
            "running students' programs needs Linux, with /proc (on Windows, use WSL 2); "
            "`suavez cases` works anywhere, and so does judging a Python function"
        )


class Launcher:
    """A context manager; leaving it ends whatever is still running."""

    def __enter__(self) -> "Launcher":
        check_system()
        self._folder = tempfile.TemporaryDirectory(prefix="suavez-")
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("launcher.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Ctrl-C must not end it before it has ended its children.
            start_new_session=True,
        )
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(BrokenPipeError):
            self._process.communicate()
        self._folder.cleanup()

    def run(
        self,
        command: Sequence[str],
        input: bytes,
        limits: Limits,
        cwd: Path,
        env: Mapping[str, str],
    ) -> Outcome:
        # Files, not pipes: nothing blocks on a program that never reads or never closes.
        streams = [Path(self._folder.name, name) for name in ("in", "out", "err")]
        for stream, content in zip(streams, (input, b"", b""), strict=True):
            stream.unlink(missing_ok=True)
            stream.write_bytes(content)
        job = vars(limits) | {"wall": limits.wall, "output": OUTPUT_BYTES, "env": dict(env)}
        job |= {"command": command, "cwd": cwd, "streams": streams}
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        requests.write(json.dumps(job, default=str).encode() + b"\n")
        requests.flush()
        if not (reply := replies.readline()):
            raise OSError("the launcher ended unexpectedly")
        status, limit = json.loads(reply).values()
        for stream in streams:
            stream.chmod(0o600)  # the program may have changed it
        stdout, stderr = (stream.read_bytes() for stream in streams[1:])
        return Outcome(stdout, stderr, status if status >= 0 else 128 - status, limit)
