"""What goes back to the course system: the filled gradebook, and for Moodle the letters."""

import io
import zipfile
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path

from suavez.grading._classroom.intake.gradebooks import Gradebook
from suavez.grading._classroom.intake.students import Identity
from suavez.grading._classroom.reports.marks import written
from suavez.grading._classroom.reports.results import Results


def uploads_of(results: Results, letters: Mapping[str, bytes], out: Path) -> dict[str, bytes]:
    """The files to upload, by name. The long inputs that letters point to are read from `out`."""
    uploads = {}
    if gradebook := results.gradebook:
        uploads[gradebook.file.name] = filled(gradebook, _shares_to_upload(results))
    if members := _moodle_feedback(results, letters, out):
        uploads["feedback.zip"] = _zipped(members)
    return uploads


def filled(gradebook: Gradebook, shares: Mapping[Identity, Fraction]) -> bytes:
    """The gradebook with the marks in it, and every other byte as it was."""
    pieces = []
    copied_to = 0
    for identity, line in gradebook.lines.items():
        if identity not in shares or line.is_locked:
            continue
        mark = written(shares[identity], line.maximum, gradebook.decimal_sign)
        if gradebook.separator in mark:
            mark = f'"{mark}"'
        pieces.append(gradebook.data[copied_to : line.cell.start])
        pieces.append(mark.encode())
        copied_to = line.cell.end
    pieces.append(gradebook.data[copied_to:])
    return b"".join(pieces)


def left_out_of_gradebook(results: Results) -> dict[str, list[str]]:
    """The names of those who get no mark in it, by the reason: a key of messages.toml."""
    if not results.gradebook:
        return {}
    lines = results.gradebook.lines
    shares = _shares_to_upload(results)
    senders = {
        row.student.identity: row.student.name for row in results.rows if not row.sent_nothing
    }
    names = {
        "upload.sent_nothing": [line.name for who, line in lines.items() if who not in senders],
        "upload.no_row": [name for who, name in senders.items() if who not in lines],
        "upload.no_mark": [
            name for who, name in senders.items() if who in lines and who not in shares
        ],
        "upload.locked": [
            senders[who] for who, line in lines.items() if who in shares and line.is_locked
        ],
    }
    return {reason: people for reason, people in names.items() if people}


def _shares_to_upload(results: Results) -> dict[Identity, Fraction]:
    return {
        row.student.identity: row.share
        for row in results.rows
        if row.share is not None and not row.sent_nothing
    }


def _moodle_feedback(results: Results, letters: Mapping[str, bytes], out: Path) -> dict[str, bytes]:
    """The members of the zip that Moodle imports as feedback files."""
    members = {}
    for row in results.rows:
        if row.student.identity.system != "moodle":
            continue
        key = row.student.key
        members[f"{key}/feedback.txt"] = letters[key]
        for record in row.records:
            if record.grade.input_file:
                file = out / record.grade.input_file
                if file.is_file():
                    members[f"{key}/{file.name}"] = file.read_bytes()
    return members


def _zipped(members: Mapping[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, so the same letters give the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
