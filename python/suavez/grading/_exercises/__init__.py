"""What the grader knows of each exercise: its statement, its cases and its common mistakes."""

from typing import Any

from suavez.grading._exercises import clinic_queue, lifeboat, sbc
from suavez.grading._exercises.base import Exercise

EXERCISES: dict[str, Exercise[Any]] = {
    exercise.name: exercise for exercise in (sbc.EXERCISE, lifeboat.EXERCISE, clinic_queue.EXERCISE)
}
