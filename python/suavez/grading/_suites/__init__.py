"""Exercises that are a teacher's pytest files. Start at `exercise.py`."""
