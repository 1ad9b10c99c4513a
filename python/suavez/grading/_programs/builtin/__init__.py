"""The three exercises that come with suavez: each one's statement, cases and common mistakes."""

from suavez.grading._programs.builtin import clinic_queue, lifeboat, sbc

RULES = sbc.RULES, lifeboat.RULES, clinic_queue.RULES
