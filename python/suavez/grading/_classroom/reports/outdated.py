"""Earlier reports that a run cannot renew. Left in place, they would pass for current ones."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path


def left_behind(out: Path, renewed: Mapping[Path, bytes]) -> list[Path]:
    """`renewed` has the reports that are about to be written."""
    files = list(out.glob("feedback/*.txt"))
    marks = out / "marks.csv"
    if not marks.exists() or marks.read_bytes() != renewed[marks]:
        files += out.glob("upload/*.csv")
    return sorted(file for file in files if file not in renewed)


def set_aside(out: Path, file: Path) -> Path:
    """Moves it into outdated/, where it replaces nothing, and gives its new path."""
    folder = out / "outdated"
    folder.mkdir(exist_ok=True)
    numbers = count(2)
    place = folder / file.name
    while place.exists():
        place = folder / f"{file.stem}-{next(numbers)}{file.suffix}"
    return file.rename(place)
