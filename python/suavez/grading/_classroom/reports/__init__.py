"""From records to what people read: marks, letters, the page, uploads and notices."""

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
