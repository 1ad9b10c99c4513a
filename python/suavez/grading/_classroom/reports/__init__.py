"""From records to what people read: marks, letters, the page, uploads and notices."""

from collections.abc import Container, Mapping
from itertools import count
from pathlib import Path

from suavez._files import replace_files
from suavez.grading._classroom.reports.letters import letter_file, letters_of
from suavez.grading._classroom.reports.page import page
from suavez.grading._classroom.reports.results import Results
from suavez.grading._classroom.reports.spreadsheets import grades_csv, marks_csv
from suavez.grading._classroom.reports.uploads import Upload
from suavez.grading._classroom.store.adjustments import AdjustmentsFile
from suavez.grading._classroom.store.folder import GradesFolder
from suavez.grading._classroom.store.formats import write_grades
from suavez.grading._classroom.store.records import Kept, Ledger
from suavez.grading._classroom.store.snapshot import Snapshot, write_snapshot
from suavez.grading._memo import digest


def renew(
    folder: GradesFolder,
    kept: Kept,
    snapshot: Snapshot,
    earlier: Snapshot,
    adjustments: AdjustmentsFile,
) -> Results:
    """Writes every file, or none. The caller holds the folder's lock."""
    out = folder.path
    results = Results(kept, snapshot, earlier, adjustments.rows)
    adjuster = results.adjuster
    for row in adjuster.unknown:
        advice = "give a `when` that report.html offers, a failing test's name or `late`"
        raise row.fault(f"{row.when!r} selects nobody; {advice}")
    upload = Upload(results)
    ledger = Ledger(adjuster.scores, adjuster.groups, upload.uploaded)
    grades = write_grades(
        results.records, results.conditions, snapshot.unmatched, kept.fits, ledger
    )
    files = {folder.grades_file: grades} | _reports(results, upload, out)

    written = {file.relative_to(out).as_posix(): digest(data) for file, data in files.items()}
    edited = _copies_of_edited(out, files, earlier.written)
    outdated = _left_behind(out, files)
    saved = write_snapshot(snapshot._replace(written={**earlier.written, **written}))
    # After a kill between two of these, the next run loses nothing and renews the rest.
    replace_files(edited | adjustments.changes() | files | {folder.snapshot_file: saved})
    results.edited = list(edited)
    results.set_aside = [_set_aside(out, file) for file in outdated]
    return results


def _reports(results: Results, upload: Upload, out: Path) -> dict[Path, bytes]:
    files = {
        out / "grades.csv": grades_csv(results),
        out / "marks.csv": marks_csv(results),
        out / "report.html": page(results, upload, out).encode(errors="replace"),
    }
    letters = letters_of(results)
    for key, letter in letters.items():
        files[letter_file(out, key)] = letter
    for name, content in upload.files(letters, out).items():
        files[out / "upload" / name] = content
    return files


def _copies_of_edited(
    out: Path, renewed: Mapping[Path, bytes], written: Mapping[str, str]
) -> dict[Path, bytes]:
    """A file that no run is known to have written counts as edited."""
    copies: dict[Path, bytes] = {}
    for file in filter(Path.is_file, renewed):
        data = file.read_bytes()
        if data != renewed[file] and digest(data) != written.get(file.relative_to(out).as_posix()):
            copies[_free_place(out / "edited", file, copies)] = data
    return copies


def _left_behind(out: Path, renewed: Mapping[Path, bytes]) -> list[Path]:
    """The earlier reports that are not among the `renewed`, and would pass for current ones."""
    files = list(out.glob("feedback/*.txt"))
    marks = out / "marks.csv"
    has_a_newer = any(file.match("upload/*.csv") for file in renewed)
    if has_a_newer or not marks.exists() or marks.read_bytes() != renewed[marks]:
        files += out.glob("upload/*.csv")
    return sorted(file for file in files if file not in renewed)


def _set_aside(out: Path, file: Path) -> Path:
    (out / "outdated").mkdir(exist_ok=True)
    return file.rename(_free_place(out / "outdated", file))


def _free_place(folder: Path, file: Path, taken: Container[Path] = ()) -> Path:
    numbers = count(2)
    place = folder / file.name
    while place.exists() or place in taken:
        place = folder / f"{file.stem}-{next(numbers)}{file.suffix}"
    return place
