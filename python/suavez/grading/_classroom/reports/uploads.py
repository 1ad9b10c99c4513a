"""What goes back to the course system: the marks that are to change, and for Moodle the letters."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from suavez.grading._classroom.intake.gradebooks import Gradebook, Line, number_in
from suavez.grading._classroom.intake.sheets import as_csv, never_a_formula
from suavez.grading._classroom.intake.students import Identity
from suavez.grading._classroom.reports.marks import written
from suavez.grading._classroom.reports.results import Results, StudentResults

# The letter of such a student would not agree with their mark, or is someone else's.
_WITHOUT_A_LETTER = "upload.stale", "upload.other_name", "upload.kept"


class Upload:
    def __init__(self, results: Results) -> None:
        self._results = results
        self._gradebook = results.gradebook
        self._marks: dict[Identity, str] = {}
        self._letters: list[StudentResults] = []
        self.is_for_moodle = any(row.student.identity.system == "moodle" for row in results.rows)
        self.uploaded = dict(results.ledger.uploaded)
        """The ledger's, from now on."""
        self.to_check: dict[str, list[str]] = defaultdict(list)
        """The names that the teacher must see to, by a key of [upload] in messages.toml."""
        self.kept: dict[str, str] = {}
        """Each mark in the gradebook that someone else has given, by the student's key."""
        for row in results.whole_class:
            reason = self._why_left_out(row) or self._take_mark(row)
            if reason:
                kept = self.kept.get(row.student.key)
                self.to_check[reason].append(row.student.name + (f" ({kept})" if kept else ""))
            if row.student.identity.system == "moodle" and reason not in _WITHOUT_A_LETTER:
                self._letters.append(row)

    def files(self, letters: Mapping[str, bytes], out: Path) -> dict[str, bytes]:
        """By name. The long inputs that letters point to are read from `out`."""
        uploads = {}
        if gradebook := self._gradebook:
            uploads[Path(gradebook.file.path).name] = filled(gradebook, self._marks)
        if self.is_for_moodle:
            rows = [row for row in self._letters if row.student.key in letters]
            uploads["feedback.zip"] = _zipped(_moodle_feedback(rows, letters, out))
        return uploads

    def _why_left_out(self, row: StudentResults) -> str | None:
        student, gradebook = row.student, self._gradebook
        if row.is_stale and (gradebook or student.identity.system == "moodle"):
            return "upload.stale"
        if not gradebook:
            return None
        if student.identity not in gradebook.lines:
            return None if row.sent_nothing else "upload.no_row"
        if row.sent_nothing:
            return "upload.sent_nothing"
        if gradebook.is_anothers_row(student.identity, student.name):
            return "upload.other_name"
        if row.share is None:
            return "upload.no_mark"
        if gradebook.lines[student.identity].is_locked:
            return "upload.locked"
        return None

    def _take_mark(self, row: StudentResults) -> str | None:
        """Puts it in the upload if it is to change there. Gives what the teacher must be told."""
        gradebook, identity = self._gradebook, row.student.identity
        if not gradebook or identity not in gradebook.lines:
            return None
        assert row.share is not None
        line, key = gradebook.lines[identity], " ".join(identity)
        mark = written(row.share, line.maximum, ".")
        ours = _still_possible(self.uploaded.get(key, ()), mark, line)
        if not ours:
            self.kept[row.student.key] = line.mark
            return "upload.kept"
        self.uploaded[key] = ours
        # Setting again what the gradebook has could only undo a change made since its download.
        if line.mark and len(ours) == 1:
            return None
        self._marks[identity] = mark.replace(".", gradebook.decimal_sign)
        return "upload.zero" if gradebook.system == "moodle" and not float(mark) else None


def _still_possible(earlier: Sequence[str], mark: str, line: Line) -> list[str]:
    """Our marks from the one that the gradebook shows. There are none if it shows another's."""
    ours = list(dict.fromkeys([*earlier, mark]))
    if not line.mark:
        return ours
    shown = number_in(line.mark)
    while ours and number_in(ours[0]) != shown:
        del ours[0]
    if ours and mark not in ours:
        ours.append(mark)
    return ours


def filled(gradebook: Gradebook, marks: Mapping[Identity, str]) -> bytes:
    """It has no row for anyone else, since Canvas would set a blank cell too."""
    table = list(gradebook.heading)
    for identity, line in gradebook.lines.items():
        if identity in marks:
            # Moodle's "-" stands for no date.
            cells = [cell if cell == "-" else never_a_formula(cell) for cell in line.cells]
            cells[gradebook.mark_column] = marks[identity]
            table.append(cells)
    encoding = "utf-8-sig" if gradebook.system == "moodle" else "utf-8"  # as each exports it
    return as_csv(table, gradebook.separator).encode(encoding)


def _moodle_feedback(
    rows: Sequence[StudentResults], letters: Mapping[str, bytes], out: Path
) -> dict[str, bytes]:
    """The members of the zip that Moodle imports as feedback files."""
    members = {}
    for row in rows:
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
