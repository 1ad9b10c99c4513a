"""A class's grades, and `grades.json`, which is stored data."""

import json
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from suavez.grading._grade import Grade
from suavez.grading._settings import Settings, SetupError

_FORMAT = 1
_LONGEST_TEXT = 1 << 16


@dataclass(frozen=True)
class Gradebook:
    settings: Settings
    sandboxed: bool
    grades: list[Grade]
    unmatched: list[str]

    def by_student(self) -> dict[str, list[Grade]]:
        students: dict[str, list[Grade]] = {}
        for grade in self.grades:
            students.setdefault(grade.student, []).append(grade)
        return students

    def to_json(self) -> str:
        content = {
            "format": _FORMAT,
            **_conditions(self.settings, self.sandboxed),
            "unmatched": self.unmatched,
            "grades": [asdict(grade) for grade in self.grades],
        }
        return json.dumps(content, ensure_ascii=False, indent=1) + "\n"


def bounded(grade: Grade) -> Grade:
    """As a class's files hold it: a large case is only in its `input_file`."""
    if len(grade.input or "") > _LONGEST_TEXT:
        return replace(grade, input=None, expected=None, got=None)
    return replace(grade, got=grade.got and grade.got[:_LONGEST_TEXT])


def earlier_grades(file: Path, settings: Settings, sandboxed: bool) -> list[Grade]:
    """What a partial run keeps. It is refused where it would mix grades that do not compare."""
    if not file.exists():
        return []
    try:
        content = json.loads(file.read_text(encoding="utf-8"))
        if content["format"] != _FORMAT:
            raise ValueError(f"its format is {content['format']}, and this suavez reads {_FORMAT}")
        if any(content[name] != value for name, value in _conditions(settings, sandboxed).items()):
            raise ValueError("it was made with other settings")
        return [Grade(**grade) for grade in content["grades"]]
    except (KeyError, TypeError, ValueError) as error:
        raise SetupError(
            f"{file} cannot be updated in part ({error}); grade everyone, or choose another folder"
        ) from error


def _conditions(settings: Settings, sandboxed: bool) -> dict[str, Any]:
    scoring = "time_limit", "memory_limit", "pe_credit", "lang"
    chosen = {name: getattr(settings, name) for name in scoring}
    chosen["extra_cases"] = settings.extra_cases and _fingerprint(settings.extra_cases)
    return {"seed": settings.seed, "sandboxed": sandboxed, "settings": chosen}


def _fingerprint(cases: Path) -> str:
    digests = sorted(sha256(file.read_bytes()).digest() for file in cases.rglob("*.in"))
    return sha256(b"".join(digests)).hexdigest()
