"""Isolation by bubblewrap: no network, and no files but the system's and the program's own."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from suavez.grading._errors import MachineFault
from suavez.grading._running.machine import home

_SYSTEM = [Path("/", name) for name in ("usr", "bin", "sbin", "lib", "lib32", "lib64")]
_NEEDED_FROM_ETC = ["alternatives", "ld.so.cache", "java*", "crypto-policies"]
_PYTHON_PACKAGES = ["lib*/python*/*-packages", "local/lib*/python*/*-packages"]
_THIS_PACKAGE = Path(__file__).parents[2]
_TMP_BYTES = 64 << 20
_WAITING_SCRIPT = 'exec 4>&2 2>&3 3>&-; (exec "$@" 2>&4 4>&-); exit $?'


def under_a_shell(command: Sequence[str]) -> list[str]:
    """The command under a shell that waits for it, and never reads it as a script.

    As process 1 the program would ignore its own abort(), and bubblewrap's process 1 would hide
    its resource usage. The shell's own words, such as "Segmentation fault", go to descriptor 3.
    """
    return ["/bin/sh", "-c", _WAITING_SCRIPT, "sh", *command]


class Sandbox:
    """Shows the system and one toolchain. The `hidden` paths stay unseen even inside those."""

    def __init__(self, tools: Iterable[Path], hidden: Iterable[Path]) -> None:
        shown = _shown_paths(tools)
        self._mounts: list[str] = []
        for path in _SYSTEM:
            if path.is_symlink():
                self._mounts += ["--symlink", str(path.readlink()), str(path)]
        for path in shown:
            self._mounts += ["--ro-bind", str(path), str(path)]
        for path in _paths_to_cover(hidden, shown):
            if path.is_dir():
                self._mounts += ["--tmpfs", str(path), "--remount-ro", str(path)]
            else:
                self._mounts += ["--ro-bind", os.devnull, str(path)]

    def wrap(
        self, command: Sequence[str], folders: Mapping[str, Path], writable: Container[str] = ()
    ) -> list[str]:
        """The words that run `command` inside. Each folder is /NAME, and it starts in /program."""
        words = [str(shutil.which("bwrap")), "--unshare-all", "--as-pid-1", "--die-with-parent"]
        words += ["--cap-drop", "ALL"]
        words += ["--proc", "/proc", "--remount-ro", "/proc"]
        words += ["--dev", "/dev", *_scratch("/dev/shm"), "--remount-ro", "/dev"]
        words += _scratch("/tmp")
        words += self._mounts
        for name, folder in folders.items():
            if name in writable:
                words += ["--bind", str(folder), f"/{name}"]
            elif name == "program":
                words += _in_scratch(folder, "/program")
            else:
                words += ["--ro-bind", str(folder), f"/{name}"]
        words += ["--chdir", "/program", "--remount-ro", "/"]
        return [*words, "--", *command]


def _scratch(place: str) -> list[str]:
    """An empty folder that may be written to, and that lasts for one run."""
    size = ["--size", str(_TMP_BYTES)] if _can_bound_tmp() else []
    return [*size, "--tmpfs", place]


def _in_scratch(folder: Path, place: str) -> list[str]:
    """What the folder holds, read-only, in a place where new files may be made beside it."""
    words = _scratch(place)
    for item in folder.iterdir():
        if item.is_symlink():  # binding it would show whatever it leads to
            words += ["--symlink", str(item.readlink()), f"{place}/{item.name}"]
        else:
            words += ["--ro-bind", str(item), f"{place}/{item.name}"]
    return words


def _shown_paths(tools: Iterable[Path]) -> list[Path]:
    shown = [path for path in _SYSTEM if path.exists() and not path.is_symlink()]
    for pattern in _NEEDED_FROM_ETC:
        shown += sorted(Path("/etc").glob(pattern))
    for tool in tools:
        installation = _installation(tool.resolve())
        if not _is_inside(installation, shown):
            shown.append(installation)
    return shown


def _installation(tool: Path) -> Path:
    """The folder above a tool's `bin`; or the tool alone, if that folder has the user's files."""
    root = tool.parent.parent
    is_personal = home().is_relative_to(root) or root.name == ".local"
    return root if tool.parent.name == "bin" and not is_personal else tool


def _paths_to_cover(hidden: Iterable[Path], shown: Sequence[Path]) -> list[Path]:
    """The private paths that lie inside a shown one. The rest are never in the sandbox at all."""
    private = [*hidden, _THIS_PACKAGE, home(), Path(tempfile.gettempdir())]
    for root in shown:
        for pattern in _PYTHON_PACKAGES:
            private += root.glob(pattern)
    covered: list[Path] = []
    # Unlike `Path.exists`, this takes a path that the user may not read as absent.
    for path in sorted({path.resolve() for path in private if os.path.exists(path)}):  # noqa: PTH110
        # Sorting has put a folder before what it holds.
        if _is_inside(path, shown) and not _is_inside(path, covered):
            covered.append(path)
    return covered


def _is_inside(path: Path, roots: Iterable[Path]) -> bool:
    return any(path.is_relative_to(root) for root in roots)


@cache
def _can_bound_tmp() -> bool:
    """An old bubblewrap lacks `--size`, and a setuid one lists it but refuses it."""
    options = ["--ro-bind", "/", "/", "--size", str(_TMP_BYTES), "--tmpfs", "/tmp"]
    return _tried(["bwrap", *options, "/bin/true"]).returncode == 0


@cache
def why_no_sandbox() -> str | None:
    """Why programs cannot be isolated here, or None if they can."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    command = Sandbox(tools=[], hidden=[]).wrap(["true"], {"program": Path(__file__).parent})
    trial = _tried(command, env={"PATH": os.defpath})
    if trial.returncode == 0:
        return None
    return f"bubblewrap does not work here ({trial.stderr.decode(errors='replace').strip()})"


def _tried(
    command: Sequence[str], env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(command, capture_output=True, env=env, timeout=60)
    except subprocess.TimeoutExpired:
        raise MachineFault("bubblewrap did not answer in a minute") from None
