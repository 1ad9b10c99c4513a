"""Starting a launcher and giving it jobs: the grader's side of _inside/launcher.py."""

import json
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, NamedTuple

from suavez.grading._errors import MachineFault
from suavez.grading._running._inside.jobs import Job, Reply, Setup
from suavez.grading._running.languages import base_python
from suavez.grading._running.machine import check_room
from suavez.grading._running.process import OUTPUT_BYTES, Limits, Outcome
from suavez.grading._running.ulimits import check_ulimits

ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "ONLINE_JUDGE": "true",
    # Python's sets come in the same order on every run.
    "PYTHONHASHSEED": "0",
    # It prints a number of any length, as it did before 3.11.
    "PYTHONINTMAXSTRDIGITS": "0",
    "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:handle_sigfpe=1",
}
"""That of every isolated program, and so of the launcher, in whose copies some of them run."""

_SIGNALLED = 128
"""Death by signal n has the exit status `_SIGNALLED + n`, as a shell reports it."""
_FULL_DISK_BYTES = 256 << 10
"""With less room than this after a run, the program's output may have been cut short."""
# Should the machine run out of memory, the system kills a program before anything of the user's.
_FIRST_TO_BE_KILLED = [
    "/bin/sh",
    "-c",
    '{ echo 1000 >/proc/self/oom_score_adj; } 2>&-; exec "$@"',
    "sh",
]
# The standard library comes first, and the base Python's own packages are left out.
_START = """
import site, sys
site.setquit(), site.setcopyright(), site.sethelper()
sys.path.append(sys.argv[1])
from _inside.launcher import main
main()
"""


class Forking(NamedTuple):
    """Asks for a launcher that runs Python programs in copies of itself."""

    stack: int
    preload: tuple[str, ...] = ()


class Place(NamedTuple):
    """Where a launcher runs."""

    packages: Path
    """The folder that it imports `_inside` from, at the path by which it sees it."""
    wrapper: Sequence[str] = ()
    """The words that start a command there."""
    scratch: Sequence[str] = ()
    given: str | None = None


class Launcher:
    """Runs one command at a time, with its streams in `folder`."""

    def __init__(self, folder: Path, place: Place, forking: Forking | None) -> None:
        self.is_clean = True
        """Whether nothing is left of its last job. If something is, it must run no other."""
        self._folder = folder
        self._errors = folder / "launcher-errors"
        self._channel, its_end = socket.socketpair()
        setup = Setup(
            channel=its_end.fileno(),
            scratch=list(place.scratch),
            given=place.given,
            stack=forking.stack if forking else None,
            preload=list(forking.preload) if forking else [],
        )
        python = [str(base_python()), "-s", "-S", "-P", "-c", _START]
        arguments = [str(place.packages), json.dumps(setup._asdict())]
        # Its streams are files, as a job's are, so that Python sets them up in the same way.
        with its_end, self._errors.open("wb") as errors, self._errors.open("rb") as nothing:
            self._process = subprocess.Popen(
                [*_FIRST_TO_BE_KILLED, *place.wrapper, *python, *arguments],
                stdin=nothing,
                stdout=errors,
                stderr=errors,
                pass_fds=[its_end.fileno()],
                cwd=folder,
                env=ENVIRONMENT | _loaders_path(),
                # Ctrl-C must not end it before it has ended its children.
                start_new_session=True,
            )

    def close(self) -> None:
        """Ends whatever is still running. Any thread may call it."""
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        self._process.wait()
        self._channel.close()

    def run(
        self,
        command: Sequence[str],
        *,
        input: bytes,
        limits: Limits,
        cwd: Path,
        env: Mapping[str, str],
    ) -> Outcome:
        job = Job(
            command=list(command),
            cwd=str(cwd),
            env=dict(env),
            cpu=limits.cpu,
            wall=limits.wall,
            memory=limits.memory,
            output=limits.output,
            file=max(limits.file, limits.output),
            stack=limits.stack,
            laps=limits.laps,
        )
        check_room(self._folder, len(input) + OUTPUT_BYTES)
        with ExitStack() as files:
            # With files rather than pipes, nothing blocks on a program that never reads or closes.
            streams = [
                files.enter_context(tempfile.TemporaryFile(dir=self._folder)) for _ in range(4)
            ]
            stdin, stdout, stderr, _lap_marks = streams
            stdin.write(input)
            stdin.seek(0)
            reply = self._ask(job, streams)
            self.is_clean = reply.is_clean
            return self._outcome(job, reply, _content(stdout), _content(stderr))

    def _ask(self, job: Job, streams: Sequence[IO[bytes]]) -> Reply:
        line = json.dumps(job._asdict()).encode() + b"\n"
        answer = b""
        with suppress(ConnectionError):
            sent = socket.send_fds(self._channel, [line], [stream.fileno() for stream in streams])
            self._channel.sendall(line[sent:])
            answer = self._channel.recv(1 << 12)
        if not answer:
            ending = Outcome(b"", self._errors.read_bytes(), status=self._process.wait())
            raise MachineFault(f"the launcher ended unexpectedly: it {ending.complaint}")
        return Reply(**json.loads(answer))

    def _outcome(self, job: Job, reply: Reply, stdout: bytes, stderr: bytes) -> Outcome:
        died_of = -reply.status if reply.status < 0 else None
        if reply.limit == "starved":
            raise MachineFault("this machine is too busy to time a program")
        if reply.status and not reply.limit:
            check_ulimits(died_of, stderr, cpu=job.cpu * job.laps, stack=job.stack, file=job.file)
        if died_of == signal.SIGKILL and not reply.limit:
            raise MachineFault("the program was killed from outside, perhaps for lack of memory")
        check_room(self._folder, _FULL_DISK_BYTES)
        return Outcome(
            stdout=stdout,
            stderr=stderr,
            status=_SIGNALLED + died_of if died_of else reply.status,
            limit=reply.limit,
            cpu=reply.cpu,
            asleep=reply.asleep,
            memory=reply.memory,
            signal=died_of,
        )


def _loaders_path() -> dict[str, str]:
    """Some builds of Python do not start without it."""
    return {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}


def _content(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    return stream.read()
