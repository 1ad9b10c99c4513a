"""What of this machine an isolated program may read, whichever way it is isolated."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from suavez.grading._running.machine import home
from suavez.grading._running.system import base_python

SYSTEM = [Path("/", name) for name in ("usr", "bin", "sbin", "lib", "lib32", "lib64")]
_NEEDED_FROM_ETC = [
    "alternatives", "crypto-policies", "fonts", "java*", "ld.so.cache", "mime.types",
    "pki/tls/openssl.cnf", "ssl/openssl.cnf",
]  # fmt: skip
_PYTHON_PACKAGES = ["lib*/python*/*-packages", "local/lib*/python*/*-packages"]
_THIS_PACKAGE = Path(__file__).parents[3]
_WORK_IN_DOCKER = Path("/usr/src")  # where many an image keeps the user's own files
_LOCALES = Path("/usr/lib/locale")


class View(NamedTuple):
    """What of this machine an isolated program may read."""

    shown: Sequence[Path]
    covered: Sequence[Path]
    """The private paths that lie inside a shown one. The rest are out of sight anyway."""
    uncovered: Sequence[Path]
    """What is shown inside those."""


def view_of(tools: Iterable[Path], hidden: Iterable[Path]) -> View:
    """The system, Python and one toolchain. The `hidden` paths stay unseen even there."""
    shown = _shown_paths(tools)
    # Which locales are installed differs by machine, so only the plain one is left.
    covered = _paths_to_cover([*hidden, _LOCALES], shown)
    return View(shown, covered, uncovered=sorted(_LOCALES.glob("C.*")))


def _shown_paths(tools: Iterable[Path]) -> list[Path]:
    shown = [path for path in SYSTEM if path.exists() and not path.is_symlink()]
    for pattern in _NEEDED_FROM_ETC:
        shown += [path for path in sorted(Path("/etc").glob(pattern)) if os.access(path, os.R_OK)]
    for tool in base_python(), *tools:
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
    private = [*hidden, _THIS_PACKAGE, _WORK_IN_DOCKER, home(), Path(tempfile.gettempdir())]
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
