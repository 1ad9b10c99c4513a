"""What differs from one operating system to another, apart from its launcher."""

import os
import platform
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

SHIMS = Path(__file__).with_name("shims")
"""The headers and scripts that are added to a program. A language calls the folder `{shims}`."""

_BASE_PYTHON = Path(getattr(sys, "_base_executable", sys.executable))


def base_python() -> Path:
    """A virtual environment's own Python could import suavez, which has the answers."""
    return _BASE_PYTHON.resolve()


@dataclass(frozen=True, kw_only=True)
class System:
    name: str
    """As languages.toml calls it."""
    has_own_launcher: bool = False
    """Whether launchers/linux.py works there, which alone can isolate and fork."""
    is_arm: bool = platform.machine().lower() in ("aarch64", "arm64")
    line_end: bytes = b"\n"
    """What a program's "\\n" turns into as it is printed."""
    ignores_case: bool = False
    """Whether "Ana" and "ana" name the same file."""
    refused_names: str | None = None
    """A pattern for the paths that no file can have."""
    kept_variables: tuple[str, ...] = ()
    """The user's environment variables that the system or its toolchains need."""
    variables: Mapping[str, str] = field(default_factory=dict)

    def environment(self) -> dict[str, str]:
        kept = {name: os.environ[name] for name in self.kept_variables if name in os.environ}
        return {"PATH": os.defpath, **kept, **self.variables}


LINUX = System(name="linux", has_own_launcher=True)

MACOS = System(
    name="macos",
    ignores_case=True,
    kept_variables=("DEVELOPER_DIR", "SDKROOT"),
    variables={"PYTHONUTF8": "1"},
)

WINDOWS = System(
    name="windows",
    line_end=b"\r\n",
    ignores_case=True,
    refused_names=r'(?i)[\0-\x1f<>:"\\|?*]|(^|/)(con|prn|aux|nul|com\d|lpt\d) *([./]|$)',
    kept_variables=(
        "PATH",  # a toolchain's libraries are found by it
        "SYSTEMROOT",
        "SYSTEMDRIVE",
        "WINDIR",
        # Rust finds Microsoft's linker by these.
        "PROGRAMDATA",
        "PROGRAMFILES",
        "PROGRAMFILES(X86)",
    ),
    variables={
        "PYTHONUTF8": "1",
        "NODE_OPTIONS": f'--require "{(SHIMS / "stdin.cjs").as_posix()}"',
        # Under the real shell, "cls" and "pause" would add to the output. This one fails, as those
        # commands do on other systems.
        "COMSPEC": str(_BASE_PYTHON.parent / "pythonw.exe"),
    },
)

HERE = {"linux": LINUX, "darwin": MACOS, "win32": WINDOWS}.get(sys.platform, System(name="other"))
