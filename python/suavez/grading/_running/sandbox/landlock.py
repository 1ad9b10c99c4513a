"""Isolation by Landlock and seccomp, which need no install and no privilege.

A program stays in this machine's own tree of files, and is refused what bubblewrap would hide or
give it a copy of. src/confinement/ makes the rules, and _inside/linux/confining.py applies them.
"""

import os
import re
import stat
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from suavez import _core
from suavez.grading._errors import MachineFault
from suavez.grading._running._inside.jobs import ANY_PROCESS, Confinement
from suavez.grading._running._inside.linux.leftovers import copy_given, empty
from suavez.grading._running.launchers import INSIDE, Needs
from suavez.grading._running.launchers.linux import LinuxLauncher, Location
from suavez.grading._running.sandbox.rooms import IsolatedRoom, linked_packages
from suavez.grading._running.sandbox.view import View

_UNCHANGED_AT = 10**18  # in 2001, since a zip cannot hold a date before 1980
_DEVICES = [f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom")]
# The rest of /proc tells of other processes, such as the seed in the grader's own command.
_MACHINE_FACTS = [f"/proc/{name}" for name in ("cpuinfo", "loadavg", "meminfo", "stat", "uptime")]

# What works under bubblewrap and not here, as a source asks for it or as an error tells of it.
_ASKS_FOR_MORE = re.compile(
    r"""["'](?:/tmp|/dev/shm|/proc)\b"""
    r"|\b(?:tmpfile|tmpnam|socket|setsid|setpgid|(?:sem|shm|mq)_open|(?:sem|shm|msg)get)\s*\("
    r"|\b(?:f?chmod|f?utime(?:s|ns|nsat)?)\s*\("
    r"|\bkill\s*\(.*SIG|\bmultiprocessing\b|\bProcessPoolExecutor\b"
)
_COMMENT = re.compile(r"(?m)(?:^|\s)(?:#(?!\s*define\b)|//).*")
_REFUSAL = re.compile(
    r"(?i)permission denied|operation not permitted|function not implemented|cross-device link"
    r"|AccessDeniedException"
)


def version() -> int:
    """The newest ABI that can be used here, or 0. The core has rules only for two processors."""
    return _core.landlock_version() if hasattr(_core, "landlock_version") else 0


class LandlockRoom(IsolatedRoom):
    name = "Landlock"

    def __init__(self, home: Path, needs: Needs, view: View) -> None:
        abi = version()
        if not abi:
            raise MachineFault("it is off, or this Linux is older than 5.13")
        super().__init__(home, needs, view)
        self._fixed = dict(needs.fixed)
        temporary, streams = home / "tmp", home / "streams"
        packages = linked_packages(home, needs)
        own = [temporary, *(home / name for name in {"program", *needs.writable})]
        for folder in streams, *own:
            folder.mkdir(exist_ok=True)
        self._scratch = [temporary]
        if "program" not in needs.writable:
            self._scratch.append(home / "program")
        self._copied: Path | None = None
        """The program whose files are in the folder "program"."""
        self._first_state: dict[str, int | None] = {}
        readable = [*view.uncovered, *self._fixed.values(), INSIDE, *needs.packages]
        for root in view.shown:
            readable += _all_but(view.covered, root)
        ruleset = _core.landlock_ruleset(
            abi,
            # An import lists its folder. The right goes down into the covered ones too.
            list=_texts(path for path in view.shown if path.is_dir()),
            read=_texts([*readable, packages, home / "given", *_MACHINE_FACTS]),
            # A program may open its streams again, as /dev/stdin and /dev/stdout.
            rewrite=_texts([*_DEVICES, streams]),
            own=_texts(own),
        )
        try:
            confinement = Confinement(
                ruleset=ruleset,
                launcher_filters=[program.hex() for program in _core.launcher_filters(abi)],
                job_filter=_core.job_filter(abi, ANY_PROCESS).hex(),
                core=_core.__file__,
            )
            location = Location(
                packages=packages,
                temporary=temporary,
                confinement=confinement,
                own_folders=_texts(self._scratch),
                streams=streams,
            )
            self.launcher = LinuxLauncher(home, location, needs)
        finally:
            os.close(ruleset)

    def seen_at(self, name: str) -> Path:
        return self._fixed.get(name, self._home / name)

    @contextmanager
    def showing(self, folders: Mapping[str, Path]) -> Iterator[dict[str, Path]]:
        with super().showing(folders) as seen_at:
            if self._copied != self._given:
                self._renew_scratch()
            yield seen_at
        try:
            if _state_of(self._scratch) != self._first_state:
                self._renew_scratch()
        except (OSError, RecursionError):  # the program has locked a folder
            self.launcher.is_clean = False

    def _renew_scratch(self) -> None:
        """Files are slow to make on a disk, so they stay until a run changes something.

        Each gets an old date, which a change replaces and no program can set.
        """
        for folder in self._scratch:
            empty(folder)
        if self._given:
            copy_given(str(self._home / "given"), str(self._home / "program"))
        for path in _state_of(self._scratch):
            os.utime(path, ns=(_UNCHANGED_AT, _UNCHANGED_AT), follow_symlinks=False)
        self._copied = self._given
        self._first_state = _state_of(self._scratch)

    @staticmethod
    def obstacle(code: str, errors: str) -> str | None:
        found = _ASKS_FOR_MORE.search(_COMMENT.sub("", code)) or _REFUSAL.search(errors)
        return found[0].strip("\"'( ") if found else None


def _all_but(covered: Sequence[Path], path: Path) -> Iterator[Path]:
    """Landlock can only allow, so a folder that holds a covered path is allowed piece by piece."""
    if path in covered:
        return
    inner = [one for one in covered if one.is_relative_to(path)]
    if not inner:
        yield path
        return
    with suppress(OSError):
        for item in path.iterdir():
            if not item.is_symlink():  # a rule on a link would allow whatever it leads to
                yield from _all_but(inner, item)


def _state_of(folders: Iterable[Path]) -> dict[str, int | None]:
    """A checksum of each of them and of all that it holds, or None for what has a new date.

    In memory, as on many a /tmp, a file keeps its date when it is changed through `mmap`.
    """
    state: dict[str, int | None] = {}
    unread = _texts(folders)
    while unread:
        path = unread.pop()
        status = os.lstat(path)
        if status.st_mtime_ns != _UNCHANGED_AT:
            state[path] = None
        elif stat.S_ISREG(status.st_mode):
            state[path] = zlib.crc32(Path(path).read_bytes())
        else:
            state[path] = 0
        if stat.S_ISDIR(status.st_mode):
            unread += [item.path for item in os.scandir(path)]
    return state


def _texts(paths: Iterable[Path | str]) -> list[str]:
    return [str(path) for path in paths]
