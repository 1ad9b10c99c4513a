"""The three exercises that come with suavez: each one's statement, cases and common mistakes."""

from suavez.grading._exercises.builtin import clinic_queue, lifeboat, sbc
from suavez.grading._exercises.exercise import Exercise
from suavez.grading._settings import Settings

RULES = sbc.RULES, lifeboat.RULES, clinic_queue.RULES


def exercises(settings: Settings) -> list[Exercise]:
    return [rules.exercise(settings) for rules in RULES]
