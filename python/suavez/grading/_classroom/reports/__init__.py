"""From records to what people read: marks, letters, the page, uploads and notices."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path

from suavez.grading._classroom.reports.letters import letter_file, letters_of
from suavez.grading._classroom.reports.page import page
from suavez.grading._classroom.reports.results import Results
from suavez.grading._classroom.reports.spreadsheets import grades_csv, marks_csv
from suavez.grading._classroom.reports.uploads import uploads_of


def report_files(results: Results, out: Path) -> dict[Path, bytes]:
    """The content of every report, by the file that it goes to."""
    files = {
        out / "grades.csv": grades_csv(results),
        out / "marks.csv": marks_csv(results),
        out / "report.html": page(results).encode(errors="replace"),
    }
    letters = letters_of(results)
    for key, letter in letters.items():
        files[letter_file(out, key)] = letter
    for name, content in uploads_of(results, letters, out).items():
        files[out / "upload" / name] = content
    return files


def left_behind(out: Path, renewed: Mapping[Path, bytes]) -> list[Path]:
    """The earlier reports that are not among the `renewed`, and would pass for current ones."""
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
