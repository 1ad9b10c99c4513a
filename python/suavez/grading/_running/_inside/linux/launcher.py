"""A small process that runs one job at a time under limits. launchers/linux.py gives them.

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
import shutil
import signal
import socket
import sys
from contextlib import suppress

from ..jobs import Confinement, Job, Reply, Setup
from . import forked
from .confining import confine_job, confine_launcher, copy_needs_its_proc_entry, spawn_confined
from .leftovers import Scratch, copy_given
from .watching import Watch, end_everything, wait_for

_PR_SET_DUMPABLE = 4
_PR_SET_CHILD_SUBREAPER = 36
_ADDR_NO_RANDOMIZE = 0x0040000
_CANNOT_START = 127
_STREAMS = 4
_MOST_CONFINED_JOBS = 1000  # each adds a rule, which makes the next a little slower to start
_SLACK_KILOBYTES = 1024  # the kernel counts pages only roughly
_LIBC = ctypes.CDLL(None)


def main() -> None:
    setup = Setup(**json.loads(sys.argv[-1]))
    _fix_addresses(setup.stack)
    _set_lasting_limits()
    _LIBC.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # Its programs may neither trace it nor open its descriptors.
    _LIBC.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    if setup.preload:
        _preload(setup.preload, home=os.path.join(setup.temporary, "home"))
    confinement = Confinement(*setup.confinement) if setup.confinement else None
    setup = setup._replace(confinement=confinement)
    if confinement:
        confine_launcher(confinement)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # It is blocked so that it can be waited for. A pidfd is simpler, but conda's Python has none.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    # A copy of this process then never touches these objects to collect them, which is costly.
    gc.freeze()

    channel = socket.socket(fileno=setup.channel)
    channel.set_inheritable(False)
    scratch = Scratch(setup.scratch)
    jobs_done = 0
    while request := _receive(channel):
        job, streams = request
        if setup.given:
            copy_given(setup.given, job.cwd)
        reply = _run(job, streams, setup, channel, scratch)
        jobs_done += 1
        if confinement and jobs_done == _MOST_CONFINED_JOBS:
            reply = reply._replace(is_clean=False)
        with suppress(BrokenPipeError):
            channel.sendall(json.dumps(reply._asdict()).encode() + b"\n")
    os._exit(0)


def _preload(modules: list[str], home: str) -> None:
    """They find none of the user's settings, and leave nothing, as matplotlib would."""
    os.mkdir(home)
    os.environ["HOME"] = home
    for module in modules:
        with suppress(Exception):  # a job that needs it will meet the same error
            importlib.import_module(module)
    shutil.rmtree(home)


def _fix_addresses(stack: int | None) -> None:
    """With fixed addresses, a program that reads stray memory does the same on every run."""
    _LIBC.personality(_ADDR_NO_RANDOMIZE)
    if stack is None or sys.argv[-2] == "again":
        return
    # Python programs will run in this very image, whose layout is settled as it starts.
    resource.setrlimit(resource.RLIMIT_STACK, _allowed(resource.RLIMIT_STACK, stack, math.inf))
    os.execv(sys.executable, [*sys.orig_argv[:-1], "again", sys.argv[-1]])


def _receive(channel: socket.socket) -> tuple[Job, list[int]] | None:
    """The next job with its descriptors, or None once the grader has gone."""
    line, streams, _, _ = socket.recv_fds(channel, 1 << 16, _STREAMS)
    for stream in streams:
        os.set_inheritable(stream, False)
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
    os.chdir(job.cwd)
    try:
        if setup.stack:
            child = _fork(job, streams, setup, channel)
        elif setup.confinement:
            own_streams = streams[: _own_streams(job)]
            child = spawn_confined(job, own_streams, _system_limits(job), setup.confinement)
        else:
            child = _spawn(job, streams)
    except OSError as error:
        os.write(watch.stderr, f"cannot start {job.command[0]}: {error}\n".encode(errors="replace"))
        return Reply(_CANNOT_START, limit=None, cpu=0, asleep=0, memory=0, is_clean=False)
    held = list(streams)
    if setup.confinement and (not setup.stack or copy_needs_its_proc_entry(job)):
        # The sanitizers and some runtimes read /proc/self. Its rule for that holds only while the
        # kernel remembers the folder.
        with suppress(OSError):  # /proc may be mounted to hide it
            held.append(os.open(f"/proc/{child}", os.O_PATH))
    try:
        limit = wait_for(child, watch, setup.channel)
    finally:
        ending = end_everything(child, watch.older_processes)
    if not setup.stack and ending.memory <= _own_peak_memory():
        ending = ending._replace(memory=0)  # a spawned child's peak starts at its parent's
    limit = limit or watch.limit_exceeded(ending.cpu, ending.memory)
    if not limit and watch.has_filled_the_disk():
        limit = "disk"
    for descriptor in held:
        os.close(descriptor)
    return Reply(
        status=ending.status,
        limit=limit,
        cpu=ending.cpu,
        asleep=watch.asleep,
        memory=ending.memory,
        is_clean=scratch.restore(),
    )


