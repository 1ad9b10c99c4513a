"""What systems and tools leave among a student's files."""

from collections.abc import Iterable

from suavez.grading._archives import LITTER, File, belongs_to_a_tool

_LIBRARY_FOLDERS = ("node_modules", "site-packages", "venv", "CMakeFiles", "target")


def is_opened(folder: str) -> bool:
    """Whether a folder of that name may hold a student's own work."""
    return not belongs_to_a_tool(folder) and folder not in _LIBRARY_FOLDERS


def without_litter(files: Iterable[File]) -> list[File]:
    """Drops the likes of `.DS_Store`, and lists a folder such as `.git` once, as if a file."""
    kept = []
    unopened_folders = set()
    for file in files:
        if any(part in LITTER or part.startswith("._") for part in file.parts):
            continue
        folder = _unopened_folder(file)
        if folder is None:
            kept.append(file)
        elif folder not in unopened_folders:
            unopened_folders.add(folder)
            kept.append(File(folder))
    return kept


def _unopened_folder(file: File) -> tuple[str, ...] | None:
    """The outermost folder above `file` that is not opened."""
    for depth, folder in enumerate(file.parts[:-1], 1):
        if not is_opened(folder):
            return file.parts[:depth]
    return None
