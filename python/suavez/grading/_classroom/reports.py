"""Every file that a class's folder of reports holds."""

import csv
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from suavez.grading._classroom.book import Book, Row
from suavez.grading._classroom.kept import to_json
from suavez.grading._classroom.marks import written
from suavez.grading._classroom.page import page
from suavez.grading._judging.feedback import Block, Feedback
from suavez.grading._judging.judgement import result_text
from suavez.grading._messages import Writer


def files(book: Book, out: Path, fits: dict[str, float]) -> dict[Path, bytes]:
    writer, unmatched = Writer(book.conditions["lang"]), defaultdict(list)
    for path in book.unmatched:
        unmatched[path.partition("/")[0]].append(path.partition("/")[2])
    letters = {row.key: _letter(book, row, unmatched[row.key], writer) for row in book.rows}
    made = {
        out / "grades.json": to_json(book.records, book.conditions, book.unmatched, fits),
        out / "grades.csv": _grades_csv(book, writer),
        out / "marks.csv": _marks_csv(book, writer),
        out / "report.html": page(book, writer).encode(errors="replace"),
    }
    made |= {_letter_file(out, key): letter for key, letter in letters.items()}
    if book.gradebook:
        made[out / "upload" / book.gradebook.file.name] = book.gradebook.filled(book.uploaded())
    sent = {}
    for row in (row for row in book.rows if row.identity.system == "moodle"):
        sent[f"{row.key}/feedback.txt"] = letters[row.key]
        inputs = [
            out / record.grade.input_file for record in row.records if record.grade.input_file
        ]
        sent |= {f"{row.key}/{file.name}": file.read_bytes() for file in inputs if file.is_file()}
    if sent:
        made[out / "upload/feedback.zip"] = _zipped(sent)
    return made


def stale_letters(out: Path, students: Iterable[str]) -> list[Path]:
    """Feedback for someone no longer in the class. It may be the only copy, so it stays."""
    pattern = _letter_file(out, "*")
    current = {_letter_file(out, student) for student in students}
    return sorted(set(pattern.parent.glob(pattern.name)) - current)


def _letter_file(out: Path, student: str) -> Path:
    return out / "feedback" / f"{student}.txt"


def _letter(book: Book, row: Row, unmatched: list[str], writer: Writer) -> bytes:
    parts = [result_text(r.grade, book.titles[r.grade.problem], writer) for r in row.records]
    if any(unmatched):
        heading = writer.say("feedback.unmatched", count=len(unmatched))
        parts.append(Feedback(blocks=[Block(heading, "\n".join(unmatched))]).as_text())
    return ("\n\n".join([row.name, *parts]) + "\n").encode(errors="replace")


def _grades_csv(book: Book, writer: Writer) -> bytes:
    header = "student", "problem", "verdict", "score", "mistake"
    rows = ([getattr(record.grade, name) for name in header] for record in book.records)
    return _csv([header, *rows], writer)


def _marks_csv(book: Book, writer: Writer) -> bytes:
    rows: list[Sequence[object]] = [["student", "id", *book.titles, "mark"]]
    for row in book.rows:
        scores = {record.grade.problem: record.grade.score for record in row.records}
        id = "" if row.identity.system == "folder" else row.identity.id
        mark = None if row.share is None else written(row.share, book.scale, writer.decimal_sign)
        rows.append([row.name, id, *map(scores.get, book.titles), mark])
    return _csv(rows, writer)


def _csv(rows: Iterable[Sequence[object]], writer: Writer) -> bytes:
    def as_text(cell: object) -> object:
        # After a separator too, for a spreadsheet that splits at the other one.
        formula = r"""(^|[,;])(?=[\s"]*[=+\-@])"""
        return re.sub(formula, r"\1'", cell) if isinstance(cell, str) else cell

    # Excel needs the byte-order mark to read UTF-8, and in Brazil it splits at semicolons.
    text = io.StringIO()
    table = csv.writer(text, delimiter=";" if writer.lang == "pt" else ",")
    table.writerows([*map(as_text, row)] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _zipped(members: dict[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
