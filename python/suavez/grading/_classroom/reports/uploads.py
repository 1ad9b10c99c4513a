"""What goes back to the course system: the marks that are to change, and for Moodle the letters."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import dropwhile
from pathlib import Path

from suavez.grading._classroom.intake.gradebooks import Gradebook, number_in
from suavez.grading._classroom.intake.sheets import as_csv, never_a_formula
from suavez.grading._classroom.intake.students import Identity
from suavez.grading._classroom.reports.marks import written
from suavez.grading._classroom.reports.results import Results, StudentResults
from suavez.grading._classroom.store.snapshot import Member

# The letter of such a student would not agree with their mark, or is someone else's.
_WITHOUT_A_LETTER = "upload.stale", "upload.other_name", "upload.kept"


class Upload:
    def __init__(self, results: Results) -> None:
        self._gradebook = results.gradebook
        self._marks: dict[Identity, str] = {}
        self._letters: list[StudentResults] = []
        self._is_for_moodle = results.is_for_moodle
        self.uploaded = dict(results.ledger.uploaded)
        """The ledger's, from now on."""
        self.to_check: dict[str, list[str]] = defaultdict(list)
        """The names that the teacher must see to, by a key of [upload] in messages.toml."""
        self.kept: dict[str, str] = {}
        """Each mark in the gradebook that someone else has given, by the student's key."""
        for row in results.whole_class:
            reason = self._why_left_out(row)
            if reason in (None, "upload.sent_nothing", "upload.no_mark"):
                reason = self._take_mark(row.student, None if reason else row.share) or reason
            if reason:
                self.to_check[reason].append(self._in_a_list(row, reason))
            if row.student.identity.system == "moodle" and reason not in _WITHOUT_A_LETTER:
                self._letters.append(row)

    def files(self, letters: Mapping[str, bytes], out: Path) -> dict[str, bytes]:
        """By name. The long inputs that letters point to are read from `out`."""
        uploads = {}
        if gradebook := self._gradebook:
            uploads[Path(gradebook.file.path).name] = filled(gradebook, self._marks)
        if self._is_for_moodle:
            rows = [row for row in self._letters if row.student.key in letters]
            uploads["feedback.zip"] = _zipped(_moodle_feedback(rows, letters, out))
        return uploads

    def _in_a_list(self, row: StudentResults, reason: str) -> str:
        name, identity = row.student.name, row.student.identity
        if not self._gradebook or reason not in ("upload.kept", "upload.replaced"):
            return name
        marks = filter(None, [self._gradebook.lines[identity].mark, self._marks.get(identity)])
        return f"{name} ({' → '.join(marks)})"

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

    def _take_mark(self, student: Member, share: Fraction | None) -> str | None:
        """Puts it in the upload if it is to change there. Gives what the teacher must be told."""
        gradebook, identity = self._gradebook, student.identity
        if not gradebook or identity not in gradebook.lines:
            return None
        line, key = gradebook.lines[identity], " ".join(identity)
        mark = "" if share is None else written(share, line.maximum, ".")
        ours = _with_mark(self.uploaded.get(key, ()), mark)
        if line.mark:
            # Ours from before the one that it shows are no longer there.
            ours = list(dropwhile(lambda one: number_in(one) != number_in(line.mark), ours))
            if not ours and not line.is_locked:
                self.kept[student.key] = line.mark
                return "upload.kept"
        if not mark:
            return None
        self.uploaded[key] = ours = _with_mark(ours, mark)
        # Setting again what the gradebook has could only undo a change made since its download.
        if line.mark and len(ours) == 1:
            return None
        self._marks[identity] = mark.replace(".", gradebook.decimal_sign)
        if gradebook.system == "moodle" and not number_in(mark):
            return "upload.zero"
        return "upload.replaced" if line.mark and mark != ours[0] else None


def _with_mark(marks: Sequence[str], mark: str) -> list[str]:
    return [*marks, mark] if mark and mark not in marks else list(marks)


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
