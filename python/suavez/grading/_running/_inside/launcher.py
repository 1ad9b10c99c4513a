"""A small process that runs one job at a time under limits. launching.py is the other side.

It is a process of its own because a child's peak memory starts at its parent's size, and so that
it can adopt every orphan. In a sandbox it is process 1, which its programs cannot signal.
"""

import ctypes
import gc
import importlib
import json
import math
import os
import resource
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from . import forked
from .jobs import Job, Reply, Setup
from .leftovers import Scratch, copy_given
from .watching import Watch, end_everything, wait_for

_PR_SET_DUMPABLE = 4
_PR_SET_CHILD_SUBREAPER = 36
_ADDR_NO_RANDOMIZE = 0x0040000
_CANNOT_START = 127
_STREAMS = 4
_LIBC = ctypes.CDLL(None)


def main() -> None:
    setup = Setup(**json.loads(sys.argv[-1]))
    _fix_addresses(setup.stack)
    _LIBC.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # Its programs may neither trace it nor open its descriptors.
    _LIBC.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    for module in setup.preload:
        importlib.import_module(module)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # It is blocked so that it can be waited for. A pidfd is simpler, but conda's Python has none.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    # A copy of this process then never touches these objects to collect them, which is costly.
    gc.freeze()

    channel = socket.socket(fileno=setup.channel)
    scratch = Scratch(setup.scratch)
    while request := _receive(channel):
        job, streams = request
        if setup.given:
            copy_given(setup.given, job.cwd)
        reply = _run(job, streams, setup, channel, scratch)
        with suppress(BrokenPipeError):
            channel.sendall(json.dumps(reply._asdict()).encode() + b"\n")
    os._exit(0)


def _fix_addresses(stack: int | None) -> None:
    """With fixed addresses, a program that reads stray memory does the same on every run."""
    _LIBC.personality(_ADDR_NO_RANDOMIZE)
    if stack is None or sys.argv[-2] == "again":
        return
    # Python programs will run in this very image, whose layout is settled as it starts.
    _set_limit(resource.RLIMIT_STACK, stack, math.inf)
    os.execv(sys.executable, [*sys.orig_argv[:-1], "again", sys.argv[-1]])


def _receive(channel: socket.socket) -> tuple[Job, list[int]] | None:
    """The next job with its descriptors, or None once the grader has gone."""
    line, streams, _, _ = socket.recv_fds(channel, 1 << 16, _STREAMS)
    while not line.endswith(b"\n"):
        more = channel.recv(1 << 16)
        if not more:
            return None
        line += more
    return Job(**json.loads(line)), streams


def _run(
    job: Job, streams: list[int], setup: Setup, channel: socket.socket, scratch: Scratch
) -> Reply:
    watch = Watch(job, streams)
    child = os.fork()
    if child == 0:
        channel.close()
        _enter(job, streams)
        if setup.stack:
            _LIBC.prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0)
            forked.become(job)
        _execute(job)
    try:
        limit = wait_for(child, watch, setup.channel)
    finally:
        ending = end_everything(child, watch.older_processes)
    limit = limit or watch.limit_exceeded(ending.cpu, ending.memory)
    for stream in streams:
        os.close(stream)
    return Reply(
        status=ending.status,
        limit=limit,
        cpu=ending.cpu,
        asleep=watch.asleep,
        memory=ending.memory,
        is_clean=scratch.restore(),
    )


def _enter(job: Job, streams: list[int]) -> None:
    """In a forked child: takes the job's folder, descriptors and limits."""
    os.setsid()
    os.chdir(job.cwd)
    wanted = streams if job.laps > 1 else streams[:3]
    for number, stream in enumerate(wanted):
        os.dup2(stream, number)
    for stream in streams:
        if stream >= len(wanted):
            os.close(stream)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])

    # These back `Watch` up, so those on time and files lie just beyond the job's own.
    seconds = int(job.cpu * job.laps) + 2
    _set_limit(resource.RLIMIT_CPU, seconds, seconds)
    _set_limit(resource.RLIMIT_FSIZE, job.file + 1, job.file + 1)
    _set_limit(resource.RLIMIT_CORE, 0, 0)
    _set_limit(resource.RLIMIT_STACK, job.stack, math.inf)  # a program may raise it
    # Memory is judged by what is used, so what is only reserved has no limit.
    _set_limit(resource.RLIMIT_AS, math.inf, math.inf)
    _set_limit(resource.RLIMIT_DATA, math.inf, math.inf)


def _execute(job: Job) -> NoReturn:
    try:
        for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execvpe(job.command[0], job.command, job.env)
    except OSError as error:
        os.write(2, f"cannot start {job.command[0]}: {error}\n".encode(errors="replace"))
    finally:
        os._exit(_CANNOT_START)


def _set_limit(limit: int, soft: float, hard: float) -> None:
    _, inherited = resource.getrlimit(limit)
    resource.setrlimit(limit, (_within(soft, inherited), _within(hard, inherited)))


def _within(wanted: float, inherited: int) -> int:
    """The limit nearest to the wanted one that the inherited hard limit allows."""
    if wanted == math.inf:
        return inherited
    if inherited == resource.RLIM_INFINITY:
        return int(wanted)
    return min(int(wanted), inherited)
