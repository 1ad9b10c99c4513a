"""The feedback that each student is sent."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from suavez.grading._classroom.reports.adjusting import comment_texts
from suavez.grading._classroom.reports.results import Results, StudentResults
from suavez.grading._feedback.judgement import result_text
from suavez.grading._feedback.notes import Block, Feedback


def letters_of(results: Results) -> dict[str, bytes]:
    """Each student's letter, by their key."""
    unmatched = defaultdict(list)
    for path in results.unmatched:
        key, _, own_path = path.partition("/")
        if own_path:
            unmatched[key].append(own_path)
    return {
        row.student.key: _letter(results, row, unmatched[row.student.key]) for row in results.rows
    }


def letter_file(out: Path, key: str) -> Path:
    return out / "feedback" / f"{key}.txt"


def _letter(results: Results, row: StudentResults, unmatched: Sequence[str]) -> bytes:
    writer = results.writer
    parts = [row.student.name, *comment_texts(row.comments, writer)]
    for record in row.records:
        parts.append(result_text(record.grade, results.titles[record.grade.problem], writer))
    if unmatched:
        heading = writer.say("feedback.unmatched", count=len(unmatched))
        parts.append(Feedback(blocks=[Block(heading, "\n".join(unmatched))]).as_text())
    return ("\n\n".join(parts) + "\n").encode(errors="replace")
