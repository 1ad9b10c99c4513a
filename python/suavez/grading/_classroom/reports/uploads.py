"""What goes back to the course system: the filled gradebook, and for Moodle the letters."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path

from suavez.grading._classroom.intake.gradebooks import Gradebook
from suavez.grading._classroom.intake.students import Identity
from suavez.grading._classroom.reports.marks import written
from suavez.grading._classroom.reports.results import Results, StudentResults


def uploads_of(results: Results, letters: Mapping[str, bytes], out: Path) -> dict[str, bytes]:
    """The files to upload, by name. The long inputs that letters point to are read from `out`."""
    uploads = {}
    if gradebook := results.gradebook:
        uploads[gradebook.file.name] = filled(gradebook, _shares_to_upload(results))
    if is_for_moodle(results):
        uploads["feedback.zip"] = _zipped(_moodle_feedback(results, letters, out))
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


def left_out(results: Results) -> dict[str, list[str]]:
    """The names of those whose mark is not uploaded, by the reason: a key of messages.toml."""
    names = defaultdict(list)
    if gradebook := results.gradebook:
        senders = {row.student.identity for row in results.rows if not row.sent_nothing}
        for identity, line in gradebook.lines.items():
            if identity not in senders:
                names["upload.sent_nothing"].append(line.name)
    for row in results.rows:
        if not row.sent_nothing and (reason := _why_left_out(row, results.gradebook)):
            names[reason].append(row.student.name)
    return dict(names)


def _why_left_out(row: StudentResults, gradebook: Gradebook | None) -> str | None:
    identity = row.student.identity
    if row.is_stale and (gradebook or identity.system == "moodle"):
        return "upload.stale"
    if not gradebook:
        return None
    if identity not in gradebook.lines:
        return "upload.no_row"
    if gradebook.is_anothers_row(row.student):
        return "upload.other_name"
    if row.share is None:
        return "upload.no_mark"
    if gradebook.lines[identity].is_locked:
        return "upload.locked"
    return None


def _shares_to_upload(results: Results) -> dict[Identity, Fraction]:
    shares = {}
    for row in results.rows:
        if row.sent_nothing or _why_left_out(row, results.gradebook):
            continue
        assert row.share is not None
        shares[row.student.identity] = row.share
    return shares


def is_for_moodle(results: Results) -> bool:
    return any(row.student.identity.system == "moodle" for row in results.rows)


def _moodle_feedback(results: Results, letters: Mapping[str, bytes], out: Path) -> dict[str, bytes]:
    """The members of the zip that Moodle imports as feedback files."""
    members = {}
    for row in results.rows:
        if row.student.identity.system != "moodle":
            continue
        if _why_left_out(row, results.gradebook) in ("upload.stale", "upload.other_name"):
            continue
        folder = f"{row.student.key}_"  # before 4.1, Moodle needs the closing underscore
        members[f"{folder}/feedback.txt"] = letters[row.student.key]
        for record in row.records:
            if record.grade.input_file:
                file = out / record.grade.input_file
                if file.is_file():
                    members[f"{folder}/{file.name}"] = file.read_bytes()
    return members


def _zipped(members: Mapping[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, so the same letters give the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
