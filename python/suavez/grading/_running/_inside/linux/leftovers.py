"""Giving each job its own files, and nothing of the job before."""

import os
import shutil
from contextlib import suppress

_LARGEST_COPY = 1 << 20
_BLOCK_BYTES = 512
# Each changes if a job leaves something that is no file, or tampers with the launcher.
_TELLTALES = [
    "/proc/sysvipc/shm",
    "/proc/sysvipc/sem",
    "/proc/sysvipc/msg",
    "/proc/key-users",
    "/proc/net/dev",
    "/proc/self/limits",
]


def copy_given(given: str, folder: str) -> None:
    """A large file is only linked, to save time and the folder's room."""
    for item in os.scandir(given):
        copy = f"{folder}/{item.name}"
        if item.is_symlink():
            os.symlink(os.readlink(item), copy)
        elif item.is_dir():
            os.mkdir(copy)
            copy_given(item.path, copy)
        elif item.stat().st_size > _LARGEST_COPY:
            os.symlink(item.path, copy)
        else:
            # Under Landlock, a file's mode cannot be changed afterwards.
            os.close(os.open(copy, os.O_CREAT | os.O_EXCL, 0o755))
            shutil.copyfile(item, copy)


def _bytes_in(folder: str) -> int:
    total = 0
    with suppress(RecursionError):
        for parent, _, files in os.walk(folder):
            for name in files:
                with suppress(OSError):  # the job has just deleted it
                    total += _BLOCK_BYTES * os.lstat(f"{parent}/{name}").st_blocks
    return total


class Scratch:
    """The places that a job can change, and how they were before the first one.

    Under Landlock they lie on the user's disk, and may each hold `most_bytes`. There a job can
    leave nothing but files.
    """

    def __init__(self, folders: list[str], most_bytes: int | None) -> None:
        self._folders = folders
        self._most_bytes = most_bytes
        self._telltales = [file for file in _TELLTALES if os.path.exists(file)]
        # A toolchain that lies in /tmp is mounted there.
        self._mounted = {folder: os.listdir(folder) for folder in folders}
        self._first_state = self._state()

    def restore(self) -> bool:
        """Deletes a job's files. If anything else is left, the sandbox must not be used again."""
        if not self._folders:
            return True
        try:
            for folder in self._folders:
                self._empty(folder)
            return self._state() == self._first_state
        except (OSError, RecursionError):
            return False

    def is_overfull(self) -> bool:
        most = self._most_bytes
        return most is not None and any(_bytes_in(folder) > most for folder in self._folders)

    def _empty(self, folder: str) -> None:
        for item in list(os.scandir(folder)):
            if item.name in self._mounted[folder]:
                continue
            if item.is_dir(follow_symlinks=False):
                shutil.rmtree(item)
            else:
                os.unlink(item)
        os.utime(folder)

    def _state(self) -> list[object]:
        if self._most_bytes is not None:
            return []
        state: list[object] = [
            os.getpriority(os.PRIO_PROCESS, 0),
            os.sched_getscheduler(0),
            os.sched_getaffinity(0),
        ]
        for folder in self._folders:
            room = os.statvfs(folder)
            state += [room.f_bfree, room.f_ffree, os.stat(folder).st_mode, os.listxattr(folder)]
        for file in self._telltales:
            with open(file, "rb", buffering=0) as telltale:
                state.append(telltale.read())
        return state
