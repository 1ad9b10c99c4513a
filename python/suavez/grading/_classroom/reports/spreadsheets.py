"""`grades.csv` and `marks.csv`, written for Excel."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from suavez.grading._classroom.reports.results import Results

# A formula may also start after a separator, in a spreadsheet that splits at the other one.
_BEFORE_A_FORMULA = re.compile(r"""(^|[,;])(?=[\s"]*[=+\-@])""")


def grades_csv(results: Results) -> bytes:
    table: list[Sequence[object]] = [["student", "problem", "verdict", "score", "mistake"]]
    for record in results.records:
        grade = record.grade
        table.append([grade.student, grade.problem, grade.verdict, grade.score, grade.mistake])
    return _csv(table, results.writer.lang)


def marks_csv(results: Results) -> bytes:
    table: list[Sequence[object]] = [["student", "id", *results.titles, "mark"]]
    for row in results.rows:
        identity = row.student.identity
        student_id = "" if identity.system == "folder" else identity.id
        score_in = {record.grade.problem: record.grade.score for record in row.records}
        scores = [score_in.get(problem) for problem in results.titles]
        table.append([row.student.name, student_id, *scores, results.mark(row.share)])
    return _csv(table, results.writer.lang)


def _csv(table: Iterable[Sequence[object]], lang: str) -> bytes:
    # Excel needs the byte-order mark to read UTF-8, and in Brazil it splits at semicolons.
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if lang == "pt" else ",")
    for row in table:
        writer.writerow([_never_a_formula(cell) for cell in row])
    return text.getvalue().encode("utf-8-sig", "replace")


def _never_a_formula(cell: object) -> object:
    if isinstance(cell, str):
        return _BEFORE_A_FORMULA.sub(r"\1'", cell)
    return cell
