"""Records as JSON. This is stored data: what any release wrote must open in every later one.

`grades.json` lists each `Grade` under "grades", for anyone to read. The rest of each record is
under "kept", which has a format number of its own. A file of `.unmerged/` holds one whole record.

A reader raises AttributeError, KeyError, TypeError or ValueError for a file that it cannot use.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from suavez.grading._classroom.intake.layouts import identity_from_key
from suavez.grading._classroom.intake.students import Identity
from suavez.grading._classroom.matching.works import Entry
from suavez.grading._classroom.store.records import LATER_SETTINGS, Conditions, GradeRecord, Ledger
from suavez.grading._feedback.notes import Block, Feedback, Note
from suavez.grading._grade import Grade

_GRADES_FORMAT = 1
_KEPT_FORMAT = 5
"""In format 1, a note has only its first two fields. Format 3 adds "exercise" and "outdated", and
format 4 "failed_tests" where there are any. Format 5 adds "ledger", "graded" where a grade is
adjusted, and a note's name where it has one."""
# What a file from before "kept" lacks.
_NOTHING_KEPT = {"format": _KEPT_FORMAT, "records": [], "fits": {}}


def write_unmerged(record: GradeRecord) -> bytes:
    content = {"format": _KEPT_FORMAT, "grade": asdict(record.grade), **_details(record)}
    return json.dumps(content).encode()


def read_unmerged(data: bytes) -> GradeRecord:
    content = json.loads(data)
    check_format(content, _KEPT_FORMAT)
    del content["format"]
    return _record(**content)


def write_grades(
    records: Sequence[GradeRecord],
    conditions: Conditions,
    unmatched: Sequence[str],
    fits: Mapping[str, float],
    ledger: Ledger,
) -> bytes:
    settings = dict(conditions)
    content = {
        "format": _GRADES_FORMAT,
        "seed": settings.pop("seed"),
        "sandboxed": settings.pop("sandboxed"),
        "settings": settings,
        "unmatched": unmatched,
        "grades": [vars(one.grade) | {"graded_score": one.graders.score} for one in records],
        "kept": {
            "format": _KEPT_FORMAT,
            "records": [_kept(record) for record in records],
            "fits": dict(sorted(fits.items())),
            "ledger": vars(ledger),
        },
    }
    return (json.dumps(content, ensure_ascii=False, indent=1) + "\n").encode(errors="replace")


def read_grades(data: bytes) -> tuple[list[GradeRecord], dict[str, float], int, Ledger]:
    """The records, fits, seed and ledger. Of two records for one entry, the later one counts."""
    content = json.loads(data)
    check_format(content, _GRADES_FORMAT)
    kept = content.get("kept", _NOTHING_KEPT)
    check_format(kept, _KEPT_FORMAT)
    details_of = {}
    for details in kept["records"]:
        entry = Entry(*details.pop("entry"))
        details_of[entry] = details
    conditions = LATER_SETTINGS | content["settings"]
    conditions |= {"seed": content["seed"], "sandboxed": content["sandboxed"]}
    # In the oldest files, a student's online text has a row of its own, which says MISSING.
    missing_first = sorted(content["grades"], key=lambda grade: grade["verdict"] != "MISSING")
    records = []
    for grade in missing_first:
        entry = Entry(grade["student"], grade["problem"])
        details = details_of.get(entry, {"conditions": conditions})
        outdated = details.pop("outdated", None)
        grade["score"] = grade.pop("graded_score", grade["score"])
        graded = details.pop("graded", grade)
        records.append(_record(outdated or graded, was_outdated=bool(outdated), **details))
    return records, kept["fits"], int(content["seed"]), Ledger(**kept.get("ledger", {}))


def _kept(record: GradeRecord) -> dict[str, Any]:
    """An outdated or adjusted grade is stored here, since "grades" shows only what counts."""
    if stale := record.outdated:
        return {"entry": record.entry, "outdated": vars(stale.grade), **_details(stale)}
    graded = {"graded": vars(record.graded)} if record.graded else {}
    return {"entry": record.entry, **graded, **_details(record)}


def _details(record: GradeRecord) -> dict[str, Any]:
    """What is stored of a record, besides its grade."""
    return {
        "conditions": record.conditions,
        "feedback": _stored_feedback(record.feedback) if record.feedback else None,
        "fingerprint": record.fingerprint,
        "submission": record.submission,
        "exercise": record.exercise,
        "behaviour": record.behaviour,
        "name": record.name,
        "title": record.title,
        "identity": record.identity,
        "spares": record.protected_submissions,
        **({"failed_tests": record.failed_tests} if record.failed_tests else {}),
    }


def _record(
    grade: dict[str, Any],
    feedback: dict[str, Any] | None = None,
    identity: list[str] | None = None,
    spares: list[str] | None = None,
    **plain_details: Any,
) -> GradeRecord:
    stored = Grade(**grade)
    # The student's key becomes the name of a file.
    if not isinstance(stored.score, int | float | None) or "/" in stored.student:
        raise ValueError(f"the grade of {stored.student} is not one that suavez wrote")
    return GradeRecord(
        grade=stored,
        feedback=_feedback(feedback) if feedback else None,
        identity=Identity(*identity) if identity else identity_from_key(stored.student),
        protected_submissions=spares,
        **plain_details,
    )


def _stored_feedback(feedback: Feedback) -> dict[str, Any]:
    notes = [note if note.name else note[:-1] for note in feedback.notes]
    return {"notes": notes, "blocks": feedback.blocks}


def _feedback(content: dict[str, Any]) -> Feedback:
    notes = [Note(*note) for note in content["notes"]]
    blocks = [Block(*block) for block in content["blocks"]]
    return Feedback(notes, blocks)


def check_format(content: Any, newest: int) -> None:
    if content["format"] not in range(1, newest + 1):
        raise ValueError(f"its format is {content['format']}, and this suavez reads up to {newest}")
