"""`sbc`, as the grader sees it."""

from suavez.grading._exercises.base import Exercise
from suavez.grading._exercises.sbc import cases, mistakes, statement

EXERCISE = Exercise(
    "sbc",
    statement.parse,
    statement.render,
    statement.is_fair,
    statement.simpler,
    cases.cases,
    mistakes.model,
    mistakes.MISTAKES,
)
