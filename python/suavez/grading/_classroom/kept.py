"""The grades that a folder keeps, which are stored data.

Each grade is saved in `.unmerged/` as it is made. The end of a run folds those files into
`grades.json`, whose key `kept` holds what is no field of a `Grade`.
"""

import json
import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from suavez._optional import needs
from suavez.grading._classroom.downloads import Identity, identity_of
from suavez.grading._classroom.roster import Entry
from suavez.grading._errors import SetupError
from suavez.grading._files import PARTIAL, replace_files
from suavez.grading._grade import Grade
from suavez.grading._judging.feedback import Block, Feedback, Note
from suavez.grading._memo import digest
from suavez.grading._settings import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Settings

with needs("grading"):
    from filelock import FileLock

_GRADES_FORMAT, _KEPT_FORMAT = 1, 1
_LONGEST_TEXT = 1 << 16
_ADDED_SETTINGS = {"lenient": False, "languages": None}

Conditions = Mapping[str, Any]
"""The settings that a grade was made with, its seed, and whether it was `sandboxed`."""


@dataclass(frozen=True)
class Record:
    grade: Grade
    conditions: Conditions
    feedback: Feedback | None = None
    """None, like the next three, for a grade that was stored without them."""
    fingerprint: str | None = None
    """Of the submission, the exercise and the settings."""
    submission: str | None = None
    behaviour: str | None = None
    name: str = ""
    title: str = ""
    identity: Identity | None = None
    spares: list[str] | None = None
    """If it has no score: the submissions whose score it must not replace, or None for any."""

    @property
    def entry(self) -> Entry:
        return Entry(self.grade.student, self.grade.problem)

    def replaces(self, old: "Record") -> bool:
        if (
            self.grade.score is not None
            or old.grade.score is None
            or old.grade.verdict == "MISSING"
        ):
            return True
        return self.spares is not None and old.submission not in [None, *self.spares]

    def extras(self) -> dict[str, Any]:
        feedback = self.feedback and vars(self.feedback)
        return {k: v for k, v in (vars(self) | {"feedback": feedback}).items() if k != "grade"}


@dataclass
class Kept:
    records: dict[Entry, Record] = field(default_factory=dict)
    fits: dict[str, float] = field(default_factory=dict)
    """How like the samples each program behaved, where its name told nothing."""

    def add(self, record: Record) -> None:
        if record.entry not in self.records or record.replaces(self.records[record.entry]):
            self.records[record.entry] = record


class Store:
    """`keys` are those of today's students, whose names may have changed since."""

    def __init__(self, out: Path, keys: Mapping[Identity, str]) -> None:
        self.file, self._unmerged, self._keys = out / "grades.json", out / ".unmerged", keys

    def save(self, record: Record) -> None:
        content = {"format": _KEPT_FORMAT, "grade": asdict(record.grade), **record.extras()}
        name = f"{time.time_ns():020}-{os.getpid()}-{threading.get_native_id()}.json"
        replace_files({self._unmerged / name: json.dumps(content).encode()})

    def read(self) -> Kept:
        if not self.file.parent.exists():
            return Kept()
        with self._lock():
            return self._read(sorted(self._unmerged.glob("*.json")))

    @contextmanager
    def merging(self) -> Iterator[Kept]:
        """Holds off other runs. If the block ends well, it has written `grades.json`."""
        with self._lock():
            files = sorted(self._unmerged.glob("*.json"))
            out = self.file.parent
            for folder in out, out / "feedback", out / "upload":
                for left_by_a_killed_run in folder.glob(f"{PARTIAL}*"):
                    left_by_a_killed_run.unlink()
            yield self._read(files)
            for file in files:
                file.unlink()

    def _lock(self) -> FileLock:
        return FileLock(self.file.with_name(".lock"))

    def _read(self, unmerged: list[Path]) -> Kept:
        kept = Kept()
        if self.file.exists():
            with _opened(self.file, _GRADES_FORMAT) as content:
                extras = content.get("kept", {"format": _KEPT_FORMAT, "records": [], "fits": {}})
                _check_format(extras, _KEPT_FORMAT)
                kept.fits = extras["fits"]
                by_entry = {Entry(*record.pop("entry")): record for record in extras["records"]}
                given = {"seed": content["seed"], "sandboxed": content["sandboxed"]}
                plain = {"conditions": _ADDED_SETTINGS | content["settings"] | given}
                # Online text once had a row of its own, which said MISSING.
                for grade in sorted(content["grades"], key=lambda g: g["verdict"] != "MISSING"):
                    extra = by_entry.get(Entry(grade["student"], grade["problem"]), plain)
                    kept.add(self._record(grade, **extra))
        for file in unmerged:
            with _opened(file, _KEPT_FORMAT) as content:
                del content["format"]
                kept.add(self._record(**content))
        return kept

    def _record(self, grade: dict[str, Any], feedback: Any = None, **extras: Any) -> Record:
        if feedback:
            notes, blocks = feedback["notes"], feedback["blocks"]
            feedback = Feedback([Note(*n) for n in notes], [Block(*b) for b in blocks])
        stored = Grade(**grade)
        extras["identity"] = Identity(*extras.get("identity") or identity_of(stored.student))
        stored = replace(stored, student=self._keys.get(extras["identity"], stored.student))
        if not isinstance(stored.score, int | float | None) or "/" in stored.student:
            raise ValueError(f"the grade of {stored.student} is not one that suavez wrote")
        return Record(stored, feedback=feedback, **extras)


