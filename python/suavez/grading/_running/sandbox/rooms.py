"""Where programs run, one after another: a launcher in a sandbox, or else a bare one."""

import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from suavez.grading._running import system
from suavez.grading._running._inside.linux.leftovers import empty
from suavez.grading._running.launchers import INSIDE, Launcher, Needs
from suavez.grading._running.launchers.linux import LinuxLauncher, Location
from suavez.grading._running.launchers.portable import PortableLauncher
from suavez.grading._running.sandbox.view import View

# Tools know by this name that what lies in it is not the user's own code.
PACKAGES = "site-packages"


class Room(ABC):
    launcher: Launcher

    @abstractmethod
    @contextmanager
    def showing(self, folders: Mapping[str, Path]) -> Iterator[dict[str, Path]]:
        """Readies the folders for one run, and gives the path at which it sees each."""


class BareRoom(Room):
    """It isolates nothing. A program that may not write to its folder starts in a copy of it."""

    def __init__(self, home: Path, needs: Needs) -> None:
        self._home = home
        self._needs = needs
        self._copy = home / "program"
        self._copied: tuple[Path, object] | None = None
        """The program that `_copy` holds, and how its files were at first."""
        self.launcher = _bare_launcher(home, needs)

    @contextmanager
    def showing(self, folders: Mapping[str, Path]) -> Iterator[dict[str, Path]]:
        if "program" in self._needs.writable:
            yield dict(folders)
        else:
            yield {**folders, "program": self._copy_of(folders["program"])}

    def _copy_of(self, program: Path) -> Path:
        """A copy serves until it is changed, for Windows and macOS scan each new executable."""
        if self._copied != (program, _listing(self._copy)):
            shutil.rmtree(self._copy, ignore_errors=True)
            # The old one may be still there, if a program has locked it.
            self._copy = Path(tempfile.mkdtemp(dir=self._home))
            _copy_items(program, into=self._copy)
            self._copied = program, _listing(self._copy)
        return self._copy


def _bare_launcher(home: Path, needs: Needs) -> Launcher:
    if not system.HERE.has_own_launcher:
        return PortableLauncher(home, needs)
    temporary = None
    if needs.language:
        temporary = home / "tmp"
        temporary.mkdir()
    location = Location(packages=linked_packages(home, needs), temporary=temporary)
    return LinuxLauncher(home, location, needs)


def linked_packages(home: Path, needs: Needs) -> Path:
    """A new folder from which the launcher and the needed packages can be imported."""
    (home / PACKAGES).mkdir()
    for package in INSIDE, *needs.packages:
        (home / PACKAGES / package.name).symlink_to(package)
    return home / PACKAGES


def _listing(folder: Path) -> object:
    try:
        stats = {path: path.lstat() for path in [folder, *folder.rglob("*")]}
    except OSError:
        return None
    return {path: (stat.st_mode, stat.st_size, stat.st_mtime_ns) for path, stat in stats.items()}


class IsolatedRoom(Room):
    """What a sandbox shows cannot change, so each run's files are put into folders that it shows.

    Each way of isolating is a subclass, which starts the launcher or raises MachineFault.
    """

    name: ClassVar[str]

    def __init__(self, home: Path, needs: Needs, view: View) -> None:
        self._home = home
        self._writable = needs.writable
        self._given: Path | None = None
        """The program whose files are in the folder "given"."""
        for name in "given", *needs.writable:
            (home / name).mkdir()

    @abstractmethod
    def seen_at(self, name: str) -> Path:
        """The path by which a program knows the folder of that name."""

    @staticmethod
    def obstacle(code: str, errors: str) -> str | None:
        """The words in these which show that this way of isolating may have failed a program."""
        return None

    @contextmanager
    def showing(self, folders: Mapping[str, Path]) -> Iterator[dict[str, Path]]:
        if "program" not in self._writable:
            self._give(folders["program"])
        for name in self._writable:
            _move_items(folders[name], into=self._home / name)
        yield {name: self.seen_at(name) for name in folders}
        for name in self._writable:
            _move_items(self._home / name, into=folders[name])

    def _give(self, program: Path) -> None:
        if program == self._given:
            return
        given = self._home / "given"
        empty(given)
        _copy_items(program, into=given)
        for item in given.rglob("*"):
            if not item.is_symlink():
                item.chmod(0o755)  # under Landlock, a linker cannot make its output executable
        self._given = program


def _copy_items(folder: Path, into: Path) -> None:
    # The usual `copy2` makes a call that Wine lacks.
    shutil.copytree(folder, into, symlinks=True, copy_function=shutil.copy, dirs_exist_ok=True)


def _move_items(folder: Path, into: Path) -> None:
    for item in folder.iterdir():
        shutil.move(item, into / item.name)
