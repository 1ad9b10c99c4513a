"""Starting Linux's launcher, and giving it jobs. _inside/linux/launcher.py is the other side."""

import json
import os
import socket
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, NamedTuple

from suavez.grading._running._inside.jobs import Confinement, Job, Reply, Setup
from suavez.grading._running.launchers import ENVIRONMENT, INSIDE, Launcher, Needs, own_variables
from suavez.grading._running.launchers.ulimits import check_ulimits
from suavez.grading._running.system import base_python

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
from _inside import plain_locale
plain_locale.install()
from _inside.linux.launcher import main
main()
"""


class Location(NamedTuple):
    """Where a launcher runs."""

    packages: Path
    """The folder that it imports `_inside` from, at the path by which it sees it."""
    temporary: Path | None
    """Its jobs' temporary folder. With none, they are the caller's own commands."""
    wrapper: Sequence[str] = ()
    """The words that start a command there."""
    scratch: Sequence[str] = ()
    given: str | None = None
    confinement: Confinement | None = None
    own_folders: Sequence[str] = ()
    streams: Path | None = None
    """A folder for nothing but its jobs' streams, if they must be kept from its other files."""


class LinuxLauncher(Launcher):
    def __init__(self, folder: Path, location: Location, needs: Needs) -> None:
        super().__init__(folder)
        self._own_folders = location.own_folders
        self._streams = location.streams or folder
        self._variables = {}
        if location.temporary:
            seen = [location.packages / package.name for package in needs.packages]
            self._variables = own_variables(
                location.temporary, location.packages / INSIDE.name, seen
            )
        self._channel, its_end = socket.socketpair()
        descriptors = [its_end.fileno()]
        if location.confinement:
            descriptors.append(location.confinement.ruleset)
        setup = Setup(
            channel=its_end.fileno(),
            scratch=list(location.scratch),
            given=location.given,
            stack=needs.stack,
            preload=list(needs.preload),
            temporary=str(location.temporary or folder),
            confinement=location.confinement,
        )
        python = [str(base_python()), "-s", "-S", "-P", "-c", _START]
        arguments = [str(location.packages), json.dumps(setup._asdict())]
        # Its streams are files, as a job's are, so that Python sets them up in the same way.
        with its_end, self._errors.open("wb") as errors, self._errors.open("rb") as nothing:
            self._process = subprocess.Popen(
                [*_FIRST_TO_BE_KILLED, *location.wrapper, *python, *arguments],
                stdin=nothing,
                stdout=errors,
                stderr=errors,
                pass_fds=descriptors,
                cwd=folder,
                env=ENVIRONMENT | _loaders_path(),
                # Ctrl-C must not end it before it has ended its children.
                start_new_session=True,
            )

    def close(self) -> None:
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        self._process.wait()
        self._channel.close()

    def _do(self, job: Job, input: bytes) -> tuple[Reply, bytes, bytes]:
        job = job._replace(env=job.env | self._variables, own_folders=self._own_folders)
        with ExitStack() as files:
            # With files rather than pipes, nothing blocks on a program that never reads or closes.
            streams = [
                files.enter_context(tempfile.TemporaryFile(dir=self._streams)) for _ in range(4)
            ]
            stdin, stdout, stderr, _period_marks = streams
            stdin.write(input)
            stdin.seek(0)
            reply = self._ask(job, streams)
            output, errors = _content(stdout), _content(stderr)
        if reply.status and not reply.limit:
            seconds = job.cpu * job.periods
            check_ulimits(reply.signal, errors, cpu=seconds, stack=job.stack, file=job.file)
        return reply, output, errors

    def _ask(self, job: Job, streams: Sequence[IO[bytes]]) -> Reply:
        line = json.dumps(job._asdict()).encode() + b"\n"
        answer = b""
        with suppress(ConnectionError):
            sent = socket.send_fds(self._channel, [line], [stream.fileno() for stream in streams])
            self._channel.sendall(line[sent:])
            answer = self._channel.recv(1 << 12)
        if not answer:
            raise self._death(self._process.wait())
        return Reply(**json.loads(answer))


def _loaders_path() -> dict[str, str]:
    """Some builds of Python do not start without it."""
    return {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}


def _content(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    return stream.read()
