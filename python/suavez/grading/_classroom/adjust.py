"""`suavez adjust`: one more row, and the reports again. It needs no download, and runs nothing."""

from collections.abc import Mapping
from pathlib import Path

from suavez.grading._classroom.intake import with_namesakes_apart
from suavez.grading._classroom.intake.gradebooks import (
    as_listed,
    check_not_older,
    check_same_class,
    read_gradebook,
)
from suavez.grading._classroom.intake.students import Student
from suavez.grading._classroom.reports import renew
from suavez.grading._classroom.reports.results import Results
from suavez.grading._classroom.store.adjustments import AdjustmentsFile
from suavez.grading._classroom.store.folder import GradesFolder
from suavez.grading._classroom.store.snapshot import Snapshot
from suavez.grading._errors import SetupError


def adjust(
    out: Path, cells: Mapping[str, str], gradebook: Path | None, column: str | None
) -> Results:
    """If every cell is empty, it only renews the reports from the rows that are there."""
    folder = GradesFolder(out.resolve(), students=())
    if not (folder.snapshot_file.exists() and folder.grades_file.exists()):
        raise SetupError(f"{out}: run `suavez grade` to its end with this folder as --out first")
    # What a run has saved but not reported may be for programs that the snapshot lacks.
    with folder.merging(with_unmerged=False) as kept:
        earlier = folder.snapshot()
        adjustments = AdjustmentsFile(folder.adjustments_file, earlier.conditions["lang"])
        if cells["student"] and not cells["problem"] and len(earlier.exercises) == 1:
            # The row must not reach an exercise that is added later.
            cells = {**cells, "problem": next(iter(earlier.exercises))}
        if any(cells.values()):
            adjustments.add(cells)
        snapshot = _with_newest_gradebook(earlier, gradebook, column)
        return renew(folder, kept, snapshot, earlier, adjustments)


def _with_newest_gradebook(snapshot: Snapshot, file: Path | None, column: str | None) -> Snapshot:
    """The teacher may have downloaded it again, over the one that the last run read."""
    last = snapshot.gradebook
    if last and not file and Path(last.path).is_file():
        file = Path(last.path)
    if not file:
        return snapshot
    gradebook = read_gradebook(file, column or (last.assignment if last else None))
    check_not_older(gradebook.file, last)
    students = [Student(one.key, one.name, one.identity) for one in snapshot.members]
    check_same_class(gradebook, students)
    members = snapshot.members
    if not last or last.text != gradebook.file.text:
        listed = with_namesakes_apart([as_listed(student, gradebook) for student in students])
        members = [one.known_as(student) for one, student in zip(members, listed, strict=True)]
    return snapshot._replace(gradebook=gradebook.file, members=members)
