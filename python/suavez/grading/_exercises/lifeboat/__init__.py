"""`lifeboat`, as the grader sees it."""

from suavez.grading._exercises.base import Exercise
from suavez.grading._exercises.lifeboat import cases, mistakes, statement

EXERCISE = Exercise(
    "lifeboat",
    statement.parse,
    statement.render,
    statement.is_fair,
    statement.simpler,
    cases.cases,
    mistakes.model,
    mistakes.MISTAKES,
    statement.closest_answer,
)
