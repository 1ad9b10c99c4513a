"""What this machine offers: names for files, and space on the disk."""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from suavez._optional import needs
from suavez.grading._errors import MachineFault, SetupError
from suavez.grading._running import system


def check_system() -> None:
    """Raises if no program could be held to its limits here."""
    if not system.HERE.has_own_launcher:
        with needs("grading"):
            import psutil  # noqa: F401
    elif not Path("/proc/self/stat").exists():
        raise SetupError("running a program needs /proc, which is not mounted")


def check_names(names: Iterable[str]) -> None:
    """Refuses a name that a file cannot have here, and two names that would be one file's."""
    refused = system.HERE.refused_names
    by_lower_case: dict[str, str] = {}
    for name in names:
        _check_spelling(name)
        if refused and re.search(refused, name):
            raise SetupError(f"this system allows no file to be called {name}; rename it")
        twin = by_lower_case.setdefault(name.lower(), name)
        if twin != name and system.HERE.ignores_case:
            raise SetupError(f"this system takes {twin} and {name} for one name; rename one")


def _check_spelling(name: str) -> None:
    encoding = sys.getfilesystemencoding()
    if encoding == "utf-8":
        return
    try:
        name.encode(encoding)
    except UnicodeEncodeError:
        raise SetupError(
            f"this locale's files are named in {encoding}, which cannot spell {name}; "
            "set PYTHONUTF8=1"
        ) from None


def home() -> Path:
    """The user's home folder, which may be absent or unreadable."""
    return Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (Path.home may raise)


def check_free_space(folder: Path, needed: int) -> None:
    """Raises MachineFault on a full disk, where a program that cannot write would look wrong."""
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise MachineFault(
            f"{folder} has only {free >> 20} MB free; free some there, or set TMPDIR"
        )
