"""The four reports."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from suavez._optional import needs
from suavez.grading._feedback import Writer, block, sections
from suavez.grading._grade import Grade
from suavez.grading._gradebook import Gradebook

with needs("grading"):
    import jinja2


def write_reports(book: Gradebook, out: Path) -> None:
    writer = Writer(book.settings.lang)
    _replace(out / "grades.json", book.to_json())
    _replace(out / "grades.csv", _csv(book))
    _replace(out / "report.html", _html(book, writer))
    for student, grades in book.by_student().items():
        unmatched = [path for path in book.unmatched if path.startswith(f"{student}/")]
        _replace(_letter_file(out, student), _letter(student, grades, unmatched, writer))


def stale_letters(out: Path, students: Iterable[str]) -> list[Path]:
    """Feedback for someone no longer in the class. It may be the only copy, so it stays."""
    pattern = _letter_file(out, "*")
    current = {_letter_file(out, student) for student in students}
    return sorted(set(pattern.parent.glob(pattern.name)) - current)


def _letter_file(out: Path, student: str) -> Path:
    return out / "feedback" / f"{student}.txt"


def _replace(file: Path, text: str) -> None:
    """Whole or not at all."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(".partial")
    partial.write_bytes(text.encode())
    partial.replace(file)


def _csv(book: Gradebook) -> str:
    # Excel needs the byte-order mark to read UTF-8, and in Brazil it splits at semicolons.
    text = io.StringIO()
    table = csv.writer(text, delimiter=";" if book.settings.lang == "pt" else ",")
    table.writerow(["student", "problem", "verdict", "score", "mistake"])
    for grade in book.grades:
        # After a separator too, for a spreadsheet that splits at the other one.
        student = re.sub(r"""(^|[,;])(?=[\s"]*[=+\-@])""", r"\1'", grade.student)
        table.writerow([student, grade.problem, grade.verdict, grade.score, grade.mistake])
    return "\ufeff" + text.getvalue()


def _letter(student: str, grades: list[Grade], unmatched: list[str], writer: Writer) -> str:
    parts = [student]
    for grade in grades:
        score = "" if grade.score is None else f", {grade.score}/100"
        parts.append(f"== {grade.problem}: {grade.verdict}{score} ==\n{grade.feedback}")
    if unmatched:
        parts.append(block(writer.say("feedback.unmatched"), "\n".join(unmatched)))
    return "\n\n".join(parts) + "\n"


def _html(book: Gradebook, writer: Writer) -> str:
    makers = defaultdict(list)
    for grade in book.grades:
        if grade.mistake:
            makers[grade.problem, grade.mistake].append(grade.student)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html.jinja").render(
        book=book,
        say=writer.say,
        students=book.by_student(),
        mistakes=sorted(makers.items(), key=lambda item: -len(item[1])),
        sections=sections,
    )
