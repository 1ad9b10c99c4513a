"""Isolation by bubblewrap: a room with a network, processes and a tree of files of its own."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from suavez.grading._errors import MachineFault
from suavez.grading._running._inside.jobs import SCRATCH_BYTES
from suavez.grading._running.launchers import INSIDE, Needs
from suavez.grading._running.launchers.linux import LinuxLauncher, Location
from suavez.grading._running.sandbox.rooms import PACKAGES, IsolatedRoom
from suavez.grading._running.sandbox.view import SYSTEM, View

_SCRATCH = "/tmp", "/dev/shm", "/dev/mqueue"
"""Where a program can leave something, besides its own folder."""


class BubblewrapRoom(IsolatedRoom):
    name = "bubblewrap"

    def __init__(self, home: Path, needs: Needs, view: View) -> None:
        if not shutil.which("bwrap"):
            raise MachineFault("it is not installed")
        super().__init__(home, needs, view)
        read_only = dict(needs.fixed)
        for package in INSIDE, *needs.packages:
            read_only[f"{PACKAGES}/{package.name}"] = package
        writable = {name: home / name for name in needs.writable}
        scratch = list(_SCRATCH)
        given = None
        if "program" not in writable:
            read_only["given"] = home / "given"
            scratch.append("/program")
            given = "/given"
        location = Location(
            packages=Path("/", PACKAGES),
            temporary=Path("/tmp"),
            wrapper=wrapper(view, read_only, writable),
            scratch=scratch,
            given=given,
            own_folders=[] if _can_bound_tmp() else scratch,
        )
        self.launcher = LinuxLauncher(home, location, needs)

    def seen_at(self, name: str) -> Path:
        return Path("/", name)


def wrapper(view: View, read_only: Mapping[str, Path], writable: Mapping[str, Path]) -> list[str]:
    """The words that run a command inside, as process 1. It sees each folder as /NAME.

    Unless "program" is one of the `writable`, /program is an empty folder of its own.
    """
    words = [str(shutil.which("bwrap")), "--unshare-all", "--as-pid-1", "--die-with-parent"]
    words += ["--cap-drop", "ALL"]
    words += ["--proc", "/proc", "--remount-ro", "/proc"]
    words += ["--dev", "/dev", *_scratch("/dev/shm"), "--mqueue", "/dev/mqueue"]
    words += ["--remount-ro", "/dev", *_scratch("/tmp")]
    words += _mounts(view)
    for name, folder in read_only.items():
        words += ["--ro-bind", str(folder), f"/{name}"]
    for name, folder in writable.items():
        words += ["--bind", str(folder), f"/{name}"]
    if "program" not in writable:
        words += _scratch("/program")
    return [*words, "--chdir", "/", "--remount-ro", "/", "--"]


def _mounts(view: View) -> list[str]:
    words = []
    for path in SYSTEM:
        if path.is_symlink():
            words += ["--symlink", str(path.readlink()), str(path)]
    for path in view.shown:
        words += ["--ro-bind", str(path), str(path)]
    for path in view.covered:
        if not path.is_dir():
            words += ["--ro-bind", os.devnull, str(path)]
            continue
        words += ["--tmpfs", str(path)]
        for inner in view.uncovered:
            if inner.is_relative_to(path):
                words += ["--ro-bind", str(inner), str(inner)]
        words += ["--remount-ro", str(path)]
    return words


def _scratch(place: str) -> list[str]:
    """An empty folder that may be written to."""
    size = ["--size", str(SCRATCH_BYTES)] if _can_bound_tmp() else []
    return [*size, "--tmpfs", place]


@cache
def _can_bound_tmp() -> bool:
    """An old bubblewrap lacks `--size`, and a setuid one lists it but refuses it."""
    options = ["--ro-bind", "/", "/", "--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp"]
    try:
        trial = subprocess.run(["bwrap", *options, "/bin/true"], capture_output=True, timeout=60)
    except subprocess.TimeoutExpired:
        raise MachineFault("bubblewrap did not answer in a minute") from None
    return trial.returncode == 0
