"""`grades.csv` and `marks.csv`, written for Excel."""

from collections.abc import Iterable, Sequence

from suavez.grading._classroom.intake.sheets import as_csv, excels_separator, never_a_formula
from suavez.grading._classroom.reports.results import Results
from suavez.grading._messages import Writer


def grades_csv(results: Results) -> bytes:
    table: list[Sequence[object]] = [["student", "problem", "verdict", "score", "mistake"]]
    for record in results.records:
        grade = record.grade
        table.append([grade.student, grade.problem, grade.verdict, grade.score, grade.mistake])
    return _csv(table, results.writer)


def marks_csv(results: Results) -> bytes:
    table: list[Sequence[object]] = [["student", "id", *results.titles, "mark"]]
    for row in results.rows:
        identity = row.student.identity
        student_id = "" if identity.system == "folder" else identity.id
        score_in = {record.grade.problem: record.grade.score for record in row.records}
        scores = [score_in.get(problem) for problem in results.titles]
        table.append([row.student.name, student_id, *scores, results.mark(row.share)])
    return _csv(table, results.writer)


def _csv(table: Iterable[Sequence[object]], writer: Writer) -> bytes:
    def shown(cell: object) -> object:
        if isinstance(cell, float):
            return writer.number(cell)
        return never_a_formula(cell) if isinstance(cell, str) else cell

    text = as_csv([list(map(shown, row)) for row in table], excels_separator(writer.lang))
    return text.encode("utf-8-sig", "replace")  # Excel needs the byte-order mark to read UTF-8
