"""The page's figures: a line for each exercise, and how the marks are spread."""

from collections import Counter
from collections.abc import Sequence
from statistics import mean, median
from typing import NamedTuple

from suavez.grading._classroom.reports.marks import weight_of
from suavez.grading._classroom.reports.results import Results

_BARS = 10


class ExerciseLine(NamedTuple):
    problem: str
    title: str
    weight: float
    sent: int
    accepted: int
    mean: int | None
    """The mean score of the programs that were sent and have a score."""


class Bar(NamedTuple):
    lowest: float
    highest: float
    students: int


class Spread(NamedTuple):
    mean: str
    median: str
    bars: Sequence[Bar]
    """A full mark is in the last one."""


def exercise_lines(results: Results) -> list[ExerciseLine]:
    grades = [record.grade for record in results.records if results.was_sent(record)]
    lines = []
    for problem, title in results.titles.items():
        sent = [grade for grade in grades if grade.problem == problem]
        scores = [grade.score for grade in sent if grade.score is not None]
        line = ExerciseLine(
            problem=problem,
            title=title,
            weight=float(weight_of(problem, results.weights)),
            sent=len(sent),
            accepted=sum(grade.verdict == "AC" for grade in sent),
            mean=round(mean(scores)) if scores else None,
        )
        lines.append(line)
    return lines


def spread_of(results: Results) -> Spread | None:
    senders = [row for row in results.rows if not row.sent_nothing]
    shares = [row.share for row in senders if row.share is not None]
    if not shares:
        return None
    counts = Counter(min(int(share * _BARS), _BARS - 1) for share in shares)
    step = results.scale / _BARS
    bars = [Bar(bar * step, (bar + 1) * step, counts[bar]) for bar in range(_BARS)]
    return Spread(results.mark(mean(shares)), results.mark(median(shares)), bars)
