"""`clinic_queue`, as the grader sees it."""

from suavez.grading._exercises.base import Exercise
from suavez.grading._exercises.clinic_queue import cases, mistakes, statement

EXERCISE = Exercise(
    "clinic_queue",
    statement.parse,
    statement.render,
    statement.is_fair,
    statement.simpler,
    cases.cases,
    mistakes.model,
    mistakes.MISTAKES,
)
