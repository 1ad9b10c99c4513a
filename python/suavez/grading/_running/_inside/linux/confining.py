"""Putting a launcher and its jobs under the rules that sandbox/landlock.py hands over."""

import ctypes
import os
import shutil
import struct
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType

from ..jobs import ANY_PROCESS, Confinement, Job

_LIBC = ctypes.CDLL(None, use_errno=True)
_SYSCALL = _LIBC.syscall  # looked up once, and not in each copy
_PR_SET_SECCOMP = 22
_PR_SET_NO_NEW_PRIVS = 38
_SECCOMP_MODE_FILTER = 2
_INSTRUCTION_BYTES = 8
_CAPABILITIES_VERSION = 0x20080522
_CAPABILITIES_BYTES = 24
# These two calls have the same numbers on every processor.
_LANDLOCK_ADD_RULE = 445
_LANDLOCK_RESTRICT_SELF = 446
_RULE_PATH_BENEATH = 1
_READ_FILES_AND_FOLDERS = 0b1100


class _Filter(ctypes.Structure):
    _fields_ = (("instructions", ctypes.c_ushort), ("code", ctypes.c_char_p))


def confine_launcher(confinement: Confinement) -> None:
    """It keeps its sight of /proc, by which it watches its jobs."""
    os.set_inheritable(confinement.ruleset, False)
    _check(_prctl(_PR_SET_NO_NEW_PRIVS, 1, 0))
    # Root loses its powers too, and can then gain none by starting a program.
    _check(_LIBC.capset(struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(_CAPABILITIES_BYTES)))
    for program in confinement.launcher_filters:
        _install(bytes.fromhex(program))


def spawn_confined(
    job: Job, streams: list[int], limits: dict[int, tuple[int, int]], confinement: Confinement
) -> int:
    """Only a launcher that never forks may call it, since the core has the exercises' answers."""
    word = job.command[0]
    process: int = _core(confinement.core).spawn_confined(
        shutil.which(word, path=job.env.get("PATH", os.defpath)) or word,
        job.command,
        [f"{name}={value}" for name, value in job.env.items()],
        streams,
        [(limit, _signed(soft), _signed(hard)) for limit, (soft, hard) in limits.items()],
        rules=(confinement.ruleset, bytes.fromhex(confinement.job_filter), ANY_PROCESS),
    )
    return process


def _signed(limit: int) -> int:
    """The core takes -1 for no limit, which Python 3.15 gives as the largest unsigned number."""
    return ctypes.c_int64(limit).value


@cache
def _core(file: str) -> ModuleType:
    spec = spec_from_file_location("_core", file)
    assert spec is not None
    assert spec.loader is not None
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def copy_needs_its_proc_entry(job: Job) -> bool:
    """A module such as pytest may read /proc/self. A script that may run in a copy of the launcher
    opens no file, and a rule for each would slow every later start."""
    return "-m" in job.command


def confine_job(job: Job, confinement: Confinement) -> None:
    """A copy of the launcher calls it, before any of the student's code."""
    if copy_needs_its_proc_entry(job):
        # It can be allowed only once it exists. The rule stays in the ruleset, where it is of no
        # use to a later process.
        own_entry = os.open("/proc/self", os.O_PATH)
        rule = struct.pack("=Qi", _READ_FILES_AND_FOLDERS, own_entry)
        _check(_SYSCALL(_LANDLOCK_ADD_RULE, confinement.ruleset, _RULE_PATH_BENEATH, rule, 0))
        os.close(own_entry)
    _check(_SYSCALL(_LANDLOCK_RESTRICT_SELF, confinement.ruleset, 0))
    os.close(confinement.ruleset)  # or the program could add rules for the next one
    program = bytes.fromhex(confinement.job_filter)
    _install(program.replace(struct.pack("i", ANY_PROCESS), struct.pack("i", os.getpid())))


def _install(program: bytes) -> None:
    described = _Filter(len(program) // _INSTRUCTION_BYTES, program)
    _check(_prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(described)))


def _prctl(option: int, first: int, second: int) -> int:
    arguments = [ctypes.c_ulong(number) for number in (first, second, 0, 0)]
    return int(_LIBC.prctl(option, *arguments))


def _check(result: int) -> None:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
