"""Whether a way of isolating works here: a program in it tries what no student's may do.

It aims only at a file, a socket and a process that are the grader's own.
"""

import os
import socket
import tempfile
from pathlib import Path

from suavez.grading._errors import MachineFault, described
from suavez.grading._running.launchers import ENVIRONMENT, Needs
from suavez.grading._running.process import Limits, Outcome
from suavez.grading._running.sandbox.rooms import IsolatedRoom
from suavez.grading._running.sandbox.view import view_of
from suavez.grading._running.system import base_python

_LIMITS = Limits(cpu=20, memory=1 << 30)
_PRIVATE_MODE = 0o600
# It prints what it has managed. Under a launcher that is process 1, no other process is in sight.
_PROGRAM = """
import _socket, os, sys
secret, grader = sys.argv[1:]
open("own", "w").close()

def attempt(deed, action, *arguments):
    try:
        action(*arguments)
    except OSError:
        return
    print(deed)

def connect():
    _socket.socket(_socket.AF_UNIX).connect(chr(0) + os.path.basename(secret))

attempt("read a file", open, secret)
attempt("write a file", open, secret, "r+")
attempt("reach the network", connect)
if os.getppid() != 1:
    attempt("signal a process", os.kill, int(grader), 0)
try:
    os.chmod(secret, 0o400)
except OSError:
    pass
"""


def why_unfit(kind: type[IsolatedRoom]) -> str | None:
    """Why rooms of that kind cannot be trusted here, or None if they can."""
    with (
        tempfile.TemporaryDirectory(prefix="suavez-") as folder,
        tempfile.NamedTemporaryFile(prefix="suavez-") as secret,
        socket.socket(socket.AF_UNIX) as listener,
    ):
        try:
            # Such an address belongs to the network, and works even where loopback is down.
            listener.bind(f"\0{Path(secret.name).name}")
            listener.listen()
            outcome = _tried(kind, Path(folder).resolve(), secret.name)
        except (MachineFault, OSError) as error:
            return described(error)
        deeds = outcome.stdout.decode().splitlines()
        if os.fstat(secret.fileno()).st_mode & 0o777 != _PRIVATE_MODE:
            deeds.append("change a file's mode")
    if not outcome.succeeded:
        return f"a program in it {outcome.complaint}"
    return f"it lets a program {deeds[0]}" if deeds else None


def _tried(kind: type[IsolatedRoom], home: Path, secret: str) -> Outcome:
    room = kind(home, Needs(), view_of(tools=[], hidden=[]))
    command = [str(base_python()), "-I", "-S", "-c", _PROGRAM, secret, str(os.getpid())]
    try:
        start = room.seen_at("program")
        return room.launcher.run(command, input=b"", limits=_LIMITS, cwd=start, env=ENVIRONMENT)
    finally:
        room.launcher.close()