def _own_peak_memory() -> int:
    with open("/proc/self/status", "rb", buffering=0) as status:
        kilobytes = int(status.read().partition(b"VmHWM:")[2].split()[0])
    return (kilobytes + _SLACK_KILOBYTES) << 10


def _fork(job: Job, streams: list[int], setup: Setup, channel: socket.socket) -> int:
    if child := os.fork():
        return child
    try:
        channel.close()
        os.setsid()
        _LIBC.prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0)
        if setup.confinement:
            confine_job(job, setup.confinement)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        os.closerange(_own_streams(job), max(streams) + 1)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        for limit, values in _system_limits(job).items():
            resource.setrlimit(limit, values)
    except BaseException:
        os.kill(os.getpid(), signal.SIGKILL)  # the grader takes that for a fault of the machine
    forked.become(job)


def _spawn(job: Job, streams: list[int]) -> int:
    """It is much quicker than a fork, but the child can only inherit its limits."""
    limits = _system_limits(job)
    seconds = limits.pop(resource.RLIMIT_CPU)  # this process may have used more already
    own_limits = {limit: resource.getrlimit(limit) for limit in limits}
    os.environ["PATH"] = job.env.get("PATH", os.defpath)
    try:
        for limit, (soft, _) in limits.items():
            resource.setrlimit(limit, (soft, own_limits[limit][1]))
        child = os.posix_spawnp(
            job.command[0],
            job.command,
            job.env,
            file_actions=[
                (os.POSIX_SPAWN_DUP2, streams[number], number)
                for number in range(_own_streams(job))
            ],
            setpgroup=0,
            setsigmask=[],
            setsigdef=[signal.SIGPIPE, signal.SIGXFSZ],  # Python ignores these
        )
    finally:
        for limit, values in own_limits.items():
            resource.setrlimit(limit, values)
    with suppress(OSError):
        resource.prlimit(child, resource.RLIMIT_CPU, seconds)
        resource.prlimit(child, resource.RLIMIT_FSIZE, limits[resource.RLIMIT_FSIZE])
    return child


def _own_streams(job: Job) -> int:
    """Only a job with periods has the last, to mark them on."""
    return _STREAMS if job.periods > 1 else _STREAMS - 1


def _system_limits(job: Job) -> dict[int, tuple[int, int]]:
    """They back `Watch` up, so those on time and files lie just beyond the job's own."""
    seconds = int(job.cpu * job.periods) + 2
    return {
        resource.RLIMIT_CPU: _allowed(resource.RLIMIT_CPU, seconds, seconds),
        resource.RLIMIT_FSIZE: _allowed(resource.RLIMIT_FSIZE, job.file + 1, job.file + 1),
        # A program may raise its stack.
        resource.RLIMIT_STACK: _allowed(resource.RLIMIT_STACK, job.stack, math.inf),
    }


def _set_lasting_limits() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Memory is judged by what is used, so what is only reserved has no limit.
    for limit in resource.RLIMIT_AS, resource.RLIMIT_DATA:
        resource.setrlimit(limit, _allowed(limit, math.inf, math.inf))


def _allowed(limit: int, soft: float, hard: float) -> tuple[int, int]:
    """The limits nearest to the wanted ones that the inherited hard limit allows."""
    _, inherited = resource.getrlimit(limit)
    most = math.inf if inherited == resource.RLIM_INFINITY else inherited
    return (int(soft) if soft < most else inherited), (int(hard) if hard < most else inherited)
