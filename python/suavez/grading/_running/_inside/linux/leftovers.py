"""Giving each job its own files, and nothing of the job before."""

import os
import shutil
from collections.abc import Container

_LARGEST_COPY = 1 << 20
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
    """A large file is only linked, to save time and space."""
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
            shutil.copyfile(item, copy)
            os.chmod(copy, 0o755)


def empty(folder: str | os.PathLike[str], but: Container[str] = ()) -> None:
    for item in list(os.scandir(folder)):
        if item.name in but:
            continue
        if item.is_dir(follow_symlinks=False):
            shutil.rmtree(item)
        else:
            os.unlink(item)


class Scratch:
    """The places that a job can change, and how they were before the first one."""

    def __init__(self, folders: list[str]) -> None:
        self._folders = folders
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
                empty(folder, but=self._mounted[folder])
                os.utime(folder)
            return self._state() == self._first_state
        except (OSError, RecursionError):
            return False

    def _state(self) -> list[object]:
        state: list[object] = [
            os.getpriority(os.PRIO_PROCESS, 0),
            os.sched_getscheduler(0),
            os.sched_getaffinity(0),
        ]
        for folder in self._folders:
            disk = os.statvfs(folder)
            state += [disk.f_bfree, disk.f_ffree, os.stat(folder).st_mode, os.listxattr(folder)]
        for file in self._telltales:
            with open(file, "rb", buffering=0) as telltale:
                state.append(telltale.read())
        return state
