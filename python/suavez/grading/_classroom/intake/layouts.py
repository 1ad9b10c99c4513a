"""How each course system lays out a download, and so whose each file is.

To add a system, write a function like `_in_canvas` and call it from `Owners.claim`. If its
download may lie inside one more folder, name it in `_is_from_a_course_system` too.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from suavez.grading._archives import File, belongs_to_a_tool
from suavez.grading._classroom.intake.students import Identity, Student

# "Ana Sá_11_assignsubmission_file" is a folder; in a flat download "_soma.py" follows it.
_MOODLE = re.compile(
    r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)"
)
# "saana_LATE_11_901_soma.py" is a file, and "saana_11_text.html" was typed into the page.
_CANVAS = re.compile(
    r"(?P<name>[^_\s]+)(?:_LATE|_late)?_(?P<id>\d+)_"
    r"(?:\d+_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
# "Sá Ana 11 ana/2026-10-09-08-00-00/soma.py"
_VPL_STUDENT = re.compile(r"(?P<name>.+) (?P<id>\d+) \S+")
_VPL_ATTEMPT = re.compile(r"\d{4}(-\d\d){5}")


class Claim(NamedTuple):
    """Whose a file is."""

    student: Student
    parts: Sequence[str]
    """Its path inside the student's folder. It is empty for a file that is not to be graded."""


class Owners:
    """Tells whose each of a download's files is."""

    def __init__(self, files: Sequence[File]) -> None:
        self._last_attempts = _last_vpl_attempts(files)
        self._has_folders = any(file.is_nested for file in files)

    def claim(self, file: File) -> Claim | None:
        """The first layout that knows the file's name decides. None means that it is nobody's."""
        return (
            _in_moodle(file)
            or _in_vpl(file, self._last_attempts)
            or _in_canvas(file)
            or _in_plain_folder(file)
            or _as_plain_zip(file, self._has_folders)
        )


def _in_moodle(file: File) -> Claim | None:
    top, *inner = file.parts
    found = _MOODLE.fullmatch(top)
    if not found:
        return None
    key = f"{found['name']}_{found['id']}_assignsubmission_file"
    student = Student(key, found["name"], Identity("moodle", found["id"]))
    if found["file"]:
        return Claim(student, [found["file"], *inner])
    return Claim(student, inner)


def _in_vpl(file: File, last_attempts: Mapping[str, str]) -> Claim | None:
    top, *inner = file.parts
    found = _VPL_STUDENT.fullmatch(top)
    if not found or top not in last_attempts:
        return None
    student = Student(top, found["name"], Identity("vpl", found["id"]))
    if inner and inner[0] == last_attempts[top]:
        return Claim(student, inner[1:])
    return Claim(student, [])


def _in_canvas(file: File) -> Claim | None:
    found = _CANVAS.fullmatch(file.path)
    if not found or file.is_nested or not file.read:
        return None
    key = f"{found['name']}_{found['id']}"
    student = Student(key, found["name"], Identity("canvas", found["id"]))
    return Claim(student, [found["file"] or found["page"]])


def _in_plain_folder(file: File) -> Claim | None:
    top, *inner = file.parts
    if not (inner or file.is_folder) or top == ".." or belongs_to_a_tool(top):
        return None
    return Claim(_named_only(top), inner)


def _as_plain_zip(file: File, class_has_folders: bool) -> Claim | None:
    """`ana.zip` is Ana's, in a class where nobody has a folder."""
    if class_has_folders or not _is_zip(file) or belongs_to_a_tool(file.path):
        return None
    return Claim(_named_only(file.path[: -len(".zip")]), file.parts)


def _named_only(name: str) -> Student:
    return Student(name, name, Identity("folder", name))


def _is_zip(file: File) -> bool:
    return file.path.lower().endswith(".zip")


def _last_vpl_attempts(files: Iterable[File]) -> dict[str, str]:
    """For each VPL student's folder, the name of the latest folder in it."""
    last: dict[str, str] = {}
    for file in files:
        if file.is_nested:
            student, attempt = file.parts[:2]
            if _VPL_STUDENT.fullmatch(student) and _VPL_ATTEMPT.fullmatch(attempt):
                last[student] = max(attempt, last.get(student, ""))
    return last


def unwrapped(files: list[File], *, is_zip: bool) -> list[File]:
    """Takes away a folder that lies around the whole class.

    A download is often inside one more folder, and a class that a teacher zipped always is.
    """
    tops = {file.parts[0] for file in files if file.is_nested}
    if len(tops) != 1:
        return files
    (top,) = tops
    if _MOODLE.fullmatch(top) or _last_vpl_attempts(files):
        return files  # the folder is the only student's
    inside = [file.moved(*file.parts[1:]) for file in files if file.is_nested]
    holds_students = any(file.is_nested or _is_zip(file) for file in inside)
    if _is_from_a_course_system(inside) or (is_zip and holds_students):
        beside = [file for file in files if not file.is_nested and not file.is_folder]
        return inside + beside
    return files


def _is_from_a_course_system(files: Sequence[File]) -> bool:
    return (
        any(_MOODLE.fullmatch(file.parts[0]) for file in files)
        or any(_CANVAS.fullmatch(file.path) for file in files)
        or bool(_last_vpl_attempts(files))
    )


def identity_from_key(key: str) -> Identity:
    """The identity behind a grade that was stored with only the name of its folder."""
    if found := _MOODLE.fullmatch(key):
        return Identity("moodle", found["id"])
    return Identity("folder", key)
