"""Isolation by bubblewrap: no network, and no files but the system's and the program's own."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

_SYSTEM = ["usr", "bin", "sbin", "lib", "lib32", "lib64"]
_SETTINGS = ["alternatives", "ld.so.cache", "java*", "crypto-policies"]
_PYTHON_PACKAGES = ["lib*/python*/*-packages", "local/lib*/python*/*-packages"]
_TMP_BYTES = 64 << 20
# As process 1 the program would ignore its own abort(), and bubblewrap's process 1 would hide
# its resource usage. So a shell waits for it; the command is arguments, never script.
_WAITER = ["/bin/sh", "-c", '"$@"; exit $?', "sh"]


class Sandbox:
    """For one toolchain. `secrets` stay hidden even where they lie inside something shown."""

    def __init__(self, tools: Iterable[Path], secrets: Iterable[Path]) -> None:
        system = [Path("/", name) for name in _SYSTEM]
        shown = [path for path in system if path.exists() and not path.is_symlink()]
        shown += [path for name in _SETTINGS for path in sorted(Path("/etc").glob(name))]
        for root in (_installation(tool.resolve()) for tool in tools):
            shown += [] if _is_inside(root, shown) else [root]
        secrets = [*secrets, Path(__file__).parents[2], Path.home(), Path(tempfile.gettempdir())]
        secrets += [path for root in shown for name in _PYTHON_PACKAGES for path in root.glob(name)]
        hidden: list[Path] = []
        for secret in sorted({path.resolve() for path in secrets if path.exists()}):
            hidden += (
                [secret] if _is_inside(secret, shown) and not _is_inside(secret, hidden) else []
            )

        self._mounts: list[object] = []
        for link in filter(Path.is_symlink, system):
            self._mounts += ["--symlink", link.readlink(), link]
        for path in shown:
            self._mounts += ["--ro-bind", path, path]
        for path in hidden:
            empty = (
                ["--tmpfs", path, "--remount-ro"] if path.is_dir() else ["--ro-bind", os.devnull]
            )
            self._mounts += [*empty, path]

    def wrap(
        self, command: Sequence[str], folders: Mapping[str, Path], writable: Container[str] = ()
    ) -> list[str]:
        """`command` as run inside, where each folder is /NAME and /program is the current one."""
        words = [shutil.which("bwrap"), "--unshare-all", "--as-pid-1", "--die-with-parent"]
        words += ["--cap-drop", "ALL", "--proc", "/proc", "--remount-ro", "/proc"]
        words += ["--dev", "/dev", "--remount-ro", "/dev"]
        scratch = ["--size", _TMP_BYTES] if _can_bound_tmp() else []
        parts = [*words, *scratch, "--tmpfs", "/tmp", *self._mounts]
        for name, folder in folders.items():
            parts += ["--bind" if name in writable else "--ro-bind", folder, f"/{name}"]
        parts += ["--chdir", "/program", "--remount-ro", "/"]
        return [*map(str, parts), "--", *_WAITER, *command]


def _is_inside(path: Path, roots: Iterable[Path]) -> bool:
    return any(path.is_relative_to(root) for root in roots)


def _installation(tool: Path) -> Path:
    """What a tool needs of the place where it is installed, which may be under a home folder."""
    root = tool.parent.parent
    is_personal = Path.home().resolve().is_relative_to(root) or root.name == ".local"
    return root if tool.parent.name == "bin" and not is_personal else tool


@cache
def _can_bound_tmp() -> bool:
    """An old bubblewrap lacks `--size`, and a setuid one lists it but refuses it."""
    probe = ["--ro-bind", "/", "/", "--size", str(_TMP_BYTES), "--tmpfs", "/tmp", "/bin/true"]
    return not subprocess.run(["bwrap", *probe], capture_output=True, timeout=60).returncode


@cache
def why_no_sandbox() -> str | None:
    """Why programs cannot be isolated here, or None if they can."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    command = Sandbox([], []).wrap(["true"], {"program": Path("/usr")})
    probe = subprocess.run(command, capture_output=True, env={"PATH": os.defpath}, timeout=60)
    reason = probe.stderr.decode(errors="replace").strip()
    return f"bubblewrap does not work here ({reason})" if probe.returncode else None
