"""Isolation by bubblewrap: no network, and no files but the system's and the program's own."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

_SYSTEM = [Path("/", name) for name in ("usr", "bin", "sbin", "lib", "lib32", "lib64")]
_NEEDED_FROM_ETC = ["alternatives", "ld.so.cache", "java*", "crypto-policies"]
_PYTHON_PACKAGES = ["lib*/python*/*-packages", "local/lib*/python*/*-packages"]
_THIS_PACKAGE = Path(__file__).parents[2]
_TMP_BYTES = 64 << 20
# As process 1 the program would ignore its own abort(), and bubblewrap's process 1 would hide
# its resource usage. So a shell waits for it. The shell never reads the command as a script.
_WAITING_SHELL = ["/bin/sh", "-c", '"$@"; exit $?', "sh"]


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
        words += ["--dev", "/dev", "--remount-ro", "/dev"]
        if _can_bound_tmp():
            words += ["--size", str(_TMP_BYTES)]
        words += ["--tmpfs", "/tmp"]
        words += self._mounts
        for name, folder in folders.items():
            words += ["--bind" if name in writable else "--ro-bind", str(folder), f"/{name}"]
        words += ["--chdir", "/program", "--remount-ro", "/"]
        return [*words, "--", *_WAITING_SHELL, *command]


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
    is_personal = Path.home().resolve().is_relative_to(root) or root.name == ".local"
    return root if tool.parent.name == "bin" and not is_personal else tool


def _paths_to_cover(hidden: Iterable[Path], shown: Sequence[Path]) -> list[Path]:
    """The private paths that lie inside a shown one. The rest are never in the sandbox at all."""
    private = [*hidden, _THIS_PACKAGE, Path.home(), Path(tempfile.gettempdir())]
    for root in shown:
        for pattern in _PYTHON_PACKAGES:
            private += root.glob(pattern)
    covered: list[Path] = []
    # Sorting puts a folder before what it holds.
    for path in sorted({path.resolve() for path in private if path.exists()}):
        if _is_inside(path, shown) and not _is_inside(path, covered):
            covered.append(path)
    return covered


def _is_inside(path: Path, roots: Iterable[Path]) -> bool:
    return any(path.is_relative_to(root) for root in roots)


@cache
def _can_bound_tmp() -> bool:
    """An old bubblewrap lacks `--size`, and a setuid one lists it but refuses it."""
    options = ["--ro-bind", "/", "/", "--size", str(_TMP_BYTES), "--tmpfs", "/tmp"]
    trial = subprocess.run(["bwrap", *options, "/bin/true"], capture_output=True, timeout=60)
    return trial.returncode == 0


@cache
def why_no_sandbox() -> str | None:
    """Why programs cannot be isolated here, or None if they can."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    command = Sandbox(tools=[], hidden=[]).wrap(["true"], {"program": Path("/usr")})
    trial = subprocess.run(command, capture_output=True, env={"PATH": os.defpath}, timeout=60)
    if trial.returncode == 0:
        return None
    return f"bubblewrap does not work here ({trial.stderr.decode(errors='replace').strip()})"
