"""Starting a program on Windows, and finding and ending all that it starts.

The launcher joins a job object, and so does every process below it. Unlike a tree of parents, that
loses no orphan, and Windows ends them all if the launcher is killed.
"""

import ctypes
import errno
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from ctypes import wintypes

import psutil

from ..jobs import TEMPORARY_VARIABLES, Job

assert sys.platform == "win32"

_KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
_KERNEL.CreateJobObjectW.restype = wintypes.HANDLE
_THIS_PROCESS = wintypes.HANDLE(-1)
_NO_ERROR_WINDOWS = 0x8003
_LIST_OF_PROCESSES = 3
_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE = 0x2000

_CRASHES = range(0xC000_0000, 0xC100_0000)
_MISSING_LIBRARIES = 0xC000_007B, 0xC000_0135, 0xC000_0139, 0xC000_0142
"""One that the program needs is for another processor, absent, too old, or fails to load."""
_SIGNAL_BY_CRASH = {
    0xC000_0005: signal.SIGSEGV,  # a bad address
    0xC000_00FD: signal.SIGSEGV,  # a full stack
    0xC000_001D: signal.SIGILL,
    0xC000_0094: signal.SIGFPE,  # a division by zero
    0xC000_0095: signal.SIGFPE,  # a division that overflows
}


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("rest", ctypes.c_uint64 * 15),
    )


class _Processes(ctypes.Structure):
    """JOBOBJECT_BASIC_PROCESS_ID_LIST."""

    _fields_ = (
        ("assigned", wintypes.DWORD),
        ("listed", wintypes.DWORD),
        ("ids", ctypes.c_size_t * 4096),
    )


class Family:
    """A program and what it has started."""

    def __init__(self) -> None:
        self._outsiders: set[psutil.Process] = set()
        # A crash would otherwise wait for someone to close a window. Children inherit this.
        _KERNEL.SetErrorMode(_NO_ERROR_WINDOWS)
        self._job = wintypes.HANDLE(_KERNEL.CreateJobObjectW(None, None))
        limits = _Limits(flags=_KILL_ON_CLOSE)
        size = ctypes.sizeof(limits)
        _check(
            _KERNEL.SetInformationJobObject(self._job, _EXTENDED_LIMITS, ctypes.byref(limits), size)
        )
        _check(_KERNEL.AssignProcessToJobObject(self._job, _THIS_PROCESS))

    def start(self, job: Job, streams: list[int]) -> subprocess.Popen[bytes]:
        stdin, stdout, stderr, _periods = streams
        is_compiled = job.command[0].startswith("./")
        if job.own_folders:  # it is not the caller's own command
            temporary = dict.fromkeys(TEMPORARY_VARIABLES, _in_ascii(job.env["TEMP"]))
            arguments = [_in_ascii(word) for word in job.command[1:]]
            job = job._replace(command=[job.command[0], *arguments], env=job.env | temporary)
        return subprocess.Popen(
            job.command,
            executable=_executable(job),
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=job.cwd,
            env=job.env,
            # With no console, a closing `getch()` returns at once rather than wait for a key.
            creationflags=subprocess.DETACHED_PROCESS if is_compiled else 0,
        )

    def members(self, child: subprocess.Popen[bytes]) -> list[psutil.Process]:
        listing = _Processes()
        size = ctypes.sizeof(listing)
        _KERNEL.QueryInformationJobObject(
            self._job, _LIST_OF_PROCESSES, ctypes.byref(listing), size, None
        )
        members = []
        for number in listing.ids[: listing.listed]:
            if number != os.getpid():
                with suppress(psutil.Error):
                    members.append(psutil.Process(number))
        # The children of Microsoft Store's Python are born outside its job.
        if child.returncode is None and all(member.pid != child.pid for member in members):
            with suppress(psutil.Error):
                first = psutil.Process(child.pid)
                self._outsiders.add(first)
                self._outsiders.update(first.children(recursive=True))
        self._outsiders = {process for process in self._outsiders if process.is_running()}
        return list({*members, *self._outsiders})

    def end(self, child: subprocess.Popen[bytes]) -> int:
        """Gives the program's exit status, as Linux would tell it. Raises if it never started."""
        child.kill()
        code = child.wait()
        while members := [one for one in self.members(child) if one.pid != child.pid]:
            for process in members:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
                    process.wait()
        if code in _MISSING_LIBRARIES:
            raise OSError(errno.ENOENT, "a DLL that it needs is missing or damaged")
        if code in _CRASHES:
            return -_SIGNAL_BY_CRASH.get(code, signal.SIGABRT)
        return code % 256


def _executable(job: Job) -> str | None:
    """Windows would look in the launcher's own folder and PATH, rather than in the job's."""
    word = job.command[0]
    if not os.path.dirname(word):
        return shutil.which(word, path=job.env.get("PATH"))
    file = os.path.normpath(os.path.join(job.cwd, word))
    return f"{file}.exe" if os.path.exists(f"{file}.exe") else file


def _in_ascii(word: str) -> str:
    """A path by its folder's short name, since some MinGW tools cannot open one with accents."""
    if word.isascii() or not os.path.isabs(word):
        return word
    folder, name = os.path.split(word)
    short = ctypes.create_unicode_buffer(1024)
    _KERNEL.GetShortPathNameW(folder, short, len(short))
    return os.path.join(short.value or folder, name)


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
