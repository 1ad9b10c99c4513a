"""From a download to the students and their files."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from suavez.grading._archives import BadArchive, Bounds, File, in_archive, in_folder
from suavez.grading._classroom.intake.layouts import claims, unwrapped
from suavez.grading._classroom.intake.litter import is_opened, without_litter
from suavez.grading._classroom.intake.students import Identity, Student, alphabetical
from suavez.grading._errors import SetupError

_DOWNLOAD_BOUNDS = Bounds(files=200_000, megabytes=16 << 10)


@dataclass(frozen=True)
class Download:
    students: Sequence[Student]
    """They are in alphabetical order."""
    strays: Sequence[str]
    """The paths of the files that belong to nobody."""


def read_download(
    place: Path, skipped_folders: Collection[Path] = (), listed: Container[Identity] = ()
) -> Download:
    """Lists a folder or a zip. No student's file is read yet. `listed` are in the gradebook."""
    files = unwrapped(_listed(place, skipped_folders), is_zip=place.is_file())
    students: dict[Identity, Student] = {}
    files_of: dict[Identity, list[File]] = defaultdict(list)
    strays = []
    for file, claim in zip(files, claims(files, listed), strict=True):
        if claim is None:
            strays.append(file.path)
            continue
        identity = claim.student.identity
        if identity not in students or claim.student.is_late:
            students[identity] = claim.student
        if claim.parts and not file.is_folder:
            files_of[identity].append(file.moved(*claim.parts))
    in_order = sorted(students.values(), key=lambda student: alphabetical(student.key))
    with_files = [replace(student, files=files_of[student.identity]) for student in in_order]
    return Download(with_files, strays)


def with_namesakes_apart(students: Sequence[Student]) -> list[Student]:
    """Adds the id to each name that two students share."""
    counts = Counter(student.name for student in students)
    renamed = []
    for student in students:
        if counts[student.name] > 1:
            student = replace(student, name=f"{student.name} ({student.identity.id})")
        renamed.append(student)
    return renamed


def _listed(place: Path, skipped_folders: Collection[Path]) -> list[File]:
    def is_skipped(folder: Path) -> bool:
        return folder in skipped_folders or not is_opened(folder.name)

    if place.is_dir():
        return without_litter(in_folder(place, is_skipped))
    if not place.is_file():
        raise SetupError(f"{place}: there is no such folder of submissions, or zip")
    try:
        files = without_litter(in_archive(place.name, place, _DOWNLOAD_BOUNDS))
    except BadArchive as error:
        raise SetupError(f"{place}: {error}") from None
    # A zip lists its folders too. Only one at the top matters: a student who sent nothing.
    return [file for file in files if not (file.is_folder and file.is_nested)]
