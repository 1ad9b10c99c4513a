"""How each course system lays out a download, and so whose each file is.

To add a system, write a function like `_in_canvas` and call it from `claims`. If its
download may lie inside one more folder, name it in `_is_from_a_course_system` too.
"""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from suavez.grading._archives import File, archive_stem, belongs_to_a_tool, is_archive
from suavez.grading._classroom.intake.students import Identity, Student

# "Ana Sá_11_assignsubmission_file" is a folder; in a flat download "_soma.py" follows it.
# The group of those who are in none has no id.
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)"
)
# "saana_LATE_11_901_soma.py" is a file, and "saana_11_text.html" was typed into the page.
_CANVAS_FILE = r"(?:(?P<file_id>\d+)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
_CANVAS = re.compile(rf"(?P<name>\S+?)(?P<late>_LATE|_late)?_(?P<id>\d+)_{_CANVAS_FILE}")
# The same, for a name that ends in a number: "grupo_1_101_9001_soma.py".
_CANVAS_NUMBERED = re.compile(rf"(?P<name>\S+?_\d+)_(?P<id>\d+)_{_CANVAS_FILE}")
_CANVAS_ANONYMOUS = re.compile(
    rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)_{_CANVAS_FILE}"
)
_MOST_DIGITS_IN_A_NAME = 2
# "Sá Ana 11 ana/2026-10-09-08-00-00/soma.py". A group has no user name, and nor had anyone once.
_VPL_FOLDERS = (
    re.compile(r"(?P<name>.+) Group (?P<id>\d+)"),
    re.compile(r"(?P<name>.+) (?P<id>\d+) \S+"),
    re.compile(r"(?P<name>.+) (?P<id>\d+)"),
)
_VPL_ATTEMPT = re.compile(r"\d{4}(-\d\d){5}")


class Claim(NamedTuple):
    """Whose a file is."""

    student: Student
    parts: Sequence[str]
    """Its path inside the student's folder. It is empty for a file that is not to be graded."""


def claims(files: Sequence[File], listed: Container[Identity]) -> list[Claim | None]:
    """The first layout that knows a file's name decides. None means that the file is nobody's."""
    last_attempts = _last_vpl_attempts(files)
    has_folders = any(file.is_nested for file in files)
    return [
        _in_moodle(file)
        or _in_vpl(file, last_attempts)
        or _in_canvas(file, listed)
        or _in_plain_folder(file)
        or _as_plain_zip(file, has_folders)
        for file in files
    ]


def _in_moodle(file: File) -> Claim | None:
    top, *inner = file.parts
    found = _MOODLE.fullmatch(top)
    if not found:
        return None
    name = found["name"]
    if found["id"]:
        key = f"{name}_{found['id']}_assignsubmission_file"
        student = Student(key, name, Identity("moodle", found["id"]))
    else:
        key = f"{name}_assignsubmission_file"
        student = Student(key, name, Identity("folder", key))
    if found["file"]:
        return Claim(student, [found["file"], *inner])
    return Claim(student, inner)


def _in_vpl(file: File, last_attempts: Mapping[str, str]) -> Claim | None:
    top, *inner = file.parts
    found = _vpl_folder(top)
    if not found or top not in last_attempts:
        return None
    student = Student(top, found["name"], Identity("vpl", found["id"]))
    if inner and inner[0] == last_attempts[top]:
        return Claim(student, inner[1:])
    return Claim(student, [])


def _vpl_folder(name: str) -> re.Match[str] | None:
    for pattern in _VPL_FOLDERS:
        if found := pattern.fullmatch(name):
            return found
    return None


def _in_canvas(file: File, listed: Container[Identity]) -> Claim | None:
    if file.is_nested or not file.read:
        return None
    if found := _CANVAS_ANONYMOUS.fullmatch(file.path):
        key = f"anon_{found['id']}"
        student = Student(key, key, Identity("anonymous", found["id"]))
    elif found := _canvas_reading(file.path, listed):
        key = f"{found['name']}_{found['id']}"
        student = Student(key, found["name"], Identity("canvas", found["id"]))
    else:
        return None
    is_late = bool(found.groupdict().get("late"))
    return Claim(replace(student, is_late=is_late), [found["file"] or found["page"]])


def _canvas_reading(name: str, listed: Container[Identity]) -> re.Match[str] | None:
    """In "a_1_2_3_b.py", the first number may be the student's id, or the end of their name."""
    plain = _CANVAS.fullmatch(name)
    numbered = _CANVAS_NUMBERED.fullmatch(name)
    if not plain or not numbered:
        return plain
    known = [found for found in (plain, numbered) if Identity("canvas", found["id"]) in listed]
    if len(known) == 1:
        return known[0]
    # Groups have small numbers, and there are more files than people.
    is_small = len(plain["id"]) <= _MOST_DIGITS_IN_A_NAME
    has_a_file_id = not numbered["file_id"] or int(numbered["file_id"]) > int(numbered["id"])
    return numbered if is_small and has_a_file_id else plain


def _in_plain_folder(file: File) -> Claim | None:
    top, *inner = file.parts
    if not (inner or file.is_folder) or top == ".." or belongs_to_a_tool(top):
        return None
    return Claim(_named_only(top), inner)


def _as_plain_zip(file: File, class_has_folders: bool) -> Claim | None:
    """`ana.zip` is Ana's, in a class where nobody has a folder."""
    if class_has_folders or not is_archive(file.path) or belongs_to_a_tool(file.path):
        return None
    return Claim(_named_only(archive_stem(file.path)), file.parts)


def _named_only(name: str) -> Student:
    return Student(name, name, Identity("folder", name))


def _last_vpl_attempts(files: Iterable[File]) -> dict[str, str]:
    """For each VPL student's folder, the name of the latest folder in it."""
    last: dict[str, str] = {}
    for file in files:
        if file.is_nested:
            student, attempt = file.parts[:2]
            if _vpl_folder(student) and _VPL_ATTEMPT.fullmatch(attempt):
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
    holds_students = any(file.is_nested or is_archive(file.path) for file in inside)
    if _is_from_a_course_system(inside) or (is_zip and holds_students):
        beside = [file for file in files if not file.is_nested and not file.is_folder]
        return inside + beside
    return files


def _is_from_a_course_system(files: Sequence[File]) -> bool:
    return (
        any(_MOODLE.fullmatch(file.parts[0]) for file in files)
        or any(_CANVAS.fullmatch(file.path) for file in files if not file.is_nested)
        or any(_CANVAS_ANONYMOUS.fullmatch(file.path) for file in files)
        or bool(_last_vpl_attempts(files))
    )


def key_of(name: str, identity: Identity) -> str:
    """What a download would call the folder of someone in a gradebook."""
    key = re.sub(r"[^\w -]", "", name) + f"_{identity.id}"
    return f"{key}_assignsubmission_file" if identity.system == "moodle" else key


def identity_from_key(key: str) -> Identity:
    """The identity behind a grade that was stored with only the name of its folder."""
    found = _MOODLE.fullmatch(key)
    if found and found["id"]:
        return Identity("moodle", found["id"])
    return Identity("folder", key)