@contextmanager
def _opened(file: Path, format: int) -> Iterator[Any]:
    try:
        content = json.loads(file.read_bytes())
        _check_format(content, format)
        yield content
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise SetupError(
            f"{file} cannot be updated ({error}); move it away, or choose another folder"
        ) from error


def _check_format(content: Any, format: int) -> None:
    if content["format"] != format:
        raise ValueError(f"its format is {content['format']}, and this suavez reads {format}")


def to_json(
    records: list[Record], conditions: Conditions, unmatched: list[str], fits: dict[str, float]
) -> bytes:
    settings = dict(conditions)
    extras = [{"entry": record.entry, **record.extras()} for record in records]
    content = {
        "format": _GRADES_FORMAT,
        "seed": settings.pop("seed"),
        "sandboxed": settings.pop("sandboxed"),
        "settings": settings,
        "unmatched": unmatched,
        "grades": [vars(record.grade) for record in records],
        "kept": {"format": _KEPT_FORMAT, "records": extras, "fits": dict(sorted(fits.items()))},
    }
    return (json.dumps(content, ensure_ascii=False, indent=1) + "\n").encode(errors="replace")


def bounded(grade: Grade) -> Grade:
    """As a class's files hold it: a large case is only in its `input_file`."""
    if len(grade.input or "") > _LONGEST_TEXT:
        return replace(grade, input=None, expected=None, got=None)
    return replace(grade, got=grade.got and grade.got[:_LONGEST_TEXT])


def conditions_of(settings: Settings, sandboxed: bool) -> Conditions:
    cases = sorted(settings.extra_cases.rglob("*.in")) if settings.extra_cases else []
    digests = sorted(sha256(file.read_bytes()).digest() for file in cases)
    return {
        "seed": settings.seed,
        "sandboxed": sandboxed,
        "time_limit": settings.time_limit or DEFAULT_SECONDS,
        "memory_limit": settings.memory_limit or DEFAULT_MEGABYTES,
        "pe_credit": settings.pe_credit,
        "lang": settings.lang,
        "extra_cases": sha256(b"".join(digests)).hexdigest() if cases else None,
        "lenient": settings.lenient,
        "languages": settings.languages and digest(settings.languages.read_bytes()),
    }


def differences(stored: Conditions, now: Conditions) -> Iterator[str]:
    for name, value in now.items():
        if (old := stored.get(name)) != value:
            option = name if name == "sandboxed" else f"--{name.replace('_', '-')}"
            is_digest = name in ("extra_cases", "languages")
            yield f"{option} changed" if is_digest else f"{option} was {old} and is now {value}"
